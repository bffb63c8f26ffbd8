//! Runs `compare`, with the shell standing in for the interpreters.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    /// Standard output on success, and the error otherwise.
    fn compare(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_compare"));
        let output = command
            .args(arguments)
            .current_dir(&self.0)
            .output()
            .unwrap();
        if output.status.success() {
            return Ok(String::from_utf8(output.stdout).unwrap());
        }
        assert_eq!(output.status.code(), Some(1));
        let stderr = String::from_utf8(output.stderr).unwrap();
        Err(stderr.split_once("compare: ").unwrap().1.trim_end().into())
    }

    fn log(&self) -> String {
        fs::read_to_string(self.0.path().join("log")).unwrap()
    }
}

const ONE: &str = "one=env WHO=1 sh";
const TWO: &str = "two=env 'WHO=2' sh";

#[test]
fn interpreters_take_turns_at_each_script() {
    let folder = Folder::with(&[
        ("b.lua", "printf 'b%s ' $WHO >> log"),
        ("a.lua", "printf 'a%s ' $WHO >> log"),
        ("notes.txt", "exit 1"),
    ]);
    let report = folder.compare(&["-n2", ".", ONE, TWO]).unwrap();
    assert_eq!(folder.log(), "a1 a2 b1 b2 a1 a2 b1 b2 ");
    assert_eq!(report.matches("geometric mean").count(), 2);
}

#[test]
fn a_list_gives_runs_their_arguments() {
    let folder = Folder::with(&[
        ("harness.lua", "echo \"$1,$2\" >> log"),
        (
            "runs",
            "# comment\n\nFirst: harness.lua 'a b' 1\nSecond: harness.lua c 2\n",
        ),
    ]);
    let report = folder
        .compare(&["-n1", "--runs", "runs", ".", ONE])
        .unwrap();
    assert_eq!(folder.log(), "a b,1\nc,2\n");
    assert!(report.contains("| Second "));
}

#[test]
fn a_failure_shows_its_standard_error_as_text() {
    let folder = Folder::with(&[("a.lua", r"printf 'broken\033[2J' >&2; exit 3")]);
    let message = folder.compare(&[".", ONE]).unwrap_err();
    assert_eq!(message, "a failed on one: exit status: 3\nbroken\\u{1b}[2J");
}

#[test]
fn output_is_checked_on_request() {
    for ending in ["echo $WHO", "[ $WHO = 1 ] || echo more"] {
        let folder = Folder::with(&[("a.lua", &format!("printf %20000s; {ending}"))]);
        assert!(folder.compare(&["-n1", ".", ONE, TWO]).is_ok());
        assert!(folder.compare(&["-cn1", ".", TWO, TWO]).is_ok());
        let message = folder.compare(&["-c", ".", ONE, TWO]).unwrap_err();
        assert_eq!(message, "a prints something else on two than on one");
    }
}

#[test]
fn peak_memory_is_each_runs_own() {
    let folder = Folder::with(&[
        ("big.lua", "dd if=/dev/zero bs=33554432 count=1"),
        ("small.lua", ""),
    ]);
    let report = folder.compare(&["-cn2", ".", ONE, TWO]).unwrap();
    let mebibytes = |name: &str| -> f64 {
        let row = report.lines().rfind(|line| line.contains(name)).unwrap();
        row.split('|').nth(2).unwrap().trim().parse().unwrap()
    };
    assert!(
        mebibytes("big") >= 32.0 && mebibytes("small") < 16.0,
        "{report}"
    );
}

#[test]
fn bad_input_is_explained() {
    let folder = Folder::with(&[("runs", "a: a.lua\nb.lua"), ("good", "a: a.lua")]);
    for (arguments, part) in [
        (&["."][..], "name a folder and an interpreter"),
        (&[".", "sh"], "expected LABEL=COMMAND"),
        (&[".", "sh="], "the command is empty"),
        (&["-n0", ".", ONE], "cannot parse argument \"0\""),
        (&["missing", ONE], "missing is not a folder"),
        (&[".", ONE], ". has nothing to run"),
        (
            &["-r", "runs", ".", ONE],
            "line 2: expected NAME: ARGUMENTS",
        ),
        (
            &["-r", "good", ".", "x=./missing"],
            "a failed on x: cannot start",
        ),
    ] {
        let message = folder.compare(arguments).unwrap_err();
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn a_chart_has_a_bar_for_each_run_and_keeps_names_as_text() {
    let folder = Folder::with(&[("a<b.lua", ""), ("c.lua", "")]);
    let arguments = ["-n", "1", "--chart", "chart.svg", ".", ONE, "x&y=sh"];
    folder.compare(&arguments).unwrap();
    let chart = fs::read_to_string(folder.0.path().join("chart.svg")).unwrap();
    // The legend has one too.
    assert_eq!(chart.matches("<rect x=").count(), 3);
    assert!(chart.contains(">a&lt;b<") && chart.contains(">x&amp;y<"));
}

#[test]
fn the_list_of_library_runs_is_current() {
    use moonstep_vm::Lua;
    let code = "local lines = {}
        print = function(line) lines[#lines + 1] = line .. '\\n' end
        arg = { [0] = 'library/run.lua', '--list' }
        dofile(arg[0])
        return table.concat(lines)";
    let list: String = Lua::new().load(code).eval().unwrap();
    assert_eq!(list, fs::read_to_string("library/runs.txt").unwrap());
}
