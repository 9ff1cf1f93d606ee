//! `strew status`: whether the cluster is safe now, and what each NameNode believes.

use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::HumanDuration;
use serde::Serialize;
use strew_audit::Findings;
use strew_live::{DataNode, Question, RepairProgress, Report};

use super::Nameservice;
use super::name_nodes::{self, Member};
use super::session::{self, Session};
use crate::audit::page;
use crate::output::words::{count, several};
use crate::output::{Formats, Table, Verdict, remark};

#[derive(clap::Args)]
pub struct Arguments {
    /// Also list each DataNode with the host, rack and zone that the NameNode believes
    #[arg(long)]
    nodes: bool,
    #[command(flatten)]
    nameservice: Nameservice,
    #[command(flatten)]
    formats: Formats,
}

/// The audit's JSON, and what only a NameNode knows.
#[derive(Serialize)]
struct Status<'a> {
    #[serde(flatten)]
    findings: &'a Findings,
    repair_seconds_left: Option<u64>,
    namenodes: &'a [Member],
    differences: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    datanodes: Option<&'a [DataNode]>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut session = Session::open(&arguments.nameservice)?;
    let members = session.members()?;
    let answer = session.ask(&members, &Question::Status)?;
    let Report::Status { mut findings, datanodes } = answer.report else {
        bail!("the NameNode answered another question");
    };
    if let Some(doubt) = answer.doubt.filter(|_| findings.safe) {
        if arguments.nodes {
            for node in &datanodes {
                let host = node.host.as_deref().unwrap_or("no known host");
                remark(&format!("{} is on {host} in {}", node.name, node.rack));
            }
        }
        bail!("cannot call this safe: {doubt}");
    }
    findings.notes = [name_nodes::warnings(&members), answer.notes].concat();
    let progress = session::active(&members)?.facts.as_ref().and_then(|it| it.repair.as_ref());
    let seconds_left = progress.and_then(|progress| seconds_left(&findings, progress));

    let mut page = page::page(&findings);
    if !findings.safe {
        page.summary.extend(repair(&findings, progress, seconds_left));
    }
    page.tables.push(name_nodes::table(&members));
    page.tables.extend(arguments.nodes.then(|| node_table(&datanodes)));
    arguments.formats.save(&page, || Some(page::map(&findings)))?;
    let status = Status {
        findings: &findings,
        repair_seconds_left: seconds_left,
        namenodes: &members,
        differences: name_nodes::differences(&members),
        datanodes: arguments.nodes.then_some(&datanodes),
    };
    arguments.formats.print(&page, &status)
}

/// The time for the copies that can be made now, at the last minute's rate.
fn seconds_left(findings: &Findings, progress: &RepairProgress) -> Option<u64> {
    let stuck = progress.unrepairable.values().sum::<u64>() + progress.blocks_held_back;
    let at_risk = findings.at_risk.all().blocks;
    let share = at_risk.checked_sub(stuck).filter(|&left| left > 0)? as f64 / at_risk as f64;
    let copies = findings.repair.copies + findings.at_risk.in_snapshots.blocks;
    (progress.copies_per_second > 0.0)
        .then(|| (copies as f64 * share / progress.copies_per_second).ceil() as u64)
}

fn repair(
    findings: &Findings,
    progress: Option<&RepairProgress>,
    left: Option<u64>,
) -> Vec<String> {
    let mut lines = Vec::new();
    let Some(progress) = progress else {
        return vec!["The repairer has not yet finished its first scan.".into()];
    };
    if progress.copies_in_flight > 0 || left.is_some() {
        let left =
            left.map(|left| format!(", about {} left", HumanDuration(Duration::from_secs(left))));
        lines.push(format!(
            "Repairing: {} in flight, {} a minute{}.",
            several(progress.copies_in_flight, "transfer"),
            count((progress.copies_per_second * 60.0).round() as u64),
            left.unwrap_or_default()
        ));
    }
    for (need, &blocks) in &progress.unrepairable {
        let verb = if blocks == 1 { "needs" } else { "need" };
        lines.push(format!("Cannot be repaired now: {} {verb} {need}.", several(blocks, "block")));
    }
    if progress.blocks_held_back > 0 {
        let blocks = several(progress.blocks_held_back, "block");
        lines.push(format!("Left alone, since strew.verify is racks: {blocks}."));
    }
    if findings.short_of_copies.all().blocks > 0 {
        lines.push("HDFS itself restores the blocks that are short of copies.".into());
    }
    lines
}

fn node_table(nodes: &[DataNode]) -> Table {
    type Column = (&'static str, fn(&DataNode) -> Option<&String>);
    let mut columns: Vec<Column> = vec![
        ("DataNode", |node| Some(&node.name)),
        ("Address", |node| Some(&node.address)),
        ("Host", |node| node.host.as_ref()),
        ("Rack", |node| Some(&node.rack)),
        ("Zone", |node| node.zone.as_ref()),
        ("Upgrade domain", |node| node.upgrade_domain.as_ref()),
        ("State", |node| Some(&node.state)),
    ];
    columns.retain(|(_, of)| nodes.iter().any(|node| of(node).is_some()));
    let rows = nodes.iter().map(|node| {
        columns.iter().map(|(_, of)| of(node).map_or("-", |cell| cell).into()).collect()
    });
    Table::new(&Vec::from_iter(columns.iter().map(|column| column.0)), rows).all_words()
}
