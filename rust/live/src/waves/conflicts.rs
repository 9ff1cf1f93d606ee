//! Which units must not go down together, in memory that does not grow with the blocks.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use strew_audit::ReadableCopies;

use super::STAYS_UP;

/// The most pairs, and the most triples, that are kept: about 20 and 30 MB. With more than that,
/// nearly any set of their size loses a block.
const MOST_SETS: usize = 1 << 20;

/// For each unit, the one or two others with which it loses a block.
type Partners = HashMap<u32, Vec<[u32; 2]>>;

/// Sets of up to three units whose loss makes a block unreadable are known exactly. Larger ones are
/// too many to list, so they only limit how many units a wave may have.
#[derive(Debug)]
pub(super) struct Conflicts {
    alone: HashSet<usize>,
    pairs: HashSet<[u32; 2]>,
    triples: HashSet<[u32; 3]>,
    most_units: usize,
    /// For the block in hand: its units, each with how many of its copies it has.
    spread: Vec<(usize, u32)>,
}

impl Default for Conflicts {
    fn default() -> Self {
        let (alone, pairs, triples, spread) = Default::default();
        Self { alone, pairs, triples, most_units: usize::MAX, spread }
    }
}

impl Conflicts {
    /// Takes a block that can be read now. `unit_of` gives each node's unit.
    pub fn add(&mut self, copies: &mut ReadableCopies, unit_of: &[usize]) {
        copies.fatal_sets(unit_of, self.most_units.min(3), |set| match *set {
            [.., STAYS_UP] => {}
            [a, b] => _ = self.pairs.insert([a as u32, b as u32]),
            [a, b, c] => _ = self.triples.insert([a as u32, b as u32, c as u32]),
            _ => _ = self.alone.insert(set[0]),
        });
        if self.pairs.len() > MOST_SETS {
            (self.most_units, self.pairs, self.triples) =
                (1, HashSet::default(), HashSet::default());
        } else if self.triples.len() > MOST_SETS {
            (self.most_units, self.triples) = (2, HashSet::default());
        }
        if self.most_units > 3 && copies.nodes().nth(3).is_some() {
            self.most_units = self.most_units.min(self.survives_any(copies, unit_of).max(3));
        }
    }

    /// Whether some block is lost with this unit alone.
    pub fn is_fatal_alone(&self, unit: usize) -> bool {
        self.alone.contains(&unit)
    }

    /// Groups the units in the given order, or with the most conflicts first if that is shorter.
    pub fn group(&self, mut units: Vec<usize>) -> Vec<Vec<usize>> {
        let mut partners = Partners::default();
        let mut note = |unit, others| partners.entry(unit).or_default().push(others);
        for &[a, b] in &self.pairs {
            note(a, [b, b]);
            note(b, [a, a]);
        }
        for &[a, b, c] in &self.triples {
            note(a, [b, c]);
            note(b, [a, c]);
            note(c, [a, b]);
        }
        let in_order = self.first_fit(&units, &partners);
        units.sort_by_key(|&unit| Reverse(partners.get(&(unit as u32)).map(Vec::len)));
        std::cmp::min_by_key(in_order, self.first_fit(&units, &partners), Vec::len)
    }

    /// Puts each unit in the first wave that it fits.
    fn first_fit(&self, units: &[usize], partners: &Partners) -> Vec<Vec<usize>> {
        let mut waves = Vec::<Vec<usize>>::new();
        let mut wave_of = HashMap::<u32, usize>::default();
        for &unit in units {
            let closed: HashSet<_> = (partners.get(&(unit as u32)).into_iter().flatten())
                .filter_map(|[a, b]| wave_of.get(a).filter(|&wave| wave_of.get(b) == Some(wave)))
                .collect();
            let fits = |at: &usize| !closed.contains(at) && waves[*at].len() < self.most_units;
            let at = (0..waves.len()).find(fits).unwrap_or(waves.len());
            waves.resize_with(waves.len().max(at + 1), Vec::new);
            waves[at].push(unit);
            wave_of.insert(unit as u32, at);
        }
        waves.sort_by_key(|wave| wave.iter().min().copied());
        waves
    }

    /// How many units the block can lose, whichever they are. No limit if the sets of up to three
    /// say all that there is to say about it.
    fn survives_any(&mut self, copies: &ReadableCopies, unit_of: &[usize]) -> usize {
        self.spread.clear();
        for unit in copies.nodes().map(|node| unit_of[node]).filter(|&unit| unit != STAYS_UP) {
            match self.spread.iter_mut().find(|known| known.0 == unit) {
                Some(known) => known.1 += 1,
                None => self.spread.push((unit, 1)),
            }
        }
        if self.spread.len() <= 3 {
            return usize::MAX;
        }
        self.spread.sort_unstable_by_key(|&(_, held)| Reverse(held));
        let mut spare = copies.spare_without(|_| false);
        let first_fatal = self.spread.iter().position(|&(_, held)| {
            spare = spare.and_then(|spare| spare.checked_sub(held));
            spare.is_none()
        });
        first_fatal.unwrap_or(usize::MAX)
    }
}
