//! Wrapping one host in another.

/// Within an `impl Host`, passes each call on to an inner host, but for the four by which output
/// leaves: `write`, `flush`, `close` and `execute`. Use it as `forward_to_host!(this => this.inner)`.
#[macro_export]
macro_rules! forward_to_host {
    ($this:ident => $inner:expr) => {
        $crate::with_host_calls! { [$crate::forward_to_host] $this => $inner; }
    };
    ($this:ident => $inner:expr; output $output:tt $($group:ident { $($calls:tt)* })*) => {
        $crate::forward_to_host! { $this => $inner; $($($calls)*)* }
    };
    ($this:ident => $inner:expr;
     $(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $name(&mut self, $($argument: $type),*) $(-> $result)? {
            let $this = self;
            $inner.$name($($argument),*)
        }
    )*};
}

/// Hands a macro the signature of every method of `Host`, in the groups that wrappers tell apart.
#[doc(hidden)]
#[macro_export]
macro_rules! with_host_calls {
    ([$($receiver:tt)*] $($prefix:tt)*) => {
        $($receiver)*! { $($prefix)*
            output {
                fn write(file: $crate::host::FileHandle, bytes: &[u8])
                    -> Result<(), $crate::host::HostError>;
                fn flush(file: $crate::host::FileHandle) -> Result<(), $crate::host::HostError>;
                fn close(file: $crate::host::FileHandle)
                    -> Result<Option<$crate::host::ExitStatus>, $crate::host::HostError>;
                fn execute(command: &[u8])
                    -> Result<$crate::host::ExitStatus, $crate::host::HostError>;
            }
            plain {
                fn seed() -> u64;
                fn open(path: &[u8], mode: $crate::host::OpenMode)
                    -> Result<$crate::host::FileHandle, $crate::host::HostError>;
                fn open_temporary() -> Result<$crate::host::FileHandle, $crate::host::HostError>;
                fn open_process(command: &[u8], pipe: $crate::host::Pipe)
                    -> Result<$crate::host::FileHandle, $crate::host::HostError>;
                fn read_source(path: Option<&[u8]>, limit: usize)
                    -> Result<Vec<u8>, $crate::host::SourceError>;
                fn seek(file: $crate::host::FileHandle, origin: $crate::host::Origin, offset: i64)
                    -> Result<u64, $crate::host::HostError>;
                fn set_buffering(file: $crate::host::FileHandle, buffering: $crate::host::Buffering)
                    -> Result<(), $crate::host::HostError>;
                fn set_text_mode(file: $crate::host::FileHandle, is_text: bool) -> bool;
                fn is_terminal(file: $crate::host::FileHandle) -> bool;
                fn lock(file: $crate::host::FileHandle, lock: $crate::host::Lock)
                    -> Result<(), $crate::host::HostError>;
                fn file_status(path: &[u8], links: $crate::host::Links)
                    -> Result<$crate::host::FileStatus, $crate::host::HostError>;
                fn set_file_times(path: &[u8], times: Option<$crate::host::FileTimes>)
                    -> Result<(), $crate::host::HostError>;
                fn link(target: &[u8], path: &[u8], kind: $crate::host::LinkKind)
                    -> Result<(), $crate::host::HostError>;
                fn read_link(path: &[u8]) -> Result<Vec<u8>, $crate::host::HostError>;
                fn create_directory(path: &[u8]) -> Result<(), $crate::host::HostError>;
                fn remove_directory(path: &[u8]) -> Result<(), $crate::host::HostError>;
                fn open_directory(path: &[u8])
                    -> Result<$crate::host::DirectoryHandle, $crate::host::HostError>;
                fn read_directory(directory: $crate::host::DirectoryHandle)
                    -> Result<Option<Vec<u8>>, $crate::host::HostError>;
                fn close_directory(directory: $crate::host::DirectoryHandle);
                fn working_directory() -> Result<Vec<u8>, $crate::host::HostError>;
                fn set_working_directory(path: &[u8]) -> Result<(), $crate::host::HostError>;
                fn moved_directory() -> Option<Vec<u8>>;
                fn remove(path: &[u8]) -> Result<(), $crate::host::HostError>;
                fn rename(from: &[u8], to: &[u8]) -> Result<(), $crate::host::HostError>;
                fn temporary_name() -> Result<Vec<u8>, $crate::host::HostError>;
                fn variable(name: &[u8]) -> Option<Vec<u8>>;
                fn precise_time() -> f64;
                fn monotonic_time() -> f64;
                fn processor_time() -> f64;
                fn zone(time: i64) -> $crate::host::Zone;
            }
            // A log keeps each of these in a way of its own.
            irregular {
                fn read(file: $crate::host::FileHandle, limit: usize, into: &mut Vec<u8>)
                    -> Result<(), $crate::host::HostError>;
                fn read_line(file: $crate::host::FileHandle, limit: usize, into: &mut Vec<u8>)
                    -> Result<(), $crate::host::HostError>;
                fn peek(file: $crate::host::FileHandle, into: &mut [u8])
                    -> Result<usize, $crate::host::HostError>;
                fn time() -> i64;
                fn sleep_until(end: f64) -> Result<(), $crate::host::HostError>;
            }
            // These serve whoever runs the script, which sees nothing of them.
            unseen {
                fn flush_all();
                fn take_interrupt() -> bool;
                fn take_wake() -> bool;
                fn set_deadline(deadline: Option<::std::time::Instant>);
            }
        }
    };
}

macro_rules! forward_every_call {
    ($($group:ident { $($calls:tt)* })*) => {
        crate::forward_to_host! { this => (**this); $($($calls)*)* }
    };
}

#[deny(clippy::missing_trait_methods)]
impl<H: super::Host + ?Sized> super::Host for Box<H> {
    with_host_calls!([forward_every_call]);
}
