//! `lfs.attributes` and `lfs.symlinkattributes`.

use super::{return_path, text_argument};
use crate::engine::{Context, Result, Return, Value};
use crate::host::{FileKind, FileStatus, Links};
use crate::library::outcome::return_failure;

#[derive(Clone, Copy)]
enum Attribute {
    Mode,
    Permissions,
    Integer(fn(&FileStatus) -> i64),
}

const ATTRIBUTES: [(&str, Attribute); 14] = [
    ("mode", Attribute::Mode),
    ("dev", Attribute::Integer(|file| file.device)),
    ("ino", Attribute::Integer(|file| file.inode)),
    ("nlink", Attribute::Integer(|file| file.links)),
    ("uid", Attribute::Integer(|file| file.user)),
    ("gid", Attribute::Integer(|file| file.group)),
    ("rdev", Attribute::Integer(|file| file.special_device)),
    ("access", Attribute::Integer(|file| file.times.accessed)),
    (
        "modification",
        Attribute::Integer(|file| file.times.modified),
    ),
    ("change", Attribute::Integer(|file| file.changed)),
    ("size", Attribute::Integer(|file| file.size)),
    ("permissions", Attribute::Permissions),
    ("blocks", Attribute::Integer(|file| file.blocks)),
    ("blksize", Attribute::Integer(|file| file.block_size)),
];

impl Attribute {
    fn of<'a>(self, context: &'a Context, file: &FileStatus) -> Result<Value<'a>> {
        Ok(match self {
            Self::Integer(field) => field(file).into(),
            Self::Mode => context.new_string(mode_name(file.kind))?.into(),
            Self::Permissions => context.new_string(letters(file.permissions))?.into(),
        })
    }
}

fn mode_name(kind: FileKind) -> &'static str {
    match kind {
        FileKind::File => "file",
        FileKind::Directory => "directory",
        FileKind::Link => "link",
        FileKind::Socket => "socket",
        FileKind::NamedPipe => "named pipe",
        FileKind::CharacterDevice => "char device",
        FileKind::BlockDevice => "block device",
        FileKind::Other => "other",
    }
}

/// Permissions as `ls` shows them.
fn letters(permissions: u16) -> [u8; 9] {
    std::array::from_fn(|index| match permissions & (0o400 >> index) {
        0 => b'-',
        _ => b"rwx"[index % 3],
    })
}

pub(super) fn attributes(context: &mut Context) -> Result<Return> {
    describe(context, Links::Follow)
}

pub(super) fn symlinkattributes(context: &mut Context) -> Result<Return> {
    let path = context.bytes(0)?;
    if requested_name(context)? == Some(b"target") {
        let target = context.host().read_link(path);
        return return_path(context, target, b"could not obtain link target");
    }
    describe(context, Links::Keep)
}

/// The second argument, if it names one attribute.
fn requested_name(context: &Context) -> Result<Option<&[u8]>> {
    let request = context.slot(1);
    let is_name = request.is_text();
    is_name.then(|| text_argument(context, 1)).transpose()
}

/// Returns one attribute, or all of them in the given table or a new one.
fn describe(context: &mut Context, links: Links) -> Result<Return> {
    let path = text_argument(context, 0)?;
    let status = context.host().file_status(path, links);
    let file = match status {
        Ok(file) => file,
        Err(error) => {
            let subject = [b"cannot obtain information from file '", path, b"'"].concat();
            return return_failure(context, error, Some(&subject));
        }
    };
    let is_link = file.kind == FileKind::Link && requested_name(context)?.is_none();
    let target = is_link
        .then(|| context.host().read_link(path).ok())
        .flatten();
    context.with_room(|context| return_attributes(context, &file, target.as_deref()))
}

fn return_attributes(
    context: &Context,
    file: &FileStatus,
    target: Option<&[u8]>,
) -> Result<Return> {
    if let Some(name) = requested_name(context)? {
        let found = ATTRIBUTES.iter().find(|known| known.0.as_bytes() == name);
        let unknown = || context.error([b"invalid attribute name '", name, b"'"].concat());
        return context.return_one(found.ok_or_else(unknown)?.1.of(context, file)?);
    }
    let table = match context.slot(1).as_table() {
        Some(table) => table,
        None => context.new_table(0, ATTRIBUTES.len())?,
    };
    for (name, attribute) in ATTRIBUTES {
        context.set_field(table, name, attribute.of(context, file)?)?;
    }
    if let Some(target) = target {
        context.set_field(table, "target", context.new_string(target)?)?;
    }
    context.return_one(table)
}
