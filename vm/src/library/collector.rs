//! `collectgarbage`.

use crate::engine::{CollectorMode, Context, NativeFunction, Result, Return, Tuning, Value};

pub fn collectgarbage(context: &mut Context) -> Result<Return> {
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
        ("setpause", |context| {
            exchange(context, |tuning| &mut tuning.pause)
        }),
        ("setstepmul", |context| {
            exchange(context, |tuning| &mut tuning.step_multiplier)
        }),
        ("incremental", incremental),
        ("generational", generational),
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

/// The parameter in a slot, unless it is to stay as it is.
fn chosen(context: &Context, slot: usize) -> Result<Option<i64>> {
    Ok(Some(context.integer_or(slot, 0)?).filter(|&value| value != 0))
}

/// The reference keeps a quarter of the pause and of the step multiplier, in a byte.
fn as_kept(value: i64) -> u16 {
    u16::from((value / 4) as u8) * 4
}

fn incremental(context: &mut Context) -> Result<Return> {
    let old = context.collector_tuning();
    let step_bytes = |size: i64| 1 << size.clamp(0, i64::from(usize::BITS) - 1);
    let tuning = Tuning {
        mode: CollectorMode::Incremental,
        pause: chosen(context, 1)?.map_or(old.pause, as_kept),
        step_multiplier: chosen(context, 2)?.map_or(old.step_multiplier, as_kept),
        step_bytes: chosen(context, 3)?.map_or(old.step_bytes, step_bytes),
        ..old
    };
    change_mode(context, tuning)
}

/// The bounds are the manual's.
fn generational(context: &mut Context) -> Result<Return> {
    let old = context.collector_tuning();
    let up_to = |most: i64| move |percent: i64| percent.clamp(1, most) as u16;
    let tuning = Tuning {
        mode: CollectorMode::Generational,
        minor_multiplier: chosen(context, 1)?.map_or(old.minor_multiplier, up_to(200)),
        major_multiplier: chosen(context, 2)?.map_or(old.major_multiplier, up_to(1000)),
        ..old
    };
    change_mode(context, tuning)
}

/// Returns the name of the mode until now.
fn change_mode(context: &mut Context, tuning: Tuning) -> Result<Return> {
    let old = context.collector_tuning().mode;
    context.set_collector_tuning(tuning);
    context.return_string(match old {
        CollectorMode::Adaptive | CollectorMode::Generational => "generational",
        CollectorMode::Incremental => "incremental",
    })
}

fn exchange(context: &Context, parameter: fn(&mut Tuning) -> &mut u16) -> Result<Return> {
    let mut tuning = context.collector_tuning();
    let old = std::mem::replace(parameter(&mut tuning), as_kept(context.integer_or(1, 0)?));
    context.set_collector_tuning(tuning);
    context.return_one(i64::from(old))
}

fn step(context: &mut Context) -> Result<Return> {
    let has_ended = match context.integer_or(1, 0)? {
        ..0 => false,
        0 => context.step_collector(None)?,
        kilobytes => {
            let kilobytes = usize::try_from(kilobytes).unwrap_or(usize::MAX);
            context.step_collector(Some(kilobytes.saturating_mul(1024)))?
        }
    };
    context.return_one(has_ended)
}
