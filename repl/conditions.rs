//! The options that any run takes: its seed, the sandbox and the limits.

use std::time::Duration;

use lexopt::{Error, Parser, ValueExt};
use moonstep_vm::StdLib;
use moonstep_vm::runner::Limits;

/// What a script runs under.
#[derive(Clone, Copy, Default)]
pub struct Conditions {
    pub seed: Option<u64>,
    pub libraries: StdLib,
    pub limits: Limits,
}

impl Conditions {
    /// Takes the option `--NAME`, which the parser has just read.
    pub fn read(&mut self, name: &str, parser: &mut Parser) -> Result<(), Error> {
        const WHOLE: &str = "a whole number from 0 to 18446744073709551615";
        let whole = |text: &str| text.parse().ok();
        match name {
            "sandbox" => self.libraries = StdLib::SANDBOX,
            "seed" => self.seed = Some(value(parser, name, WHOLE, whole)?),
            "fuel" => self.limits.fuel = Some(value(parser, name, WHOLE, whole)?),
            "max-memory" => {
                self.limits.memory = Some(value(parser, name, "a size such as 64M", size)?)
            }
            "timeout" => self.limits.time = Some(duration(parser, name)?),
            _ => return Err(format!("unrecognized option '--{name}'").into()),
        }
        Ok(())
    }

    /// The options that give another process the same sandbox and limits.
    pub fn confinement(&self) -> impl Iterator<Item = String> {
        let Limits { memory, fuel, time } = self.limits;
        let options = [
            (self.libraries == StdLib::SANDBOX).then(|| "--sandbox".to_owned()),
            memory.map(|bytes| format!("--max-memory={bytes}")),
            fuel.map(|ticks| format!("--fuel={ticks}")),
            time.map(|time| format!("--timeout={}", time.as_secs_f64())),
        ];
        options.into_iter().flatten()
    }
}

/// The value of the option `--NAME`, in seconds.
pub fn duration(parser: &mut Parser, name: &str) -> Result<Duration, Error> {
    value(parser, name, "a number of seconds above 0", seconds)
}

/// The value of the option `--NAME`, or an error that says what is `wanted`.
pub fn value<T>(
    parser: &mut Parser,
    name: &str,
    wanted: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<T, Error> {
    let text = parser.value()?.string()?;
    parse(&text).ok_or_else(|| format!("'--{name}' needs {wanted}, not '{text}'").into())
}

/// A number of bytes, such as `64M`.
pub fn size(text: &str) -> Option<usize> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    usize::try_from(bytes.ok()?).ok().filter(|&bytes| bytes > 0)
}

fn seconds(text: &str) -> Option<Duration> {
    let time = Duration::try_from_secs_f64(text.parse().ok()?);
    time.ok().filter(|time| !time.is_zero())
}
