//! The entry points of `strew.internal.bridge.Native`. No panic gets past them.

mod buffer;
#[cfg(feature = "faults")]
mod faults;
mod log_buffer;
mod thread_state;

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::EnvUnowned;
use jni::errors::{Error, ThrowRuntimeExAndDefault};
use jni::objects::{JByteArray, JByteBuffer, JClass, JString};
use jni::sys::{JNI_VERSION_1_8, jint, jlong};
use strew_wire::Fault;
use strew_wire::layout::{ANSWERED, EXPLAIN, FAULT, REFUSED, RETIRED};
use strew_wire::message::Writer;

/// Runs any of Strew's work. After a panic the thread's workspace may be half changed, so the
/// thread gets a new one.
#[inline]
fn guard<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Option<Fault>> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(fault)) => Err(Some(fault)),
        Err(_) => {
            thread_state::reset_context();
            Err(None)
        }
    }
}

/// The status for a failure. The cause of a fault goes to the log buffer, as a panic's already has.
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
    log_buffer::install();
    JNI_VERSION_1_8
}

/// The library's version, which must be the jar's.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_internal_bridge_Loader_version<'j>(
    mut env: EnvUnowned<'j>,
    _class: JClass<'j>,
) -> JString<'j> {
    env.with_env(|env| env.new_string(env!("CARGO_PKG_VERSION")))
        .resolve::<ThrowRuntimeExAndDefault>()
}

/// Creates this thread's state, known by its seed, and returns the buffer for its calls.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_internal_bridge_Native_open<'j>(
    mut env: EnvUnowned<'j>,
    _class: JClass<'j>,
    seed: jlong,
) -> JByteBuffer<'j> {
    env.with_env(|env| {
        // A panic in an earlier try has been reported by its exception.
        log_buffer::hand_over(&mut Writer::default());
        let (start, bytes) = thread_state::open(seed);
        // SAFETY: a buffer's memory is never freed or moved, so it outlives any Java object.
        unsafe { env.new_direct_byte_buffer(start, bytes) }
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

/// Runs one call from the thread's buffer. It takes primitives only and never touches the JVM,
/// which is what keeps the crossing cheap.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_internal_bridge_Native_call(
    _env: *mut c_void,
    _class: *mut c_void,
    call: jint,
    snapshot: jlong,
    seed: jlong,
) -> jlong {
    let call = jlong::from(call);
    log_buffer::explain(call & EXPLAIN != 0);
    guard(|| thread_state::call(seed, call & !EXPLAIN, snapshot))
        .unwrap_or_else(|fault| status(fault.as_ref()))
}

/// Answers one control request.
#[unsafe(no_mangle)]
pub extern "system" fn Java_strew_internal_bridge_Native_send<'j>(
    mut env: EnvUnowned<'j>,
    _class: JClass<'j>,
    kind: jint,
    snapshot: jlong,
    message: JByteArray<'j>,
) -> JByteArray<'j> {
    env.with_env(|env| -> Result<_, Error> {
        let message = env.convert_byte_array(&message)?;
        let outcome = guard(|| {
            thread_state::with_context(|context| {
                strew_wire::answer(kind.into(), snapshot, &message, context)
            })
        });
        let status = outcome.as_ref().map_or_else(|fault| status(fault.as_ref()), |_| ANSWERED);
        let mut answer = Writer::default();
        log_buffer::hand_over(&mut answer);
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
