//! `moonstep debug`, through a pipe or on a terminal.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::process::Stdio;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::cases::{breakpoints, first_word};
use crate::{Interface, Place, Process};

/// A pipe has no prompt, so this command follows each other one, and its answer ends theirs.
const MARKER: [&str; 2] = [".budget\n", " ticks\n"];

/// What the line editor asks a terminal before each prompt, and a reply.
const WHERE_IS_THE_CURSOR: [&str; 2] = ["\x1b[6n", "\x1b[1;1R"];

pub struct Prompt<'a> {
    place: Place<'a>,
    is_terminal: bool,
    session: Option<Session>,
}

struct Session {
    process: Process,
    keyboard: Box<dyn Write>,
    screen: Box<dyn Read>,
    is_terminal: bool,
    /// What has been read beyond the last answer.
    unread: Vec<u8>,
}

impl Session {
    fn start(place: Place, options: &str, is_terminal: bool) -> Result<Self> {
        let mut command = place.command(&format!("debug {options} main.lua"));
        let (child, keyboard, screen): (_, Box<dyn Write>, Box<dyn Read>) = if is_terminal {
            let (pty, pts) = pty_process::blocking::open()?;
            pty.resize(pty_process::Size::new(50, 200))?;
            let child = pty_process::blocking::Command::new(place.moonstep)
                .args(command.get_args())
                .current_dir(place.folder)
                .envs([("TERM", "xterm"), ("NO_COLOR", "1")])
                .env("XDG_STATE_HOME", place.folder.join(".moonstep"))
                .spawn(pts)?;
            let keyboard = File::from(pty.as_fd().try_clone_to_owned()?);
            (child, Box::new(keyboard), Box::new(pty))
        } else {
            let (screen, output) = io::pipe()?;
            command.stdout(output.try_clone()?).stderr(output);
            let mut child = command.stdin(Stdio::piped()).spawn()?;
            let keyboard = child.stdin.take().context("it has no input")?;
            (child, Box::new(keyboard), Box::new(screen))
        };
        Ok(Self {
            process: Process(child),
            keyboard,
            screen,
            is_terminal,
            unread: Vec::new(),
        })
    }

    fn send(&mut self, keys: &str) -> Result<()> {
        Ok(self.keyboard.write_all(keys.as_bytes())?)
    }

    fn read_through(&mut self, end: &str) -> Result<String> {
        let (mut searched, mut piece) = (0, [0; 16 << 10]);
        loop {
            if let Some(at) = memchr::memmem::find(&self.unread[searched..], end.as_bytes()) {
                let rest = self.unread.split_off(searched + at + end.len());
                return Ok(String::from_utf8(std::mem::replace(
                    &mut self.unread,
                    rest,
                ))?);
            }
            searched = self.unread.len().saturating_sub(end.len());
            let count = self.screen.read(&mut piece)?;
            ensure!(
                count > 0,
                "it has gone: {:.600}",
                self.unread.escape_ascii().to_string()
            );
            self.unread.extend(&piece[..count]);
        }
    }

    /// All that is written before the next command can be given.
    fn answer(&mut self) -> Result<String> {
        let answer = if self.is_terminal {
            let answer = self.read_through(WHERE_IS_THE_CURSOR[0])?;
            self.send(WHERE_IS_THE_CURSOR[1])?;
            self.read_through("(moonstep) ")?;
            answer
        } else {
            self.send(MARKER[0])?;
            self.read_through(MARKER[1])?
        };
        let refusal = answer
            .lines()
            .rev()
            .take(3)
            .find(|line| line.starts_with("error:"));
        ensure!(refusal.is_none(), "{}", refusal.unwrap_or_default());
        Ok(answer)
    }

    fn ask(&mut self, line: &str) -> Result<String> {
        self.send(&format!("{line}\n"))?;
        self.answer()
    }

    fn pause(&mut self) -> Result<String> {
        let pid = Pid::from_child(&self.process.0);
        let (_waiting, answered) = mpsc::channel::<()>();
        kill_process(pid, Signal::INT)?;
        // On a busy machine the signal can come before `.continue` has been read, and is then ignored.
        thread::spawn(move || {
            while answered.recv_timeout(Duration::from_secs(2)) == Err(RecvTimeoutError::Timeout) {
                let _ = kill_process(pid, Signal::INT);
            }
        });
        self.answer()
    }

    fn add(&mut self, breakpoint: &Value) -> Result<String> {
        let part = |name| breakpoint[name].as_str();
        let line = || {
            format!(
                "{}:{}",
                part("file").unwrap_or_default(),
                breakpoint["line"]
            )
        };
        let place = part("function").map_or_else(line, str::to_owned);
        let condition = part("condition").map_or(String::new(), |test| format!(" if {test}"));
        let answer = self.ask(&match (part("watch"), part("logMessage")) {
            (Some(target), _) => format!(".watch {target}{condition}"),
            (_, Some(message)) => format!(".log {place} {message}"),
            _ => format!(".break {place}{condition}"),
        })?;
        let Some(hits) = part("hitCount") else {
            return Ok(answer);
        };
        let (_, number) = answer
            .rsplit_once("breakpoint ")
            .context("it has no number")?;
        self.ask(&format!(".hits {} {hits}", first_word(number).0))
    }
}

impl<'a> Prompt<'a> {
    pub fn new(place: Place<'a>, is_terminal: bool) -> Self {
        Self {
            place,
            is_terminal,
            session: None,
        }
    }
}

impl Interface for Prompt<'_> {
    fn perform(&mut self, verb: &str, rest: &str) -> Result<Option<String>> {
        let session = match (verb, &mut self.session) {
            ("restore" | "complete", _) if !self.is_terminal => return Ok(None),
            ("launch" | "restore", session) => {
                let session = session.insert(Session::start(self.place, rest, self.is_terminal)?);
                return session.answer().map(Some);
            }
            (_, Some(session)) => session,
            (_, None) => return Ok(None),
        };
        let answer = match verb {
            "run" | "sweep" | "compare" | "page" | "locations" => return Ok(None),
            "pause" => session.pause(),
            "break" => (breakpoints(rest, self.is_terminal)?.iter())
                .map(|it| session.add(it))
                .collect(),
            "clear" => session.ask(".delete all"),
            "frame" => {
                (session.ask(&format!(".frame {rest}"))).and_then(|_| session.ask(".locals"))
            }
            "set" => session.ask(rest),
            // Asking for the same one again would only show it.
            "journal" => {
                (session.ask(".journal off")).and_then(|_| session.ask(&format!(".journal {rest}")))
            }
            "report" => session.ask(".journal"),
            "leading" => session.ask(".journal last 5"),
            // Tab, and then Ctrl-C to clear the line.
            "complete" => (session.send(&format!("{rest}\t\x03"))).and_then(|()| session.answer()),
            _ => session.ask(&format!(".{verb} {rest}")),
        };
        answer.map(Some)
    }

    fn resume(&mut self) -> Result<()> {
        (self.session.as_mut()).map_or(Ok(()), |session| session.send(".continue\n"))
    }
}
