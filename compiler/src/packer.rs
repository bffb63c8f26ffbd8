//! Turns a constructor's constant items into a run of [packed data](crate::data).
//!
//! A run passes through the lines that the items' instructions would, so a line hook cannot tell.

use crate::budget::Meter;
use crate::code::Code;
use crate::data::Step;
use crate::error::{CompileError, Result};
use crate::generator::LIST_BATCH;
use crate::proto::Position;
use crate::symbols::{Literal, Symbols};
use crate::tree::{Kind, NodeId, Run, Tree};

pub struct Packer<'a> {
    code: &'a mut Code,
    tree: &'a Tree,
    symbols: &'a Symbols,
    meter: &'a Meter<'a>,
    /// The line of the last step, or 0 before the first.
    line: u32,
    /// How many values stand on the stack above the constructor's table.
    height: usize,
}

impl Tree {
    /// Whether `node` cannot come to nil.
    pub fn is_certainly_a_value(&self, node: NodeId) -> bool {
        match self[node].kind {
            Kind::Literal(literal) => literal != Literal::Nil,
            kind => matches!(kind, Kind::Table { .. } | Kind::Closure(_)),
        }
    }

    /// Whether the items from `first` on are constant, and give the same keys the same values if
    /// each is simply stored in its turn.
    pub fn are_constant(&self, first: Option<NodeId>) -> bool {
        let is_constant = |node: NodeId| match self[node].kind {
            Kind::Literal(_) => true,
            Kind::Table { first, .. } => self.are_constant(first),
            _ => false,
        };
        let (mut has_items, mut has_number_keys) = (false, false);
        let are_constant = self.list(first).all(|node| match self[node].kind {
            Kind::Packed(_) => true,
            Kind::Entry { key, value, .. } => {
                has_number_keys |= self.number(key).is_some();
                self.literal(key).is_some_and(|key| key != Literal::Nil) && is_constant(value)
            }
            _ => {
                has_items = true;
                self.is_certainly_a_value(node) && is_constant(node)
            }
        });
        are_constant && !(has_items && has_number_keys)
    }

    /// How many list items and other entries there are from `first` on.
    fn count_items(&self, first: Option<NodeId>) -> (u32, u32) {
        let count = |(items, fields), node: NodeId| match self[node].kind {
            Kind::Packed(run) => (items + run.items, fields + run.fields),
            Kind::Entry { .. } => (items, fields + 1),
            _ => (items + 1, fields),
        };
        self.list(first).fold((0, 0), count)
    }
}

impl<'a> Packer<'a> {
    pub fn new(
        code: &'a mut Code,
        tree: &'a Tree,
        symbols: &'a Symbols,
        meter: &'a Meter<'a>,
    ) -> Self {
        Self {
            code,
            tree,
            symbols,
            meter,
            line: 0,
            height: 0,
        }
    }

    /// Packs the items from `first` on, which follow `stored` list items. The run takes the place
    /// of those within them, which start at the offset `inner`, and is joined to an `earlier` one
    /// that ends there. Also gives the last place that it passes.
    pub fn pack(
        mut self,
        first: Option<NodeId>,
        stored: u32,
        end: Option<Position>,
        inner: usize,
        earlier: Option<Run>,
    ) -> Result<(Run, Position)> {
        let written = self.code.data.len();
        self.items(first, stored, end)?;
        self.write(Step::End);
        // The earlier run's last byte is its `End`.
        (self.code.data).drain(inner - usize::from(earlier.is_some())..written);
        let (items, fields) = self.tree.count_items(first);
        let start = u32::try_from(inner).map_err(|_| CompileError::too_long())?;
        let earlier = earlier.unwrap_or(Run {
            start,
            items: 0,
            fields: 0,
        });
        let run = Run {
            start: earlier.start,
            items: earlier.items + items,
            fields: earlier.fields + fields,
        };
        let line = self.line;
        Ok((run, Position { line, column: 1 }))
    }

    #[inline(always)]
    fn write(&mut self, step: Step) {
        match step {
            Step::End | Step::Line(_) => {}
            Step::Item(_) | Step::NextItem => self.height -= 1,
            Step::Entry => self.height -= 2,
            _ => {
                self.height += 1;
                self.code.data_height = self.code.data_height.max(self.height);
            }
        }
        step.write(&mut self.code.data);
    }

    #[inline(always)]
    fn go_to(&mut self, line: u32) {
        if std::mem::replace(&mut self.line, line) != line {
            self.write(Step::Line(line));
        }
    }

    fn items(&mut self, first: Option<NodeId>, mut index: u32, end: Option<Position>) -> Result {
        let (mut waiting, mut follows_item) = (0, false);
        for id in self.tree.list(first) {
            self.meter.step()?;
            let node = self.tree[id];
            match node.kind {
                Kind::Packed(run) => {
                    self.copy(run)?;
                    index += run.items;
                }
                Kind::Entry { key, value, .. } => {
                    match self.tree.literal(key) {
                        Some(operand @ Literal::Integer(_)) => self.literal(operand),
                        Some(name @ Literal::String(string)) if self.symbols.is_short(string) => {
                            self.literal(name);
                        }
                        _ => self.value(key)?,
                    }
                    self.value(value)?;
                    self.go_to(node.position.line);
                    self.write(Step::Entry);
                }
                _ => {
                    self.value(id)?;
                    (index, waiting) = (index + 1, waiting + 1);
                    match node.kind {
                        Kind::Literal(_) if follows_item => self.write(Step::NextItem),
                        _ => self.write(Step::Item(index)),
                    }
                }
            }
            follows_item = !matches!(node.kind, Kind::Packed(_) | Kind::Entry { .. });
            match end.filter(|_| node.next.is_none()) {
                Some(end) if waiting > 0 => self.go_to(end.line),
                _ if waiting == LIST_BATCH => self.go_to(node.position.line),
                _ => continue,
            }
            waiting = 0;
        }
        Ok(())
    }

    fn copy(&mut self, run: Run) -> Result {
        let mut offset = run.start as usize;
        loop {
            self.meter.step()?;
            match Step::read(&self.code.data, &mut offset) {
                Step::End => return Ok(()),
                Step::Line(line) => self.go_to(line),
                step => self.write(step),
            }
        }
    }

    #[inline(always)]
    fn value(&mut self, node: NodeId) -> Result {
        self.go_to(self.tree[node].position.line);
        match self.tree[node].kind {
            Kind::Literal(literal) => self.literal(literal),
            Kind::Table { first, end } => {
                let (items, fields) = self.tree.count_items(first);
                self.write(Step::Table { items, fields });
                self.items(first, 0, Some(end))?;
            }
            _ => unreachable!("only constant items are packed"),
        }
        Ok(())
    }

    #[inline(always)]
    fn literal(&mut self, literal: Literal) {
        match literal {
            Literal::Nil => self.write(Step::Nil),
            Literal::Boolean(boolean) => self.write(Step::Boolean(boolean)),
            Literal::Integer(integer) => self.write(Step::Integer(integer)),
            Literal::Float(bits) => self.write(Step::Float(f64::from_bits(bits))),
            Literal::String(_) => {
                let index = self.code.constant(literal, self.symbols);
                self.write(Step::Constant(index));
            }
        }
    }
}
