//! Whether a block is safe, and the fewest new replicas that would make it so.

use super::{Checker, Fit, describe, most_lenient, none_or_most};
use crate::cluster::Column;
use crate::safety::{DomainCounts, EligibleNodes, MinDomains, best_goal};
use crate::{Cluster, Level, NodeRecord, Shape, Verify};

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
    pub needs_recheck: bool,
}

impl Checker {
    /// Judges a block that should have `expected` replicas or pieces.
    #[inline]
    pub fn verify<'s>(
        &mut self,
        cluster: &Cluster,
        shape: Shape,
        holders: impl IntoIterator<Item = &'s NodeRecord, IntoIter: Clone>,
        expected: u32,
    ) -> Verdict {
        let holders = holders.into_iter();
        let keyed = |verdict: Verdict| (none_or_most(verdict.needed), verdict);
        let (_, verdict) = if shape == Shape::ErasureCoded {
            let (counts, location) = (&mut self.counts, cluster.columns.location);
            counts.reset(cluster, []);
            let fit = Fit::of(holders.clone().inspect(|record| counts.count_in(record, location)));
            most_lenient(cluster, fit, |eligible| {
                keyed(of_pieces(cluster, eligible, counts, expected))
            })
        } else {
            let (fit, counts) = (self.count(cluster, holders.clone()), &mut self.counts);
            most_lenient(cluster, fit, |eligible| {
                keyed(of_replicas(cluster, eligible, counts, expected))
            })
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
        holders: impl IntoIterator<Item = &'s NodeRecord, IntoIter: Clone>,
        expected: u32,
    ) -> [bool; Level::COUNT] {
        let holders = holders.into_iter();
        let (fit, counts) = (self.count(cluster, holders.clone()), &self.counts);
        let (_, breaches) = most_lenient(cluster, fit, |eligible| {
            let breaches = match shape {
                Shape::ErasureCoded => {
                    eligible.pieces(cluster, expected).caps.broken(counts, holders.clone())
                }
                _ => {
                    eligible.replicas(cluster, expected).goal.missing(counts).map(|count| count > 0)
                }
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
fn of_replicas(
    cluster: &Cluster,
    eligible: &EligibleNodes,
    counts: &mut DomainCounts,
    expected: u32,
) -> Verdict {
    let reach = eligible.replicas(cluster, expected);
    let mut goal = reach.goal;
    // Where locations do not fit the levels, repairs could copy everything on a false reading.
    if cluster.settings.verify == Verify::Racks || cluster.misfit {
        goal.domains =
            Level::ALL.map(|l| if l == Level::Rack { goal.domains[l as usize] } else { 0 });
    }
    let missing = goal.missing(counts);
    let mut needed = missing.into_iter().max().unwrap_or(0);
    let mut level = Level::Rack;
    if needed > 0 {
        let lacks = |level: &Level| missing[*level as usize] > 0;
        level = [Level::Rack].into_iter().chain(Level::ALL).find(lacks).unwrap_or(level);
        if counts.crossed {
            needed = fewest_crossed(cluster, eligible, counts, &goal, needed, expected);
        }
    }
    Verdict {
        needed,
        level,
        missing: missing[level as usize],
        available: eligible.count(goal.columns[level as usize]),
        needs_recheck: reach.needs_recheck,
    }
}

/// Where domains cut across each other, one new replica may not serve two levels. And a repair is
/// not told how many replicas will stay, so it may spend a pick on a host that verify does not ask
/// for. The NameNode would drop such a repair every time.
#[cold]
fn fewest_crossed(
    cluster: &Cluster,
    eligible: &EligibleNodes,
    counts: &mut DomainCounts,
    goal: &MinDomains,
    least: u32,
    expected: u32,
) -> u32 {
    let held = counts.distinct(Column::NODE);
    let most = MinDomains::ideal(cluster, true, u32::MAX).domains.into_iter().sum();
    let would_do = |&picks: &u32| {
        let criteria = &eligible.replicas(cluster, expected.max(held + picks)).goal;
        let reached = best_goal(cluster, eligible.records(cluster), criteria, counts, picks);
        reached.domains.into_iter().zip(goal.domains).all(|(reached, goal)| reached >= goal)
    };
    // Such a host is trimmed again, so it must not look like progress, or copying would never end.
    let hosts = |size| eligible.replicas(cluster, size).goal.domains[Level::Host as usize];
    let least = least + hosts(held).saturating_sub(hosts(expected));
    (least..=most).find(would_do).unwrap_or(least)
}

#[inline]
fn of_pieces(
    cluster: &Cluster,
    eligible: &EligibleNodes,
    counts: &DomainCounts,
    expected: u32,
) -> Verdict {
    let (reach, location) = (eligible.pieces(cluster, expected), cluster.columns.location);
    let missing = reach.locations.saturating_sub(counts.distinct(location));
    Verdict {
        needed: missing,
        level: Level::Rack,
        missing,
        available: eligible.count(location),
        needs_recheck: reach.needs_recheck,
    }
}
