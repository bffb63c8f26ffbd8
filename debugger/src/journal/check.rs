//! The expression that every change should make true.

use std::rc::Rc;

use moonstep_compiler::number::Number;
use moonstep_compiler::{Constant, Instruction, Name, Operand, Proto, Sealed, compile_in_scope};
use moonstep_vm::inspect::{Chunk, Context, Guard, GuardInput, Snippet, Value};

use crate::evaluation::{CHUNK_NAME, Compiled, explain};
use crate::{DEFAULT_BUDGET, Error, printable};

const NAMES: [&str; Guard::VALUES] = ["before", "after"];
/// A check that has run out of ticks this often is given up, or it would hold the program still.
const MAX_OVERRUNS: u32 = 3;

/// Whether a change breaks the check.
pub(super) type Judgement = Result<bool, Unjudged>;

pub(super) struct Unjudged {
    pub error: Error,
    /// Whether a first value's nil `before` is all that is wrong.
    pub is_excused: bool,
}

impl From<Error> for Unjudged {
    fn from(error: Error) -> Self {
        Self {
            error,
            is_excused: false,
        }
    }
}

pub(super) struct Check {
    /// Returns `true` if the check is broken.
    main: Sealed,
    source: String,
    guard: Option<Guard>,
    overruns: u32,
    /// Whether it has a branch of its own for a first value, whose errors are then real ones.
    tests_before: bool,
    /// The globals that it reads, but for the `locals`.
    globals: Vec<String>,
    /// Those whose names the program has for local variables.
    locals: Vec<String>,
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
            globals: globals_of(&main),
            tests_before: tests_before(&main),
            locals: Vec::new(),
            main,
            source,
            overruns: 0,
        })
    }

    /// Learns the names of a chunk's locals.
    pub fn read(&mut self, chunk: &Rc<Chunk>) {
        let declares = |name: &mut String| {
            (chunk.functions()).any(|code| code.proto().locals.iter().any(|it| *it.name == **name))
        };
        self.locals.extend(self.globals.extract_if(.., declares));
    }

    /// Judges a change from the first value to the second.
    pub fn judge<'a>(&mut self, values: [Value<'a>; 2], context: &'a Context) -> Judgement {
        self.refuse_locals(context)?;
        if (self.guard.as_ref()).is_some_and(|guard| context.refutes(guard, values)) {
            return Ok(false);
        }
        let outcome = self.run(self.main.clone(), values, context);
        let [before, after] = values;
        let is_excusable = before.is_nil() && !self.tests_before;
        excuse(outcome, is_excusable, after.as_number(), |near| {
            let before = near.map_or(after, Value::from);
            self.run(self.main.clone(), [before, after], context)
        })
    }

    /// The same for values that only a row has, and that are therefore given as literals.
    pub fn judge_copies(
        &mut self,
        [before, after]: &[super::Value; 2],
        context: &Context,
    ) -> Judgement {
        self.refuse_locals(context)?;
        let is_excusable = *before == super::Value::Nil && !self.tests_before;
        let literal = |value: &super::Value| match *value {
            // In decimal, the least integer would be read as a float.
            super::Value::Integer(integer) => Some(format!("{integer:#x}")),
            _ => value.literal(),
        };
        let mut run = |before: &super::Value| {
            let main = (literal(before).zip(literal(after))).and_then(|(before, after)| {
                let source = format!("local before, after = {before}, {after} {}", self.source);
                compile_in_scope(source.as_bytes(), &[]).ok()
            });
            let refusal =
                || Error::Invalid("a check sees only plain values of a getter".to_owned());
            self.run(main.ok_or_else(refusal)?, [Value::NIL; 2], context)
        };
        let number = match *after {
            super::Value::Integer(integer) => Some(Number::Integer(integer)),
            super::Value::Float(float) => Some(Number::Float(float)),
            _ => None,
        };
        excuse(run(before), is_excusable, number, |near| match near {
            Some(Number::Integer(integer)) => run(&super::Value::Integer(integer)),
            Some(Number::Float(float)) => run(&super::Value::Float(float)),
            None => run(after),
        })
    }

    /// A local that was meant would read as a nil global, and the check would seem to hold.
    #[inline]
    fn refuse_locals(&self, context: &Context) -> Result<(), Error> {
        let is_unset = |name: &&String| context.field(context.globals(), name).is_nil();
        self.locals.iter().find(is_unset).map_or(Ok(()), |name| {
            Err(Error::Invalid(format!(
                "'{name}' is a local, and a check sees only globals; write its value, or _G.{name} for the global"
            )))
        })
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

/// An error at a first value is excused if the check holds `with_before` of a number next to `after`,
/// or, given none, of `after` itself.
fn excuse(
    outcome: Result<bool, Error>,
    is_excusable: bool,
    after: Option<Number>,
    mut with_before: impl FnMut(Option<Number>) -> Result<bool, Error>,
) -> Judgement {
    let near = |step: i8| {
        after.map(|after| match after {
            Number::Integer(integer) => Number::Integer(integer.saturating_add(step.into())),
            Number::Float(float) => Number::Float(float + f64::from(step)),
        })
    };
    let mut befores = [-1, 1].into_iter().filter_map(near).map(Some).chain([None]);
    outcome.map_err(|error| Unjudged {
        is_excused: is_excusable
            && may_be_for_nil(&error)
            && befores.any(|before| matches!(with_before(before), Ok(false))),
        error,
    })
}

/// Lua's own errors name the type that is at fault. A stand-in for `before` may skip that operation.
fn may_be_for_nil(error: &Error) -> bool {
    let Error::Raised(message) = error else {
        return false;
    };
    let has_any = |phrases: &[&str]| phrases.iter().any(|it| message.contains(it));
    has_any(&[" nil", "'nil'", "no value"])
        || !has_any(&["attempt to ", "bad argument ", "number has no "])
}

/// Whether it asks if `before` is nil, or true.
fn tests_before(proto: &Proto) -> bool {
    let is_test = |pair: &[Instruction]| {
        let Instruction::GetUpvalue { to, upvalue } = pair[0] else {
            return false;
        };
        proto.upvalues[usize::from(upvalue)].name == NAMES[0]
            && match pair[1] {
                Instruction::Test { value, .. } => value == to,
                Instruction::Compare {
                    left,
                    right: Operand::Constant(right),
                    ..
                } => {
                    left == Operand::Register(to)
                        && matches!(proto.constants[right.get() as usize], Constant::Nil)
                }
                _ => false,
            }
    };
    proto.instructions.windows(2).any(is_test) || proto.children.iter().any(|it| tests_before(it))
}

fn globals_of(proto: &Proto) -> Vec<String> {
    let own = proto.instructions.iter().filter_map(|instruction| {
        let Instruction::GetUpvalueField { upvalue, key, .. } = *instruction else {
            return None;
        };
        match &proto.constants[key as usize] {
            Constant::String(name) if proto.upvalues[usize::from(upvalue)].name == "_ENV" => {
                Some(printable(&**name))
            }
            _ => None,
        }
    });
    let inner = proto.children.iter().flat_map(|child| globals_of(child));
    own.chain(inner).collect()
}

/// For each upvalue, which of [`NAMES`] it is. Any other is `_ENV`.
fn inputs(main: &Proto) -> impl Iterator<Item = Option<usize>> {
    (main.upvalues.iter()).map(|upvalue| NAMES.iter().position(|&name| upvalue.name == name))
}
