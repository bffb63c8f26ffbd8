//! Gives the command on Windows the main stack that it has on Linux. The default is too small for
//! the deepest nesting that a script is allowed.

use std::env;

const STACK_SIZE: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=repl/build.rs");
    let setting = |name| env::var(name).unwrap_or_default();
    match (
        &*setting("CARGO_CFG_TARGET_OS"),
        &*setting("CARGO_CFG_TARGET_ENV"),
    ) {
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{STACK_SIZE}"),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_SIZE}"),
        _ => {}
    }
}
