//! The least of a client: it parses every message, as an editor does, and checks nothing more.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// An editor's end of a `moonstep dap` that it has started.
pub struct Client {
    adapter: Child,
    input: BufReader<ChildStdout>,
    sent: u64,
}

impl Client {
    /// Starts an adapter, and has it run `script` with a breakpoint on each of `lines`.
    pub fn launch(moonstep: &Path, script: &Path, lines: &[u32]) -> Result<Self> {
        Self::launch_with(moonstep, script, json!({}), lines)
    }

    /// The same, with more `arguments` for the request.
    pub fn launch_with(
        moonstep: &Path,
        script: &Path,
        mut arguments: Value,
        lines: &[u32],
    ) -> Result<Self> {
        let mut client = Self::start(Command::new(moonstep).arg("dap"))?;
        arguments["program"] = json!(script);
        client.ask("launch", arguments)?;
        client.ask(
            "setBreakpoints",
            json!({"source": {"path": script}, "lines": lines}),
        )?;
        client.ask("configurationDone", json!({}))?;
        Ok(client)
    }

    /// Starts the adapter that `command` runs, and initializes it.
    pub fn start(command: &mut Command) -> Result<Self> {
        let adapter = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let cannot = || format!("cannot start {}", command.get_program().display());
        let mut adapter = adapter.with_context(cannot)?;
        let input = BufReader::new(adapter.stdout.take().context("it has no output")?);
        let mut client = Self {
            adapter,
            input,
            sent: 0,
        };
        client.ask(
            "initialize",
            json!({"adapterID": "moonstep", "supportsVariablePaging": true}),
        )?;
        Ok(client)
    }

    fn receive(&mut self) -> Result<Value> {
        let mut header = String::new();
        self.input.read_line(&mut header)?;
        let length = header.strip_prefix("Content-Length:");
        let length: usize = length.context("the adapter has gone")?.trim().parse()?;
        let mut rest = vec![0; "\r\n".len() + length];
        self.input.read_exact(&mut rest)?;
        Ok(serde_json::from_slice(&rest)?)
    }

    /// The body of the response. Events that come before it are dropped.
    pub fn ask(&mut self, command: &str, arguments: Value) -> Result<Value> {
        self.sent += 1;
        let request = json!({"seq": self.sent, "type": "request", "command": command, "arguments": arguments});
        let request = request.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{request}", request.len());
        let output = self.adapter.stdin.as_mut().context("it has no input")?;
        output.write_all(frame.as_bytes())?;
        loop {
            let mut message = self.receive()?;
            if message["request_seq"] == self.sent {
                ensure!(message["success"] == true, "{command} failed: {message}");
                return Ok(message["body"].take());
            }
        }
    }

    /// The body of the next such event.
    pub fn wait_for(&mut self, event: &str) -> Result<Value> {
        loop {
            let mut message = self.receive()?;
            ensure!(message["event"] != "terminated", "the program has ended");
            if message["event"] == event {
                return Ok(message["body"].take());
            }
        }
    }

    /// Moves or pauses, and waits for the stop.
    pub fn stop_after(&mut self, command: &str) -> Result<()> {
        self.ask(command, json!({"threadId": 1}))?;
        self.wait_for("stopped").map(drop)
    }

    /// The locals of the innermost frame, by `stackTrace`, `scopes` and `variables`.
    pub fn locals(&mut self) -> Result<Value> {
        let trace = self.ask("stackTrace", json!({"threadId": 1, "levels": 20}))?;
        let scopes = self.ask("scopes", json!({"frameId": trace["stackFrames"][0]["id"]}))?;
        let reference = &scopes["scopes"][0]["variablesReference"];
        Ok(self.ask("variables", json!({"variablesReference": reference}))?["variables"].take())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.ask("disconnect", json!({}));
        let _ = self.adapter.wait();
    }
}
