//! The calls on the placement path, and what must hold of their replies.

use strew_wire::layout::*;
use strew_wire::message::{Reader, Writer};

use super::Java;

/// Room for the probes of every node and type, and no more.
const ROOMY: usize = LIST + 256 * PROBE_WORDS;
const TYPE_MASK: i64 = (1 << TARGET_SHIFT) - 1;

impl Java<'_> {
    pub(super) fn choose(&mut self) {
        let mut words = self.header();
        words[FALLBACKS] = self.dice.below(7) | self.dice.below(7) << TYPE_BITS;
        words[FLAGS] = self.dice.below(16);
        (words[BLOCK_SIZE], words[MIN_BLOCKS]) = (1 << 27, 1);
        words[STALE_AFTER_MS] = self.dice.pick(&[NONE, 30_000]);
        words[LOAD_FACTOR] = self.dice.pick(&[0.0f64, 2.0]).to_bits() as i64;
        words[WRITER] = self.dice.below(self.nodes as usize + 1) - 1;
        words[CLIENT] = if self.dice.one_in(2) { NONE } else { self.node() << 32 | self.node() };
        (words[EXCLUDED], words[FAVORED]) = (self.dice.below(4), self.dice.below(3));
        (0..words[LISTED]).for_each(|_| words.push(self.record()));
        (0..words[EXCLUDED] + words[FAVORED]).for_each(|_| words.push(self.node()));
        self.spoil(&mut words);

        let asked = words.clone();
        let (mut reply, mut probes_left) = (self.call(CHOOSE, &mut words), 6 * self.nodes);
        while let Some(probes) = reply.filter(|reply| reply & REPLY_PROBES != 0) {
            probes_left -= probes & REPLY_COUNT;
            assert!(probes_left >= 0, "no node is probed twice for one type");
            let slots = &mut words[LIST..].as_chunks_mut().0[..(probes & REPLY_COUNT) as usize];
            slots.iter_mut().for_each(|probe| self.answer_probe(probe));
            if probes & REPLY_SCREENS != 0 {
                let at = LIST + (probes & REPLY_COUNT) as usize * PROBE_WORDS;
                let length = words[SCREENS] as usize * SCREEN_WORDS;
                words[at..at + length].fill_with(|| self.dice.wild());
            }
            if self.dice.one_in(64) {
                return;
            }
            reply = self.call(RESUME, &mut words);
        }
        if let Some(reply) = reply {
            self.assert_targets(&asked, &words[LIST..][..(reply & REPLY_COUNT) as usize]);
        }
    }

    fn answer_probe(&mut self, probe: &mut [i64; PROBE_WORDS]) {
        assert!((0..self.nodes).contains(&(probe[PROBE_TARGET] >> TARGET_SHIFT)));
        probe[PROBE_FLAGS..].fill(0);
        (probe[PROBE_FLAGS], probe[PROBE_FREE]) = (PROBE_IS_PRESENT, 1 << 40);
        probe[PROBE_USUAL_LOAD] = 1f64.to_bits() as i64;
        while self.dice.one_in(3) {
            probe[PROBE_FLAGS + self.dice.below(PROBE_WORDS - 1) as usize] = self.dice.wild();
        }
    }

    fn assert_targets(&self, asked: &[i64], targets: &[i64]) {
        let mut taken = asked[LIST..][..(asked[LISTED] + asked[EXCLUDED]) as usize].to_vec();
        let given = taken.len();
        for target in targets {
            let node = target >> TARGET_SHIFT;
            if target & TYPE_MASK == TARGET_CHOSEN {
                assert!((0..asked[LISTED]).contains(&node));
            } else {
                assert!((0..self.nodes).contains(&node) && target & TYPE_MASK < 6);
                assert!(!taken.contains(&node), "{node} is excluded or has a replica");
                taken.push(node);
            }
        }
        assert!((taken.len() - given) as i64 <= asked[COUNT].max(0), "more than was asked for");
    }

    pub(super) fn check_call(&mut self, call: i64) {
        let mut words = self.header();
        words[LISTED] += self.dice.below(8);
        if call == TRIM {
            for index in [ADDED, HINT, CANDIDATES] {
                words[index] = words[LISTED] - self.dice.below(words[LISTED] as usize + 2);
            }
            for _ in 0..words[LISTED] {
                let target = self.record() << TARGET_SHIFT | self.dice.storage();
                words.extend([target, self.dice.below(3), self.dice.below(3)]);
            }
        } else {
            (words[SOURCE], words[DESTINATION]) = (self.record(), self.record());
            words[BY_MOVER] = self.dice.below(2);
            (0..words[LISTED]).for_each(|_| words.push(self.record()));
        }
        self.spoil(&mut words);

        let Some(reply) = self.call(call, &mut words) else { return };
        let count = reply & REPLY_COUNT;
        match call {
            TRIM => {
                let candidates = words[CANDIDATES].clamp(0, words[LISTED]);
                assert!(count < candidates.max(1), "one replica stays");
                let deleted = &words[LIST..][..count as usize];
                for (place, index) in deleted.iter().enumerate() {
                    assert!((0..candidates).contains(index) && !deleted[..place].contains(index));
                }
            }
            VERIFY | VERIFY_FOR_FSCK => {
                assert!(count <= self.nodes.max(words[LISTED]), "{count} domains are missing");
                assert!((0..4).contains(&words[VERDICT_LEVEL]));
            }
            _ => assert!(reply <= 1),
        }
    }

    /// A round of the repairer: a reading of the nodes, a scan and a plan.
    pub(super) fn repair(&mut self) {
        let mut words = self.header();
        (words[BLOCK_SIZE], words[MIN_BLOCKS], words[STALE_AFTER_MS]) = (1 << 27, 1, NONE);
        self.spoil(&mut words);
        let mut reply = self.call(READ_ROOM, &mut words);
        while let Some(probes) = reply.filter(|reply| reply & REPLY_PROBES != 0) {
            let slots = &mut words[LIST..].as_chunks_mut().0[..(probes & REPLY_COUNT) as usize];
            slots.iter_mut().for_each(|probe| self.answer_probe(probe));
            reply = self.call(RESUME_ROOM, &mut words);
        }
        self.scan();
        self.plan();
    }

    fn scan(&mut self) {
        let mut words = self.header();
        for _ in 0..words[LISTED] {
            let holders = self.dice.below(10);
            words.push(self.block_word(holders));
            for _ in 0..holders {
                let target = self.record() << TARGET_SHIFT | self.dice.storage();
                words.push(target | self.dice.below(9) << HOLDER_PIECE_SHIFT);
            }
        }
        self.spoil(&mut words);

        let Some(found) = self.call(SCAN, &mut words) else { return };
        let Some(texts) = self.send(OBSTACLES, Writer::default()) else { return };
        let obstacles = Reader(&texts).number().unwrap();
        for word in &words[LIST..][..found as usize] {
            assert!((0..words[LISTED]).contains(&(word >> FOUND_INDEX_SHIFT)));
            assert!(i64::from((word >> FOUND_OBSTACLE_SHIFT) as u16) <= obstacles);
        }
    }

    fn plan(&mut self) {
        let mut words = self.header();
        words[LISTED] = self.dice.below(10);
        (words[COUNT], words[BLOCK_SIZE]) = (self.block_word(words[LISTED]), 1 << 27);
        (words[SENDERS], words[EXCLUDED]) =
            (words[LISTED] - self.dice.below(2), self.dice.below(3));
        for _ in 0..words[LISTED] {
            words.extend([self.record() << TARGET_SHIFT | self.dice.storage(), 0, 1 << 40]);
        }
        (0..words[EXCLUDED]).for_each(|_| words.push(self.node()));
        self.spoil(&mut words);

        if self.call(PLAN, &mut words) == Some(PLAN_COPY) {
            assert!((0..words[LISTED]).contains(&words[PLAN_REPLICA]));
            let target = words[PLAN_TARGET] >> TARGET_SHIFT;
            let replicas = &words[LIST..].as_chunks::<REPLICA_WORDS>().0[..words[LISTED] as usize];
            assert!((0..self.nodes).contains(&target));
            assert!(replicas.iter().all(|held| held[REPLICA_TARGET] >> TARGET_SHIFT != target));
        }
    }

    /// A block of replicas or a group, which mostly has as many holders as it should.
    fn block_word(&mut self, holders: i64) -> i64 {
        let expected = if self.dice.one_in(4) { self.dice.below(10) } else { holders };
        let width = self.dice.below(2) * expected;
        let fields = [holders, expected, (width * 2 / 3).max(1), width];
        fields.iter().rev().fold(0, |word, field| word << BLOCK_FIELD_BITS | field)
    }

    /// Any call, with any words.
    pub(super) fn babble(&mut self) {
        let mut words: Vec<_> = (0..self.dice.below(24)).map(|_| self.dice.wild()).collect();
        let call = self.dice.below(12);
        self.call(call, &mut words);
    }

    fn call(&mut self, call: i64, words: &mut [i64]) -> Option<i64> {
        let outcome = self.context.call(call, self.mirror, words);
        self.note(call, outcome).inspect(|&reply| assert!(reply >= 0, "it would read as a status"))
    }

    fn header(&mut self) -> Vec<i64> {
        let mut words = vec![0; LIST];
        words[SHAPE] = self.dice.below(3);
        words[COUNT] = if self.dice.one_in(8) { self.dice.below(64) } else { self.dice.below(5) };
        words[LISTED] = self.dice.below(2) * self.dice.below(8);
        for count in [words[COUNT], self.dice.below(3)] {
            words[TYPES] += count << (self.dice.storage() as usize * TYPE_BITS);
        }
        words
    }

    /// Overwrites some words, and now and then leaves too little room for the reply.
    fn spoil(&mut self, words: &mut Vec<i64>) {
        while self.dice.one_in(3) {
            let index = self.dice.below(words.len()) as usize;
            words[index] = self.dice.wild();
        }
        let cramped = self.dice.one_in(32);
        words.resize(if cramped { self.dice.below(64) as usize } else { ROOMY }, 0);
    }

    fn node(&mut self) -> i64 {
        self.dice.below(self.nodes as usize)
    }

    fn record(&mut self) -> i64 {
        self.dice.below((self.nodes + self.unmirrored) as usize)
    }
}
