//! Reads the output of `hdfs dfsadmin -report`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashSet;
use strew_audit::{AdminState, DEFAULT_RACK, Node};

use crate::input::{self, Lines};

const RETAKE: &str = "save all the output of: hdfs dfsadmin -report";

pub fn read(path: &Path) -> Result<Vec<Node>> {
    parse(Lines::new(input::open(path)?)).with_context(|| format!("report {}", path.display()))
}

/// A list such as `Live datanodes (12):`.
#[derive(Default)]
struct Section {
    title: String,
    /// Old releases give no count here.
    promised: Option<usize>,
    nodes: Vec<Node>,
    /// How many of the nodes were read as far as their last line.
    finished: usize,
}

fn parse(lines: Lines) -> Result<Vec<Node>> {
    let mut sections: Vec<Section> = Vec::new();
    // From the heading of old releases: `Datanodes available: 6 (7 total, 1 dead)`.
    let mut total = None;
    lines.for_each(|line| {
        // A terminal adds colour codes, and pasting turns spaces into non-breaking ones.
        let line = String::from_utf8_lossy(line);
        let line = anstream::adapter::strip_str(&line).to_string().replace('\u{a0}', " ");
        let line = line.trim();
        let counted = line.strip_suffix("):").and_then(|line| line.split_once(" datanodes ("));
        if let Some(failure) = line.strip_prefix("report: ") {
            bail!("dfsadmin failed with {failure:?}; as the HDFS superuser, {RETAKE}");
        } else if let Some((title, count)) = counted {
            let promised = Some(count.parse().context("the count of DataNodes is not a number")?);
            sections.push(Section { title: title.into(), promised, ..Section::default() });
        } else if let Some(title) = line.strip_suffix(" datanodes:") {
            sections.push(Section { title: title.into(), ..Section::default() });
        } else if let Some(counts) = line.strip_prefix("Datanodes available: ") {
            total = counts.split(['(', ' ']).nth(2).and_then(|count| count.parse::<usize>().ok());
        } else if let (Some(section), Some((key, value))) =
            (sections.last_mut(), line.split_once(':'))
        {
            section.set(key.trim(), value.trim())?;
        }
        Ok(())
    })?;
    let mut nodes = Vec::new();
    let mut seen = HashSet::default();
    for Section { title, promised, nodes: listed, finished } in sections {
        let promised = promised.unwrap_or(listed.len());
        ensure!(
            listed.len() == promised && finished == promised,
            "it was cut off or edited: it promises {promised} {} DataNodes and describes \
             {finished}; {RETAKE}",
            title.to_lowercase()
        );
        // The other lists repeat these two.
        if title == "Live" || title == "Dead" {
            nodes.extend(listed.into_iter().filter(|node| seen.insert(node.address())));
        }
    }
    let total = total.unwrap_or(nodes.len());
    ensure!(
        total == nodes.len(),
        "it was cut off or edited: it promises {total} DataNodes and describes {}; {RETAKE}",
        nodes.len()
    );
    ensure!(nodes.iter().any(|node| node.alive), "it lists no live DataNode; {RETAKE}");
    // A node that the hosts file lists and that has never registered is dead, with no rack.
    if nodes.iter().all(|node| !node.alive || node.location != DEFAULT_RACK) {
        nodes.retain(|node| node.location != DEFAULT_RACK);
    }
    Ok(nodes)
}

impl Section {
    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let word = value.split(' ').next().unwrap_or_default();
        let bytes =
            || word.parse::<u64>().with_context(|| format!("{key} is not a count of bytes"));
        if key == "Name" {
            // The report has no Rack line for the default rack.
            self.nodes
                .push(Node { alive: self.title != "Dead", ..input::node_at(word, DEFAULT_RACK)? });
        }
        let Some(node) = self.nodes.last_mut() else {
            return Ok(());
        };
        match key {
            "Hostname" => node.name = value.into(),
            "Rack" => node.location = value.into(),
            "Upgrade domain" => node.upgrade_domain = Some(value.into()),
            "Configured Capacity" => node.disk_mut().capacity = bytes()?,
            "DFS Remaining" => node.disk_mut().free = bytes()?,
            "Last contact" => self.finished += 1,
            "Decommission Status" => {
                node.admin = match value {
                    "Normal" => AdminState::InService,
                    "Decommission in progress" => AdminState::Decommissioning,
                    "Decommissioned" => AdminState::Decommissioned,
                    "Entering maintenance" => AdminState::EnteringMaintenance,
                    "In maintenance" => AdminState::InMaintenance,
                    _ => bail!("{value:?} is not a state that Hadoop 2.7 to 3.5 prints"),
                }
            }
            _ => {}
        }
        Ok(())
    }
}
