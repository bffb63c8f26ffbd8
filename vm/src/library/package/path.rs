//! Search paths: lists of templates, parted by `;`, in which `?` stands for a module's name.

use std::borrow::Cow;
use std::env;

use memchr::memmem;

use crate::engine::{Context, Result};
use crate::host::Access;
use crate::library::io::until_answered;

/// What parts the directories of a path.
pub(super) const SEPARATOR: &[u8] = std::path::MAIN_SEPARATOR_STR.as_bytes();

/// `package.config`: the separator, the two marks above, the mark for the executable's directory,
/// and one that only C modules use.
pub(super) const CONFIGURATION: &str = if cfg!(windows) {
    "\\\n;\n?\n!\n-\n"
} else {
    "/\n;\n?\n!\n-\n"
};

/// Where a plain build of Lua looks, and then where Linux distributions install modules.
pub(super) const DEFAULT_LUA_PATH: &str = if cfg!(windows) {
    concat!(
        r"!\lua\?.lua;!\lua\?\init.lua;!\?.lua;!\?\init.lua;",
        r"!\..\share\lua\5.4\?.lua;!\..\share\lua\5.4\?\init.lua;",
        r".\?.lua;.\?\init.lua"
    )
} else {
    "/usr/local/share/lua/5.4/?.lua;/usr/local/share/lua/5.4/?/init.lua;\
     /usr/local/lib/lua/5.4/?.lua;/usr/local/lib/lua/5.4/?/init.lua;\
     /usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua;\
     ./?.lua;./?/init.lua"
};

/// C modules cannot be loaded, but finding one tells the user why their module is missing.
pub(super) fn default_c_path() -> String {
    if cfg!(windows) {
        return r"!\?.dll;!\..\lib\lua\5.4\?.dll;!\loadall.dll;.\?.dll".to_owned();
    }
    format!(
        "/usr/local/lib/lua/5.4/?.so;/usr/lib/{}-linux-gnu/lua/5.4/?.so;/usr/lib/lua/5.4/?.so;\
         /usr/local/lib/lua/5.4/loadall.so;./?.so",
        env::consts::ARCH
    )
}

/// On Windows, `!` stands for the directory of the executable.
pub(super) fn expand(path: &[u8]) -> Result<Cow<'_, [u8]>> {
    if cfg!(windows)
        && let Ok(executable) = env::current_exe()
        && let Some(directory) = executable.parent()
    {
        return replace(path, b"!", directory.as_os_str().as_encoded_bytes()).map(Cow::Owned);
    }
    Ok(path.into())
}

/// The path that the variable `NAME_5_4` or `NAME` sets, in which `;;` stands for `default`.
pub(super) fn from_environment(context: &Context, name: &str, default: &[u8]) -> Option<Vec<u8>> {
    let mut host = context.host();
    let path = host
        .variable(format!("{name}_5_4").as_bytes())
        .or_else(|| host.variable(name.as_bytes()))?;
    let Some(mark) = memmem::find(&path, b";;") else {
        return Some(path);
    };
    let mut parts = vec![&path[..mark], default, &path[mark + 2..]];
    parts.retain(|part| !part.is_empty());
    Some(parts.join(&b';'))
}

/// The first file of `path` that can be read, or else a message that lists them all.
pub(super) fn search(
    context: &Context,
    name: &[u8],
    path: &[u8],
) -> Result<std::result::Result<Vec<u8>, Vec<u8>>> {
    let candidates = replace(path, b"?", name)?;
    for candidate in candidates.split(|&byte| byte == b';') {
        context.spend(1)?;
        let opened = until_answered(context, |host| host.open(candidate, Access::Read.into()))?;
        if opened.and_then(|file| context.host().close(file)).is_ok() {
            return Ok(Ok(candidate.to_vec()));
        }
    }
    Ok(Err([
        b"no file '",
        &*replace(&candidates, b";", b"'\n\tno file '")?,
        b"'",
    ]
    .concat()))
}

/// `text` with each `old` replaced by `new`. An empty `old` matches nowhere.
pub(super) fn replace(text: &[u8], old: &[u8], new: &[u8]) -> Result<Vec<u8>> {
    let matches = || memmem::find_iter(text, old).take_while(|_| !old.is_empty());
    let mut replaced = Vec::new();
    replaced.try_reserve(
        matches()
            .count()
            .saturating_mul(new.len())
            .saturating_add(text.len()),
    )?;
    let mut copied = 0;
    for start in matches() {
        replaced.extend_from_slice(&text[copied..start]);
        replaced.extend_from_slice(new);
        copied = start + old.len();
    }
    replaced.extend_from_slice(&text[copied..]);
    Ok(replaced)
}
