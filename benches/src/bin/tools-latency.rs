//! Times sweeps and the agent tools as a client sees them: through the protocol, on the real binary.
//!
//! ```text
//! cargo build --release && target/release/tools-latency [MOONSTEP]
//! ```
//!
//! `MOONSTEP` is by default the binary beside this one. It fails if a median is over its limit.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use moonstep_benches::latency::{report, timed};
use serde_json::{Value, json};
use tempfile::TempDir;

const STOCKROOM: &str = include_str!("../../../examples/stockroom.lua");

/// A million changes to a field and a million items, and then an error 10,000 calls deep.
const LARGE: &str = "local list, tally = {}, {}
for i = 1, 1000000 do list[i] = i tally.count = i end
local function dive(n) if n == 0 then error(#list + tally.count) end dive(n - 1) end
dive(10000)";

const SESSION: &str = "debug_session";
const CONTROL: &str = "debug_control";
const INSPECT: &str = "debug_inspect";

struct Client {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    sent: u64,
}

impl Client {
    fn start(moonstep: &Path, project: &Path) -> Result<Self> {
        let mut command = Command::new(moonstep);
        command.arg("mcp").current_dir(project);
        let server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut server = server.with_context(|| format!("cannot start {}", moonstep.display()))?;
        let lines = BufReader::new(server.stdout.take().context("it has no output")?).lines();
        let mut client = Self {
            server,
            lines,
            sent: 0,
        };
        let name = json!({"name": "tools-latency", "version": "1"});
        let greeting =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": name});
        client.ask("initialize", &greeting)?;
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    fn send(&self, message: Value) -> Result<()> {
        let mut input = self.server.stdin.as_ref().context("it has no input")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    fn ask(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.sent += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}))?;
        Ok(self.lines.next().context("the server has gone")??.parse()?)
    }

    /// Makes a call some times over. Each answer's summary must have the `expected` words.
    fn time(
        &mut self,
        count: usize,
        tool: &str,
        arguments: Value,
        expected: &str,
    ) -> Result<Vec<Duration>> {
        let params = json!({"name": tool, "arguments": arguments});
        let mut call = || {
            let response = self.ask("tools/call", &params)?;
            let summary = response["result"]["structuredContent"]["summary"].to_string();
            ensure!(summary.contains(expected), "{arguments} gave {summary}");
            Ok(())
        };
        (0..count).map(|_| timed(&mut call)).collect()
    }
}

fn main() -> Result<()> {
    let beside = env::current_exe()?.with_file_name("moonstep");
    let moonstep = std::path::absolute(env::args_os().nth(1).map_or(beside, PathBuf::from))?;
    let project = TempDir::new().context("cannot make a scratch folder")?;
    fs::write(project.path().join("small.lua"), STOCKROOM)?;
    fs::write(project.path().join("large.lua"), LARGE)?;
    let mut client = Client::start(&moonstep, project.path())?;

    let sweep = |count: usize| {
        let inputs: Vec<_> = (0..count)
            .map(|n| [n % 5 + 1, n % 7 + 1, n % 3 + 1])
            .collect();
        json!({"action": "sweep", "program": "small.lua", "inputs": inputs, "journal": "Shelf.count"})
    };
    let small = json!({"action": "launch", "program": "small.lua", "args": vec![1; 100]});
    let large =
        json!({"action": "launch", "program": "large.lua", "run": "toEnd", "journal": "count"});
    let page = json!({"action": "variables", "expression": "list", "start": 999_000});
    let action = |name: &str| json!({"action": name});
    let cases = [
        (
            "sweep of 100 short inputs",
            1000.0,
            11,
            SESSION,
            sweep(100),
            "small.lua:18",
        ),
        (
            "sweep of 1,000",
            10_000.0,
            3,
            SESSION,
            sweep(1000),
            "small.lua:18",
        ),
        (
            "launch to the first stop",
            20.0,
            51,
            SESSION,
            small,
            "entry",
        ),
        ("step", 2.0, 101, CONTROL, action("step"), "stopped at"),
        ("back", 20.0, 21, CONTROL, action("back"), "in the past"),
        (
            "variables",
            2.0,
            101,
            INSPECT,
            action("variables"),
            "variables",
        ),
        (
            "a million changes, to the end",
            2000.0,
            5,
            SESSION,
            large,
            "changes 1000000",
        ),
        (
            "leadingTo in their journal",
            100.0,
            21,
            INSPECT,
            action("leadingTo"),
            "-> 1000000",
        ),
        (
            "stack of 10,000 frames",
            20.0,
            21,
            INSPECT,
            action("stack"),
            "frames",
        ),
        (
            "page of a million items",
            5.0,
            101,
            INSPECT,
            page,
            "of 1000000",
        ),
    ];
    let timed = cases
        .into_iter()
        .map(|(name, limit, count, tool, arguments, expected)| {
            Ok((name, limit, client.time(count, tool, arguments, expected)?))
        });
    let timed: Result<Vec<_>> = timed.collect();
    client.server.wait()?;
    report(timed?)
}
