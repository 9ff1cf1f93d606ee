//! Counts distinct sets of three hosts in bounded memory.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

/// The sets themselves or, once there are too many, those in a fixed random half, quarter and so on
/// of all sets. A sample holds at least half of `limit`, so a million is within about 0.2%.
pub struct Triples {
    limit: usize,
    kept: Vec<[u32; 3]>,
    /// Each set that is kept stands for 2 to this power.
    halvings: u32,
}

impl Triples {
    /// Counts exactly up to `limit` sets.
    pub fn new(limit: usize) -> Self {
        Self { limit, kept: Vec::new(), halvings: 0 }
    }

    pub fn add(&mut self, set: [u32; 3]) {
        if is_sampled(set, self.halvings) {
            self.kept.push(set);
        }
        if self.kept.len() == 2 * self.limit {
            self.drop_repeats();
            if self.kept.len() > self.limit {
                self.halvings += 1;
                self.kept.retain(|&set| is_sampled(set, self.halvings));
            }
        }
    }

    /// How many of the distinct sets pass `test`.
    pub fn count(&mut self, test: impl Fn([u32; 3]) -> bool) -> usize {
        self.drop_repeats();
        self.kept.iter().filter(|&&set| test(set)).count() << self.halvings
    }

    fn drop_repeats(&mut self) {
        self.kept.sort_unstable();
        self.kept.dedup();
    }
}

fn is_sampled(set: [u32; 3], halvings: u32) -> bool {
    FixedState::default().hash_one(set).leading_zeros() >= halvings
}

#[cfg(test)]
mod tests {
    use super::Triples;

    #[test]
    fn the_count_is_exact_within_the_limit_and_close_beyond_it() {
        let count = |distinct: u32| {
            let mut triples = Triples::new(10_000);
            (0..3 * distinct)
                .map(|n| n % distinct)
                .for_each(|n| triples.add([n % 7, n % 100, n / 100]));
            assert!(triples.kept.len() <= 20_000);
            triples.count(|_| true)
        };
        assert_eq!(count(10_000), 10_000);
        // Four standard deviations of a sample of 5,000.
        assert!(count(200_000).abs_diff(200_000) < 11_500);
    }
}
