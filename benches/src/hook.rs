//! The programs and the cases in which the hook's cost is measured.
//!
//! Each program defines `work(passes, trap)`, whose hot function has a line that runs only in the
//! pass numbered `trap`. A measured run has no such pass, so the line is dead. Beforehand, a short
//! run does take the line, which proves that a breakpoint there is armed.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use moonstep_vm::host::SystemHost;
use moonstep_vm::runner::{Failure, Options, Runner, Source};

/// A program to measure.
pub struct Workload {
    /// Its name in reports.
    pub name: &'static str,
    source: &'static str,
    passes: u32,
}

/// A bare loop, calls, and work on tables.
pub const WORKLOADS: [Workload; 3] = [
    Workload {
        name: "loop_10m",
        source: include_str!("../hook/loop.lua"),
        passes: 10_000_000,
    },
    Workload {
        name: "calls",
        source: include_str!("../hook/calls.lua"),
        passes: 2_000_000,
    },
    Workload {
        name: "tables",
        source: include_str!("../hook/tables.lua"),
        passes: 1_000_000,
    },
];

/// How much of the hook is present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// The VM is built without its `hook` feature.
    CompiledOut,
    /// No hook is attached.
    NoHook,
    /// A hook is attached, and marks nothing.
    NothingMarked,
    /// A hook has marked the dead line of the hot function.
    Breakpoint,
}

impl Case {
    /// Every case, the baseline first.
    pub const ALL: [Self; 4] = [
        Self::CompiledOut,
        Self::NoHook,
        Self::NothingMarked,
        Self::Breakpoint,
    ];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::CompiledOut => "compiled_out",
            Self::NoHook => "no_hook",
            Self::NothingMarked => "nothing_marked",
            Self::Breakpoint => "breakpoint",
        }
    }

    /// Whether it takes a build with the `hook` feature, rather than one without.
    pub fn needs_hook_support(self) -> bool {
        self != Self::CompiledOut
    }

    /// The cases that this build can run.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(|case| case.needs_hook_support() == cfg!(feature = "hook"))
    }
}

/// A state in which a workload is loaded and a case is set up.
pub struct Bench {
    lua: Runner,
    passes: u32,
    hits: Rc<Cell<u32>>,
}

impl Bench {
    /// Sets up a case, and fails unless the dead line has a breakpoint exactly when it should.
    pub fn new(workload: &Workload, case: Case) -> Result<Self> {
        ensure!(
            Case::available().any(|other| other == case),
            "this build cannot run {}",
            case.name()
        );
        let mut bench = Self {
            lua: new_state()?,
            passes: workload.passes,
            hits: Rc::default(),
        };
        #[cfg(feature = "hook")]
        bench.lua.set_hook(attached::hook(case, &bench.hits));
        #[cfg(not(feature = "hook"))]
        ensure!(
            !has_hook_support(&mut bench.lua),
            "another package turned the VM's hook on: build with `--package moonstep-benches`"
        );
        bench.execute(workload.source)?;
        bench.execute("work(3, 2)")?;
        let (hits, expected) = (bench.hits.take(), u32::from(case == Case::Breakpoint));
        ensure!(
            hits == expected,
            "taking the dead line hit {hits} marks, not {expected}"
        );
        Ok(bench)
    }

    /// Does the measured work, and fails if it reaches a mark.
    pub fn run(&mut self) -> Result<()> {
        self.execute(&format!("work({}, 0)", self.passes))?;
        ensure!(
            self.hits.get() == 0,
            "the breakpoint on the dead line was hit"
        );
        Ok(())
    }

    fn execute(&mut self, text: &str) -> Result<()> {
        execute(&mut self.lua, text, text)
    }
}

/// A state with the standard library and a fixed seed.
pub fn new_state() -> Result<Runner> {
    Runner::new(Box::new(SystemHost::new().with_seed(1)), Options::default()).map_err(describe)
}

/// Runs a chunk to its end.
pub fn execute(lua: &mut Runner, name: &str, text: &str) -> Result<()> {
    lua.run(
        Source::Text {
            name: name.as_bytes(),
            text: text.as_bytes(),
        },
        &[],
    )
    .map_err(describe)
}

fn describe(failure: Failure) -> anyhow::Error {
    match failure {
        Failure::Error(message) => anyhow!("{}", String::from_utf8_lossy(&message)),
        other => anyhow!("{other:?}"),
    }
}

/// Cargo unifies features, so the VM may have its hook even though this package did not ask.
#[cfg(not(feature = "hook"))]
fn has_hook_support(lua: &mut Runner) -> bool {
    /// A method of `Lua` itself, if there is one, hides this.
    trait Missing {
        fn set_hook(&mut self, _: Option<Box<dyn moonstep_vm::inspect::Hook>>) -> bool {
            false
        }
    }
    impl Missing for Runner {}
    <dyn std::any::Any>::is::<()>(&lua.set_hook(None))
}

#[cfg(feature = "hook")]
mod attached {
    use std::cell::Cell;
    use std::rc::Rc;

    use moonstep_vm::inspect::{Chunk, Event, Hook, Paused, Verdict};

    use super::Case;

    struct Counter {
        is_armed: bool,
        hits: Rc<Cell<u32>>,
    }

    pub fn hook(case: Case, hits: &Rc<Cell<u32>>) -> Option<Box<dyn Hook>> {
        let counter = Counter {
            is_armed: case == Case::Breakpoint,
            hits: Rc::clone(hits),
        };
        (case != Case::NoHook).then(|| Box::new(counter) as _)
    }

    impl Hook for Counter {
        fn event(&mut self, event: Event, _: &mut Paused) -> Verdict {
            match event {
                Event::Loaded(chunk) if self.is_armed => mark_dead_line(&chunk),
                Event::Mark => self.hits.update(|hits| hits + 1),
                _ => {}
            }
            Verdict::GoOn
        }
    }

    /// The chunk is named by its own text.
    fn mark_dead_line(chunk: &Rc<Chunk>) {
        let mut lines = chunk.name().split(|&byte| byte == b'\n').zip(1..);
        let Some((_, line)) = lines.find(|(text, _)| text.ends_with(b"-- the dead line")) else {
            return;
        };
        for function in chunk.functions() {
            let stops = function.proto().stop_points.iter();
            let on_line = stops.filter(|stop| stop.position.line == line);
            function.set_marks(on_line.map(|stop| stop.instruction));
        }
    }

    #[cfg(test)]
    mod tests {
        use crate::hook::{Bench, Case, WORKLOADS, Workload};

        #[test]
        fn every_case_runs() {
            for workload in WORKLOADS {
                let workload = Workload {
                    passes: 1000,
                    ..workload
                };
                for case in Case::available() {
                    Bench::new(&workload, case).unwrap().run().unwrap();
                }
            }
        }

        fn failure_of(source: &'static str) -> String {
            let workload = Workload {
                name: "faulty",
                source,
                passes: 1,
            };
            let outcome = Bench::new(&workload, Case::Breakpoint).and_then(|mut bench| bench.run());
            outcome.unwrap_err().to_string()
        }

        #[test]
        fn a_mark_that_was_not_placed_is_an_error() {
            let message = failure_of("function work()\n-- the dead line\nend");
            assert_eq!(message, "taking the dead line hit 0 marks, not 1");
        }

        #[test]
        fn a_mark_that_is_hit_is_an_error() {
            let message = failure_of("function work()\nlocal x = 1 -- the dead line\nend");
            assert_eq!(message, "the breakpoint on the dead line was hit");
        }
    }
}
