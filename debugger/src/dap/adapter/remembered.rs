//! What a client has asked for that outlasts one run: its breakpoints and its exception filters.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;

use dap::requests::SetExceptionBreakpointsArguments;
use serde_json::{Map, Value};

use super::object;
use crate::Source;
use crate::dap::dialect::read_path;
use crate::dap::message::{Answer, Failure, Request, body};
use crate::dap::payload::{
    Breakpoint, BreakpointNumber, Breakpoints, SetBreakpoints, WantedBreakpoint, verify_filters,
};

#[derive(Default)]
pub struct Remembered {
    /// The latest request of each command, and for line breakpoints of each source.
    lists: BTreeMap<(String, OsString), SetBreakpoints>,
    filters: Option<Map<String, Value>>,
    last_number: BreakpointNumber,
}

impl Remembered {
    /// Keeps a `setExceptionBreakpoints` request, and gives the answer for when nothing is running.
    pub fn keep_filters(&mut self, request: &Request) -> Answer {
        let SetExceptionBreakpointsArguments { filters, .. } = request.decode()?;
        self.filters = Some(request.arguments.clone());
        Ok(body(verify_filters(&filters)))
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

    /// Takes out the breakpoints that end with their run.
    pub fn end_run(&mut self) -> impl Iterator<Item = WantedBreakpoint> {
        let lists = self
            .lists
            .values_mut()
            .flat_map(|list| &mut list.breakpoints);
        lists.flat_map(|list| list.extract_if(.., |it| it.wish.is_of_one_run()))
    }

    /// Every breakpoint, as it is while nothing is being debugged.
    pub fn all_waiting(&self) -> impl Iterator<Item = Breakpoint> {
        let lists = self.lists.values().flat_map(|list| &list.breakpoints);
        lists.flatten().map(waiting)
    }

    /// The requests that bring a new debuggee up to date.
    pub fn requests(&self) -> impl Iterator<Item = (&str, Map<String, Value>)> {
        let lists = self.lists.iter();
        let lists = lists.map(|((command, _), list)| (&**command, object(list)));
        let filters = self.filters.clone();
        lists.chain(filters.map(|filters| ("setExceptionBreakpoints", filters)))
    }
}

fn source_key(request: &Request, list: &SetBreakpoints) -> Result<OsString, Failure> {
    if request.command() != "setBreakpoints" {
        return Ok(OsString::new());
    }
    let key = list.source.as_ref().and_then(|source| {
        let reference = source
            .reference()
            .map(|number| format!("\0{number}").into());
        reference.or_else(|| source.path.as_deref().map(file_key))
    });
    Ok(key.ok_or("bad arguments: source: it needs a path or a sourceReference")?)
}

/// Two paths to one file share a list, as in the debuggee. Only that knows where a relative one leads.
fn file_key(path: &str) -> OsString {
    let path = read_path(path.as_ref());
    let file = path.is_absolute().then(|| Source::file(&path));
    file.as_ref().and_then(Source::path).unwrap_or(&path).into()
}

fn at(line: u32) -> WantedBreakpoint {
    let mut wanted = WantedBreakpoint::default();
    wanted.wish.line = Some(line);
    wanted
}

fn waiting(wanted: &WantedBreakpoint) -> Breakpoint {
    Breakpoint {
        id: wanted.id,
        line: wanted.wish.line,
        ..Breakpoint::unverified("pending", "no program is being debugged")
    }
}
