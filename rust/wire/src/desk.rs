//! One thread's workspace.

use std::sync::Arc;

use strew_core::{Cluster, NodeSpec, Site};

use crate::choose::Choosing;
use crate::faults::{self, Stage};
use crate::judge::Judging;
use crate::layout::*;
use crate::words::Roster;
use crate::{Fault, registry};

/// Everything that one thread reuses from call to call.
#[derive(Debug)]
pub struct Desk {
    /// The last mirror used. Keeping it spares each call a write to a shared count.
    mirror: Option<(i64, Arc<Cluster>)>,
    strangers: Vec<Site>,
    choosing: Choosing,
    judging: Judging,
}

impl Desk {
    /// A desk whose draws follow from the seed.
    pub fn new(seed: u64) -> Self {
        let (choosing, judging) = (Choosing::new(seed), Judging::default());
        Self { mirror: None, strangers: Vec::new(), choosing, judging }
    }

    /// Runs one call on the mirror with this id, and returns its reply.
    #[inline]
    pub fn call(&mut self, call: i64, mirror: i64, buffer: &mut [i64]) -> Result<i64, Fault> {
        self.turn_to(mirror)?;
        let (Some((_, cluster)), Some((header, list))) =
            (&self.mirror, buffer.split_first_chunk_mut())
        else {
            return Err(Fault::Malformed("buffer"));
        };
        let roster = Roster { cluster, strangers: &self.strangers };
        match call {
            CHOOSE => self.choosing.begin(roster, header, list),
            RESUME => self.choosing.resume(cluster, header, list),
            VERIFY => self.judging.verify(roster, header, list),
            TRIM => self.judging.trim(roster, header, list),
            MOVE => self.judging.is_movable(roster, header, list),
            _ => Err(Fault::Malformed("call")),
        }
    }

    pub(crate) fn introduce(&mut self, mirror: i64, nodes: &[NodeSpec<'_>]) -> Result<(), Fault> {
        self.turn_to(mirror)?;
        let mut strangers = self.mirror.as_ref().ok_or(Fault::Retired)?.1.strangers();
        self.strangers.clear();
        faults::reach(Stage::Introduce);
        self.strangers.extend(nodes.iter().map(|node| strangers.site(node)));
        Ok(())
    }

    pub(crate) fn shortage(&self) -> Option<String> {
        self.choosing.shortage.map(|shortage| shortage.to_string())
    }

    #[inline]
    fn turn_to(&mut self, id: i64) -> Result<(), Fault> {
        if self.mirror.as_ref().is_none_or(|(last, _)| *last != id) {
            self.mirror = Some((id, registry::find(id)?));
            self.strangers.clear();
            self.choosing.abandon();
        }
        Ok(())
    }
}
