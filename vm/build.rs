//! Picks the dispatch loop.
//!
//! Threaded dispatch needs every handler's last call to become a jump, or the native stack would
//! overflow. Rust does not promise that, so it is used only for the builds listed here.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimized, threaded_dispatch)");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let is_set = |name: &str| env::var_os(name).is_some();

    if setting("OPT_LEVEL") != "0" {
        println!("cargo::rustc-cfg=optimized");
    }
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    let changes_calls = ["opt-level", "instrument", "sanitize", "profile-generate"];
    let makes_sibling_calls = matches!(&*setting("OPT_LEVEL"), "2" | "3")
        && matches!(&*setting("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64")
        && matches!(&*setting("CARGO_CFG_TARGET_OS"), "linux" | "macos")
        && !is_set("CARGO_CFG_DEBUG_ASSERTIONS")
        && !is_set("CARGO_CFG_MIRI")
        && !changes_calls.iter().any(|flag| flags.contains(flag));
    if makes_sibling_calls && !is_set("CARGO_FEATURE_PORTABLE_DISPATCH") {
        println!("cargo::rustc-cfg=threaded_dispatch");
    }
}
