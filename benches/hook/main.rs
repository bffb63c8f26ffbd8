//! Times the hook's cases. The baseline needs a build of its own, so run both of these:
//!
//! ```text
//! cargo bench -p moonstep-benches --no-default-features
//! cargo bench -p moonstep-benches
//! ```

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use moonstep_benches::hook::{Bench, Case, WORKLOADS};

fn hook(criterion: &mut Criterion) {
    for workload in &WORKLOADS {
        let mut group = criterion.benchmark_group(workload.name);
        group.sampling_mode(SamplingMode::Flat);
        for case in Case::available() {
            let mut bench = Bench::new(workload, case).expect("the case is set up");
            group.bench_function(case.name(), |bencher| {
                bencher.iter(|| bench.run().expect("the workload runs"));
            });
        }
        group.finish();
    }
}

criterion_group!(benches, hook);
criterion_main!(benches);
