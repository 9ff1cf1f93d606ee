//! Linker settings.

fn main() {
    // Threads run this library's destructors when they exit, so it must never be unmapped.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
