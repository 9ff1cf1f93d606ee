//! How many of a block's replicas each domain holds.

use crate::cluster::{COLUMNS, Cluster, Column, Site};

/// The replicas of one block, counted by domain. Reused from call to call.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    counts: Vec<u32>,
    distinct: [u32; COLUMNS],
    held: Vec<Site>,
    width: usize,
    /// Domains may cut across each other: the cluster's do, or a stranger has been counted, whose
    /// host may lie elsewhere.
    pub crossed: bool,
}

impl Tally {
    /// Starts over with these replicas.
    #[inline]
    pub fn reset<'s>(&mut self, cluster: &Cluster, sites: impl IntoIterator<Item = &'s Site>) {
        for site in &self.held {
            for domain in &site.domains[..self.width] {
                self.counts[domain.index()] = 0;
            }
        }
        self.held.clear();
        self.distinct = [0; COLUMNS];
        (self.width, self.crossed) = (cluster.layout.width, cluster.crossed);
        self.cover(cluster.spans.len());
        sites.into_iter().for_each(|site| self.push(site));
    }

    #[inline]
    fn cover(&mut self, domains: usize) {
        if self.counts.len() < domains {
            self.counts.resize(domains, 0);
        }
    }

    #[inline]
    pub fn push(&mut self, site: &Site) {
        if site.stranger {
            self.crossed = true;
            self.cover(site.domains.iter().map(|id| id.index() + 1).max().unwrap_or(0));
        }
        for (domain, distinct) in site.domains[..self.width].iter().zip(&mut self.distinct) {
            let count = &mut self.counts[domain.index()];
            *distinct += u32::from(*count == 0);
            *count += 1;
        }
        self.held.push(*site);
    }

    /// Takes one replica out. The last takes its place in the order.
    #[inline]
    pub fn remove(&mut self, index: usize) -> Site {
        let site = self.held.swap_remove(index);
        for (domain, distinct) in site.domains[..self.width].iter().zip(&mut self.distinct) {
            let count = &mut self.counts[domain.index()];
            *count -= 1;
            *distinct -= u32::from(*count == 0);
        }
        site
    }

    /// Looks at the block as it would be with one more replica.
    pub fn with<T>(&mut self, site: &Site, look: impl FnOnce(&mut Self) -> T) -> T {
        let held = self.held.len();
        self.push(site);
        let seen = look(self);
        self.truncate(held);
        seen
    }

    pub fn truncate(&mut self, len: usize) {
        while self.held.len() > len {
            self.remove(self.held.len() - 1);
        }
    }

    #[inline]
    pub fn held(&self) -> &[Site] {
        &self.held
    }

    /// How many replicas share a site's domain in one column.
    #[inline]
    pub fn beside(&self, site: &Site, column: Column) -> u32 {
        self.counts.get(site.domain(column).index()).copied().unwrap_or(0)
    }

    /// Whether the site's own node has a replica.
    #[inline]
    pub fn holds(&self, site: &Site) -> bool {
        self.beside(site, Column::NODE) > 0
    }

    /// How many of a column's domains hold a replica.
    #[inline]
    pub fn distinct(&self, column: Column) -> u32 {
        self.distinct[column.index()]
    }

    /// The count of each replica's domain in one column.
    #[inline]
    pub fn crowds(&self, column: Column) -> impl Iterator<Item = u32> {
        self.held.iter().map(move |site| self.beside(site, column))
    }
}
