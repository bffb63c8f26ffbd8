//! The journal's file.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

#[cfg(unix)]
use moonstep_debugger::journal::{Journal, Run};
use moonstep_debugger::journal::{Record, Request, Value, path};
use moonstep_vm::runner::Source;

use super::{checked, rows, run, start};
use crate::harness::new_state;

const FIXTURE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/fixtures/journal-version-1.jsonl"
);

/// What the fixture is a journal of.
fn write_sample(project: &Path) -> Record {
    let program = r#"local t = {}
        for _, v in ipairs{1, 1.0, -0.0, 0.1 + 0.2, 1e300, math.mininteger, 1/0, -1/0, 0/0} do t.x = v end
        for _, v in ipairs{true, 'é\n', '\xff\0', ('ab'):rep(150), {1, k = {2}}, print} do rawset(t, 'x', v) end
        pcall(error, 'caught')
        for i = 1, 12 do t.x = i end"#;
    let request = Request {
        hypothesis: Some("x stays a number".to_owned()),
        site_cap: Some(10),
        ..checked("x", "after ~= true and (after ~= print or after + 1)")
    };
    run(program, &request, false, Some(project)).0
}

fn assert_sample(record: &Record) {
    let afters = record.changes.iter().map(|change| change.after.to_string());
    let long = format!("\"{}\"... (300 bytes)", "ab".repeat(100));
    assert_eq!(
        afters.take(15).collect::<Vec<_>>(),
        [
            "1",
            "1.0",
            "-0.0",
            "0.30000000000000004",
            "1e300",
            "-9223372036854775808",
            "inf",
            "-inf",
            "nan",
            "true",
            "\"é\\n\"",
            "\"\\255\\0\"",
            &long,
            "{1, k = {...}}",
            "function print <native>",
        ]
    );
    assert_eq!(record.changes[1].before, Value::Integer(1));
    let (header, report) = (&record.header, record.report());
    assert_eq!(
        (header.seed, &*header.args[0], &*header.env_names[0]),
        (1, "3", "TOKEN")
    );
    assert_eq!(header.hypothesis.as_deref(), Some("x stays a number"));
    assert_eq!(
        (
            report.changes,
            report.kept,
            report.broken,
            report.check_errors
        ),
        (27, 25, 1, 1)
    );
    assert_eq!(
        (
            &*record.symptoms[0].message,
            record.symptoms[0].changes_before
        ),
        ("caught", 15)
    );
    assert_eq!(record.end.as_ref().unwrap().outcome, "exited with code 0");
}

#[test]
fn a_file_holds_all_that_the_journal_did() {
    let project = tempfile::tempdir().unwrap();
    let record = write_sample(project.path());
    assert_sample(&record);
    let file = project.path().join(".moonstep/journal/run.jsonl");
    let text = fs::read_to_string(&file).unwrap();
    for change in &record.changes {
        let fields = serde_json::to_string(change).unwrap();
        assert!(text.contains(&fields.replacen('{', r#"{"kind":"change","#, 1)));
    }
    assert_eq!(Record::read(file).unwrap(), record);
}

/// A journal is compared with stored ones by these.
#[test]
#[cfg(all(target_pointer_width = "64", target_endian = "little"))]
fn digests_are_those_of_earlier_releases() {
    let project = tempfile::tempdir().unwrap();
    let request = Request {
        site_cap: Some(2),
        ..Request::new("x")
    };
    let program = "for _, v in ipairs{('ab'):rep(150), {0.1, {true, 'a', print, ('c'):rep(999)}}, 7, 1.5, 'a', false} do x = v end";
    run(program, &request, false, Some(project.path()));
    let text = fs::read_to_string(path(project.path(), "run")).unwrap();
    for digest in [
        r#""digest":86546331"#,
        r#""afterDigest":2006483059"#,
        r#""changes":6,"digest":193172643"#,
    ] {
        assert!(text.contains(digest), "{digest} is not in {text}");
    }
}

#[test]
fn a_busy_journal_has_all_its_rows_in_order() {
    let project = tempfile::tempdir().unwrap();
    let request = Request {
        site_cap: Some(6000),
        ..Request::new("x")
    };
    let program = "local t = {} for i = 1, 6000 do t.x = {i, ('a'):rep(i % 70)} end";
    let (record, _) = run(program, &request, false, Some(project.path()));
    let shown = |i: usize| format!("{{{i}, \"{}\"}}", "a".repeat(i % 70));
    let expected = (2..=6000).map(|i| format!("1 table#1 {}>{}", shown(i - 1), shown(i)));
    assert_eq!(rows(&record)[1..], Vec::from_iter(expected));
    assert_eq!(Record::read(path(project.path(), "run")).unwrap(), record);
}

#[test]
fn version_1_is_read() {
    assert_sample(&Record::read(FIXTURE).unwrap());
}

#[test]
fn a_file_that_is_cut_short_is_read_up_to_its_last_whole_row() {
    let (whole, folder) = (fs::read(FIXTURE).unwrap(), tempfile::tempdir().unwrap());
    let (all, cut) = (
        rows(&Record::read(FIXTURE).unwrap()),
        folder.path().join("cut"),
    );
    let header = whole.iter().position(|&byte| byte == b'\n').unwrap() + 1;
    for length in (header..whole.len()).step_by(61) {
        fs::write(&cut, &whole[..length]).unwrap();
        let lines = whole[..length].split_inclusive(|&byte| byte == b'\n');
        let changes =
            lines.filter(|row| row.starts_with(br#"{"kind":"change""#) && row.ends_with(b"\n"));
        let record = Record::read(&cut).unwrap();
        assert_eq!(
            (&*rows(&record), &record.end),
            (&all[..changes.count()], &None)
        );
    }
}

#[test]
fn what_is_no_journal_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (file, fixture) = (
        folder.path().join("file"),
        fs::read_to_string(FIXTURE).unwrap(),
    );
    for (text, why) in [
        (String::new(), "it has no whole row"),
        ("[]\n".to_owned(), "its first row is no journal's header"),
        (
            fixture.replace("\"version\":1", "\"version\":2"),
            "it is of version 2",
        ),
        (
            fixture.replacen("\"number\":2", "\"number\":-2", 1),
            "row 3 is damaged",
        ),
    ] {
        fs::write(&file, text).unwrap();
        let error = Record::read(&file).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    fs::write(&file, fixture + "{\"kind\":\"newer\"}\n").unwrap();
    assert_sample(&Record::read(&file).unwrap());
}

#[test]
fn rows_reach_the_file_with_no_call() {
    let project = tempfile::tempdir().unwrap();
    let (mut lua, _) = new_state(false);
    let journal = start(&mut lua, &Request::new("x"), Some(project.path()));
    let text = b"for i = 1, 1500 do x = i end\nx = 0";
    lua.run(
        Source::Text {
            name: b"=test",
            text,
        },
        &[],
    )
    .unwrap();
    let read = || Record::read(journal.path().unwrap()).unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while read().changes.len() < 1001 {
        assert!(Instant::now() < deadline, "the rows never came");
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(read().report().notes[0].starts_with("500 of the 1501 changes so far have no row"));
    journal.flush();
    assert_eq!(read(), journal.record());
}

#[test]
#[cfg(unix)]
fn a_journal_stays_in_its_project_and_replaces_nothing() {
    let (project, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let attempt = |id: &str| {
        let (mut lua, id) = (new_state(false).0, id.to_owned());
        let (run, context) = (
            Run {
                id,
                ..Run::default()
            },
            lua.idle_context().unwrap(),
        );
        let journal = Journal::start(&Request::new("x"), run, context, Some(project.path()));
        journal
            .map(|journal| journal.path().unwrap())
            .map_err(|error| error.to_string())
    };
    let link = project.path().join(".moonstep");
    std::os::unix::fs::symlink(outside.path(), &link).unwrap();
    assert!(
        attempt("a")
            .unwrap_err()
            .ends_with(".moonstep leads out of the project")
    );
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
    fs::remove_file(link).unwrap();
    assert!(attempt("../a").unwrap_err().starts_with("a run's id is"));
    assert_eq!(attempt("a"), Ok(path(project.path(), "a")));
    assert!(attempt("a").unwrap_err().starts_with("cannot create"));
}
