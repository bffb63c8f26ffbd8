//! From a value to the write that caused it.

use crate::recorder::assert_session;

#[test]
fn a_field_is_traced_through_aliases_to_its_constructor() {
    assert_session(
        "local function discount(o)⏎o.price = nil⏎end⏎local order = {⏎price = 5}⏎\
         rawset(order, 'price', 6)⏎discount(order)⏎print(order.price + 1)",
        "c | why order.price | locals | why order.price | why order.price | why order.price | abandon",
        "1 | 8 Error(\"test:8: attempt to perform arithmetic on a nil value (field 'price')\") | \
         <2 6 => nil | o={} | <6 5 => 6 | <5 nil => 5 | \
         <5 !nothing wrote 'order.price' before this",
    );
}

#[test]
fn a_local_is_traced_to_its_declaration_in_its_own_call() {
    assert_session(
        "local function f(n)⏎local x = n⏎while x < n + 2 do⏎x = x + 1⏎end⏎return x⏎end⏎f(10) f(20)",
        "b 6 | c | c | why x | why x | why x | p x | why x | why n | why n | abandon",
        "1 | 6#1 | 6#1 | <4 21 => 22 | <4 20 => 21 | <2 new => 20 | 20 | \
         !'x' got its first value here; step back to its source | <2 new => 20 | \
         !'n' got its first value here; step back to its source",
    );
}

#[test]
fn loop_variables_and_constants_begin_where_they_are_declared() {
    assert_session(
        "local limit <const>, folded <const> = tonumber('3'), 1⏎for i = 1, limit do⏎print(i)⏎end",
        "b 3 | c | c | why i | why limit | why folded | abandon",
        "1 | 3#1 | 3#1 | <2 new => 2 | <1 new => 3 | !nothing can write to 'folded'",
    );
}

#[test]
fn an_upvalue_is_traced_into_the_function_that_has_returned() {
    assert_session(
        "local function counter(start)⏎local n = 0⏎n = start⏎local function add()⏎n = n + 1⏎\
         return n⏎end⏎n = n * 2⏎return add⏎end⏎local one, other = counter(5), counter(50)⏎other() one()",
        "b 6 | c | c | why n | why n | why n | why n | abandon",
        "1 | 6#1 | 6#1 | <5 10 => 11 | <8 5 => 10 | <3 0 => 5 | <2 new => 0",
    );
}

#[test]
fn a_local_is_traced_into_closures() {
    assert_session(
        "local x = 1⏎local function set() x = 2 end⏎set()⏎debug.setlocal(1, 1, 3)⏎print(x)",
        "b 5 | c | why x | why x | why x | abandon",
        "1 | 5#1 | <4 2 => 3 | <2 1 => 2 | <1 new => 1",
    );
}

#[test]
fn items_and_inherited_fields_are_traced() {
    assert_session(
        "local base = {kind = 'a'}⏎local t = setmetatable({1, 2}, {__index = base})⏎\
         local packed = table.pack(7)⏎table.insert(t, 1, 0)⏎print()",
        "b 5 | c | why t[2] | why t[2] | goto #1 | why t.kind | goto #1 | why packed.n | abandon",
        "1 | 5#1 | <4 2 => 1 | <2 nil => 2 | 5 Goto | <2 nil => \"a\" | 5 Goto | <3 new => 1",
    );
}

#[test]
fn it_is_asked_after_the_end() {
    assert_session(
        "total = 1⏎local last = 0⏎total = 2⏎last = 5",
        "c | why total | why total | c | why last | c | why nothing | why 1 + 1",
        "1 | end | <3 1 => 2 | <1 nil => 1 | end | <4 0 => 5 | \
         end | !nothing wrote the global 'nothing' before this | end | \
         !'1 + 1' is not a variable or a field",
    );
}

#[test]
fn the_users_own_change_is_a_cause() {
    assert_session(
        "local x = 1⏎print()⏎print(x)",
        "n | p x = 9 | n | why x | why x | abandon",
        "1 | 2 |  | 3 | <2 1 => 9! | <1 new => 1",
    );
}

#[test]
fn every_write_at_one_stop_is_a_cause() {
    for name in ["x", "t.x"] {
        assert_session(
            &format!("local x, t = 0, {{x = 0}}⏎print()⏎{name} = 1⏎print()"),
            &format!(
                "n | watch {name} | c | p {name} = 8 | p {name} = 9 | why {name} | why {name} | \
                 why {name} | abandon"
            ),
            &format!("1 | 2 | 3 {name}: 0 -> 1 |  |  | 3 8 => 9! | 3 1 => 8! | 3 0 => 1"),
        );
    }
}

#[test]
fn clearing_a_field_is_why_it_is_inherited() {
    assert_session(
        "local base = {kind = 'a'}⏎local t = setmetatable({kind = 'b'}, {__index = base})⏎\
         t.kind = nil⏎print()⏎base.kind = nil⏎print()",
        "b 4 | b 6 | c | why t.kind | why t.kind | why t.kind | c | c | why t.kind | abandon",
        "1 | 4#1 | <3 \"b\" => \"a\" | <2 nil => \"b\" | \
         <2 !nothing wrote 't.kind' before this | 4#1 | 6#2 | <5 \"a\" => nil",
    );
}

#[test]
fn a_step_back_from_a_parameter_goes_to_its_call() {
    assert_session(
        "local function f(n)⏎print(n)⏎end⏎f(1)⏎f(2)",
        "b 2 | c | c | delete 1 | why n | rn | abandon",
        "1 | 2#1 | 2#1 | <2 new => 2 | <5",
    );
}

#[test]
fn the_same_name_in_another_frame_is_another_question() {
    assert_session(
        "local function f(n)⏎print(n)⏎end⏎local n = 1⏎n = 2⏎f(n)",
        "b 2 | c | delete 1 | why n | frame 1 | why n | abandon",
        "1 | 2#1 | <2 new => 2 | <5 1 => 2",
    );
    assert_session(
        "local function f(t)⏎t.n = 5⏎end⏎local t = {n = 1}⏎f({n = 2})",
        "b 3 | c | delete 1 | why t.n | frame 1 | why t.n | abandon",
        "1 | 3#1 | <2 2 => 5 | <4 nil => 1",
    );
}

#[test]
fn a_question_is_repeated_unless_the_line_names_another_field_so() {
    for (write, earlier) in [
        ("t.n", "<4 nil => 5"),
        ("5", "<3 nil => 1"),
        ("at.n", "<3 nil => 1"),
    ] {
        assert_session(
            &format!(
                "local function copy(to, t, at)⏎to.n = {write} end⏎local t = {{n = 1}}⏎\
                 local other = {{n = 5}}⏎copy(t, other, other)⏎print()"
            ),
            "b 6 | c | why t.n | why t.n | abandon",
            &format!("1 | 6#1 | <2 1 => 5 | {earlier}"),
        );
    }
}

#[test]
fn a_field_of_a_data_file_is_traced_to_its_line() {
    let filler = "0,".repeat(17_000);
    assert_session(
        &format!(
            "local t = {{ {{{filler}}},⏎{{price = 1}},⏎{{price = 2}},⏎{{price = 3}} }}⏎local one = t[3]⏎print(one)"
        ),
        "b 6 | c | why one.price | c | abandon",
        "1 | 6#1 | <3 nil => 2 | 6#1",
    );
}
