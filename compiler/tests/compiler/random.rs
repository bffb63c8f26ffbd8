//! Seeded random programs, whole and damaged.

use fastrand::Rng;
use moonstep_compiler::compile;

use crate::{invariants, rules};

/// In a pattern, `E` stands for an expression, `B` for a block, `V` for a variable, and `L` for the
/// name of a label. The first few of each list hold no `E` or `B`.
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "V", "V", "1", "nil", "true", "'s'", "...", "(function() return V end)",
    "E and E", "E or E", "not E", "(E)", "E + E", "E < E", "E == E", "E .. E", "V[E]", "V.x",
    "V(E, E)", "V:m(E)", "{E, x = E, [E] = E, E}", "function(a, ...) B end",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "local a", "local b <close>", "local k <const> = 1", "V(function() V = V end)",
    "if V then goto L end", "if V then break end", "if V then return end", "::L::",
    "local a, b = E", "V = E", "V[V], V, V.x = E, E, E", "V, V = E", "do return E end",
    "do B end", "if E then B elseif E then B else B end", "while E do B end", "repeat B until E",
    "for a = E, E do B end", "for a, b in E do B end", "do B ::L:: end", "do ::L:: B end",
];
const LEAVES: usize = 8;

fn expand(pattern: &str, depth: usize, random: &mut Rng, source: &mut String) {
    let pick = |random: &mut Rng, choices: &[&'static str]| {
        choices[random.usize(..if depth == 0 { LEAVES } else { choices.len() })]
    };
    for letter in pattern.chars() {
        match letter {
            'E' => expand(
                pick(random, EXPRESSIONS),
                depth.saturating_sub(1),
                random,
                source,
            ),
            'B' => {
                for _ in 0..random.usize(..4) {
                    expand(
                        pick(random, STATEMENTS),
                        depth.saturating_sub(1),
                        random,
                        source,
                    );
                    source.push_str(";\n");
                }
            }
            'V' => source.push(random.char('a'..='c')),
            'L' => source.push(random.char('l'..='n')),
            _ => source.push(letter),
        }
    }
}

fn program(random: &mut Rng) -> String {
    let mut source = String::new();
    expand("local a; while a do B end ::l::", 3, random, &mut source);
    source
}

#[test]
fn programs_obey_the_rules() {
    let mut random = Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..4000 {
        let source = program(&mut random);
        match compile(source.as_bytes()) {
            Ok(proto) => {
                rules::check(&proto);
                if valid % 8 == 0 {
                    invariants::check_dumps(&proto);
                }
                valid += 1;
            }
            Err(error) => {
                let message = error.to_string();
                let excuses = ["goto", "label", "break", "const variable"];
                assert!(
                    excuses.iter().any(|word| message.contains(word)),
                    "{message}"
                );
            }
        }
    }
    assert!(valid > 2000, "only {valid} programs compile");
}

#[test]
fn damaged_programs_compile_or_fail_on_one_of_their_lines() {
    const BYTES: &[u8] = b"\0\xff\\'\"[]=-.0xeu{}() \n";
    let mut random = Rng::with_seed(2);
    for _ in 0..4000 {
        let mut source = program(&mut random).into_bytes();
        let at = random.usize(..source.len());
        let damage: Vec<_> = (0..random.usize(..5))
            .map(|_| BYTES[random.usize(..BYTES.len())])
            .collect();
        let end = if random.bool() { at + 1 } else { source.len() };
        source.splice(at..end, damage);
        match compile(&source) {
            Ok(proto) => rules::check(&proto),
            Err(error) => {
                assert!(error.line as usize <= source.split(|&byte| byte == b'\n').count())
            }
        }
    }
}

#[test]
fn an_error_is_final_only_if_no_more_input_could_change_it() {
    let valid =
        b"x = ..., a.b .. 1e+5 .. 0x.1p-1, [==[ ]=] ]==], '\\u{00041}\\x41\\065\\z \\\r\n' \
        --[==[ ]==] goto l; ::l:: while a ~= b do break end";
    assert!(compile(valid).is_ok());
    assert!((0..valid.len()).all(|length| !invariants::check_start(valid, length)));
    assert!(invariants::check_start(b"x = = 1 + 2", 9));
    assert!(invariants::check_start(b"x = '\\q'  y = 1", 12));
}
