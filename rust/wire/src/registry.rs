//! The live mirrors. Java holds an id, never a pointer, and an id is never used twice.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use arc_swap::ArcSwap;
use once_cell::sync::Lazy;
use strew_core::Cluster;

use crate::Fault;

static MIRRORS: Lazy<ArcSwap<BTreeMap<i64, Arc<Cluster>>>> = Lazy::new(ArcSwap::default);
static NEXT_ID: AtomicI64 = AtomicI64::new(1);

pub(crate) fn add(cluster: Arc<Cluster>) -> i64 {
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    change(|mirrors| mirrors.insert(id, Arc::clone(&cluster)));
    id
}

pub(crate) fn remove(id: i64) {
    change(|mirrors| mirrors.remove(&id));
}

#[cold]
pub(crate) fn find(id: i64) -> Result<Arc<Cluster>, Fault> {
    MIRRORS.load().get(&id).cloned().ok_or(Fault::Retired)
}

fn change<T>(edit: impl Fn(&mut BTreeMap<i64, Arc<Cluster>>) -> T) {
    MIRRORS.rcu(|mirrors| {
        let mut mirrors = BTreeMap::clone(mirrors);
        edit(&mut mirrors);
        mirrors
    });
}
