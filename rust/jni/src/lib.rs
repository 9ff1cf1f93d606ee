//! The entry points of `strew.internal.Native`. No panic gets past them.

mod buffer;
#[cfg(feature = "faults")]
mod faults;
mod journal;
mod seat;

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::EnvUnowned;
use jni::errors::{Error, ThrowRuntimeExAndDefault};
use jni::objects::{JByteArray, JByteBuffer, JClass, JString};
use jni::sys::{JNI_VERSION_1_8, jint, jlong};
use strew_wire::Fault;
use strew_wire::layout::{ANSWERED, EXPLAIN, FAULT, REFUSED, RETIRED};
use strew_wire::letter::Writer;

/// Runs any of Strew's work. After a panic the thread's workspace may be half changed, so the
/// thread gets a new one.
#[inline]
fn guard<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Option<Fault>> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(fault)) => Err(Some(fault)),
        Err(_) => {
            seat::clear_desk();
            Err(None)
        }
    }
}

/// The status for a failure. The cause of a fault goes to the journal, as a panic's already has.
#[cold]
fn status(fault: Option<&Fault>) -> jlong {
    match fault {
        Some(Fault::Retired) => RETIRED,
        Some(Fault::Refused(_)) => REFUSED,
        Some(fault) => {
            log::error!("{fault}");
            FAULT
        }
        None => FAULT,
    }
}

/// Called by the JVM when it links the library.
#[unsafe(no_mangle)]
pub extern "system" fn JNI_OnLoad(_vm: *mut c_void, _reserved: *mut c_void) -> jint {
    journal::install();
    JNI_VERSION_1_8
}

/// The library's version, which must be the jar's.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_internal_Loader_version<'j>(
    mut env: EnvUnowned<'j>,
    _class: JClass<'j>,
) -> JString<'j> {
    env.with_env(|env| env.new_string(env!("CARGO_PKG_VERSION")))
        .resolve::<ThrowRuntimeExAndDefault>()
}

/// Gives this thread a desk, known by its seed, and returns the buffer for its calls.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_internal_Native_open<'j>(
    mut env: EnvUnowned<'j>,
    _class: JClass<'j>,
    seed: jlong,
) -> JByteBuffer<'j> {
    env.with_env(|env| {
        // A panic in an earlier try has been reported by its exception.
        journal::hand_over(&mut Writer::default());
        let (start, bytes) = seat::open(seed);
        // SAFETY: a buffer's memory is never freed or moved, so it outlives any Java object.
        unsafe { env.new_direct_byte_buffer(start, bytes) }
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

/// Runs one call from the thread's buffer. It takes primitives only and never touches the JVM,
/// which is what keeps the crossing cheap.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_internal_Native_call(
    _env: *mut c_void,
    _class: *mut c_void,
    call: jint,
    mirror: jlong,
    seed: jlong,
) -> jlong {
    let call = jlong::from(call);
    journal::explain(call & EXPLAIN != 0);
    guard(|| seat::call(seed, call & !EXPLAIN, mirror))
        .unwrap_or_else(|fault| status(fault.as_ref()))
}

/// Answers one letter.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_internal_Native_send<'j>(
    mut env: EnvUnowned<'j>,
    _class: JClass<'j>,
    subject: jint,
    mirror: jlong,
    letter: JByteArray<'j>,
) -> JByteArray<'j> {
    env.with_env(|env| -> Result<_, Error> {
        let letter = env.convert_byte_array(&letter)?;
        let outcome = guard(|| {
            seat::with_desk(|desk| strew_wire::answer(subject.into(), mirror, &letter, desk))
        });
        let status = outcome.as_ref().map_or_else(|fault| status(fault.as_ref()), |_| ANSWERED);
        let mut answer = Writer::default();
        journal::hand_over(&mut answer);
        answer.number(status);
        match outcome {
            Ok(reply) => answer.0.extend(reply.0),
            Err(Some(Fault::Refused(cause))) => _ = answer.text(&cause),
            Err(_) => {}
        }
        env.byte_array_from_slice(&answer.0)
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}
