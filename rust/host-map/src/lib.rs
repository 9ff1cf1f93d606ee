//! The host map: which physical host each DataNode or client runs on.
//!
//! A map is a table of `node host [weight]`, read as people and their tools save it. Where a line
//! could mean two things it is refused: a wrong host silently puts two replicas on one machine.

#![forbid(unsafe_code)]

mod builder;
mod cells;
mod columns;
mod error;
mod names;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

pub use error::MapError;
pub use names::{canonical, short};

/// What the map says of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry<'a> {
    /// The host, spelled one way throughout the map. `None` where the map has a placeholder.
    pub host: Option<&'a str>,
    /// Multiplies the node's share of new replicas. Finite and not negative.
    pub weight: f64,
}

/// A parsed host map.
#[derive(Debug, Default)]
pub struct HostMap {
    /// Numbers each spelling of a node, so that a lookup needs no owned key.
    names: HashMap<Box<str>, NameId>,
    listed: HashMap<Key, Record>,
    /// Qualified names by their first label. `None` where those that share it disagree.
    shortened: HashMap<Key, Option<Record>>,
    hosts: Vec<Box<str>>,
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
}

impl HostMap {
    /// The largest file that is read.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Reads a map from the bytes of its file.
    pub fn parse(bytes: &[u8]) -> Result<Self, MapError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(MapError::too_large());
        }
        let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
        let mut builder = builder::Builder::default();
        columns::read(&text, |row| builder.add(row))?;
        builder.finish()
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
        let hosts: foldhash::HashSet<_> = self.hosts.iter().collect();
        hosts.len()
    }

    /// Finds a node. A line with the port beats one without; then the address beats the full name,
    /// which beats a match between a short and a qualified name.
    pub fn find(&self, name: &str, address: &str, port: Option<u16>) -> Option<Entry<'_>> {
        if self.is_empty() {
            return None;
        }
        let id = |text: &str| self.names.get(text).copied();
        let name = canonical(name);
        let (by_address, by_name) = (id(&canonical(address)), id(&name));
        let by_label = short(&name).and_then(id);
        let at = |port| {
            let listed = |name: Option<NameId>| self.listed.get(&(name?, port)).copied();
            listed(by_address)
                .or_else(|| listed(by_name))
                .or_else(|| listed(by_label))
                .or_else(|| *self.shortened.get(&(by_name?, port))?)
        };
        let record = port.and_then(|_| at(port)).or_else(|| at(None))?;
        Some(Entry { host: self.host(&record), weight: record.weight })
    }

    fn host(&self, record: &Record) -> Option<&str> {
        record.host.map(|host| &*self.hosts[host as usize])
    }
}
