//! The host of a sweep's run, which [claims](super::claims) each path before the program uses it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use moonstep_vm::host::{Access, Host, OpenMode, SystemHost, os_text};

use super::claims::{Claim, Use};

/// The devices that are a run's own, or that keep nothing of what is done with them.
const HARMLESS_DEVICES: [&str; 12] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/fd/0",
    "/dev/fd/1",
    "/dev/fd/2",
    "NUL",
];

pub(super) struct ClaimingHost {
    system: SystemHost,
    granted: BTreeSet<Claim>,
    /// Returns once the claim is granted.
    ask: Box<dyn Fn(Claim)>,
}

impl ClaimingHost {
    pub fn new(system: SystemHost, ask: impl Fn(Claim) + 'static) -> Self {
        Self {
            system,
            granted: BTreeSet::new(),
            ask: Box::new(ask),
        }
    }

    fn claim_resolved(&mut self, path: &Path, wanted: Use) {
        let claim = Claim(path.to_owned(), wanted);
        // A source that comes and goes again leaves no trace, so it is looked at each time.
        if (wanted == Use::Load && !path.exists()) || self.granted.insert(claim.clone()) {
            (self.ask)(claim);
        }
    }

    fn locate(&mut self, path: &[u8]) -> PathBuf {
        let folder = self.system.moved_directory();
        Path::new(&os_text(folder.as_deref().unwrap_or(b"."))).join(os_text(path))
    }

    fn claim(&mut self, path: &[u8], wanted: Use) {
        if (HARMLESS_DEVICES.iter()).any(|name| name.as_bytes() == path) {
            return;
        }
        let path = self.locate(path);
        self.claim_resolved(&resolved(&path), wanted);
        if let Some((folder, link)) = path.parent().zip(path.file_name())
            && path.is_symlink()
        {
            self.claim_resolved(&resolved(folder).join(link), wanted);
        }
    }

    /// Reading from a pipe or a device takes what it has read away.
    fn claim_to_read(&mut self, path: &[u8], wanted: Use) {
        let file = self.locate(path).metadata();
        let is_used_up = file.is_ok_and(|file| !file.is_file() && !file.is_dir());
        self.claim(path, if is_used_up { Use::Write } else { wanted });
    }

    fn claim_to_open(&mut self, path: &[u8], mode: OpenMode) {
        match mode == Access::Read.into() {
            true => self.claim_to_read(path, look_at(path)),
            false => self.claim(path, Use::Write),
        }
    }
}

fn look_at(path: &[u8]) -> Use {
    match path.ends_with(b".lua") {
        true => Use::Load,
        false => Use::Read,
    }
}

/// The one name of a file, which need not exist.
fn resolved(path: &Path) -> PathBuf {
    let resolve = |start: &Path| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.iter().chain(rest).collect())
    };
    (path.ancestors().find_map(resolve)).unwrap_or_else(|| path.to_owned())
}

/// Claims what a call of the host needs.
macro_rules! claim_for {
    ($host:ident, open($path:ident, $mode:ident)) => {
        $host.claim_to_open($path, $mode)
    };
    ($host:ident, read_source($path:ident, $limit:ident)) => {
        ($path.into_iter()).for_each(|path| $host.claim_to_read(path, Use::Load))
    };
    ($host:ident, rename($from:ident, $to:ident)) => {
        ([$from, $to].into_iter()).for_each(|path| $host.claim(path, Use::Write))
    };
    ($host:ident, link($target:ident, $path:ident, $kind:ident)) => {
        ([$target, $path].into_iter()).for_each(|path| $host.claim(path, Use::Write))
    };
    ($host:ident, remove($path:ident)) => {
        $host.claim($path, Use::Write)
    };
    ($host:ident, create_directory($path:ident)) => {
        $host.claim($path, Use::Write)
    };
    ($host:ident, remove_directory($path:ident)) => {
        $host.claim($path, Use::Write)
    };
    ($host:ident, set_file_times($path:ident, $times:ident)) => {
        $host.claim($path, Use::Write)
    };
    ($host:ident, file_status($path:ident, $links:ident)) => {
        $host.claim($path, look_at($path))
    };
    ($host:ident, set_working_directory($path:ident)) => {
        $host.claim($path, Use::Read)
    };
    ($host:ident, temporary_name()) => {
        // Its name is not known yet, and no other run will use it.
        $host.claim_resolved(&std::env::temp_dir().join("(new)"), Use::Write)
    };
    ($host:ident, read_link($path:ident)) => {
        $host.claim($path, Use::Read)
    };
    ($host:ident, open_directory($path:ident)) => {
        $host.claim($path, Use::Read)
    };
    ($host:ident, execute($command:ident)) => {
        $host.claim_resolved(Path::new(""), Use::Start)
    };
    ($host:ident, open_process($command:ident, $pipe:ident)) => {
        $host.claim_resolved(Path::new(""), Use::Start)
    };
    ($host:ident, $other:ident $arguments:tt) => {};
}

macro_rules! claim_and_forward {
    ($($group:ident { $(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)* })*) => {
        $($(fn $name(&mut self, $($argument: $type),*) $(-> $result)? {
            claim_for!(self, $name($($argument),*));
            self.system.$name($($argument),*)
        })*)*
    };
}

impl Host for ClaimingHost {
    moonstep_vm::with_host_calls!([claim_and_forward]);
}
