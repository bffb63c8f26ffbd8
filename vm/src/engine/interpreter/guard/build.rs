//! Makes a guard of a compiled condition, if that is simple enough.

use std::cell::{Cell, UnsafeCell};
use std::rc::Weak;

use moonstep_compiler::{
    Comparison, Constant, ConstantIndex, Count, Instruction, Operand, Proto, Register, Sealed,
    UpvalueIndex,
};

use super::{Guard, Place, Step};
use crate::engine::interpreter::code::FunctionCode;
use crate::engine::value::{Raw, SLOT_SIZE, Slot};

/// What an upvalue of a guard's condition stands for, in the function that is guarded.
#[derive(Clone, Debug, PartialEq)]
pub enum GuardInput {
    /// One of its registers.
    Register(Register),
    /// One of its upvalues.
    Upvalue(UpvalueIndex),
    /// A folded constant.
    Constant(Constant),
    /// The table of globals.
    Globals,
}

impl Guard {
    /// A guard for marks in `function`, unless the condition is not simple enough.
    ///
    /// `condition` is the main function of `if EXPRESSION then return true end`, with one input for
    /// each of its upvalues. Simple means variables, fields, indexing, comparisons, arithmetic, `#`,
    /// `and`, `or` and `not`, with strings only as what is compared for equality.
    pub fn new(function: &FunctionCode, condition: &Sealed, inputs: &[GuardInput]) -> Option<Self> {
        Self::build(Some(function), condition, inputs)
    }

    /// How many values a guard can be for.
    pub const VALUES: usize = 2;

    /// The same for no function: its registers are the values that it is tested on.
    pub fn for_values(condition: &Sealed, inputs: &[GuardInput]) -> Option<Self> {
        Self::build(None, condition, inputs)
    }

    fn build(
        function: Option<&FunctionCode>,
        condition: &Proto,
        inputs: &[GuardInput],
    ) -> Option<Self> {
        // A local could be read twice, which the builder does not allow for.
        if !condition.locals.is_empty() {
            return None;
        }
        // No instruction needs more than two slots beside the registers.
        let registers = usize::from(condition.frame_size);
        let slots: Vec<_> = (0..registers + 2 * condition.instructions.len())
            .map(|_| UnsafeCell::new(Raw::NIL))
            .collect();
        let first = Slot::at(UnsafeCell::raw_get(slots.as_ptr()).cast());
        let mut builder = Builder {
            function,
            condition,
            inputs,
            first,
            unused: first.add(registers),
            steps: Vec::new(),
            aliases: Vec::new(),
        };
        let targets: Vec<_> = condition
            .instructions
            .iter()
            .filter_map(|instruction| instruction.target())
            .collect();
        let mut positions = Vec::new();
        for (index, &instruction) in (0..).zip(&condition.instructions) {
            if targets.contains(&index) {
                builder.settle_aliases();
            }
            positions.push(builder.steps.len());
            builder.add(index, instruction)?;
        }
        for step in &mut builder.steps {
            if let Step::Compare { target, .. }
            | Step::IsText { target, .. }
            | Step::Test { target, .. }
            | Step::Jump { target } = step
            {
                *target = positions[*target];
            }
        }
        let code = function.map(FunctionCode::code);
        Some(Self {
            function: code.map_or((Weak::new(), std::ptr::null()), |code| {
                (Weak::clone(&code.chunk), std::ptr::from_ref(code))
            }),
            steps: builder.steps.into(),
            _slots: slots,
        })
    }
}

struct Builder<'a> {
    function: Option<&'a FunctionCode>,
    condition: &'a Proto,
    inputs: &'a [GuardInput],
    /// The slot of register 0.
    first: Slot,
    unused: Slot,
    steps: Vec<Step>,
    /// Temporaries that are not filled, since their one reader can go to the source itself.
    aliases: Vec<(Register, Place)>,
}

fn own(slot: Slot) -> Place {
    Place {
        base_mask: 0,
        offset: slot.address().expose_provenance(),
    }
}

impl Builder<'_> {
    fn slot(&self, register: Register) -> Slot {
        self.first.add(register.into())
    }

    fn new_slot(&mut self) -> Slot {
        self.unused = self.unused.add(1);
        self.unused.sub(1)
    }

    /// Fills the temporaries, where control flow would make their source uncertain.
    fn settle_aliases(&mut self) {
        for (register, from) in std::mem::take(&mut self.aliases) {
            self.steps.push(Step::Copy {
                to: self.slot(register),
                from,
            });
        }
    }

    fn read(&mut self, register: Register) -> Place {
        match self
            .aliases
            .iter()
            .position(|&(aliased, _)| aliased == register)
        {
            Some(position) => self.aliases.remove(position).1,
            None => own(self.slot(register)),
        }
    }

    fn write(&mut self, register: Register) -> Slot {
        self.aliases.retain(|&(aliased, _)| aliased != register);
        self.slot(register)
    }

    fn constant(&mut self, constant: &Constant) -> Option<Place> {
        let slot = self.new_slot();
        slot.set(Raw::of_constant(constant).ok()?);
        Some(own(slot))
    }

    fn operand(&mut self, operand: Operand) -> Option<Place> {
        match operand {
            Operand::Register(register) => Some(self.read(register)),
            Operand::Constant(index) => {
                self.constant(&self.condition.constants[index.get() as usize])
            }
        }
    }

    fn input(&mut self, upvalue: UpvalueIndex) -> Option<Place> {
        let (registers, upvalues) = self.function.map_or((Guard::VALUES, 0), |code| {
            (code.proto().frame_size.into(), code.proto().upvalues.len())
        });
        let to = self.new_slot();
        self.steps
            .push(match *self.inputs.get(usize::from(upvalue))? {
                GuardInput::Register(register) => {
                    let place = Place {
                        base_mask: usize::MAX,
                        offset: usize::from(register) * SLOT_SIZE,
                    };
                    return (usize::from(register) < registers).then_some(place);
                }
                GuardInput::Constant(ref constant) => return self.constant(constant),
                GuardInput::Upvalue(index) if usize::from(index) >= upvalues => {
                    return None;
                }
                GuardInput::Upvalue(index) => Step::Upvalue {
                    to,
                    index: index.into(),
                },
                GuardInput::Globals => Step::Globals { to },
            });
        Some(own(to))
    }

    fn field(&mut self, to: Register, table: Place, key: ConstantIndex) -> Option<Step> {
        let (to, key) = (self.write(to), &self.condition.constants[key as usize]);
        let Constant::String(name) = key else {
            return None;
        };
        let mut constants = self
            .function
            .iter()
            .flat_map(|function| &function.chunk().functions)
            .flat_map(|code| code.proto.constants.iter().zip(&code.constants));
        Some(match constants.find(|&(constant, _)| constant == key) {
            Some((_, anchored)) => Step::Field {
                to,
                table,
                key: anchored.as_string()?,
                hint: Cell::new(0),
            },
            None => Step::LooseField {
                to,
                table,
                name: Box::from(&**name),
            },
        })
    }

    fn alias(&mut self, to: Register, place: Place) -> Option<()> {
        self.write(to);
        self.aliases.push((to, place));
        Some(())
    }

    fn add(&mut self, index: u32, instruction: Instruction) -> Option<()> {
        let target = instruction.target().unwrap_or(u32::MAX);
        let target = (target > index).then_some(target as usize)?;
        let step = match instruction {
            Instruction::Nop | Instruction::VarargPrepare => return Some(()),
            Instruction::LoadNil { to, count: 1 } => {
                return self
                    .constant(&Constant::Nil)
                    .and_then(|place| self.alias(to, place));
            }
            Instruction::LoadConstant { to, constant } => {
                return self
                    .operand(Operand::constant(constant))
                    .and_then(|place| self.alias(to, place));
            }
            Instruction::GetUpvalue { to, upvalue } => {
                return self.input(upvalue).and_then(|place| self.alias(to, place));
            }
            Instruction::GetUpvalueField { to, upvalue, key } => self
                .input(upvalue)
                .and_then(|table| self.field(to, table, key))?,
            Instruction::GetField { to, table, key } => {
                let table = self.read(table);
                self.field(to, table, key)?
            }
            Instruction::GetIndex { to, table, key } => Step::Index {
                table: self.read(table),
                key: self.operand(key)?,
                to: self.write(to),
            },
            Instruction::Binary {
                operator,
                to,
                left,
                right,
            } => Step::Binary {
                operator,
                left: self.operand(left)?,
                right: self.operand(right)?,
                to: self.write(to),
            },
            Instruction::Unary { operator, to, from } => Step::Unary {
                operator,
                from: self.read(from),
                to: self.write(to),
            },
            Instruction::Compare {
                comparison,
                left,
                right,
                when,
                ..
            } => {
                let left = self.operand(left)?;
                match (comparison, right) {
                    (Comparison::Equal, Operand::Constant(index))
                        if let Constant::String(text) =
                            &self.condition.constants[index.get() as usize] =>
                    {
                        Step::IsText {
                            value: left,
                            text: Box::from(&**text),
                            when,
                            target,
                        }
                    }
                    _ => Step::Compare {
                        comparison,
                        left,
                        right: self.operand(right)?,
                        when,
                        target,
                    },
                }
            }
            // The value of `a or b` lives on after its test.
            Instruction::Test { value, when, .. } => Step::Test {
                value: own(self.slot(value)),
                when,
                target,
            },
            Instruction::Jump { .. } => Step::Jump { target },
            Instruction::Return { count, .. } => {
                self.aliases.clear();
                if count == Count::Fixed(0)
                    && index as usize + 1 == self.condition.instructions.len()
                {
                    return Some(());
                }
                Step::AskHook
            }
            _ => return None,
        };
        if instruction.target().is_some() {
            self.settle_aliases();
        }
        self.steps.push(step);
        Some(())
    }
}
