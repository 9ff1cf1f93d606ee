//! One thread's workspace.

use std::sync::Arc;

use strew_core::{NodeRecord, NodeSpec};

use crate::Fault;
use crate::check::CheckCalls;
use crate::choose::ChooseCall;
use crate::faults::{self, Stage};
use crate::layout::*;
use crate::registry::{self, Snapshot};
use crate::repair::RepairCalls;
use crate::words::NodeResolver;

/// Everything that one thread reuses from call to call.
#[derive(Debug)]
pub struct CallContext {
    /// The last mirror used. Keeping it spares each call a write to a shared count.
    mirror: Option<(i64, Arc<Snapshot>)>,
    unmirrored: Vec<NodeRecord>,
    choose: ChooseCall,
    check: CheckCalls,
    repair: RepairCalls,
}

impl CallContext {
    /// A context whose draws follow from the seed.
    pub fn new(seed: u64) -> Self {
        let (choose, check) = (ChooseCall::new(seed), CheckCalls::default());
        Self { mirror: None, unmirrored: Vec::new(), choose, check, repair: RepairCalls::new(seed) }
    }

    /// Runs one call on the mirror with this id, and returns its reply.
    #[inline]
    pub fn call(&mut self, call: i64, mirror: i64, buffer: &mut [i64]) -> Result<i64, Fault> {
        self.turn_to(mirror)?;
        let (Some((_, snapshot)), Some((header, list))) =
            (&self.mirror, buffer.split_first_chunk_mut())
        else {
            return Err(Fault::Malformed("buffer"));
        };
        snapshot.copy_unmirrored(&mut self.unmirrored);
        let cluster = &snapshot.cluster;
        let resolver = NodeResolver { cluster, unmirrored: &self.unmirrored };
        match call {
            CHOOSE => self.choose.begin(resolver, header, list),
            RESUME => self.choose.resume(cluster, header, list),
            VERIFY => self.check.verify(resolver, header, list, false),
            VERIFY_FOR_FSCK => self.check.verify(resolver, header, list, true),
            TRIM => self.check.trim(resolver, header, list),
            MOVE => self.check.is_movable(resolver, header, list),
            READ_ROOM => self.repair.begin_reading(cluster, header, list),
            RESUME_ROOM => self.repair.resume_reading(cluster, header, list),
            SCAN => self.repair.scan(resolver, header, list),
            PLAN => self.repair.plan(resolver, header, list),
            _ => Err(Fault::Malformed("call")),
        }
    }

    /// Goes by this thread's hold on the snapshot, so that a scan can finish on one that is retired.
    pub(crate) fn introduce(&mut self, id: i64, nodes: &[NodeSpec<'_>]) -> Result<usize, Fault> {
        self.turn_to(id)?;
        faults::reach(Stage::Introduce);
        Ok(self.mirror.as_ref().ok_or(Fault::Retired)?.1.introduce(nodes))
    }

    pub(crate) fn shortage(&self) -> Option<String> {
        self.choose.shortage.map(|shortage| shortage.to_string())
    }

    /// The obstacles that this thread's last `SCAN` met, in the order of their numbers.
    pub(crate) fn obstacles(&self) -> Vec<String> {
        self.mirror
            .iter()
            .flat_map(|(_, snapshot)| self.repair.obstacles(&snapshot.cluster))
            .collect()
    }

    #[inline]
    fn turn_to(&mut self, id: i64) -> Result<(), Fault> {
        if self.mirror.as_ref().is_none_or(|(last, _)| *last != id) {
            self.mirror = Some((id, registry::find(id)?));
            self.unmirrored.clear();
            self.choose.abandon();
            self.repair.forget_room();
        }
        Ok(())
    }
}
