//! `moonstep mcp`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdout, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::cases::{breakpoints, first_word};
use crate::command_line::sweep_inputs;
use crate::{Interface, Place, Process};

const SESSION: &str = "debug_session";
const CONTROL: &str = "debug_control";
const INSPECT: &str = "debug_inspect";

pub struct Tools<'a> {
    place: Place<'a>,
    server: Option<Server>,
}

struct Server {
    process: Process,
    lines: Lines<BufReader<ChildStdout>>,
    sent: u64,
}

impl Server {
    fn start(place: Place, options: &str) -> Result<Self> {
        let mut command = place.command(&format!("mcp {options}"));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut server = Self {
            lines: BufReader::new(child.stdout.take().context("it has no output")?).lines(),
            process: Process(child),
            sent: 0,
        };
        let name = json!({"name": "latency", "version": "1"});
        server.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": name}),
        )?;
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(server)
    }

    fn send(&self, message: Value) -> Result<()> {
        let mut input = self.process.0.stdin.as_ref().context("it has no input")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.sent += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}))?;
        Ok(self.lines.next().context("the server has gone")??.parse()?)
    }

    fn call(
        &mut self,
        tool: &str,
        action: &str,
        mut arguments: Value,
        status: &str,
    ) -> Result<String> {
        arguments["action"] = action.into();
        let mut response = self.ask("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let answer = &mut response["result"]["structuredContent"];
        ensure!(answer["status"] == status, "{answer}");
        // Their places must not pass for that of a stop.
        answer["breakpoints"].take();
        Ok(answer.to_string())
    }
}

impl<'a> Tools<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self {
            place,
            server: None,
        }
    }
}

impl Interface for Tools<'_> {
    fn perform(&mut self, verb: &str, rest: &str) -> Result<Option<String>> {
        let server = match (verb, &mut self.server) {
            ("launch", server) => server.insert(Server::start(self.place, rest)?),
            ("sweep", server) => server.insert(Server::start(self.place, "")?),
            (_, Some(server)) => server,
            (_, None) => return Ok(None),
        };
        let (program, patient) = ("main.lua", json!({"timeoutMs": 100_000}));
        let (tool, action, arguments) = match (verb, rest) {
            ("launch" | "restart", _) => (SESSION, "launch", json!({"program": program})),
            ("journal", _) => (
                SESSION,
                "launch",
                json!({"program": program, "run": "toEnd", "journal": rest}),
            ),
            ("sweep", _) => {
                let inputs: Vec<_> = sweep_inputs(rest)?.collect();
                (
                    SESSION,
                    verb,
                    json!({"program": program, "inputs": inputs, "journal": "Shelf.count"}),
                )
            }
            ("continue" | "step" | "next" | "out" | "back" | "pause", _) => {
                (CONTROL, verb, patient)
            }
            ("reverse", "step") => (CONTROL, "reverseStep", patient),
            ("reverse", "out") => (CONTROL, "reverseOut", patient),
            ("reverse", "continue") => (CONTROL, "reverseContinue", patient),
            ("why", _) => (
                CONTROL,
                verb,
                json!({"expression": rest, "timeoutMs": 100_000}),
            ),
            ("goto", _) => (
                CONTROL,
                verb,
                json!({"position": rest, "timeoutMs": 100_000}),
            ),
            ("break", _) => {
                let last = breakpoints(rest, true)?;
                (CONTROL, "setBreakpoints", json!({"breakpoints": last}))
            }
            ("clear", _) => (CONTROL, "setBreakpoints", json!({"breakpoints": []})),
            ("catch", _) => (CONTROL, "setBreakpoints", json!({"stopOnExceptions": rest})),
            ("backtrace", _) => (INSPECT, "stack", json!({"start": rest})),
            ("frame", _) => (INSPECT, "variables", json!({"frame": rest})),
            // They are one list.
            ("locals" | "upvalues" | "globals", _) => (INSPECT, "variables", json!({})),
            ("entries", _) => (INSPECT, "variables", json!({"expression": rest})),
            ("page", _) => {
                let (table, end) = first_word(rest);
                (
                    INSPECT,
                    "variables",
                    json!({"expression": table, "start": end.parse::<usize>()? - 50, "limit": 50}),
                )
            }
            ("print" | "set", _) => (INSPECT, "evaluate", json!({"expression": rest})),
            ("report" | "compare", _) => (INSPECT, verb, json!({})),
            ("leading", _) => (INSPECT, "leadingTo", json!({})),
            _ => return Ok(None),
        };
        server.call(tool, action, arguments, "ok").map(Some)
    }

    fn resume(&mut self) -> Result<()> {
        let Some(server) = &mut self.server else {
            return Ok(());
        };
        (server.call(CONTROL, "continue", json!({"timeoutMs": 0}), "timeout")).map(drop)
    }
}
