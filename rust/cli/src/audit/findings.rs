//! The audit's answer: its facts, which are also the JSON, and the page that words them.

use std::cmp::Reverse;

use serde::Serialize;

use super::stop::{Outcome, Stop};
use super::tally::{Amount, Kinds, Sums, Tally};
use crate::fleet::{Census, Fleet};
use crate::fsck::Coverage;
use crate::output::words::{bytes, count, percent, several, share, some_of};
use crate::output::{Map, Page, Shade, Table, Tile, Verdict};

/// How many pairs are kept, and how many rows of a ranking a terminal gets.
const PAIRS: usize = 100;
const BRIEF: usize = 5;

#[derive(Serialize)]
pub struct Findings {
    safe: bool,
    cluster: Census,
    files: u64,
    total: Kinds,
    at_risk: Kinds,
    breaches: Vec<Breach>,
    short_of_copies: Kinds,
    unreadable: Kinds,
    files_at_risk: u64,
    files_unreadable: u64,
    files_to_rewrite: u64,
    files_beyond_repair: u64,
    repair: Repair,
    single_failures: Vec<SingleFailure>,
    fatal_pairs: u64,
    worst_pairs: Vec<Pair>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<Outcome>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Breach {
    level: String,
    #[serde(flatten)]
    kinds: Kinds,
}

#[derive(Serialize)]
struct Repair {
    copies: u64,
    bytes: u64,
    most_bytes_for_snapshots: u64,
}

#[derive(Serialize)]
struct SingleFailure {
    level: String,
    name: String,
    #[serde(flatten)]
    lost: Amount,
}

#[derive(Serialize)]
struct Pair {
    hosts: [String; 2],
    #[serde(flatten)]
    lost: Amount,
}

impl Findings {
    pub fn new(fleet: &Fleet, tally: &Tally, coverage: &Coverage, stop: Option<&Stop>) -> Self {
        let sums = &tally.sums;
        let mut single_failures = Vec::new();
        for (layer, lost) in fleet.failing().zip(&sums.lost_with) {
            let mut ranked: Vec<_> =
                lost.iter().zip(&layer.names).filter(|(lost, _)| lost.blocks > 0).collect();
            ranked.sort_by_key(|&(lost, name)| (Reverse(lost), name));
            single_failures.extend(ranked.into_iter().map(|(&lost, name)| SingleFailure {
                level: layer.level.to_string(),
                name: name.clone(),
                lost,
            }));
        }
        let repair = sums.repair.current();
        Self {
            safe: stop.map_or(sums.at_risk.blocks(), |stop| stop.outcome.unreadable.blocks) == 0,
            cluster: fleet.census(),
            files: coverage.files,
            total: sums.all,
            at_risk: sums.at_risk,
            breaches: fleet
                .layers
                .iter()
                .map(|layer| Breach {
                    level: layer.level.to_string(),
                    kinds: sums.breaches[layer.level as usize],
                })
                .collect(),
            short_of_copies: sums.short,
            unreadable: sums.unreadable,
            files_at_risk: sums.files_at_risk.count,
            files_unreadable: sums.files_unreadable.count,
            files_to_rewrite: sums.files_to_rewrite.count,
            files_beyond_repair: sums.files_beyond_repair.count,
            repair: Repair {
                copies: repair.blocks,
                bytes: repair.bytes,
                most_bytes_for_snapshots: sums.repair.in_snapshots.bytes,
            },
            single_failures,
            fatal_pairs: sums.lost_with_pair.fatal().count() as u64,
            worst_pairs: sums
                .lost_with_pair
                .worst(PAIRS)
                .map(|pair| Pair::new(fleet, pair))
                .collect(),
            stop: stop.map(|stop| stop.outcome.clone()),
            notes: notes(fleet, sums, coverage, stop),
        }
    }

    pub fn page(&self) -> Page {
        let mut page =
            self.stop.as_ref().map_or_else(|| self.audit_page(), |stop| self.stop_page(stop));
        page.summary.push(format!("Read {} on {}.", several(self.files, "file"), self.cluster));
        Page { verdict: Verdict::of(self.safe), notes: self.notes.clone(), ..page }
    }

    /// What goes to standard error beside `--paths`.
    pub fn remarks(&self) -> Vec<String> {
        let answer = match &self.stop {
            Some(stop) => self.stop_page(stop).headline,
            None => {
                format!("{} at risk. {}", several(self.files_at_risk, "file"), self.beyond_repair())
            }
        };
        std::iter::once(answer).chain(self.notes.iter().cloned()).collect()
    }

    fn beyond_repair(&self) -> String {
        let causes = [
            (self.files_unreadable, "unreadable"),
            (self.files_to_rewrite, "erasure-coded, safe only once rewritten"),
        ];
        let causes: Vec<_> = causes
            .iter()
            .filter(|cause| cause.0 > 0)
            .map(|(files, cause)| format!("{} {cause}", count(*files)))
            .collect();
        let causes =
            if causes.is_empty() { String::new() } else { format!(": {}", causes.join("; ")) };
        format!(
            "HDFS cannot repair {} by itself{causes}.",
            several(self.files_beyond_repair, "file")
        )
    }

    fn stop_page(&self, stop: &Outcome) -> Page {
        let what = format!("{} ({})", some_of(&stop.targets), several(stop.datanodes, "DataNode"));
        if self.safe {
            return Page {
                headline: format!("SAFE to stop {what}: every file stays readable."),
                ..Page::default()
            };
        }
        let mut summary = vec![format!(
            "{} ({}) would be out of reach.",
            several(stop.unreadable.blocks, "block"),
            bytes(stop.unreadable.bytes)
        )];
        if self.files_unreadable > 0 {
            summary.push(format!(
                "Unreadable already, and counted here: {}.",
                several(self.files_unreadable, "file")
            ));
        }
        let files = stop.first_unreadable_files.iter().map(|path| vec![path.clone()]);
        Page {
            headline: format!(
                "NOT SAFE to stop {what}: {} would be unreadable.",
                several(stop.unreadable_files, "file")
            ),
            summary,
            tables: vec![
                Table::new(&["Unreadable files (--paths lists all)"], files)
                    .first_of(stop.unreadable_files, 20),
            ],
            ..Page::default()
        }
    }

    fn audit_page(&self) -> Page {
        let (at_risk, total) = (self.at_risk.current(), self.total.current());
        let headline = if self.safe {
            format!(
                "SAFE: none of {} ({}) breaks the safety rule.",
                several(total.blocks, "block"),
                bytes(total.bytes)
            )
        } else if at_risk.blocks == 0 {
            format!("AT RISK: {} in snapshots.", several(self.at_risk.blocks(), "block"))
        } else {
            format!(
                "AT RISK: {} of {} ({}), holding {}.",
                count(at_risk.blocks),
                several(total.blocks, "block"),
                percent(share(at_risk.blocks, total.blocks)),
                bytes(at_risk.bytes)
            )
        };
        let mut summary = Vec::new();
        if !self.safe {
            let snapshots = match self.repair.most_bytes_for_snapshots {
                0 => String::new(),
                most => format!(", and at most {} more for snapshots", bytes(most)),
            };
            summary.push(format!(
                "They are in {}. A repair would copy {}{snapshots}.",
                several(self.files_at_risk, "file"),
                bytes(self.repair.bytes)
            ));
        }
        if self.files_beyond_repair > 0 {
            summary.push(self.beyond_repair());
        }
        let mut tables = vec![self.causes()];
        let lost = |name: String, lost: Amount| vec![name, count(lost.blocks), bytes(lost.bytes)];
        for failures in self.single_failures.chunk_by(|a, b| a.level == b.level) {
            let title = format!("Lost if one {} fails", failures[0].level);
            let rows = failures.iter().map(|failure| lost(failure.name.clone(), failure.lost));
            tables.push(
                Table::new(&[&*title, "Blocks", "Size"], rows)
                    .first_of(failures.len() as u64, BRIEF),
            );
        }
        if self.single_failures.is_empty() && total.blocks > 0 {
            let zone =
                if self.cluster.zones.is_some() { "host, rack or zone" } else { "host or rack" };
            summary.push(format!("No {zone} would lose data by failing alone."));
        }
        let pairs = self.worst_pairs.iter().map(|pair| lost(pair.hosts.join(" + "), pair.lost));
        tables.push(
            Table::new(&["Lost if two hosts fail", "Blocks", "Size"], pairs)
                .first_of(self.fatal_pairs, BRIEF),
        );
        Page { headline, summary, tables, ..Page::default() }
    }

    fn causes(&self) -> Table {
        let columns = |kinds: &Kinds| [kinds.replicated, kinds.erasure_coded, kinds.in_snapshots];
        let shown = columns(&self.total).map(|amount| amount.blocks > 0);
        let mut header = vec!["Blocks at risk"];
        header.extend(
            ["Replicated", "Erasure-coded", "In snapshots"]
                .iter()
                .zip(shown)
                .filter(|column| column.1)
                .map(|column| *column.0),
        );
        let breaches = self
            .breaches
            .iter()
            .map(|breach| (format!("Crowded in one {}", breach.level), &breach.kinds));
        let others = [
            ("Short of copies".into(), &self.short_of_copies),
            ("Unreadable now".into(), &self.unreadable),
        ];
        let rows = breaches.chain(others).filter(|_| !self.safe).map(|(cause, kinds)| {
            let cells = columns(kinds).into_iter().zip(shown).filter(|column| column.1).map(
                |(amount, _)| match amount.blocks {
                    0 => "0".into(),
                    blocks => format!("{} ({})", count(blocks), bytes(amount.bytes)),
                },
            );
            std::iter::once(cause).chain(cells).collect()
        });
        Table::new(&header, rows)
    }
}

impl Pair {
    fn new(fleet: &Fleet, (lost, hosts): (Amount, [usize; 2])) -> Self {
        let mut hosts = hosts.map(|host| fleet.hosts().names[host].clone());
        hosts.sort();
        Self { hosts, lost }
    }
}

/// What limits the answer.
fn notes(fleet: &Fleet, sums: &Sums, coverage: &Coverage, stop: Option<&Stop>) -> Vec<String> {
    let mut notes = fleet.notes();
    if !coverage.roots.iter().any(|root| root == "/") {
        notes.push(format!("This covers only the files under {}.", coverage.roots.join(" and ")));
    }
    if stop.is_some() && !coverage.has_snapshots {
        let text = "The output shows no snapshot. If there are any, add -includeSnapshots.";
        notes.push(text.into());
    }
    let mut note = |number: u64, noun: &str, text: &str| {
        if number > 0 {
            notes.push(text.replace("{}", &several(number, noun)));
        }
    };
    note(coverage.unlisted_open_files, "open file", "fsck left out {}; add -openforwrite.");
    let text = "Corrupt or retired replicas pass for live ones in {}, so the risk may be higher; \
                add -replicaDetails -maintenance.";
    note(sums.doubtful, "block", text);
    if let Some(stop) = stop {
        let text = "Only DataNodes that are leaving service would keep {} readable, \
                    and fsck does not say whether their replicas are corrupt.";
        note(stop.on_leaving_nodes, "block", text);
    } else {
        note(
            sums.single_copies,
            "block",
            "Replication is 1 for {}. That meets the rule, but survives no failure.",
        );
        note(sums.being_written, "block", "The rule was not applied to {} still being written.");
        note(
            sums.all.in_snapshots.blocks,
            "block",
            "Snapshots list {}. Losses count a block once for each path to it.",
        );
    }
    notes
}

pub fn map(fleet: &Fleet, tally: &Tally, stop: Option<&Stop>) -> Map {
    let sums = &tally.sums;
    let mut legend = Shade::SCALE.to_vec();
    legend.push((Shade::Loss, "loses data alone"));
    let mut stopped = vec![false; fleet.hosts().names.len()];
    if let Some(stop) = stop {
        legend.push((Shade::Stopped, "to be stopped"));
        fleet.hosts().of.iter().zip(&stop.down).for_each(|(&host, down)| stopped[host] |= down);
    }
    let loses = |lost: Amount| {
        (lost.blocks > 0).then(|| format!("loses {} alone", several(lost.blocks, "block")))
    };
    let tile = |host: usize| {
        let Tile { mut shade, mut detail } = sums.holdings.tile(host);
        if let Some(loses) = loses(sums.lost_with[0][host]) {
            (shade, detail) = (Shade::Loss, format!("{detail}; {loses}"));
        }
        Tile { shade: if stopped[host] { Shade::Stopped } else { shade }, detail }
    };
    Map::new(fleet, ("Share of a host's replicas whose block is at risk:", legend), tile, |rack| {
        loses(sums.lost_with[1][rack])
    })
}
