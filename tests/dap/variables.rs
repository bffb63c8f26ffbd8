//! Looking at values, and changing them.

use serde_json::{Value, json};

use crate::client::{Client, each, text};
use crate::steps::{Session, named, script, shown, stopped_as, stopped_in};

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
    assert_eq!(each(&locals, "evaluateName"), json!([null, "w", "..."]));
    assert_eq!(shown(&session.open(&locals[2])), ["[1] = 7", "[2] = 8"]);
    let top = session.top();
    for context in ["watch", "hover", "clipboard"] {
        let asked = json!({"expression": "...", "frameId": top["id"], "context": context});
        let all = session.ask("evaluate", asked);
        assert_eq!(all["result"], "7, 8");
        assert_eq!(shown(&session.open(&all)), ["[1] = 7", "[2] = 8"]);
    }
    let [upvalues, globals] = ["Upvalues", "Globals"].map(|name| session.scope(&top, name));
    assert_eq!(named(&session.open(&upvalues), "up")["value"], "1");
    let globals = session.open(&globals);
    assert_eq!(each(&globals, "name"), json!(["arg", "global"]));
    assert_eq!(globals[1]["value"], r#""\255\0""#);
}

/// Checks that each expression below a variable gives the value that it is listed with.
fn check_expressions(client: &mut Client, holder: &Value, depth: usize) -> usize {
    let mut count = 0;
    for variable in client.open(holder).as_array().unwrap() {
        if let Some(expression) = variable["evaluateName"].as_str() {
            assert_eq!(
                client.watch(expression),
                text(&variable["value"]),
                "{expression}"
            );
            count += 1;
        }
        if depth > 0 && variable["variablesReference"] != 0 {
            count += check_expressions(client, variable, depth - 1);
        }
    }
    count
}

#[test]
fn every_evaluate_name_gives_its_variables_value() {
    let source = r#"local t = setmetatable({10, {20}, z = 1, ["end"] = 2, ["a b\n\255"] = 3, [0.1 + 0.2] = 4,
          [true] = 5, [-math.huge] = 6, [math.mininteger] = 7, [{}] = {8}}, {kind = 9})
        _ENV.t = 'global'
        print(t) --!"#;
    let mut session = stopped_in(source);
    let t = named(&session.locals(), "t");
    assert_eq!([&t["indexedVariables"], &t["namedVariables"]], [2, 9]);
    assert_eq!(check_expressions(&mut session, &t, 1), 12);
    let keyed_by_table = session.open(&t)[9].take();
    assert_eq!(shown(&session.open(&keyed_by_table)), ["[1] = 8"]);

    let top = session.top();
    let globals = session.scope(&top, "Globals");
    assert_eq!(
        named(&session.open(&globals), "t")["evaluateName"],
        "_ENV.t"
    );
    let either = session.evaluate("hover", "nil or t");
    assert_eq!(session.open(&either)[0]["evaluateName"], "(nil or t)[1]");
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

const BIG_TABLES: &str = "local list, set = {name = 'long'}, {}
    for i = 1, 1000000 do list[i] = i end
    for i = 1, 30000 do set['k' .. i] = i end
    list.me = list
    print(#list) --!";

#[track_caller]
fn paging_in(source: &str) -> Session {
    stopped_as(json!({"supportsVariablePaging": true}), source)
}

fn counts(holder: &Value) -> [&Value; 2] {
    [&holder["indexedVariables"], &holder["namedVariables"]]
}

#[test]
fn a_client_that_pages_gets_the_pages_of_a_big_table() {
    let mut session = paging_in(BIG_TABLES);
    let locals = session.locals();
    let [list, set] = ["list", "set"].map(|name| named(&locals, name));
    assert!(text(&list["value"]).len() < 200);
    assert_eq!(counts(&list), [1_000_000, 2]);
    let last = session.page(
        &list,
        json!({"filter": "indexed", "start": 999_998, "count": 100}),
    );
    assert_eq!(shown(&last), ["[999999] = 999999", "[1000000] = 1000000"]);
    assert_eq!(
        each(&session.page(&list, json!({"filter": "named"})), "name"),
        json!(["me", "name"])
    );
    assert_eq!(set["indexedVariables"], 30_000);
    let some = session.page(
        &set,
        json!({"filter": "indexed", "start": 20_000, "count": 1}),
    );
    assert_eq!(shown(&some), ["k20001 = 20001"]);

    let long = session.page(
        &list,
        json!({"filter": "indexed", "start": 5, "count": 2001}),
    );
    assert_eq!(shown(&long)[2000..], ["[2006] = 2006"]);

    let longer = session.evaluate("repl", "table.insert(list, 'last') return list");
    assert_eq!(counts(&longer), [2, 2]);
    let rows = session.page(&longer, json!({"start": 1, "count": 2}));
    assert_eq!(each(&rows, "name"), json!(["[1000001..1000001]", "me"]));
    let first = session.page(&longer, json!({"count": 1}))[0].take();
    assert_eq!(counts(&first), [1_000_000, 0]);
    let last = session.page(&first, json!({"start": 999_999, "count": 5}));
    assert_eq!(shown(&last), ["[1000000] = 1000000"]);
    assert_eq!(session.page(&longer, json!({"start": 9})), json!([]));
}

#[test]
fn any_other_client_gets_ranges_and_is_told_how_many() {
    let mut session = stopped_in(BIG_TABLES);
    let locals = session.locals();
    let [list, set] = ["list", "set"].map(|name| named(&locals, name));
    assert_eq!([counts(&list), counts(&set)], [[1000, 2], [30, 0]]);
    let whole = session.page(&set, json!({"start": 3, "count": 1}));
    assert_eq!(whole.as_array().unwrap().len(), 30);
    let ranges = session.open(&list);
    assert_eq!(counts(&ranges[0]), [1000, 0]);
    assert_eq!(ranges.as_array().unwrap().len(), 1002);
    let names = [0, 999, 1000, 1001].map(|row| &ranges[row]["name"]);
    assert_eq!(names, ["[1..1000]", "[999001..1000000]", "me", "name"]);
    for (row, ends) in [
        (0, ["[1] = 1", "[1000] = 1000"]),
        (999, ["[999001] = 999001", "[1000000] = 1000000"]),
    ] {
        let rows = shown(&session.open(&ranges[row]));
        assert_eq!((rows.len(), [&*rows[0], &*rows[999]]), (1000, ends));
    }
    session.ask("setVariable", setting(&ranges[1], "[1500]", "0"));
    session.ask("setVariable", setting(&set, "k29000", "0"));
    assert_eq!(session.watch("list[1500] + set.k29000"), "0");

    let longer = session.evaluate("repl", "table.insert(list, 'last') return list");
    let ranges = session.page(&longer, json!({"filter": "indexed"}));
    assert_eq!(
        each(&ranges, "name"),
        json!(["[1..1000000]", "[1000001..1000001]"])
    );
    assert_eq!([counts(&longer), counts(&ranges[0])], [[2, 2], [1000, 0]]);
    assert_eq!(session.open(&ranges[0])[1]["name"], "[1001..2000]");
    assert_eq!(shown(&session.open(&ranges[1])), ["[1000001] = \"last\""]);
}

#[test]
fn with_no_count_every_child_is_given() {
    let scratch = script(
        "arg = nil for i = 1, 10000 do _ENV['g' .. i] = i end setmetatable(_G, {})
        local list = {} for i = 1, 10001 do list[i] = i end
        print()",
    );
    for (pages, rows) in [(true, 10_001), (false, 11)] {
        let mut client = Client::start(&scratch);
        client.initialize(json!({"supportsVariablePaging": pages}));
        client.ask("launch", json!({"program": "main.lua"}));
        client.break_at("main.lua", &[3]);
        client.go();
        client.stop();
        let list = named(&client.locals(), "list");
        assert_eq!(counts(&list), [rows, 0]);
        assert_eq!(shown(&client.open(&list)).len(), rows);
        let top = client.top();
        let globals = client.scope(&top, "Globals");
        assert_eq!(counts(&globals), [10_000, 1]);
        assert_eq!(
            shown(&client.open(&globals))[9999..],
            ["g10000 = 10000", "(metatable) = {}"]
        );
    }
}

#[test]
fn a_filter_goes_by_the_shape_that_a_table_has_now() {
    let mut session = stopped_in("local s = {1, 2, 3, a = 1}\nprint() --!");
    let table = named(&session.locals(), "s");
    let edit =
        json!({"variablesReference": table["variablesReference"], "name": "[3]", "value": "nil"});
    session.ask("setVariable", edit);
    let fields = session.page(&table, json!({"filter": "named"}));
    assert_eq!(each(&fields, "name"), json!(["a"]));
}

#[test]
fn what_was_returned_counts_in_a_page_of_locals() {
    let mut session = paging_in("local a, b = 1, function()\nreturn 2 --!\nend\nb()");
    session.step("stepOut");
    let scope = session.locals_scope();
    for (start, name) in ["(returned)", "a", "b"].into_iter().enumerate() {
        let page = session.page(&scope, json!({"start": start, "count": 1}));
        assert_eq!(each(&page, "name"), json!([name]));
    }
}

#[test]
fn looking_runs_no_metamethod_and_a_watch_or_a_hover_changes_nothing() {
    let source = "local calls = 0
        local function count() calls = calls + 1 return 'x' end
        local t = setmetatable({}, {__tostring = count, __index = count, __pairs = count, __len = count})
        print(calls) --!";
    let mut session = stopped_in(source);
    let t = named(&session.locals(), "t");
    assert_eq!(each(&session.open(&t), "name"), json!(["(metatable)"]));
    let frame = session.top()["id"].take();
    for context in ["watch", "hover", "clipboard"] {
        for expression in ["count()", "t.x", "print(1)"] {
            let message = session.refusal(
                "evaluate",
                json!({"expression": expression, "context": context, "frameId": frame}),
            );
            assert!(message.contains("read-only"), "{message}");
        }
    }
    let endless = json!({"expression": "while true do end", "context": "repl"});
    assert!(session.refusal("evaluate", endless).contains("budget"));
    assert_eq!(session.finish(), "0\n");
}

#[test]
fn the_console_changes_the_program_and_its_results_can_be_opened() {
    let source = "local made = 0\nlocal function make() made = made + 1 return {id = {made}} end\nprint(made) --!";
    let mut session = stopped_in(source);
    let (first, both) = (
        session.evaluate("repl", "make()"),
        session.evaluate("repl", "make(), 5"),
    );
    assert_eq!(both["result"], "{id = {2}}, 5");
    assert_eq!(
        session.evaluate("repl", "made = made * 10 collectgarbage()")["result"],
        ""
    );
    let id = named(&session.open(&first), "id");
    assert_eq!(
        (shown(&session.open(&id)), &id["evaluateName"]),
        (vec!["[1] = 1".to_owned()], &Value::Null)
    );
    assert_eq!(shown(&session.open(&both)), ["[1] = {id = {2}}", "[2] = 5"]);
    let fresh = session.evaluate("watch", "{fresh = {made}}");
    let inner = named(&session.open(&fresh), "fresh");
    assert_eq!(shown(&session.open(&inner)), ["[1] = 20"]);
    assert_eq!(
        text(&session.evaluate("clipboard", "('x'):rep(5000)")["result"]).len(),
        5002
    );
    assert_eq!(session.finish(), "20\n");
}

#[test]
fn an_open_table_stays_the_same_when_its_neighbours_change() {
    let mut session = stopped_in("local t = {b = {'b'}, c = {'c'}}\nprint(t) --!");
    let t = named(&session.locals(), "t");
    let b = named(&session.open(&t), "b");
    session.evaluate("repl", "t.a = {'a'}");
    assert_eq!(shown(&session.open(&b)), ["[1] = \"b\""]);
}

fn setting(holder: &Value, name: &str, value: &str) -> Value {
    json!({"variablesReference": holder["variablesReference"], "name": name, "value": value})
}

#[test]
fn a_reference_keeps_to_the_table_that_was_shown() {
    let source = "local a, b, lost = {v = 'A', inner = {1}}, {v = 'B'}, {}
        local current, n = a, 1
        print(a.v, b.v) --!";
    let mut session = stopped_in(source);
    let local = named(&session.locals(), "current");
    let [result, lost, made, pair] =
        ["current", "lost", "{n}", "b, {a}"].map(|code| session.evaluate("repl", code));
    assert_eq!(session.open(&result)[1]["evaluateName"], "current.v");
    session.evaluate("repl", "current, lost, n = b, {2}, 2");
    for holder in [&local, &result] {
        let entries = session.open(holder);
        assert_eq!(shown(&entries), ["inner = {1}", "v = \"A\""]);
        assert_eq!(each(&entries, "evaluateName"), json!([null, null]));
        assert_eq!(shown(&session.open(&entries[0])), ["[1] = 1"]);
        let message = session.refusal("setVariable", setting(holder, "v", "'edited'"));
        assert!(message.contains("means something else"), "{message}");
    }
    assert_eq!(shown(&session.open(&pair))[0], "[1] = {v = \"B\"}");
    for (holder, why) in [(lost, "no longer has"), (made, "evaluate it again")] {
        let rows = shown(&session.open(&holder));
        assert!(
            matches!(&*rows, [row] if row.starts_with("(gone) = ") && row.contains(why)),
            "{rows:?}"
        );
        let message = session.refusal("setVariable", setting(&holder, "[1]", "0"));
        assert!(message.contains(why), "{message}");
    }
    assert_eq!(session.finish(), "A\tB\n");
}

#[test]
fn a_reference_fails_once_an_evaluation_has_moved_its_coroutine() {
    let scratch = script(
        "local function g() local a = 'g' coroutine.yield() print(a) end
        co = coroutine.wrap(function() local a = 'f' coroutine.yield() g() print(a) end) co()
        co()",
    );
    let mut client = Client::start(&scratch);
    client.initialize(json!({"supportsInvalidatedEvent": true}));
    client.ask("launch", json!({"program": "main.lua"}));
    client.break_at("main.lua", &[3]);
    client.go();
    client.stop();
    let main = client.locals_scope();
    client.thread = client.ask("threads", Value::Null)["threads"][1]["id"].take();
    let (frame, locals) = (client.top(), client.locals_scope());
    client.ask("setVariable", setting(&locals, "a", "'kept'"));
    assert_eq!(shown(&client.open(&locals)), ["a = \"kept\""]);
    assert_eq!(client.event("invalidated")["areas"], json!(["variables"]));
    client.evaluate("repl", "{a}");

    let result = client.evaluate("repl", "{7, co()}");
    assert_eq!(client.event("invalidated")["areas"], json!(["all"]));
    assert_eq!(shown(&client.open(&result)), ["[1] = 7"]);
    for (command, arguments) in [
        ("setVariable", setting(&locals, "a", "'stray'")),
        (
            "evaluate",
            json!({"expression": "a = 'stray'", "frameId": frame["id"]}),
        ),
        ("variables", locals),
    ] {
        let message = client.refusal(command, arguments);
        assert!(message.contains("has since moved on"), "{message}");
    }
    assert_eq!(shown(&client.locals()), ["a = \"g\""]);
    assert_eq!(each(&client.open(&main), "name"), json!(["g"]));
    assert_eq!(client.finish(), "g\nkept\n");
}

#[test]
fn with_no_frame_names_are_globals() {
    let mut session = stopped_in(
        "xa = {'global'} local xa, xb <const> = 'local', 1\nprint(xa, _G.xa, _G.xb) --!",
    );
    let result = session.ask("evaluate", json!({"expression": "xa"}));
    assert_eq!(shown(&session.open(&result)), ["[1] = \"global\""]);
    session.refusal("evaluate", json!({"expression": "..."}));
    let names = session.ask("completions", json!({"text": "x", "column": 2}));
    assert_eq!(each(&names["targets"], "label"), json!(["xa", "xpcall"]));
    session.ask("setExpression", json!({"expression": "xa", "value": "5"}));
    session.ask("evaluate", json!({"expression": "xb = 6"}));
    assert_eq!(session.finish(), "local\t5\t6\n");
}

#[test]
fn types_are_for_the_clients_that_ask() {
    let scratch = script("print()");
    for (is_wanted, kind) in [(true, json!("number")), (false, Value::Null)] {
        let mut client = Client::start(&scratch);
        client.initialize(json!({"supportsVariableType": is_wanted}));
        client.ask(
            "launch",
            json!({"program": "main.lua", "stopOnEntry": true}),
        );
        client.go();
        client.stop();
        assert_eq!(client.evaluate("watch", "1")["type"], kind);
    }
}

#[test]
fn braces_in_an_error_are_no_part_of_its_format() {
    let mut session = stopped_in("print() --!");
    let sequence = session.send("evaluate", json!({"expression": "error('a {b}', 0)"}));
    let error = session.response(sequence)["body"]["error"].take();
    assert_eq!(
        [&error["format"], &error["variables"]["reason"]],
        ["{reason}", "a {b}"]
    );
}

#[test]
fn variables_fields_and_expressions_can_be_set() {
    let source = "local w, t = 'out', {5, ['a b'] = 6}
        local limit <const> = 3
        do
          local w = 'in'
          print(w, t[1], t['a b'], t.new[1]) --!
        end
        print(w)";
    let mut session = stopped_in(source);
    let scope = session.locals_scope();
    assert_eq!(
        session.ask("setVariable", setting(&scope, "w", "w .. '!'"))["value"],
        "\"in!\""
    );
    let t = named(&session.open(&scope), "t");
    session.ask("setVariable", setting(&t, "[1]", "limit"));
    session.ask("setVariable", setting(&t, "[\"a b\"]", "false"));
    let frame = session.top()["id"].take();
    let new = session.ask(
        "setExpression",
        json!({"expression": "t.new", "value": "{9}", "frameId": frame}),
    );
    assert_eq!(shown(&session.open(&new)), ["[1] = 9"]);
    for (name, value, why) in [
        ("limit", "4", "const"),
        ("w (shadowed)", "4", "no expression"),
        ("absent", "4", "nothing here"),
        ("w", "1 t = nil", "near 't'"),
        ("w", "error('no')", "no"),
    ] {
        let message = session.refusal("setVariable", setting(&scope, name, value));
        assert!(message.contains(why), "{message}");
    }
    session.refusal(
        "setExpression",
        json!({"expression": "t = nil w", "value": "1"}),
    );
    assert_eq!(session.finish(), "in!\t3\tfalse\t9\nout\n");
}

#[test]
fn completions_are_of_the_word_before_the_cursor() {
    let mut session =
        stopped_in("local account = {balance = 1, bank = 2, id = 3}\nprint(account) --!");
    let frame = session.top()["id"].take();
    let arguments =
        json!({"text": "x = 1\n'é' .. account.ba + 1", "line": 2, "column": 18, "frameId": frame});
    let targets = session.ask("completions", arguments)["targets"].take();
    assert_eq!(each(&targets, "label"), json!(["balance", "bank"]));
    assert_eq!([&targets[0]["start"], &targets[0]["length"]], [16, 2]);
    let names = session.ask(
        "completions",
        json!({"text": "acc", "column": 99, "frameId": frame}),
    );
    assert_eq!(each(&names["targets"], "label"), json!(["account"]));
}
