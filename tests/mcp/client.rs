//! A client that checks what every answer promises.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Scratch;

/// Only a server that has hung takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

const MAX_ANSWER_BYTES: usize = 30_000;

pub struct Client {
    pub server: Child,
    pub scratch: Scratch,
    lines: Receiver<String>,
    early: HashMap<u64, Value>,
    sent: u64,
}

impl Client {
    /// A server in a project whose `main.lua` is `source`.
    pub fn of(source: &str) -> Self {
        Self::start(Scratch::new().with("main.lua", source), &[])
    }

    pub fn start(scratch: Scratch, options: &[&str]) -> Self {
        let mut client = Self::spawn(scratch, options);
        assert_eq!(client.greet("2025-06-18")["serverInfo"]["name"], "moonstep");
        client
    }

    /// A server that has been told nothing yet.
    pub fn spawn(scratch: Scratch, options: &[&str]) -> Self {
        let mut command = scratch.command(&[&["mcp"], options].concat());
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().expect("the server starts");
        let output = BufReader::new(server.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        Self {
            server,
            scratch,
            lines,
            early: HashMap::new(),
            sent: 0,
        }
    }

    pub fn greet(&mut self, version: &str) -> Value {
        let greeting = json!({
            "protocolVersion": version,
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        });
        let id = self.request("initialize", greeting);
        let result = self.response(id)["result"].take();
        self.notify("notifications/initialized", json!({}));
        result
    }

    /// Returns once the server has taken note.
    pub fn cancel(&mut self, id: u64) {
        self.notify("notifications/cancelled", json!({"requestId": id}));
        let id = self.request("ping", json!({}));
        self.response(id);
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").expect("the server reads");
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params});
        self.write(&request.to_string());
        self.sent
    }

    /// The next one that the server writes.
    pub fn line(&mut self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("a response")
    }

    pub fn response(&mut self, id: u64) -> Value {
        while !self.early.contains_key(&id) {
            let line = self.line();
            let message: Value = serde_json::from_str(&line).expect("only JSON is written");
            self.early
                .insert(message["id"].as_u64().unwrap_or(0), message);
        }
        self.early.remove(&id).unwrap()
    }

    /// Makes a call, and does not wait for its [`answer`](Self::answer).
    pub fn send(&mut self, tool: &str, arguments: Value) -> u64 {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn answer(&mut self, id: u64) -> Value {
        let response = self.response(id);
        let text = response["result"]["content"][0]["text"].as_str();
        let text = text.unwrap_or_else(|| panic!("no answer in {response}"));
        assert!(text.len() <= MAX_ANSWER_BYTES, "{} bytes", text.len());
        let answer: Value = serde_json::from_str(text).unwrap();
        assert_eq!(response["result"]["structuredContent"], answer);
        assert_eq!(response["result"]["isError"], answer["status"] == "error");
        for name in ["runState", "sequence", "seed", "stops", "breakpoints"] {
            assert!(answer.get(name).is_some(), "no {name} in {answer}");
        }
        for name in ["status", "summary", "nextStep"] {
            let text = answer[name].as_str().unwrap_or_default();
            assert!(!text.is_empty(), "no {name} in {answer}");
        }
        answer
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.send(tool, arguments);
        self.answer(id)
    }

    fn act(&mut self, tool: &str, action: &str, mut arguments: Value) -> Value {
        arguments["action"] = action.into();
        if matches!(action, "launch" | "sweep") && arguments.get("program").is_none() {
            arguments["program"] = "main.lua".into();
        }
        // A busy machine must not make a move time out.
        if tool == "debug_control" && arguments.get("timeoutMs").is_none() {
            arguments["timeoutMs"] = 100_000.into();
        }
        self.call(tool, arguments)
    }

    /// The program is `main.lua` unless it is given.
    pub fn session(&mut self, action: &str, arguments: Value) -> Value {
        self.act("debug_session", action, arguments)
    }

    pub fn control(&mut self, action: &str, arguments: Value) -> Value {
        self.act("debug_control", action, arguments)
    }

    pub fn inspect(&mut self, action: &str, arguments: Value) -> Value {
        self.act("debug_inspect", action, arguments)
    }

    /// Makes a move, and returns the stop that it comes to.
    #[track_caller]
    pub fn go(&mut self, action: &str) -> Value {
        let answer = self.control(action, json!({}));
        assert_eq!(answer["stops"].as_array().unwrap().len(), 1, "{answer:#}");
        answer["stops"][0].clone()
    }

    pub fn value(&mut self, expression: &str) -> Value {
        self.inspect("evaluate", json!({"expression": expression}))["value"].take()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
