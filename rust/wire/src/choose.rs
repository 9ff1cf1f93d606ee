//! `CHOOSE` and `RESUME`: Rust proposes nodes, and Java answers with their status.

use std::ops::Range;

use strew_core::{
    Client, Cluster, Given, Hints, NodeId, NodeRecord, Placer, Request, Shortage, StorageType,
    Target, Wanted, Writer,
};

use crate::faults::{self, Stage};
use crate::layout::*;
use crate::words::{self, Header, NodeResolver, count, take, target, when};
use crate::{Fault, probes};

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
        header[LEAST_FREE] = probes::least_free(&request.checks);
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
        let mut rest = &*list;
        let answers = take(&mut rest, answered.len() as i64, PROBE_WORDS)?;
        for (index, answer) in answered.clone().zip(answers.as_chunks().0) {
            self.placer.learn(index, &probes::status(answer));
            faults::reach(Stage::Learned);
        }
        if answered.end < self.placer.probes().len() {
            return self.reply(cluster, answered.end, header, list);
        }
        let screens = take(&mut rest, self.placer.screens().len() as i64, SCREEN_WORDS)?;
        for (index, answer) in screens.as_chunks().0.iter().enumerate() {
            self.placer.learn_screened(index, probes::unfit(answer));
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

    /// Writes the probes from this one on, and with the last of them the screens. If there are no
    /// probes, writes the targets.
    #[inline]
    fn reply(
        &mut self,
        cluster: &Cluster,
        from: usize,
        header: &mut Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        let asked = &self.placer.probes()[from..];
        if !asked.is_empty() {
            let batch = probes::write(asked, list)?;
            self.pending = from..from + batch;
            let screens = self.placer.screens();
            if screens.is_empty() || batch < asked.len() {
                return Ok(batch as i64 | REPLY_PROBES);
            }
            probes::write_screens(screens, &mut list[batch * PROBE_WORDS..])?;
            header[SCREENS] = screens.len() as i64;
            return Ok(batch as i64 | REPLY_PROBES | REPLY_SCREENS);
        }

        let outcome = self.placer.finish(cluster);
        let slots = list.get_mut(..outcome.pipeline.len()).ok_or(Fault::Malformed("buffer"))?;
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
            | words::recheck(outcome.recheck)
            | when(outcome.short, REPLY_SHORT)
            | gave_way << REPLY_GAVE_WAY_SHIFT;
        if outcome.short {
            let shortage = self.shortage.insert(self.placer.shortage(cluster));
            header[SHORT_CAUSE] = shortage.main_cause() as i64;
        }
        Ok(reply)
    }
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
        checks: probes::checks(header),
        with_chosen: flag(FLAG_WITH_CHOSEN),
    })
}
