//! `moonstep dap`, asked for what an editor would show: of a program that it launches, of one that
//! listens, and of one inside a Rust host.

use std::collections::BTreeMap;
use std::env;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use moonstep_benches::client::Client;
use serde_json::{Value, json};

use crate::cases::{breakpoints, first_word};
use crate::{Interface, Place, Process};

/// The argument that makes this command the Rust host.
pub const HOST: &str = "--host";

/// The entries that VS Code asks for at a time.
const PAGE: usize = 100;

const SKIPPED: &str = "**/vendor/**";

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Launch,
    Listen,
    Embed,
}

pub struct Adapter<'a> {
    place: Place<'a>,
    start: Start,
    session: Option<Session<'a>>,
}

struct Session<'a> {
    /// The one that was attached to. It ends first, so that it does not run on.
    _program: Option<Process>,
    client: Client,
    folder: &'a Path,
    /// The id of the innermost frame.
    frame: Value,
    /// The request and the file of each list of breakpoints that is set.
    lists: Vec<(&'static str, String)>,
}

pub fn host() -> Result<()> {
    let lua = moonstep_vm::Lua::new();
    let listener = moonstep_debugger::dap::listen(&lua, 0)?;
    eprintln!("listening on {}", listener.address());
    listener.wait_for_editor();
    Ok(lua.load(Path::new("main.lua")).exec()?)
}

/// Starts a program that waits for an editor, and gives its port.
fn listen(mut command: Command) -> Result<(Process, u16)> {
    command.stdin(Stdio::null()).stdout(Stdio::null());
    let mut program = Process(command.stderr(Stdio::piped()).spawn()?);
    let mut line = String::new();
    BufReader::new(program.0.stderr.as_mut().context("it has no output")?).read_line(&mut line)?;
    let port = line
        .trim()
        .rsplit(':')
        .next()
        .and_then(|port| port.parse().ok());
    Ok((program, port.context(line)?))
}

impl<'a> Session<'a> {
    fn start(place: Place<'a>, start: Start, options: &str) -> Result<(Self, String)> {
        let (program, port) = match start {
            Start::Launch => None,
            Start::Listen => Some(listen(
                place.command(&format!("--listen 0 --wait {options} main.lua")),
            )?),
            Start::Embed => {
                let mut host = Command::new(env::current_exe()?);
                host.arg(HOST).current_dir(place.folder);
                Some(listen(host)?)
            }
        }
        .unzip();
        let mut session = Self {
            _program: program,
            client: Client::start(&mut place.command(&format!("dap {options}")))?,
            folder: place.folder,
            frame: Value::Null,
            lists: Vec::new(),
        };
        if let Some(port) = port {
            session.ask("attach", json!({"port": port, "skipFiles": [SKIPPED]}))?;
            session.add(vec![json!({"file": "main.lua", "line": 1})])?;
        } else {
            let (program, cwd) = (place.folder.join("main.lua"), place.folder);
            let launch = json!({"program": program, "cwd": cwd, "stopOnEntry": true, "skipFiles": [SKIPPED]});
            session.ask("launch", launch)?;
        }
        let stop = session.stop_after("configurationDone")?;
        session.clear()?;
        Ok((session, stop))
    }

    fn ask(&mut self, command: &str, arguments: Value) -> Result<Value> {
        self.client.ask(command, arguments)
    }

    fn source(&self, file: &str) -> Value {
        json!({"path": self.folder.join(file)})
    }

    /// An editor fetches the threads, the top of the stack and the locals at each stop.
    fn stop_after(&mut self, command: &str) -> Result<String> {
        self.ask(command, json!({"threadId": 1}))?;
        let stop = self.client.wait_for("stopped")?;
        self.ask("threads", json!({}))?;
        let top = self.trace(&stop["threadId"], 0)?[0].take();
        self.frame = top["id"].clone();
        self.scope(&top["id"], "Locals")?;
        let file = top["source"]["name"].as_str().unwrap_or_default();
        Ok(format!("{file}:{} {stop}", top["line"]))
    }

    fn trace(&mut self, thread: &Value, start: usize) -> Result<Value> {
        let arguments = json!({"threadId": thread, "startFrame": start, "levels": 20});
        Ok(self.ask("stackTrace", arguments)?["stackFrames"].take())
    }

    fn scope(&mut self, frame: &Value, name: &str) -> Result<Value> {
        let scopes = self.ask("scopes", json!({"frameId": frame}))?;
        let mut scopes = scopes["scopes"].as_array().into_iter().flatten();
        let scope = scopes.find(|scope| scope["name"] == name);
        self.open(scope.context("there is no such scope")?, 0)
    }

    /// What an editor shows under a scope or a value: a page of it, if it has pages.
    fn open(&mut self, value: &Value, start: usize) -> Result<Value> {
        let mut arguments = json!({"variablesReference": value["variablesReference"]});
        let count = value["indexedVariables"].as_u64().unwrap_or(0) as usize;
        if count > 0 {
            // It has fewer children than that only if they are ranges.
            let first = if start < count { start } else { 0 };
            arguments["filter"] = "indexed".into();
            (arguments["start"], arguments["count"]) = (first.into(), PAGE.into());
        }
        let answer = self.ask("variables", arguments)?;
        let (children, first) = (&answer["variables"], &answer["variables"][0]);
        match first["indexedVariables"].as_u64().map(|size| size as usize) {
            Some(size @ 1..)
                if first["presentationHint"]["kind"] == "virtual" && first["value"] == "" =>
            {
                self.open(&children[start / size], start % size)
            }
            _ => Ok(answer),
        }
    }

    fn evaluate(&mut self, code: &str, context: &str) -> Result<Value> {
        let arguments = json!({"expression": code, "frameId": self.frame, "context": context});
        self.ask("evaluate", arguments)
    }

    fn add(&mut self, breakpoints: Vec<Value>) -> Result<Value> {
        let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for mut breakpoint in breakpoints {
            breakpoint["hitCondition"] = breakpoint["hitCount"].take();
            breakpoint["name"] = breakpoint["function"].take();
            let request = if let Some(name) = breakpoint.get("watch") {
                let arguments = json!({"name": name, "frameId": self.frame});
                breakpoint["dataId"] = self.ask("dataBreakpointInfo", arguments)?["dataId"].take();
                "setDataBreakpoints"
            } else if breakpoint["name"].is_string() {
                "setFunctionBreakpoints"
            } else {
                "setBreakpoints"
            };
            let file = breakpoint["file"].as_str().unwrap_or_default().to_owned();
            lists.entry((request, file)).or_default().push(breakpoint);
        }
        for ((request, file), list) in lists {
            let answer = self.ask(
                request,
                json!({"source": self.source(&file), "breakpoints": list}),
            )?;
            let mut answers = answer["breakpoints"].as_array().into_iter().flatten();
            ensure!(answers.all(|it| it["reason"] != "failed"), "{answer}");
            self.lists.push((request, file));
        }
        Ok(Value::Null)
    }

    fn clear(&mut self) -> Result<Value> {
        while let Some((request, file)) = self.lists.pop() {
            self.ask(
                request,
                json!({"source": self.source(&file), "breakpoints": []}),
            )?;
        }
        Ok(Value::Null)
    }
}

impl<'a> Adapter<'a> {
    pub fn new(place: Place<'a>, start: Start) -> Self {
        Self {
            place,
            start,
            session: None,
        }
    }
}

impl Interface for Adapter<'_> {
    fn perform(&mut self, verb: &str, rest: &str) -> Result<Option<String>> {
        // A host has no command line for options.
        if verb == "launch" && (rest.is_empty() || self.start != Start::Embed) {
            let (session, stop) = Session::start(self.place, self.start, rest)?;
            self.session = Some(session);
            return Ok(Some(stop));
        }
        let Some(session) = &mut self.session else {
            return Ok(None);
        };
        let (frame, is_launched) = (session.frame.clone(), self.start == Start::Launch);
        let mut stop_after = |command| session.stop_after(command).map(Some);
        let answer = match (verb, rest) {
            ("continue" | "next" | "pause", _) => return stop_after(verb),
            ("step", _) => return stop_after("stepIn"),
            ("out", _) => return stop_after("stepOut"),
            ("restart", _) if is_launched => return stop_after(verb),
            ("back", _) if is_launched => return stop_after("stepBack"),
            ("reverse", "continue") if is_launched => return stop_after("reverseContinue"),
            // Only the start of a session can say so.
            ("skip", SKIPPED) => Value::Null,
            ("break", _) => session.add(breakpoints(rest, false)?)?,
            ("clear", _) => session.clear()?,
            ("catch", _) => session.ask("setExceptionBreakpoints", json!({"filters": [rest]}))?,
            ("locations", _) => {
                let (source, line) = (session.source("main.lua"), rest.parse::<u32>()?);
                session.ask(
                    "breakpointLocations",
                    json!({"source": source, "line": line}),
                )?
            }
            ("backtrace", _) => session.trace(&1.into(), rest.parse()?)?,
            ("frame", _) => {
                let frames = session.trace(&1.into(), rest.parse()?)?;
                session.scope(&frames[0]["id"], "Locals")?
            }
            ("locals", _) => session.scope(&frame, "Locals")?,
            ("upvalues", _) => session.scope(&frame, "Upvalues")?,
            ("globals", _) => session.scope(&frame, "Globals")?,
            ("print", _) => session.evaluate(rest, "repl")?,
            ("display", _) => session.evaluate(rest, "watch")?,
            ("entries" | "page", _) => {
                let (table, end) = first_word(rest);
                let table = session.evaluate(table, "hover")?;
                session.open(&table, end.parse().unwrap_or(PAGE) - PAGE)?
            }
            ("set", _) => {
                let (target, value) = rest.split_once(" = ").context("it is no assignment")?;
                session.ask(
                    "setExpression",
                    json!({"expression": target, "value": value, "frameId": frame}),
                )?
            }
            ("complete", _) => session.ask(
                "completions",
                json!({"text": rest, "column": rest.len() + 1, "frameId": frame}),
            )?,
            ("list", _) => session.ask(
                "source",
                json!({"source": session.source("main.lua"), "sourceReference": 0}),
            )?,
            ("coroutines", _) => session.ask("threads", json!({}))?,
            ("coroutine", _) => {
                let threads = session.ask("threads", json!({}))?;
                session.trace(&threads["threads"][rest.parse::<usize>()?]["id"], 0)?
            }
            _ => return Ok(None),
        };
        Ok(Some(answer.to_string()))
    }

    fn resume(&mut self) -> Result<()> {
        let Some(session) = &mut self.session else {
            return Ok(());
        };
        session.ask("continue", json!({"threadId": 1})).map(drop)
    }
}
