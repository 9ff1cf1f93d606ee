//! The host map's parser.

#![no_main]

#[path = "../../wire/tests/fuzzing/host_map.rs"]
mod host_map;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    _ = host_map::check(file);
});
