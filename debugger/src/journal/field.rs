//! Reading which field a journal is for.

use moonstep_compiler::{Constant, Instruction, compile, is_name};
use moonstep_vm::inspect::{FollowedKey, Interest};

use crate::text::quote;
use crate::{Error, printable};

/// A key, in any table or in those of one name.
#[derive(Clone)]
pub(super) struct Field {
    pub key: FollowedKey,
    pub holder: Option<Box<str>>,
}

impl Field {
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::read(text.trim()).ok_or_else(|| {
            Error::Invalid(format!(
                "'{}' is not a field; write one like count, Shelf.count, _G.total, [1] or Shelf[\"a b\"]",
                printable(text)
            ))
        })
    }

    fn read(text: &str) -> Option<Self> {
        let name = |text: &str| is_name(text.as_bytes()).then(|| Box::<str>::from(text));
        let named_key = |text| name(text).map(|name| FollowedKey::Text(name.into()));
        let (holder, key) = match text.split_at(text.find(['.', '[']).unwrap_or(0)) {
            ("", key) if !key.starts_with('[') => ("", named_key(key).or_else(|| literal(key))?),
            (holder, key) => match key.strip_prefix('.') {
                Some(key) => (holder, named_key(key)?),
                None => (holder, literal(key.strip_prefix('[')?.strip_suffix(']')?)?),
            },
        };
        let holder = match holder {
            "" => None,
            "_ENV" => name("_G"),
            holder => Some(name(holder)?),
        };
        Some(Self { key, holder })
    }

    pub fn interest(&self) -> Interest {
        Interest {
            key: self.key.clone(),
            name: self.holder.clone(),
        }
    }

    /// As the user could have written it.
    pub fn spelling(&self) -> String {
        let holder = self.holder.as_deref().unwrap_or_default();
        match &self.key {
            FollowedKey::Text(key) if !is_name(key) => format!("{holder}[{}]", quote(key, 200)),
            FollowedKey::Text(key) if holder.is_empty() => printable(key),
            FollowedKey::Text(key) => format!("{holder}.{}", printable(key)),
            FollowedKey::Index(index) => format!("{holder}[{index}]"),
            FollowedKey::Nothing => holder.to_owned(),
        }
    }
}

/// The string or integer that the text spells.
fn literal(text: &str) -> Option<FollowedKey> {
    let main = compile(format!("return ({text}\n)").as_bytes()).ok()?;
    let mut work = main.instructions.iter().filter(|instruction| {
        !matches!(
            instruction,
            Instruction::VarargPrepare | Instruction::Return { .. }
        )
    });
    let (&Instruction::LoadConstant { constant, .. }, None) = (work.next()?, work.next()) else {
        return None;
    };
    match &main.constants[constant as usize] {
        Constant::String(bytes) => Some(FollowedKey::Text(Box::from(&**bytes))),
        Constant::Integer(index) => Some(FollowedKey::Index(*index)),
        _ => None,
    }
}
