//! Numbers for the names of failure domains.

use foldhash::HashMap;

use super::record::{COLUMNS, Column, DomainId};

/// Hands out consecutive ids, one for each name in each column.
#[derive(Debug, Default)]
pub(super) struct Names {
    first: u32,
    names: Vec<Option<Box<str>>>,
    ids: [HashMap<Box<str>, DomainId>; COLUMNS],
}

impl Names {
    pub fn starting_at(first: usize) -> Self {
        Self { first: first as u32, ..Self::default() }
    }

    /// One more than the last id.
    pub fn end(&self) -> usize {
        self.first as usize + self.names.len()
    }

    pub fn find(&self, column: Column, name: Option<&str>) -> Option<DomainId> {
        self.ids[column.index()].get(name?).copied()
    }

    pub fn find_or_add(&mut self, column: Column, name: Option<&str>) -> DomainId {
        self.find(column, name).unwrap_or_else(|| {
            let id = DomainId(self.end() as u32);
            self.names.push(name.map(Box::from));
            self.ids[column.index()].extend(name.map(|name| (name.into(), id)));
            id
        })
    }

    pub fn name(&self, domain: DomainId) -> Option<&str> {
        self.names.get(domain.0.checked_sub(self.first)? as usize)?.as_deref()
    }

    pub fn heap_bytes(&self) -> usize {
        let text: usize = self.names.iter().flatten().map(|name| 2 * name.len()).sum();
        let slots: usize = self.ids.iter().map(HashMap::capacity).sum();
        text + size_of_val(&*self.names) + slots * size_of::<(Box<str>, DomainId)>()
    }
}
