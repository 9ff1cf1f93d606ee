//! The map on the web page: racks that hold a tile for each host.

use std::collections::{BTreeMap, BTreeSet};

use super::words;
use crate::fleet::Fleet;

#[derive(Clone, Copy, PartialEq)]
pub enum Shade {
    Clear,
    Low,
    Medium,
    High,
    Loss,
    Stopped,
}

impl Shade {
    pub const SCALE: [(Self, &str); 4] = [
        (Self::Clear, "none"),
        (Self::Low, "under 5%"),
        (Self::Medium, "5% to 25%"),
        (Self::High, "over 25%"),
    ];

    fn of(share: f64) -> Self {
        match share {
            ..=0.0 => Self::Clear,
            ..0.05 => Self::Low,
            ..=0.25 => Self::Medium,
            _ => Self::High,
        }
    }

    pub(super) fn class(&self) -> &'static str {
        match self {
            Self::Clear => "clear",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Loss => "loss",
            Self::Stopped => "stopped",
        }
    }
}

pub struct Tile {
    pub shade: Shade,
    pub detail: String,
}

/// For each host, its copies and those of them whose block is at risk.
#[derive(Default)]
pub struct Holdings(Vec<(u64, u64)>);

impl Holdings {
    pub fn new(fleet: &Fleet) -> Self {
        Self(vec![(0, 0); fleet.hosts().names.len()])
    }

    pub fn add(&mut self, fleet: &Fleet, nodes: &[usize], at_risk: bool) {
        for &node in nodes {
            let held = &mut self.0[fleet.hosts().of[node]];
            *held = (held.0 + 1, held.1 + u64::from(at_risk));
        }
    }

    pub fn tile(&self, host: usize) -> Tile {
        let (held, at_risk) = self.0[host];
        let detail =
            format!("{} of {} at risk", words::count(at_risk), words::several(held, "replica"));
        Tile { shade: Shade::of(words::share(at_risk, held)), detail }
    }
}

pub struct Rack {
    pub name: String,
    /// What is wrong with the rack as a whole.
    pub warning: Option<String>,
    pub hosts: Vec<(String, Tile)>,
}

pub struct Map {
    pub(super) caption: String,
    pub(super) legend: Vec<(Shade, &'static str)>,
    /// One unnamed zone where the cluster has none.
    pub(super) zones: Vec<(String, Vec<Rack>)>,
    /// Too many hosts to write their names.
    pub(super) dense: bool,
}

impl Map {
    /// `tile` and `warning` take the number of a host and of a rack.
    pub fn new(
        fleet: &Fleet,
        (caption, legend): (&str, Vec<(Shade, &'static str)>),
        tile: impl Fn(usize) -> Tile,
        warning: impl Fn(usize) -> Option<String>,
    ) -> Self {
        let (hosts, racks) = (fleet.hosts(), fleet.racks());
        let mut tree = BTreeMap::<&str, BTreeMap<_, BTreeSet<_>>>::new();
        let mut sizes = vec![0u64; hosts.names.len()];
        for node in 0..fleet.nodes.len() {
            let (host, rack) = (hosts.of[node], racks.of[node]);
            sizes[host] += 1;
            let zone = fleet.zones().map_or("", |zones| &zones.names[zones.of[node]]);
            let in_rack = tree.entry(zone).or_default().entry((natural(&racks.names[rack]), rack));
            in_rack.or_default().insert((natural(&hosts.names[host]), host));
        }
        let host = |(_, host): (_, usize)| {
            let Tile { shade, detail } = tile(host);
            let detail = format!("{}; {detail}", words::several(sizes[host], "DataNode"));
            (hosts.names[host].clone(), Tile { shade, detail })
        };
        let rack = |((_, rack), in_rack): ((_, usize), BTreeSet<_>)| Rack {
            name: racks.names[rack].clone(),
            warning: warning(rack),
            hosts: in_rack.into_iter().map(host).collect(),
        };
        let zones = tree
            .into_iter()
            .map(|(zone, racks)| (zone.into(), racks.into_iter().map(rack).collect()));
        Self {
            caption: caption.into(),
            legend,
            zones: zones.collect(),
            dense: hosts.names.len() > 150,
        }
    }
}

/// Sorts `rack2` before `rack10`.
fn natural(name: &str) -> Vec<(usize, &[u8])> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run)).collect()
}
