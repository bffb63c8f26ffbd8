//! Snapshots of the code for each kind of statement and expression.

use moonstep_compiler::{Count, Instruction, disassemble};

use crate::compiled;

/// One test for each source, whose snapshot shows the source and then its listing.
macro_rules! snapshots {
    ($($name:ident: $lines:expr;)*) => {$(
        #[test]
        fn $name() {
            let source = $lines.join("\n");
            let listing = disassemble(&compiled(&source));
            insta::with_settings!({omit_expression => true, prepend_module_to_snapshot => false}, {
                insta::assert_snapshot!(format!("{source}\n\n{listing}"));
            });
        }
    )*};
}

snapshots! {
    arithmetic: [
        "local a, b = ...",
        "a = a + 1",
        "a = 2 * b - a / b",
        "a = -a ^ 2 ^ b",
        "a = 'x' .. a .. (b .. 1)",
        "a = #b + '1'",
    ];
    folding: [
        "local size <const> = 2 ^ 4 // 1 | 0",
        "local a = -size + 1",
        "a = 1 // 0",
        "a = 1.5 & 1",
        "a, a = 0.0, -0.0",
        "a = not nil and size > 3",
        "return function() return size end",
    ];
    conditions: [
        "local a, b = ...",
        "if a and not b or a > 1 then f()",
        "elseif nil ~= a and 'x' == b then g()",
        "elseif not (a <= b) then return",
        "else h() end",
        "if true then f() end",
        "if false then f() end",
    ];
    logical_values: [
        "local a, b = ...",
        "a = a or 1",
        "a = b or a",
        "local c = a < b and 1 or 2",
        "c = a == b",
        "return a ~= b",
    ];
    assignments: [
        "local a, b, t = ...",
        "a, b = b, a",
        "a, b = 1, 2",
        "t[a], a = 1, f()",
        "t.x, t = a",
        "a = {a}",
        "a = f(a)",
        "a = {}",
        "a = a",
        "a = 1, f()",
        "return function() t.x, t = a, b; t[f()] = t[1] end",
    ];
    calls: [
        "local object = ...",
        "f(1, g())",
        "f((g()))",
        "object:method 'text' {}",
        "object:a_method_with_a_name_too_long_to_be_interned()",
        "local a, b, c = f()",
        "if a then return a, b end",
        "if b then return b, ... end",
        "return f(...)",
    ];
    constructors: [
        "local a = {1, 2; x = 3, x = 4, [5] = a, y = {y = 6}, ...}",
        "a = {x = 1, [a] = 2, y = 3}",
    ];
    loops: [
        "local n = 0",
        "while n < 3 do",
        "  if f() then n = 1 else n = 2 end",
        "end",
        "while true do if f() then break end end",
        "repeat local done = f() until done",
        "for i = 1, n do",
        "  f(i)",
        "end",
        "for key, value in pairs(t) do",
        "  if key then return f(value) end",
        "end",
    ];
    closing: [
        "if f() then return end",
        "do local plain = 1 end",
        "while f() do",
        "  local x = 1",
        "  g = function() return x end",
        "  if x then break end",
        "end",
        "repeat local y; g = function() return y end until y",
        "local file <close> = f()",
        "return f()",
    ];
    capture_later_in_a_loop: [
        "do",
        "  local x = 1",
        "  if f() then return end",
        "  while true do",
        "    if f() then return end",
        "    if f() then goto out end",
        "    g = function() return x end",
        "  end",
        "end",
        "::out::",
    ];
    gotos: [
        "::top::",
        "local x",
        "g = function() return x end",
        "if f() then goto top end",
        "if f() then goto done end",
        "local skipped = 1",
        "::done::",
    ];
    functions: [
        "local function outer(a, ...)",
        "  return function() return a, outer, global end",
        "end",
        "function Account.deposit(amount) end",
        "function Account:withdraw() return self end",
    ];
    lines_of_operations: [
        "local a = x.", "  y", "  +", "  z",
        "a = a <", "  1",
        "a", "  :m", "  (", "  1,", "  2)",
        "if", "  a", "then a.b", "  =", "  1", "end",
    ];
}

#[test]
fn list_items_are_stored_fifty_at_a_time() {
    let proto = compiled(format!("return {{{}}}", "1,".repeat(101)));
    let stores = proto
        .instructions
        .iter()
        .filter_map(|instruction| match *instruction {
            Instruction::SetList {
                count: Count::Fixed(count),
                stored,
                ..
            } => Some((stored, count)),
            _ => None,
        });
    assert_eq!(stores.collect::<Vec<_>>(), [(0, 50), (50, 50), (100, 1)]);
}

#[test]
fn listings_escape_strings() {
    let listing = disassemble(&compiled(r#"return "\27[2J\n\255""#));
    assert!(listing.contains(r#"r0 = "\x1b[2J\n\xff""#), "{listing}");
}

#[test]
fn listings_cut_long_strings_short() {
    let listing = disassemble(&compiled(format!("return '{}'", "a".repeat(61))));
    assert!(
        listing.contains(&format!("\"{}\"... (61 bytes)", "a".repeat(60))),
        "{listing}"
    );
}

#[test]
fn a_data_file_takes_no_instructions_for_each_record() {
    let records = "{ id = 1, name = 'x', tags = { 1.5, true } },\n".repeat(5000);
    let length = |source: String| compiled(&source).instructions.len();
    assert!(length(format!("return {{ version = 1, items = {{{records}}} }}")) < 16);
    // Code that may run often stays as it is.
    assert!(length(format!("while x do x = {{{records}}} end")) > 50_000);
}
