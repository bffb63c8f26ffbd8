//! A client of the real binary. It waits for messages, and never for a time.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::schema;
use crate::support::Scratch;

/// Only a session that has hung waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A process that is ended when its test is.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().expect("the binary starts"))
    }

    /// Starts the binary with arguments that make it listen, and gives the port that it names.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub fn listening(scratch: &Scratch, arguments: &[&str]) -> (Self, u16) {
        let mut command = scratch.command(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Self::start(command.stderr(Stdio::piped()));
        let line = line_of(process.0.stderr.as_mut().unwrap());
        let port = line.strip_prefix("moonstep: listening on 127.0.0.1:");
        let port = port.expect(&line).parse().unwrap();
        (process, port)
    }

    pub fn read_line(&mut self) -> String {
        line_of(self.0.stdout.as_mut().unwrap())
    }

    pub fn write_line(&mut self, line: &str) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn code(&mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Reads no further than the line's end.
pub fn line_of(input: impl Read) -> String {
    let mut line = String::new();
    let mut input = BufReader::with_capacity(1, input);
    input.read_line(&mut line).unwrap();
    line.trim_end().to_owned()
}

pub struct Client {
    pub adapter: Option<Process>,
    socket: Option<TcpStream>,
    folder: PathBuf,
    output: Option<Box<dyn Write>>,
    input: Receiver<Result<Value, String>>,
    sent: i64,
    received: i64,
    /// What has come and has not been asked for, but for output.
    pub unclaimed: VecDeque<Value>,
    /// The output so far, as runs of one category.
    pub printed: Vec<(String, String)>,
    pub output_events: usize,
    /// The thread of the last stop.
    pub thread: Value,
}

/// Reads one frame, and allows nothing between frames.
fn read_frame(input: &mut impl BufRead) -> Option<Result<Value, String>> {
    let mut header = String::new();
    input.read_line(&mut header).ok().filter(|&size| size > 0)?;
    let length = header.strip_prefix("Content-Length: ");
    let Some(length) = length.and_then(|rest| rest.strip_suffix("\r\n")?.parse::<usize>().ok())
    else {
        return Some(Err(format!("not a header: {header:?}")));
    };
    let mut rest = vec![0; length + 2];
    input.read_exact(&mut rest).ok()?;
    let json = rest.strip_prefix(b"\r\n").unwrap_or_default();
    Some(serde_json::from_slice(json).map_err(|error| error.to_string()))
}

impl Client {
    /// Starts `moonstep dap` in the scratch directory, and says nothing yet.
    pub fn start(scratch: &Scratch) -> Self {
        Self::start_with(scratch, &[])
    }

    pub fn start_with(scratch: &Scratch, options: &[&str]) -> Self {
        Self::start_as(scratch, &mut scratch.command(&[&["dap"], options].concat()))
    }

    pub fn start_as(scratch: &Scratch, command: &mut Command) -> Self {
        let mut adapter = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (input, output) = (adapter.0.stdout.take(), adapter.0.stdin.take());
        let mut client = Self::new(scratch, input.unwrap(), output.unwrap());
        client.adapter = Some(adapter);
        client
    }

    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub fn connect(scratch: &Scratch, port: u16) -> Self {
        let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        socket.set_nodelay(true).unwrap();
        let copy = || socket.try_clone().unwrap();
        let mut client = Self::new(scratch, copy(), copy());
        client.socket = Some(socket);
        client
    }

    fn new(
        scratch: &Scratch,
        input: impl Read + Send + 'static,
        output: impl Write + 'static,
    ) -> Self {
        let (sender, receiver) = sync_channel(4);
        std::thread::spawn(move || {
            let mut input = BufReader::new(input);
            while read_frame(&mut input).is_some_and(|frame| sender.send(frame).is_ok()) {}
        });
        Self {
            adapter: None,
            socket: None,
            folder: scratch.path().canonicalize().unwrap(),
            output: Some(Box::new(output)),
            input: receiver,
            sent: 0,
            received: 0,
            unclaimed: VecDeque::new(),
            printed: Vec::new(),
            output_events: 0,
            thread: json!(1),
        }
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.output.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_frame(&mut self, json: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{json}", json.len()).as_bytes());
    }

    pub fn send_message(&mut self, mut message: Value) -> i64 {
        self.sent += 1;
        message["seq"] = self.sent.into();
        self.send_frame(&message.to_string());
        self.sent
    }

    /// Sends a request, with no `arguments` at all if they are null.
    pub fn send(&mut self, command: &str, arguments: Value) -> i64 {
        let mut request = json!({"type": "request", "command": command});
        if !arguments.is_null() {
            request["arguments"] = arguments;
        }
        self.send_message(request)
    }

    /// Closes the connection, with no `disconnect`.
    pub fn hang_up(&mut self) {
        self.output = None;
        if let Some(socket) = &self.socket {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }

    /// Takes one message in, and says whether there was one.
    #[track_caller]
    pub fn receive(&mut self) -> bool {
        let message = match self.input.recv_timeout(PATIENCE) {
            Ok(message) => message.unwrap(),
            Err(RecvTimeoutError::Disconnected) => return false,
            Err(RecvTimeoutError::Timeout) => panic!("hung after {:?}", self.unclaimed),
        };
        schema::check(&message);
        self.received += 1;
        assert_eq!(message["seq"], self.received);
        if message["event"] != "output" {
            self.unclaimed.push_back(message);
            return true;
        }
        let [category, text] = ["category", "output"].map(|key| text(&message["body"][key]));
        self.output_events += 1;
        match self.printed.last_mut() {
            Some((last, run)) if *last == category => *run += &text,
            _ => self.printed.push((category, text)),
        }
        true
    }

    #[track_caller]
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(position) = self.unclaimed.iter().position(&is_wanted) {
                return self.unclaimed.remove(position).unwrap();
            }
            let is_open = self.receive();
            assert!(is_open, "closed: {:?} {:?}", self.unclaimed, self.printed);
        }
    }

    #[track_caller]
    pub fn response(&mut self, sequence: i64) -> Value {
        self.wait_for(|message| message["request_seq"] == sequence)
    }

    /// The body of the next such event. The program's end fails a wait for a stop.
    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        let ends = |message: &Value| name == "stopped" && message["event"] == "terminated";
        let mut event = self.wait_for(|message| message["event"] == name || ends(message));
        assert_eq!(event["event"], name, "{:?}", self.printed);
        event["body"].take()
    }

    /// The body of the response to a request that must succeed.
    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let sequence = self.send(command, arguments);
        let mut response = self.response(sequence);
        assert_eq!(response["success"], true, "{response}");
        assert_eq!(response["command"], command);
        response["body"].take()
    }

    /// The message of the response to a request that must fail.
    #[track_caller]
    pub fn refusal(&mut self, command: &str, arguments: Value) -> String {
        let sequence = self.send(command, arguments);
        let response = self.response(sequence);
        assert_eq!(response["success"], false, "{response}");
        assert_eq!(response["command"], command);
        text(&response["message"])
    }

    /// All the output of a category so far.
    pub fn output(&self, category: &str) -> String {
        let runs = self.printed.iter().filter(|run| run.0 == category);
        runs.map(|run| &*run.1).collect()
    }

    #[track_caller]
    pub fn wait_for_output(&mut self, category: &str, wanted: &str) {
        while !self.output(category).contains(wanted) {
            assert!(self.receive(), "no {wanted:?} in {:?}", self.printed);
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.hang_up();
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    let text = value.as_str();
    text.unwrap_or_else(|| panic!("{value} is no text")).into()
}

/// One field of each item of a list.
#[track_caller]
pub fn each(list: &Value, key: &str) -> Value {
    let items = list.as_array().expect("a list").iter();
    items.map(|item| item[key].clone()).collect()
}
