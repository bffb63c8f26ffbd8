//! How each kind of answer is kept on the tape.

use super::tape::Tape;
use crate::host::{
    DirectoryHandle, ExitStatus, FileHandle, FileKind, FileStatus, FileTimes, HostError,
    SourceError, Zone,
};

/// What a method of `Host` returns. Whether it failed is kept in the record's header, so a call
/// that merely succeeds has no more than that.
pub trait Answer {
    fn is_failure(&self) -> bool;
    fn store(&self, tape: &mut Tape);
    fn load(tape: &mut Tape, is_failure: bool) -> Self;
    /// What a replay gets once it has departed from the log.
    fn refusal() -> Self;
}

impl<T: Data + Default> Answer for T {
    fn is_failure(&self) -> bool {
        false
    }

    fn store(&self, tape: &mut Tape) {
        self.put(tape);
    }

    fn load(tape: &mut Tape, _: bool) -> Self {
        Self::take(tape)
    }

    fn refusal() -> Self {
        Self::default()
    }
}

impl<T: Data, E: Failure> Answer for Result<T, E> {
    #[inline(always)]
    fn is_failure(&self) -> bool {
        self.is_err()
    }

    #[inline(always)]
    fn store(&self, tape: &mut Tape) {
        match self {
            Ok(value) => value.put(tape),
            Err(error) => error.put(tape),
        }
    }

    fn load(tape: &mut Tape, is_failure: bool) -> Self {
        if is_failure {
            Err(E::take(tape))
        } else {
            Ok(T::take(tape))
        }
    }

    fn refusal() -> Self {
        Err(E::caused_by(HostError::FAILED))
    }
}

pub trait Failure: Data {
    fn caused_by(cause: HostError) -> Self;
}

impl Failure for HostError {
    fn caused_by(cause: HostError) -> Self {
        cause
    }
}

impl Failure for SourceError {
    fn caused_by(cause: HostError) -> Self {
        Self::Read(cause)
    }
}

/// An answer, or a part of one.
pub trait Data {
    fn put(&self, tape: &mut Tape);
    fn take(tape: &mut Tape) -> Self;
}

impl Data for () {
    #[inline(always)]
    fn put(&self, _: &mut Tape) {}

    fn take(_: &mut Tape) {}
}

impl Data for bool {
    fn put(&self, tape: &mut Tape) {
        tape.put(&[u8::from(*self)]);
    }

    fn take(tape: &mut Tape) -> Self {
        tape.take_byte() != 0
    }
}

/// As its bits, since a clock must replay exactly.
impl Data for f64 {
    #[inline]
    fn put(&self, tape: &mut Tape) {
        tape.put(&self.to_le_bytes());
    }

    fn take(tape: &mut Tape) -> Self {
        Self::from_le_bytes(std::array::from_fn(|_| tape.take_byte()))
    }
}

impl Data for Vec<u8> {
    fn put(&self, tape: &mut Tape) {
        tape.put_text(self);
    }

    fn take(tape: &mut Tape) -> Self {
        let mut text = Self::new();
        tape.take_text(&mut text);
        text
    }
}

impl Data for String {
    fn put(&self, tape: &mut Tape) {
        tape.put_text(self.as_bytes());
    }

    fn take(tape: &mut Tape) -> Self {
        Self::from_utf8(Data::take(tape)).expect("it was a string when it was put")
    }
}

impl<T: Data> Data for Option<T> {
    fn put(&self, tape: &mut Tape) {
        self.is_some().put(tape);
        self.iter().for_each(|value| value.put(tape));
    }

    fn take(tape: &mut Tape) -> Self {
        bool::take(tape).then(|| T::take(tape))
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Data for $type {
            #[inline]
            fn put(&self, tape: &mut Tape) {
                tape.put_number(*self as u64);
            }

            fn take(tape: &mut Tape) -> Self {
                tape.take_number() as Self
            }
        }
    )*};
}

integers!(u16 u32 u64 i32 i64);

macro_rules! structures {
    ($($type:ident { $($field:tt)* })*) => {$(
        impl Data for $type {
            fn put(&self, tape: &mut Tape) {
                $(self.$field.put(tape);)*
            }

            fn take(tape: &mut Tape) -> Self {
                Self { $($field: Data::take(tape)),* }
            }
        }
    )*};
}

structures! {
    FileHandle { 0 }
    DirectoryHandle { 0 }
    HostError { code }
    FileTimes { accessed modified }
    Zone { offset is_daylight_saving abbreviation }
    FileStatus {
        kind permissions device inode links user group special_device times changed size blocks
        block_size
    }
}

macro_rules! enumerations {
    ($($type:ident { $($tag:literal $variant:ident $(($field:ident))?),* })*) => {$(
        impl Data for $type {
            fn put(&self, tape: &mut Tape) {
                match self {$(
                    Self::$variant $(($field))? => {
                        tape.put(&[$tag]);
                        $($field.put(tape);)?
                    }
                )*}
            }

            fn take(tape: &mut Tape) -> Self {
                match tape.take_byte() {
                    $($tag => {
                        $(let $field = Data::take(tape);)?
                        Self::$variant $(($field))?
                    })*
                    _ => unreachable!("no other tag is put"),
                }
            }
        }
    )*};
}

enumerations! {
    ExitStatus { 0 Exited(code), 1 Signalled(signal) }
    SourceError { 0 Open(cause), 1 Read(cause) }
    FileKind {
        0 File, 1 Directory, 2 Link, 3 Socket, 4 NamedPipe, 5 CharacterDevice, 6 BlockDevice, 7 Other
    }
}
