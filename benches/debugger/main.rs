//! Times programs under the debugger beside their plain runs, and its answers at a stop.

mod journal;
mod recording;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use moonstep_benches::debugging::{SCENARIOS, debug};
use moonstep_debugger::{Code, Frontend, Move, Reason, Resume, Stop, Stopped};

/// Stops at a depth of 100,000, with two tables of a million entries in scope.
const LARGE: &str = "
    local list, map = {}, {}
    for index = 1, 1000000 do list[index], map['key' .. index] = index, index end
    local function descend(depth)
      if depth == 100000 then require('moonstep').breakpoint() else descend(depth + 1) end
      return list, map
    end
    descend(1)";

fn runs(criterion: &mut Criterion) {
    for scenario in &SCENARIOS {
        let mut group = criterion.benchmark_group(scenario.name);
        group.sampling_mode(SamplingMode::Flat).sample_size(30);
        for (name, is_debugged) in [("plain", false), ("debugged", true)] {
            group.bench_function(name, |bencher| {
                bencher.iter(|| scenario.run(is_debugged).expect("it runs"))
            });
        }
        group.finish();
    }
}

/// Times a question at the stop that the script asks for.
struct Asker {
    question: fn(&mut Stopped),
    repeats: u64,
    elapsed: Option<Duration>,
}

impl Frontend for Asker {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        if stop.reason == Reason::Requested {
            let start = Instant::now();
            (0..self.repeats).for_each(|_| (self.question)(program));
            self.elapsed = Some(start.elapsed());
        }
        Resume::Move(Move::Continue)
    }
}

fn print(program: &mut Stopped, expression: &str) {
    let frame = program.innermost_lua_frame();
    black_box(
        program
            .evaluate(frame, Code::Expression(expression.as_bytes()))
            .expect("it is in scope"),
    );
}

fn backtrace(program: &mut Stopped) {
    let count = program.frame_count();
    black_box((program.frames(0..100), program.frames(count - 100..count)));
}

fn answers(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("answers");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    let questions: [(_, fn(&mut Stopped)); _] = [
        ("print_million_items", |program| print(program, "list")),
        ("print_million_keys", |program| print(program, "map")),
        ("backtrace_100k", backtrace),
    ];
    for (name, question) in questions {
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|repeats| {
                let debugger = debug(
                    LARGE,
                    Asker {
                        question,
                        repeats,
                        elapsed: None,
                    },
                )
                .expect("it runs");
                debugger.frontend().elapsed.expect("it stopped")
            });
        });
    }
    group.finish();
}

criterion_group!(
    benches,
    runs,
    answers,
    journal::recorded,
    recording::checkpoints,
    recording::host_calls
);
criterion_main!(benches);
