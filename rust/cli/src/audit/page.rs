//! Words the audit's findings, wherever they came from.

use foldhash::HashMap;
use strew_audit::{Amount, ByKind, Findings, StopOutcome};
use strew_core::Level;

use crate::output::words::{bytes, count, percent, several, share, some_of};
use crate::output::{Map, Page, Shade, Table, Tile, Verdict};

/// How many rows of a ranking a terminal gets.
const BRIEF: usize = 5;

/// The headline, summary and tables.
pub fn page(findings: &Findings) -> Page {
    let mut page = findings.stop.as_ref().map_or_else(|| audit_page(findings), stop_page);
    if findings.stop.is_some() && findings.files_unreadable > 0 {
        let files = several(findings.files_unreadable, "file");
        page.summary.push(format!("Unreadable already, and counted here: {files}."));
    }
    let files = several(findings.files, "file");
    page.summary.push(format!("Read {files} on {}.", findings.cluster));
    Page { verdict: Verdict::of(findings.safe), notes: findings.notes.clone(), ..page }
}

/// The answer to whether some nodes can be stopped.
pub fn stop_page(stop: &StopOutcome) -> Page {
    let what = format!("{} ({})", some_of(&stop.targets), several(stop.datanodes, "DataNode"));
    let headline = if stop.is_safe() {
        format!("SAFE to stop {what}: every file stays readable.")
    } else {
        let files = several(stop.unreadable_files, "file");
        format!("NOT SAFE to stop {what}: {files} would be unreadable.")
    };
    let effects = [
        (stop.unreadable, "block", "would be out of reach."),
        (
            stop.in_doubt,
            "block",
            "of those would depend on replicas that may be corrupt or on failed disks; fsck does \
             not show which are sound.",
        ),
        (stop.last_copy, "block", "would be down to one replica."),
        (stop.no_parity_to_spare, "group", "would have no parity to spare."),
    ];
    let effects = effects.into_iter().filter(|(amount, ..)| amount.blocks > 0);
    let mut summary = Vec::from_iter(effects.map(|(amount, noun, effect)| {
        format!("{} ({}) {effect}", several(amount.blocks, noun), bytes(amount.bytes))
    }));
    if !stop.assumed_stopped.is_empty() {
        let nodes = some_of(&stop.assumed_stopped);
        summary.push(format!(
            "Counted as stopped too, since their host or rack is in doubt: {nodes}."
        ));
    }
    let files = stop.first_unreadable_files.iter().map(|path| vec![path.clone()]);
    let files = Table::new(&["Unreadable files"], files).first_of(stop.unreadable_files, 20);
    let verdict = Verdict::of(stop.is_safe());
    Page { verdict, headline, summary, tables: vec![files], notes: Vec::new() }
}

fn audit_page(findings: &Findings) -> Page {
    let mut summary = Vec::new();
    let mut tables = Vec::new();
    if findings.files_at_risk > 0 {
        let repair = findings.repair.bytes.saturating_add(findings.repair.most_bytes_for_snapshots);
        let files = several(findings.files_at_risk, "file");
        summary.push(format!("They are in {files}. A repair would copy {}.", bytes(repair)));
        tables.push(causes(findings));
    }
    if findings.files_unreadable > 0 {
        summary.push(format!("{} cannot be read now.", several(findings.files_unreadable, "file")));
    }
    let lost = |name: String, lost: Amount| vec![name, count(lost.blocks), bytes(lost.bytes)];
    for failures in findings.single_failures.chunk_by(|a, b| a.level == b.level) {
        let title = format!("Lost if one {} fails", failures[0].level);
        let rows = failures.iter().map(|failure| lost(failure.name.clone(), failure.lost));
        let table = Table::new(&[&*title, "Blocks", "Size"], rows);
        tables.push(table.first_of(failures.len() as u64, BRIEF));
    }
    if findings.single_failures.is_empty() && findings.total.all().blocks > 0 {
        let domain =
            if findings.cluster.zones.is_some() { "host, rack or zone" } else { "host or rack" };
        summary.push(format!("No {domain} would lose data by failing alone."));
    }
    let pairs = findings.worst_pairs.iter().map(|pair| lost(pair.hosts.join(" + "), pair.lost));
    let pairs = Table::new(&["Lost if two hosts fail", "Blocks", "Size"], pairs);
    tables.push(pairs.first_of(findings.fatal_pairs, BRIEF));
    Page { headline: headline(findings), summary, tables, ..Page::default() }
}

fn headline(findings: &Findings) -> String {
    let (at_risk, total) = (findings.at_risk.all(), findings.total.all());
    let all = several(total.blocks, "block");
    if findings.safe {
        return format!("SAFE: none of {all} ({}) breaks the safety rule.", bytes(total.bytes));
    }
    format!(
        "AT RISK: {} of {all} ({}), holding {}.",
        count(at_risk.blocks),
        percent(share(at_risk.blocks, total.blocks)),
        bytes(at_risk.bytes)
    )
}

/// A row for each way to be at risk, and a column for each kind of block that the cluster has.
fn causes(findings: &Findings) -> Table {
    type Kind = (&'static str, fn(&ByKind) -> Amount);
    let mut kinds: Vec<Kind> = vec![
        ("Replicated", |blocks| blocks.replicated),
        ("Erasure-coded", |blocks| blocks.erasure_coded),
        ("In snapshots", |blocks| blocks.in_snapshots),
    ];
    kinds.retain(|(_, of)| of(&findings.total).blocks > 0);
    let crowded = (findings.breaches.iter())
        .map(|breach| (format!("Crowded in one {}", breach.level), &breach.blocks));
    let others = [
        ("One host from loss".into(), &findings.on_one_host),
        ("Short of copies".into(), &findings.short_of_copies),
        ("Unreadable now".into(), &findings.unreadable),
    ];
    let rows = crowded.chain(others).map(|(cause, blocks)| {
        let cells = kinds.iter().map(|(_, of)| match of(blocks) {
            Amount { blocks: 0, .. } => "0".into(),
            amount => format!("{} ({})", count(amount.blocks), bytes(amount.bytes)),
        });
        std::iter::once(cause).chain(cells).collect()
    });
    let header = std::iter::once("Blocks at risk").chain(kinds.iter().map(|&(title, _)| title));
    Table::new(&Vec::from_iter(header), rows)
}

/// The web page's map of racks and hosts.
pub fn map(findings: &Findings) -> Map {
    let mut legend = Shade::SCALE.to_vec();
    legend.push((Shade::Loss, "loses data alone"));
    if findings.stop.is_some() {
        legend.push((Shade::Stopped, "to be stopped"));
    }
    let lost_alone: HashMap<_, _> = (findings.single_failures.iter())
        .map(|failure| ((&*failure.level, &*failure.name), failure.lost.blocks))
        .collect();
    let loses = |level: Level, name: &str| {
        let blocks = *lost_alone.get(&(&*level.to_string(), name))?;
        Some(format!("loses {} alone", several(blocks, "block")))
    };
    let hosts = findings.hosts.iter().map(|host| {
        let mut tile = Tile::by_risk(host.replicas, host.replicas_at_risk);
        if let Some(loses) = loses(Level::Host, &host.position.name) {
            tile = Tile { shade: Shade::Loss, detail: format!("{}; {loses}", tile.detail) };
        }
        if host.stopped {
            tile.shade = Shade::Stopped;
        }
        (host.position.clone(), tile)
    });
    let caption = "Share of a host's replicas whose block is at risk:";
    Map::new((caption, legend), hosts, |rack| loses(Level::Rack, rack))
}
