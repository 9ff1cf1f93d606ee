//! The map on the web page: racks that hold a tile for each host.

use std::collections::BTreeMap;

use strew_audit::HostPosition;

use super::words;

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

impl Tile {
    /// A host shaded by the share of its replicas whose block is at risk.
    pub fn by_risk(replicas: u64, at_risk: u64) -> Self {
        let detail =
            format!("{} of {} at risk", words::count(at_risk), words::several(replicas, "replica"));
        Self { shade: Shade::of(words::share(at_risk, replicas)), detail }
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
    /// `warning` takes the name of a rack.
    pub fn new(
        (caption, legend): (&str, Vec<(Shade, &'static str)>),
        hosts: impl IntoIterator<Item = (HostPosition, Tile)>,
        warning: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let mut hosts = Vec::from_iter(hosts);
        let dense = hosts.len() > 150;
        hosts.sort_by_cached_key(|(host, _)| (natural(&host.rack), natural(&host.name)));
        let mut zones = BTreeMap::<String, Vec<Rack>>::new();
        for (host, Tile { shade, detail }) in hosts {
            let racks = zones.entry(host.zone.unwrap_or_default()).or_default();
            let detail = format!("{}; {detail}", words::several(host.datanodes, "DataNode"));
            let tile = (host.name, Tile { shade, detail });
            match racks.last_mut().filter(|rack| rack.name == host.rack) {
                Some(rack) => rack.hosts.push(tile),
                None => racks.push(Rack {
                    warning: warning(&host.rack),
                    name: host.rack,
                    hosts: vec![tile],
                }),
            }
        }
        Self { caption: caption.into(), legend, zones: Vec::from_iter(zones), dense }
    }
}

/// Sorts `rack2` before `rack10`.
fn natural(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.into())).collect()
}
