//! The snapshots that Java may name. It holds an id, never a pointer, and no id is used twice.
//!
//! A call comes here only when its thread's last snapshot has been replaced, and the lock is held
//! for one step on a map.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use strew_core::{Cluster, NodeRecord, NodeSpec, UnmirroredNodes};

use crate::Fault;

static SNAPSHOTS: RwLock<BTreeMap<i64, Arc<Snapshot>>> = RwLock::new(BTreeMap::new());
/// Those that some thread still held when they were retired. Freeing one takes as long as a few
/// hundred calls, so it is left to the next thread that retires one.
static RETIRED: Mutex<Vec<Arc<Snapshot>>> = Mutex::new(Vec::new());
static NEXT_ID: AtomicI64 = AtomicI64::new(1);

/// A cluster, and the other nodes that calls on it have named. Their ids follow the cluster's.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub cluster: Cluster,
    unmirrored: Mutex<(UnmirroredNodes, Vec<NodeRecord>)>,
    /// How many of those there are, so that a call need not take the lock to see that none is new.
    introduced: AtomicUsize,
}

impl Snapshot {
    /// Adds nodes, and returns the first one's id.
    pub fn introduce(&self, nodes: &[NodeSpec<'_>]) -> usize {
        let (domains, records) =
            &mut *self.unmirrored.lock().unwrap_or_else(PoisonError::into_inner);
        let first = self.cluster.len() + records.len();
        records.extend(nodes.iter().map(|node| domains.record(&self.cluster, node)));
        self.introduced.store(records.len(), Ordering::Release);
        first
    }

    /// Brings one thread's copy of their records up to date.
    #[inline]
    pub fn copy_unmirrored(&self, copy: &mut Vec<NodeRecord>) {
        if copy.len() < self.introduced.load(Ordering::Acquire) {
            let (_, records) = &*self.unmirrored.lock().unwrap_or_else(PoisonError::into_inner);
            copy.extend_from_slice(&records[copy.len()..]);
        }
    }
}

pub(crate) fn add(cluster: Cluster) -> i64 {
    let unmirrored = Mutex::new((cluster.unmirrored(), Vec::new()));
    let snapshot = Arc::new(Snapshot { cluster, unmirrored, introduced: AtomicUsize::new(0) });
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    SNAPSHOTS.write().unwrap_or_else(PoisonError::into_inner).insert(id, snapshot);
    id
}

pub(crate) fn remove(id: i64) {
    let removed = SNAPSHOTS.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
    let mut retired = RETIRED.lock().unwrap_or_else(PoisonError::into_inner);
    retired.extend(removed);
    retired.retain(|snapshot| Arc::strong_count(snapshot) > 1);
}

#[cold]
pub(crate) fn find(id: i64) -> Result<Arc<Snapshot>, Fault> {
    SNAPSHOTS.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned().ok_or(Fault::Retired)
}
