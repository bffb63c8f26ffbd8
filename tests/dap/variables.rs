//! Looking at values, and changing them.

use serde_json::json;

use crate::client::each;
use crate::steps::{named, shown, stopped_in};

#[test]
fn scopes_hold_the_live_locals_the_upvalues_and_the_scripts_own_globals() {
    let source = "local up = 1 global = '\\255\\0'
        local function f(w, ...)
          for _ in pairs({1}) do end
          local w = 'in'
          return up --!
        end
        f('out', 7, 8)";
    let mut session = stopped_in(source);
    let locals = session.locals();
    assert_eq!(
        shown(&locals),
        ["w (shadowed) = \"out\"", "w = \"in\"", "... = 7, 8"]
    );
    assert_eq!(shown(&session.open(&locals[2])), ["[1] = 7", "[2] = 8"]);
    let top = session.top();
    let [upvalues, globals] = ["Upvalues", "Globals"].map(|name| session.scope(&top, name));
    assert_eq!(named(&session.open(&upvalues), "up")["value"], "1");
    let globals = session.open(&globals);
    assert_eq!(each(&globals, "name"), json!(["arg", "global"]));
    assert_eq!(globals[1]["value"], r#""\255\0""#);
}

#[test]
fn names_and_order_hold_from_stop_to_stop_and_references_do_not() {
    let mut session = stopped_in("local t = {c = 1, a = 2}\nt.b = 3 --!\nprint(t)");
    let (frame, old) = (session.top(), named(&session.locals(), "t"));
    assert_eq!(shown(&session.open(&old)), ["a = 2", "c = 1"]);
    session.step("next");
    let new = named(&session.locals(), "t");
    assert_eq!(shown(&session.open(&new)), ["a = 2", "b = 3", "c = 1"]);
    for (command, arguments) in [
        (
            "variables",
            json!({"variablesReference": old["variablesReference"]}),
        ),
        ("scopes", json!({"frameId": frame["id"]})),
        (
            "evaluate",
            json!({"expression": "t", "frameId": frame["id"]}),
        ),
    ] {
        assert!(
            session
                .refusal(command, arguments)
                .ends_with("is not of this stop")
        );
    }
}

#[test]
fn completions_are_of_the_word_before_the_cursor() {
    let mut session =
        stopped_in("local account = {balance = 1, bank = 2, id = 3}\nprint(account) --!");
    let arguments = json!({"text": "x = 1\n'é' .. account.ba + 1", "line": 2, "column": 18});
    let targets = session.ask("completions", arguments)["targets"].take();
    assert_eq!(each(&targets, "label"), json!(["balance", "bank"]));
    assert_eq!([&targets[0]["start"], &targets[0]["length"]], [16, 2]);
    let names = session.ask("completions", json!({"text": "acc", "column": 99}));
    assert_eq!(each(&names["targets"], "label"), json!(["account"]));
}
