//! Checks that compiled code obeys the rules of the `bytecode` module, on every path through it.

use std::collections::BTreeSet;
use std::ops::Range;

use moonstep_compiler::Instruction::*;
use moonstep_compiler::*;

/// Checks a function and all inside it.
pub fn check(main: &Proto) {
    let mut waiting = vec![main];
    while let Some(proto) = waiting.pop() {
        check_layout(proto);
        check_flow(proto);
        waiting.extend(proto.children.iter().map(|child| &**child));
    }
}

macro_rules! ensure {
    ($proto:expr, $at:expr, $rule:expr) => {
        assert!(
            $rule,
            "{} fails at {}:\n{}",
            stringify!($rule),
            $at,
            disassemble($proto)
        )
    };
}

fn run(first: impl Into<usize>, count: impl Into<usize>) -> Range<usize> {
    let first = first.into();
    first..first + count.into()
}

/// The registers that an instruction reads, and those to which it gives a value. Open values count
/// as one.
fn effects(instruction: Instruction) -> (Vec<usize>, Range<usize>) {
    let size = |count| match count {
        Count::Fixed(count) => usize::from(count),
        Count::Open => 1,
    };
    let register = Operand::Register;
    let reads = |operands: &[Operand]| -> Vec<usize> {
        let registers = operands.iter().filter_map(|operand| match *operand {
            Operand::Register(register) => Some(register.into()),
            Operand::Constant(_) => None,
        });
        registers.collect()
    };
    let one = |to: Register| run(to, 1u8);
    match instruction {
        Nop | Jump { .. } | VarargPrepare | Close { .. } => (vec![], 0..0),
        LoadNil { to, count } => (vec![], run(to, count)),
        Vararg { to, count } => (vec![], run(to, size(count))),
        LoadConstant { to, .. }
        | GetUpvalue { to, .. }
        | GetUpvalueField { to, .. }
        | NewTable { to, .. }
        | Closure { to, .. } => (vec![], one(to)),
        Move { to, from }
        | Unary { to, from, .. }
        | GetField {
            to, table: from, ..
        } => (vec![from.into()], one(to)),
        SetUpvalue { from, .. }
        | SetUpvalueField { from, .. }
        | Test { value: from, .. }
        | ToBeClosed { local: from } => (vec![from.into()], 0..0),
        SetField { table, from, .. } | InitField { table, from, .. } => {
            (vec![table.into(), from.into()], 0..0)
        }
        GetIndex { to, table, key } => (reads(&[register(table), key]), one(to)),
        SetIndex { table, key, from } => (reads(&[register(table), key, register(from)]), 0..0),
        GetMethod { to, object, .. } => (vec![object.into()], run(to, 2u8)),
        Binary {
            to, left, right, ..
        } => (reads(&[left, right]), one(to)),
        Compare { left, right, .. } => (reads(&[left, right]), 0..0),
        Concat { to, first, count } => (run(first, count).collect(), one(to)),
        SetList { table, count, .. } => (run(table, 1 + size(count)).collect(), 0..0),
        Call {
            function,
            arguments,
            results,
        } => (
            run(function, 1 + size(arguments)).collect(),
            run(function, size(results)),
        ),
        TailCall {
            function,
            arguments,
        } => (run(function, 1 + size(arguments)).collect(), one(function)),
        Return { first, count, .. } => (run(first, size(count)).collect(), 0..0),
        ForPrepare { base, .. } | ForLoop { base, .. } => {
            (run(base, 3u8).collect(), run(base, 4u8))
        }
        DataPrepare { table, .. } | DataLoop { table, .. } => {
            (vec![table.into()], run(table + 1, data::registers::STACK))
        }
        IteratorPrepare { base } => (run(base, 4u8).collect(), 0..0),
        IteratorCall { base, results } => (run(base, 3u8).collect(), run(base + 4, results)),
        IteratorLoop { base, .. } => (vec![usize::from(base) + 4], one(base + 2)),
    }
}

fn yields_open(instruction: Instruction) -> bool {
    matches!(
        instruction,
        Call {
            results: Count::Open,
            ..
        } | Vararg {
            count: Count::Open,
            ..
        } | TailCall { .. }
    )
}

fn takes_open(instruction: Instruction) -> bool {
    matches!(
        instruction,
        Call {
            arguments: Count::Open,
            ..
        } | TailCall {
            arguments: Count::Open,
            ..
        } | SetList {
            count: Count::Open,
            ..
        } | Return {
            count: Count::Open,
            ..
        }
    )
}

fn has_allowed_operands(proto: &Proto, instruction: Instruction) -> bool {
    let constant = |operand| match operand {
        Operand::Constant(index) => Some(&proto.constants[index.get() as usize]),
        Operand::Register(_) => None,
    };
    let is_short = |key| matches!(constant(key), Some(Constant::String(bytes)) if bytes.len() <= MAX_SHORT_STRING);
    let has_upvalue = |index: UpvalueIndex| usize::from(index) < proto.upvalues.len();
    match instruction {
        GetUpvalue { upvalue, .. } | SetUpvalue { upvalue, .. } => has_upvalue(upvalue),
        GetUpvalueField { upvalue, key, .. } | SetUpvalueField { upvalue, key, .. } => {
            has_upvalue(upvalue) && is_short(Operand::constant(key))
        }
        GetField { key, .. }
        | SetField { key, .. }
        | InitField { key, .. }
        | GetMethod { key, .. } => is_short(Operand::constant(key)),
        GetIndex { key, .. } | SetIndex { key, .. } => {
            matches!(constant(key), None | Some(Constant::Integer(_)))
        }
        Compare {
            comparison: Comparison::Equal,
            left,
            right,
            ..
        } => {
            constant(left).is_none()
                && (is_short(right) || !matches!(constant(right), Some(Constant::String(_))))
        }
        Binary { left, right, .. } | Compare { left, right, .. } => {
            match (constant(left), constant(right)) {
                (None, None) => true,
                (Some(number), None) | (None, Some(number)) => {
                    matches!(number, Constant::Integer(_) | Constant::Float(_))
                }
                _ => false,
            }
        }
        LoadNil { count, .. } => count >= 1,
        Concat { count, .. } => count >= 2,
        IteratorCall { base, .. } => run(base, 7u8).end <= proto.frame_size.into(),
        Close { from } => from < proto.frame_size,
        _ => true,
    }
}

fn check_layout(proto: &Proto) {
    let code = &proto.instructions;
    let stops = proto.stop_points.iter().map(|stop| stop.instruction);
    ensure!(
        proto,
        0,
        stops.clone().is_sorted_by(|earlier, later| earlier < later)
    );
    ensure!(proto, 0, proto.positions.len() == code.len());
    ensure!(proto, 0, matches!(code.last(), Some(Return { .. })));
    ensure!(proto, 0, proto.parameters <= proto.frame_size);
    let sizes = code.iter().filter_map(|instruction| match *instruction {
        NewTable { items, fields, .. } => Some(TableSize {
            items: items.min(255) as u8,
            fields: fields.min(255) as u8,
        }),
        _ => None,
    });
    ensure!(proto, 0, sizes.eq(proto.table_sizes.iter().copied()));
    let entries: BTreeSet<_> = stops
        .chain(code.iter().filter_map(|jump| jump.target()))
        .collect();
    ensure!(
        proto,
        0,
        entries.iter().all(|&entry| (entry as usize) < code.len())
    );
    for local in &proto.locals {
        ensure!(
            proto,
            local.start,
            local.start <= local.end && local.end as usize <= code.len()
        );
    }
    let mut previous = Nop;
    for (at, &instruction) in (0..).zip(code) {
        let (reads, writes) = effects(instruction);
        let mut touched = reads.into_iter().chain(writes.clone());
        ensure!(
            proto,
            at,
            touched.all(|register| register < proto.frame_size.into())
        );
        ensure!(
            proto,
            at,
            writes
                .into_iter()
                .all(|register| instruction.writes(register as u8))
        );
        ensure!(proto, at, has_allowed_operands(proto, instruction));
        if let Some(target) = instruction.target()
            && !matches!(
                instruction,
                Jump { .. } | ForLoop { .. } | IteratorLoop { .. } | DataLoop { .. }
            )
        {
            ensure!(proto, at, target > at);
        }
        let is_iterator_test = matches!(instruction, IteratorLoop { .. });
        ensure!(proto, at, takes_open(instruction) == yields_open(previous));
        ensure!(
            proto,
            at,
            is_iterator_test == matches!(previous, IteratorCall { .. })
        );
        ensure!(
            proto,
            at,
            (instruction == VarargPrepare) == (at == 0 && proto.is_vararg)
        );
        if takes_open(instruction) || is_iterator_test || instruction == VarargPrepare {
            ensure!(proto, at, !entries.contains(&at));
        }
        if let TailCall { function, .. } = previous {
            ensure!(
                proto,
                at,
                matches!(instruction, Return { first, .. } if first == function)
            );
        }
        previous = instruction;
    }
}

/// What is known of the registers before an instruction.
#[derive(Clone, PartialEq)]
struct State {
    /// Those that hold a meaningful value on every path.
    defined: BTreeSet<usize>,
    /// Those that are captured or to be closed on some path.
    open: BTreeSet<usize>,
}

fn live_registers(proto: &Proto, at: InstructionIndex) -> BTreeSet<usize> {
    let registers = proto.locals_at(at).filter_map(|local| match local.storage {
        Storage::Register(register) => Some(register.into()),
        Storage::Constant(_) => None,
    });
    registers.collect()
}

/// Checks that nothing reads a dead register, and that no open variable outlives its scope.
fn check_flow(proto: &Proto) {
    let mut states = vec![None; proto.instructions.len()];
    let entry = State {
        defined: run(0u8, proto.parameters).collect(),
        open: BTreeSet::new(),
    };
    let mut waiting = vec![(0, entry)];
    while let Some((at, mut state)) = waiting.pop() {
        let known: &mut Option<State> = &mut states[at as usize];
        if let Some(known) = known {
            state.defined = &state.defined & &known.defined;
            state.open = &state.open | &known.open;
        }
        if known.replace(state.clone()).as_ref() == Some(&state) {
            continue;
        }
        step(proto, at, &mut state);
        let instruction = proto.instructions[at as usize];
        waiting.extend(instruction.target().map(|target| (target, state.clone())));
        if !matches!(instruction, Jump { .. } | Return { .. }) {
            waiting.push((at + 1, state));
        }
    }
}

fn step(proto: &Proto, at: InstructionIndex, State { defined, open }: &mut State) {
    let instruction = proto.instructions[at as usize];
    if let Ok(index) = proto
        .stop_points
        .binary_search_by_key(&at, |stop| stop.instruction)
    {
        let live = live_registers(proto, at);
        ensure!(proto, at, live.is_subset(defined));
        ensure!(
            proto,
            at,
            open.is_subset(&live) || proto.stop_points[index].kind == StopKind::End
        );
        *defined = live;
    }
    let (reads, writes) = effects(instruction);
    ensure!(
        proto,
        at,
        reads.iter().all(|register| defined.contains(register))
    );
    let first_dead = match instruction {
        NewTable { live, .. } | Closure { live, .. } => live.into(),
        Call {
            function: first, ..
        }
        | Concat { first, .. } => first.into(),
        IteratorCall { base, .. } => usize::from(base) + 4,
        _ => usize::MAX,
    };
    ensure!(
        proto,
        at,
        open.iter().all(|&register| register < first_dead)
    );
    defined.retain(|&register| register < first_dead);
    defined.extend(writes);
    match instruction {
        Closure { child, .. } => {
            for upvalue in &proto.children[child as usize].upvalues {
                match upvalue.capture {
                    Capture::Local(register) => {
                        ensure!(proto, at, defined.contains(&register.into()));
                        open.insert(register.into());
                    }
                    Capture::Upvalue(index) => {
                        ensure!(proto, at, usize::from(index) < proto.upvalues.len());
                    }
                    Capture::Outside => panic!("only a main chunk captures from outside"),
                }
            }
        }
        ToBeClosed { local } => drop(open.insert(local.into())),
        IteratorPrepare { base } => drop(open.insert(usize::from(base) + 3)),
        Close { from } => open.retain(|&register| register < from.into()),
        Return { close, .. } => ensure!(proto, at, close || open.is_empty()),
        _ => {}
    }
}
