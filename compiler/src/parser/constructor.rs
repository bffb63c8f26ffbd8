//! Reads table constructors. In a data file, it packs their constant items as it goes, so that the
//! tree never holds many of them.

use super::Parser;
use crate::error::Result;
use crate::generator::LIST_BATCH;
use crate::lexer::Token;
use crate::packer::Packer;
use crate::proto::{Form, Position};
use crate::symbols::Literal;
use crate::tree::{Kind, List, NodeId};

/// A main chunk with more instructions and nodes than this is taken for a data file.
const MAX_UNPACKED: usize = 1 << 14;
/// Fewer nodes make no more instructions than a data loop has.
const MIN_PACKED: usize = 8;
/// Before its end, a constructor is packed once it has this many more nodes.
const MAX_PENDING: usize = 256;

/// A place between a constructor's items, at which no list item waits in a register.
#[derive(Clone, Copy)]
struct Boundary {
    list: List,
    /// How many list items come before it, and the last of them unless that is packed.
    items: u32,
    last_item: Option<NodeId>,
    tree_size: usize,
    data_size: usize,
}

impl Parser<'_> {
    pub(super) fn constructor(&mut self) -> Result<NodeId> {
        let (position, line) = (self.lexer.previous, self.line());
        self.lexer.advance()?;
        let mut now = Boundary {
            list: List::default(),
            items: 0,
            last_item: None,
            tree_size: self.tree.size(),
            data_size: self.function.code.data.len(),
        };
        let mut considered = now;
        while self.token() != Token::CloseBrace {
            self.settle_last(now.list);
            if now.items.is_multiple_of(LIST_BATCH.into())
                && self.tree.size() - considered.tree_size >= MAX_PENDING
                && self.is_data_file()
            {
                self.pack_since(&mut considered, &mut now, None)?;
            }
            if let Some(literal) = self.lexer.take_literal_and_comma()? {
                let item = self.tree.add(Kind::Literal(literal), self.lexer.previous);
                self.tree.append(&mut now.list, item);
                (now.items, now.last_item) = (now.items + 1, Some(item));
                self.keep_to_budget()?;
                continue;
            }
            let item = self.item()?;
            self.tree.append(&mut now.list, item);
            if !matches!(self.tree[item].kind, Kind::Entry { .. }) {
                (now.items, now.last_item) = (now.items + 1, Some(item));
            }
            if !self.accept(Token::Comma)? && !self.accept(Token::Semicolon)? {
                break;
            }
        }
        self.expect_closing(Token::CloseBrace, Token::OpenBrace, line)?;
        self.settle_last(now.list);
        let end = self.lexer.previous;
        if self.tree.size() - considered.tree_size >= MIN_PACKED && self.is_data_file() {
            self.pack_since(&mut considered, &mut now, Some(end))?;
        }
        self.mark_new_keys(now.list);
        let first = now.list.first;
        Ok(self.tree.add(Kind::Table { first, end }, position))
    }

    /// Packed data is slower to run than instructions, so it is only for code that runs once.
    #[inline]
    fn is_data_file(&self) -> bool {
        let code = &self.function.code;
        (code.instructions.len() + self.tree.size() > MAX_UNPACKED || !code.data.is_empty())
            && self.may_pack
            && self.enclosing.is_empty()
            && self.function.heads.is_empty()
            && self.unit.definition.form == Form::Main
    }

    /// Puts one run in place of the items between two boundaries, if they are all constant. `end`
    /// is the constructor's, if they are its last.
    #[inline(never)]
    fn pack_since(
        &mut self,
        from: &mut Boundary,
        now: &mut Boundary,
        end: Option<Position>,
    ) -> Result {
        let before = from.list.last;
        let first = before.map_or(now.list.first, |before| self.tree[before].next);
        // A store would not lengthen a list that ends in nil, as a constructor's items do.
        let is_appended = now.items == from.items
            || (from.last_item).is_none_or(|item| self.tree.is_certainly_a_value(item));
        if is_appended && self.tree.are_constant(first) {
            let packer = Packer::new(
                &mut self.function.code,
                &self.tree,
                self.lexer.symbols(),
                &self.meter,
            );
            let earlier = before.and_then(|node| match self.tree[node].kind {
                Kind::Packed(run) => Some(run),
                _ => None,
            });
            let (run, last) = packer.pack(first, from.items, end, from.data_size, earlier)?;
            self.tree.truncate(from.tree_size);
            now.last_item = from.last_item.filter(|_| now.items == from.items);
            now.list = from.list;
            if let Some(node) = before.filter(|_| earlier.is_some()) {
                let node = &mut self.tree[node];
                (node.kind, node.position, node.next) = (Kind::Packed(run), last, None);
            } else {
                let node = self.tree.add(Kind::Packed(run), last);
                self.tree.append(&mut now.list, node);
            }
        }
        (now.tree_size, now.data_size) = (self.tree.size(), self.function.code.data.len());
        *from = *now;
        Ok(())
    }

    fn item(&mut self) -> Result<NodeId> {
        let (key, name) = match self.token() {
            Token::OpenBracket => (self.bracketed_key()?, None),
            Token::Name => {
                let name = self.lexer.name;
                self.lexer.advance()?;
                if self.token() != Token::Assign {
                    return self.operation(0, Some(name));
                }
                (self.name_key(name), Some(name))
            }
            _ => return self.expression(),
        };
        self.expect(Token::Assign)?;
        let value = self.expression()?;
        self.name_function(value, |this| Some(this.lexer.symbols().name(name?)));
        Ok(self.tree.add(
            Kind::Entry {
                key,
                value,
                is_new: false,
            },
            self.lexer.previous,
        ))
    }

    /// Marks each string key's first use, up to the first key that could be any string.
    fn mark_new_keys(&mut self, items: List) {
        let mut insert = self.lexer.symbols().string_set();
        let mut next = items.first;
        while let Some(item) = next {
            next = self.tree[item].next;
            match self.tree[item].kind {
                Kind::Entry { key, value, .. } => {
                    let Some(literal) = self.tree.literal(key) else {
                        return;
                    };
                    let is_new = matches!(literal, Literal::String(string) if insert(string));
                    self.tree[item].kind = Kind::Entry { key, value, is_new };
                }
                Kind::Packed(_) => return,
                _ => {}
            }
        }
    }
}
