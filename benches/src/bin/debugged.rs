//! Times a whole program under the REPL and under the debug adapter, against its plain run.
//!
//! ```text
//! debugged MOONSTEP ROUNDS SCRIPT [ARGS]
//! debugged --adapter MOONSTEP SCRIPT [ARGS]
//! ```
//!
//! A run counts only if it stops at what was armed, which comes after all of the script. The second
//! form only runs the script once through the adapter, as an interpreter for `compare`.

use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use moonstep_benches::client::Client;
use moonstep_benches::{exit_code, table};
use serde_json::json;
use tempfile::TempDir;

/// Runs the script that the file `words` names, and writes its CPU time to the file `time`.
const WRAPPER: &str = "local other, folder, words = { x = 0 }, arg[0]:match('.*/'), {}
for word in io.lines(folder .. 'words') do words[#words + 1] = word end
arg = table.move(words, 1, #words, 0, {})
assert(loadfile(arg[0]))(table.unpack(arg))
other.x = 1
io.open(folder .. 'time', 'w'):write(os.clock()):close()";
/// The wrapper's line that runs the script.
const RUN: u32 = 4;
const AFTER: u32 = RUN + 1;

#[derive(Clone, Copy)]
enum Case {
    Breakpoint,
    Watch,
    Step,
}

const CASES: [(&str, Case); 3] = [
    ("a breakpoint that is not hit", Case::Breakpoint),
    ("a watch on another table", Case::Watch),
    ("a step over the whole run", Case::Step),
];

struct Bench {
    moonstep: PathBuf,
    folder: TempDir,
}

impl Bench {
    fn wrapper(&self) -> PathBuf {
        self.folder.path().join("main.lua")
    }

    fn take_time(&self) -> Result<f64> {
        let path = self.folder.path().join("time");
        let time = fs::read_to_string(&path).context("the script did not run to its end")?;
        fs::remove_file(path)?;
        Ok(time.parse()?)
    }

    fn output_of(&self, options: &[&str]) -> Result<String> {
        let mut command = Command::new(&self.moonstep);
        command
            .args(options)
            .arg(self.wrapper())
            .stdin(Stdio::null());
        let output = command.stderr(Stdio::inherit()).output()?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn plain(&self) -> Result<f64> {
        self.output_of(&[])?;
        self.take_time()
    }

    fn in_repl(&self, case: Case, is_recorded: bool) -> Result<f64> {
        let (until, after) = (format!(".until {RUN}"), format!(".break {AFTER}"));
        let commands = match case {
            Case::Breakpoint => vec![&*after, ".continue"],
            Case::Watch => vec![&*until, ".watch other.x", ".continue"],
            Case::Step => vec![&*until, ".next"],
        };
        let commands = commands.into_iter().chain([".continue"]);
        let options: Vec<_> = ["debug"]
            .into_iter()
            .chain((!is_recorded).then_some("--no-history"))
            .chain(commands.flat_map(|command| ["-c", command]))
            .collect();
        let output = self.output_of(&options)?;
        ensure!(
            output.contains(&format!("main.lua:{AFTER} in")),
            "the REPL did not stop after the script"
        );
        self.take_time()
    }

    fn in_adapter(&self, case: Case, is_recorded: bool) -> Result<f64> {
        let arguments = if is_recorded {
            json!({})
        } else {
            json!({"historyMegabytes": 0})
        };
        let mut client = Client::launch_with(&self.moonstep, &self.wrapper(), arguments, &[RUN])?;
        client.wait_for("stopped")?;
        let movement = match case {
            Case::Breakpoint => {
                let source = json!({"path": self.wrapper()});
                client.ask(
                    "setBreakpoints",
                    json!({"source": source, "lines": [AFTER]}),
                )?;
                "continue"
            }
            Case::Watch => {
                let other = &client.locals()?[0]["variablesReference"];
                let field = client.ask(
                    "dataBreakpointInfo",
                    json!({"variablesReference": other, "name": "x"}),
                )?;
                client.ask(
                    "setDataBreakpoints",
                    json!({"breakpoints": [{"dataId": field["dataId"]}]}),
                )?;
                "continue"
            }
            Case::Step => "next",
        };
        client.stop_after(movement)?;
        client.ask("continue", json!({"threadId": 1}))?;
        client.wait_for("exited")?;
        self.take_time()
    }
}

fn measure() -> Result<()> {
    let words: Vec<String> = env::args().skip(1).collect();
    if let [flag, moonstep, script, arguments @ ..] = &words[..]
        && flag == "--adapter"
    {
        let arguments = json!({"args": arguments});
        let mut client = Client::launch_with(moonstep.as_ref(), script.as_ref(), arguments, &[])?;
        let code = &client.wait_for("exited")?["exitCode"];
        ensure!(code == 0, "the script exited with {code}");
        return Ok(());
    }
    let [moonstep, rounds, _, ..] = &words[..] else {
        bail!("usage: debugged MOONSTEP ROUNDS SCRIPT [ARGS]");
    };
    let bench = Bench {
        moonstep: moonstep.into(),
        folder: TempDir::new()?,
    };
    fs::write(bench.wrapper(), WRAPPER)?;
    fs::write(bench.folder.path().join("words"), words[2..].join("\n"))?;
    let (mut plain, mut best) = (f64::INFINITY, [[[f64::INFINITY; 2]; 2]; CASES.len()]);
    for _ in 0..rounds.parse::<std::num::NonZeroU32>()?.get() {
        plain = plain.min(bench.plain()?);
        for (times, (_, case)) in best.iter_mut().zip(CASES) {
            for ([repl, adapter], is_recorded) in times.iter_mut().zip([false, true]) {
                *repl = repl.min(bench.in_repl(case, is_recorded)?);
                *adapter = adapter.min(bench.in_adapter(case, is_recorded)?);
            }
        }
    }
    let rows = CASES.iter().zip(best).map(|((name, _), times)| {
        let ratios = times
            .into_iter()
            .flatten()
            .map(|time| format!("{:.3}", time / plain));
        [name.to_string()].into_iter().chain(ratios).collect()
    });
    let header = [
        format!("against {:.0} ms", plain * 1000.0),
        "REPL".into(),
        "DAP".into(),
        "REPL, recorded".into(),
        "DAP, recorded".into(),
    ];
    println!("{}", table(header.into(), rows.collect()));
    Ok(())
}

fn main() -> ExitCode {
    exit_code("debugged", measure())
}
