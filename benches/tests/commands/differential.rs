//! Runs `differential`, with the shell standing in for the interpreters.

use std::fs;
use std::process::Command;

use moonstep_benches::generator;
use tempfile::TempDir;

const FINISHED: &str = r"\1finished\n\0";
const FAILED: &str = r"\1failed\n\0";

/// Compares the seeds 7 and 8 on commands that print these texts. Gives success, and all output.
fn compare(folder: &TempDir, expected: &str, actual: &str) -> (bool, String) {
    let printing = |text| format!("sh -c 'printf \"{text}\"'");
    let output = Command::new(env!("CARGO_BIN_EXE_differential"))
        .args(["--seed", "7", "--count", "2", "--out", "."])
        .args([printing(expected), printing(actual)])
        .current_dir(folder)
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), text)
}

#[test]
fn equal_logs_pass_and_are_counted() {
    let logs = format!(r"a\n{FINISHED}b\n{FAILED}");
    let (passed, text) = compare(&TempDir::new().unwrap(), &logs, &logs);
    assert!(passed, "{text}");
    assert!(
        text.ends_with("50.0% ended in an error; 0 differed\n"),
        "{text}"
    );
}

#[test]
fn a_difference_names_its_seed_and_saves_its_program() {
    let folder = TempDir::new().unwrap();
    let logs = |last| format!(r"a\n{FINISHED}b\n{last}\n{FINISHED}");
    let (passed, text) = compare(&folder, &logs("c"), &logs("d"));
    assert!(!passed);
    let report = "seed 8 differs: ./8.lua\n  expected c\n  actual   d\n";
    assert!(text.starts_with(report), "{text}");
    let saved = fs::read_to_string(folder.path().join("8.lua")).unwrap();
    assert_eq!(saved, generator::program(8));
}

#[test]
fn a_subject_that_dies_differs_on_each_program() {
    let (passed, text) = compare(&TempDir::new().unwrap(), &FINISHED.repeat(2), "");
    assert!(!passed && text.contains("2 differed"), "{text}");
}

#[test]
fn two_interpreters_that_run_nothing_do_not_agree() {
    let (passed, text) = compare(&TempDir::new().unwrap(), "", "");
    assert!(
        !passed && text.contains("the reference cannot run"),
        "{text}"
    );
}
