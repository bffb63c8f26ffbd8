//! Saying why a field has matched nothing, and what was perhaps meant.

use std::collections::BTreeSet;
use std::rc::Rc;

use moonstep_compiler::{Constant, Instruction};
use moonstep_vm::inspect::{Chunk, FollowedKey};

use super::field::Field;

const MAX_SUGGESTIONS: usize = 3;

/// The names that are nearest to one, with their distances.
struct Nearest {
    lowered: String,
    names: BTreeSet<(usize, String)>,
}

impl Nearest {
    fn to(name: &str) -> Self {
        Self {
            lowered: name.to_ascii_lowercase(),
            names: BTreeSet::new(),
        }
    }

    fn consider(&mut self, name: &str) {
        let most = self.lowered.len().div_ceil(4);
        if name.len().abs_diff(self.lowered.len()) > most {
            return;
        }
        let distance = strsim::osa_distance(&self.lowered, &name.to_ascii_lowercase());
        if distance <= most && distance < self.lowered.len().max(name.len()) {
            self.names.insert((distance, name.to_owned()));
            // The name itself may be among them.
            if self.names.len() > MAX_SUGGESTIONS + 1 {
                self.names.pop_last();
            }
        }
    }

    fn other_than<'a>(&'a self, own: &'a [u8]) -> impl Iterator<Item = &'a str> {
        let others = (self.names.iter()).filter(move |(_, name)| name.as_bytes() != own);
        let least = others.clone().next().map(|&(distance, _)| distance);
        let nearest = others.filter(move |&&(distance, _)| Some(distance) == least);
        nearest.map(|(_, name)| name.as_str()).take(MAX_SUGGESTIONS)
    }
}

/// How much of a run a journal covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stretch {
    Whole,
    SoFar,
    /// Not its start.
    Late,
}

/// What the program's code has that is like a field.
pub(super) struct Spelling {
    field: Field,
    keys: Nearest,
    holders: Nearest,
    is_assigned: bool,
    is_local: bool,
    is_holder_named: bool,
}

impl Spelling {
    pub fn new(field: Field) -> Self {
        Self {
            keys: Nearest::to(&String::from_utf8_lossy(text_of(&field))),
            holders: Nearest::to(field.holder.as_deref().unwrap_or_default()),
            field,
            is_assigned: false,
            is_local: false,
            is_holder_named: false,
        }
    }

    pub fn read(&mut self, chunk: &Rc<Chunk>) {
        for code in chunk.functions() {
            let proto = code.proto();
            let mut is_key = vec![false; proto.constants.len()];
            for instruction in &proto.instructions {
                if let Instruction::SetField { key, .. }
                | Instruction::SetUpvalueField { key, .. }
                | Instruction::InitField { key, .. } = *instruction
                {
                    is_key[key as usize] = true;
                }
            }
            proto
                .data_keys()
                .for_each(|key| is_key[key as usize] = true);
            for (constant, _) in proto.constants.iter().zip(is_key).filter(|it| it.1) {
                if let Constant::String(key) = constant
                    && let Ok(key) = str::from_utf8(key)
                {
                    self.is_assigned |= key.as_bytes() == text_of(&self.field);
                    self.keys.consider(key);
                    self.consider_holder(key);
                }
            }
            for local in &proto.locals {
                self.is_local |= local.name.as_bytes() == text_of(&self.field);
                self.consider_holder(&local.name);
            }
        }
    }

    fn consider_holder(&mut self, name: &str) {
        self.is_holder_named |= self.field.holder.as_deref() == Some(name);
        self.holders.consider(name);
    }

    /// `has_holder` says whether any table has had the holder's name, and `is_elsewhere` whether
    /// other tables have had the key written.
    pub fn note(&self, has_holder: bool, is_elsewhere: bool, stretch: Stretch) -> String {
        let may_have_holder = has_holder || self.field.holder.is_none() || self.is_holder_named;
        let (within, unwritten) = match stretch {
            Stretch::Whole => ("", None),
            Stretch::SoFar => (" so far", Some("yet")),
            Stretch::Late => (" since then", Some("since then")),
        };
        if let Some(when) =
            unwritten.filter(|_| !is_elsewhere && self.is_assigned && may_have_holder)
        {
            return format!("'{}' has not been written {when}", self.field.spelling());
        }
        let (field, mut meant) = (&self.field, Vec::new());
        let with = |holder: Option<&str>, key: &FollowedKey| {
            let (holder, key) = (holder.map(Box::from), key.clone());
            Field { holder, key }.spelling()
        };
        let why = match field.holder.as_deref() {
            Some(holder) if !has_holder => {
                let holders = self.holders.other_than(holder.as_bytes());
                meant.extend(holders.map(|holder| with(Some(holder), &field.key)));
                format!("the program has called no table '{holder}'")
            }
            _ if is_elsewhere => "only other tables have had that key written".to_owned(),
            _ if self.is_assigned => "the code that assigns it has not run".to_owned(),
            _ if self.is_local => "a local variable has that name, and is no field".to_owned(),
            _ => "no table has had that key written".to_owned(),
        };
        if is_elsewhere && meant.is_empty() {
            meant.push(with(None, &field.key));
        } else if !is_elsewhere {
            meant.extend(self.keys.other_than(text_of(field)).map(|key| {
                with(
                    field.holder.as_deref(),
                    &FollowedKey::Text(key.as_bytes().into()),
                )
            }));
        }
        let mut note = format!("nothing matches '{}'{within}: {why}", field.spelling());
        if !meant.is_empty() {
            note += &format!("; did you mean '{}'?", meant.join("' or '"));
        }
        note
    }
}

fn text_of(field: &Field) -> &[u8] {
    match &field.key {
        FollowedKey::Text(text) => text,
        _ => b"",
    }
}
