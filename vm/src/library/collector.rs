//! `collectgarbage`.
//!
//! The collector chooses when to start a cycle until a script sets the pause or a multiplier of the
//! mode that it is in.

use crate::engine::{Context, Function, Multipliers, NativeFunction, Result, Return, Value};

/// The function's upvalues.
const PAUSE: usize = 0;
const STEP_MULTIPLIER: usize = 1;
/// The kilobytes that steps have asked for since one last started a cycle.
const STEP_CREDIT: usize = 2;

/// What a step of size 0 counts as in the generational mode, in kilobytes.
const BASIC_STEP: i64 = 64;

pub fn new_function(context: &Context) -> Result<Function<'_>> {
    context.new_function(collectgarbage, &[200.into(), 100.into(), 0.into()])
}

fn collectgarbage(context: &mut Context) -> Result<Return> {
    const OPTIONS: &[(&str, NativeFunction)] = &[
        ("collect", |context| {
            context.collect().and_then(|()| context.return_one(0))
        }),
        ("count", |context| {
            context.return_one(context.bytes_in_use() as f64 / 1024.0)
        }),
        ("step", step),
        ("stop", |context| set_stopped(context, true)),
        ("restart", |context| set_stopped(context, false)),
        ("isrunning", |context| {
            context.return_one(!context.is_collector_stopped())
        }),
        ("setpause", |context| exchange(context, PAUSE)),
        ("setstepmul", |context| exchange(context, STEP_MULTIPLIER)),
        ("incremental", |context| set_mode(context, false)),
        ("generational", |context| set_mode(context, true)),
    ];
    let action = context.choice(0, Some("collect"), OPTIONS)?;
    if context.is_finalizing() {
        context.return_one(Value::NIL)
    } else {
        action(context)
    }
}

fn set_stopped(context: &Context, is_stopped: bool) -> Result<Return> {
    context.set_collector_stopped(is_stopped);
    context.return_one(0)
}

fn set_mode(context: &mut Context, is_generational: bool) -> Result<Return> {
    (1..4).try_for_each(|slot| context.integer_or(slot, 0).map(drop))?;
    let chosen = [context.integer_or(1, 0)?, context.integer_or(2, 0)?];
    let chosen = chosen.map(|value| (value != 0).then_some(value));
    if is_generational {
        set_multipliers(context, chosen);
    } else {
        for (parameter, value) in [PAUSE, STEP_MULTIPLIER].into_iter().zip(chosen) {
            value.inspect(|&value| set_parameter(context, parameter, value));
        }
        let step_size = context.integer_or(3, 0)?;
        if step_size != 0 {
            let bytes = 1 << step_size.clamp(0, i64::from(usize::BITS) - 1);
            context.tune_collector(|tuning| tuning.step_bytes = bytes);
        }
    }
    let old = if context.is_collector_generational() {
        "generational"
    } else {
        "incremental"
    };
    context.set_collector_generational(is_generational);
    context.return_string(old)
}

/// The reference keeps a quarter of each parameter, in a byte.
fn set_parameter(context: &Context, parameter: usize, value: i64) {
    let kept = u16::from((value / 4) as u8) * 4;
    context.set_upvalue(parameter, i64::from(kept));
    context.tune_collector(|tuning| match parameter {
        PAUSE => tuning.pause = Some(kept),
        _ => tuning.step_multiplier = kept,
    });
}

/// The defaults and the bounds are the manual's.
fn set_multipliers(context: &Context, [minor, major]: [Option<i64>; 2]) {
    const DEFAULT: Multipliers = Multipliers {
        minor: 20,
        major: 100,
    };
    if minor.or(major).is_some() {
        context.tune_collector(|tuning| {
            let old = tuning.multipliers.unwrap_or(DEFAULT);
            tuning.multipliers = Some(Multipliers {
                minor: minor.map_or(old.minor, |percent| percent.clamp(1, 200) as u16),
                major: major.map_or(old.major, |percent| percent.clamp(1, 1000) as u16),
            });
        });
    }
}

fn exchange(context: &Context, parameter: usize) -> Result<Return> {
    let old = context.upvalue(parameter);
    set_parameter(context, parameter, context.integer_or(1, 0)?);
    context.return_one(old)
}

/// Steps save up until they have paid for the collector's pause, as allocating would. That keeps a
/// step for each frame of a game as cheap, on average, as its author expects.
fn step(context: &mut Context) -> Result<Return> {
    let size = context.integer_or(1, 0)?;
    let credit = context
        .upvalue(STEP_CREDIT)
        .as_integer()
        .unwrap_or(0)
        .saturating_add(if size > 0 { size } else { BASIC_STEP });

    let is_generational = context.is_collector_generational();
    let is_paid =
        credit as u64 >= context.collector_pause() as u64 / 1024 || (!is_generational && size <= 0);
    context.set_upvalue(STEP_CREDIT, if is_paid { 0 } else { credit });
    let has_ended = match (is_generational, is_paid) {
        (true, true) => context.collect().map(|()| true)?,
        (true, false) if size == 0 => context.collect_young().map(|()| false)?,
        (false, true) => {
            let kilobytes = (size > 0).then(|| usize::try_from(size).unwrap_or(usize::MAX));
            context.step_collector(kilobytes.map(|size| size.saturating_mul(1024)))?
        }
        _ => false,
    };
    context.return_one(has_ended)
}
