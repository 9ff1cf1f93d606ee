//! `VERIFY`, `TRIM` and `MOVE`: each takes one crossing.

use strew_core::{Judge, Replica, Site, Surplus};

use crate::Fault;
use crate::faults::{self, Stage};
use crate::layout::*;
use crate::words::{self, Header, Roster, amount, count, take, when};

#[derive(Debug, Default)]
pub(crate) struct Judging {
    judge: Judge,
    replicas: Vec<Replica>,
}

impl Judging {
    #[inline]
    pub fn verify(
        &mut self,
        roster: Roster<'_>,
        header: &mut Header,
        list: &[i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Verify);
        let (shape, holders) = (words::shape(header[SHAPE])?, holders(roster, header, list)?);
        let verdict = self.judge.verify(roster.cluster, shape, holders, count(header[COUNT]));
        faults::reach(Stage::Verified);
        header[VERDICT_LEVEL] = verdict.level as i64;
        header[VERDICT_MISSING] = verdict.missing.into();
        header[VERDICT_AVAILABLE] = verdict.available.into();
        Ok(i64::from(verdict.needed) | when(verdict.doubtful, REPLY_DOUBTFUL))
    }

    pub fn trim(
        &mut self,
        roster: Roster<'_>,
        header: &Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Trim);
        let listed =
            take(&mut &*list, header[LISTED], REPLICA_WORDS)?.as_chunks::<REPLICA_WORDS>().0;
        self.replicas.clear();
        for (index, replica) in (0..).zip(listed) {
            self.replicas.push(Replica {
                site: *roster.site(replica[REPLICA_TARGET] >> TARGET_SHIFT)?,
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
        let trimmed = self.judge.trim(roster.cluster, &surplus);
        list.iter_mut().zip(trimmed.deleted).for_each(|(slot, &index)| *slot = index as i64);
        faults::reach(Stage::Trimmed);
        Ok(trimmed.deleted.len() as i64 | when(trimmed.doubtful, REPLY_DOUBTFUL))
    }

    pub fn is_movable(
        &mut self,
        roster: Roster<'_>,
        header: &Header,
        list: &[i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Move);
        let (shape, holders) = (words::shape(header[SHAPE])?, holders(roster, header, list)?);
        let (source, target) = (roster.site(header[SOURCE])?, roster.site(header[DESTINATION])?);
        Ok(self.judge.is_movable(roster.cluster, shape, holders, source, target).into())
    }
}

#[inline]
fn holders<'a>(
    roster: Roster<'a>,
    header: &Header,
    mut list: &'a [i64],
) -> Result<impl Iterator<Item = &'a Site> + Clone + use<'a>, Fault> {
    let listed = take(&mut list, header[LISTED], 1)?;
    let known = roster.cluster.len() + roster.strangers.len();
    if listed.iter().any(|&word| word as usize >= known) {
        return Err(Fault::Malformed("node"));
    }
    Ok(listed.iter().filter_map(move |&word| roster.site(word).ok()))
}
