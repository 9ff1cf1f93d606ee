//! The chance that hosts which fail together, chosen at random, take some block with them.

use foldhash::HashSet;
use rand::Rng;
use rand::seq::SliceRandom;
use serde::Serialize;
use strew_audit::{Domains, ReadableCopies, Topology};

use super::triples::Triples;

/// The most pairs and triples of hosts that are kept. Each takes up to about 30 MB for a policy.
pub const MAX_PAIRS: usize = 900_000;
const MAX_TRIPLES: usize = 1_000_000;

/// Trials run side by side, one to a bit.
type Trials = [u64; 16];
const TRIALS: usize = size_of::<Trials>() * 8;

/// `None` where the cluster has too few hosts for the question.
#[derive(Serialize)]
pub struct Chances {
    pub one_host: Option<f64>,
    pub two_hosts: Option<f64>,
    pub three_hosts: Option<f64>,
    pub one_rack: f64,
    pub one_zone: Option<f64>,
    pub one_percent_of_hosts: Option<f64>,
    /// Over [`MAX_PAIRS`] would lose data, so the chances for two and three hosts are `None`.
    #[serde(skip)]
    pub too_many_pairs: bool,
}

pub struct Odds<'a> {
    topology: &'a Topology,
    copies: ReadableCopies,
    hosts: HashSet<usize>,
    pairs: HashSet<[usize; 2]>,
    triples: Triples,
    racks: HashSet<usize>,
    zones: HashSet<usize>,
    /// For each host, the trials in which it fails. Empty where 1% is few enough to count exactly.
    fails: Vec<Trials>,
    lost: Trials,
    /// Entry n: the trials in which at least n of a block's copies fail.
    at_least: Vec<Trials>,
}

pub fn one_percent(hosts: usize) -> usize {
    hosts.div_ceil(100)
}

impl<'a> Odds<'a> {
    pub fn new(topology: &'a Topology, random: &mut impl Rng) -> Self {
        let count = topology.hosts().names.len();
        let mut fails = Vec::new();
        if one_percent(count) > 3 {
            fails.resize(count, Trials::default());
            let mut hosts: Vec<_> = (0..count).collect();
            for trial in 0..TRIALS {
                for &host in &*hosts.partial_shuffle(random, one_percent(count)).0 {
                    fails[host][trial / 64] |= 1 << (trial % 64);
                }
            }
        }
        let (hosts, pairs, racks, zones, copies, lost, at_least) = Default::default();
        let triples = Triples::new(MAX_TRIPLES);
        Self { topology, copies, hosts, pairs, triples, racks, zones, fails, lost, at_least }
    }

    /// Adds a block that can be read from any `needed` of `nodes`, of which there are that many.
    pub fn add(&mut self, nodes: &[usize], needed: usize) {
        self.copies.start(needed);
        for (at, &node) in nodes.iter().enumerate() {
            self.copies.add(node, at);
        }
        let host_of = &self.topology.hosts().of;
        self.copies.fatal_sets(host_of, 3, |set| match *set {
            [a] => drop(self.hosts.insert(a)),
            [a, b] if self.pairs.len() <= MAX_PAIRS => drop(self.pairs.insert([a, b])),
            [_, _] => {}
            _ => self.triples.add([0, 1, 2].map(|at| set[at] as u32)),
        });
        self.copies.fatal_sets(&self.topology.racks().of, 1, |set| self.racks.extend(set));
        if let Some(zones) = self.topology.zones() {
            self.copies.fatal_sets(&zones.of, 1, |set| self.zones.extend(set));
        }
        if self.fails.is_empty() {
            return;
        }
        let fatal = nodes.len() + 1 - needed;
        self.at_least.clear();
        self.at_least.resize(fatal + 1, Trials::default());
        self.at_least[0].fill(u64::MAX);
        for (seen, &node) in nodes.iter().enumerate() {
            let fails = &self.fails[host_of[node]];
            for n in (1..=fatal.min(seen + 1)).rev() {
                self.at_least[n] = std::array::from_fn(|w| {
                    self.at_least[n][w] | self.at_least[n - 1][w] & fails[w]
                });
            }
        }
        self.lost = std::array::from_fn(|w| self.lost[w] | self.at_least[fatal][w]);
    }

    pub fn chances(mut self) -> Chances {
        let all = self.topology.hosts().names.len();
        let too_many_pairs = self.pairs.len() > MAX_PAIRS;
        let safe = self.safe_sets(all);
        let exact = |size: usize| {
            (all >= size && (size == 1 || !too_many_pairs))
                .then(|| (choose(all, size) - safe[size - 1]) as f64 / choose(all, size) as f64)
        };
        let lost: u32 = self.lost.iter().map(|word| word.count_ones()).sum();
        let one_of = |fatal: &HashSet<usize>, domains: &Domains| {
            fatal.len() as f64 / domains.names.len() as f64
        };
        Chances {
            too_many_pairs,
            one_host: exact(1),
            two_hosts: exact(2),
            three_hosts: exact(3),
            one_rack: one_of(&self.racks, self.topology.racks()),
            one_zone: self.topology.zones().map(|zones| one_of(&self.zones, zones)),
            one_percent_of_hosts: match one_percent(all) {
                few @ ..=3 => exact(few),
                _ => Some(f64::from(lost) / TRIALS as f64),
            },
        }
    }

    /// How many sets of one, two and three hosts lose nothing.
    fn safe_sets(&mut self, all: usize) -> [usize; 3] {
        let sound = all - self.hosts.len();
        self.pairs.retain(|pair| !pair.iter().any(|host| self.hosts.contains(host)));
        let mut later = vec![Vec::new(); all];
        let mut degree = vec![0; all];
        for &[a, b] in &self.pairs {
            later[a].push(b);
            degree[a] += 1;
            degree[b] += 1;
        }
        let (mut triangles, mut marked_by) = (0, vec![usize::MAX; all]);
        for (a, others) in later.iter().enumerate() {
            others.iter().for_each(|&b| marked_by[b] = a);
            triangles +=
                others.iter().flat_map(|&b| &later[b]).filter(|&&c| marked_by[c] == a).count();
        }
        // Inclusion and exclusion: a set of three may hold one fatal pair, two or three.
        let two_pairs: usize = degree.iter().map(|&degree| choose(degree, 2)).sum();
        let with_pair = self.pairs.len() * sound.saturating_sub(2) + triangles - two_pairs;
        let fatal_only_whole = self.triples.count(|set| {
            let [a, b, c] = set.map(|host| host as usize);
            ![a, b, c].iter().any(|host| self.hosts.contains(host))
                && ![[a, b], [a, c], [b, c]].iter().any(|pair| self.pairs.contains(pair))
        });
        [
            sound,
            choose(sound, 2) - self.pairs.len(),
            (choose(sound, 3) - with_pair).saturating_sub(fatal_only_whole),
        ]
    }
}

fn choose(n: usize, k: usize) -> usize {
    (0..k).fold(1, |ways, taken| ways * n.saturating_sub(taken) / (taken + 1))
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{RngExt, SeedableRng};

    use super::{Odds, choose};
    use crate::simulate::uniform_cluster::one_rack_of;

    #[test]
    fn the_chances_for_few_hosts_match_trying_every_set() {
        let topology = one_rack_of(9);
        let mut random = SmallRng::seed_from_u64(8);
        for round in 0..300 {
            let (copies, needed) = [(3, 1), (2, 1), (5, 3), (9, 6)][round % 4];
            let mut odds = Odds::new(&topology, &mut random);
            let count = random.random_range(1..12);
            let mut block =
                || (0..copies).map(|_| random.random_range(0..9)).collect::<Vec<usize>>();
            let blocks: Vec<_> = (0..count).map(|_| block()).collect();
            blocks.iter().for_each(|block| odds.add(block, needed));
            let loses = |down: &u32| {
                blocks.iter().any(|block| {
                    block.iter().filter(|&&host| down >> host & 1 == 0).count() < needed
                })
            };
            let tried = |size: usize| {
                let sets = (0..1u32 << 9).filter(|down| down.count_ones() as usize == size);
                Some(sets.filter(loses).count() as f64 / choose(9, size) as f64)
            };
            let chances = odds.chances();
            assert_eq!(
                [chances.one_host, chances.two_hosts, chances.three_hosts],
                [1, 2, 3].map(tried)
            );
        }
    }

    #[test]
    fn the_trials_for_one_percent_match_the_odds() {
        let topology = one_rack_of(1000);
        let mut odds = Odds::new(&topology, &mut SmallRng::seed_from_u64(8));
        // Lost when any of the first 100 hosts is among the ten that fail.
        (0..100).for_each(|host| odds.add(&[host, host, 999 - host], 2));
        let expected =
            1.0 - (0..10).map(|n| f64::from(900 - n) / f64::from(1000 - n)).product::<f64>();
        let found = odds.chances().one_percent_of_hosts.unwrap();
        assert!((found - expected).abs() < 0.05, "{found} against {expected}");
    }
}
