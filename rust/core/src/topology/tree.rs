//! The tree of failure domains, built from the nodes' descriptions.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use strew_host_map::{Entry, HostMap};

use super::names::Names;
use super::node::{NodeSpec, Service};
use super::node_set::{NodeSet, SparseNodeSet};
use super::record::{COLUMNS, Column, Columns, DomainId, Level, NodeId, NodeRecord};
use super::sampler::WeightedSampler;
use super::weights;
use crate::{Settings, StorageType, TypeSet};

/// The tree, each node's storage types and its weight.
///
/// Nodes are numbered in tree order, so every host, rack and zone is a range of ids.
#[derive(Debug)]
pub struct Topology {
    pub(crate) settings: Settings,
    pub(crate) columns: Columns,
    pub(crate) records: Vec<NodeRecord>,
    /// For each domain, the shortest range of ids that holds its nodes.
    pub(crate) spans: Vec<Range<u32>>,
    /// How many domains each column has, in service or not.
    pub(crate) domains: [u32; COLUMNS],
    /// How many nodes are decommissioning, and how many are in maintenance.
    pub(crate) decommissioning: u32,
    pub(crate) in_maintenance: u32,
    /// The types that some node offers, decommissioning ones aside.
    pub(crate) types: TypeSet,
    /// Some host or upgrade domain cuts across the tree.
    pub(crate) crossed: bool,
    /// Some host has nodes in two locations.
    pub(crate) split_hosts: bool,
    /// Some location has fewer parts than the named levels.
    pub(crate) misfit: bool,
    /// The nodes for which a host map that is in use has no host.
    pub(crate) unmapped: Vec<NodeId>,
    /// Each node's capacity by storage type.
    pub(crate) capacities: [Vec<u64>; StorageType::COUNT],
    samplers: [WeightedSampler; StorageType::COUNT],
    /// The nodes of each domain that cuts across the tree.
    scattered: HashMap<DomainId, SparseNodeSet>,
    sources: Vec<u32>,
    labels: Vec<Box<str>>,
    pub(super) names: Names,
    pub(crate) map: Arc<HostMap>,
}

impl Topology {
    pub(crate) fn new(settings: &Settings, map: &Arc<HostMap>, nodes: &[NodeSpec<'_>]) -> Self {
        let entries: Vec<_> = nodes.iter().map(|node| lookup(map, node)).collect();
        let mapped_host = |source: usize| entries[source].as_ref().and_then(|entry| entry.host);
        let hosts = hosts(settings, nodes, (0..nodes.len()).map(mapped_host).collect());
        let depths = nodes.iter().map(|node| node.parts().count());
        let columns = Columns::new(
            settings.levels,
            depths.clone().max().unwrap_or(0),
            hosts.iter().any(Option::is_some),
            nodes.iter().any(|node| node.upgrade_domain.is_some()),
        );

        let (mut names, mut path) = (Names::starting_at(nodes.len()), String::new());
        let unsorted: Vec<_> = (nodes.iter().enumerate())
            .map(|(source, node)| {
                let domain = |column, name: Option<&str>| names.find_or_add(column, name);
                columns.record(node, hosts[source], &mut path, domain)
            })
            .collect();
        let mut sources: Vec<u32> = (0..nodes.len() as u32).collect();
        sources.sort_by_key(|&source| {
            &unsorted[source as usize].domains[1..=columns.last_tier.index()]
        });
        let mut records: Vec<_> = sources.iter().map(|&source| unsorted[source as usize]).collect();
        let (spans, domains) = number(&mut records, &columns, names.end());

        let spec = |node: NodeId| &nodes[sources[node.index()] as usize];
        let samplers = StorageType::ALL.map(|storage| {
            let serving = records.iter().filter(|record| record.serves(storage.into()));
            let members: Vec<_> = serving.map(NodeRecord::node).collect();
            let spaces: Vec<_> = members.iter().map(|&m| spec(m).space[storage as usize]).collect();
            let mut weights = weights::weigh(settings.balance, &spaces);
            for (weight, member) in weights.iter_mut().zip(&members) {
                let entry = entries[sources[member.index()] as usize].as_ref();
                *weight *= entry.map_or(1.0, |entry| entry.weight);
            }
            WeightedSampler::new(records.len(), members, &weights)
        });
        let counted = records.iter().filter(|record| record.counts_for(TypeSet::ALL));
        let types = counted.fold(TypeSet::NONE, |types, record| types | record.types);
        let capacities = StorageType::ALL.map(|storage| {
            let spaces = records.iter().map(|record| spec(record.node()).space[storage as usize]);
            let capacities = spaces.map(|space| space.map_or(0, |space| space.capacity));
            if types.contains(storage) { capacities.collect() } else { Vec::new() }
        });

        let split_hosts = records.iter().any(|record| record.split_host);
        let count = |service| records.iter().filter(|r| r.service == service).count() as u32;
        Self {
            settings: *settings,
            decommissioning: count(Service::Decommissioning),
            in_maintenance: count(Service::Maintenance),
            crossed: columns.has(Level::UpgradeDomain) || split_hosts,
            split_hosts,
            misfit: depths.min().is_some_and(|parts| parts.max(1) < settings.levels.parts()),
            unmapped: (records.iter().map(NodeRecord::node))
                .filter(|node| {
                    map.is_in_use() && mapped_host(sources[node.index()] as usize).is_none()
                })
                .collect(),
            labels: records.iter().map(|record| spec(record.node()).label().into()).collect(),
            scattered: scattered(&records, &columns, &spans),
            map: Arc::clone(map),
            columns,
            records,
            spans,
            domains,
            types,
            capacities,
            samplers,
            sources,
            names,
        }
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The host map that it was built with.
    pub fn host_map(&self) -> &Arc<HostMap> {
        &self.map
    }

    /// The nodes that the host map, if there is one, gives no host.
    pub fn unmapped(&self) -> &[NodeId] {
        &self.unmapped
    }

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Every node, in tree order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + Clone + use<> {
        (0..self.records.len() as u32).map(NodeId)
    }

    /// Where a node stood in the list that the cluster was built from.
    pub fn source(&self, node: NodeId) -> usize {
        self.sources[node.index()] as usize
    }

    /// A node's [`NodeSpec::label`].
    pub fn label(&self, node: NodeId) -> &str {
        &self.labels[node.index()]
    }

    /// A node's domains and storage types.
    #[inline]
    pub fn record(&self, node: NodeId) -> &NodeRecord {
        &self.records[node.index()]
    }

    /// Whether the level is known here: hosts mapped or named, zones named, and so on.
    pub fn knows(&self, level: Level) -> bool {
        self.columns.has(level)
    }

    /// A node's domain at one level. Where the level is not known, each node is its own.
    pub fn domain(&self, record: &NodeRecord, level: Level) -> DomainId {
        record.domain(self.columns.column(level))
    }

    /// A domain's path or mapped name; `None` for a node that is its own domain.
    pub fn domain_name(&self, domain: DomainId) -> Option<&str> {
        self.names.name(domain)
    }

    /// A node's label and location, quoted for a log line.
    pub(crate) fn describe(&self, record: &NodeRecord) -> String {
        let place =
            self.domain_name(record.domain(self.columns.location)).unwrap_or("another rack");
        match self.labels.get(record.node().index()) {
            Some(label) => format!("{label:?} in {place:?}"),
            None => format!("a node outside the mirror in {place:?}"),
        }
    }

    /// About how much memory the mirror holds, apart from the host map.
    pub fn heap_bytes(&self) -> usize {
        let labels = self.labels.iter().map(|label| label.len() + size_of_val(label));
        let capacities = self.capacities.iter().map(|each| size_of_val(&**each));
        let samplers = self.samplers.iter().map(WeightedSampler::heap_bytes);
        labels.chain(capacities).chain(samplers).sum::<usize>()
            + size_of::<Self>()
            + size_of_val(&*self.records)
            + size_of_val(&*self.spans)
            + size_of_val(&*self.sources)
            + self.names.heap_bytes()
    }

    pub(crate) fn mapped(&self, node: &NodeSpec<'_>) -> Option<Entry<'_>> {
        lookup(&self.map, node)
    }

    #[inline]
    pub(crate) fn everywhere(&self) -> Range<u32> {
        0..self.records.len() as u32
    }

    #[inline]
    pub(crate) fn sampler(&self, storage: StorageType) -> &WeightedSampler {
        &self.samplers[storage as usize]
    }

    /// The shortest range of ids that holds a mirrored node's domain.
    #[inline]
    pub(crate) fn span(&self, record: &NodeRecord, column: Column) -> &Range<u32> {
        &self.spans[record.domain(column).index()]
    }

    /// The first node of each of a column's domains that starts within a range of ids.
    pub(crate) fn domains_in(
        &self,
        span: Range<u32>,
        column: Column,
    ) -> impl Iterator<Item = &NodeRecord> {
        let (in_tree, mut next) = (column <= self.columns.last_tier, span.start);
        std::iter::from_fn(move || {
            while next < span.end {
                let (node, record) = (next, &self.records[next as usize]);
                let domain = self.span(record, column);
                next = if in_tree { domain.end } else { node + 1 };
                if domain.start == node {
                    return Some(record);
                }
            }
            None
        })
    }

    /// Puts a domain's nodes into a set, or takes them out. One outside the mirror has none.
    #[inline]
    pub(crate) fn set_domain(
        &self,
        set: &mut NodeSet,
        domain: DomainId,
        column: Column,
        member: bool,
    ) {
        if column > self.columns.last_tier
            && let Some(nodes) = self.scattered.get(&domain)
        {
            set.set_sparse(nodes, member);
        } else if let Some(span) = self.spans.get(domain.index()) {
            set.set_span(span, member);
        }
    }
}

fn lookup<'m>(map: &'m HostMap, node: &NodeSpec<'_>) -> Option<Entry<'m>> {
    map.find(node.name, node.address, Some(node.port).filter(|&port| port != 0))
}

/// Each node's host: the mapped one, else its address if other nodes without a host share that.
fn hosts<'a>(
    settings: &Settings,
    nodes: &[NodeSpec<'a>],
    mut hosts: Vec<Option<&'a str>>,
) -> Vec<Option<&'a str>> {
    // Where locations name the hosts, every node has one already.
    if !settings.levels.host {
        let mut first_at = HashMap::with_capacity_and_hasher(nodes.len(), Default::default());
        for (index, node) in nodes.iter().enumerate() {
            if hosts[index].is_none() {
                let first = *first_at.entry(node.address).or_insert(index);
                if first != index && node.has_own_address() {
                    (hosts[first], hosts[index]) = (Some(node.address), Some(node.address));
                }
            }
        }
    }
    hosts
}

/// Gives sorted records their ids. Returns each domain's span and each column's count of domains.
fn number(
    records: &mut [NodeRecord],
    columns: &Columns,
    ids: usize,
) -> (Vec<Range<u32>>, [u32; COLUMNS]) {
    let (mut spans, mut domains) = (vec![0..0; ids], [0; COLUMNS]);
    for (node, record) in (0..).zip(records.iter_mut()) {
        record.domains[0] = DomainId(node);
        for (domain, count) in record.domains[..columns.width].iter().zip(&mut domains) {
            let span = &mut spans[domain.index()];
            if span.end == 0 {
                span.start = node;
                *count += 1;
            }
            span.end = node + 1;
        }
    }
    if columns.last_tier > columns.location {
        for record in records {
            let span = |column| &spans[record.domain(column).index()];
            record.split_host = span(columns.column(Level::Host)) != span(columns.last_tier);
        }
    }
    (spans, domains)
}

fn scattered(
    records: &[NodeRecord],
    columns: &Columns,
    spans: &[Range<u32>],
) -> HashMap<DomainId, SparseNodeSet> {
    let (mut scattered, column) = (HashMap::default(), columns.column(Level::UpgradeDomain));
    for record in records {
        let host = record.split_host.then(|| record.domain(columns.column(Level::Host)));
        let upgrade_domain = Some(record.domain(column)).filter(|d| spans[d.index()].len() > 1);
        for domain in host.into_iter().chain(upgrade_domain) {
            scattered.entry(domain).or_insert_with(SparseNodeSet::default).push(record.node());
        }
    }
    scattered
}
