//! The expression that every change should make true.

use moonstep_compiler::{Name, Proto, Sealed, compile_in_scope};
use moonstep_vm::inspect::{Context, Guard, GuardInput, Snippet, Value};

use crate::evaluation::{CHUNK_NAME, Compiled, explain};
use crate::{DEFAULT_BUDGET, Error, printable};

const NAMES: [&str; Guard::VALUES] = ["before", "after"];
/// A check that has run out of ticks this often is given up, or it would hold the program still.
const MAX_OVERRUNS: u32 = 3;

pub(super) struct Check {
    /// Returns `true` if the check is broken.
    main: Sealed,
    source: String,
    guard: Option<Guard>,
    overruns: u32,
}

impl Check {
    pub fn new(expression: &str) -> Result<Self, Error> {
        let refuse = |why: String| Error::Syntax(format!("the check does not compile: {why}"));
        Compiled::check_expression(expression).map_err(|error| refuse(error.to_string()))?;
        let source = format!("if not ({expression}\n) then return true end");
        let main = compile_in_scope(source.as_bytes(), &NAMES.map(Name::from))
            .map_err(|error| refuse(printable(error.message)))?;
        let inputs = inputs(&main).map(|input| match input {
            Some(index) => GuardInput::Register(index as u8),
            None => GuardInput::Globals,
        });
        Ok(Self {
            guard: Guard::for_values(&main, &inputs.collect::<Vec<_>>()),
            main,
            source,
            overruns: 0,
        })
    }

    /// Whether a change from the first value to the second breaks it.
    pub fn is_broken<'a>(
        &mut self,
        values: [Value<'a>; 2],
        context: &'a Context,
    ) -> Result<bool, Error> {
        if (self.guard.as_ref()).is_some_and(|guard| context.refutes(guard, values)) {
            return Ok(false);
        }
        self.run(self.main.clone(), values, context)
    }

    /// The same for values that only a row has, and that are therefore given as literals.
    pub fn is_broken_by_copies(
        &mut self,
        [before, after]: &[super::Value; 2],
        context: &Context,
    ) -> Result<bool, Error> {
        let source = format!("local before, after = {before}, {after} {}", self.source);
        let is_literal = |value| !matches!(value, &super::Value::Described(_));
        let main = compile_in_scope(source.as_bytes(), &[]).ok();
        let main = main.filter(|_| is_literal(before) && is_literal(after));
        let refusal = || Error::Invalid("a check sees only plain values of a getter".to_owned());
        self.run(main.ok_or_else(refusal)?, [Value::NIL; 2], context)
    }

    fn run<'a>(
        &mut self,
        main: Sealed,
        values: [Value<'a>; 2],
        context: &'a Context,
    ) -> Result<bool, Error> {
        if self.is_given_up() {
            return Err(Error::Invalid("the check has been given up".to_owned()));
        }
        let upvalues: Vec<_> = inputs(&main)
            .map(|input| input.map_or(context.globals().into(), |index| values[index]))
            .collect();
        let snippet = Snippet {
            main,
            name: CHUNK_NAME,
        };
        let outcome = context.look(snippet, &upvalues, DEFAULT_BUDGET, |outcome, first| {
            let outcome = outcome.map_err(|error| explain(error, first, context, DEFAULT_BUDGET));
            outcome.map(|()| first.is_truthy())
        });
        self.overruns += u32::from(matches!(outcome, Err(Error::OutOfTicks(_))));
        outcome
    }

    fn is_given_up(&self) -> bool {
        self.overruns >= MAX_OVERRUNS
    }

    pub fn note(&self) -> Option<String> {
        self.is_given_up().then(|| {
            format!("the check was given up after it had run out of ticks {MAX_OVERRUNS} times")
        })
    }
}

/// For each upvalue, which of [`NAMES`] it is. Any other is `_ENV`.
fn inputs(main: &Proto) -> impl Iterator<Item = Option<usize>> {
    (main.upvalues.iter()).map(|upvalue| NAMES.iter().position(|&name| upvalue.name == name))
}
