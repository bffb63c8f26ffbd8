//! `moonstep debug`, as transcripts of piped sessions.

mod book;
mod going_back;
mod journals;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../support/mod.rs"]
mod support;

use insta::assert_snapshot;
use support::Scratch;

const BANK: &str = "\
local Account = {}
Account.__index = Account

function Account:deposit(amount)
  self.sum = self.sum + amount
  visits = (visits or 0) + 1
end

local account = setmetatable({ owner = 'Ada', sum = 0 }, Account)

for i = 1, 6 do
  account:deposit(i)
end
";

/// The commands, all the output in the order written, and the exit code.
fn transcript(scratch: Scratch, arguments: &str, commands: &[&str]) -> String {
    let commands = commands.join("\n");
    let outcome = scratch
        .with("commands", &commands)
        .shell(&format!("\"$0\" debug {arguments} <commands 2>&1"));
    format!(
        "{commands}\n=====\n{}=====\n{:?}",
        outcome.stdout, outcome.code
    )
}

/// Commands, between bars and line ends.
fn split(commands: &str) -> Vec<&str> {
    commands.trim().split(['|', '\n']).map(str::trim).collect()
}

fn session(program: impl AsRef<[u8]>, commands: &[&str]) -> String {
    transcript(
        Scratch::new().with("main.lua", program),
        "main.lua",
        commands,
    )
}

#[test]
fn finding_the_bug_in_baskets() {
    let commands = [
        ".break 17",
        ".c",
        ".locals",
        ".p self.items",
        ".p self.items == Basket.items",
        ".bt",
        ".up",
        ".locals",
        ".down",
        ".out",
        ".delete 1",
        ".c",
    ];
    assert_snapshot!(session(
        include_str!("../../examples/baskets.lua"),
        &commands
    ));
}

#[test]
fn stepping_through_a_generator() {
    let commands = [
        ".b 10",
        ".cont",
        ".backtrace",
        ".upvalues",
        ".s",
        "",
        ".n",
        ".s",
        ".list 1",
        ".frame 2",
        ".o",
        ".quit",
        ".n",
    ];
    assert_snapshot!(session(include_str!("../../examples/hanoi.lua"), &commands));
}

#[test]
fn breakpoints_move_wait_and_are_named_at_exit() {
    let scratch = Scratch::new()
        .with("main.lua", "local shapes = require 'lib.shapes'\n\nif not shapes then\n  print 'unreached'\nend\n")
        .with("lib/shapes.lua", "local sides = 4\nlocal function area()\n  -- squares\n  return 1\nend\nreturn {area()}\n")
        .with("unused.lua", "return");
    let commands = [
        ".b 1",
        ".b 4",
        ".b 99",
        ".b lib/../lib/shapes.lua:3",
        ".b unused.lua:1",
        ".b absent.lua:1",
        ".c",
        "sides",
        ".breakpoints",
        ".c",
    ];
    assert_snapshot!(transcript(scratch, "main.lua", &commands));
}

#[test]
fn an_uncaught_error_stops_where_it_was_raised() {
    let program = "local function check(n)\n  assert(n > 0, 'not\\npositive')\nend\ncheck(0)\n";
    assert_snapshot!(session(
        program,
        &[".c", ".locals", ".bt", ".down", ".locals", ".c"]
    ));
    assert!(session(program, &[".c"]).ends_with("Some(1)"));
}

#[test]
fn bad_input_gets_one_line() {
    let commands = [
        ".n",
        ".nonsense",
        ".\x1b[2J",
        ".x\x1b[2J",
        ".u",
        ".d 1",
        ".break",
        ".break main.lua",
        ".break 0",
        ".break 99999999999",
        ".delete 1",
        ".frame 9",
        ".frame -1",
        ".bt 9",
        ".down",
        ".list 99",
        ".step 2",
        ".print",
        ".print 1 +",
        ".print x = 2",
        "x.y.z",
        "while true do end",
        ".help nonsense",
        ".contineu",
        ".finish",
        ".",
        ".locals",
        ".c",
    ];
    assert_snapshot!(session("local x = 1\nprint(x)\n", &commands));
}

#[test]
fn bad_arguments_leave_the_program_as_it_was() {
    let commands = r"
        .n | .b 2 | .break 2 if | .break 2 if x + | .break a b | .break print | .tbreak
        .cond | .cond 9 x | .cond 1 x = | .hits 1 0 | .hits 1 often | .hits x | .log 2 | .log 2 {x
        .watch | .watch 1 + 1 | .watch x.y | .catch some | .enable 9 | .disable | .forget
        .until | .until 99 | .run absent.lua | .run bad.lua | .run 'main.lua | .skip a[ | .unskip a
        .display x + | .undisplay 1 | .entries x | .more | .coroutine 7 | .list absent.lua:1
        .locals x | .source absent | .source itself | .budget 0 | .budget -1 | .breakpoints | .c | .c
        .n | .locals | x | .kill";
    let scratch = Scratch::new()
        .with("main.lua", "local x = 1\nprint(x)\n")
        .with("bad.lua", "x = = 1")
        .with("itself", ".source itself\n.source itself");
    assert_snapshot!(transcript(scratch, "main.lua", &split(commands)));
}

#[test]
fn conditions_hit_counts_and_log_points() {
    let commands = "
        .break Account:deposit if amount > 1 | .hits 1 %2 | .log 6 {self.owner} has {self.sum}
        .tbreak 12 | .c | .c | .locals | .cond 1 amount.x | .hits 1 | .c | .cond 1 print(1) | .disable 2
        .c | .cond 1 | .disable 1 | .enable 2 | .breakpoints | .c";
    assert_snapshot!(session(BANK, &split(commands)));
}

#[test]
fn watches_and_displays() {
    let commands = "
        .watch visits | .display visits | .until 12 | .watch account.sum if self.sum > 2 | .c
        .delete 1 | .display account.sum * 2 | .c | .up | .display | .undisplay 1 | .disable 2
        .watch i | .c | .breakpoints | .display | .delete all | .delete all";
    assert_snapshot!(session(BANK, &split(commands)));
}

#[test]
fn an_if_within_quotes_starts_no_condition() {
    let program = "t = {}\nt['a if b'] = 1\nt['a if b'] = 2";
    let shown = session(
        program,
        &split(".n | .watch t['a if b'] if t['a if b'] > 1 | .c"),
    );
    assert!(shown.contains("t['a if b'] was 1, is now 2"), "{shown}");
}

#[test]
fn looking_at_tables_slots_and_code() {
    let commands = "
        arg = nil | .b 6 | .c | .c | .stack | .disasm | .globals | .entries self | .list main.lua:1
        .budget | .budget 50
        for i = 1, 99 do end | .budget 1000 | long = {} | for i = 1, 52 do | long[i] = -i | end
        #long + | 1 | .entries long | .more | .more";
    assert_snapshot!(session(BANK, &split(commands)));
}

#[test]
fn a_watch_follows_a_proxy_or_an_heir() {
    let program = "\
local store = { a = 0, b = 0, c = 0, d = 0 }
local function get(_, key) return store[key] end
local function set(_, key, value) store[key] = value end
local plain = setmetatable({}, { __index = store, __newindex = store })
local checked = setmetatable({}, { __index = plain, __newindex = set })
local opaque, heir = setmetatable({}, { __index = get, __newindex = set }), setmetatable({}, { __index = store })
plain.a = 1
checked.b = 2
opaque.c = 3
heir.d = 4
";
    let commands = ".until 7 | .watch plain.a | .watch checked.b | .watch opaque.c | .watch heir.d
        .c | .c | .c | .reverse continue | .c | .c";
    let shown = session(program, &split(commands));
    let lines = shown.lines().filter(|line| line.contains("watch "));
    assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn list_goes_on_below_until_the_end_a_move_or_a_frame() {
    let program: String = (1..=30).map(|line| format!("x = {line}\n")).collect();
    for (commands, lines) in [
        (".l", 1..=8),
        (".l | .l", 9..=23),
        (".l | .l | .l", 24..=30),
        (".l | .l | .l | .l | .l", 1..=8),
        (".l 10 | .p x | .l", 18..=30),
        (".l | .n | .l", 1..=9),
        (".l | .frame | .l", 1..=8),
        (".c | .l main.lua:1 | .l", 9..=23),
    ] {
        let mut commands = split(commands);
        commands.insert(commands.len() - 1, ".budget");
        let shown = session(&program, &commands);
        let last = shown.split_once(" ticks\n").unwrap().1.lines();
        let numbers = last.filter_map(|line| line.split_once("x = ")?.1.parse().ok());
        assert!(lines.eq::<Vec<u32>>(numbers.collect()), "{shown}");
    }
    assert!(session(&program, &[".l 30", ".l"]).contains("\n(end of main.lua)\n"));
}

#[test]
fn a_column_picks_a_statement_with_or_without_a_file() {
    let commands = split(".b 1:8 | .b main.lua:1:15 | .c | .p a, b | .c | .p a, b");
    let shown = session("a = 1; b = 2; c = 3", &commands);
    let values = shown.lines().filter(|line| line.starts_with("1, "));
    assert_eq!(values.collect::<Vec<_>>(), ["1, nil", "1, 2"], "{shown}");
}

#[test]
fn other_coroutines_and_caught_errors() {
    let program = "local job = coroutine.create(function(n)\n  local twice = n * 2\n  coroutine.yield()\nend)\n\
        coroutine.resume(job, 4)\nrequire('moonstep').breakpoint()\npcall(error, 'handled')\nerror('fatal')\n";
    let commands = ".c | .coroutines | .coroutine 1 | .bt | .locals | .coroutine 0 | .catch | .catch all | .c | .catch none | .c";
    // A coroutine's number follows those of all that the library makes.
    let transcript = session(program, &split(commands));
    let number = transcript.find("1 thread: 0x").unwrap() + "1 thread: ".len();
    assert_snapshot!(transcript.replace(&transcript[number..][..14], "NUMBER"));
}

#[test]
fn skipping_a_library() {
    let scratch = Scratch::new()
        .with(
            "main.lua",
            "local each = require 'lib.each'\neach({7}, function(item)\n  print(item)\nend)\n",
        )
        .with(
            "lib/each.lua",
            "return function(list, visit)\n  for _, item in ipairs(list) do visit(item) end\nend\n",
        )
        .with("setup", ".skip\n.skip lib/*");
    let commands =
        ".source setup | .s | .s | .unskip lib/* | .list each.lua:2 | .b each.lua:2 | .c";
    assert_snapshot!(transcript(scratch, "main.lua", &split(commands)));
}

#[test]
fn generated_lua_is_shown_as_its_original() {
    let map = r#"{"version": 3, "sources": ["main.ts"], "names": [], "mappings": ";AAAA;AACA"}"#;
    let scratch = Scratch::new()
        .with(
            "main.lua",
            "-- Generated.\nlocal n = 1\ndofile('damaged.lua')\n",
        )
        .with("main.lua.map", map)
        .with("main.ts", "const n: number = 1;\nload();\n")
        .with("damaged.lua", "return")
        .with("damaged.lua.map", "{");
    let folder = scratch.path().canonicalize().unwrap();
    let text = transcript(
        scratch,
        "main.lua",
        &split(".b main.ts:2 | .c | .bt | .locals | .c"),
    );
    assert_snapshot!(text.replace(folder.to_str().unwrap(), "."));
}

#[test]
fn running_again_keeps_breakpoints_and_nothing_else() {
    let scratch = Scratch::new()
        .with(
            "main.lua",
            "runs = (runs or 0) + 1\nprint(runs, io.read(), ...)\nos.exit(#arg)\n",
        )
        .with("input", "first\nsecond\n");
    let commands = ".b 3 | .run | .run main.lua 'a b' c | .c | .breakpoints | .restart | .kill | .delete 1 | .run";
    assert_snapshot!(transcript(
        scratch,
        "--stdin input main.lua x",
        &split(commands)
    ));
}

#[test]
fn the_plain_prompt_debugs_typed_functions_and_scripts() {
    let commands = "
        function double(n) | return n * 2 | end | box, arg = {} | .break double | double(4) | n = 5 | .bt | .c
        .print box | .watch box.lid | box.lid = true | .kill | .globals | .step | .run | .break 5
        .break main.lua:12 | .run main.lua | box | .delete 3 | .c | double(1) | .c | account";
    let outcome = Scratch::new()
        .with("main.lua", BANK)
        .with("commands", split(commands).join("\n"))
        .shell("\"$0\" -i <commands 2>&1");
    assert_eq!(outcome.code, Some(0));
    assert_snapshot!(outcome.stdout.split_once('\n').unwrap().1);
}

#[test]
fn tz_means_the_same_in_a_configuration_as_for_the_process() {
    // The six counts end with one type of time, and four bytes of names.
    let counts = [0, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
    let offset = (9 * 3600_i32).to_be_bytes();
    let rules = [&b"TZif"[..], &[0; 16], &counts, &offset, b"\0\0JST\0"].concat();
    let scratch = Scratch::new()
        .with(
            "main.lua",
            "io.open('hour', 'w'):write(os.date('%H %Z', 1720000000)):close()",
        )
        .with("rules", rules);
    let hour = |outside: Option<&str>, env: serde_json::Value| {
        let launch =
            serde_json::json!({"type": "moonstep", "name": "a", "program": "main.lua", "env": env});
        let file = serde_json::json!({"configurations": [launch]});
        std::fs::create_dir_all(scratch.path().join(".vscode")).unwrap();
        std::fs::write(scratch.path().join(".vscode/launch.json"), file.to_string()).unwrap();
        let mut command = scratch.command(&["debug", "-c", ".c", "--config", "a"]);
        command
            .env_remove("TZ")
            .envs(outside.map(|zone| ("TZ", zone)));
        assert!(command.output().unwrap().status.success());
        scratch.read("hour")
    };
    let path = format!(":{}", scratch.path().join("rules").display());
    for (zone, expected) in [
        ("CET-1CEST", "11 CEST"),
        (&path, "18 JST"),
        (&path[1..], "18 JST"),
    ] {
        assert_eq!(hour(Some(zone), serde_json::json!({})), expected);
        assert_eq!(hour(None, serde_json::json!({"TZ": zone})), expected);
    }
    let removed = serde_json::json!({"TZ": null});
    assert_eq!(hour(Some("ODD-3"), removed.clone()), hour(None, removed));
}

#[test]
fn a_launch_configuration_sets_up_the_run() {
    let launch = r#"{"configurations": [ // Comments are allowed.
        {"type": "moonstep", "name": "file", "program": "${file}", "args": ["a b", "${env:GIVEN}"],
         "cwd": "data", "stdin": "input", "env": {"SET": "yes", "GIVEN": null, "TZ": "EET-2"}, "skipFiles": ["lib"]},
        {"type": "moonstep", "name": "lost", "program": "main.lua", "cwd": "/absent"},
    ]}"#;
    let scratch = Scratch::new()
        .with(".vscode/launch.json", launch)
        .with("data/input", "line")
        .with("main.lua", "print(io.read(), os.getenv 'SET', os.getenv 'GIVEN', os.date('%H', 0), ...) os.execute 'echo $SET$GIVEN'");
    let outcome = scratch.shell(
        "GIVEN='${file}' \"$0\" debug -c .skip -c .c --config file main.lua more | tail -n 4",
    );
    outcome
        .prints("skipping lib\nline\tyes\tnil\t02\ta b\t${file}\tmore\nyes\nexited with code 0\n");
    for (name, problem) in [
        ("file", "${file}"),
        ("other", "choose from"),
        ("lost", "cannot enter /absent"),
    ] {
        let outcome = scratch.run(&["debug", "--config", name]);
        assert_eq!((outcome.code, outcome.stderr.lines().count()), (Some(1), 1));
        assert!(outcome.stderr.contains(problem), "{outcome:?}");
    }
}

#[test]
fn help() {
    assert_snapshot!(session("", &[".help", ".help .b", ".help loc"]));
}

#[test]
fn unusual_sources_list_safely_with_the_right_lines() {
    let program = b"\xef\xbb\xbf#!/usr/bin/lua\r\nlocal s = '\x1b[2J\xff'\r\nlocal s = s .. '\\a'\r\nprint(#s)\r\n";
    assert_snapshot!(session(
        program,
        &[".b 4", ".c", ".locals", "s = 'abc'", ".c"]
    ));
}

#[test]
fn output_stays_in_order_and_on_its_own_lines() {
    let program = "io.write('a')\nio.stderr:write('b\\n')\nos.execute('echo c')\nio.write('bye') os.exit(3)\n";
    assert_snapshot!(session(
        program,
        &[".n", ".n", "print('d')", ".p print('e')", ".n", ".c"]
    ));
}

#[test]
fn a_deep_backtrace_is_bounded() {
    let program = "local function f(n)\n  if n == 0 then error('deep') end\n  return 1 + f(n - 1)\nend\nf(100000)\n";
    assert_snapshot!(session(
        program,
        &[".c", ".bt", ".bt 100000", ".frame 50000", "n"]
    ));
}

#[test]
fn options_and_arguments() {
    let scratch = Scratch::new()
        .with(
            "main.lua",
            "print(arg[0], arg[1], select(2, ...))\nprint(io.read('a') == '', io.read())\n",
        )
        .with("input", "data")
        .with("first", "\u{feff}print(2)\r\n\r\nprint(3)");
    let printed = |arguments: &[&str], input: &str| {
        let outcome = scratch.run_with_input(&[&["debug"], arguments].concat(), input);
        assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
        outcome.stdout.lines().skip(3).collect::<Vec<_>>().join("|")
    };
    assert_eq!(
        printed(
            &[
                "-c", "print(1)", "-x", "first", "-c", "print(4)", "main.lua", "a b", "-c"
            ],
            "...\n.c\n.quit\nrest"
        ),
        "1|2|3|4|\"a b\", \"-c\"|main.lua\ta b\t-c|true\tnil|exited with code 0"
    );
    assert_eq!(
        printed(&["--stdin", "input", "main.lua"], "io.read()"),
        "\"data\""
    );
}

#[test]
fn what_cannot_start_says_why() {
    let scratch = Scratch::new()
        .with("main.lua", "")
        .with("bad.lua", "x = = 1");
    let absent = "moonstep: cannot read absent: No such file or directory (os error 2)";
    scratch
        .run(&["debug"])
        .fails_with("moonstep: 'debug' needs a script");
    scratch
        .run(&["debug", "-x", "absent", "main.lua"])
        .fails_with(absent);
    scratch
        .run(&["debug", "--stdin", "absent", "main.lua"])
        .fails_with(absent);
    scratch
        .run(&["debug", "bad.lua"])
        .fails_with("moonstep: bad.lua:1: unexpected symbol near '='");
}

#[test]
fn the_primes_example_runs() {
    let scratch = Scratch::new().with("primes.lua", include_str!("../../examples/primes.lua"));
    scratch
        .run(&["primes.lua", "12"])
        .prints("     2     3     5     7    11\n5 primes up to 12\n");
}
