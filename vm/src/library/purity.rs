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
    ("os", &["difftime"]),
];

/// Modules in which every function is pure, but for those named.
const PURE_MODULES: &[(&str, &[&str])] = &[
    ("coroutine", &[]),
    ("math", &["random", "randomseed"]),
    ("string", &[]),
    ("table", &[]),
    ("utf8", &[]),
];

pub fn declare(context: &Context) {
    let module = |name: &str| context.field(loaded_modules(context), name).as_table();
    for &(name, functions) in PURE {
        let Some(module) = module(name) else { continue };
        functions
            .iter()
            .for_each(|function| context.declare_pure(context.field(module, function)));
    }
    for &(name, impure) in PURE_MODULES {
        let is_pure = |key: &[u8]| impure.iter().all(|name| name.as_bytes() != key);
        let fields = module(name)
            .into_iter()
            .flat_map(|module| module.pairs())
            .filter(|(key, _)| key.as_string().is_some_and(|key| is_pure(key.bytes())));
        fields.for_each(|(_, function)| context.declare_pure(function));
    }
    let string_metamethods = context
        .metatable(context.name_of_type(crate::engine::Type::String))
        .into_iter()
        .flat_map(|table| table.pairs());
    string_metamethods.for_each(|(_, function)| context.declare_pure(function));
}
