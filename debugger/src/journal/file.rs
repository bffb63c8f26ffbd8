//! Where a journal's file is, and getting rows into it soon without a system call for each.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::Thread;
use std::time::{Duration, SystemTime};

use crate::lock::lock;
use crate::platform::Care;
use crate::project::{OWN_FOLDER, make_own_folder};
use crate::{Error, printable};

/// The folders from a project down to its journals.
const FOLDERS: [&str; 2] = [OWN_FOLDER, "journal"];
/// This many rows are each written at once. Most journals have no more, and so need no thread.
const UNBUFFERED_ROWS: u64 = 100;
/// How long a later row may wait.
const FLUSH_INTERVAL: Duration = Duration::from_millis(20);
/// Rows of this many bytes are written without waiting for that.
const BLOCK_BYTES: usize = 128 << 10;
/// If the file falls this far behind, the program waits for it.
const MAX_WAITING_BYTES: usize = 1 << 20;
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
    output: Arc<Output>,
    rows: u64,
    flusher: Option<Thread>,
}

/// It has two locks, so that rows can be added while earlier ones are being written.
struct Output {
    waiting: Mutex<Vec<u8>>,
    writer: Mutex<Writer>,
}

struct Writer {
    file: File,
    /// Changes places with the rows that wait.
    block: Vec<u8>,
    /// The first one. Nothing is written after it, so the file has no hole.
    problem: Option<io::Error>,
}

impl Output {
    fn flush(&self) {
        let writer = &mut *lock(&self.writer);
        std::mem::swap(&mut writer.block, &mut lock(&self.waiting));
        if writer.problem.is_none() {
            writer.problem = writer.file.write_all(&writer.block).err();
        }
        writer.block.clear();
    }
}

impl JournalFile {
    pub fn create(project: &Path, run_id: &str) -> Result<Self, Error> {
        check_run_id(run_id)?;
        let path = path(project, run_id);
        // Rows hold the program's data, which is for its user alone.
        let open = || (File::options().write(true).create_new(true).private()).open(&path);
        let file = make_folder(project).and_then(|()| open()).map_err(|why| {
            Error::Invalid(printable(format!(
                "cannot create {}: {why}",
                path.display()
            )))
        })?;
        Ok(Self {
            path,
            output: Arc::new(Output {
                waiting: Mutex::default(),
                writer: Mutex::new(Writer {
                    file,
                    block: Vec::new(),
                    problem: None,
                }),
            }),
            rows: 0,
            flusher: None,
        })
    }

    /// A file with these rows, which has taken this one's name.
    pub fn replaced_by(&self, rows: &[u8]) -> Result<Self, Error> {
        let project = self.path.ancestors().nth(FOLDERS.len() + 1);
        let mut new = Self::create(project.expect("it is in a project"), &new_run_id())?;
        new.append(rows);
        let rename = || fs::rename(&new.path, &self.path).err();
        if let Some(why) = new.problem().or_else(|| Some(rename()?.to_string())) {
            let _ = fs::remove_file(&new.path);
            let path = self.path.display();
            return Err(Error::Invalid(printable(format!(
                "cannot replace {path}: {why}"
            ))));
        }
        new.path.clone_from(&self.path);
        Ok(new)
    }

    pub fn append(&mut self, row: &[u8]) {
        self.rows += 1;
        if self.rows == UNBUFFERED_ROWS {
            self.flusher = self.start_flusher().ok();
        }
        let mut waiting = lock(&self.output.waiting);
        let earlier = waiting.len();
        waiting.extend_from_slice(row);
        drop(waiting);
        match &self.flusher {
            Some(flusher) if earlier < MAX_WAITING_BYTES => {
                if earlier < BLOCK_BYTES && earlier + row.len() >= BLOCK_BYTES {
                    flusher.unpark();
                }
            }
            _ => self.flush(),
        }
    }

    pub fn flush(&self) {
        self.output.flush();
    }

    /// Why the file lacks its later rows, if it does.
    pub fn problem(&self) -> Option<String> {
        (lock(&self.output.writer).problem.as_ref()).map(ToString::to_string)
    }

    /// The program may never write again, and be killed while it loops or waits. A busy one is
    /// spared the system calls.
    fn start_flusher(&self) -> io::Result<Thread> {
        let output = Arc::downgrade(&self.output);
        let flush_until_closed = move || {
            loop {
                std::thread::park_timeout(FLUSH_INTERVAL);
                let Some(output) = output.upgrade() else {
                    break;
                };
                output.flush();
            }
        };
        let thread = std::thread::Builder::new().name("journal".to_owned());
        Ok(thread.spawn(flush_until_closed)?.thread().clone())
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
    let (project, mut folder) = (dunce::canonicalize(project)?, project.to_owned());
    make_own_folder(&project)?;
    for name in FOLDERS {
        folder.push(name);
        match fs::create_dir(&folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ if dunce::canonicalize(&folder)?.starts_with(&project) => {}
            _ => return Err(io::Error::other(format!("{name} leads out of the project"))),
        }
    }
    Ok(())
}
