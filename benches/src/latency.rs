//! What the benchmarks of response times share.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// A name, a limit in milliseconds, and the times that were measured.
pub type Case<'a> = (&'a str, f64, Vec<Duration>);

/// How long an action takes.
pub fn timed(action: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    action()?;
    Ok(start.elapsed())
}

/// Prints a table, and fails if a median is over its limit.
pub fn report<'a>(cases: impl IntoIterator<Item = Case<'a>>) -> Result<()> {
    let (mut rows, mut slow) = (Vec::new(), Vec::new());
    for (name, limit, mut times) in cases {
        times.sort();
        let places = [times.len() / 2, times.len() - 1];
        let [median, worst] = places.map(|at| times[at].as_secs_f64() * 1e3);
        slow.extend((median > limit).then_some(name));
        let figures = [
            format!("{median:.2}"),
            format!("{worst:.2}"),
            limit.to_string(),
        ];
        rows.push([name.to_owned()].into_iter().chain(figures).collect());
    }
    let header = ["case", "median, ms", "worst, ms", "limit, ms"];
    println!("{}", crate::table(header.map(String::from).into(), rows));
    ensure!(slow.is_empty(), "over the limit: {}", slow.join("; "));
    Ok(())
}
