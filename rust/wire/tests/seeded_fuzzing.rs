//! The checks of `scripts/fuzz`, on seeded input.

#[path = "fuzzing/host_map.rs"]
mod host_map;
#[path = "fuzzing/wire/mod.rs"]
mod wire;

use std::collections::BTreeMap;
use std::fs;
use std::panic::{RefUnwindSafe, catch_unwind};

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt, SeedableRng};
use strew_wire::layout::*;

/// Runs one case, and names it if it fails.
fn seeded<T>(seed: u64, case: &(impl Fn(Xoshiro256PlusPlus) -> T + RefUnwindSafe)) -> T {
    catch_unwind(|| case(Xoshiro256PlusPlus::seed_from_u64(seed)))
        .unwrap_or_else(|_| panic!("failed with seed {seed}"))
}

#[test]
fn nothing_that_java_sends_panics_or_gets_a_reply_out_of_bounds() {
    let case = |mut random: Xoshiro256PlusPlus| {
        let mut input = [0; 4096];
        random.fill_bytes(&mut input);
        wire::check(&input)
    };
    let mut answers = BTreeMap::new();
    for subject in (0..1_000).flat_map(|seed| seeded(seed, &case)) {
        *answers.entry(subject).or_insert(0) += 1;
    }

    for subject in (CHOOSE..=MOVE).chain(FETCH_LOG..=ADVISE) {
        assert!(answers.get(&subject) > Some(&100), "{subject} is seldom answered: {answers:?}");
    }
}

#[test]
fn a_damaged_host_map_is_read_soundly_or_refused_in_one_line() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fuzz/seeds/host_map"));
    let mut maps: Vec<_> =
        folder.unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
    maps.sort();
    let case = |mut random: Xoshiro256PlusPlus| {
        let mut file = maps.choose(&mut random).unwrap().clone();
        for _ in 0..random.random_range(1..6) {
            let other = maps.choose(&mut random).unwrap();
            let from = &other[random.random_range(..other.len())..];
            let piece = match random.random_range(0..3) {
                0 => vec![random.random()],
                _ => from.iter().copied().take(random.random_range(..12)).collect(),
            };
            let start = random.random_range(..=file.len());
            file.splice(start..file.len().min(start + random.random_range(..4usize)), piece);
        }
        host_map::check(&file)
    };

    let accepted = (0..10_000).filter(|&seed| seeded(seed, &case)).count();

    assert!((500..9_500).contains(&accepted), "too few of one outcome: {accepted} accepted");
}
