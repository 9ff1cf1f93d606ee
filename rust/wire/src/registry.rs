//! The snapshots that Java may name. It holds an id, never a pointer, and no id is used twice.
//!
//! A call comes here only when its thread's last snapshot has been replaced, and the lock is held
//! for one step on a map.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use strew_core::Cluster;

use crate::Fault;

static SNAPSHOTS: RwLock<BTreeMap<i64, Arc<Cluster>>> = RwLock::new(BTreeMap::new());
static NEXT_ID: AtomicI64 = AtomicI64::new(1);

pub(crate) fn add(cluster: Arc<Cluster>) -> i64 {
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    SNAPSHOTS.write().unwrap_or_else(PoisonError::into_inner).insert(id, cluster);
    id
}

pub(crate) fn remove(id: i64) {
    let removed = SNAPSHOTS.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
    // Freeing a large cluster takes a while, so it comes after the lock's release.
    drop(removed);
}

#[cold]
pub(crate) fn find(id: i64) -> Result<Arc<Cluster>, Fault> {
    SNAPSHOTS.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned().ok_or(Fault::Retired)
}
