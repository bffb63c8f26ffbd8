//! Which functions a read-only evaluation may call.
//!
//! A pure function reaches nothing but its arguments and what it makes. It may write to those,
//! since the barrier refuses a write to anything that is the program's. All others are refused.

use super::loaded_modules;
use crate::engine::Context;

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

pub fn declare(context: &Context) {
    let module = |name: &str| context.field(loaded_modules(context), name).as_table();
    for &(name, functions) in PURE {
        let Some(module) = module(name) else { continue };
        functions
            .iter()
            .for_each(|function| context.declare_pure(context.field(module, function)));
    }
    let string_metamethods = context
        .metatable(context.name_of_type(crate::engine::Type::String))
        .into_iter()
        .flat_map(|table| table.pairs());
    string_metamethods.for_each(|(_, function)| context.declare_pure(function));
}
