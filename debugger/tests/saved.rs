//! The saved breakpoints and displays.

#![cfg(unix)]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use moonstep_debugger::saved::{
    MAX_BYTES, MAX_ENTRIES, Place, Saved, Settings, Store, Whereabouts,
};
use serde_json::json;
use tempfile::TempDir;

fn project() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let store = Store::find(folder.path());
    (folder, store)
}

fn write(path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn at(store: &Store, file: impl AsRef<Path>, line: u32) -> Place {
    Place::Line {
        file: store.root().join(file),
        line,
        column: None,
    }
}

fn described(store: &Store) -> Vec<String> {
    let root = format!("{}/", store.root().display());
    let breakpoints = store.load().unwrap().breakpoints;
    breakpoints
        .iter()
        .map(|breakpoint| breakpoint.to_string().replace(&root, ""))
        .collect()
}

/// Every later release must pass this, with the fixture as it is.
#[test]
fn version_1_opens() {
    let (_folder, store) = project();
    write(
        store.path(),
        include_str!("fixtures/breakpoints-version-1.json"),
    );
    write(
        store.root().join("src/bank.lua"),
        "local Account = {}\n\nfunction Account:deposit(amount)\n  self.sum = self.sum + amount\nend\n",
    );
    let expected = [
        "src/bank.lua:4 if amount < 0 hits >=3 (moved from line 3)",
        "Account:deposit log got {amount} (disabled)",
        "caf\\233.lua:7",
        "/opt/lua/library.lua:20",
    ];
    assert_eq!(described(&store), expected);
    let display = store.load().unwrap().displays.remove(0);
    assert_eq!(display.expression, "self.sum");
    assert!(store.remove_all(&[display.id]).unwrap());
    assert_eq!(described(&store), expected);
}

/// Every later release must pass this, with the fixture as it is.
#[test]
fn version_2_opens_and_a_column_follows_its_indentation() {
    let (_folder, store) = project();
    write(
        store.path(),
        include_str!("fixtures/breakpoints-version-2.json"),
    );
    for (source, expected) in [
        ("do\n  f(); g()\nend", "a.lua:2:8"),
        ("do\nf(); g()\nend", "a.lua:2:6"),
        ("\ndo\n\t\t\tf(); g()\nend", "a.lua:3:9 (moved from line 2)"),
        ("", "a.lua:2:8 (its line is gone: f(); g())"),
    ] {
        write(store.root().join("a.lua"), source);
        assert_eq!(described(&store), [expected, "b.lua:20:3"]);
    }
}

/// The fixture is what a release that had only version 1 wrote.
#[test]
fn a_file_has_version_2_only_while_it_has_a_column_and_loses_nothing_either_way() {
    let (_folder, store) = project();
    let (file, old) = (
        store.root().join("main.lua"),
        include_str!("fixtures/breakpoints-version-1-as-written.json"),
    );
    write(store.path(), old);
    write(
        &file,
        "local total = 0\nlocal function add(n)\n  total = total + n; print(total)\nend\nadd(1)\n",
    );
    let (line, column) = (3, Some(22));
    let place = Place::Line { file, line, column };
    let id = store.add_breakpoint(&place, Settings::default(), None);
    let expected = [
        "main.lua:3 if n > 0 hits >=2",
        "add (disabled)",
        "main.lua:5 log total is {total}",
        "main.lua:3:22",
    ];
    assert_eq!(described(&store), expected);
    let text = || fs::read_to_string(store.path()).unwrap();
    assert!(text().contains("\"version\": 2"));
    store.remove_all(&[id.unwrap()]).unwrap();
    assert_eq!(text(), old);
}

#[test]
fn paths_round_trip_and_move_with_the_project() {
    let (folder, outer) = project();
    fs::create_dir(folder.path().join("old")).unwrap();
    let old = Store::find(&folder.path().join("old"));
    let places = |store| {
        let odd = OsStr::from_bytes(b"\xff\n.lua");
        [
            at(store, "src/a b.lua", 1),
            at(store, odd, 2),
            at(&outer, odd, 3),
            at(&outer, "older/a.lua", 4),
        ]
    };
    for place in places(&old) {
        old.add_breakpoint(&place, Settings::default(), None)
            .unwrap();
    }
    fs::rename(old.root(), folder.path().join("new")).unwrap();
    let new = Store::find(&folder.path().join("new"));
    let loaded: Vec<_> = new
        .load()
        .unwrap()
        .breakpoints
        .into_iter()
        .map(|saved| saved.place)
        .collect();
    assert_eq!(loaded, places(&new));
}

#[test]
fn the_root_is_the_nearest_marked_folder_below_any_shared_one() {
    let (_folder, store) = project();
    let root = store.root();
    assert_eq!(store.load().unwrap(), Saved::default());
    assert_eq!(fs::read_dir(root).unwrap().count(), 0);

    for marker in [".git", "a/.moonstep", "a/shared/.moonstep"] {
        fs::create_dir_all(root.join(marker)).unwrap();
    }
    fs::set_permissions(root.join("a/shared"), fs::Permissions::from_mode(0o1777)).unwrap();
    for (start, found) in [
        ("b/c", ""),
        ("a/b", "a"),
        ("a/shared/b", "a/shared/b"),
        ("a/shared", "a/shared"),
    ] {
        assert_eq!(Store::find(&root.join(start)).root(), root.join(found));
    }
}

/// Where the line marked `●` is after an edit, which must be where `●` is then, or nowhere.
#[track_caller]
fn follows(before: &str, after: &str) {
    let marked = |text: &str| {
        (1..)
            .zip(text.split(';'))
            .find(|line| line.1.contains('●'))
            .map(|line| line.0)
    };
    let source = |text: &str| text.replace('●', "").replace(';', "\n");
    let (_folder, store) = project();
    write(store.root().join("a.lua"), source(after));
    let place = at(&store, "a.lua", marked(before).unwrap());
    store
        .add_breakpoint(&place, Settings::default(), Some(source(before).as_bytes()))
        .unwrap();
    let saved = store.load().unwrap().breakpoints.remove(0);
    let found = (!matches!(saved.whereabouts, Whereabouts::Gone(_))).then_some(saved.place);
    assert_eq!(found, marked(after).map(|line| at(&store, "a.lua", line)));
}

#[test]
fn a_breakpoint_follows_its_line() {
    follows("a;●b;c", "new;;a;●b;c");
    follows("a;●b;c", "\u{feff}●\tb\r;x\r;y");
    follows("a;b;●c;d;e", "new;a;b;●rewritten;d;e");
    follows("a;●;b;;c", "new;;a;●;b;;c");
    follows("f;return;end;g;●return;end", "g;●return;end;f;return;end");
    follows(
        "f;return;end;g;●return;end",
        "h;return;end;f;return;end;g;●return;end",
    );
    follows("x;x;x;x;x;●x;x;x;x", "a;b;c;d;e;f;x;x;x;x;x;●x;x;x;x");
}

#[test]
fn renewing_keeps_every_entry_and_follows_edits_that_add_up() {
    let (_folder, store) = project();
    store.renew().unwrap();
    assert_eq!(fs::read_dir(store.root()).unwrap().count(), 0);
    write(
        store.path(),
        include_str!("fixtures/breakpoints-version-2.json"),
    );
    for (source, expected) in [
        ("do\n    f(1); g()\nend", "a.lua:2:10"),
        ("", "a.lua:2:10 (its line is gone: f(1); g())"),
        ("\nrepeat\nf(1); g()\nend", "a.lua:3:6"),
        ("repeat\nf(2); g()\nend", "a.lua:2:6"),
    ] {
        write(store.root().join("a.lua"), source);
        store.renew().unwrap();
        assert_eq!(described(&store), [expected, "b.lua:20:3"]);
    }
}

#[test]
fn a_deleted_line_is_not_mistaken_for_another() {
    follows("a;●b;c", "a;c");
    follows("a;●b;;c", "a;;c");
    follows("a;●b;c", "");
    follows("f;●return;end;g;return;end", "g;return;end");
    follows("f;●return;end;g;return;end", "f;end;g;return;end");
    follows("a;b;●x;c;d;a;b;y;c;d", "a;b;y;c;d");
}

#[test]
fn a_gone_breakpoint_is_kept_and_described_in_printable_text() {
    let (_folder, store) = project();
    let file = store.root().join("a.lua");
    write(&file, "a\nb'\x1b'\n");
    let settings = Settings {
        condition: Some("x\n\x07".into()),
        ..Settings::default()
    };
    store
        .add_breakpoint(&at(&store, "a.lua", 2), settings, None)
        .unwrap();
    write(&file, "a\n");
    assert_eq!(
        described(&store),
        [r"a.lua:2 if x\n\7 (its line is gone: b'\27')"]
    );
    fs::remove_file(&file).unwrap();
    assert!(described(&store)[0].contains("its file cannot be read"));
    store.add_display("x").unwrap();
    write(&file, "a\nb'\x1b'\n");
    assert_eq!(described(&store), [r"a.lua:2 if x\n\7"]);
}

#[test]
fn changes_to_one_entry_merge() {
    let (folder, one) = project();
    let other = Store::find(folder.path());
    let id = one
        .add_breakpoint(&Place::Function("f".into()), Settings::default(), None)
        .unwrap();
    fs::set_permissions(one.path(), fs::Permissions::from_mode(0o640)).unwrap();
    assert!(
        other
            .update_breakpoint(&id, |settings| settings.enabled = false)
            .unwrap()
    );
    assert!(
        one.update_breakpoint(&id, |settings| settings.hit_count = Some("%2".into()))
            .unwrap()
    );
    assert_eq!(described(&other), ["f hits %2 (disabled)"]);
    assert!(other.remove_all(std::slice::from_ref(&id)).unwrap());
    assert!(
        !one.update_breakpoint(&id, |settings| settings.enabled = true)
            .unwrap()
    );
    assert!(!one.remove_all(&[id]).unwrap());
    assert_eq!(
        one.path().metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn writers_at_once_lose_nothing() {
    let (folder, store) = project();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let store = Store::find(folder.path());
            scope.spawn(move || {
                for number in 0..5 {
                    let passing = store.add_display("passing").unwrap();
                    store
                        .add_display(&(writer * 5 + number).to_string())
                        .unwrap();
                    assert!(store.remove_all(&[passing]).unwrap());
                }
            });
        }
    });
    let displays = store.load().unwrap().displays;
    let mut numbers: Vec<u32> = displays
        .iter()
        .map(|display| display.expression.parse().unwrap())
        .collect();
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter(0..20));
    assert_eq!(
        fs::read_dir(store.root().join(".moonstep"))
            .unwrap()
            .count(),
        3
    );
    let ignored = fs::read_to_string(store.root().join(".moonstep/.gitignore"));
    assert_eq!(ignored.unwrap(), "*\n");
}

fn with_displays(count: usize, expression: &str) -> String {
    let displays: Vec<_> = (0..count)
        .map(|id| json!({"id": id.to_string(), "expression": expression}))
        .collect();
    json!({"version": 1, "breakpoints": [], "displays": displays}).to_string()
}

#[test]
fn a_damaged_or_newer_file_is_reported_and_left() {
    let with =
        |breakpoints| json!({"version": 1, "breakpoints": breakpoints, "displays": []}).to_string();
    for (text, reason) in [
        (String::new(), "damaged"),
        ("[".repeat(100_000), "damaged"),
        (with_displays(1, "x")[..40].to_owned(), "damaged"),
        (
            json!({"version": 3, "breakpoints": 0}).to_string(),
            "version 3, from a newer Moonstep",
        ),
        (
            with(json!([{"id": "a", "function": "f", "\x1b": 1}])),
            r"unknown field `\27`",
        ),
        (
            with(json!([{"id": "a", "file": "a.lua"}])),
            "a file and a line",
        ),
        (
            with(json!([{"id": "a", "function": "f", "column": 1}])),
            "either a function",
        ),
        (
            with(json!([{"id": "a", "file": "a.lua", "line": 0}])),
            "nonzero",
        ),
        (
            with(json!([{"id": "a", "function": "f"}, {"id": "a", "function": "g"}])),
            "the id a",
        ),
        (
            with_displays(MAX_ENTRIES + 1, "x"),
            "limit of 10000 entries",
        ),
        (with_displays(1, &"x".repeat(MAX_BYTES)), "limit of 1 MiB"),
    ] {
        let (_folder, store) = project();
        write(store.path(), &text);
        for error in [
            store.load().unwrap_err(),
            store.add_display("x").unwrap_err(),
        ] {
            assert!(error.to_string().contains(reason), "{error}");
        }
        assert_eq!(fs::read_to_string(store.path()).unwrap(), text);
    }
}

#[test]
fn a_full_file_takes_no_more_but_can_be_emptied() {
    let largest = "x".repeat(MAX_BYTES - with_displays(1, "").len());
    for (text, reason) in [
        (
            with_displays(MAX_ENTRIES, &"x".repeat(70)),
            "limit of 10000 entries",
        ),
        (
            with_displays(1, &largest),
            "would be larger than the limit of 1 MiB",
        ),
    ] {
        let (_folder, store) = project();
        write(store.path(), &text);
        let error = store.add_display("x").unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        assert_eq!(fs::read_to_string(store.path()).unwrap(), text);
        let first = store.load().unwrap().displays.remove(0);
        assert!(store.remove_all(&[first.id]).unwrap());
        store.add_display("x").unwrap();
    }
}

#[test]
fn several_entries_are_removed_in_one_change() {
    let (folder, store) = project();
    assert!(!store.remove_all(&[]).unwrap());
    assert!(!folder.path().join(".moonstep").exists());

    let [first, _, last] = ["f", "g", "h"].map(|name| {
        let place = Place::Function(name.into());
        store
            .add_breakpoint(&place, Settings::default(), None)
            .unwrap()
    });
    let gone = [first, last, store.add_display("x").unwrap()];
    assert!(store.remove_all(&gone).unwrap());
    assert_eq!(described(&store), ["g"]);
    assert_eq!(store.load().unwrap().displays, []);
    assert!(!store.remove_all(&gone).unwrap());
}
