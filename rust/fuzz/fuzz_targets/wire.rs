//! The decoder of calls and letters, and the engine behind it.

#![no_main]

#[path = "../../wire/tests/fuzzing/wire/mod.rs"]
mod wire;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = wire::check(input);
});
