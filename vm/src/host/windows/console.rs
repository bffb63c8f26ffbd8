//! A console, which speaks UTF-16 whatever its code page, to a script that speaks UTF-8.

#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::fs::File;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::sync::{Arc, Mutex};
use std::{io, mem, ptr};

use windows_sys::Win32::Foundation::ERROR_OPERATION_ABORTED;
use windows_sys::Win32::System::Console::{
    CONSOLE_READCONSOLE_CONTROL, ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, INPUT_RECORD,
    INPUT_RECORD_0, KEY_EVENT, KEY_EVENT_RECORD, ReadConsoleW, SetConsoleMode, WriteConsoleInputW,
    WriteConsoleW,
};

use super::check;
use super::wait::{Wakes, cancellable_by};
use crate::host::wait::Patience;
use crate::host::{HostError, lock};

/// The most units in one call, which old consoles limit.
const MOST_UNITS: usize = 4096;
/// Ctrl-Z, which at the start of a line ends the input.
const END: char = '\x1a';
/// A control character that has no use of its own, and here makes a read return.
const RELEASE: u8 = 0x1e;

/// What has been typed, and was more than a read asked for.
static TYPED: Mutex<VecDeque<u8>> = Mutex::new(VecDeque::new());
/// The start of a character whose end has yet to be written.
static UNFINISHED: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Its settings, if it is a console.
pub fn mode(console: BorrowedHandle) -> Option<u32> {
    let mut mode = 0;
    // SAFETY: the handle is open, and the pointer is to a local.
    check(unsafe { GetConsoleMode(console.as_raw_handle(), &mut mode) }).ok()?;
    Some(mode)
}

pub fn read(
    console: BorrowedHandle,
    into: &mut [u8],
    patience: Patience,
) -> Result<usize, HostError> {
    let mut typed = lock(&TYPED);
    if typed.is_empty() {
        // A read that is cancelled as others are goes on inside the console, and takes the next line.
        let (keyboard, mut has_pressed) = (Arc::new(console.try_clone_to_owned()?), false);
        let cancel = move || {
            if !mem::replace(&mut has_pressed, true) && press_release_key(&*keyboard).is_err() {
                // A console that a script has opened to read has no right to be typed on.
                let writable = File::options().read(true).write(true).open("CONIN$");
                let _ = writable.and_then(|keyboard| press_release_key(&keyboard));
            }
        };
        let line = cancellable_by(patience, Wakes::Heeded, || read_line(console), cancel)?;
        typed.extend(line.bytes());
    }
    Ok(io::Read::read(&mut *typed, into)?)
}

/// A line, or what has been typed of it when the read is released. It is empty at the end.
fn read_line(console: BorrowedHandle) -> io::Result<String> {
    let (mut units, mut count) = ([0_u16; MOST_UNITS], 0);
    let (console, room) = (console.as_raw_handle(), units.as_mut_ptr().cast());
    let control = CONSOLE_READCONSOLE_CONTROL {
        nLength: size_of::<CONSOLE_READCONSOLE_CONTROL>() as u32,
        dwCtrlWakeupMask: 1 << RELEASE,
        ..Default::default()
    };
    // SAFETY: the handle is open, and the room is for as many units as are asked for.
    check(unsafe { ReadConsoleW(console, room, MOST_UNITS as u32, &mut count, &control) })?;
    let line = String::from_utf16_lossy(&units[..count as usize]).replace(char::from(RELEASE), "");
    match line.chars().next() {
        // Ctrl-C also ends a read with nothing.
        None => Err(io::Error::from_raw_os_error(ERROR_OPERATION_ABORTED as i32)),
        Some(END) => Ok(String::new()),
        Some(_) => Ok(line),
    }
}

fn press_release_key(keyboard: &impl AsRawHandle) -> io::Result<()> {
    let mut key = KEY_EVENT_RECORD {
        bKeyDown: 1,
        wRepeatCount: 1,
        ..Default::default()
    };
    key.uChar.UnicodeChar = RELEASE.into();
    let record = INPUT_RECORD {
        EventType: KEY_EVENT as u16,
        Event: INPUT_RECORD_0 { KeyEvent: key },
    };
    // SAFETY: the handle is open, and there is the one record.
    check(unsafe { WriteConsoleInputW(keyboard.as_raw_handle(), &record, 1, &mut 0) })
}

pub fn write_all(console: BorrowedHandle, mode: u32, bytes: &[u8]) -> io::Result<()> {
    let console = console.as_raw_handle();
    if mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING == 0 && bytes.contains(&0x1b) {
        // SAFETY: the handle is open. A console that is too old for colours only refuses.
        unsafe { SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) };
    }
    let mut unfinished = lock(&UNFINISHED);
    let mut text = [&unfinished, bytes].concat();
    let tail = text.utf8_chunks().last().map_or(&[][..], |it| it.invalid());
    let is_cut = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    *unfinished = text.split_off(text.len() - if is_cut { tail.len() } else { 0 });

    let text = String::from_utf8_lossy(&text);
    let mut rest = &*text;
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(MOST_UNITS));
        let units: Vec<u16> = piece.encode_utf16().collect();
        let (start, count) = (units.as_ptr(), units.len() as u32);
        // SAFETY: the handle is open, and the start and the count are those of one vector.
        check(unsafe { WriteConsoleW(console, start, count, &mut 0, ptr::null()) })?;
    }
    Ok(())
}
