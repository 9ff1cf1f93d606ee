//! The native methods of the tests' `strew.robustness.Faults`. Stages are numbered as in
//! [`strew_wire::faults::Stage`].

use std::ffi::c_void;

use jni::sys::{jint, jlong};
use strew_wire::faults::{STAGES, arm, fired};

/// How many stages there are.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_robustness_Faults_stages(_: *mut c_void, _: *mut c_void) -> jint {
    STAGES as jint
}

/// Makes the next pass of a stage panic, and every `period`-th after it. Zero disarms.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_robustness_Faults_arm(
    _: *mut c_void,
    _: *mut c_void,
    stage: jint,
    period: jint,
) {
    arm(stage as usize % STAGES, period as u64);
}

/// How often a stage has panicked.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_robustness_Faults_fired(
    _: *mut c_void,
    _: *mut c_void,
    stage: jint,
) -> jlong {
    fired(stage as usize % STAGES) as jlong
}
