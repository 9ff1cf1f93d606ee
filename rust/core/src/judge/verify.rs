//! Whether a block is safe, and the fewest new replicas that would make it so.

use super::{Fit, Judge, describe, most_lenient, none_or_most};
use crate::cluster::Column;
use crate::safety::{Goal, Pool, Tally, best_goal};
use crate::{Cluster, Level, Shape, Site, Verify};

/// What verify finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// The fewest new replicas with which a repair would do, whatever the block's storage policy.
    /// Zero if the block passes.
    pub needed: u32,
    /// The level to name: the rack if it is lacking, as scripts look for that.
    pub level: Level,
    /// How many more domains of that level the block needs.
    pub missing: u32,
    /// How many the cluster has.
    pub available: u32,
    /// Nodes that the mirror lacks could raise the demand.
    pub doubtful: bool,
}

impl Judge {
    /// Judges a block that should have `expected` replicas or pieces.
    #[inline]
    pub fn verify<'s>(
        &mut self,
        cluster: &Cluster,
        shape: Shape,
        holders: impl IntoIterator<Item = &'s Site, IntoIter: Clone>,
        expected: u32,
    ) -> Verdict {
        let holders = holders.into_iter();
        let keyed = |verdict: Verdict| (none_or_most(verdict.needed), verdict);
        let (_, verdict) = if shape == Shape::ErasureCoded {
            let (tally, location) = (&mut self.tally, cluster.layout.location);
            tally.reset(cluster, []);
            let fit = Fit::of(holders.clone().inspect(|site| tally.count_in(site, location)));
            most_lenient(cluster, fit, |pool| keyed(of_pieces(cluster, pool, tally, expected)))
        } else {
            let (fit, tally) = (self.count(cluster, holders.clone()), &mut self.tally);
            most_lenient(cluster, fit, |pool| keyed(of_replicas(cluster, pool, tally, expected)))
        };
        if log::log_enabled!(log::Level::Debug) {
            log_verdict(&describe(cluster, holders), &verdict);
        }
        verdict
    }

    /// The levels at which a block breaks the safety rule, whatever `strew.verify` says. For
    /// pieces this is more than verify demands, as HDFS can repair only their locations.
    pub fn breaches<'s>(
        &mut self,
        cluster: &Cluster,
        shape: Shape,
        holders: impl IntoIterator<Item = &'s Site, IntoIter: Clone>,
        expected: u32,
    ) -> [bool; Level::COUNT] {
        let holders = holders.into_iter();
        let (fit, tally) = (self.count(cluster, holders.clone()), &self.tally);
        let (_, breaches) = most_lenient(cluster, fit, |pool| {
            let breaches = match shape {
                Shape::ErasureCoded => {
                    pool.pieces(cluster, expected).caps.broken(tally, holders.clone())
                }
                _ => pool.replicas(cluster, expected).goal.missing(tally).map(|count| count > 0),
            };
            (breaches, breaches)
        });
        breaches
    }
}

#[cold]
fn log_verdict(holders: &str, verdict: &Verdict) {
    match *verdict {
        Verdict { needed: 0, .. } => log::debug!("Verified {holders}: safe."),
        Verdict { needed, level, missing, .. } => {
            log::debug!("Verified {holders}: lacks {missing} {level}(s), and needs {needed} more.");
        }
    }
}

#[inline(always)]
fn of_replicas(cluster: &Cluster, pool: &Pool, tally: &mut Tally, expected: u32) -> Verdict {
    let reach = pool.replicas(cluster, expected);
    let mut goal = reach.goal;
    // Where locations do not fit the levels, repairs could copy everything on a false reading.
    if cluster.settings.verify == Verify::Racks || cluster.misfit {
        goal.domains =
            Level::ALL.map(|l| if l == Level::Rack { goal.domains[l as usize] } else { 0 });
    }
    let missing = goal.missing(tally);
    let mut needed = missing.into_iter().max().unwrap_or(0);
    let mut level = Level::Rack;
    if needed > 0 {
        let lacks = |level: &Level| missing[*level as usize] > 0;
        level = [Level::Rack].into_iter().chain(Level::ALL).find(lacks).unwrap_or(level);
        if tally.crossed {
            needed = fewest_crossed(cluster, pool, tally, &goal, needed, expected);
        }
    }
    Verdict {
        needed,
        level,
        missing: missing[level as usize],
        available: pool.count(goal.columns[level as usize]),
        doubtful: reach.doubtful,
    }
}

/// Where domains cut across each other, one new replica may not serve two levels. And a repair is
/// not told how many replicas will stay, so it may spend a pick on a host that verify does not ask
/// for. The NameNode would drop such a repair every time.
#[cold]
fn fewest_crossed(
    cluster: &Cluster,
    pool: &Pool,
    tally: &mut Tally,
    goal: &Goal,
    least: u32,
    expected: u32,
) -> u32 {
    let held = tally.distinct(Column::NODE);
    let most = Goal::ideal(cluster, true, u32::MAX).domains.into_iter().sum();
    let would_do = |&picks: &u32| {
        let aim = &pool.replicas(cluster, expected.max(held + picks)).goal;
        let reached = best_goal(cluster, pool.sites(cluster), aim, tally, picks);
        reached.domains.into_iter().zip(goal.domains).all(|(reached, goal)| reached >= goal)
    };
    // Such a host is trimmed again, so it must not look like progress, or copying would never end.
    let hosts = |size| pool.replicas(cluster, size).goal.domains[Level::Host as usize];
    let least = least + hosts(held).saturating_sub(hosts(expected));
    (least..=most).find(would_do).unwrap_or(least)
}

#[inline]
fn of_pieces(cluster: &Cluster, pool: &Pool, tally: &Tally, expected: u32) -> Verdict {
    let (reach, location) = (pool.pieces(cluster, expected), cluster.layout.location);
    let missing = reach.locations.saturating_sub(tally.distinct(location));
    Verdict {
        needed: missing,
        level: Level::Rack,
        missing,
        available: pool.count(location),
        doubtful: reach.doubtful,
    }
}
