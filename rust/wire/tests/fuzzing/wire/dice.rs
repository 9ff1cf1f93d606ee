//! Turns a fuzzer's bytes into values that are mostly plausible, so that calls get past the decoder.

use arbitrary::Unstructured;
use strew_core::{NodeSpec, Service, Space};
use strew_wire::layout::*;
use strew_wire::message::{Reader, Writer};

const EDGES: [i64; 12] = [
    NONE,
    0,
    512,
    1023,
    i32::MAX as i64,
    u32::MAX as i64,
    1 << 32,
    i64::MAX,
    i64::MIN,
    f64::NAN.to_bits() as i64,
    f64::INFINITY.to_bits() as i64,
    1,
];
const ODD_TEXTS: [&str; 8] =
    ["", "/", "//a//", "a", "/default-rack", "/line\nbreak\0", "/стойка/🗄", "/a/b/c/d/e/f/g/h/i/j"];
const LEVELS: [&str; 4] = ["rack", "rack,host", "zone,rack", "zone,rack,host"];
const WEIGHTS: [&str; 6] = ["", "", "0", "0.5", "1e300", "1e-300"];
const SERVICES: [Service; 3] = [Service::Normal, Service::Decommissioning, Service::Maintenance];
const DISK: i64 = 2;

pub struct Dice<'a>(pub Unstructured<'a>);

impl Dice<'_> {
    /// Zero once the bytes have run out.
    pub fn below(&mut self, bound: usize) -> i64 {
        self.0.choose_index(bound).unwrap_or(0) as i64
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len()) as usize]
    }

    /// Any word at all, and often one at an edge.
    pub fn wild(&mut self) -> i64 {
        if self.one_in(3) { self.0.arbitrary().unwrap_or(0) } else { self.pick(&EDGES) }
    }

    /// This word, or now and then a wild one.
    pub fn mostly(&mut self, word: i64) -> i64 {
        if self.one_in(32) { self.wild() } else { word }
    }

    pub fn storage(&mut self) -> i64 {
        if self.one_in(4) { self.below(6) } else { DISK }
    }

    /// Leaves most requests whole; cuts or overwrites part of the others.
    pub fn damage(&mut self, Writer(mut message): Writer) -> Vec<u8> {
        if self.one_in(16) {
            let at = self.below(message.len()) as usize;
            let word = self.wild().to_be_bytes();
            message[at..].iter_mut().zip(word).for_each(|(byte, new)| *byte = new);
        } else if self.one_in(32) {
            message.truncate(self.below(message.len()) as usize);
        }
        message
    }

    pub fn settings(&mut self) -> Writer {
        let mut message = Writer::default();
        let upgrade_domains = self.below(5);
        message.number(self.mostly(upgrade_domains)).number(3);
        message.text("strew.topology.levels").text(self.pick(&LEVELS));
        message.text("strew.verify").text(self.pick(&["all", "racks"]));
        // Uneven weights cost thousands of trial placements, which would leave time for few inputs.
        let balance = if self.one_in(64) { self.pick(&["capacity", "space"]) } else { "uniform" };
        message.text("strew.balance").text(balance);
        let lines = self.below(3) * self.below(24);
        let map: String = (0..lines)
            .map(|node| format!("dn{node} host{} {}\n", self.below(8), self.pick(&WEIGHTS)))
            .collect();
        message.number(lines).text(&map);
        message
    }

    pub fn nodes(&mut self, count: i64) -> Writer {
        let (mut message, depth, domains) = (Writer::default(), self.below(4) + 1, self.below(5));
        message.number(count);
        (0..count).for_each(|index| self.node(&mut message, index, depth, domains as usize));
        message
    }

    pub fn node(&mut self, message: &mut Writer, index: i64, depth: i64, upgrade_domains: usize) {
        let location: String = (0..depth).map(|_| format!("/{}", self.below(3))).collect();
        let upgrade_domain = "u".repeat(self.below(upgrade_domains) as usize);
        let texts = [format!("dn{index}"), format!("127.0.0.{index}"), location, upgrade_domain];
        let [name, address, location, upgrade_domain] = texts
            .each_ref()
            .map(|usual| if self.one_in(64) { self.pick(&ODD_TEXTS) } else { usual });
        let types = if self.one_in(4) { self.below(64) } else { 1 << DISK };
        let node = NodeSpec {
            name,
            address,
            port: self.mostly(9866) as u16,
            location,
            upgrade_domain: Some(upgrade_domain).filter(|name| !name.is_empty()),
            service: if self.one_in(8) { self.pick(&SERVICES) } else { Service::Normal },
            space: std::array::from_fn(|ordinal| {
                (types >> ordinal & 1 != 0)
                    .then(|| Space { capacity: self.bytes(), free: self.bytes() })
            }),
            reported: !self.one_in(4),
        };
        let start = message.0.len();
        message.node(&node);
        let read = Reader(&message.0[start..]).node().unwrap();
        assert_eq!(format!("{read:?}"), format!("{node:?}"));
    }

    fn bytes(&mut self) -> u64 {
        let usual = (self.below(4) + 1) << 40;
        self.mostly(usual).max(0) as u64
    }
}
