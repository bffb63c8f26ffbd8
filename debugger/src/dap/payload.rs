//! The payloads that the `dap` crate gets wrong. Its other types are used as they are.
//!
//! In 0.4.1-alpha1 these have snake_case keys, so that a client's `logMessage` is dropped and our
//! `sourceReference` goes unseen; or they write an absent field as `null`, which the schema forbids.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::text::printable;

/// A breakpoint's number for the client, which lasts through a restart.
pub type BreakpointNumber = i32;

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_reference: Option<i32>,
}

impl Source {
    /// Clients write 0 for no reference.
    pub fn reference(&self) -> Option<u32> {
        let reference = u32::try_from(self.source_reference?).ok();
        reference.filter(|&reference| reference > 0)
    }
}

/// The arguments of `setBreakpoints`, `setFunctionBreakpoints` and `setDataBreakpoints`.
#[derive(Clone, Deserialize, Serialize)]
pub struct SetBreakpoints {
    pub source: Option<Source>,
    pub breakpoints: Option<Vec<WantedBreakpoint>>,
    /// The old way to ask for line breakpoints.
    pub lines: Option<Vec<u32>>,
}

/// A `SourceBreakpoint`, a `FunctionBreakpoint` or a `DataBreakpoint`.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct WantedBreakpoint {
    /// Not of the protocol: the adapter numbers each breakpoint before the debuggee sees it.
    pub id: Option<BreakpointNumber>,
    #[serde(flatten)]
    pub wish: Wish,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Wish {
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub name: Option<String>,
    pub data_id: Option<String>,
    pub access_type: Option<String>,
    pub condition: Option<String>,
    pub hit_condition: Option<String>,
    pub log_message: Option<String>,
}

/// The first word of a `dataId` that is of no frame.
pub const GLOBAL: &str = "global";

impl Wish {
    /// Whether it watches something that was chosen in a frame, and so means nothing in another run.
    pub fn is_of_one_run(&self) -> bool {
        (self.data_id.as_ref()).is_some_and(|id| id.split(' ').next() != Some(GLOBAL))
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Breakpoint {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<BreakpointNumber>,
    pub verified: bool,
    /// `pending` or `failed`, unless it is verified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

impl Breakpoint {
    pub fn verified() -> Self {
        Self {
            verified: true,
            ..Self::default()
        }
    }

    pub fn unverified(reason: &str, message: &str) -> Self {
        Self {
            reason: Some(reason.to_owned()),
            message: Some(message.to_owned()),
            ..Self::default()
        }
    }
}

/// The body of the response to each request that sets breakpoints.
#[derive(Deserialize, Serialize)]
pub struct Breakpoints {
    pub breakpoints: Vec<Breakpoint>,
}

#[derive(Serialize)]
pub struct BreakpointEvent {
    reason: &'static str,
    breakpoint: Breakpoint,
}

impl BreakpointEvent {
    pub fn changed(breakpoint: Breakpoint) -> Self {
        Self {
            reason: "changed",
            breakpoint,
        }
    }

    pub fn removed(id: Option<BreakpointNumber>) -> Self {
        Self {
            reason: "removed",
            breakpoint: Breakpoint {
                id,
                ..Breakpoint::default()
            },
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BreakpointLocationsArguments {
    pub source: Source,
    pub line: u32,
    pub column: Option<u32>,
    pub end_line: Option<u32>,
    pub end_column: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceArguments {
    pub source: Option<Source>,
    pub source_reference: Option<i32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StackFrame {
    pub id: i32,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Rc<Source>>,
    pub line: u32,
    pub column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub presentation_hint: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StackTrace {
    pub stack_frames: Vec<StackFrame>,
    pub total_frames: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoppedEvent {
    pub reason: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub thread_id: i64,
    pub all_threads_stopped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hit_breakpoint_ids: Vec<BreakpointNumber>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    #[serde(flatten)]
    pub plain: dap::types::Capabilities,
    pub exception_breakpoint_filters: Vec<ExceptionFilter>,
}

#[derive(Serialize)]
pub struct ExceptionFilter {
    pub filter: &'static str,
    pub label: &'static str,
    pub description: &'static str,
    pub default: bool,
}

/// The exception filter for errors that nothing will catch.
pub const UNCAUGHT: &str = "uncaught";

/// The exception filter for every error.
pub const ALL: &str = "all";

/// The response to `setExceptionBreakpoints`. An unknown filter does not keep the others from holding.
pub fn verify_filters(filters: &[String]) -> Breakpoints {
    let verify = |name: &String| match &**name {
        UNCAUGHT | ALL => Breakpoint::verified(),
        other => Breakpoint::unverified(
            "failed",
            &printable(format!(
                "no filter is called '{other}': use '{UNCAUGHT}' or '{ALL}'"
            )),
        ),
    };
    let breakpoints = filters.iter().map(verify).collect();
    Breakpoints { breakpoints }
}
