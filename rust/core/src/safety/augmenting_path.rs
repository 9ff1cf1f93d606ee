//! Makes room for one more piece where hosts lie in two locations.
//!
//! Take one piece to a rack and one to a host, and the nodes `r1-h1`, `r2-h1` and `r1-h2`. With a
//! piece on `r1-h1` no other fits. Swapping it for `r2-h1` frees rack `r1`, which lets `r1-h2` in.
//!
//! This is matroid intersection, of the caps on the tree with the caps on hosts: a set of nodes is
//! as large as both allow unless some chain of swaps grows it, and a shortest chain breaks no cap.

use super::counts::{Cap, DomainCounts};
use crate::topology::NodeRecord;

/// A node that the chain adds.
struct Link<'c> {
    record: &'c NodeRecord,
    /// The index of the piece whose removal lets it into the tree, and the link that removes it.
    after: Option<(usize, usize)>,
}

/// Adds one piece to the counts, if it can, by swapping the pieces that follow the first `settled`.
#[cold]
pub(super) fn add_one<'c>(
    (tree, hosts): (&[Cap], &[Cap]),
    nodes: impl Iterator<Item = &'c NodeRecord>,
    counts: &mut DomainCounts,
    settled: usize,
) -> bool {
    let fits = |caps: &[Cap], record: &NodeRecord, without: Option<usize>| {
        let frees = |cap: &Cap, place: usize| {
            counts.held()[place].domain(cap.column) == record.domain(cap.column)
        };
        caps.iter().all(|cap| cap.admits(counts, record) || without.is_some_and(|p| frees(cap, p)))
    };
    let mut unseen: Vec<_> =
        nodes.filter(|record| record.split_host && !counts.holds(record)).collect();
    let mut places: Vec<_> = (settled..counts.held().len()).collect();
    let mut reach = |links: &mut Vec<Link<'c>>, after: Option<(usize, usize)>| {
        let admitted =
            unseen.extract_if(.., |record| fits(tree, record, after.map(|(place, _)| place)));
        links.extend(admitted.map(|record| Link { record, after }));
    };

    let (mut links, mut last) = (Vec::new(), 0);
    reach(&mut links, None);
    loop {
        let Some(&Link { record, .. }) = links.get(last) else { return false };
        if fits(hosts, record, None) {
            break;
        }
        for place in places.extract_if(.., |place| fits(hosts, record, Some(*place))) {
            reach(&mut links, Some((place, last)));
        }
        last += 1;
    }
    // A removal moves the newest piece into the gap, so no other place changes.
    loop {
        counts.push(links[last].record);
        let Some((place, earlier)) = links[last].after else { return true };
        counts.remove(place);
        last = earlier;
    }
}
