//! Where a journal's file is, and getting rows into it soon without a system call for each.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use crate::project::{OWN_FOLDER, make_own_folder};
use crate::worker::lock;
use crate::{Error, printable};

/// The folders from a project down to its journals.
const FOLDERS: [&str; 2] = [OWN_FOLDER, "journal"];
/// This many rows are each written at once. Most journals have no more, and so need no thread.
const UNBUFFERED_ROWS: u64 = 100;
/// How long a later row may wait.
const FLUSH_INTERVAL: Duration = Duration::from_millis(20);
const BUFFER_BYTES: usize = 64 << 10;
const MAX_ID_LENGTH: usize = 100;

/// An id that no other run has. Those of later seconds sort later.
pub fn new_run_id() -> String {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{}-{:08x}", seconds.as_secs(), fastrand::u32(..))
}

/// Refuses an id that is not safe as a file's name.
pub fn check_run_id(run_id: &str) -> Result<(), Error> {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    if !(1..=MAX_ID_LENGTH).contains(&run_id.len()) || !run_id.bytes().all(is_safe) {
        return Err(Error::Invalid(format!(
            "a run's id is 1 to {MAX_ID_LENGTH} letters, digits, '-' or '_'"
        )));
    }
    Ok(())
}

/// The file of a run's journal.
pub fn path(project: &Path, run_id: &str) -> PathBuf {
    let folder = project.join(PathBuf::from_iter(FOLDERS));
    folder.join(format!("{run_id}.jsonl"))
}

pub(super) struct JournalFile {
    pub path: PathBuf,
    output: Arc<Mutex<Output>>,
    rows: u64,
    has_flusher: bool,
}

struct Output {
    writer: BufWriter<File>,
    /// The first one. Nothing is written after it, so the file has no hole.
    problem: Option<io::Error>,
}

impl Output {
    fn attempt(&mut self, action: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if self.problem.is_none() {
            self.problem = action(&mut self.writer).err();
        }
    }
}

impl JournalFile {
    pub fn create(project: &Path, run_id: &str) -> Result<Self, Error> {
        check_run_id(run_id)?;
        let path = path(project, run_id);
        // Rows hold the program's data, which is for its user alone.
        let open = || (File::options().write(true).create_new(true).mode(0o600)).open(&path);
        let file = make_folder(project).and_then(|()| open()).map_err(|why| {
            Error::Invalid(printable(format!(
                "cannot create {}: {why}",
                path.display()
            )))
        })?;
        Ok(Self {
            path,
            output: Arc::new(Mutex::new(Output {
                writer: BufWriter::with_capacity(BUFFER_BYTES, file),
                problem: None,
            })),
            rows: 0,
            has_flusher: false,
        })
    }

    pub fn append(&mut self, row: &[u8]) {
        self.rows += 1;
        if self.rows == UNBUFFERED_ROWS {
            self.has_flusher = self.start_flusher().is_ok();
        }
        lock(&self.output).attempt(|writer| writer.write_all(row));
        if !self.has_flusher {
            self.flush();
        }
    }

    pub fn flush(&self) {
        lock(&self.output).attempt(Write::flush);
    }

    /// Why the file lacks its later rows, if it does.
    pub fn problem(&self) -> Option<String> {
        lock(&self.output).problem.as_ref().map(ToString::to_string)
    }

    /// The program may never write again, and be killed while it loops or waits.
    fn start_flusher(&self) -> io::Result<()> {
        let output = Arc::downgrade(&self.output);
        let flush_until_closed = move || {
            loop {
                std::thread::sleep(FLUSH_INTERVAL);
                let Some(output) = output.upgrade() else {
                    break;
                };
                lock(&output).attempt(Write::flush);
            }
        };
        let thread = std::thread::Builder::new().name("journal".to_owned());
        thread.spawn(flush_until_closed).map(drop)
    }
}

impl Drop for JournalFile {
    fn drop(&mut self) {
        self.flush();
    }
}

/// Makes the folder of a project's journals. A link that came with the project must not lead them
/// out of it.
pub fn make_folder(project: &Path) -> io::Result<()> {
    let (project, mut folder) = (project.canonicalize()?, project.to_owned());
    make_own_folder(&project)?;
    for name in FOLDERS {
        folder.push(name);
        match fs::create_dir(&folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ if folder.canonicalize()?.starts_with(&project) => {}
            _ => return Err(io::Error::other(format!("{name} leads out of the project"))),
        }
    }
    Ok(())
}
