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

/// Which levels verify demands of existing blocks.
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
    /// Keys that name files, which the caller opens.
    const FILES: [&'static str; 2] = ["strew.host-map.file", "strew.library.path"];

    /// Applies one `strew.*` key. Spaces and letter case in the value do not matter.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), SettingError> {
        let levels = |zone, host| Levels { zone, host };
        match key {
            Self::LEVELS => {
                let values = [
                    ("rack", levels(false, false)),
                    ("rack,host", levels(false, true)),
                    ("zone,rack", levels(true, false)),
                    ("zone,rack,host", levels(true, true)),
                ];
                self.levels = one_of(Self::LEVELS, value, &values)?;
            }
            Self::BALANCE => {
                let values = [
                    ("capacity", Balance::Capacity),
                    ("space", Balance::Space),
                    ("uniform", Balance::Uniform),
                ];
                self.balance = one_of(Self::BALANCE, value, &values)?;
            }
            Self::VERIFY => {
                let values = [("all", Verify::All), ("racks", Verify::Racks)];
                self.verify = one_of(Self::VERIFY, value, &values)?;
            }
            _ if Self::FILES.contains(&key) => {}
            _ => {
                let keys = [Self::LEVELS, Self::BALANCE, Self::VERIFY];
                let nearest = nearest(key, keys.into_iter().chain(Self::FILES));
                return Err(SettingError::Key { key: key.to_owned(), nearest });
            }
        }
        Ok(())
    }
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
    }

    #[test]
    fn a_slip_names_the_nearest_key_or_value() {
        assert!(error("strew.hostmap", "").contains("mean strew.host-map.file?"));
        assert!(error("strew.topology.level", "rack").contains("mean strew.topology.levels?"));
        assert!(error(Settings::BALANCE, "unifrom").contains("mean \"uniform\"?"));
        assert!(error(Settings::LEVELS, "rack/host").contains("mean \"rack,host\"?"));
    }
}
