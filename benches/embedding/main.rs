//! Times the three ways across the border between Rust and Lua. With the feature `mlua`, the same
//! code also runs on mlua and Lua 5.4.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const CALLS: i64 = 100_000;

/// A name, and work that adds 1 to a total with each of its calls, and returns the total.
type Case = (&'static str, Box<dyn Fn() -> i64>);

/// Defines `cases` for a crate that has mlua's names.
macro_rules! cases_for {
    ($module:ident, $library:ident) => {
        mod $module {
            use ::$library::{Function, Lua, Result, UserData, UserDataFields, UserDataMethods};

            use super::{CALLS, Case};

            /// A type with `HAS_FIELDS` finds even its methods by a call of `__index`.
            struct Counter<const HAS_FIELDS: bool>(i64);

            impl<const HAS_FIELDS: bool> UserData for Counter<HAS_FIELDS> {
                fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
                    if HAS_FIELDS {
                        fields.add_field_method_get("step", |_, this| Ok(this.0));
                    }
                }

                fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
                    methods.add_method("add", |_, this, total: i64| Ok(total + this.0));
                    methods.add_method_mut("add_mut", |_, this, total: i64| Ok(total + this.0));
                }
            }

            pub fn cases(lua: &Lua) -> Result<Vec<Case>> {
                let globals = lua.globals();
                globals.set(
                    "add",
                    lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?,
                )?;
                globals.set("plain", Counter::<false>(1))?;
                globals.set("rich", Counter::<true>(1))?;

                let add: Function = lua.load("function(a, b) return a + b end").eval()?;
                let from_rust = move || (0..CALLS).fold(0, |n, _| add.call((n, 1)).unwrap());
                let mut cases: Vec<Case> = vec![("rust_calls_lua", Box::new(from_rust))];
                for (name, step) in [
                    ("lua_calls_rust", "add(n, 1)"),
                    ("method", "plain:add(n)"),
                    ("mutable_method", "plain:add_mut(n)"),
                    ("method_beside_fields", "rich:add(n)"),
                    ("field", "n + rich.step"),
                ] {
                    let source = format!(
                        "local add, plain, rich, n = add, plain, rich, 0
                        for _ = 1, {CALLS} do n = {step} end
                        return n"
                    );
                    let run = lua.load(source).into_function()?;
                    cases.push((name, Box::new(move || run.call(()).unwrap())));
                }
                Ok(cases)
            }
        }
    };
}

cases_for!(on_moonstep, moonstep_vm);
#[cfg(feature = "mlua")]
cases_for!(on_mlua, mlua);

/// A function of its own, so that Callgrind can count it alone.
#[inline(never)]
fn measured(work: &dyn Fn() -> i64) {
    assert_eq!(black_box(work)(), CALLS);
}

fn run(criterion: &mut Criterion, library: &str, cases: Vec<Case>) {
    for (name, work) in cases {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(CALLS as u64));
        group.bench_function(library, |bencher| bencher.iter(|| measured(&work)));
        group.finish();
    }
}

fn crossings(criterion: &mut Criterion) {
    let lua = moonstep_vm::Lua::new();
    run(criterion, "moonstep", on_moonstep::cases(&lua).unwrap());
    #[cfg(feature = "mlua")]
    {
        let lua = mlua::Lua::new();
        run(criterion, "mlua", on_mlua::cases(&lua).unwrap());
    }
}

criterion_group!(benches, crossings);
criterion_main!(benches);
