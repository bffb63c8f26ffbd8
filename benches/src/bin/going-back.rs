//! Times steps back at the end of a long run, through the REPL and through the debug adapter.
//!
//! ```text
//! going-back MOONSTEP MEGABYTES SECONDS [repl|dap]
//! ```
//!
//! The script keeps a heap of that size, changes all parts of it for that long, and then stops.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use moonstep_benches::client::Client;
use moonstep_benches::{exit_code, table};
use tempfile::TempDir;

const STEPS: usize = 200;

/// It leaves its peak memory, in KiB, in a file beside it.
const SCRIPT: &str = "local accounts = {}
local function open(id) return { id = id, name = 'account ' .. id, sum = 0, moves = { id } } end
local function deposit(account, amount)
  account.sum = account.sum + amount
  account.moves = { amount, account.sum }
end
while collectgarbage('count') < MEGABYTES * 1024 do
  for _ = 1, 10000 do accounts[#accounts + 1] = open(#accounts + 1) end
  collectgarbage()
end
local started = os.clock()
repeat
  for round = 1, 10000 do
    local id = math.random(#accounts)
    if round % 16 == 0 then accounts[id] = open(id) end
    deposit(accounts[id], round)
  end
until os.clock() - started >= SECONDS
io.open(arg[0] .. '.peak', 'w'):write(io.open('/proc/self/status'):read('a'):match('VmHWM:%s*(%d+)')):close()
return";

fn last_line() -> u32 {
    SCRIPT.lines().count() as u32
}

fn time_steps(mut step: impl FnMut() -> Result<()>) -> Result<Vec<Duration>> {
    let timed = |_| {
        let start = Instant::now();
        step().map(|()| start.elapsed())
    };
    (0..STEPS).map(timed).collect()
}

fn in_repl(moonstep: &Path, script: &Path) -> Result<Vec<Duration>> {
    let mut repl = Command::new(moonstep)
        .args(["debug", "-c", &format!(".break {}", last_line())])
        .arg(script)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut input = repl.stdin.take().context("it has no input")?;
    let output = BufReader::new(repl.stdout.take().context("it has no output")?);
    let mut stops = (output.lines().map_while(Result::ok))
        .filter(|line| line.starts_with("stopped at "))
        .skip(1);
    let mut stop_after = |command: &str| {
        writeln!(input, "{command}")?;
        stops.next().context("the REPL has gone")
    };
    stop_after(".continue")?;
    let times = time_steps(|| {
        let stop = stop_after(".back")?;
        ensure!(stop.contains("past"), "it did not go back: {stop}");
        Ok(())
    });
    drop(input);
    repl.wait()?;
    times
}

fn in_adapter(moonstep: &Path, script: &Path) -> Result<Vec<Duration>> {
    let mut client = Client::launch(moonstep, script, &[last_line()])?;
    client.wait_for("stopped")?;
    time_steps(|| client.stop_after("stepBack"))
}

fn measure() -> Result<()> {
    let words: Vec<String> = env::args().skip(1).collect();
    let [moonstep, megabytes, seconds, chosen @ ..] = &words[..] else {
        bail!("usage: going-back MOONSTEP MEGABYTES SECONDS [repl|dap]");
    };
    let folder = TempDir::new()?;
    let script = folder.path().join("main.lua");
    let text = SCRIPT
        .replace("MEGABYTES", &megabytes.parse::<u32>()?.to_string())
        .replace("SECONDS", &seconds.parse::<u32>()?.to_string());
    fs::write(&script, text)?;

    type Interface = fn(&Path, &Path) -> Result<Vec<Duration>>;
    let mut rows = Vec::new();
    for (name, interface) in [("repl", in_repl as Interface), ("dap", in_adapter)] {
        if chosen.iter().any(|word| word != name) {
            continue;
        }
        let mut times = interface(Path::new(moonstep), &script)?;
        let first = times[0];
        times.sort();
        let peak: u64 = fs::read_to_string(folder.path().join("main.lua.peak"))?.parse()?;
        let figures = [first, times[STEPS / 2], times[STEPS - 1]]
            .map(|time| format!("{:.1}", time.as_secs_f64() * 1000.0));
        rows.push([&[name.into()], &figures[..], &[(peak >> 10).to_string()]].concat());
    }
    ensure!(!rows.is_empty(), "the interface is 'repl' or 'dap'");
    let header = ["", "first, ms", "median, ms", "worst, ms", "peak, MiB"];
    println!("{}", table(header.map(String::from).into(), rows));
    Ok(())
}

fn main() -> ExitCode {
    exit_code("going-back", measure())
}
