//! Says which checks `cargo test` leaves out, since they need something outside the repository.

use std::env;
use std::io::{self, Write};
use std::path::Path;

/// What is checked, the command, and the file that holds the check.
#[rustfmt::skip]
const CHECKS: [(&str, &str, &str); 7] = [
    ("the DAP schema", "DAP_SCHEMA=debugAdapterProtocol.json cargo test --test dap", "tests/dap/schema.rs"),
    ("busted", "MOONSTEP_BUSTED=/usr/bin/busted cargo test --test dap", "tests/dap/frameworks.rs"),
    ("Lua's test suite", "target/debug/suite path/to/testes", "benches/src/bin/suite.rs"),
    ("Lua 5.4.8", "target/debug/differential path/to/lua target/debug/moonstep", "benches/src/bin/differential"),
    ("VS Code", ".ci/vscode \"$PWD/target/debug/moonstep\"", ".ci/vscode"),
    ("an MCP client", ".ci/mcp target/debug/moonstep", ".ci/mcp"),
    ("a fuzzer", "fuzz/run", "fuzz/run"),
];

#[test]
fn the_checks_that_are_left_out_exist() {
    let mut note = String::from("\nLeft out, since each needs something from outside:\n");
    for (subject, command, file) in CHECKS {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
        assert!(path.exists(), "{file} has moved");
        let variable = command.split_once('=').map(|(name, _)| name);
        if variable.and_then(env::var_os).is_none() {
            note += &format!("  {subject:<18}{command}\n");
        }
    }
    // Written directly, so that the test harness does not hide it.
    io::stderr().write_all(note.as_bytes()).unwrap();
}
