//! The base protocol: a `Content-Length` header, an empty line, and that many bytes of JSON.
//!
//! After a bad or oversized header the reader looks for the next `Content-Length`, and keeps nothing
//! on the way. JSON has no raw line break in a string, so a skipped body cannot pass for a frame.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use super::message::Message;
use crate::text::printable;

/// What every frame of a client on a port begins with, and no HTTP request can.
pub const LENGTH_HEADER: &[u8] = b"content-length:";

/// The most bytes of one message from a client: room for tens of thousands of breakpoints.
pub const MAX_REQUEST_BYTES: usize = 4 << 20;

/// The most bytes of one message from a debuggee, which may hold the whole of a source.
pub const MAX_ANSWER_BYTES: usize = 256 << 20;

/// The most bytes of all of a frame's headers.
const MAX_HEADER_BYTES: u64 = 1024;

/// The messages of a stream. They end when it does, or when it fails.
pub struct Messages<R> {
    input: BufReader<R>,
    limit: usize,
    /// Whether what comes next is the rest of a frame that has been complained of.
    is_lost: bool,
}

impl<R: Read> Messages<R> {
    /// Reads frames of at most `limit` bytes.
    pub fn new(input: R, limit: usize) -> Self {
        Self {
            input: BufReader::new(input),
            limit,
            is_lost: false,
        }
    }

    fn read(&mut self) -> io::Result<Message> {
        let has_length = self.skip_past_length_header()?;
        self.is_lost = true;
        if !has_length {
            return Ok(Message::Unusable("it has no Content-Length".to_owned()));
        }
        let mut headers = (&mut self.input).take(MAX_HEADER_BYTES);
        let mut line = Vec::new();
        headers.read_until(b'\n', &mut line)?;
        let text = line.trim_ascii();
        let length = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
        let Some(length) = length.filter(|&length: &usize| length <= self.limit) else {
            return Ok(Message::Unusable(format!(
                "its Content-Length is '{}', and not a number up to {}",
                printable(text),
                self.limit
            )));
        };
        // Other headers mean nothing here, and a body is not one.
        while !line.trim_ascii().is_empty() {
            line.clear();
            let is_body = headers.fill_buf()?.starts_with(b"{");
            if is_body || headers.read_until(b'\n', &mut line)? == 0 {
                let problem = "its headers do not end in an empty line";
                return Ok(Message::Unusable(problem.to_owned()));
            }
        }
        let mut body = vec![0; length];
        self.input.read_exact(&mut body)?;
        self.is_lost = false;
        Ok(Message::parse(&body))
    }

    /// Stops short, and says so, at the empty line that ends headers with no length among them.
    fn skip_past_length_header(&mut self) -> io::Result<bool> {
        let mut matched = 0;
        // The line ends since the last text, once there has been some.
        let mut line_ends = None;
        let mut bytes = (&mut self.input).bytes();
        while matched < LENGTH_HEADER.len() {
            let byte = bytes.next().ok_or(io::ErrorKind::UnexpectedEof)??;
            line_ends = match byte {
                b'\n' => line_ends.map(|count: usize| count + 1),
                _ if byte.is_ascii_whitespace() => line_ends,
                _ => Some(0),
            };
            if line_ends == Some(2) && !self.is_lost {
                return Ok(false);
            }
            // The header's first letter occurs in it only once.
            matched = match byte.to_ascii_lowercase() {
                byte if byte == LENGTH_HEADER[matched] => matched + 1,
                byte => usize::from(byte == LENGTH_HEADER[0]),
            };
        }
        Ok(true)
    }
}

impl<R: Read> Iterator for Messages<R> {
    type Item = Message;

    fn next(&mut self) -> Option<Message> {
        self.read().ok()
    }
}

/// Sends a message's JSON under its header: a short one in one write, and a long one with no copy.
pub fn write_frame(output: &mut BufWriter<impl Write>, json: &[u8]) -> io::Result<()> {
    write!(output, "Content-Length: {}\r\n\r\n", json.len())?;
    output.write_all(json)?;
    output.flush()
}
