//! The `strew.*` configuration keys.

/// What the last parts of a network location mean. One of them is always the rack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Levels {
    /// The part before the rack is a zone.
    pub zone: bool,
    /// The part after the rack is a host.
    pub host: bool,
}

impl Levels {
    /// How many parts a location needs.
    pub fn parts(self) -> usize {
        1 + usize::from(self.zone) + usize::from(self.host)
    }
}

/// How writes are shared among nodes that are otherwise equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Balance {
    /// In proportion to capacity.
    #[default]
    Capacity,
    /// In proportion to free space.
    Space,
    /// Equally.
    Uniform,
}

/// Which levels fsck and the repairer demand of existing blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verify {
    /// Every level.
    #[default]
    All,
    /// Racks alone, as stock Hadoop does.
    Racks,
}

/// Everything that an operator sets for a whole cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// `strew.topology.levels`
    pub levels: Levels,
    /// `strew.balance`
    pub balance: Balance,
    /// `strew.verify`
    pub verify: Verify,
    /// `dfs.namenode.upgrade.domain.factor`
    pub upgrade_domains: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            levels: Levels::default(),
            balance: Balance::default(),
            verify: Verify::default(),
            upgrade_domains: 3,
        }
    }
}

/// A key or value that Strew does not know.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum SettingError {
    #[error("Unknown key {key:?}. Did you mean {nearest}?")]
    Key { key: String, nearest: &'static str },
    #[error("Unknown value {value:?} for {key}. Did you mean \"{nearest}\"? The values are: {}", .all.join(" | "))]
    Value { key: &'static str, value: String, nearest: &'static str, all: Vec<&'static str> },
}

impl Settings {
    /// The key that names the parts of a location.
    pub const LEVELS: &'static str = "strew.topology.levels";
    /// The key that chooses the weights.
    pub const BALANCE: &'static str = "strew.balance";
    /// The key that limits what verify demands.
    pub const VERIFY: &'static str = "strew.verify";
    /// The key that names the host map's file, which the caller opens.
    const HOST_MAP: &'static str = "strew.host-map.file";
    /// The key that names the native library, which the caller opens.
    const LIBRARY: &'static str = "strew.library.path";

    /// Applies one `strew.*` key. Spaces and letter case in the value do not matter.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), SettingError> {
        match key {
            Self::LEVELS => self.levels = one_of(Self::LEVELS, value, &LEVELS)?,
            Self::BALANCE => self.balance = one_of(Self::BALANCE, value, &BALANCES)?,
            Self::VERIFY => self.verify = one_of(Self::VERIFY, value, &VERIFIES)?,
            Self::HOST_MAP | Self::LIBRARY => {}
            _ => {
                let keys =
                    [Self::LEVELS, Self::BALANCE, Self::VERIFY, Self::HOST_MAP, Self::LIBRARY];
                let nearest = nearest(key, keys.into_iter());
                return Err(SettingError::Key { key: key.to_owned(), nearest });
            }
        }
        Ok(())
    }

    /// Each key that takes a named value, with its value here.
    pub fn named_values(&self) -> [(&'static str, &'static str); 3] {
        [
            (Self::LEVELS, name_of(self.levels, &LEVELS)),
            (Self::BALANCE, name_of(self.balance, &BALANCES)),
            (Self::VERIFY, name_of(self.verify, &VERIFIES)),
        ]
    }
}

const LEVELS: [(&str, Levels); 4] = [
    ("rack", Levels { zone: false, host: false }),
    ("rack,host", Levels { zone: false, host: true }),
    ("zone,rack", Levels { zone: true, host: false }),
    ("zone,rack,host", Levels { zone: true, host: true }),
];
const BALANCES: [(&str, Balance); 3] =
    [("capacity", Balance::Capacity), ("space", Balance::Space), ("uniform", Balance::Uniform)];
const VERIFIES: [(&str, Verify); 2] = [("all", Verify::All), ("racks", Verify::Racks)];

fn name_of<T: PartialEq>(choice: T, values: &[(&'static str, T)]) -> &'static str {
    values.iter().find(|(_, value)| *value == choice).map_or("", |&(name, _)| name)
}

fn one_of<T: Copy>(
    key: &'static str,
    value: &str,
    values: &[(&'static str, T)],
) -> Result<T, SettingError> {
    let plain = value.split_whitespace().collect::<String>().to_lowercase();
    let names = values.iter().map(|&(name, _)| name);
    let found = values.iter().find(|&&(name, _)| name == plain);
    found.map(|&(_, choice)| choice).ok_or_else(|| SettingError::Value {
        key,
        value: value.to_owned(),
        nearest: nearest(&plain, names.clone()),
        all: names.collect(),
    })
}

fn nearest(text: &str, names: impl Iterator<Item = &'static str>) -> &'static str {
    let likeness = |name: &str| strsim::jaro_winkler(text, name);
    names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(key: &str, value: &str) -> String {
        Settings::default().set(key, value).unwrap_err().to_string()
    }

    #[test]
    fn spaces_and_letter_case_in_a_value_do_not_matter() {
        let mut settings = Settings::default();
        settings.set(Settings::LEVELS, " Zone, Rack ,HOST\n").unwrap();
        assert_eq!(settings.levels, Levels { zone: true, host: true });
        assert_eq!(settings.named_values()[0], (Settings::LEVELS, "zone,rack,host"));
    }

    #[test]
    fn a_typo_names_the_nearest_key_or_value() {
        assert!(error("strew.hostmap", "").contains("mean strew.host-map.file?"));
        assert!(error("strew.topology.level", "rack").contains("mean strew.topology.levels?"));
        assert!(error(Settings::BALANCE, "unifrom").contains("mean \"uniform\"?"));
        assert!(error(Settings::LEVELS, "rack/host").contains("mean \"rack,host\"?"));
    }
}
