//! What `--sandbox` leaves a script.

use crate::support::{Outcome, Scratch};

fn run(scratch: &Scratch, code: &str) -> Outcome {
    scratch.run(&["--sandbox", "-e", code])
}

#[test]
fn it_has_exactly_these_names() {
    let code = "for _, module in ipairs { _G, io, os, package } do
        local names = {}
        for name in pairs(module) do names[#names + 1] = name end
        table.sort(names)
        print(table.concat(names, ' '))
    end";
    run(&Scratch::new(), code).prints(
        "_G _VERSION arg assert collectgarbage coroutine error getmetatable io ipairs load math \
         next os package pairs pcall print rawequal rawget rawlen rawset require select \
         setmetatable string table tonumber tostring type utf8 warn xpcall\n\
         close flush input lines output read stderr stdin stdout type write\n\
         clock date difftime exit setlocale time\n\
         config cpath loaded path preload searchers\n",
    );
}

#[test]
fn it_reaches_no_file() {
    let scratch = Scratch::new().with("secret.lua", "return 'secret'");
    for function in ["io.lines", "io.input", "io.output"] {
        run(&scratch, &format!("print(pcall({function}, 'secret.lua'))"))
            .prints("false\tfiles cannot be opened in the sandbox\n");
    }
    for module in ["secret", "debug", "lfs", "system.core", "term.core"] {
        run(&scratch, &format!("print((pcall(require, '{module}')))")).prints("false\n");
    }
    assert_eq!(scratch.read("secret.lua"), "return 'secret'");
}

#[test]
fn it_loads_no_binary_chunk() {
    run(&Scratch::new(), "print(load(string.dump(function() end)))")
        .prints("nil\tattempt to load a binary chunk (binary chunks are turned off)\n");
}

#[test]
fn it_runs_a_script_with_its_arguments_and_streams() {
    let scratch = Scratch::new().with(
        "main.lua",
        "for line in io.lines() do io.write(..., line) end",
    );
    scratch
        .run_with_input(&["--sandbox", "main.lua", ">"], "a\nb\n")
        .prints(">a>b");
}
