//! `CHOOSE` and `RESUME`: Rust proposes nodes, and Java answers with their live facts.

use std::ops::Range;

use strew_core::{
    Checks, Client, Cluster, Given, Hints, NodeId, NodeRecord, NodeStatus, Placer, Request,
    Shortage, StorageType, Target, Wanted, Writer,
};

use crate::Fault;
use crate::faults::{self, Stage};
use crate::layout::*;
use crate::words::{self, Header, NodeResolver, amount, count, take, when};

/// The most probes in one reply. More would only push each other out of the processor's cache.
const BATCH: usize = 256;

#[derive(Debug)]
pub(crate) struct ChooseCall {
    placer: Placer,
    chosen: Vec<NodeRecord>,
    nodes: Vec<NodeId>,
    /// The last `TYPES` and `FALLBACKS` words, and what they say. They seldom change.
    wanted: ([i64; 2], Wanted),
    /// The probes that Java is answering.
    pending: Range<usize>,
    pub shortage: Option<Shortage>,
}

impl ChooseCall {
    pub fn new(seed: u64) -> Self {
        let placer = Placer::new(seed);
        Self {
            placer,
            chosen: Vec::new(),
            nodes: Vec::new(),
            wanted: Default::default(),
            pending: 0..0,
            shortage: None,
        }
    }

    pub fn abandon(&mut self) {
        self.pending = 0..0;
    }

    pub fn begin(
        &mut self,
        resolver: NodeResolver<'_>,
        header: &mut Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Choose);
        self.abandon();
        let (request, mut rest) = (request(resolver, header, self.wanted(header))?, &*list);
        self.chosen.clear();
        for &word in take(&mut rest, header[LISTED], 1)? {
            self.chosen.push(*resolver.record(word)?);
        }
        let excluded = take(&mut rest, header[EXCLUDED], 1)?;
        self.nodes.clear();
        for &word in excluded.iter().chain(take(&mut rest, header[FAVORED], 1)?) {
            self.nodes.push(resolver.node(word)?);
        }
        let (excluded, favored) = self.nodes.split_at(excluded.len());
        self.placer.begin(
            resolver.cluster,
            &request,
            Given { chosen: &self.chosen, excluded, favored },
        );
        faults::reach(Stage::Planned);
        header[LEAST_FREE] = request.checks.least_free().try_into().unwrap_or(i64::MAX);
        self.reply(resolver.cluster, 0, header, list)
    }

    pub fn resume(
        &mut self,
        cluster: &Cluster,
        header: &mut Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Resume);
        let answered = std::mem::take(&mut self.pending);
        if answered.is_empty() {
            return Err(Fault::Malformed("resumption"));
        }
        let answers = take(&mut &*list, answered.len() as i64, PROBE_WORDS)?;
        for (index, answer) in answered.clone().zip(answers.as_chunks().0) {
            self.placer.learn(index, &facts(answer));
            faults::reach(Stage::Learned);
        }
        if answered.end < self.placer.probes().len() {
            return self.reply(cluster, answered.end, header, list);
        }
        self.placer.resume(cluster);
        self.reply(cluster, 0, header, list)
    }

    #[inline]
    fn wanted(&mut self, header: &Header) -> Wanted {
        let question = [header[TYPES], header[FALLBACKS]];
        if self.wanted.0 != question {
            let fallbacks =
                words::fields(header[FALLBACKS]).map(|field| field.wrapping_sub(1) as usize);
            let fallbacks = fallbacks.filter_map(|ordinal| StorageType::ALL.get(ordinal).copied());
            self.wanted = (question, Wanted::new(words::type_counts(header[TYPES]), fallbacks));
        }
        self.wanted.1
    }

    /// Writes the probes from this one on or, if there are none, the targets.
    #[inline]
    fn reply(
        &mut self,
        cluster: &Cluster,
        from: usize,
        header: &mut Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        let too_small = || Fault::Malformed("buffer");
        let probes = &self.placer.probes()[from..];
        if !probes.is_empty() {
            let batch = probes.len().min(BATCH);
            let slots =
                list.as_chunks_mut::<PROBE_WORDS>().0.get_mut(..batch).ok_or_else(too_small)?;
            for (slot, probe) in slots.iter_mut().zip(probes) {
                slot[PROBE_TARGET] = target(probe.node.0, probe.storage as i64);
            }
            self.pending = from..from + batch;
            return Ok(batch as i64 | REPLY_PROBES);
        }

        let outcome = self.placer.finish(cluster);
        let slots = list.get_mut(..outcome.pipeline.len()).ok_or_else(too_small)?;
        for (slot, &stop) in slots.iter_mut().zip(outcome.pipeline) {
            *slot = match stop {
                Target::New(node, storage) => target(node.0, storage as i64),
                Target::Chosen(index) => target(index, TARGET_CHOSEN),
            };
        }
        faults::reach(Stage::Finished);
        let gave_way =
            outcome.gave_way.iter().rev().fold(0, |bits, &did| bits << 1 | i64::from(did));
        let reply = slots.len() as i64
            | when(outcome.needs_recheck, REPLY_NEEDS_RECHECK)
            | when(outcome.short, REPLY_SHORT)
            | gave_way << REPLY_GAVE_WAY_SHIFT;
        if outcome.short {
            let shortage = self.shortage.insert(self.placer.shortage(cluster));
            header[SHORT_CAUSE] = shortage.main_cause() as i64;
        }
        Ok(reply)
    }
}

#[inline]
fn target(node: u32, storage: i64) -> i64 {
    i64::from(node) << TARGET_SHIFT | storage
}

/// The `CLIENT` word: the host's node in the upper half, the rack's in the lower.
pub(crate) fn client_word(client: Client) -> i64 {
    let half = |node: Option<NodeId>| i64::from(node.map_or(u32::MAX, |node| node.0));
    half(client.host) << 32 | half(client.rack)
}

#[inline]
fn request(resolver: NodeResolver<'_>, header: &Header, wanted: Wanted) -> Result<Request, Fault> {
    let flag = |bit: i64| header[FLAGS] & bit != 0;
    let writer = match resolver.optional_node(header[WRITER])? {
        Some(node) => Writer::Node(node),
        None => Writer::Client(Client {
            host: resolver.optional_node(header[CLIENT] >> 32)?,
            rack: resolver.optional_node((header[CLIENT] as i32).into())?,
        }),
    };
    Ok(Request {
        shape: words::shape(header[SHAPE])?,
        count: count(header[COUNT]),
        wanted,
        writer,
        hints: Hints {
            no_local_write: flag(FLAG_NO_LOCAL_WRITE),
            no_local_rack: flag(FLAG_NO_LOCAL_RACK),
            no_local_preference: flag(FLAG_NO_LOCAL_PREFERENCE),
        },
        checks: Checks {
            block_size: amount(header[BLOCK_SIZE]),
            min_blocks: count(header[MIN_BLOCKS]),
            stale_after_ms: header[STALE_AFTER_MS].try_into().ok(),
            load_factor: f64::from_bits(header[LOAD_FACTOR] as u64),
        },
        with_chosen: flag(FLAG_WITH_CHOSEN),
    })
}

#[inline]
fn facts(answer: &[i64; PROBE_WORDS]) -> NodeStatus {
    NodeStatus {
        present: answer[PROBE_FLAGS] & PROBE_IS_PRESENT != 0,
        slow: answer[PROBE_FLAGS] & PROBE_IS_SLOW != 0,
        silent_ms: amount(answer[PROBE_SILENT_MS]),
        load: count(answer[PROBE_LOAD]),
        usual_load: f64::from_bits(answer[PROBE_USUAL_LOAD] as u64),
        volumes: count(when(answer[PROBE_FLAGS] & PROBE_HAS_VOLUMES != 0, answer[PROBE_VOLUMES])),
        usual_volume_load: f64::from_bits(answer[PROBE_USUAL_VOLUME_LOAD] as u64),
        free: answer[PROBE_FREE].try_into().ok(),
        scheduled: count(answer[PROBE_SCHEDULED]),
    }
}
