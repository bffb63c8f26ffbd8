//! What a name means in a frame: by the text of the program, and then on the stack.

use moonstep_compiler::{Local, Name, Proto, Storage, UpvalueIndex};
use moonstep_vm::inspect::{Binding, FunctionCode, Paused};

use super::frames::{Level, levels};
use super::provenance::{Definition, Maker, only_run};

pub(crate) struct Scope<'a> {
    paused: &'a Paused<'a>,
    level: Level<'a>,
    code: FunctionCode,
    /// Where the frame's function is defined, then where that function is, and so on outwards.
    definitions: Vec<Definition>,
    /// Whether it has nothing of the frame's.
    is_global: bool,
}

impl<'a> Scope<'a> {
    /// The scope of a Lua frame.
    pub fn at(paused: &'a Paused, level: Level<'a>) -> Self {
        let code = level.activation.code().expect("the frame is not native");
        let definitions =
            std::iter::successors(Definition::of(&code), |inner| Definition::of(&inner.parent));
        Self {
            paused,
            level,
            definitions: definitions.collect(),
            code,
            is_global: false,
        }
    }

    /// Only the state's globals, for code that is run from a Lua frame.
    pub fn global(paused: &'a Paused, level: Level<'a>) -> Self {
        Self {
            is_global: true,
            ..Self::at(paused, level)
        }
    }

    /// The frame's level.
    pub fn level(&self) -> Level<'a> {
        self.level
    }

    pub fn has_varargs(&self) -> bool {
        !self.is_global && self.code.proto().is_vararg
    }

    /// Every name that is not a global here, captured or not.
    pub fn names(&self) -> Vec<Name> {
        let locals = self.locals().map(|(_, local)| &local.name);
        let upvalues = (self.code.proto().upvalues.iter())
            .chain(&self.outermost().upvalues)
            .map(|upvalue| &upvalue.name);
        let constants = (self.outermost().outer_constants().iter()).map(|(name, _)| name);
        let all = locals.chain(upvalues).chain(constants);
        all.filter(|_| !self.is_global).cloned().collect()
    }

    /// The chunk's outermost function. That of a binary chunk may have had others around it.
    fn outermost(&self) -> &Proto {
        let outermost = self.definitions.last();
        outermost.map_or(&self.code, |inner| &inner.parent).proto()
    }

    /// The locals in scope, the outermost first, each with how many functions out it is.
    fn locals(&self) -> impl Iterator<Item = (usize, &Local)> {
        let outer = self.definitions.iter().enumerate().rev();
        let outer = outer.flat_map(|(index, definition)| {
            definition.locals().map(move |local| (index + 1, local))
        });
        outer.chain(self.level.live_locals(&self.code).map(|local| (0, local)))
    }

    fn declaration(&self, name: &str) -> Option<(usize, &Local)> {
        self.locals()
            .filter(|(_, local)| !self.is_global && &*local.name == name)
            .last()
    }

    pub fn is_read_only(&self, name: &str) -> bool {
        self.declaration(name)
            .is_some_and(|(_, local)| local.is_read_only)
    }

    /// Where the variable is, unless it is an outer local that cannot be proved to exist still.
    pub fn binding(&self, name: &str) -> Option<Binding> {
        if self.is_global {
            return (name == "_ENV").then_some(Binding::Globals);
        }
        let Some((distance, local)) = self.declaration(name) else {
            // It comes from outside the chunk, as `_ENV` does.
            let is_main = |code: FunctionCode| {
                code.parent().is_none() && std::rc::Rc::ptr_eq(code.chunk(), self.code.chunk())
            };
            let main =
                || levels(self.paused).find(|level| level.activation.code().is_some_and(is_main));
            let binding = upvalue(self.level, name).or_else(|| upvalue(main()?, name));
            let mut constants = self.outermost().outer_constants().iter();
            return match constants.find(|(constant, _)| **constant == *name) {
                Some((_, value)) => Some(Binding::Constant(value.clone())),
                None => binding.or((name == "_ENV").then_some(Binding::Globals)),
            };
        };
        let register = match &local.storage {
            Storage::Constant(constant) => return Some(Binding::Constant(constant.clone())),
            Storage::Register(register) => *register,
        };
        let Some(definition) = self.definitions[..distance].last() else {
            return Some(Binding::Register(self.level.address, register));
        };
        // Go from maker to maker, until one has captured the variable or has declared it.
        let mut maker = Some(Maker::unrelated(self.level));
        for definition in &self.definitions[..distance] {
            let Some(inner) = maker else { break };
            if let Some(binding) = upvalue(inner.level, name) {
                return Some(binding);
            }
            maker = definition.maker_of(self.paused, inner.level);
        }
        let owner = maker.or_else(|| only_run(self.paused, &definition.parent))?;
        owner
            .still_has(local, register)
            .then_some(Binding::Register(owner.level.address, register))
    }
}

fn upvalue(level: Level, name: &str) -> Option<Binding> {
    let code = level.activation.code()?;
    let index = code
        .proto()
        .upvalues
        .iter()
        .position(|upvalue| &*upvalue.name == name)?;
    Some(Binding::Upvalue(level.address, index as UpvalueIndex))
}
