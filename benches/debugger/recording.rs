//! The parts of going back that are the VM's: checkpoints, and the log of the host's answers.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use moonstep_benches::hook::{execute, new_state};
use moonstep_vm::host::{Host, HostLog, SystemHost};
use moonstep_vm::runner::{Options, Runner};

const FILL: &str = "
    rows = {}
    function fill(megabytes)
      while collectgarbage('count') < megabytes * 1024 do
        for id = #rows + 1, #rows + 1000 do rows[id] = { id = id, name = 'n' .. id, total = 0 } end
      end
    end
    function change(last, step)
      for id = 1, last, step do rows[id].total = rows[id].total + 1 end
    end";

/// Loops that do nothing but call the host, so the log's share is at its largest.
const LOOPS: [(&str, &str); 3] = [
    ("clock", "for _ = 1, 1e5 do os.clock() end"),
    (
        "write",
        "local file <close> = io.open('/dev/null', 'w')
         for _ = 1, 1e6 do file:write('some text\\n') end",
    ),
    ("lines", "file:seek('set') for _ in file:lines() do end"),
];

const LINES: &str = "file = io.tmpfile()
    for number = 1, 1e6 do file:write('line ', number, ' of a file of some length\\n') end";

fn run(lua: &mut Runner, code: &str) {
    execute(lua, "=measured", code).expect("it runs");
}

pub fn checkpoints(criterion: &mut Criterion) {
    for megabytes in [20, 200] {
        let mut group = criterion.benchmark_group(format!("checkpoint_{megabytes}mb"));
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        let mut lua = new_state().expect("it starts");
        run(&mut lua, &format!("{FILL} fill({megabytes})"));
        let mut last = lua.checkpoint().expect("it fits");
        for (name, change) in [
            ("little_changed", "change(1000, 1)"),
            ("all_changed", "change(#rows, 10)"),
        ] {
            let mut measure = |_| {
                run(&mut lua, change);
                let start = Instant::now();
                last = lua.checkpoint().expect("it fits");
                start.elapsed()
            };
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|repeats| (0..repeats).map(&mut measure).sum::<Duration>())
            });
        }
        group.bench_function("restore", |bencher| bencher.iter(|| lua.restore(&last)));
        group.finish();
    }
}

pub fn host_calls(criterion: &mut Criterion) {
    for (name, code) in LOOPS {
        let mut group = criterion.benchmark_group(format!("host_{name}"));
        group.sampling_mode(SamplingMode::Flat).sample_size(20);
        let log = HostLog::new();
        let hosts: [(_, Box<dyn Host>); _] = [
            ("plain", Box::new(SystemHost::new())),
            ("logged", Box::new(log.record(SystemHost::new()))),
        ];
        for (case, host) in hosts {
            let mut lua = Runner::new(host, Options::default()).expect("it starts");
            run(&mut lua, LINES);
            group.bench_function(case, |bencher| {
                bencher.iter(|| {
                    run(&mut lua, code);
                    log.drop_before(log.end());
                })
            });
        }
        group.finish();
    }
}
