//! What each tool can do, and which arguments each action takes.

use serde_json::{Map, Value};

use super::Refusal;
use crate::text::printable;

pub const SESSION: &str = "debug_session";
pub const CONTROL: &str = "debug_control";
pub const INSPECT: &str = "debug_inspect";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Launch,
    Status,
    Wait,
    Terminate,
    Sweep,
    Move(Motion),
    Pause,
    SetBreakpoints,
    Stack,
    Variables,
    Evaluate,
    Output,
    Report,
    LeadingTo,
    Compare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Motion {
    Continue,
    Step,
    Next,
    Out,
    Back,
    ReverseStep,
    ReverseOut,
    ReverseContinue,
    Goto,
    Why,
}

pub struct Usage {
    pub tool: &'static str,
    pub action: Action,
    /// Its name, and then those that other debuggers give it.
    names: &'static str,
    /// A `!` follows those that it needs.
    arguments: &'static str,
}

/// An agent that repeats these in every call is not refused for it.
const HARMLESS: [&str; 4] = ["action", "projectDir", "runId", "timeoutMs"];

#[rustfmt::skip]
pub const USAGES: [Usage; 24] = {
    use {Action::*, Motion::*};
    const fn usage(tool: &'static str, action: Action, names: &'static str, arguments: &'static str) -> Usage {
        Usage { tool, action, names, arguments }
    }
    [
        usage(SESSION, Launch, "launch", "program! projectDir args env stdin seed breakpoints stopOnExceptions run journal timeoutMs"),
        usage(SESSION, Status, "status", "since"),
        usage(SESSION, Wait, "wait", "since timeoutMs"),
        usage(SESSION, Terminate, "terminate", ""),
        usage(SESSION, Sweep, "sweep", "program! inputs! projectDir args env stdin seed journal failing until timeoutMs"),
        usage(CONTROL, Move(Continue), "continue resume", "timeoutMs"),
        usage(CONTROL, Move(Step), "step stepIn stepInto", "timeoutMs"),
        usage(CONTROL, Move(Next), "next stepOver", "timeoutMs"),
        usage(CONTROL, Move(Out), "out stepOut", "frame timeoutMs"),
        usage(CONTROL, Pause, "pause", "timeoutMs"),
        usage(CONTROL, SetBreakpoints, "setBreakpoints", "breakpoints stopOnExceptions frame"),
        usage(CONTROL, Move(Back), "back stepBack reverseNext reverseStepOver", "timeoutMs"),
        usage(CONTROL, Move(ReverseStep), "reverseStep reverseStepIn reverseStepInto", "timeoutMs"),
        usage(CONTROL, Move(ReverseOut), "reverseOut reverseStepOut", "frame timeoutMs"),
        usage(CONTROL, Move(ReverseContinue), "reverseContinue", "timeoutMs"),
        usage(CONTROL, Move(Goto), "goto", "position! timeoutMs"),
        usage(CONTROL, Move(Why), "why", "expression! frame timeoutMs"),
        usage(INSPECT, Stack, "stack stackTrace backtrace", "start limit"),
        usage(INSPECT, Variables, "variables locals", "frame expression start limit"),
        usage(INSPECT, Evaluate, "evaluate eval", "expression! frame"),
        usage(INSPECT, Output, "output", "start limit"),
        usage(INSPECT, Report, "report", "runId"),
        usage(INSPECT, LeadingTo, "leadingTo", "runId position object limit"),
        usage(INSPECT, Compare, "compare", "runId otherRunId"),
    ]
};

/// `step_over` and `stepOver` are one name.
fn folded(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_lowercase()
}

impl Usage {
    /// Finds a call's action, and checks that it has the arguments for that and no others.
    pub fn of(tool: &str, arguments: &Map<String, Value>) -> Result<&'static Self, Refusal> {
        let own = || {
            let own = USAGES.iter().filter(|usage| usage.tool == tool);
            own.map(Usage::name).collect::<Vec<_>>().join(", ")
        };
        let Some(Value::String(name)) = arguments.get("action") else {
            return Err(format!("{tool} needs an action, one of: {}", own()));
        };
        let is_named = |usage: &&Self| usage.names.split(' ').any(|it| folded(it) == folded(name));
        match USAGES.iter().find(is_named) {
            Some(usage) if usage.tool == tool => usage.check(arguments).map(|()| usage),
            Some(usage) => Err(format!(
                "'{}' is an action of {}; those of {tool} are: {}",
                usage.name(),
                usage.tool,
                own()
            )),
            None => Err(format!(
                "{tool} has no action '{}'; it has: {}",
                printable(name),
                own()
            )),
        }
    }

    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn arguments(&self) -> impl Iterator<Item = &'static str> {
        (self.arguments.split_whitespace()).map(|name| name.trim_end_matches('!'))
    }

    fn check(&self, given: &Map<String, Value>) -> Result<(), Refusal> {
        let is_taken = |name: &str| self.arguments().chain(HARMLESS).any(|own| own == name);
        if let Some(stray) = given.keys().find(|name| !is_taken(name)) {
            let taken = match self.arguments().collect::<Vec<_>>() {
                names if names.is_empty() => "it takes none".to_owned(),
                names => format!("it takes: {}", names.join(", ")),
            };
            let (action, stray) = (self.name(), printable(stray));
            return Err(format!("{action} has no argument '{stray}'; {taken}"));
        }
        let mut needed = (self.arguments.split(' ')).filter_map(|name| name.strip_suffix('!'));
        match needed.find(|&name| !given.contains_key(name)) {
            Some(missing) => Err(format!(
                "{} needs '{missing}'. {}",
                self.name(),
                super::schema::describe(self.tool, missing)
            )),
            None => Ok(()),
        }
    }
}
