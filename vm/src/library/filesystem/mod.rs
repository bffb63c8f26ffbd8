//! `require("lfs")`: the interface of LuaFileSystem 1.8, with its results and messages.

mod attributes;
mod listing;
mod locks;

use super::add_functions;
use super::io::file_argument;
use super::outcome::return_outcome;
use crate::engine::{Context, NativeFunction, Result, Return, Table, UserData, Value};
use crate::host::{FileHandle, FileTimes, HostError, LinkKind, until_nul};

const FUNCTIONS: &[(&str, NativeFunction)] = &[
    ("attributes", attributes::attributes),
    ("chdir", chdir),
    ("currentdir", currentdir),
    ("dir", listing::dir),
    ("link", link),
    ("lock", locks::lock),
    ("lock_dir", locks::lock_dir),
    ("mkdir", mkdir),
    ("rmdir", rmdir),
    ("setmode", setmode),
    ("symlinkattributes", attributes::symlinkattributes),
    ("touch", touch),
    ("unlock", locks::unlock),
];

const ABOUT: [(&str, &str); 3] = [
    ("_COPYRIGHT", "Part of Moonstep, under the MIT licence"),
    (
        "_DESCRIPTION",
        "Moonstep's built-in stand-in for LuaFileSystem",
    ),
    ("_VERSION", "LuaFileSystem 1.8.0"),
];

/// The module's loader. Like the original, it also sets the global `lfs`.
pub fn load(context: &mut Context) -> Result<Return> {
    let module = context.new_table(0, FUNCTIONS.len() + ABOUT.len())?;
    add_functions(context, module, FUNCTIONS)?;
    for (name, text) in ABOUT {
        context.set_field(module, name, context.new_string(text)?)?;
    }
    let module = context.push(module)?;
    let globals = context.push(context.globals())?;
    context.push(context.new_string("lfs")?)?;
    context.push(context.slot(module))?;
    context.assign(globals)?;
    context.return_one(context.slot(module))
}

/// A string argument as the system sees it, and as messages show it.
fn text_argument(context: &Context, slot: usize) -> Result<&[u8]> {
    Ok(until_nul(context.bytes(slot)?))
}

/// The first argument of `function`, which must be an open file.
fn open_file_argument(context: &Context, function: &str) -> Result<FileHandle> {
    file_argument(context, 0)?.ok_or_else(|| context.error(format!("{function}: closed file")))
}

/// Returns nil and a message, for the functions that give no error number.
fn return_refusal(context: &Context, message: impl AsRef<[u8]>) -> Result<Return> {
    context.return_all([Value::NIL, context.new_string(message)?.into()])
}

fn chdir(context: &mut Context) -> Result<Return> {
    let path = text_argument(context, 0)?;
    let outcome = context.host().set_working_directory(path);
    let Err(error) = outcome else {
        return context.return_one(true);
    };
    let cause = format!("'\n{error}\n");
    let parts = [
        b"Unable to change working directory to '",
        path,
        cause.as_bytes(),
    ];
    return_refusal(context, parts.concat())
}

fn currentdir(context: &mut Context) -> Result<Return> {
    let path = context.host().working_directory();
    return_path(context, path, b"get_dir getcwd() failed")
}

/// Returns a path, or else the failure with this subject.
fn return_path(
    context: &mut Context,
    path: std::result::Result<Vec<u8>, HostError>,
    subject: &[u8],
) -> Result<Return> {
    match path {
        Ok(path) => context.return_string(path),
        Err(error) => return_outcome(context, Err(error), Some(subject)),
    }
}

fn link(context: &mut Context) -> Result<Return> {
    let (target, path) = (context.bytes(0)?, context.bytes(1)?);
    let kind = if context.slot(2).is_truthy() {
        LinkKind::Symbolic
    } else {
        LinkKind::Hard
    };
    let outcome = context.host().link(target, path, kind);
    return_outcome(context, outcome, None)
}

fn mkdir(context: &mut Context) -> Result<Return> {
    let path = context.bytes(0)?;
    let outcome = context.host().create_directory(path);
    return_outcome(context, outcome, None)
}

fn rmdir(context: &mut Context) -> Result<Return> {
    let path = context.bytes(0)?;
    let outcome = context.host().remove_directory(path);
    return_outcome(context, outcome, None)
}

fn setmode(context: &mut Context) -> Result<Return> {
    let file = open_file_argument(context, "setmode")?;
    let is_text = context.choice(1, None, &[("binary", false), ("text", true)])?;
    let was_text = context.host().set_text_mode(file, is_text);
    let old = context.new_string(if was_text { "text" } else { "binary" })?;
    context.return_all([true.into(), old.into()])
}

fn touch(context: &mut Context) -> Result<Return> {
    let path = context.bytes(0)?;
    let mut times = None;
    if context.count() > 1 {
        let accessed = context.optional(1, Context::float)?.unwrap_or(0.0) as i64;
        let modified = context.integer_or(2, accessed)?;
        times = Some(FileTimes { accessed, modified });
    }
    let outcome = context.host().set_file_times(path, times);
    return_outcome(context, outcome, None)
}

/// A kind of userdata. Its metatable is made on first use, and kept in the registry by its name.
struct Class {
    name: &'static str,
    methods: &'static [(&'static str, NativeFunction)],
    metamethods: &'static [(&'static str, NativeFunction)],
}

impl Class {
    fn metatable<'a>(&self, context: &'a Context) -> Result<Table<'a>> {
        if let Some(metatable) = context.field(context.registry(), self.name).as_table() {
            return Ok(metatable);
        }
        let methods = context.new_table(0, self.methods.len())?;
        add_functions(context, methods, self.methods)?;
        let metatable = context.new_table(0, self.metamethods.len() + 2)?;
        context.set_field(metatable, "__name", context.new_string(self.name)?)?;
        context.set_field(metatable, "__index", methods)?;
        add_functions(context, metatable, self.metamethods)?;
        context.set_field(context.registry(), self.name, metatable)?;
        Ok(metatable)
    }

    fn instance<'a>(&self, context: &'a Context, handle: u64) -> Result<UserData<'a>> {
        let data = context.new_user_data(handle)?;
        context.set_metatable(data, Some(self.metatable(context)?))?;
        Ok(data)
    }

    /// The instance in `slot`.
    fn argument<'a>(&self, context: &'a Context, slot: usize) -> Result<UserData<'a>> {
        let metatable = Value::from(self.metatable(context)?);
        let data = context.slot(slot).as_user_data();
        data.filter(|&data| Value::from(context.metatable(data)) == metatable)
            .ok_or_else(|| context.argument_type_error(slot, self.name))
    }
}
