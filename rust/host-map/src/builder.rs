//! Gathers rows into a map, and refuses rows that disagree.

use std::borrow::Cow;

use foldhash::HashMap;

use super::columns::Row;
use super::error::{Cause, MapError};
use super::{HostMap, Key, NameId, Record, short};

#[derive(Default)]
pub struct Builder<'a> {
    map: HostMap,
    host_ids: HashMap<Box<str>, u32>,
    /// The line on which each host first stands.
    host_lines: Vec<u32>,
    /// Held back because two rows can be compared only once every spelling of a host is known.
    rows: Vec<(Cow<'a, str>, Key, Record)>,
}

impl<'a> Builder<'a> {
    pub fn add(&mut self, row: Row<'a>) {
        let host = row.host.map(|host| {
            self.host_ids.get(&*host).copied().unwrap_or_else(|| {
                let id = self.map.hosts.len() as u32;
                self.map.hosts.push((*host).into());
                self.host_lines.push(row.line);
                self.host_ids.insert(host.into(), id);
                id
            })
        });
        let record = Record { host, weight: row.weight, line: row.line };
        let key = (self.map.name_id(&row.node), row.port);
        let first = self.map.listed.entry(key).or_insert(record);
        let repeats = first.line != record.line && (first.host, first.weight) == (host, row.weight);
        if !repeats {
            self.rows.push((row.node, key, record));
        }
    }

    pub fn finish(mut self) -> Result<HostMap, MapError> {
        self.qualify_hosts()?;
        let mut map = self.map;
        for (node, key, record) in &self.rows {
            let merged = map.merge(node, map.listed[key], *record)?;
            map.listed.insert(*key, merged);
        }
        for (node, key @ (_, port), _) in &self.rows {
            let Some(label) = short(node) else { continue };
            let record = map.listed[key];
            let key = (map.name_id(label), *port);
            if let Some(by_label) = map.listed.get(&key) {
                map.merge(label, *by_label, record)?;
            }
            let agreed = match map.shortened.get(&key) {
                Some(earlier) => earlier.filter(|earlier| {
                    map.host(earlier) == map.host(&record) && earlier.weight == record.weight
                }),
                None => Some(record),
            };
            map.shortened.insert(key, agreed);
        }
        Ok(map)
    }

    /// Respells `esx1` as `esx1.example.com` where the map has both.
    fn qualify_hosts(&mut self) -> Result<(), MapError> {
        let hosts = &mut self.map.hosts;
        let mut full_names = HashMap::<u32, Box<str>>::default();
        for full in hosts.iter() {
            let Some((label, &id)) =
                short(full).and_then(|label| self.host_ids.get_key_value(label))
            else {
                continue;
            };
            if let Some(first) = full_names.insert(id, full.clone()) {
                let cause = Cause::UnclearHost {
                    short: (**label).into(),
                    first: (*first).into(),
                    second: (**full).into(),
                };
                return Err(cause.at(self.host_lines[id as usize]));
            }
        }
        for (id, full) in full_names {
            hosts[id as usize] = full;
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

    /// What two lines about one node say together. A placeholder contradicts no host.
    fn merge(&self, node: &str, a: Record, b: Record) -> Result<Record, MapError> {
        let what = match (self.host(&a), self.host(&b)) {
            (Some(first), Some(second)) if first != second => "host",
            _ if a.weight != b.weight => "weight",
            (None, _) => return Ok(b),
            _ => return Ok(a),
        };
        let cause = Cause::Contradiction { node: node.into(), what, other: a.line.min(b.line) };
        Err(cause.at(a.line.max(b.line)))
    }
}
