//! Pages of tables, globals, slots, instructions and completion.

use moonstep_debugger::{Move, Page, Path, Stopped};

use crate::harness::{assert_sees, collect};
use crate::recorder::assert_session;

fn summary(page: &Page) -> String {
    let entries = page
        .entries
        .iter()
        .map(|entry| format!(" {}={}", entry.name, entry.value));
    format!("{}:{}", page.total, entries.collect::<String>())
}

#[test]
fn a_big_table_is_paged() {
    assert_sees(
        "local t = table.move({}, 1, 1, 1) t.b, t.a, t[0] = 1, 2, 3 for i = 1, 5000 do t[i] = -i end⏎●x = 1",
        |program| {
            let path = Path::expression("t");
            assert_eq!(
                program
                    .entries(0, &path, 0..usize::MAX)
                    .unwrap()
                    .entries
                    .len(),
                1000
            );
            [0..2, 4999..5010, 9000..9001]
                .map(|range| summary(&program.entries(0, &path, range).unwrap()))
                .join(" | ")
        },
        &["5003: [1]=-1 [2]=-2 | 5003: [5000]=-5000 [0]=3 a=2 b=1 | 5003:"],
    );
}

#[test]
fn paths_lead_from_any_variable_into_nested_tables() {
    fn descend(program: &mut Stopped, mut path: Option<Path>) -> String {
        let mut pages = Vec::new();
        while let Some(page) = path.map(|path| program.entries(0, &path, 0..9).unwrap()) {
            pages.push(summary(&page));
            path = page.entries.into_iter().find_map(|entry| entry.path);
        }
        pages.join(" > ")
    }
    assert_sees(
        "local up = {[{}] = {7}}⏎local function f(own, ...)⏎●return up⏎end⏎f({k = {true}}, 1, {2})",
        |program| {
            let variables = [program.locals(0).unwrap(), program.upvalues(0).unwrap()].concat();
            let made = program.inspect(0, b"{own.k}").unwrap();
            let pages = variables
                .into_iter()
                .chain([made])
                .map(|variable| descend(program, variable.path));
            let mut pages: Vec<_> = pages.collect();
            pages.push(
                program
                    .entries(0, &Path::expression("1"), 0..1)
                    .unwrap_err()
                    .to_string(),
            );
            pages.join(" | ")
        },
        &[
            "1: k={true} > 1: [1]=true | 2: [1]=1 [2]={2} > 1: [1]=2 | 1: [{}]={7} > 1: [1]=7 | 1: [1]={true} > 1: [1]=true | a number value has no entries",
        ],
    );
}

#[test]
fn globals_are_the_scripts_own() {
    assert_session(
        "b, a = 1, {} function print() end⏎local _ENV = {z = 1}⏎y = 2",
        "n | globals | n | globals",
        "1 | 2 | a={}, b=1, print=function print <test:1> | 3 | z=1",
    );
    assert_session(
        "debug, type, os, _VERSION = true, 'big', {}, 'mine'⏎y = 2",
        "n | globals",
        "1 | 2 | _VERSION=\"mine\", debug=true, os={}, type=\"big\"",
    );
    assert_session(
        "print = math.abs⏎y = 2",
        "n | globals",
        "1 | 2 | print=function print <native>",
    );
}

#[test]
fn slots_show_the_compilers_own_too() {
    assert_session(
        "local a = 5⏎for v in math.max, 7, 0 do⏎break⏎end",
        "until 3 | slots",
        "1 | 3 | a=5, (for state)=function math.max <native>, (for state)=7, (for state)=7, (for state)=nil, v=7",
    );
}

#[test]
fn instructions_are_shown_around_the_current_one() {
    assert_sees(
        "local a = 1⏎●a = a + 2⏎return a",
        |program| {
            assert_eq!(program.disassemble(0, u32::MAX).unwrap()[0].index, 0);
            let lines = program.disassemble(0, 1).unwrap().into_iter().map(|each| {
                let name = each.text.split(' ').next().unwrap();
                format!(
                    "{}{}:{name} ",
                    if each.is_current { "*" } else { "" },
                    each.line
                )
            });
            lines.collect()
        },
        &["1:LoadConstant *2:Binary 3:Return "],
    );
}

#[test]
fn completion_finds_variables_and_fields_and_runs_no_code() {
    let program = "local Account = {deposit = print, rate = 1} Account.__index = Account acme = 1⏎\
        local account, text = setmetatable({owner = {name = 1}, ['no name'] = 1}, Account), ''⏎\
        local trap = setmetatable({}, {__index = error, __pairs = error})⏎x = 1";
    for (text, candidates) in [
        ("ac", "account acme"),
        ("1 + account.", "__index deposit owner rate"),
        ("account:", "deposit"),
        ("f(account.owner.n", "name"),
        ("text..ac", "account acme"),
        ("text:up", "upper"),
        ("math.ty", "type"),
        ("trap.a.", ""),
        ("f().ac", ""),
        ("é.", ""),
    ] {
        assert_session(
            program,
            &format!("until 4 | complete {text}"),
            &format!("1 | 4 | {candidates}"),
        );
    }
}

#[test]
fn completion_looks_at_every_key_and_gives_the_first_in_order() {
    let program = "local t = {} for i = 2500, 1001, -1 do t['k' .. i] = i end \
        for i = 1, 100001 do t[-i] = i end t.last = 1⏎●x = 1";
    let (stops, _) = collect(program, false, |_, _, program| {
        let found = ["t.l", "t.k"].map(|text| program.complete(0, text).candidates);
        (found, Move::Continue)
    });
    let first: Vec<_> = (1001..=2000).map(|number| format!("k{number}")).collect();
    assert_eq!(stops, [[vec!["last".to_owned()], first]]);
}
