//! The same seed gives the same run, however often it is paused, saved and restored.

use std::process::Command;

use moonstep_vm::Halt;
use moonstep_vm::host::{Capture, SystemHost};
use moonstep_vm::runner::{Checkpoint, Failure, Options, Runner, Source};

/// Prints one line for each thing that would differ between runs if it depended on an address.
const OBSERVER: &str = r#"
local function order_of(make_key)
  local t, order = {}, {}
  for index = 1, 60 do t[make_key(index)] = index end
  for _, index in pairs(t) do order[#order + 1] = index end
  return table.concat(order, " ")
end
print("strings", order_of(function(index) return "key" .. index end))
print("random", math.random(1 << 60), math.random())
print("tables", order_of(function() return {} end))
print("functions", order_of(function(index) return function() return index end end))
print("threads", order_of(function() return coroutine.create(print) end))
print("floats", order_of(function(index) return index + 0.5 end))
print("identities", {}, print, order_of, coroutine.running(), io.stdout, ("%p"):format("text"))
math.randomseed()
print("reseeded", math.random(1 << 60))

local finalized, now = {}, 0
local logging = { __gc = function(object) finalized[#finalized + 1] = object[1] .. "@" .. now end }
while #finalized < 20 do
  now = now + 1
  setmetatable({ now, ("x"):rep(50000) }, logging)
end
print("finalizers", table.concat(finalized, " "), collectgarbage("count"))
"#;

/// Keeps every kind of state busy for `...` rounds, and prints a log of all that it could observe.
const WORKER: &str = r#"
local rounds, bulk = tonumber((...)), tonumber((select(2, ...)))
local step_size = tonumber((select(3, ...)))
if step_size then collectgarbage("incremental", 100, 100, step_size) end
local log = {}
local function note(...)
  local words = table.pack(...)
  for index = 1, words.n do words[index] = tostring(words[index]) end
  log[#log + 1] = table.concat(words, " ")
end
local function keys_of(t)
  local keys = {}
  for key in pairs(t) do keys[#keys + 1] = tostring(key) end
  return table.concat(keys, ",")
end

local finalizing = { __gc = function(object)
  for _ = 1, 3 do note("finalized", object.round) end
  resurrected = object
end }
local closing = { __close = function(_, problem) note("closed", problem) end }
local asking = setmetatable({}, { __index = function(_, key) return coroutine.yield(key) end })
local cache, notes = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })

local function descend(levels)
  if levels == 0 then return asking.bottom end
  return descend(levels - 1) + 1
end

local function worker(total)
  peek = function() return total end
  for pass = 1, math.random(2, 5) do
    note(pcall(function()
      local held <close> = setmetatable({}, closing)
      total = total + descend(math.random(150))
      if pass % 2 == 0 then error("even", 0) end
    end))
  end
  return total
end

local workers, large, index, loaded, old = {}, {}, {}, {}, {}
for round = 1, rounds do
  local slot = round % 4 + 1
  if not workers[slot] or coroutine.status(workers[slot]) == "dead" then
    workers[slot] = coroutine.create(worker)
  end
  note(coroutine.resume(workers[slot], round))
  if round % 11 == 0 then note(coroutine.close(workers[slot])) end

  -- Large blocks grow, and are dropped.
  if round % 13 == 0 then large, index = {}, {} end
  for item = 1, bulk do
    large[#large + 1] = item * 0.5
    index[round .. ":" .. item] = #large
  end
  old[slot] = { text = ("x"):rep(bulk * 200 + round) }

  -- Chunks come and go, and their constructors see tables grow.
  loaded[slot] = load(("return function(x) return { tag%d = x, x * %d.5 } end"):format(round, round))()
  for _, make in pairs(loaded) do
    local record = make(round)
    for field = 1, round % 7 do record["field" .. field] = field end
    note(keys_of(record), record[1])
  end

  local object = setmetatable({ round = round }, finalizing)
  cache[round], notes[object], notes[old[slot]] = object, { object }, round
  if round % 17 == 0 then collectgarbage() elseif round % 5 == 0 then collectgarbage("step") end

  local numbers = { math.random(99), math.random(99), math.random(99), math.random(99) }
  table.sort(numbers, function(a, b) return a > b end)
  for word in table.concat(numbers, " "):gsub("%d", function(digit) return 9 - digit end):gmatch("%d+") do
    note(word)
  end
  note({}, peek(), #large, next(index), keys_of(cache), keys_of(notes), collectgarbage("count"))
end
print(table.concat(log, "\n"))
io.stdout:flush()
"#;

/// The arguments of [`WORKER`], and whether to collect at every safe point.
#[derive(Clone, Copy)]
struct Load {
    rounds: &'static str,
    bulk: &'static str,
    /// Empty for the generational mode.
    step_size: &'static str,
    is_stressed: bool,
}

const HEAVY: Load = Load {
    rounds: "60",
    bulk: "400",
    step_size: "",
    is_stressed: false,
};
const STRESSED: Load = Load {
    rounds: "14",
    bulk: "5",
    step_size: "",
    is_stressed: true,
};
/// These are in the middle of a cycle for much of the time, and for nearly all of it.
const INCREMENTAL: Load = Load {
    rounds: "30",
    step_size: "9",
    ..HEAVY
};
const STEPPED: Load = Load {
    step_size: "6",
    ..STRESSED
};

/// How a run ended.
struct Ending {
    output: String,
    ticks: u64,
}

impl Ending {
    #[track_caller]
    fn assert_repeats(&self, expected: &Self, when: &str) {
        for (actual, expected) in self.output.lines().zip(expected.output.lines()) {
            assert_eq!(actual, expected, "{when}");
        }
        let summary = |ending: &Self| (ending.output.len(), ending.ticks);
        assert_eq!(summary(self), summary(expected), "{when}");
    }
}

struct Run {
    lua: Runner,
    stdout: Capture,
}

impl Run {
    fn start(script: &str, seed: u64, load: Load) -> Self {
        let stdout = Capture::new();
        let host = SystemHost::new().with_seed(seed).with_stdout(&stdout);
        let options = Options {
            ignores_environment: true,
            collects_at_every_safe_point: load.is_stressed,
            ..Options::default()
        };
        let mut lua = Runner::new(Box::new(host), options).unwrap();
        let source = Source::Text {
            name: b"=script",
            text: script.as_bytes(),
        };
        let arguments = [load.rounds, load.bulk, load.step_size].map(str::as_bytes);
        lua.start(source, &arguments).unwrap();
        Self { lua, stdout }
    }

    fn worker(load: Load) -> Self {
        Self::start(WORKER, 7, load)
    }

    /// Runs for about `ticks`, and says whether there is more to run.
    fn proceed(&mut self, ticks: u64) -> bool {
        match self.lua.proceed(ticks) {
            Ok(()) => false,
            Err(Failure::Halted(Halt::Paused)) => true,
            Err(Failure::Error(message)) => panic!("{}", String::from_utf8_lossy(&message)),
            Err(failure) => panic!("{failure:?}"),
        }
    }

    fn finish(&mut self) -> Ending {
        assert!(!self.proceed(u64::MAX));
        Ending {
            output: String::from_utf8(self.stdout.take()).unwrap(),
            ticks: self.lua.ticks(),
        }
    }

    /// Takes a checkpoint at each of `count` points, which are spread over a run of `ticks`.
    fn checkpoints(&mut self, count: u64, ticks: u64) -> Vec<(u64, Checkpoint)> {
        (1..=count)
            .map(|point| {
                let ahead = (point * ticks / (count + 2)).saturating_sub(self.lua.ticks());
                assert!(self.proceed(ahead.max(1)));
                (self.lua.ticks(), self.lua.checkpoint().unwrap())
            })
            .collect()
    }
}

fn observe(seed: u64) -> String {
    let mut run = Run::start(OBSERVER, seed, HEAVY);
    assert!(!run.proceed(u64::MAX));
    run.lua.close().unwrap();
    String::from_utf8(run.stdout.take()).unwrap()
}

fn observe_through_the_binary(seed: u64) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_moonstep"))
        .args(["-E", "--seed", &seed.to_string(), "-e", OBSERVER])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn assert_the_seed_decides(observe: fn(u64) -> String) {
    let first = observe(1);
    assert_eq!(first.lines().count(), 9);
    // A state that stays alive moves the next one to other addresses.
    let _neighbour = Run::worker(HEAVY);
    assert_eq!(observe(1), first);
    assert_ne!(observe(2), first);
}

#[test]
fn a_seed_decides_all_that_a_script_can_observe() {
    assert_the_seed_decides(observe);
}

#[test]
fn a_seed_decides_the_same_across_processes() {
    assert_the_seed_decides(observe_through_the_binary);
}

#[test]
fn pauses_change_nothing() {
    let expected = Run::worker(HEAVY).finish();
    for sign in ["finalized", "closed even", "true bottom"] {
        assert!(
            expected.output.contains(sign),
            "the worker never logs {sign}"
        );
    }
    for slice in [1, 7, 1000] {
        let mut run = Run::worker(HEAVY);
        while run.proceed(slice) {}
        run.finish()
            .assert_repeats(&expected, &format!("in slices of {slice}"));
    }
}

#[test]
fn a_restored_run_ends_the_same() {
    for load in [HEAVY, STRESSED, INCREMENTAL, STEPPED] {
        let expected = Run::worker(load).finish();
        let mut run = Run::worker(load);
        let checkpoints = run.checkpoints(23, expected.ticks);
        run.finish()
            .assert_repeats(&expected, "after taking checkpoints");
        for (tick, checkpoint) in checkpoints.iter().rev() {
            run.lua.restore(checkpoint);
            assert_eq!(run.lua.ticks(), *tick);
            run.finish()
                .assert_repeats(&expected, &format!("from tick {tick}"));
        }
    }
}

#[test]
fn hooks_are_part_of_a_checkpoint() {
    // The plain stretches are long enough for tracing to end.
    let script = "for round = 1, 4 do
      local heard = 0
      debug.sethook(function(event, line) heard = heard * 3 + #event + (line or 0) end, 'crl', 5)
      for i = 1, 200 do pcall(math.abs, i) end
      debug.sethook()
      for i = 1, 2000 do end
      print(heard)
    end";
    let expected = Run::start(script, 1, HEAVY).finish();
    assert!(expected.output.lines().all(|heard| heard != "0"));
    let mut run = Run::start(script, 1, HEAVY);
    let checkpoints = run.checkpoints(23, expected.ticks);
    for (tick, checkpoint) in checkpoints.iter().rev() {
        run.lua.restore(checkpoint);
        run.stdout.take();
        let ending = run.finish();
        assert_eq!(ending.ticks, expected.ticks, "from tick {tick}");
        assert!(!ending.output.is_empty() && expected.output.ends_with(&ending.output));
    }
}

#[test]
fn checkpoints_can_be_restored_in_any_order_and_again() {
    let expected = Run::worker(HEAVY).finish();
    let mut run = Run::worker(HEAVY);
    let mut checkpoints = run.checkpoints(11, expected.ticks);
    for turn in 0..33 {
        // Go some way from one checkpoint, and replace it with one of this second pass.
        let (replaced, finished) = (turn * 7 % 11, turn * 3 % 11);
        run.lua.restore(&checkpoints[replaced].1);
        assert!(run.proceed(expected.ticks / 100));
        checkpoints[replaced] = (run.lua.ticks(), run.lua.checkpoint().unwrap());

        let (tick, checkpoint) = &checkpoints[finished];
        run.lua.restore(checkpoint);
        run.finish()
            .assert_repeats(&expected, &format!("in turn {turn}, from tick {tick}"));
    }
}

#[test]
fn every_pause_can_be_returned_to() {
    let load = Load {
        is_stressed: false,
        rounds: "18",
        ..STRESSED
    };
    let expected = Run::worker(load).finish();
    let mut run = Run::worker(load);
    loop {
        let checkpoint = run.lua.checkpoint().unwrap();
        if !run.proceed(200) {
            break;
        }
        run.lua.restore(&checkpoint);
        assert!(run.proceed(1));
    }
    run.finish()
        .assert_repeats(&expected, "after going back at each tick");
}

#[test]
fn a_restore_forgets_whatever_ran_since() {
    let expected = Run::worker(HEAVY).finish();
    let mut run = Run::worker(HEAVY);
    let checkpoints = run.checkpoints(3, expected.ticks);
    let text = b"math.randomseed(0) collectgarbage() collectgarbage('stop') \
                 getmetatable('').__index, tostring = nil error('another future')";
    for (tick, checkpoint) in &checkpoints {
        let outcome = run.lua.run(
            Source::Text {
                name: b"=other",
                text,
            },
            &[],
        );
        assert!(matches!(outcome, Err(Failure::Error(_))));
        run.lua.restore(checkpoint);
        run.finish()
            .assert_repeats(&expected, &format!("from tick {tick}"));
    }
}
