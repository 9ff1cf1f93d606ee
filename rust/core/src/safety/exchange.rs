//! Makes room for one more piece where hosts lie in two locations.
//!
//! The caps on the tree and the caps on hosts are each a matroid, so a set of nodes is as large as
//! both allow unless some chain of swaps grows it, and a shortest chain breaks no cap.

use super::{Cap, Tally};
use crate::Site;

/// A node that the chain adds.
struct Link<'c> {
    site: &'c Site,
    /// The place in the tally whose removal lets it into the tree, and the link that removes it.
    after: Option<(usize, usize)>,
}

/// Grows the tally by one, if it can, by swapping the sites that follow the first `settled`.
#[cold]
pub(super) fn add_one<'c>(
    (tree, hosts): (&[Cap], &[Cap]),
    nodes: impl Iterator<Item = &'c Site>,
    tally: &mut Tally,
    settled: usize,
) -> bool {
    let fits = |caps: &[Cap], site: &Site, without: Option<usize>| {
        let frees = |cap: &Cap, place: usize| {
            tally.held()[place].domain(cap.column) == site.domain(cap.column)
        };
        caps.iter().all(|cap| cap.admits(tally, site) || without.is_some_and(|p| frees(cap, p)))
    };
    let mut unseen: Vec<_> = nodes.filter(|site| site.split_host && !tally.holds(site)).collect();
    let mut places: Vec<_> = (settled..tally.held().len()).collect();
    let mut reach = |links: &mut Vec<Link<'c>>, after: Option<(usize, usize)>| {
        let admitted =
            unseen.extract_if(.., |site| fits(tree, site, after.map(|(place, _)| place)));
        links.extend(admitted.map(|site| Link { site, after }));
    };

    let (mut links, mut last) = (Vec::new(), 0);
    reach(&mut links, None);
    loop {
        let Some(&Link { site, .. }) = links.get(last) else { return false };
        if fits(hosts, site, None) {
            break;
        }
        for place in places.extract_if(.., |place| fits(hosts, site, Some(*place))) {
            reach(&mut links, Some((place, last)));
        }
        last += 1;
    }
    // A removal moves the newest site into the gap, so no other place changes.
    loop {
        tally.push(links[last].site);
        let Some((place, earlier)) = links[last].after else { return true };
        tally.remove(place);
        last = earlier;
    }
}
