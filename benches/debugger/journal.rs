//! Times one change that a journal records.

use criterion::{Criterion, SamplingMode, Throughput};
use moonstep_benches::journal::time;
use moonstep_debugger::journal::{MAX_ROWS, Request};

/// As many changes as a journal has rows for, each three calls deep.
const CHANGES: &str = "
    local Shelf = {}
    Shelf.__index = Shelf
    function Shelf:add(amount) self.count = VALUE end
    local shelves = {}
    for index = 1, 100 do shelves[index] = setmetatable({ count = 0 }, Shelf) end
    local function restock()
      for index = 1, #shelves do shelves[index]:add(index) end
    end
    for _ = 2, 1000 do restock() end";

/// The same number, from a recursion in which few stacks are alike.
const DEEP: &str = "
    local Shelf = {}
    local shelf = setmetatable({}, Shelf)
    local function split(count)
      if count == 1 then shelf.count = count return end
      split(count // 2)
      split(count - count // 2)
    end
    split(100000)";

/// The whole run, in which every change to the class gets a row in the file.
pub fn recorded(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("journal_change");
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    group.throughput(Throughput::Elements(MAX_ROWS));
    let storing = |value| CHANGES.replace("VALUE", value);
    let counting = storing("self.count + amount");
    let of_others = counting.replace("Shelf", "Box");
    for (name, source, check, changes) in [
        ("number", counting.clone(), None, MAX_ROWS),
        ("checked", counting, Some("after >= 0"), MAX_ROWS),
        ("string", storing("'item ' .. amount"), None, MAX_ROWS),
        (
            "table",
            storing("{ name = 'tea', amount = amount }"),
            None,
            MAX_ROWS,
        ),
        (
            "point",
            storing("{ x = amount / 3, y = 0.5 }"),
            None,
            MAX_ROWS,
        ),
        ("deep", DEEP.to_owned(), None, MAX_ROWS),
        ("other_class", of_others, None, 0),
    ] {
        let request = Request {
            check: check.map(str::to_owned),
            site_cap: Some(MAX_ROWS),
            ..Request::new("Shelf.count")
        };
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|runs| {
                (0..runs)
                    .map(|_| time(&source, Some(&request), changes))
                    .sum()
            })
        });
    }
    group.finish();
}
