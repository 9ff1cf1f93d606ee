//! Misuses JNI in a way that `-Xcheck:jni` only warns about.

use jni_sys::{JNIEnv, jclass};

/// Makes a JNI call while the exception from the one before is still pending.
///
/// # Safety
///
/// Only a JVM may call this, with the environment of the current thread.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_strew_jnicheck_MisuseTest_ignoreAnException(
    env: *mut JNIEnv,
    _class: jclass,
) {
    for _ in 0..2 {
        // SAFETY: the JVM passes a valid environment, and the name ends in NUL.
        unsafe { ((**env).v1_1.FindClass)(env, c"no/such/Class".as_ptr()) };
    }
}
