//! Reading source maps.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use moonstep_compiler::Position;
use moonstep_debugger::source_map::{MAX_BYTES, MAX_SOURCES, SourceMap};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, text: impl ToString) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text.to_string()).unwrap();
    }

    fn load(&self, text: &str) -> Result<Option<SourceMap>, String> {
        SourceMap::load(&self.path("out/a.lua"), text.as_bytes()).map_err(|error| error.to_string())
    }

    fn with_sibling(&self, map: Value, text: &str) -> SourceMap {
        self.write("out/a.lua.map", map);
        self.load(text).unwrap().unwrap()
    }

    fn refuses(&self, text: &str, reason: &str) {
        let message = self.load(text).unwrap_err();
        assert!(
            message.starts_with("cannot use the source map in /"),
            "{message}"
        );
        assert!(message.contains(reason), "{message}");
        assert!(!message.contains(char::is_control), "{message}");
    }
}

fn map(source: &str, mappings: &str) -> Value {
    json!({"version": 3, "sources": [source], "names": [], "mappings": mappings})
}

fn line_at(map: &SourceMap, line: u32, column: u32) -> Option<u32> {
    map.original(Position { line, column })
        .map(|original| original.line)
}

fn paths(map: &SourceMap) -> Vec<PathBuf> {
    map.sources()
        .iter()
        .map(|source| source.path.clone())
        .collect()
}

#[test]
fn only_a_mapping_on_the_same_line_counts() {
    let text = "local a = 1\r\nhelper()\r\nf() g() h()\r\n";
    let map = Project::new().with_sibling(map("a.ts", "MAAA;;AAEA,IACA,I"), text);
    let lines = [
        (1, 1),
        (1, 9),
        (2, 1),
        (3, 4),
        (3, 5),
        (3, 9),
        (4, 1),
        (0, 0),
    ]
    .map(|(line, column)| line_at(&map, line, column));
    assert_eq!(
        lines,
        [Some(1), Some(1), None, Some(3), Some(4), None, None, None]
    );
}

#[test]
fn columns_are_bytes_although_the_map_counts_utf16() {
    let text = "f'é😀' g()";
    let map = Project::new().with_sibling(map("a.ts", "AAAA,OACA"), text);
    let column = text.find('g').unwrap() as u32 + 1;
    assert_eq!(line_at(&map, 1, column - 1), Some(1));
    assert_eq!(line_at(&map, 1, column), Some(2));
}

#[test]
fn a_comment_wins_over_the_sibling() {
    let project = Project::new();
    project.write("out/a.lua.map", map("sibling.ts", "AAAA"));
    project.write(
        "out/maps/a b.map",
        format!("\u{feff}{}", map("named.ts", "AAAA")),
    );
    let inline = "data:application/json;charset=utf-8;base64,\
        eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImkudHMiXSwibWFwcGluZ3MiOiJBQUFBIn0=";
    for (url, source) in [
        (inline, "out/i.ts"),
        ("maps/a b.map", "out/maps/named.ts"),
        ("maps/a%20b.map", "out/maps/named.ts"),
        ("https://example.invalid/a.map", "out/sibling.ts"),
    ] {
        let text = format!("f()\n--# sourceMappingURL={url}\r\n-- the end\n\n");
        assert_eq!(
            paths(&project.load(&text).unwrap().unwrap()),
            [project.path(source)]
        );
    }
}

#[test]
fn plain_lua_has_no_map() {
    for text in ["", "f()", "s = [[\n--# sourceMappingURL=a.map\n]]"] {
        assert!(Project::new().load(text).unwrap().is_none());
    }
}

#[test]
fn a_source_is_found_with_its_root_or_without() {
    let project = Project::new();
    project.write("src/a b.ts", "on disk");
    let url = format!("file://{}", project.path("src/a%20b.ts").display());
    for (root, name) in [
        ("", "../src/a b.ts"),
        ("../src", "a%20b.ts"),
        ("../src/deep/er/", "../src/a b.ts"),
        ("https://example.invalid/x/", "../src/a b.ts"),
        ("elsewhere", &url),
    ] {
        let mut json = map(name, "AAAA");
        json["sourceRoot"] = root.into();
        let map = project.with_sibling(json, "f()");
        assert_eq!(paths(&map), [project.path("src/a b.ts")]);
        assert_eq!(*map.sources()[0].text().unwrap(), *b"on disk");
    }
}

#[test]
fn one_name_in_two_modules_of_a_bundle_is_two_files() {
    let project = Project::new();
    project.write("index.ts", "");
    project.write("lib/index.ts", "");
    let text = "____modules = {\n[\"index\"] = function(...) \nf()\n end,\n\
        [\"lib.index\"] = function(...) \ng()\n end,\n}";
    let map = project.with_sibling(map("index.ts", ";;AAAA;;;AAAA"), text);
    assert_eq!(
        paths(&map),
        [project.path("index.ts"), project.path("lib/index.ts")]
    );
    assert_eq!(
        map.original(Position { line: 6, column: 1 })
            .unwrap()
            .source,
        1
    );
}

#[test]
fn embedded_text_needs_no_file() {
    let mut json = map("webpack://app/gone.ts", "AAAA");
    json["sourcesContent"] = json!(["embedded"]);
    let map = Project::new().with_sibling(json, "f()");
    assert_eq!(*map.sources()[0].text().unwrap(), *b"embedded");
}

#[test]
fn a_bad_map_gets_one_line() {
    let project = Project::new();
    project.refuses(
        "--# sourceMappingURL=https://example.invalid/\x1b[2J",
        "not a local file",
    );
    project.refuses(
        "--# sourceMappingURL=data:application/json;base64,!",
        "base64",
    );
    project.refuses(
        "--# sourceMappingURL=absent.map",
        "absent.map: No such file",
    );
    for (json, reason) in [
        ("{".to_owned(), "line 1"),
        ("[".repeat(100_000), "line 1"),
        (json!({"version": 2}).to_string(), "version"),
        (map("a.ts", "ACAA").to_string(), "source"),
        (map("a.ts", &"/".repeat(99)).to_string(), "32 bits"),
        (map("a.ts", ";;AAAA").to_string(), "generate both again"),
        (
            map(&"a/".repeat(9999), "AAAA").to_string(),
            "longer than 4096",
        ),
    ] {
        project.write("out/a.lua.map", json);
        project.refuses("f()", reason);
    }
}

#[test]
fn limits_hold_exactly() {
    let project = Project::new();
    let json = map("a.ts", "AAAA").to_string();
    let padded = " ".repeat(MAX_BYTES - json.len()) + &json;
    project.write("out/a.lua.map", &padded);
    assert!(project.load("f()").unwrap().is_some());
    project.write("out/a.lua.map", padded + " ");
    project.refuses("f()", "limit of 32 MiB");

    let with_sources = |count: usize| {
        let names: Vec<_> = (0..count).map(|number| number.to_string()).collect();
        let mappings = "AAAA".to_owned() + &",ACAA".repeat(count - 1);
        json!({"version": 3, "sources": names, "mappings": mappings})
    };
    let map = project.with_sibling(with_sources(MAX_SOURCES), "f()");
    assert_eq!(map.sources().len(), MAX_SOURCES);
    project.write("out/a.lua.map", with_sources(MAX_SOURCES + 1));
    project.refuses("f()", "more than 10000 sources");
}

#[test]
fn a_fifo_is_never_opened() {
    let project = Project::new();
    let map = project.with_sibling(map("fifo", "AAAA"), "f()");
    assert!(
        Command::new("mkfifo")
            .arg(project.path("out/fifo"))
            .status()
            .unwrap()
            .success()
    );
    project.refuses("--# sourceMappingURL=fifo", "not a regular file");
    let error = map.sources()[0].text().unwrap_err();
    assert!(error.to_string().ends_with("fifo: not a regular file"));
}
