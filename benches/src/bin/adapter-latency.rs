//! Times the debug adapter as an editor sees it: through the protocol, on the real binary.
//!
//! ```text
//! cargo build --release && target/release/adapter-latency [MOONSTEP]
//! ```
//!
//! `MOONSTEP` is by default the binary beside this one. It fails if a median is over its limit.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use moonstep_benches::client::Client;
use moonstep_benches::latency::{report, timed};
use serde_json::json;
use tempfile::TempDir;

const SAMPLES: usize = 101;

/// The entries that VS Code asks for at a time.
const PAGE: usize = 100;

/// How long a program runs before each pause, which is enough for a flood to fill every pipe.
const RUN_TIME: Duration = Duration::from_millis(20);

const ORDERS: &str = "local function price(order, rates)
  local total, names = 0, {}
  while true do
    local item = order.items[#names % 3 + 1]
    total = total + item.count * rates[item.name]
    names[#names + 1] = item.name
  end
end
local items = {{name = 'tea', count = 2}, {name = 'jam', count = 1}, {name = 'rye', count = 4}}
price({id = 7, items = items}, {tea = 3.5, jam = 4, rye = 2.25})";

struct Bench {
    moonstep: PathBuf,
    folder: TempDir,
}

impl Bench {
    fn script(&self, source: &str) -> Result<PathBuf> {
        let path = self.folder.path().join("main.lua");
        fs::write(&path, source)?;
        Ok(path)
    }

    /// From starting the adapter's process to the `stopped` event.
    fn launch(&self) -> Result<Vec<Duration>> {
        let script = self.script(ORDERS)?;
        let sample = |_| {
            let start = Instant::now();
            let mut client = Client::launch(&self.moonstep, &script, &[2])?;
            client.wait_for("stopped")?;
            Ok(start.elapsed())
        };
        (0..SAMPLES).map(sample).collect()
    }

    fn step(&self) -> Result<Vec<Duration>> {
        let mut client = Client::launch(&self.moonstep, &self.script(ORDERS)?, &[2])?;
        client.wait_for("stopped")?;
        let mut step = || {
            client.stop_after("next")?;
            ensure!(client.locals()?[0]["name"] == "order", "the step is lost");
            Ok(())
        };
        (0..SAMPLES).map(|_| timed(&mut step)).collect()
    }

    /// Pages from all over a table whose million keys are `key`, an expression of `i`.
    fn page(&self, key: &str) -> Result<Vec<Duration>> {
        let source = format!("local t = {{}} for i = 1, 1000000 do t[{key}] = i end\nreturn t");
        let mut client = Client::launch(&self.moonstep, &self.script(&source)?, &[2])?;
        client.wait_for("stopped")?;
        let reference = client.locals()?[0]["variablesReference"].take();
        let mut page = |start: usize| {
            let arguments = json!({
                "variablesReference": reference, "filter": "indexed", "start": start, "count": PAGE,
            });
            let last = client.ask("variables", arguments)?["variables"][PAGE - 1]["value"].take();
            let expected = (start + PAGE).to_string();
            ensure!(last == expected, "a page ends in {last}");
            Ok(())
        };
        let starts = (0..SAMPLES).map(|sample| sample * (1_000_000 - PAGE) / (SAMPLES - 1));
        starts.map(|start| timed(|| page(start))).collect()
    }

    /// From sending `pause` to the `stopped` event, behind all the output that is under way.
    fn pause(&self, source: &str) -> Result<Vec<Duration>> {
        let mut client = Client::launch(&self.moonstep, &self.script(source)?, &[])?;
        let sample = |_| {
            thread::sleep(RUN_TIME);
            let time = timed(|| client.stop_after("pause"))?;
            client.ask("continue", json!({"threadId": 1}))?;
            Ok(time)
        };
        (0..SAMPLES).map(sample).collect()
    }
}

fn main() -> Result<()> {
    let beside = env::current_exe()?.with_file_name("moonstep");
    let bench = Bench {
        moonstep: env::args_os().nth(1).map_or(beside, PathBuf::from),
        folder: TempDir::new().context("cannot make a scratch folder")?,
    };
    let long_lines = "local line = ('x'):rep(10000) while true do print(line) end";
    let cases = [
        ("launch to first stop", 20.0, bench.launch()?),
        ("step, stackTrace, scopes, variables", 2.0, bench.step()?),
        ("page of a million items", 5.0, bench.page("i")?),
        ("page of a million fields", 5.0, bench.page("'k' .. i")?),
        ("pause in a loop", 50.0, bench.pause("while true do end")?),
        (
            "pause in a flood",
            50.0,
            bench.pause("while true do print(0) end")?,
        ),
        (
            "pause in a flood of long lines",
            50.0,
            bench.pause(long_lines)?,
        ),
    ];
    report(cases)
}
