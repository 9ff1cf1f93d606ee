//! `VERIFY`, `TRIM` and `MOVE`: each takes one crossing.

use strew_core::{Checker, NodeRecord, Redundancy, Replica, Shape, Surplus};

use crate::Fault;
use crate::faults::{self, Stage};
use crate::layout::*;
use crate::words::{self, Header, NodeResolver, amount, count, take};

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
        for_fsck: bool,
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Verify);
        let (holders, expected) = (holders(resolver, header, list)?, count(header[COUNT]));
        let verdict = if for_fsck {
            let redundancy = match words::shape(header[SHAPE])? {
                Shape::ErasureCoded => Redundancy::of_group(expected, header[WIDTHS] as u64),
                Shape::RackAware | Shape::HostAware => Redundancy::Replicas(expected),
            };
            self.checker.verify_for_fsck(resolver.cluster, redundancy, holders)
        } else {
            self.checker.verify_for_name_node(resolver.cluster, holders, expected)
        };
        faults::reach(Stage::Verified);
        header[VERDICT_LEVEL] = verdict.level as i64;
        header[VERDICT_AVAILABLE] = verdict.available.into();
        Ok(verdict.needed.into())
    }

    pub fn trim(
        &mut self,
        resolver: NodeResolver<'_>,
        header: &Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Trim);
        let listed = take(&mut &*list, header[LISTED], REPLICA_WORDS)?;
        resolver.replicas(listed, header[CANDIDATES], &mut self.replicas)?;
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
        Ok(trimmed.deleted.len() as i64 | words::recheck(trimmed.recheck))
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
        let (checker, cluster) = (&mut self.checker, resolver.cluster);
        Ok(i64::from(match header[BY_MOVER] {
            0 => checker.is_movable(cluster, shape, holders, source, target),
            _ => checker.is_movable_to_other_type(cluster, shape, holders, source, target),
        }))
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
