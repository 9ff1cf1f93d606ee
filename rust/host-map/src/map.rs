//! The parsed map, and how a node is looked up in it.

pub(crate) mod builder;

use foldhash::{HashMap, HashSet};

use crate::error::{MAX_BYTES, MAX_NODES, MapError};
use crate::names::{canonical, short};

/// What the map says of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry<'a> {
    /// The host, spelled one way throughout the map. `None` where the map has a placeholder.
    pub host: Option<&'a str>,
    /// Multiplies the node's share of new replicas. Finite and not negative.
    pub weight: f64,
}

/// A parsed host map. The default stands for no map at all.
#[derive(Debug, Default)]
pub struct HostMap {
    /// Numbers each spelling of a node, so that a lookup needs no owned key.
    names: HashMap<Box<str>, NameId>,
    listed: HashMap<Key, Record>,
    /// Qualified names by their first label. `None` where those that share it disagree.
    shortened: HashMap<Key, Option<Record>>,
    hosts: Vec<Box<str>>,
    left_out: Vec<MapError>,
    left_out_count: usize,
    in_use: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct NameId(u32);

type Key = (NameId, Option<u16>);

#[derive(Clone, Copy, Debug)]
struct Record {
    /// An index into `HostMap::hosts`.
    host: Option<u32>,
    weight: f64,
    line: u32,
    /// It comes from a table under a header.
    in_table: bool,
}

impl HostMap {
    /// The largest file that is read.
    pub const MAX_BYTES: usize = MAX_BYTES;

    /// The most names and addresses that a map may list.
    pub const MAX_NODES: usize = MAX_NODES;

    /// The first few rows of a table that could not be read and were left out, with the cause of
    /// each, and how many there are in all.
    pub fn left_out(&self) -> (&[MapError], usize) {
        (&self.left_out, self.left_out_count)
    }

    /// Whether a file was given, even one that lists nobody. False only for the default map.
    pub fn is_in_use(&self) -> bool {
        self.in_use
    }

    /// Every name or address that the map lists, with its port, in no order.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, Option<u16>)> {
        let names = self.names_by_id();
        self.listed.keys().map(move |&(id, port)| (names[id.0 as usize], port))
    }

    /// How many distinct names and addresses the map lists.
    pub fn len(&self) -> usize {
        self.listed.len()
    }

    /// Whether the map lists nothing.
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// How many distinct hosts the map names.
    pub fn host_count(&self) -> usize {
        HashSet::from_iter(self.listed.values().filter_map(|record| self.host(record))).len()
    }

    /// Finds a node. Its name beats its address, which may have passed to another node since the
    /// map was made. Among the rows for either, one with the port beats one without, and then the
    /// full name beats a match between a short and a qualified name.
    pub fn find(&self, name: &str, address: &str, port: Option<u16>) -> Option<Entry<'_>> {
        if self.is_empty() {
            return None;
        }
        let id = |text: &str| self.names.get(text).copied();
        let name = canonical(name);
        let (address_id, name_id) = (id(&canonical(address)), id(&name));
        let label_id = short(&name).and_then(id);
        let listed = |id: Option<NameId>, port| self.listed.get(&(id?, port)).copied();
        let by_name = |port| {
            listed(name_id, port)
                .or_else(|| listed(label_id, port))
                .or_else(|| *self.shortened.get(&(name_id?, port))?)
        };
        let with_port = port.and_then(|_| listed(address_id, port));
        let record = match (port.and_then(|_| by_name(port)), by_name(None), with_port) {
            (Some(named), ..) => named,
            // Rows that agree on the host are about one machine, and the port picks out a node.
            (_, Some(named), Some(exact)) if self.host(&named) == self.host(&exact) => exact,
            (_, named, _) => named.or(with_port).or_else(|| listed(address_id, None))?,
        };
        Some(Entry { host: self.host(&record), weight: record.weight })
    }

    fn names_by_id(&self) -> Vec<&str> {
        let mut names = vec![""; self.names.len()];
        self.names.iter().for_each(|(name, id)| names[id.0 as usize] = name);
        names
    }

    fn host(&self, record: &Record) -> Option<&str> {
        record.host.map(|host| &*self.hosts[host as usize])
    }
}
