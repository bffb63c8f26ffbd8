//! Reading `.vscode/launch.json`.

use std::fs;
use std::path::{Path, PathBuf};

use moonstep_debugger::launch::{Configuration, Console, MAX_BYTES, Surroundings};
use tempfile::TempDir;

const SHARED: &str = include_str!("fixtures/launch.json");

/// Loads from a folder within a new workspace, and gives the workspace too.
fn load(
    text: impl AsRef<[u8]>,
    name: &str,
    file: Option<&str>,
) -> (PathBuf, Result<Configuration, String>) {
    let folder = TempDir::new().unwrap();
    let root = folder.path().canonicalize().unwrap();
    fs::create_dir(root.join(".vscode")).unwrap();
    fs::write(root.join(".vscode/launch.json"), text).unwrap();
    let settings = r#"{"lua.main": "app.lua", /* nested */ "lua": {"level": 3},}"#;
    fs::write(root.join(".vscode/settings.json"), settings).unwrap();
    let surroundings = Surroundings {
        folder: &root.join("src"),
        file: file.map(Path::new),
        environment: &|name| match name {
            "USER_TEXT" => Some("${file}\"".into()),
            "HOME" => Some("/home/ada".into()),
            "EMPTY" => Some("".into()),
            "BIG" => Some("x".repeat(MAX_BYTES / 2).into()),
            _ => None,
        },
    };
    let result = Configuration::load(name, surroundings);
    (root, result.map_err(|error| error.to_string()))
}

/// The message, after the file's name.
fn refusal(text: &str, name: &str) -> String {
    let message = load(text, name, None).1.unwrap_err();
    message.split_once("launch.json: ").unwrap().1.to_owned()
}

fn with_fields(fields: &str) -> String {
    format!(r#"{{"configurations": [{{"type": "moonstep", "name": "A", {fields}}}]}}"#)
}

#[test]
fn every_field_is_read_and_the_rest_left_alone() {
    let marked = format!("\u{feff}{}", SHARED.replace('\n', "\r\n"));
    for text in [
        SHARED.into(),
        SHARED.replace('\n', "\r").into_bytes(),
        [b"// caf\xe9\n", SHARED.trim_end().as_bytes(), b"// end"].concat(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ] {
        let (root, result) = load(&text, "Run", None);
        let expected = Configuration {
            program: root.join("main.lua"),
            args: ["a b", "http://é//${file}\"", "$5 ${"]
                .map(String::from)
                .into(),
            cwd: Some(root.join("data")),
            env: [("MODE".into(), Some("test".into())), ("HOME".into(), None)].into(),
            stdin: Some("input.txt".into()),
            stop_on_entry: true,
            stop_on_exit: false,
            history_megabytes: None,
            no_debug: true,
            seed: Some(u64::MAX),
            skip_files: vec![format!("{}/vendor/**", root.display())],
            source_maps: false,
            console: Console::IntegratedTerminal,
        };
        assert_eq!(result, Ok(expected));
    }
}

#[test]
fn the_file_starts_at_the_working_folder_and_the_run_at_the_workspace() {
    let (root, result) = load(SHARED, "This file", Some("a.lua"));
    let configuration = result.unwrap();
    assert_eq!(configuration.program, root.join("src/a.lua"));
    assert_eq!(configuration.cwd, Some(root));
    assert!(configuration.source_maps && !configuration.stop_on_entry);
}

#[test]
fn a_wrong_name_lists_the_right_ones() {
    let choices = r#"; choose from "Run", "This file", "Attach""#;
    for (name, problem) in [
        ("\x1b[m", r#"no configuration is called "\27[m""#),
        ("Web", r#""Web" is not of type "moonstep""#),
        (
            "Both",
            r#""Both" is a compound, which only an editor can start"#,
        ),
    ] {
        assert_eq!(refusal(SHARED, name), format!("{problem}{choices}"));
    }
    for text in ["", "// nothing", "[]", "{}"] {
        assert!(refusal(text, "A").ends_with(r#"there is none of type "moonstep""#));
    }
    assert!(refusal(SHARED, "Attach").ends_with(r#"is "attach", not "launch""#));
}

#[test]
fn a_wrong_field_or_variable_is_named() {
    for (fields, problem) in [
        (r#""program": "${file}""#, "program: ${file} has no value"),
        (
            r#""env": {"A": "${input:a}"}"#,
            "env: ${input:a} is not among",
        ),
        (r#""cwd": "${env:}""#, "cwd: ${env:} names no variable"),
        (
            r#""cwd": "${command:pick}""#,
            "cwd: ${command:pick} has a value only in an editor",
        ),
        (
            r#""cwd": "${workspaceFolder:b}""#,
            "cwd: ${workspaceFolder:b} is another folder",
        ),
        (
            r#""cwd": "${config:a}""#,
            "cwd: ${config:a} has no value in .vscode/settings.json",
        ),
        (
            r#""cwd": "${env:BIG}${env:BIG}${env:BIG}""#,
            "cwd: what the variables insert is larger",
        ),
        (r#""args": []"#, "missing field `program`"),
        (r#""program": "${env:EMPTY}""#, "program: it is empty"),
        (
            r#""program": "a", "args": ["b", {}]"#,
            "args[1]: invalid type",
        ),
        (r#""program": "a", "seed": -1"#, "seed: invalid value"),
        (
            r#""program": "a", "env": {"A=B": ""}"#,
            "env: no environment can hold \"A=B\"",
        ),
    ] {
        let message = refusal(&with_fields(fields), "A");
        assert!(
            message.starts_with(&format!("in \"A\": {problem}")),
            "{message}"
        );
    }
}

#[test]
fn variables_mean_what_they_do_in_the_editor() {
    let cases = [
        (
            "${workspaceRoot} ${cwd} ${fileWorkspaceFolder}",
            "ROOT ROOT ROOT",
        ),
        ("${workspaceFolderBasename}", "NAME"),
        ("${userHome}${/}a${pathSeparator}b", "/home/ada/a/b"),
        (
            "${fileDirname} ${fileDirnameBasename}",
            "ROOT/src/deep deep",
        ),
        (
            "${fileBasename} ${fileBasenameNoExtension} ${fileExtname}",
            "a.b.lua a.b .lua",
        ),
        (
            "${relativeFile} ${relativeFileDirname}",
            "src/deep/a.b.lua src/deep",
        ),
        ("?.lua;${env:ABSENT}", "?.lua;"),
        ("${input:mode}", "fast"),
        ("${config:lua.main} ${config:lua.level}", "app.lua 3"),
        ("Dear ${name}, ${HOME:-x}", "Dear ${name}, ${HOME:-x}"),
    ];
    let text = serde_json::json!({
        "configurations": [
            {"type": "moonstep", "name": "A", "program": "a", "args": cases.map(|case| case.0)},
            {"type": "moonstep", "name": "B", "program": "${input:asked}"},
        ],
        "inputs": [
            {"id": "mode", "type": "pickString", "options": ["slow", "fast"], "default": "fast"},
            {"id": "asked", "type": "promptString"},
        ],
    });
    let (root, result) = load(text.to_string(), "A", Some("deep/a.b.lua"));
    let expected = cases.map(|(_, value)| {
        (value.replace("NAME", root.file_name().unwrap().to_str().unwrap()))
            .replace("ROOT", root.to_str().unwrap())
    });
    assert_eq!(result.unwrap().args, expected);
    assert!(refusal(&text.to_string(), "B").ends_with("only an editor can ask"));
}

#[test]
fn numbers_count_as_text_and_the_first_of_a_name_wins() {
    let text = with_fields(r#""program": "a", "args": [1, true], "env": {"PORT": 80}"#);
    let configuration = load(text, "A", None).1.unwrap();
    assert_eq!(configuration.args, ["1", "true"]);
    assert_eq!(configuration.env["PORT"].as_deref(), Some("80"));

    let (root, result) = load(SHARED.replace("This file", "Run"), "Run", None);
    assert_eq!(result.unwrap().program, root.join("main.lua"));
}

#[test]
fn a_path_in_another_encoding_is_not_guessed_at() {
    let text = with_fields(r#""program": "caf?.lua""#).into_bytes();
    let text: Vec<_> = text
        .iter()
        .map(|&it| if it == b'?' { 0xe9 } else { it })
        .collect();
    let message = load(text, "A", None).1.unwrap_err();
    assert!(
        message.ends_with("program: it is not UTF-8 text"),
        "{message}"
    );
}

#[test]
fn bad_syntax_is_placed() {
    let message = refusal(&with_fields("\n\"args\": [\"a\" \"b\"]"), "A");
    assert!(message.contains("line 2"), "{message}");
}

#[test]
fn depth_and_size_are_bounded() {
    let nested = |depth| {
        with_fields(&format!(
            "\"args\": {}{}",
            "[".repeat(depth),
            "]".repeat(depth)
        ))
    };
    assert!(refusal(&nested(500), "A").contains("args[0]: invalid type"));
    assert!(refusal(&nested(100_000), "A").contains("depth"));

    let text = with_fields(r#""program": "a""#);
    let full = " ".repeat(MAX_BYTES - text.len()) + &text;
    assert!(load(&full, "A", None).1.is_ok());
    assert_eq!(
        refusal(&(full + " "), "A"),
        "larger than the limit of 4 MiB"
    );
}

#[test]
fn an_editors_arguments_are_not_expanded() {
    let fields = serde_json::from_str(r#"{"program": "${file}", "__sessionId": "1"}"#).unwrap();
    assert_eq!(
        Configuration::from_json(fields).unwrap().program,
        Path::new("${file}")
    );
}
