//! Describing the stack. A program writes from few stacks, so each is described once.

use std::sync::{Arc, Weak};

use moonstep_compiler::Proto;
use moonstep_vm::inspect::{Activation, CallMark, Context};

use super::Site;
use super::row::Place;
use crate::chunks::view::Views;
use crate::printable;
use crate::stack::frames::function_name;

/// The most calls in a row's stack.
const MAX_CALLS: usize = 12;
/// All descriptions are forgotten once there are this many.
const MAX_KNOWN: usize = 4096;

struct Described {
    text: Arc<str>,
    /// Nothing for native code.
    place: Option<Place>,
    /// Keeps the function's address from being used for another.
    _function: Weak<Proto>,
}

/// A site, and the name of its innermost function if that is native.
type Origin = (Arc<Site>, Option<Arc<str>>);

#[derive(Default)]
pub(super) struct Sites {
    views: Views,
    calls: foldhash::HashMap<CallMark, Described>,
    /// By the numbers in their marks, which are hashed and compared in one go.
    stacks: foldhash::HashMap<Box<[u64]>, Origin>,
}

/// The running coroutine's calls and its resumers', the innermost first.
pub(super) fn activations(context: &Context) -> impl Iterator<Item = Activation<'_>> {
    (context.active_threads()).flat_map(|thread| context.activations(thread))
}

impl Sites {
    /// Where the program is.
    pub fn current(&mut self, context: &Context) -> Origin {
        // One more tells that there are more, and the last of all stands for the host.
        let mut marks = [CallMark::default(); MAX_CALLS + 2];
        let count = context.mark_calls(&mut marks).saturating_sub(1);
        marks[MAX_CALLS] = CallMark::default();
        let marks = &marks[..count];
        if let Some(known) = self.stacks.get(marks.as_flattened()) {
            return known.clone();
        }
        if self.stacks.len().max(self.calls.len()) >= MAX_KNOWN {
            self.stacks.clear();
            self.calls.clear();
        }
        let described = self.describe_stack(marks, context);
        (self.stacks).insert(marks.as_flattened().into(), described.clone());
        described
    }

    fn describe_stack(&mut self, marks: &[CallMark], context: &Context) -> Origin {
        let (mut stack, mut place) = (Vec::with_capacity(marks.len()), None);
        for (&mark, activation) in marks.iter().take(MAX_CALLS).zip(activations(context)) {
            let described = (self.calls.entry(mark))
                .or_insert_with(|| describe(activation, context, &mut self.views));
            stack.push(Arc::clone(&described.text));
            place = place.or_else(|| described.place.clone());
        }
        if marks.len() > MAX_CALLS {
            stack.push("...".into());
        }
        let is_native = marks
            .first()
            .is_some_and(|mark| self.calls[mark].place.is_none());
        let native = is_native.then(|| Arc::clone(&stack[0]));
        let (file, line) = place.unwrap_or_else(|| ("[host]".into(), 0));
        (Arc::new(Site { file, line, stack }), native)
    }
}

fn describe(activation: Activation, context: &Context, views: &mut Views) -> Described {
    let Some((code, instruction)) = activation.code().zip(activation.instruction()) else {
        let name = context.library_name(activation.function());
        return Described {
            text: name.map_or_else(|| "[native]".to_owned(), printable).into(),
            place: None,
            _function: Weak::new(),
        };
    };
    if views.get(code.chunk()).is_none() {
        views.drop_dead();
        // With a map that cannot be used, the lines are those of the generated code.
        let _ = views.add(code.chunk(), true);
    }
    let view = views.of(code.chunk());
    let position = activation.position_of(instruction);
    let location = view.location(view.instruction_line(code.proto(), instruction, position));
    Described {
        text: format!("{location} in {}", function_name(&code, None)).into(),
        place: Some((location.source.into(), location.line)),
        _function: Arc::downgrade(code.proto()),
    }
}
