//! Which functions a read-only evaluation may call.
//!
//! A pure function reaches nothing but its arguments and what it makes. It may write to those,
//! since the barrier refuses a write to anything that is the program's. All others are refused.

use super::loaded_modules;
use crate::engine::{Context, Reach};

const PURE: &[(&str, &[&str])] = &[
    (
        "_G",
        &[
            "assert",
            "error",
            "getmetatable",
            "ipairs",
            "load",
            "next",
            "pairs",
            "pcall",
            "rawequal",
            "rawget",
            "rawlen",
            "rawset",
            "select",
            "setmetatable",
            "tonumber",
            "tostring",
            "type",
            "xpcall",
        ],
    ),
    (
        "coroutine",
        &[
            "close",
            "create",
            "isyieldable",
            "resume",
            "running",
            "status",
            "wrap",
            "yield",
        ],
    ),
    (
        "debug",
        &[
            "gethook",
            "getinfo",
            "getlocal",
            "getmetatable",
            "getregistry",
            "getupvalue",
            "getuservalue",
            "traceback",
            "upvalueid",
        ],
    ),
    ("io", &["type"]),
    (
        "math",
        &[
            "abs",
            "acos",
            "asin",
            "atan",
            "atan2",
            "ceil",
            "cos",
            "cosh",
            "deg",
            "exp",
            "floor",
            "fmod",
            "frexp",
            "ldexp",
            "log",
            "log10",
            "max",
            "min",
            "modf",
            "pow",
            "rad",
            "sin",
            "sinh",
            "sqrt",
            "tan",
            "tanh",
            "tointeger",
            "type",
            "ult",
        ],
    ),
    ("os", &["difftime"]),
    (
        "string",
        &[
            "byte", "char", "dump", "find", "format", "gmatch", "gsub", "len", "lower", "match",
            "pack", "packsize", "rep", "reverse", "sub", "unpack", "upper",
        ],
    ),
    (
        "table",
        &[
            "concat", "insert", "move", "pack", "remove", "sort", "unpack",
        ],
    ),
    ("utf8", &["char", "codepoint", "codes", "len", "offset"]),
];

/// Those that read less or more than what is in their arguments, which a watch must know.
const REACHES: &[(&str, &[&str], Reach)] = &[
    (
        "_G",
        &["assert", "rawequal", "select", "type"],
        Reach::Nothing,
    ),
    ("_G", &["rawget"], Reach::Key),
    ("_G", &["load"], Reach::Environment),
    ("coroutine", &["close", "resume"], Reach::Coroutines),
    (
        "coroutine",
        &["isyieldable", "running", "status"],
        Reach::Beyond,
    ),
    ("debug", &["getinfo", "traceback"], Reach::Coroutines),
    (
        "debug",
        &[
            "gethook",
            "getlocal",
            "getregistry",
            "getupvalue",
            "getuservalue",
            "upvalueid",
        ],
        Reach::Beyond,
    ),
    ("io", &["type"], Reach::Beyond),
    ("math", &["type"], Reach::Nothing),
    ("table", &["sort"], Reach::Items),
];

pub fn declare(context: &Context) {
    let functions = |name: &str, functions: &'static [&str]| {
        let module = context.field(loaded_modules(context), name).as_table();
        (functions.iter()).filter_map(move |function| Some(context.field(module?, function)))
    };
    for &(module, names) in PURE {
        functions(module, names).for_each(|function| context.declare_pure(function));
    }
    for &(module, names, reach) in REACHES {
        functions(module, names).for_each(|function| context.declare_reach(function, reach));
    }
    let string_metamethods = context
        .metatable(context.name_of_type(crate::engine::Type::String))
        .into_iter()
        .flat_map(|table| table.pairs());
    string_metamethods.for_each(|(_, function)| context.declare_pure(function));
}
