//! Loaded code. It lives outside the heap, and no script can change it.

use std::cell::{Cell, OnceCell, RefCell, UnsafeCell};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use ecow::EcoBytes;
use moonstep_compiler::{
    Constant, Instruction, InstructionIndex, MAX_SHORT_STRING, Proto, copy_bytes, short_source,
};
use smallvec::SmallVec;

use super::link::{GuardedOp, Mark};
use super::op::{Op, Pc};
use super::opcodes::Opcode;
use crate::engine::error::{Error, Result};
use crate::engine::heap::Heap;
use crate::engine::object::{Gc, Shape, SiteId, TableObject};
use crate::engine::value::{Raw, SLOT_SIZE};

/// How many of a function's table constructors learn. A data file has many, which run once.
const MAX_LEARNING_SITES: usize = 64;
/// The most instructions in a function, since a jump is a 32-bit offset in bytes.
const MAX_INSTRUCTIONS: usize = i32::MAX as usize / size_of::<Op>();

/// All the functions of one loaded source.
pub struct Chunk {
    name: EcoBytes,
    short_name: OnceCell<Box<[u8]>>,
    /// Only a debugger looks at it, so it is not charged to the program.
    pub(in crate::engine) directory: OnceCell<Box<[u8]>>,
    /// Each function comes before its children, which stand side by side.
    pub(super) functions: Box<[Code]>,
    /// A list of the chunk's strings. Closures keep it alive, and it keeps the chunk.
    pub(in crate::engine) anchor: Gc<TableObject>,
    /// The anchor's, which can be read after the chunk has died.
    serial: u64,
    pub(in crate::engine) byte_size: usize,
    /// Which of the followers' interests its ops are in line with.
    pub(super) followed: Cell<u64>,
}

/// One function of a chunk. What a call needs comes first.
#[repr(C)]
pub struct Code {
    pub entry: Cell<Pc>,
    pub frame_bytes: usize,
    pub parameter_bytes: usize,
    upvalue_count: usize,
    pub anchor: Gc<TableObject>,
    pub proto: Arc<Proto>,
    pub(super) chunk: Weak<Chunk>,
    index: usize,
    parent: Option<usize>,
    pub(super) first_child: usize,
    pub constants: Box<[Raw]>,
    /// The sites of the first table constructors, in order.
    pub(super) sites: SmallVec<[SiteId; 8]>,
    pub(super) lowered: OnceCell<Lowered>,
    /// The instructions at which the hook is called, in order.
    pub(super) marks: RefCell<Vec<Mark>>,
    pub(super) guarded: RefCell<Vec<GuardedOp>>,
    /// The [exits](super::exits) of scopes, each with how many registers stay open there.
    pub(super) exits: RefCell<BTreeMap<InstructionIndex, usize>>,
    /// Whether its ops are linked for the hooks that scripts set.
    pub(super) is_traced: Cell<bool>,
    /// Whether it is [wary](super::wary).
    pub(super) is_wary: Cell<bool>,
}

pub(super) struct Lowered {
    pub ops: Box<[UnsafeCell<Op>]>,
    pub opcodes: SmallVec<[Cell<Opcode>; 16]>,
}

/// A chunk's long strings, by the address of the bytes that its functions share.
type LongStrings = foldhash::HashMap<*const u8, Raw>;

/// What a function and all within it add up to.
#[derive(Default)]
struct Totals {
    functions: usize,
    constants: usize,
    bytes: usize,
}

impl Totals {
    /// The compiler bounds how deeply this recurses.
    fn add(&mut self, proto: &Proto) {
        self.functions += 1;
        self.constants += proto.constants.len();
        self.bytes += Code::byte_size(proto);
        proto.children.iter().for_each(|child| self.add(child));
    }
}

fn check_length(instructions: usize) -> Result<()> {
    if instructions > MAX_INSTRUCTIONS {
        return Err(Error::OutOfMemory);
    }
    Ok(())
}

impl Heap {
    pub fn constant(&mut self, constant: &Constant) -> Result<Raw> {
        Raw::of_constant(constant).or_else(|bytes| self.string(bytes).map(Raw::from))
    }

    /// Loads a main function and all within it.
    ///
    /// All that the code needs of the heap is made here. Lowering then allocates nothing, so it
    /// does not matter to a run when, or whether, a function is lowered.
    pub fn load(&mut self, main: Arc<Proto>, name: &[u8]) -> Result<Rc<Chunk>> {
        let mut totals = Totals::default();
        totals.add(&main);
        // The anchor has a slot for each constant, and the strings are copied into the heap.
        let byte_size = totals.bytes + name.len();
        (self.pages).check_limit(byte_size + totals.constants * SLOT_SIZE + main.string_bytes())?;
        let anchor = self.table(totals.constants, 0)?;
        let mut long_strings = None;
        let mut functions = Vec::with_capacity(totals.functions);
        let mut add = |functions: &mut Vec<Code>, proto: Arc<Proto>, parent| -> Result<()> {
            self.longest_function = self.longest_function.max(proto.instructions.len());
            let constants = self.anchored_constants(&proto, anchor, &mut long_strings)?;
            functions.push(Code {
                entry: Cell::new(Pc::unlowered()),
                frame_bytes: usize::from(proto.frame_size) * SLOT_SIZE,
                parameter_bytes: usize::from(proto.parameters) * SLOT_SIZE,
                upvalue_count: proto.upvalues.len(),
                anchor,
                chunk: Weak::new(),
                index: functions.len(),
                parent,
                first_child: 0,
                constants,
                sites: SmallVec::new(),
                lowered: OnceCell::new(),
                marks: RefCell::default(),
                guarded: RefCell::default(),
                exits: RefCell::default(),
                is_traced: Cell::new(self.is_traced),
                is_wary: Cell::new(false),
                proto,
            });
            Ok(())
        };
        add(&mut functions, main, None)?;
        for parent in 0..totals.functions {
            functions[parent].first_child = functions.len();
            for child in 0..functions[parent].proto.children.len() {
                let proto = Arc::clone(&functions[parent].proto.children[child]);
                add(&mut functions, proto, Some(parent))?;
            }
        }
        let chunk = Rc::new_cyclic(|chunk| {
            for code in &mut functions {
                code.chunk = Weak::clone(chunk);
                self.add_learning_sites(code);
            }
            Chunk {
                name: copy_bytes(name),
                short_name: OnceCell::new(),
                directory: OnceCell::new(),
                byte_size,
                followed: Cell::new(0),
                functions: functions.into(),
                serial: anchor.header.serial(),
                anchor,
            }
        });
        self.add_chunk(Rc::clone(&chunk))
            .inspect_err(|_| chunk.sites().for_each(|site| self.sites.remove(site)))?;
        Ok(chunk)
    }

    fn anchored_constants(
        &mut self,
        proto: &Proto,
        anchor: Gc<TableObject>,
        long_strings: &mut Option<LongStrings>,
    ) -> Result<Box<[Raw]>> {
        check_length(proto.instructions.len())?;
        let mut values = Vec::with_capacity(proto.constants.len());
        for constant in &proto.constants {
            let value = match constant {
                Constant::String(bytes) if bytes.len() > MAX_SHORT_STRING => {
                    match long_strings.get_or_insert_default().entry(bytes.as_ptr()) {
                        Entry::Occupied(known) => *known.get(),
                        Entry::Vacant(unknown) => *unknown.insert(self.constant(constant)?),
                    }
                }
                _ => self.constant(constant)?,
            };
            if value.as_string().is_some() {
                anchor.set_integer(self, anchor.length() as i64 + 1, value)?;
            }
            values.push(value);
        }
        Ok(values.into())
    }

    fn add_learning_sites(&mut self, code: &mut Code) {
        let shapes = (code.proto.table_sizes.iter())
            .filter_map(|size| Shape::new(size.items.into(), size.fields.into()));
        for shape in shapes.take(MAX_LEARNING_SITES) {
            code.sites.push(self.sites.add(shape));
        }
    }
}

impl Chunk {
    /// The name that it was loaded under: `@path`, `=label`, or the source text itself.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// The name as messages show it.
    pub fn short_name(&self) -> &[u8] {
        self.short_name
            .get_or_init(|| short_source(&self.name).into())
    }

    /// Where the relative path in its name starts, if the script had left the process's directory.
    pub fn directory(&self) -> Option<&[u8]> {
        self.directory.get().map(|directory| &**directory)
    }

    /// The text that it was compiled from, unless it is a binary chunk that is stripped, or of
    /// only a part of that text.
    pub fn source(&self) -> Option<&[u8]> {
        self.main().proto.main_source()
    }

    /// Its functions, the main one first.
    pub fn functions(self: &Rc<Self>) -> impl Iterator<Item = FunctionCode> {
        self.functions.iter().map(Code::handle)
    }

    pub(in crate::engine) fn main(&self) -> &Code {
        &self.functions[0]
    }

    pub(in crate::engine) fn instruction_count(&self) -> usize {
        let functions = self.functions.iter();
        functions.map(|code| code.proto.instructions.len()).sum()
    }

    pub(in crate::engine) fn sites(&self) -> impl Iterator<Item = SiteId> {
        self.functions
            .iter()
            .flat_map(|code| code.sites.iter().copied())
    }
}

impl Code {
    #[inline(always)]
    pub fn upvalue_count(&self) -> usize {
        self.upvalue_count
    }

    /// Counts the code as if it were lowered.
    fn byte_size(proto: &Proto) -> usize {
        let lowered = proto.instructions.len() * size_of::<Op>();
        size_of::<Self>() + proto.constants.len() * SLOT_SIZE + proto.byte_size() + lowered
    }

    pub fn handle(&self) -> FunctionCode {
        FunctionCode {
            chunk: self.chunk.upgrade().expect("a chunk owns its code"),
            index: self.index,
        }
    }

    /// The index of the op at `pc`. A function that has yet to be lowered is at its first.
    #[inline]
    pub fn index_of(&self, pc: Pc) -> usize {
        let Some(Lowered { ops, .. }) = self.lowered.get() else {
            return 0;
        };
        let index = pc.0.addr().wrapping_sub(ops.as_ptr().addr()) / size_of::<Op>();
        if index < ops.len() { index } else { 0 }
    }

    #[inline]
    pub fn instruction_at(&self, pc: Pc) -> Instruction {
        self.proto.instructions[self.index_of(pc)]
    }

    #[inline(never)]
    pub fn opcode_at(&self, pc: Pc) -> Opcode {
        let (lowered, index) = (self.lowered.get(), self.index_of(pc));
        self.first_opcode(
            index,
            lowered.expect("a running op is lowered").opcodes[index].get(),
        )
    }

    /// The code that a `Closure` op points to.
    #[inline(always)]
    pub fn of_closure_op<'a>(pc: Pc) -> &'a Self {
        // SAFETY: lowering put there the address of a function in the op's own chunk.
        unsafe { &*std::ptr::with_exposed_provenance(pc.constant() as usize) }
    }
}

/// One function of a loaded chunk, of which there may be many closures.
///
/// Holding it keeps no Lua value alive, so it does not change when the collector frees anything.
#[derive(Clone)]
pub struct FunctionCode {
    chunk: Rc<Chunk>,
    index: usize,
}

/// Names a function in every replay of a run, though each loads its chunk afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeId(u64, usize);

impl FunctionCode {
    /// Its name in replays.
    pub fn id(&self) -> CodeId {
        CodeId(self.chunk.serial, self.index)
    }

    pub(super) fn code(&self) -> &Code {
        &self.chunk.functions[self.index]
    }

    /// The chunk that it is part of.
    pub fn chunk(&self) -> &Rc<Chunk> {
        &self.chunk
    }

    /// Its instructions and debug information.
    pub fn proto(&self) -> &Arc<Proto> {
        &self.code().proto
    }

    /// The function that it is defined in.
    pub fn parent(&self) -> Option<Self> {
        self.code().parent.map(|index| Self {
            chunk: Rc::clone(&self.chunk),
            index,
        })
    }
}

impl PartialEq for FunctionCode {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.code(), other.code())
    }
}

impl Eq for FunctionCode {}

impl std::hash::Hash for FunctionCode {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.code(), hasher);
    }
}

#[test]
fn a_function_may_be_as_long_as_a_jump_reaches() {
    for length in [89_478_485, 89_478_486] {
        let is_reached = i32::try_from(length * size_of::<Op>()).is_ok();
        assert_eq!(is_reached, length == 89_478_485);
        assert_eq!(check_length(length).is_ok(), is_reached);
    }
}
