//! The limits hold inside `load`, `loadfile` and `string.dump`.

use moonstep_vm::Halt;
use moonstep_vm::runner::{Failure, Limits};

use crate::state::run_within;

#[test]
fn a_chunk_that_cannot_fit_is_not_enough_memory() {
    let limits = Limits {
        memory: Some(4 << 20),
        ..Limits::default()
    };
    for chunk in [
        "load('x = a' .. ('+a'):rep(500000))",
        "load('return {' .. ('1,'):rep(500000) .. '}')",
        "load(('f = function() end '):rep(50000))",
        "load('return \"' .. ('x'):rep(1200000) .. '\"')",
        "load(function() return spaces end)",
        "load(function() return '--' .. spaces end, '=comment')",
        "loadfile('/dev/zero')",
        // Each of these readers waits for the next, with a part of its chunk.
        "nest()",
    ] {
        let code = format!(
            "local spaces = (' '):rep(1 << 20)
             local function nest()
               local calls, message = 0
               local _, own = load(function()
                 calls = calls + 1
                 if calls == 1 then return spaces end
                 message = select(2, nest())
               end)
               return nil, own or message
             end
             print({chunk})
             print(load('return 1')())"
        );
        let expected = "nil\tnot enough memory\n1\n".to_owned();
        assert_eq!(run_within(limits, &code), (Ok(()), expected), "{chunk}");
    }
}

#[test]
fn fuel_ends_a_compilation_part_way() {
    // Making the source takes 10,000 ticks or so, and compiling it 100,000.
    let run = |fuel, work: &str| {
        let limits = Limits {
            fuel: Some(fuel),
            ..Limits::default()
        };
        let code =
            format!("local source = ('x = 1 '):rep(100000) print('made') print(pcall({work}))");
        run_within(limits, &code)
    };
    let halted = (Err(Failure::Halted(Halt::OutOfTicks)), "made\n".to_owned());
    assert_eq!(run(50_000, "load, source"), halted);
    assert_eq!(run(200_000, "load, source").0, Ok(()));
    assert_eq!(run(200_000, "string.dump, load(source), true"), halted);
    // An error early in a long source costs only what was read.
    assert_eq!(run(50_000, "load, '=' .. source").0, Ok(()));
}
