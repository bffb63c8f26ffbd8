//! Long work on strings counts as ticks, which is what lets a limit end it.

use moonstep_vm::host::SystemHost;
use moonstep_vm::runner::{Options, Runner, Source};

fn ticks_of(lua: &mut Runner, code: &str) -> u64 {
    let before = lua.ticks();
    let source = Source::Text {
        name: b"=test",
        text: code.as_bytes(),
    };
    assert!(lua.run(source, &[]).is_ok(), "{code} failed");
    lua.ticks() - before
}

#[test]
fn long_work_spends_the_same_ticks_each_time() {
    let mut lua = Runner::new(Box::new(SystemHost::new()), Options::default())
        .ok()
        .unwrap();
    ticks_of(&mut lua, "long = ('a'):rep(1000000)");
    for code in [
        "('a'):rep(30):find('a*a*a*a*b')",
        "('a'):rep(30):match('.-.-.-.-b')",
        "('('):rep(1000):gmatch('%b()')()",
        "long:find('b', 1, true)",
        "long:gsub('a', '')",
        "long:rep(2)",
        "long:sub(2)",
        "long:upper()",
        "long:byte(1, 100000)",
        "('%.1s'):format(long)",
        "('c1000000'):pack('')",
        "utf8.len(long)",
        "utf8.offset(long, #long)",
    ] {
        let code = format!("local _ = {code}");
        let ticks = ticks_of(&mut lua, &code);
        assert!(ticks > 1000, "{code} took {ticks} ticks");
        assert_eq!(ticks_of(&mut lua, &code), ticks, "{code}");
    }
}
