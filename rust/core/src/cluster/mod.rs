//! The mirror: an immutable picture of what changes slowly in a cluster.

mod lottery;
mod names;
mod node;
mod outside;
mod site;
mod weights;

use std::ops::Range;
use std::sync::Arc;

use once_cell::race::OnceBox;

pub(crate) use lottery::{Lottery, below};
use names::Names;
pub use node::{NodeSpec, Service, Space};
pub use outside::{Client, Strangers};
pub(crate) use site::{COLUMNS, Column, Layout};
pub use site::{DomainId, Level, NodeId, Site};

use crate::host_map::{Entry, HostMap};
use crate::safety::{self, Pool};
use crate::{Settings, StorageType, TypeSet};

/// The tree, each node's storage types and its weight.
///
/// Nodes are numbered in tree order, so every host, rack and zone is a stretch of ids.
#[derive(Debug)]
pub struct Cluster {
    pub(crate) settings: Settings,
    pub(crate) layout: Layout,
    pub(crate) sites: Vec<Site>,
    /// For each domain, the shortest stretch of ids that holds its nodes.
    pub(crate) spans: Vec<Range<u32>>,
    /// How many domains each column has, in service or not.
    pub(crate) domains: [u32; COLUMNS],
    /// The types that some node in service offers.
    pub(crate) types: TypeSet,
    /// The sets of types that a storage policy can confine a block to here.
    pub(crate) confinements: Vec<TypeSet>,
    /// Some host or upgrade domain cuts across the tree.
    pub(crate) crossed: bool,
    /// Some location has fewer parts than the named levels.
    pub(crate) misfit: bool,
    /// The nodes for which a host map that is in use has no host.
    pub(crate) unmapped: Vec<NodeId>,
    /// Each node's capacity by storage type.
    pub(crate) capacities: [Vec<u64>; StorageType::COUNT],
    lotteries: [Lottery; StorageType::COUNT],
    pools: [OnceBox<Pool>; TypeSet::COUNT],
    sources: Vec<u32>,
    labels: Vec<Box<str>>,
    names: Names,
    map: Arc<HostMap>,
}

impl Cluster {
    /// Mirrors these nodes.
    pub fn new(settings: &Settings, map: &Arc<HostMap>, nodes: &[NodeSpec<'_>]) -> Self {
        let entries: Vec<_> = nodes.iter().map(|node| lookup(map, node)).collect();
        let host_of = |source: usize| entries[source].as_ref().and_then(|entry| entry.host);
        let depths = nodes.iter().map(|node| node.parts().count());
        let layout = Layout::new(
            settings.levels,
            depths.clone().max().unwrap_or(0),
            (0..nodes.len()).any(|source| host_of(source).is_some()),
            nodes.iter().any(|node| node.upgrade_domain.is_some()),
        );

        let (mut names, mut path) = (Names::starting_at(nodes.len()), String::new());
        let unsorted: Vec<_> = (nodes.iter().enumerate())
            .map(|(source, node)| {
                let domain = |column, name: Option<&str>| names.find_or_add(column, name);
                layout.site(node, host_of(source), &mut path, domain)
            })
            .collect();
        let mut sources: Vec<u32> = (0..nodes.len() as u32).collect();
        sources.sort_by_key(|&source| {
            &unsorted[source as usize].domains[1..=layout.last_tier.index()]
        });
        let mut sites: Vec<_> = sources.iter().map(|&source| unsorted[source as usize]).collect();
        let (spans, domains) = number(&mut sites, &layout, names.end());

        let spec = |node: NodeId| &nodes[sources[node.index()] as usize];
        let lotteries = StorageType::ALL.map(|storage| {
            let serving = sites.iter().filter(|site| site.serves(storage.into()));
            let members: Vec<_> = serving.map(Site::node).collect();
            let spaces: Vec<_> = members.iter().map(|&m| spec(m).space[storage as usize]).collect();
            let mut weights = weights::weigh(settings.balance, &spaces);
            for (weight, member) in weights.iter_mut().zip(&members) {
                let entry = entries[sources[member.index()] as usize].as_ref();
                *weight *= entry.map_or(1.0, |entry| entry.weight);
            }
            Lottery::new(sites.len(), members, &weights)
        });
        let serving = sites.iter().filter(|site| site.serves(TypeSet::ALL));
        let types = serving.fold(TypeSet::NONE, |types, site| types | site.types);
        let capacities = StorageType::ALL.map(|storage| {
            let spaces = sites.iter().map(|site| spec(site.node()).space[storage as usize]);
            let capacities = spaces.map(|space| space.map_or(0, |space| space.capacity));
            if types.contains(storage) { capacities.collect() } else { Vec::new() }
        });

        Self {
            settings: *settings,
            crossed: layout.has(Level::UpgradeDomain) || sites.iter().any(|site| site.split_host),
            misfit: depths.min().is_some_and(|parts| parts.max(1) < settings.levels.parts()),
            unmapped: (sites.iter().map(Site::node))
                .filter(|node| !map.is_empty() && host_of(sources[node.index()] as usize).is_none())
                .collect(),
            labels: sites.iter().map(|site| spec(site.node()).label().into()).collect(),
            confinements: safety::confinements(types),
            pools: std::array::from_fn(|_| OnceBox::new()),
            map: Arc::clone(map),
            layout,
            sites,
            spans,
            domains,
            types,
            capacities,
            lotteries,
            sources,
            names,
        }
    }

    /// Other nodes, under the same settings and host map.
    pub fn with_nodes(&self, nodes: &[NodeSpec<'_>]) -> Self {
        Self::new(&self.settings, &self.map, nodes)
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The nodes that the host map, if there is one, gives no host.
    pub fn unmapped(&self) -> &[NodeId] {
        &self.unmapped
    }

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.sites.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// Every node, in tree order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + Clone + use<> {
        (0..self.sites.len() as u32).map(NodeId)
    }

    /// Where a node stood in the list that the cluster was built from.
    pub fn source(&self, node: NodeId) -> usize {
        self.sources[node.index()] as usize
    }

    /// A node's [`NodeSpec::label`].
    pub fn label(&self, node: NodeId) -> &str {
        &self.labels[node.index()]
    }

    /// A node's site.
    #[inline]
    pub fn site(&self, node: NodeId) -> &Site {
        &self.sites[node.index()]
    }

    /// Whether the level is known here: hosts mapped or named, zones named, and so on.
    pub fn knows(&self, level: Level) -> bool {
        self.layout.has(level)
    }

    /// A site's domain at one level. Where the level is not known, each node is its own.
    pub fn domain(&self, site: &Site, level: Level) -> DomainId {
        site.domain(self.layout.column(level))
    }

    /// A domain's path or mapped name; `None` for a node that is its own domain.
    pub fn domain_name(&self, domain: DomainId) -> Option<&str> {
        self.names.name(domain)
    }

    /// A site's node and place, quoted for a log line.
    pub(crate) fn describe(&self, site: &Site) -> String {
        let place = self.domain_name(site.domain(self.layout.location)).unwrap_or("another rack");
        match self.labels.get(site.node().index()) {
            Some(label) => format!("{label:?} in {place:?}"),
            None => format!("a node outside the mirror in {place:?}"),
        }
    }

    /// About how much memory the mirror holds, apart from the host map.
    pub fn heap_bytes(&self) -> usize {
        let labels = self.labels.iter().map(|label| label.len() + size_of_val(label));
        let capacities = self.capacities.iter().map(|each| size_of_val(&**each));
        let lotteries = self.lotteries.iter().map(Lottery::heap_bytes);
        labels.chain(capacities).chain(lotteries).sum::<usize>()
            + size_of::<Self>()
            + size_of_val(&*self.sites)
            + size_of_val(&*self.spans)
            + size_of_val(&*self.sources)
            + self.names.heap_bytes()
    }

    pub(crate) fn mapped(&self, node: &NodeSpec<'_>) -> Option<Entry<'_>> {
        lookup(&self.map, node)
    }

    #[inline]
    pub(crate) fn everywhere(&self) -> Range<u32> {
        0..self.sites.len() as u32
    }

    #[inline]
    pub(crate) fn lottery(&self, storage: StorageType) -> &Lottery {
        &self.lotteries[storage as usize]
    }

    /// The nodes in service that offer one of these types.
    #[inline]
    pub(crate) fn pool(&self, types: TypeSet) -> &Pool {
        let types = types & self.types;
        self.pools[types.index()].get_or_init(|| Box::new(Pool::new(self, types)))
    }
}

fn lookup<'m>(map: &'m HostMap, node: &NodeSpec<'_>) -> Option<Entry<'m>> {
    map.find(node.name, node.address, Some(node.port).filter(|&port| port != 0))
}

/// Gives sorted sites their ids. Returns each domain's span and each column's count of domains.
fn number(sites: &mut [Site], layout: &Layout, ids: usize) -> (Vec<Range<u32>>, [u32; COLUMNS]) {
    let (mut spans, mut domains) = (vec![0..0; ids], [0; COLUMNS]);
    for (node, site) in (0..).zip(sites.iter_mut()) {
        site.domains[0] = DomainId(node);
        for (domain, count) in site.domains[..layout.width].iter().zip(&mut domains) {
            let span = &mut spans[domain.index()];
            if span.end == 0 {
                span.start = node;
                *count += 1;
            }
            span.end = node + 1;
        }
    }
    if layout.last_tier > layout.location {
        for site in sites {
            let span = |column| &spans[site.domain(column).index()];
            site.split_host = span(layout.column(Level::Host)) != span(layout.last_tier);
        }
    }
    (spans, domains)
}
