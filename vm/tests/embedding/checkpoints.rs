//! What checkpoints share, and what they say that they cost.

use moonstep_vm::host::SystemHost;
use moonstep_vm::runner::{Checkpoint, Limits, Options, Runner, Source};

const MEGABYTE: usize = 1 << 20;

struct State(Runner);

impl State {
    fn new(memory: Option<usize>, code: &str) -> Self {
        let options = Options {
            limits: Limits {
                memory,
                ..Limits::default()
            },
            ..Options::default()
        };
        let mut state = Self(Runner::new(Box::new(SystemHost::new()), options).unwrap());
        state.run(code);
        state
    }

    #[track_caller]
    fn run(&mut self, code: &str) {
        let (name, text) = (b"=test", code.as_bytes());
        self.0.run(Source::Text { name, text }, &[]).unwrap();
    }

    /// A checkpoint, and how many bytes it adds.
    fn save(&mut self) -> (Checkpoint, usize) {
        let before = self.0.checkpoint_bytes();
        let checkpoint = self.0.checkpoint().unwrap();
        (checkpoint, self.0.checkpoint_bytes() - before)
    }
}

#[test]
fn a_checkpoint_costs_what_has_changed() {
    let mut state = State::new(
        None,
        "rows = {} for i = 1, 50000 do rows[i] = { i, 'name' .. i } end collectgarbage()",
    );
    let (first, whole) = state.save();
    assert!(whole > 5 * MEGABYTE, "{whole}");
    state.run("rows[25000][1] = 0 rows[50000] = 'more'");
    let (second, change) = state.save();
    assert!(change < whole / 20, "{change} of {whole}");

    // What the two share outlives the first.
    drop(first);
    assert!(state.0.checkpoint_bytes() > whole - change);
    state.run("rows = nil collectgarbage()");
    state.0.restore(&second);
    state.run("assert(rows[25000][1] == 0 and rows[49999][2] == 'name' .. 49999)");
    drop(second);
    assert_eq!(state.0.checkpoint_bytes(), 0);
}

#[test]
fn a_long_string_costs_nothing_until_only_a_checkpoint_has_it() {
    let mut state = State::new(None, "text = ('x'):rep(8 << 20)");
    let (checkpoint, bytes) = state.save();
    assert!(bytes < MEGABYTE, "{bytes}");
    state.run("text = nil collectgarbage()");
    assert!(state.0.checkpoint_bytes() >= bytes + 8 * MEGABYTE);
    state.0.restore(&checkpoint);
    assert_eq!(state.0.checkpoint_bytes(), bytes);
    state.run("assert(text == ('x'):rep(8 << 20))");
}

#[test]
fn strings_stay_unique_through_restores() {
    let mut state = State::new(None, "keys, count = {}, 0");
    let add = "for _ = 1, 300 do count = count + 1 keys['key' .. count] = count end";
    let mut checkpoints = Vec::new();
    for round in 1..=30 {
        state.run(add);
        match round % 10 {
            0 => state.run("collectgarbage()"),
            3 | 4 => {}
            _ => state.run("for _ = 1, 25000 do local _ = {} end"),
        }
        checkpoints.push((round * 300, state.save().0));
    }
    for (count, checkpoint) in checkpoints.iter().rev() {
        state.0.restore(checkpoint);
        state.run(add);
        state.run(&format!(
            "for i = 1, {count} + 300 do assert(keys['key' .. i] == i) end
             assert(keys['key' .. count + 1] == nil)"
        ));
    }
}

#[test]
fn giving_room_back_harms_no_checkpoint() {
    let mut state = State::new(None, "list = {}");
    let mut checkpoints = Vec::new();
    for round in 0..9 {
        state.run(&format!("for i = 1, 1e5 do list[i] = i + {round} end"));
        checkpoints.push((round, state.save().0));
    }
    checkpoints.retain(|(round, _)| round % 4 == 0);
    state.0.shrink_checkpoint_room(0);
    for (round, checkpoint) in &checkpoints {
        state.0.restore(checkpoint);
        state.run(&format!(
            "for i = 1, 1e5 do assert(list[i] == i + {round}) end"
        ));
    }
}

#[test]
fn a_list_grows_as_far_under_a_memory_limit_when_a_checkpoint_shares_it() {
    let fill = "list = {} for i = 1, 1 << 17 do list[i] = i end collectgarbage()";
    let mut state = State::new(Some(5 * MEGABYTE), fill);
    let _checkpoint = state.save();
    state.run("list[#list + 1] = 0");
}
