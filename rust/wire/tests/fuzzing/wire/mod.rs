//! Stands in for Java, and sends the decoder faulty input too. Whatever it sends, nothing panics, every placement
//! ends, each reply stays within what Java will index, and each message fits on one log line.

mod calls;
mod dice;

use arbitrary::Unstructured;
use dice::Dice;
use strew_wire::layout::*;
use strew_wire::message::{Reader, Writer};
use strew_wire::{CallContext, Fault, answer};

/// Returns the calls and control requests that were answered, by their numbers in the layout.
pub fn check(input: &[u8]) -> Vec<i64> {
    _ = log::set_logger(&OneLine);
    let mut dice = Dice(Unstructured::new(input));
    let explains = dice.one_in(4);
    log::set_max_level(if explains { log::LevelFilter::Debug } else { log::LevelFilter::Info });
    let context = CallContext::new(dice.below(256) as u64);
    let mut java = Java {
        dice,
        context,
        mirror: 0,
        nodes: 0,
        unmirrored: 0,
        opened: Vec::new(),
        answered: Vec::new(),
    };
    java.rebuild();
    while !java.dice.0.is_empty() {
        java.step();
    }
    for mirror in java.opened {
        answer(RETIRE, mirror, &[], None).unwrap();
    }
    java.answered
}

struct Java<'a> {
    dice: Dice<'a>,
    context: CallContext,
    mirror: i64,
    nodes: i64,
    unmirrored: i64,
    opened: Vec<i64>,
    answered: Vec<i64>,
}

impl Java<'_> {
    fn step(&mut self) {
        let mut message = Writer::default();
        match self.dice.below(32) {
            0..=8 => self.choose(),
            9..=11 => self.repair(),
            12 => self.check_call(VERIFY),
            13..=14 => self.check_call(VERIFY_FOR_FSCK),
            15..=19 => self.check_call(TRIM),
            20..=21 => self.check_call(MOVE),
            22 => self.babble(),
            23 => self.rebuild(),
            24 => {
                let count = self.dice.below(4);
                let message = self.dice.nodes(count);
                if let Some(reply) = self.send(INTRODUCE, message) {
                    self.unmirrored = Reader(&reply).number().unwrap() + count - self.nodes;
                }
            }
            25 => {
                let index = self.dice.below(48);
                self.dice.node(&mut message, index, 2, 0);
                self.send(LOCATE, message);
            }
            26 => {
                let next = self.configure();
                message.number(next).0.extend(self.dice.nodes(8).0);
                self.send(COMPARE, message);
            }
            27 => self.advice(message),
            28 => {
                let kind = self.dice.pick(&[SHORTAGE, SHORTAGE, HOSTS]);
                self.send(kind, message);
            }
            29 if self.dice.one_in(8) => _ = self.send(RETIRE, message),
            _ => {
                let (kind, bytes) = (self.dice.below(20), self.dice.0.arbitrary());
                if ![RETIRE, INTRODUCE].contains(&kind) {
                    self.send(kind, Writer(bytes.unwrap_or_default()));
                }
            }
        }
    }

    fn configure(&mut self) -> i64 {
        let message = self.dice.settings();
        self.send(CONFIGURE, message).map_or(self.mirror, |reply| Reader(&reply).number().unwrap())
    }

    fn rebuild(&mut self) {
        let config = self.configure();
        if config != self.mirror {
            (self.mirror, self.nodes, self.unmirrored) = (config, 0, 0);
        }
        let count = self.dice.below(48);
        let message = self.dice.nodes(count);
        let kind = self.dice.pick(&[BUILD, BUILD, EXCERPT]);
        if let Some(reply) = self.send(kind, message) {
            let words: Vec<_> =
                reply.as_chunks().0.iter().copied().map(i64::from_be_bytes).collect();
            let (&id, places) = words[2..].split_last().unwrap();
            let mut places = places.to_vec();
            (self.mirror, self.nodes, self.unmirrored) = (id, places.len() as i64, 0);
            places.sort_unstable();
            assert!(places.into_iter().eq(0..self.nodes), "each node has one id");
        }
    }

    fn advice(&mut self, message: Writer) {
        if let Some(reply) = self.send(ADVISE, message) {
            let mut reply = Reader(&reply);
            for _ in 0..reply.number().unwrap() {
                let _topic_and_level = (reply.number(), reply.number());
                assert_one_line(reply.text().unwrap());
            }
        }
    }

    fn send(&mut self, kind: i64, message: Writer) -> Option<Vec<u8>> {
        let message = self.dice.damage(message);
        let outcome = answer(kind, self.mirror, &message, Some(&mut self.context));
        let reply = self.note(kind, outcome)?.0;
        match kind {
            CONFIGURE => self.opened.push(Reader(&reply).number().unwrap()),
            BUILD | EXCERPT => self.opened.push(i64::from_be_bytes(*reply.last_chunk().unwrap())),
            _ => {}
        }
        Some(reply)
    }

    fn note<T>(&mut self, kind: i64, outcome: Result<T, Fault>) -> Option<T> {
        match &outcome {
            Ok(_) => self.answered.push(kind),
            Err(fault) => assert_one_line(&fault.to_string()),
        }
        outcome.ok()
    }
}

fn assert_one_line(message: &str) {
    assert!(!message.contains(char::is_control), "{message:?}");
}

struct OneLine;

impl log::Log for OneLine {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        assert_one_line(&record.args().to_string());
    }

    fn flush(&self) {}
}
