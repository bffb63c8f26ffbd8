//! A breakpoint in a spec is hit with no edit to it, and the tests come out as they do undebugged.

use std::env;

use serde_json::json;

use crate::client::{Client, text};
use crate::steps::shown;
use crate::support::{Outcome, Scratch};

const SPEC: &str = r#"describe("sums", function()
  it("adds", function()
    local sum = 1 + 2
    assert(sum == 3)
  end)
  it("fails", function()
    assert(false)
  end)
end)
"#;

/// Does what makes busted hard to debug: it moves, finds specs, loads them by a relative name into
/// an environment of their own, catches their errors, and exits.
const STAND_IN: &str = r#"
local lfs = require "lfs"
assert(lfs.chdir(arg[2]))
local failures, names = 0, setmetatable({}, { __index = _G })
function names.describe(_, body) body() end
function names.it(name, body)
  local passed, where = xpcall(body, function() return debug.getinfo(3, "l").currentline end)
  print(passed and "ok" or "not ok", name, where)
  failures = failures + (passed and 0 or 1)
end
for name in lfs.dir "spec" do
  if name:find "_spec%.lua$" then assert(loadfile("spec/" .. name, "t", names))() end
end
os.exit(failures, true)
"#;

fn project() -> Scratch {
    // The debugger must not take the one for the other.
    Scratch::new()
        .with("project/spec/sum_spec.lua", SPEC)
        .with("spec/sum_spec.lua", "error('another file')")
}

/// `variables` are for the framework's own modules.
fn debug_spec(scratch: &Scratch, framework: &str, variables: &[(&str, String)]) {
    let arguments = ["-C", "project", "-o", "TAP"];
    let run = |before: &[&str]| {
        let mut command = scratch.command(&[before, &[framework], &arguments].concat());
        Outcome::of(command.envs(variables.iter().cloned()))
    };
    let plain = run(&[]);
    assert_eq!(plain.code, Some(1), "{plain:?}");
    assert_eq!(plain.stdout.matches("not ok").count(), 1, "{plain:?}");

    let mut client = Client::start(scratch);
    client.initialize(json!({}));
    let env: serde_json::Map<_, _> = (variables.iter())
        .map(|(name, value)| ((*name).to_owned(), json!(value)))
        .collect();
    client.ask(
        "launch",
        json!({"program": framework, "args": arguments, "env": env}),
    );
    client.break_at("spec/sum_spec.lua", &[1]);
    client.break_at("project/spec/sum_spec.lua", &[4, 7]);
    client.go();
    assert_eq!(client.stop_at(), "breakpoint 4");
    assert_eq!(
        text(&client.top()["source"]["path"]),
        client.path("project/spec/sum_spec.lua")
    );
    assert_eq!(shown(&client.locals()), ["sum = 3"]);
    assert_eq!(client.step("continue"), 7);
    client.resume("continue");
    assert_eq!(client.exit(), 1);
    assert_eq!(client.output("stdout"), plain.stdout);

    let commands = [".break project/spec/sum_spec.lua:4", ".c", ".locals", ".c"];
    let mut words = vec!["debug"];
    words.extend(commands.into_iter().flat_map(|command| ["-c", command]));
    let prompt = run(&words).stdout;
    for wanted in [
        "stopped at project/spec/sum_spec.lua:4",
        "sum = 3",
        &plain.stdout,
    ] {
        assert!(prompt.contains(wanted), "no {wanted:?} in {prompt}");
    }
}

#[test]
fn a_breakpoint_is_hit_under_a_framework() {
    debug_spec(&project().with("runner.lua", STAND_IN), "runner.lua", &[]);
}

/// `MOONSTEP_BUSTED` is busted's script. If its modules are not on the default path,
/// `MOONSTEP_BUSTED_PATH` is the `LUA_PATH` that finds them.
#[test]
fn a_breakpoint_is_hit_under_busted() {
    let Ok(busted) = env::var("MOONSTEP_BUSTED") else {
        return eprintln!("skipped: MOONSTEP_BUSTED is not set");
    };
    let path = env::var("MOONSTEP_BUSTED_PATH").map(|path| ("LUA_PATH", path));
    debug_spec(&project(), &busted, path.ok().as_slice());
}
