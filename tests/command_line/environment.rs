//! What the environment's variables change.

use crate::run;
use crate::support::{Outcome, Scratch};

fn run_with_variables(variables: &[(&str, &str)], arguments: &[&str]) -> Outcome {
    let scratch = Scratch::new().with("init.lua", "origin = 'file'");
    Outcome::of(scratch.command(arguments).envs(variables.iter().copied()))
}

#[test]
fn lua_init_runs_first() {
    let show = ["-e", "print(origin)"];
    run_with_variables(&[("LUA_INIT", "origin = arg[1]")], &show).prints("-e\n");
    run_with_variables(
        &[("LUA_INIT", "origin = 1"), ("LUA_INIT_5_4", "@init.lua")],
        &show,
    )
    .prints("file\n");
    run_with_variables(&[("LUA_INIT", "error('no')")], &show)
        .fails_with("moonstep: LUA_INIT:1: no");
}

#[test]
fn lua_path_replaces_or_extends_the_default() {
    let show = ["-e", "io.write(package.path)"];
    let default = run(&show).stdout;
    assert!(default.contains(";/usr/share/lua/5.4/?.lua;") && default.ends_with(";./?/init.lua"));
    for (value, path) in [
        ("a", "a".to_owned()),
        (";;", default.clone()),
        ("a;;", format!("a;{default}")),
        ("a;;b;;c", format!("a;{default};b;;c")),
    ] {
        run_with_variables(&[("LUA_PATH", value)], &show).prints(&path);
    }
    run_with_variables(&[("LUA_PATH", "a"), ("LUA_PATH_5_4", "b")], &show).prints("b");
    run_with_variables(
        &[("LUA_PATH", "a"), ("LUA_INIT", "error()")],
        &["-E", show[0], show[1]],
    )
    .prints(&default);
}

#[test]
fn the_registry_tells_libraries_to_ignore_the_environment() {
    run(&["-E", "-e", "print(debug.getregistry().LUA_NOENV)"]).prints("true\n");
}

#[test]
fn c_modules_are_refused_plainly() {
    let scratch = Scratch::new().with("native.so", "");
    let outcome = scratch.run(&["-l", "native"]);
    outcome.fails_with("moonstep: error loading module 'native' from file './native.so':");
    assert!(
        outcome.stderr.contains("\n\tC modules are not supported"),
        "{outcome:?}"
    );
    let outcome = scratch.run(&["-l", "native.part"]);
    outcome.fails_with("moonstep: module 'native.part' not found:");
    assert!(
        outcome
            .stderr
            .contains("'./native.so' (C modules are not supported"),
        "{outcome:?}"
    );
    scratch
        .run(&["-e", "print(package.loadlib('./native.so', '*'))"])
        .prints("nil\tC modules are not supported by Moonstep\tabsent\n");
}

#[test]
fn local_time_follows_the_zone() {
    let program = "
        local function show(month, day, hour, isdst)
          local date = { year = 2023, month = month, day = day, hour = hour, isdst = isdst }
          local time = os.time(date)
          print(time, date.hour, date.isdst, os.date('%z %Z', time))
        end
        show(1, 1, 12) show(7, 1, 12) show(7, 1, 12, false)
        show(3, 26, 2) show(10, 29, 2, true) show(10, 29, 2, false)";
    run_with_variables(&[("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")], &["-e", program]).prints(
        "1672570800\t12\tfalse\t+0100 CET\n\
         1688205600\t12\ttrue\t+0200 CEST\n\
         1688209200\t13\ttrue\t+0200 CEST\n\
         1679792400\t3\ttrue\t+0200 CEST\n\
         1698537600\t2\ttrue\t+0200 CEST\n\
         1698541200\t2\tfalse\t+0100 CET\n",
    );
}
