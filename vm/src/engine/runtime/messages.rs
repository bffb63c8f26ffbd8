//! Raising errors, and wording those that the machine itself finds.

use moonstep_compiler::{
    Instruction, InstructionIndex, Operand, Origin, OriginKind, Proto, Register, before_nul,
};

use crate::engine::error::{Error, Result};
use crate::engine::interpreter::Stub;
use crate::engine::machine::Machine;
use crate::engine::object::{FramePointer, Metamethod};
use crate::engine::value::{Raw, Tag};

impl FramePointer {
    /// Whether this is the frame of a Lua or native function, and not a stub.
    #[inline]
    pub fn is_function(self) -> bool {
        matches!(self.pc.get().stub(), None | Some(Stub::Native))
    }

    /// A Lua frame's function, and the instruction that it is at.
    #[inline]
    pub fn instruction<'a>(self) -> Option<(&'a Proto, InstructionIndex)> {
        self.pc.get().stub().is_none().then(|| {
            let code = Machine::closure_at(self.base.get()).code();
            (
                &*code.proto,
                code.index_of(self.pc.get()) as InstructionIndex,
            )
        })
    }

    /// The line that a Lua frame is at, unless its function is stripped.
    pub fn line(self) -> Option<u32> {
        let (proto, at) = self.instruction().filter(|(proto, _)| !proto.is_stripped)?;
        Some(self.position_of(proto, at).line)
    }

    /// `source:line: ` for a Lua frame that is not stripped, and nothing for any other.
    pub fn location(self) -> Vec<u8> {
        self.line().map_or_else(Vec::new, |line| {
            let code = Machine::closure_at(self.base.get()).code().handle();
            [code.chunk().short_name(), format!(":{line}: ").as_bytes()].concat()
        })
    }

    /// What the code in this frame, or in the function whose stub it is, calls its callee.
    pub fn callee_origin(mut self) -> Option<Origin> {
        loop {
            match self.pc.get().stub() {
                None => {
                    return self
                        .instruction()
                        .and_then(|(proto, at)| proto.callee_origin(at));
                }
                Some(Stub::Finalizer) => {
                    return Some(Origin {
                        kind: OriginKind::Metamethod,
                        name: b"__gc".to_vec(),
                    });
                }
                Some(Stub::Exit | Stub::Exited) => {
                    let is_hook = self.below().pc.get().stub() == Some(Stub::Hook);
                    return is_hook.then(|| Origin {
                        kind: OriginKind::Hook,
                        name: b"?".to_vec(),
                    });
                }
                Some(Stub::Native | Stub::Bottom) => return None,
                Some(_) => self = self.below(),
            }
        }
    }
}

impl Machine {
    pub fn raise(&mut self, value: Raw) -> Error {
        (self.error, self.unmade_message) = (value, None);
        self.is_error_reported = false;
        Error::Raised
    }

    pub fn raise_message(&mut self, message: &[u8]) -> Error {
        match self.string(message) {
            Ok(message) => self.raise(message.into()),
            Err(_) => self.raise_unmade(&[message]),
        }
    }

    /// The same for a message in parts, any of which may be too long to copy.
    pub fn raise_joined(&mut self, parts: &[&[u8]]) -> Error {
        match self.build_string(|out| join(out, parts)) {
            Ok(message) => self.raise(message.into()),
            Err(Error::OutOfMemory) => self.raise_unmade(parts),
            Err(error) => error,
        }
    }

    /// Nothing can be collected here, so the message waits until the error is caught.
    #[cold]
    fn raise_unmade(&mut self, parts: &[&[u8]]) -> Error {
        let mut message = Vec::new();
        if let Err(error) = join(&mut message, parts) {
            return error;
        }
        let error = self.raise(self.names.out_of_memory.into());
        self.unmade_message = Some(message);
        error
    }

    /// The running thread's function frames, newest first.
    pub fn function_frames(&self) -> impl Iterator<Item = FramePointer> + use<> {
        self.thread
            .frames_from(self.frame)
            .filter(|frame| frame.is_function())
    }

    /// Raises a message, after the place of the running function if that is a Lua one.
    #[cold]
    pub fn runtime_error(&mut self, message: impl AsRef<[u8]>) -> Error {
        let frame = self.function_frames().next();
        let location = match frame.and_then(FramePointer::instruction) {
            Some((proto, _)) if proto.is_stripped => b"?:-1: ".to_vec(),
            _ => frame.map_or_else(Vec::new, FramePointer::location),
        };
        self.raise_joined(&[&location, message.as_ref()])
    }

    /// A value's type, or the `__name` that its own metatable gives it.
    pub fn type_name<'a>(&self, value: Raw) -> &'a [u8] {
        match value.tag {
            Tag::Table | Tag::UserData => self.given_type_name(value),
            tag => tag.lua_type().name().as_bytes(),
        }
    }

    /// The same as the library has it, which also heeds a metatable that a whole type shares.
    pub fn given_type_name<'a>(&self, value: Raw) -> &'a [u8] {
        let name = self.metamethod(value, Metamethod::Name).as_string();
        name.map_or(value.tag.lua_type().name().as_bytes(), |name| {
            before_nul(name.bytes())
        })
    }

    pub(super) fn describe(origin: Option<Origin>) -> Vec<u8> {
        origin.map_or_else(Vec::new, |Origin { kind, name }| {
            [b" (", kind.as_str().as_bytes(), b" '", &name, b"')"].concat()
        })
    }

    #[cold]
    pub fn type_error(&mut self, value: Raw, action: &str, origin: Option<Origin>) -> Error {
        let (kind, origin) = (self.type_name(value), Self::describe(origin));
        self.runtime_error(
            [
                b"attempt to ",
                action.as_bytes(),
                b" a ",
                kind,
                b" value",
                &origin,
            ]
            .concat(),
        )
    }

    pub(super) fn register_origin(&self, register: Register) -> Option<Origin> {
        self.frame
            .instruction()
            .and_then(|(proto, at)| proto.register_origin(at, register))
    }

    pub(super) fn operand_origin(&self, operand: Operand) -> Option<Origin> {
        match operand {
            Operand::Register(register) => self.register_origin(register),
            Operand::Constant(_) => None,
        }
    }

    #[cold]
    pub(super) fn call_error(&mut self, value: Raw) -> Error {
        self.type_error(value, "call", self.frame.callee_origin())
    }

    /// `is_operand` says that the value is the instruction's own, not one further along a chain.
    #[cold]
    pub(super) fn index_error(&mut self, value: Raw, is_operand: bool) -> Error {
        use Instruction::*;
        let running = self.frame.instruction().filter(|_| is_operand);
        let origin = running.and_then(|(proto, at)| match proto.instructions[at as usize] {
            GetField { table, .. }
            | SetField { table, .. }
            | GetIndex { table, .. }
            | SetIndex { table, .. }
            | GetMethod { object: table, .. } => proto.register_origin(at, table),
            GetUpvalueField { upvalue, .. } | SetUpvalueField { upvalue, .. } => {
                Some(proto.upvalue_origin(upvalue))
            }
            _ => None,
        });
        self.type_error(value, "index", origin)
    }

    #[cold]
    pub(super) fn order_error(&mut self, left: Raw, right: Raw) -> Error {
        let (left, right) = (self.type_name(left), self.type_name(right));
        self.runtime_error(if left == right {
            [b"attempt to compare two ", left, b" values"].concat()
        } else {
            [b"attempt to compare ", left, b" with ", right].concat()
        })
    }
}

fn join(out: &mut Vec<u8>, parts: &[&[u8]]) -> Result<()> {
    out.try_reserve_exact(parts.iter().map(|part| part.len()).sum())?;
    parts.iter().for_each(|part| out.extend_from_slice(part));
    Ok(())
}
