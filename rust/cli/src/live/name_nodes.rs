//! What each NameNode believes, and where they differ.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use strew_live::NameNode;

use crate::output::Table;

pub const NO_STREW: &str = "does not run Strew (name its classes in dfs.block.replicator.classname \
                            and dfs.block.placement.ec.classname, and restart or reconfigure)";

/// One of a nameservice's NameNodes. It has either facts or a problem.
#[derive(Serialize)]
pub struct Member {
    /// Its id under HA, or else its address.
    pub id: String,
    pub address: String,
    #[serde(flatten)]
    pub facts: Option<NameNode>,
    /// Why it gave no facts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NameNode {}", self.id)?;
        if self.id == self.address { Ok(()) } else { write!(f, " at {}", self.address) }
    }
}

impl Member {
    /// Whether it answered, and neither of its policies is Strew's.
    pub fn lacks_strew(&self) -> bool {
        match &self.facts {
            Some(facts) => facts.settings.is_empty(),
            None => self.problem.as_deref() == Some(NO_STREW),
        }
    }

    pub fn runs_strew(&self) -> bool {
        self.facts.is_some() && !self.lacks_strew()
    }

    /// Such as `NameNode nn2 at b:8020 is standby`.
    pub fn condition(&self) -> String {
        match &self.facts {
            _ if self.lacks_strew() => format!("{self} {NO_STREW}"),
            Some(facts) => format!("{self} is {}", facts.state),
            None => format!("{self} {}", self.problem.as_deref().unwrap_or_default()),
        }
    }

    /// All that should be the same on every NameNode, in the order of the table.
    fn beliefs(&self) -> Vec<(String, String)> {
        let Some(facts) = &self.facts else { return Vec::new() };
        let fixed = [
            ("Version", Some(&facts.version)),
            ("Replicated policy", Some(&facts.replicated_policy)),
            ("Erasure-coded policy", facts.erasure_coded_policy.as_ref()),
            ("Host map checksum", facts.host_map_checksum.as_ref()),
        ];
        let fixed =
            fixed.into_iter().filter_map(|(name, value)| Some((name.into(), value?.clone())));
        fixed.chain(facts.settings.clone()).collect()
    }
}

/// A row for each thing that some NameNode believes, with each one's value.
fn rows(members: &[Member]) -> Vec<(String, Vec<Option<String>>)> {
    let mut rows = Vec::<(String, Vec<Option<String>>)>::new();
    let mut row_of = BTreeMap::new();
    for (column, member) in members.iter().enumerate() {
        for (name, value) in member.beliefs() {
            let row = *row_of.entry(name.clone()).or_insert_with(|| {
                rows.push((name, vec![None; members.len()]));
                rows.len() - 1
            });
            rows[row].1[column] = Some(value);
        }
    }
    rows
}

/// The names of the things on which the NameNodes that answered differ.
pub fn differences(members: &[Member]) -> Vec<String> {
    let differs = |values: &[Option<String>]| {
        let mut given = values.iter().zip(members).filter(|(_, member)| member.facts.is_some());
        given.next().is_some_and(|(first, _)| given.any(|(value, _)| value != first))
    };
    rows(members).into_iter().filter(|row| differs(&row.1)).map(|row| row.0).collect()
}

/// A sentence for each thing about the NameNodes that an operator should mend.
pub fn warnings(members: &[Member]) -> Vec<String> {
    let mut warnings = Vec::new();
    for member in members {
        let Some(facts) = member.facts.as_ref().filter(|_| member.runs_strew()) else {
            warnings.push(format!("{}.", member.condition()));
            continue;
        };
        if let Some(cause) = &facts.host_map_refused {
            warnings
                .push(format!("{member} refused its host map, and uses an older one: {cause}."));
        }
        let policies = [
            ("replicas", Some(&facts.replicated_policy)),
            ("erasure-coded pieces", facts.erasure_coded_policy.as_ref()),
        ];
        for (kind, class) in policies {
            if class.is_some_and(|class| class.starts_with("org.apache.hadoop.")) {
                warnings.push(format!("{member} places {kind} with one of Hadoop's policies."));
            }
        }
    }
    let differences = differences(members);
    if !differences.is_empty() {
        warnings.push(format!(
            "The NameNodes DIFFER in: {}. A failover would change the placement.",
            differences.join(", ")
        ));
    }
    warnings
}

pub fn table(members: &[Member]) -> Table {
    let differences = differences(members);
    let state = |member: &Member| match &member.facts {
        Some(facts) if facts.safe_mode => format!("{}, in safe mode", facts.state),
        Some(facts) => facts.state.clone(),
        None if member.lacks_strew() => "without Strew".into(),
        None => "unreachable".into(),
    };
    let states = std::iter::once("State".into()).chain(members.iter().map(state)).collect();
    let rows = rows(members).into_iter().map(|(name, values)| {
        let cells = values.into_iter().map(|value| match value.filter(|it| !it.is_empty()) {
            None => "-".into(),
            Some(sum) if name.ends_with("checksum") => sum.chars().take(12).collect(),
            Some(class) if class.starts_with("org.apache.hadoop.") => {
                class.rsplit('.').next().unwrap_or_default().into()
            }
            Some(value) => value,
        });
        let flag = if differences.contains(&name) { " (DIFFERS)" } else { "" };
        std::iter::once(format!("{name}{flag}")).chain(cells).collect()
    });
    let header = std::iter::once("NameNode").chain(members.iter().map(|member| &*member.id));
    Table::new(&Vec::from_iter(header), std::iter::once(states).chain(rows)).all_words()
}
