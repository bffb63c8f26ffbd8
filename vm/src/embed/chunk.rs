//! Loading and running source.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{Error, ErrorKind, FromLuaMulti, Function, IntoLuaMulti, Lua, Result, Table};

/// Code that is ready to be compiled. [`Lua::load`] makes one.
#[must_use = "a chunk does nothing until it is run"]
pub struct Chunk<'a> {
    lua: &'a Lua,
    source: Source<'a>,
    name: Option<String>,
    environment: Option<Table>,
    mode: ChunkMode,
}

/// What a chunk must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChunkMode {
    /// Source text.
    #[default]
    Text,
    /// What `string.dump` makes.
    Binary,
}

/// Nothing outside the crate can name it.
pub enum Source<'a> {
    Text(Cow<'a, [u8]>),
    File(&'a Path),
}

/// What [`Lua::load`] takes: text, bytes, or the path of a file, which the state's host reads.
pub trait AsChunk<'a> {
    #[doc(hidden)]
    fn source(self) -> Source<'a>;
}

macro_rules! sources {
    ($($type:ty: $this:ident => $source:expr;)*) => {$(
        impl<'a> AsChunk<'a> for $type {
            fn source(self) -> Source<'a> {
                let $this = self;
                $source
            }
        }
    )*};
}

sources! {
    &'a str: text => Source::Text(text.as_bytes().into());
    &'a String: text => Source::Text(text.as_bytes().into());
    String: text => Source::Text(text.into_bytes().into());
    &'a [u8]: bytes => Source::Text(bytes.into());
    &'a Vec<u8>: bytes => Source::Text(bytes.into());
    Vec<u8>: bytes => Source::Text(bytes.into());
    &'a Path: path => Source::File(path);
    &'a PathBuf: path => Source::File(path);
}

impl Lua {
    /// Code to run. A file's name in messages is its path, and that of any other chunk its start.
    pub fn load<'a>(&'a self, source: impl AsChunk<'a>) -> Chunk<'a> {
        Chunk {
            lua: self,
            source: source.source(),
            name: None,
            environment: None,
            mode: ChunkMode::Text,
        }
    }
}

impl Chunk<'_> {
    /// Names it, as Lua's `load` does: `=name` is shown as it is, and `@path` says which file it is
    /// from, where a debugger's breakpoints can then find it.
    pub fn set_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Has it use this table for its globals.
    pub fn set_environment(mut self, environment: Table) -> Self {
        self.environment = Some(environment);
        self
    }

    /// Says whether it is text, which is the default, or binary.
    pub fn set_mode(mut self, mode: ChunkMode) -> Self {
        self.mode = mode;
        self
    }

    /// Runs it.
    pub fn exec(self) -> Result<()> {
        self.call(())
    }

    /// Runs it as an expression if it is one, and otherwise as statements, for what they return.
    /// A file is always statements.
    pub fn eval<R: FromLuaMulti>(self) -> Result<R> {
        if let Source::Text(text) = &self.source {
            match self.compile(&Source::Text([b"return ", &**text].concat().into())) {
                Err(error) if matches!(error.kind(), ErrorKind::Syntax { .. }) => {}
                outcome => return outcome?.call(()),
            }
        }
        self.call(())
    }

    /// Runs it with `arguments` as its `...`.
    pub fn call<R: FromLuaMulti>(self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.into_function()?.call(arguments)
    }

    /// Compiles it, to be run any number of times.
    pub fn into_function(self) -> Result<Function> {
        self.compile(&self.source)
    }

    fn compile(&self, source: &Source) -> Result<Function> {
        let name = match (&self.name, &self.source) {
            (Some(name), _) => Some(name.as_bytes()),
            (None, Source::Text(text)) => Some(&**text),
            (None, Source::File(_)) => None,
        };
        let mode = match self.mode {
            ChunkMode::Text => b"t",
            ChunkMode::Binary => b"b",
        };
        self.lua.enter(|stack| {
            stack.check_halt()?;
            let environment = self.environment.as_ref();
            let environment = environment.map(|table| stack.push_root(&table.0));
            let (environment, context) = (environment.transpose()?, &mut *stack.context);
            let outcome = match source {
                Source::Text(text) => context.load(text, name.unwrap_or(text), mode, environment),
                Source::File(path) => {
                    let path = Some(path.as_os_str().as_encoded_bytes());
                    context.load_file_as(path, name, mode, environment)
                }
            };
            stack.check(outcome)?.map_err(|error| {
                let kind = ErrorKind::Syntax {
                    is_incomplete: error.is_incomplete,
                };
                Error::new(kind, String::from_utf8_lossy(&error.message))
            })?;
            Ok(Function(stack.root(stack.context.last())))
        })
    }
}
