//! What a user does in an editor, as the requests that it takes.

use std::ops::{Deref, DerefMut};

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::support::Scratch;

/// A client whose adapter has launched `main.lua`.
pub struct Session {
    client: Client,
    pub scratch: Scratch,
}

impl Deref for Session {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}

pub fn script(source: &str) -> Scratch {
    Scratch::new().with("main.lua", source)
}

/// Launches `main.lua`, which waits for `configurationDone`.
#[track_caller]
pub fn launch(scratch: Scratch, arguments: Value) -> Session {
    launch_as(json!({}), scratch, arguments)
}

#[track_caller]
fn launch_as(capabilities: Value, scratch: Scratch, mut arguments: Value) -> Session {
    let mut client = Client::start(&scratch);
    client.initialize(capabilities);
    arguments["program"] = "main.lua".into();
    client.ask("launch", arguments);
    Session { client, scratch }
}

/// Starts a script that has a breakpoint on each line that ends in `--!`.
#[track_caller]
pub fn run(source: &str) -> Session {
    run_as(json!({}), source)
}

#[track_caller]
fn run_as(capabilities: Value, source: &str) -> Session {
    let mut session = launch_as(capabilities, script(source), json!({}));
    let marked = (1..).zip(source.lines()).filter(|it| it.1.ends_with("--!"));
    session.break_at("main.lua", &marked.map(|it| it.0).collect::<Vec<_>>());
    session.go();
    session
}

/// The same, up to its first stop.
#[track_caller]
pub fn stopped_in(source: &str) -> Session {
    stopped_as(json!({}), source)
}

/// The same for a client that has these capabilities.
#[track_caller]
pub fn stopped_as(capabilities: Value, source: &str) -> Session {
    let mut session = run_as(capabilities, source);
    session.stop();
    session
}

impl Client {
    #[track_caller]
    pub fn initialize(&mut self, mut arguments: Value) -> Value {
        arguments["adapterID"] = "moonstep".into();
        let capabilities = self.ask("initialize", arguments);
        self.event("initialized");
        capabilities
    }

    #[track_caller]
    pub fn go(&mut self) {
        self.ask("configurationDone", Value::Null);
    }

    #[track_caller]
    pub fn set_breakpoints(&mut self, file: &str, breakpoints: Value) -> Value {
        let arguments = json!({"source": {"path": self.path(file)}, "breakpoints": breakpoints});
        self.ask("setBreakpoints", arguments)["breakpoints"].take()
    }

    #[track_caller]
    pub fn break_at(&mut self, file: &str, lines: &[u32]) -> Value {
        let breakpoints = lines.iter().map(|line| json!({"line": line}));
        self.set_breakpoints(file, breakpoints.collect())
    }

    /// Waits for a stop, and gives its event.
    #[track_caller]
    pub fn stop(&mut self) -> Value {
        let event = self.event("stopped");
        self.thread = event["threadId"].clone();
        event
    }

    /// Waits for a stop, and gives its reason and line.
    #[track_caller]
    pub fn stop_at(&mut self) -> String {
        let reason = text(&self.stop()["reason"]);
        format!("{reason} {}", self.top()["line"])
    }

    #[track_caller]
    pub fn resume(&mut self, command: &str) {
        self.ask(command, json!({"threadId": self.thread}));
    }

    /// Moves, and gives the line of the next stop.
    #[track_caller]
    pub fn step(&mut self, command: &str) -> Value {
        self.resume(command);
        self.stop();
        self.top()["line"].take()
    }

    /// Waits for the end, and gives the exit code.
    #[track_caller]
    pub fn exit(&mut self) -> Value {
        let ends = ["stopped", "exited", "terminated"].map(Value::from);
        let mut event = self.wait_for(|message| ends.contains(&message["event"]));
        assert_eq!(event["event"], "exited", "{event}");
        self.event("terminated");
        event["body"]["exitCode"].take()
    }

    /// Continues to a good end, and gives the standard output.
    #[track_caller]
    pub fn finish(&mut self) -> String {
        self.resume("continue");
        assert_eq!(self.exit(), 0, "{:?}", self.printed);
        self.output("stdout")
    }

    #[track_caller]
    pub fn frames(&mut self) -> Value {
        self.ask("stackTrace", json!({"threadId": self.thread}))["stackFrames"].take()
    }

    #[track_caller]
    pub fn top(&mut self) -> Value {
        let arguments = json!({"threadId": self.thread, "levels": 1});
        self.ask("stackTrace", arguments)["stackFrames"][0].take()
    }

    /// A scope of a frame.
    #[track_caller]
    pub fn scope(&mut self, frame: &Value, name: &str) -> Value {
        let scopes = self.ask("scopes", json!({"frameId": frame["id"]}));
        named(&scopes["scopes"], name)
    }

    /// All that is in a scope or a variable.
    #[track_caller]
    pub fn open(&mut self, holder: &Value) -> Value {
        self.page(holder, json!({}))
    }

    #[track_caller]
    pub fn page(&mut self, holder: &Value, mut arguments: Value) -> Value {
        arguments["variablesReference"] = holder["variablesReference"].clone();
        self.ask("variables", arguments)["variables"].take()
    }

    #[track_caller]
    pub fn locals_scope(&mut self) -> Value {
        let top = self.top();
        self.scope(&top, "Locals")
    }

    #[track_caller]
    pub fn locals(&mut self) -> Value {
        let scope = self.locals_scope();
        self.open(&scope)
    }

    #[track_caller]
    pub fn evaluate(&mut self, context: &str, expression: &str) -> Value {
        let frame = self.top()["id"].take();
        let arguments = json!({"expression": expression, "frameId": frame, "context": context});
        self.ask("evaluate", arguments)
    }

    #[track_caller]
    pub fn watch(&mut self, expression: &str) -> String {
        text(&self.evaluate("watch", expression)["result"])
    }
}

#[track_caller]
pub fn named(list: &Value, name: &str) -> Value {
    let found = list
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == name);
    found
        .unwrap_or_else(|| panic!("no {name} in {list}"))
        .clone()
}

/// Variables as `name = value`.
#[track_caller]
pub fn shown(variables: &Value) -> Vec<String> {
    let show = |it: &Value| format!("{} = {}", text(&it["name"]), text(&it["value"]));
    variables.as_array().unwrap().iter().map(show).collect()
}
