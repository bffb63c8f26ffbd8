//! The host of a sweep's run, which [claims](super::claims) each path before the program uses it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use moonstep_vm::host::{Access, Host, OpenMode, SystemHost};

use super::claims::{Claim, Use};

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
        // Some file systems take two cases for one.
        let claim = Claim(path.to_string_lossy().to_lowercase().into(), wanted);
        if self.granted.insert(claim.clone()) {
            (self.ask)(claim);
        }
    }

    fn claim(&mut self, path: &[u8], wanted: Use) {
        let of_bytes = |bytes: &[u8]| PathBuf::from(&*String::from_utf8_lossy(bytes));
        let folder = self.system.moved_directory();
        let path = of_bytes(folder.as_deref().unwrap_or(b".")).join(of_bytes(path));
        match path.metadata() {
            // Nothing stays in a device or a pipe for another run to find.
            Ok(file) if !file.is_file() && !file.is_dir() => return,
            // `require` tries many paths.
            Err(_) if wanted == Use::Load => return,
            _ => {}
        }
        self.claim_resolved(&resolved(&path), wanted);
        if let Some((folder, link)) = path.parent().zip(path.file_name())
            && path.is_symlink()
        {
            self.claim_resolved(&resolved(folder).join(link), wanted);
        }
    }

    fn claim_to_open(&mut self, path: &[u8], mode: OpenMode) {
        let wanted = match mode == Access::Read.into() {
            true if path.ends_with(b".lua") => Use::Load,
            true => Use::Read,
            false => Use::Write,
        };
        self.claim(path, wanted);
    }
}

/// The one name of a file, which need not exist.
fn resolved(path: &Path) -> PathBuf {
    let resolve = |start: &Path| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.join(rest))
    };
    (path.ancestors().find_map(resolve)).unwrap_or_else(|| path.to_owned())
}

/// Claims what a call of the host needs.
macro_rules! claim_for {
    ($host:ident, open($path:ident, $mode:ident)) => {
        $host.claim_to_open($path, $mode)
    };
    ($host:ident, read_source($path:ident, $limit:ident)) => {
        ($path.into_iter()).for_each(|path| $host.claim(path, Use::Load))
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
        $host.claim_to_open($path, Access::Read.into())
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
