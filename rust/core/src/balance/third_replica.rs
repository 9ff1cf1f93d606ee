//! Share limits for the third replica of a rack-aware block.
//!
//! It joins the second replica's rack, on another host; failing that the first's rack; failing that
//! any. In racks with one host of 12 nodes and one of 2, the small hosts would get six of every
//! seven third replicas. And a small rack has had more than its share of second replicas already.
//!
//! So each host has a budget: its share of three replicas, less the first and second ones that it
//! gets. The draws are gone through from 0 to 1 in a few steps. Each step charges every open host
//! with the third replicas that it can expect, and a host closes when its budget would run out.
//! Where hosts are not known, each node is one.

use std::ops::Range;

use super::ALLOWANCE;
use crate::topology::{Column, Level, NodeRecord, NodeSet, Topology};

/// The steps start this short, for a tiny host beside a large one, and double up to the longest.
const SHORTEST_STEP: f32 = 1.0 / 2048.0;
const LONGEST_STEP: f32 = 1.0 / 16.0;

/// The nodes that are closed from each of a few draws on, in ascending order.
#[derive(Debug, Default)]
pub(super) struct ThirdReplica(Vec<(f32, NodeSet)>);

/// In what follows, a *rate* is replicas for each block, divided by the share of the weight.
struct Host {
    span: Range<u32>,
    share: f32,
    open: bool,
    /// The rate of third replicas that it may still get.
    budget: f32,
    /// Its rate, if the rack's were 1, of replicas that join one on another of the rack's hosts.
    joins: f32,
}

#[derive(Default)]
struct Rack {
    hosts: Range<usize>,
    /// The index of the domain that a second replica leaves: the rack's zone, or the rack itself.
    side: usize,
    /// The share of its open hosts.
    open: f32,
    /// The share of those of its hosts beside which no other is open.
    alone: f32,
}

impl ThirdReplica {
    pub fn new(topology: &Topology, shares: &[f32], zones_count: bool) -> Self {
        let (columns, everywhere) = (&topology.columns, topology.everywhere());
        let share = |record: &NodeRecord, column| shares[record.domain(column).index()];
        let host = if topology.knows(Level::Host) { columns.last_tier } else { Column::NODE };
        let (rack, zone) = (columns.column(Level::Rack), columns.column(Level::Zone));
        let has_two = |column| {
            topology
                .domains_in(everywhere.clone(), column)
                .filter(|r| share(r, column) > 0.0)
                .count()
                > 1
        };
        let side = if zones_count && has_two(zone) { zone } else { rack };
        if !has_two(side) {
            return Self::default();
        }

        let (mut sides, mut racks, mut hosts) = (Vec::new(), Vec::new(), Vec::new());
        for in_side in topology.domains_in(everywhere.clone(), side) {
            for in_rack in topology.domains_in(topology.span(in_side, side).clone(), rack) {
                let first = hosts.len();
                for record in topology.domains_in(topology.span(in_rack, rack).clone(), host) {
                    let (span, share) = (topology.span(record, host).clone(), share(record, host));
                    hosts.push(Host { span, share, open: true, budget: 0.0, joins: 0.0 });
                }
                racks.push(Rack {
                    hosts: first..hosts.len(),
                    side: sides.len(),
                    ..Rack::default()
                });
            }
            sides.push(share(in_side, side));
        }
        let mut model = Model::new(sides, racks, hosts);

        let (mut steps, mut closed) = (Vec::new(), NodeSet::of(topology.len(), []));
        let mut draw = 0.0;
        // On most clusters every host can afford all of the draws.
        while draw < 1.0 && model.would_overspend(1.0 - draw) {
            let step = draw.clamp(SHORTEST_STEP, LONGEST_STEP);
            if model.advance(step, &mut closed) {
                steps.push((draw, closed.clone()));
            }
            draw += step;
        }
        Self(steps)
    }

    #[inline]
    pub fn closed(&self, draw: f32) -> Option<&NodeSet> {
        self.0.iter().rev().find(|(from, _)| *from <= draw).map(|(_, closed)| closed)
    }
}

struct Model {
    /// Each side's share, and its rate of second replicas.
    sides: Vec<(f32, f32)>,
    racks: Vec<Rack>,
    hosts: Vec<Host>,
    /// Each side's rate of replicas that a third one tries to join.
    anchors: Vec<f32>,
    /// Every open host's rate of third replicas that could join neither.
    strays: f32,
}

impl Model {
    fn new(shares: Vec<f32>, mut racks: Vec<Rack>, mut hosts: Vec<Host>) -> Self {
        // A first replica on one side sends the second to the other sides, by weight.
        let sent = |share: f32| f64::from(share / rest(share));
        let all: f64 = shares.iter().map(|&share| sent(share)).sum();
        let sides: Vec<_> = shares.iter().map(|&s| (s, (all - sent(s)) as f32)).collect();
        for rack in &mut racks {
            let budget = 3.0 * ALLOWANCE - 1.0 - sides[rack.side].1;
            for host in &mut hosts[rack.hosts.clone()] {
                host.budget = if host.share > 0.0 { budget } else { -1.0 };
            }
            rack.update(&mut hosts);
        }
        let mut model = Self { anchors: vec![0.0; sides.len()], sides, racks, hosts, strays: 0.0 };
        model.update();
        model
    }

    fn update(&mut self) {
        // A first replica is tried when the second, on another side, is alone in its rack.
        self.anchors.fill(0.0);
        for rack in &self.racks {
            self.anchors[rack.side] += rack.alone;
        }
        let alone: f32 = self.anchors.iter().sum();
        for (anchors, &(share, seconds)) in self.anchors.iter_mut().zip(&self.sides) {
            *anchors = seconds + ((alone - *anchors) / rest(share)).clamp(0.0, 1.0);
        }
        let firsts = |rack: &Rack| self.anchors[rack.side] - self.sides[rack.side].1;
        let strays: f32 = self.racks.iter().map(|rack| rack.alone * firsts(rack)).sum();
        let open: f32 = self.racks.iter().map(|rack| rack.open).sum();
        self.strays = strays / open.max(f32::MIN_POSITIVE);
    }

    fn would_overspend(&self, step: f32) -> bool {
        self.racks.iter().any(|rack| {
            let rate = |host: &Host| self.anchors[rack.side] * host.joins + self.strays;
            self.hosts[rack.hosts.clone()].iter().any(|h| h.open && step * rate(h) > h.budget)
        })
    }

    /// Closes the hosts that cannot afford the step, and charges the rest. Says if any closed.
    fn advance(&mut self, step: f32, closed: &mut NodeSet) -> bool {
        let mut changed = false;
        for rack in &mut self.racks {
            let (anchors, mut rack_changed) = (self.anchors[rack.side], false);
            for host in &mut self.hosts[rack.hosts.clone()] {
                if host.open && step * (anchors * host.joins + self.strays) > host.budget {
                    (host.open, rack_changed, changed) = (false, true, true);
                    closed.set_span(&host.span, true);
                }
            }
            if rack_changed {
                rack.update(&mut self.hosts);
            }
        }
        self.update();
        for rack in &self.racks {
            for host in &mut self.hosts[rack.hosts.clone()] {
                host.budget -= step * (self.anchors[rack.side] * host.joins + self.strays);
            }
        }
        changed
    }
}

impl Rack {
    fn update(&mut self, hosts: &mut [Host]) {
        let hosts = &mut hosts[self.hosts.clone()];
        let open = |host: &Host| if host.open { f64::from(host.share) } else { 0.0 };
        let all_open: f64 = hosts.iter().map(open).sum();
        let mut all_sent = 0.0;
        (self.open, self.alone) = (all_open as f32, 0.0);
        // A replica on one host sends the third to the other open hosts, by weight.
        for host in hosts.iter_mut() {
            let others = (all_open - open(host)) as f32;
            let sent = if others > 0.0 { host.share / others } else { 0.0 };
            self.alone += if others > 0.0 { 0.0 } else { host.share };
            (all_sent, host.joins) = (all_sent + sent, -sent);
        }
        hosts.iter_mut().for_each(|host| host.joins += all_sent);
    }
}

/// The share of everything else, kept above zero so that it can divide.
fn rest(share: f32) -> f32 {
    (1.0 - share).max(1e-6)
}
