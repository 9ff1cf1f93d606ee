//! `VERIFY`, `TRIM` and `MOVE`: each takes one crossing.

use strew_core::{Checker, NodeRecord, Replica, Surplus};

use crate::Fault;
use crate::faults::{self, Stage};
use crate::layout::*;
use crate::words::{self, Header, NodeResolver, amount, count, take, when};

#[derive(Debug, Default)]
pub(crate) struct CheckCalls {
    checker: Checker,
    replicas: Vec<Replica>,
}

impl CheckCalls {
    #[inline]
    pub fn verify(
        &mut self,
        resolver: NodeResolver<'_>,
        header: &mut Header,
        list: &[i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Verify);
        let (shape, holders) = (words::shape(header[SHAPE])?, holders(resolver, header, list)?);
        let verdict = self.checker.verify(resolver.cluster, shape, holders, count(header[COUNT]));
        faults::reach(Stage::Verified);
        header[VERDICT_LEVEL] = verdict.level as i64;
        header[VERDICT_MISSING] = verdict.missing.into();
        header[VERDICT_AVAILABLE] = verdict.available.into();
        Ok(i64::from(verdict.needed) | when(verdict.needs_recheck, REPLY_NEEDS_RECHECK))
    }

    pub fn trim(
        &mut self,
        resolver: NodeResolver<'_>,
        header: &Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Trim);
        let listed =
            take(&mut &*list, header[LISTED], REPLICA_WORDS)?.as_chunks::<REPLICA_WORDS>().0;
        self.replicas.clear();
        for (index, replica) in (0..).zip(listed) {
            self.replicas.push(Replica {
                record: *resolver.record(replica[REPLICA_TARGET] >> TARGET_SHIFT)?,
                storage: words::storage(replica[REPLICA_TARGET] % (1 << TARGET_SHIFT))?,
                candidate: index < header[CANDIDATES],
                silent_ms: amount(replica[REPLICA_SILENT_MS]),
                free: amount(replica[REPLICA_FREE]),
            });
        }
        let index = |word: i64| Some(word as usize).filter(|&index| index < self.replicas.len());
        let surplus = Surplus {
            shape: words::shape(header[SHAPE])?,
            replicas: &self.replicas,
            expected: count(header[COUNT]),
            excess: words::type_counts(header[TYPES]),
            added: index(header[ADDED]),
            hint: index(header[HINT]),
            overdue_ms: amount(header[OVERDUE_MS]),
        };
        let trimmed = self.checker.trim(resolver.cluster, &surplus);
        list.iter_mut().zip(trimmed.deleted).for_each(|(slot, &index)| *slot = index as i64);
        faults::reach(Stage::Trimmed);
        Ok(trimmed.deleted.len() as i64 | when(trimmed.needs_recheck, REPLY_NEEDS_RECHECK))
    }

    pub fn is_movable(
        &mut self,
        resolver: NodeResolver<'_>,
        header: &Header,
        list: &[i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Move);
        let (shape, holders) = (words::shape(header[SHAPE])?, holders(resolver, header, list)?);
        let (source, target) =
            (resolver.record(header[SOURCE])?, resolver.record(header[DESTINATION])?);
        Ok(self.checker.is_movable(resolver.cluster, shape, holders, source, target).into())
    }
}

#[inline]
fn holders<'a>(
    resolver: NodeResolver<'a>,
    header: &Header,
    mut list: &'a [i64],
) -> Result<impl Iterator<Item = &'a NodeRecord> + Clone + use<'a>, Fault> {
    let listed = take(&mut list, header[LISTED], 1)?;
    let known = resolver.cluster.len() + resolver.unmirrored.len();
    if listed.iter().any(|&word| word as usize >= known) {
        return Err(Fault::Malformed("node"));
    }
    Ok(listed.iter().filter_map(move |&word| resolver.record(word).ok()))
}
