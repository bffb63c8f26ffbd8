//! What a client has asked for that outlasts one run: its breakpoints and its exception filters.

use std::collections::{BTreeMap, HashMap};

use dap::requests::SetExceptionBreakpointsArguments;
use serde_json::{Map, Value};

use super::object;
use crate::dap::message::{Answer, DONE, Failure, Request, body};
use crate::dap::payload::{
    ALL, Breakpoint, BreakpointNumber, Breakpoints, SetBreakpoints, UNCAUGHT, WantedBreakpoint,
};
use crate::text::printable;

#[derive(Default)]
pub struct Remembered {
    /// The latest request of each command, and for line breakpoints of each source.
    lists: BTreeMap<(String, String), SetBreakpoints>,
    filters: Option<Map<String, Value>>,
    last_number: BreakpointNumber,
}

impl Remembered {
    /// Keeps a `setExceptionBreakpoints` request, and gives the answer for when nothing is running.
    pub fn keep_filters(&mut self, request: &Request) -> Answer {
        let SetExceptionBreakpointsArguments { filters, .. } = request.decode()?;
        if let Some(other) = filters
            .iter()
            .find(|name| ![UNCAUGHT, ALL].contains(&&***name))
        {
            let other = printable(other);
            return Err(
                format!("no filter is called '{other}': use '{UNCAUGHT}' or '{ALL}'").into(),
            );
        }
        self.filters = Some(request.arguments.clone());
        DONE
    }

    /// Numbers the breakpoints in a request, keeps it, and gives the answer for when nothing is
    /// running. A breakpoint that is asked for again keeps its number.
    pub fn keep_breakpoints(&mut self, request: &mut Request) -> Answer {
        let mut list: SetBreakpoints = request.decode()?;
        let key = (request.command().to_owned(), source_key(request, &list)?);
        let old = self.lists.remove(&key).and_then(|old| old.breakpoints);
        let old = old.into_iter().flatten();
        let mut numbers: HashMap<_, _> = old.map(|old| (old.wish, old.id)).collect();

        let lines = list.lines.take().unwrap_or_default();
        let wanted = (list.breakpoints).get_or_insert_with(|| lines.into_iter().map(at).collect());
        for wanted in wanted.iter_mut() {
            let known = wanted.id.or(numbers.remove(&wanted.wish).flatten());
            wanted.id = known.or_else(|| {
                self.last_number = self.last_number.wrapping_add(1);
                Some(self.last_number)
            });
        }
        let breakpoints = wanted.iter().map(waiting).collect();
        let is_empty = wanted.is_empty();
        request.arguments = object(&list);
        if !is_empty {
            self.lists.insert(key, list);
        }
        Ok(body(Breakpoints { breakpoints }))
    }

    /// The requests that bring a new debuggee up to date.
    pub fn requests(&self) -> impl Iterator<Item = (&str, Map<String, Value>)> {
        let lists = self.lists.iter();
        let lists = lists.map(|((command, _), list)| (&**command, object(list)));
        let filters = self.filters.clone();
        lists.chain(filters.map(|filters| ("setExceptionBreakpoints", filters)))
    }
}

fn source_key(request: &Request, list: &SetBreakpoints) -> Result<String, Failure> {
    if request.command() != "setBreakpoints" {
        return Ok(String::new());
    }
    let key = list.source.as_ref().and_then(|source| {
        let reference = source.reference().map(|number| format!("\0{number}"));
        reference.or_else(|| source.path.clone())
    });
    Ok(key.ok_or("bad arguments: source: it needs a path or a sourceReference")?)
}

fn at(line: u32) -> WantedBreakpoint {
    let mut wanted = WantedBreakpoint::default();
    wanted.wish.line = Some(line);
    wanted
}

fn waiting(wanted: &WantedBreakpoint) -> Breakpoint {
    Breakpoint {
        id: wanted.id,
        reason: Some("pending".to_owned()),
        message: Some("no program is being debugged".to_owned()),
        line: wanted.wish.line,
        ..Breakpoint::default()
    }
}
