//! Exit codes, and what is closed on the way out.

use crate::support::Scratch;

const GUARDS: &str = "
    kept = setmetatable({}, { __gc = function() io.write('finalized ') end })
    local guard <close> = setmetatable({}, { __close = function() io.write('closed ') end })
    io.open('log', 'w'):write('saved')
    io.write('ran ')";

#[test]
fn every_way_out_keeps_its_code_and_its_output() {
    for (ending, code, stdout) in [
        ("", 0, "ran closed finalized "),
        ("error('no')", 1, "ran closed finalized "),
        ("os.exit()", 0, "ran "),
        ("os.exit(false)", 1, "ran "),
        ("pcall(os.exit, 3)", 3, "ran "),
        ("coroutine.wrap(os.exit)(260)", 4, "ran "),
        ("os.exit(5, true)", 5, "ran closed finalized "),
        (
            "last = setmetatable({}, { __gc = function() os.exit(6) end })",
            6,
            "ran closed ",
        ),
        (
            "last = setmetatable({}, { __gc = function() os.exit(7, true) end })",
            7,
            "ran closed finalized ",
        ),
    ] {
        let scratch = Scratch::new();
        let outcome = scratch.run(&["-e", &format!("{GUARDS} {ending}")]);
        assert_eq!(
            (outcome.code, &*outcome.stdout),
            (Some(code), stdout),
            "{ending}"
        );
        assert_eq!(scratch.read("log"), "saved", "{ending}");
    }
}
