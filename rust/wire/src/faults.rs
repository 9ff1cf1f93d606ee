//! Panics on purpose, for tests. Without the `faults` feature none of it leaves any code.

#[cfg(all(feature = "faults", not(debug_assertions)))]
compile_error!("the faults feature is for tests only");

/// A point that a call or a control request passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Stage {
    Open,
    Choose,
    Planned,
    Resume,
    Learned,
    Finished,
    Verify,
    Verified,
    Trim,
    Trimmed,
    Move,
    ReadRoom,
    Scan,
    Plan,
    Configure,
    Build,
    Locate,
    Introduce,
    Compare,
    Advise,
}

/// Passes a stage.
#[cfg(not(feature = "faults"))]
#[inline(always)]
pub fn reach(_: Stage) {}

#[cfg(feature = "faults")]
pub use armed::{STAGES, arm, fired, reach};

#[cfg(feature = "faults")]
mod armed {
    use std::sync::atomic::AtomicU64;
    use std::sync::atomic::Ordering::SeqCst;

    use super::Stage;

    /// How many stages there are.
    pub const STAGES: usize = Stage::Advise as usize + 1;

    static PERIODS: [AtomicU64; STAGES] = [const { AtomicU64::new(0) }; STAGES];
    static PASSES: [AtomicU64; STAGES] = [const { AtomicU64::new(0) }; STAGES];
    static FIRED: [AtomicU64; STAGES] = [const { AtomicU64::new(0) }; STAGES];

    /// Makes the next pass of a stage panic, and every `period`-th after it. Zero disarms.
    pub fn arm(stage: usize, period: u64) {
        PASSES[stage].store(0, SeqCst);
        PERIODS[stage].store(period, SeqCst);
    }

    /// How often a stage has panicked.
    pub fn fired(stage: usize) -> u64 {
        FIRED[stage].load(SeqCst)
    }

    /// Passes a stage, or panics.
    pub fn reach(stage: Stage) {
        let period = PERIODS[stage as usize].load(SeqCst);
        if PASSES[stage as usize].fetch_add(1, SeqCst).checked_rem(period) == Some(0) {
            FIRED[stage as usize].fetch_add(1, SeqCst);
            panic!("injected at {stage:?}");
        }
    }
}
