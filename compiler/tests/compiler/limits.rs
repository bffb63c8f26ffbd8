//! Each limit from both sides, and inputs that are long or deep.

use moonstep_compiler::limits::{MAX_LOCALS, MAX_NESTING, MAX_SOURCE, MAX_UPVALUES};
use moonstep_compiler::{MAX_REGISTERS, compile, disassemble};

use crate::{compiled, message};

/// `count` copies of `pattern`, each with its number in place of `#`.
fn numbered(pattern: &str, count: usize) -> String {
    (0..count)
        .map(|number| pattern.replace('#', &number.to_string()))
        .collect()
}

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn locals() {
    let source = |count| numbered("local a# ", count);
    assert_eq!(compiled(source(MAX_LOCALS)).locals.len(), MAX_LOCALS);
    assert_eq!(
        message(source(MAX_LOCALS + 1) + "= 1"),
        "t:1: too many local variables (limit is 200) in main function near '='"
    );
    compiled(source(MAX_LOCALS - 5) + "for k in f do end");
    assert_eq!(
        message(format!(
            "\nfunction f() {} for k in f do end end",
            source(MAX_LOCALS - 4)
        )),
        "t:2: too many local variables (limit is 200) in function at line 2 near 'in'"
    );
}

#[test]
fn upvalues() {
    let source = |count: usize| {
        let (outer, inner) = (
            numbered("local a# ", 150),
            numbered("local b# ", count - 150),
        );
        let sum = numbered("a# + ", 150) + &numbered("b# + ", count - 150);
        format!("{outer} function f() {inner}\nreturn function() return {sum} 0 end end")
    };
    assert_eq!(
        compiled(source(MAX_UPVALUES)).children[0].children[0]
            .upvalues
            .len(),
        MAX_UPVALUES
    );
    assert_eq!(
        message(source(MAX_UPVALUES + 1)),
        "t:2: too many upvalues (limit is 255) in function at line 2 near '+'"
    );
}

#[test]
fn registers() {
    let call = |count: usize| format!("f({}0)\nf()", "1, ".repeat(count - 2));
    assert_eq!(
        usize::from(compiled(call(MAX_REGISTERS)).frame_size),
        MAX_REGISTERS
    );
    assert_eq!(
        message(call(MAX_REGISTERS + 2)),
        "t:1: function or expression needs too many registers near '0'"
    );
}

#[test]
fn every_expression_minds_the_last_register() {
    let expressions = [
        "o:m()",
        "...",
        "f()",
        "{1, x = 2}",
        "a .. b",
        "a < b",
        "a and b",
        "-a",
        "a[b]",
        "{}",
    ];
    for expression in expressions {
        for count in MAX_REGISTERS - 5..=MAX_REGISTERS {
            let source = format!("return {}{expression}", "1, ".repeat(count));
            if count == MAX_REGISTERS || compile(source.as_bytes()).is_err() {
                assert!(message(source).contains("too many registers"));
            } else {
                compiled(source);
            }
        }
    }
}

#[test]
fn source_length() {
    assert_eq!(message(vec![0; MAX_SOURCE]), "t:1: unexpected symbol");
    assert_eq!(
        message(vec![0; MAX_SOURCE + 1]),
        "t:1: chunk is too long (limit is 1073741824 bytes)"
    );
}

#[test]
fn nesting() {
    // What comes first, what opens a level, the middle, what closes a level, and how many fit.
    const EXPRESSIONS: usize = MAX_NESTING - 2;
    let shapes = [
        ("x = ", "(", "1", ")", EXPRESSIONS),
        ("x = ", "{", "1", "}", EXPRESSIONS),
        ("x = ", "f{a = ", "1", "}", EXPRESSIONS / 2),
        ("x = ", "f(", "1", ")", EXPRESSIONS),
        ("local a; x = ", "a[", "1", "]", EXPRESSIONS),
        ("x = ", "- ", "a", "", EXPRESSIONS),
        ("x = ", "a .. ", "a", "", EXPRESSIONS),
        ("x = ", "a ^ ", "a", "", EXPRESSIONS),
        ("x = ", "f(", "1", ").a + 1 < 2 and b or c", EXPRESSIONS),
        ("x = ", "function() return ", "1", " end", EXPRESSIONS / 2),
        ("", "a, ", "a = 1", "", EXPRESSIONS),
        ("", "do ", "", " end", MAX_NESTING),
        ("", "function f() ", "", " end", MAX_NESTING),
        ("", "local function f() ", "", " end", MAX_NESTING),
        ("", "if a then ", "", " end", MAX_NESTING - 1),
        ("", "while a do ", "", " end", MAX_NESTING - 1),
        ("", "repeat ", "", " until a", MAX_NESTING - 1),
    ];
    on_small_stack(move || {
        for (first, open, middle, close, fit) in shapes {
            let source =
                |depth| [first, &open.repeat(depth), middle, &close.repeat(depth)].concat();
            assert!(disassemble(&compiled(source(fit))).starts_with("main chunk"));
            for depth in [MAX_NESTING + 1, 10_000] {
                assert_eq!(message(source(depth)), "C stack overflow", "{open}");
            }
        }
        let parentheses = |depth| format!("x = {}1{}", "(".repeat(depth), ")".repeat(depth));
        assert_eq!(message(parentheses(EXPRESSIONS + 1)), "C stack overflow");
    });
}

#[test]
fn flat_chains() {
    const LENGTH: usize = 100_000;
    let shapes = [
        ("x = a", " + a", ""),
        ("x = a", " < a", ""),
        ("x = a", " and a", ""),
        ("x = a", " and a or a", ""),
        ("if a", " or a == #", " then end"),
        ("x = a", ".b", ""),
        ("a", "(1):m()[a]", "()"),
        ("if a then", " f() elseif a then", " end"),
        ("", "x = #.5 ", ""),
        ("x = {", "k# = 'v#', #, ", "}"),
        ("", "::a#:: goto a# ", ""),
        ("", "goto a# ::a#:: ", ""),
        ("while a do", " if a then break end", " end"),
        ("", "do local a; f(function() return a end) return end ", ""),
    ];
    on_small_stack(move || {
        let far_gotos = numbered("goto a# ", LENGTH) + &numbered("::a#:: ", LENGTH);
        let chains =
            shapes.map(|(first, link, last)| [first, &numbered(link, LENGTH), last].concat());
        for source in chains.iter().chain([&far_gotos]) {
            let proto = compile(source.as_bytes()).unwrap();
            assert!(
                proto.instructions.len() + proto.data.len() > LENGTH && proto.frame_size < 60,
                "{source:.40}"
            );
        }
        let blank = [" ", "\n", "--\n", ";"]
            .map(|filler| filler.repeat(LENGTH))
            .concat();
        assert_eq!(
            compiled(blank + &"a".repeat(LENGTH) + " = 1")
                .stop_points
                .len(),
            2
        );
    });
}

#[test]
fn a_data_file_has_all_the_registers() {
    let filler = format!("x = {{{}}} ", "0,".repeat(17_000));
    let call = |count| format!("{filler} f({}{{a = 1, b = 2, c = 3}})", "x, ".repeat(count));
    assert!(compile(call(250).as_bytes()).is_ok());
    assert!(message(call(255)).contains("too many registers"));
}
