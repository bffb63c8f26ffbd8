//! Search paths: lists of templates, parted by `;`, in which `?` stands for a module's name.

use memchr::memmem;

use crate::engine::{Context, Result};
use crate::host::Access;

/// `package.config`: the directory separator, the two marks above, and two that only C modules use.
pub(super) const CONFIGURATION: &str = "/\n;\n?\n!\n-\n";

/// Where a plain build of Lua looks, and then where Linux distributions install modules.
pub(super) const DEFAULT_LUA_PATH: &str = "\
    /usr/local/share/lua/5.4/?.lua;/usr/local/share/lua/5.4/?/init.lua;\
    /usr/local/lib/lua/5.4/?.lua;/usr/local/lib/lua/5.4/?/init.lua;\
    /usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua;\
    ./?.lua;./?/init.lua";

/// C modules cannot be loaded, but finding one tells the user why their module is missing.
pub(super) fn default_c_path() -> String {
    format!(
        "/usr/local/lib/lua/5.4/?.so;/usr/lib/{}-linux-gnu/lua/5.4/?.so;/usr/lib/lua/5.4/?.so;\
         /usr/local/lib/lua/5.4/loadall.so;./?.so",
        std::env::consts::ARCH
    )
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
        let mut host = context.host();
        if host
            .open(candidate, Access::Read.into())
            .and_then(|file| host.close(file))
            .is_ok()
        {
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
