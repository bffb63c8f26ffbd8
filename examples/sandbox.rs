//! Runs untrusted scripts: no files or processes, and bounded memory, work and time.
//!
//! ```sh
//! cargo run --example sandbox                   # some well-behaved scripts, and some not
//! cargo run --example sandbox -- 'return 6 * 7'
//! ```

use std::time::Duration;

use moonstep_vm::host::SystemHost;
use moonstep_vm::{Lua, LuaOptions, MultiValue, Result, StdLib};

const SAMPLES: [&str; 7] = [
    "return 6 * 7, ('ab'):rep(2)",
    "return io.open('notes.txt')",
    "os.exit(1)",
    "while true do pcall(function() while true do end end) end",
    "local text = 'x' while true do text = text .. text end",
    "return ('a'):rep(40):find(('a*'):rep(40) .. 'b')",
    "local function dive() return 1 + dive() end return dive()",
];

/// Each script gets a state of its own, so none can see or change what another does.
fn run_untrusted(script: &str) -> Result<String> {
    let host = SystemHost::new().with_empty_stdin();
    let lua = Lua::new_with(StdLib::SANDBOX, LuaOptions::new().host(host))?;
    lua.set_memory_limit(64 << 20)?;
    lua.set_fuel(10_000_000)?;
    lua.set_timeout(Duration::from_secs(1))?;

    let results: MultiValue = lua.load(script).set_name("=script").eval()?;
    // `__tostring` is the script's code too, and so are the finalizers that run as `lua` is dropped.
    // The limits still hold for both.
    let texts: Result<Vec<_>> = results.iter().map(|value| lua.to_string(value)).collect();
    Ok(texts?.join(", "))
}

fn main() {
    let mut scripts: Vec<String> = std::env::args().skip(1).collect();
    if scripts.is_empty() {
        scripts.extend(SAMPLES.map(String::from));
    }
    for script in scripts {
        match run_untrusted(&script) {
            Ok(results) => println!("{script}\n  gave {results}"),
            Err(error) => println!("{script}\n  failed: {}", error.message()),
        }
    }
}
