//! Writing rows as lines of JSON.
//!
//! Escaping its keys and its stack afresh would be half of what a change costs. So the usual change
//! is put together from pieces, to the same text that its `Serialize` gives.

use std::sync::Arc;

use serde::Serialize;

use super::row::Row;
use super::{Change, Site, Value};

/// All sites are forgotten once there are this many.
const MAX_SITES: usize = 4096;

#[derive(Default)]
pub(super) struct Encoder {
    line: Vec<u8>,
    /// Each site as a JSON object, beside the handle that keeps its address its own.
    sites: foldhash::HashMap<usize, (Arc<Site>, Vec<u8>)>,
}

// Inlined, each copy of a constant is a few moves and no call.
#[inline(always)]
fn append(line: &mut Vec<u8>, before: &str, value: &impl Serialize) {
    line.extend_from_slice(before.as_bytes());
    serde_json::to_writer(line, value).expect("a row has only strings as keys");
}

/// With no early exit, each chunk is a few vector instructions.
#[inline(always)]
fn needs_escape(text: &[u8]) -> bool {
    let is_special = |byte: u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    let has_special = |bytes: &[u8]| bytes.iter().fold(false, |any, &it| any | is_special(it));
    match text.last_chunk::<16>() {
        Some(last) => {
            has_special(last) || text.as_chunks::<16>().0.iter().any(|it| has_special(it))
        }
        None => has_special(text),
    }
}

#[inline(always)]
fn append_text(line: &mut Vec<u8>, before: &str, text: &str) {
    if needs_escape(text.as_bytes()) {
        return append(line, before, &text);
    }
    line.extend_from_slice(before.as_bytes());
    line.push(b'"');
    line.extend_from_slice(text.as_bytes());
    line.push(b'"');
}

#[inline(always)]
fn append_value(line: &mut Vec<u8>, before: &str, value: &Value) {
    match value {
        Value::Described(table) if table.lua_type == "table" => {
            line.extend_from_slice(before.as_bytes());
            append_text(line, r#"{"type":"table","shown":"#, &table.shown);
            append(line, r#","id":"#, &table.id);
            line.push(b'}');
        }
        _ => append(line, before, value),
    }
}

impl Encoder {
    pub fn encode(&mut self, row: &Row) -> &[u8] {
        self.line.clear();
        match row {
            Row::Change(change) if !change.broke_check && change.check_error.is_none() => {
                self.encode_usual(change);
            }
            _ => append(&mut self.line, "", row),
        }
        self.line.push(b'\n');
        &self.line
    }

    fn encode_usual(&mut self, change: &Change) {
        let line = &mut self.line;
        append(line, r#"{"kind":"change","number":"#, &change.number);
        line.extend_from_slice(br#","position":""#);
        (change.position).with_digits(|digits| line.extend_from_slice(digits));
        append_text(line, r#"","object":"#, &change.object);
        append_value(line, r#","before":"#, &change.before);
        append_value(line, r#","after":"#, &change.after);
        if let Some(digest) = &change.after_digest {
            append(line, r#","afterDigest":"#, digest);
        }
        if change.is_partial {
            line.extend_from_slice(br#","partial":true"#);
        }
        if self.sites.len() >= MAX_SITES {
            self.sites.clear();
        }
        let (_, site) = self
            .sites
            .entry(Arc::as_ptr(&change.site).addr())
            .or_insert_with(|| {
                let mut object = Vec::with_capacity(256);
                append(&mut object, "", &change.site);
                (Arc::clone(&change.site), object)
            });
        line.push(b',');
        line.extend_from_slice(&site[1..site.len() - 1]);
        if let Some(via) = &change.via {
            append(line, r#","via":"#, via);
        }
        line.push(b'}');
    }
}
