//! Expands the grammar's rules at random, and keeps track of what is in scope.

use fastrand::Rng;

use super::rules::{Access, GRAMMAR, Piece};

/// The kinds of variable that stand for `...`, `break` and labels.
const UNCAPTURABLE: [&str; 3] = ["dots", "loop", "label"];
/// Blocks nested deeper than this hold only simple statements.
const MAX_NESTING: usize = 4;
/// The most bytes in one of the main chunk's parts before it is brought to an end.
const PART_SIZE: usize = 1500;

struct Variable {
    access: Access,
    text: String,
}

struct Writer {
    random: Rng,
    source: String,
    variables: Vec<Variable>,
    /// How many of the variables belong to enclosing functions.
    outer_variables: usize,
    names: usize,
    nesting: usize,
    /// The length of the source past which only the shortest rules are chosen.
    budget: usize,
    /// How many spaces in a hundred become new lines.
    line_breaks: u8,
}

/// The part of a program that follows the prelude.
pub fn write(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut writer = Writer {
        line_breaks: [0, 3, 25][random.usize(..3)],
        random,
        source: String::new(),
        variables: Vec::new(),
        outer_variables: 0,
        names: 0,
        nesting: 0,
        budget: 0,
    };
    writer.expand("opening", 0);
    for _ in 0..writer.random.usize(6..24) {
        writer.budget = writer.source.len() + PART_SIZE;
        writer.line("part");
    }
    writer.source.push('\n');
    writer.expand("ending", 2);
    writer.source + "\n"
}

impl Writer {
    fn visible(&self, wanted: Access) -> impl Iterator<Item = &Variable> {
        let is_local = UNCAPTURABLE.contains(&wanted.kind);
        let first = if is_local { self.outer_variables } else { 0 };
        self.variables[first..].iter().filter(move |variable| {
            variable.access.kind == wanted.kind && (variable.access.assigns || !wanted.assigns)
        })
    }

    fn is_possible(&self, rule: &[Piece]) -> bool {
        rule.iter().all(|piece| match piece {
            Piece::Variable(wanted) => self.visible(*wanted).next().is_some(),
            _ => true,
        })
    }

    /// Writes a rule of a group, and leaves its variables in scope.
    fn expand(&mut self, name: &str, depth: usize) {
        let Some(group) = GRAMMAR.get(name) else {
            panic!("the grammar has no group '{name}'");
        };
        let shallow = group.first_deep.unwrap_or(group.rules.len());
        let has_room = depth > 0 && self.source.len() < self.budget;
        let choices = if has_room { group.rules.len() } else { shallow };
        loop {
            let choice = self.random.usize(..choices);
            let rule = &group.rules[choice];
            if self.is_possible(rule) {
                let first_name = self.names;
                self.names += name_count(rule);
                return self.write_rule(rule, first_name, depth - usize::from(choice >= shallow));
            }
        }
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let variables = self.variables.len();
        write(self);
        self.variables.truncate(variables);
    }

    fn write_rule(&mut self, rule: &[Piece], first_name: usize, depth: usize) {
        let (variables, outer_variables) = (self.variables.len(), self.outer_variables);
        for piece in rule {
            match piece {
                Piece::Text(text) => {
                    self.source.push_str(text);
                    if text.contains("function") {
                        self.outer_variables = self.variables.len();
                    }
                }
                Piece::Space if self.random.u8(..100) < self.line_breaks => self.source.push('\n'),
                Piece::Space => self.source.push(' '),
                Piece::Group(name) => self.scoped(|writer| writer.expand(name, depth)),
                Piece::Block => self.scoped(Self::block),
                Piece::Variable(wanted) => {
                    let choice = self.random.usize(..self.visible(*wanted).count());
                    let chosen = self.visible(*wanted).nth(choice);
                    let text = chosen.expect("the rule is possible").text.clone();
                    self.source.push_str(&text);
                }
                Piece::Name(index) => self.source += &format!("v{}", first_name + index),
                Piece::Declare(access, text) => {
                    let start = self.source.len();
                    self.write_rule(text, first_name, depth);
                    let (access, text) = (*access, self.source.split_off(start));
                    self.variables.push(Variable { access, text });
                }
                Piece::Forget => {
                    self.variables.truncate(variables);
                    self.outer_variables = outer_variables;
                }
                Piece::Repeat(count, name) => {
                    // What follows deserves as much room as it would have had without these.
                    let start = self.source.len();
                    for _ in 0..self.random.usize(count.clone()) {
                        self.expand(name, 0);
                        self.source.push(' ');
                    }
                    self.budget += self.source.len() - start;
                }
            }
        }
        self.outer_variables = outer_variables;
    }

    fn block(&mut self) {
        self.nesting += 1;
        for _ in 0..self
            .random
            .usize(1..=6usize.saturating_sub(self.nesting).max(1))
        {
            self.line("statement");
        }
        self.source.push('\n');
        self.nesting -= 1;
    }

    /// Writes a line with a declaration, or with a rule of the group.
    fn line(&mut self, group: &str) {
        let has_room = self.nesting <= MAX_NESTING;
        let depth = if has_room {
            self.random.usize(1..=4)
        } else {
            0
        };
        self.source.push('\n');
        if self.random.u8(..4) == 0 {
            self.expand("declaration", depth);
        } else {
            self.scoped(|writer| writer.expand(group, depth));
        }
    }
}

fn name_count(rule: &[Piece]) -> usize {
    let counts = rule.iter().map(|piece| match piece {
        Piece::Name(index) => index + 1,
        _ => 0,
    });
    counts.max().unwrap_or(0)
}
