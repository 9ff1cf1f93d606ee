//! Gathers rows into a map, and deals with rows that disagree.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::{HostMap, Key, NameId, Record};
use crate::error::{MAX_NODES, MapError, MapFault};
use crate::names::short;

/// How many of the rows that are left out keep their cause.
const CAUSES_KEPT: usize = 10;

/// One name or address of a node, as one line gives it.
pub struct Row<'a> {
    pub line: u32,
    pub node: Cow<'a, str>,
    pub port: Option<u16>,
    pub host: Option<Cow<'a, str>>,
    pub weight: f64,
    pub in_table: bool,
}

#[derive(Default)]
pub struct Builder {
    map: HostMap,
    host_ids: HashMap<Box<str>, u32>,
    /// The first row that names each host.
    host_rows: Vec<Record>,
    /// Held back because two rows can be compared only once every spelling of a host is known.
    rows: Vec<(Box<str>, Key, Record)>,
    /// Names on which rows of a table disagree, such as those of a VM and its clone.
    disputed: HashSet<Key>,
    /// Short names of hosts, in tables, that could stand for several.
    unclear_hosts: HashSet<u32>,
}

impl Builder {
    pub fn add(&mut self, row: Row) -> Result<(), MapFault> {
        let Row { line, weight, in_table, .. } = row;
        let mut record = Record { host: None, weight, line, in_table };
        record.host = row.host.map(|host| {
            self.host_ids.get(&*host).copied().unwrap_or_else(|| {
                let id = self.map.hosts.len() as u32;
                self.map.hosts.push((*host).into());
                self.host_rows.push(record);
                self.host_ids.insert(host.into(), id);
                id
            })
        });
        let key = (self.map.name_id(&row.node), row.port);
        let first = self.map.listed.entry(key).or_insert(record);
        let repeats = first.line != line && (first.host, first.weight) == (record.host, weight);
        if !repeats {
            self.rows.push((row.node.into(), key, record));
        }
        if self.rows.len() > MAX_NODES { Err(MapFault::TooManyNodes) } else { Ok(()) }
    }

    /// Notes a row of a table that cannot be read.
    pub fn leave_out(&mut self, error: MapError) {
        self.map.left_out_count += 1;
        if self.map.left_out.len() < CAUSES_KEPT {
            self.map.left_out.push(error);
        }
    }

    pub fn finish(mut self) -> Result<HostMap, MapError> {
        self.qualify_hosts()?;
        let rows = std::mem::take(&mut self.rows);
        for (node, key, record) in &rows {
            if record.host.is_some_and(|host| self.unclear_hosts.contains(&host)) {
                self.disputed.insert(*key);
            }
            let merged = self.merge(node, [*key; 2], [self.map.listed[key], *record])?;
            self.map.listed.insert(*key, merged);
        }
        for (node, key @ (_, port), _) in &rows {
            let Some(label) = short(node) else { continue };
            let label_key = (self.map.name_id(label), *port);
            let record = self.map.listed[key];
            if let Some(&by_label) = self.map.listed.get(&label_key)
                && !self.disputed.contains(key)
                && !self.disputed.contains(&label_key)
            {
                self.merge(label, [label_key, *key], [by_label, record])?;
            }
            let map = &self.map;
            let agrees = map.shortened.get(&label_key).is_none_or(|earlier| {
                earlier.is_some_and(|earlier| {
                    map.host(&earlier) == map.host(&record) && earlier.weight == record.weight
                })
            });
            let agreed = (agrees && !self.disputed.contains(key)).then_some(record);
            self.map.shortened.insert(label_key, agreed);
        }
        let mut map = self.map;
        for key in self.disputed {
            map.listed.remove(&key);
            map.shortened.remove(&key);
        }
        // A table of which no row can be read is at fault as a whole.
        if map.host_count() == 0 && !map.left_out.is_empty() {
            return Err(map.left_out.swap_remove(0));
        }
        Ok(HostMap { in_use: true, ..map })
    }

    /// What two rows about one node say together. A placeholder contradicts no host.
    fn merge(
        &mut self,
        node: &str,
        keys: [Key; 2],
        [a, b]: [Record; 2],
    ) -> Result<Record, MapError> {
        let what = match (self.map.host(&a), self.map.host(&b)) {
            (Some(first), Some(second)) if first != second => "host",
            _ if a.weight != b.weight => "weight",
            (None, _) => return Ok(b),
            _ => return Ok(a),
        };
        let cause = MapFault::Contradiction { node: node.into(), what, other: a.line.min(b.line) };
        let error = cause.at(a.line.max(b.line));
        if !(a.in_table && b.in_table) {
            return Err(error);
        }
        self.leave_out(error);
        self.disputed.extend(keys);
        Ok(a)
    }

    /// Respells `esx1` as `esx1.example.com` where the map has both.
    fn qualify_hosts(&mut self) -> Result<(), MapError> {
        let mut full_names = HashMap::<u32, Box<str>>::default();
        for at in 0..self.map.hosts.len() {
            let full = &self.map.hosts[at];
            let Some((label, &id)) =
                short(full).and_then(|label| self.host_ids.get_key_value(label))
            else {
                continue;
            };
            if let Some(first) = full_names.insert(id, full.clone()) {
                let (short, first, second) = ((**label).into(), (*first).into(), (**full).into());
                let row = self.host_rows[id as usize];
                let error = MapFault::UnclearHost { short, first, second }.at(row.line);
                if !row.in_table {
                    return Err(error);
                }
                self.leave_out(error);
                self.unclear_hosts.insert(id);
            }
        }
        for (id, full) in full_names {
            self.map.hosts[id as usize] = full;
        }
        Ok(())
    }
}

impl HostMap {
    fn name_id(&mut self, name: &str) -> NameId {
        let next = NameId(self.names.len() as u32);
        self.names.get(name).copied().unwrap_or_else(|| {
            self.names.insert(name.into(), next);
            next
        })
    }
}
