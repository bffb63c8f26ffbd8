//! Recording a host's answers, and replaying them.

use std::io::{Seek, Write};

use moonstep_vm::host::{Capture, FileHandle, Host, HostLog, SystemHost};
use moonstep_vm::runner::{Options, Runner, Source};

/// Asks every kind of question of the world, in the folder `...`, and leaves the answers in `seen`.
const EXPLORER: &str = r#"
local lfs, system = require("lfs"), require("system.core")
local answers = {}
local function note(...)
  for _, value in ipairs({ ... }) do answers[#answers + 1] = tostring(value) end
end
note(lfs.chdir(...), lfs.currentdir(), lfs.mkdir("inner"), lfs.rmdir("inner"))
local file = assert(io.open("data", "a+"))
file:setvbuf("line")
file:write("return 12 0x1F\n", ("long line "):rep(3000), "\nrest")
note(lfs.lock(file, "w"), require("term.core").isatty(file), file:flush(), file:seek("set", 7))
note(file:read("n", "n", "L", "l", 0, 2, "a"))
note(file:close(), lfs.touch("data", -5, 7), lfs.link("data", "link", true))
for name, value in pairs(lfs.symlinkattributes("link")) do note(name, value) end
for name in lfs.dir(".") do note(name) end
note(os.rename("link", "other"), os.remove("other"), select(2, io.open("absent")))
note(select(2, loadfile("data")), select(2, loadfile("absent")))
note(select(2, os.execute("echo ran >> commands; kill -9 $$")))
local child = io.popen("echo ran >> commands; echo $$; exit 3")
note(child:read("a"), select(2, child:close()))
local name = os.tmpname()
note(name, os.remove(name), io.tmpfile():write("x"):seek(), os.getenv("PATH"), io.read("a"))
note(os.time(), os.clock(), os.date("%c %Z"), system.gettime(), system.monotime(), system.sleep(1e-4))
print("printed")
collectgarbage()
seen = table.concat(answers, " ")
"#;

fn run(runner: &mut Runner, code: &str, arguments: &[&[u8]]) {
    let source = Source::Text {
        name: b"=test",
        text: code.as_bytes(),
    };
    runner.run(source, arguments).unwrap();
}

fn seen(runner: &mut Runner) -> Vec<u8> {
    let context = runner.idle_context().unwrap();
    let seen = context.field(context.globals(), "seen");
    seen.as_string().unwrap().bytes().to_vec()
}

fn captured(log: &HostLog) -> (impl Host + use<>, Capture) {
    let output = Capture::new();
    (log.record(SystemHost::new().with_stdout(&output)), output)
}

fn say(host: &mut impl Host, text: &str) -> bool {
    host.write(FileHandle::STDOUT, text.as_bytes()).is_ok()
}

#[test]
fn a_replay_gets_the_same_answers_and_touches_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(b"typed").unwrap();
    input.rewind().unwrap();
    let (log, output) = (HostLog::new(), Capture::new());
    let host = SystemHost::new().with_stdin(input).with_stdout(&output);
    let mut runner = Runner::new(Box::new(log.record(host)), Options::default()).unwrap();
    let arguments = [folder.path().as_os_str().as_encoded_bytes()];

    let (checkpoint, start) = (runner.checkpoint().unwrap(), log.cursor());
    run(&mut runner, EXPLORER, &arguments);
    let (first, end) = (seen(&mut runner), log.cursor());
    assert!(String::from_utf8_lossy(&first).contains(" 12 31 \n long line "));
    std::fs::remove_file(folder.path().join("data")).unwrap();

    for _ in 0..2 {
        runner.restore(&checkpoint);
        log.seek(start);
        assert!(log.is_replaying());
        run(&mut runner, EXPLORER, &arguments);
        assert_eq!((log.departure(), log.cursor()), (None, end));
        assert_eq!(seen(&mut runner), first);
    }
    let commands = std::fs::read(folder.path().join("commands")).unwrap();
    assert_eq!(commands, b"ran\nran\n");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    run(&mut runner, "print('live again')", &[]);
    assert_eq!(output.take(), b"printed\nlive again\n");
}

#[test]
fn a_departure_is_named_and_nothing_after_it_reaches_the_world() {
    type Replay = fn(&mut dyn Host, &HostLog);
    let cases: [(Replay, &str); 4] = [
        (
            |host, _| _ = host.time(),
            "called `time` where the run called `write`",
        ),
        (
            |host, _| _ = host.write(FileHandle::STDOUT, b"two"),
            "called `write` with other arguments than the run",
        ),
        (
            |host, log| {
                log.set_sealed(true);
                host.write(FileHandle::STDOUT, b"one").unwrap();
                host.execute(b"echo again").unwrap_err();
                log.set_sealed(false);
            },
            "called `execute` after the run's last call",
        ),
        (
            |_, log| log.expect(log.end()),
            "made other calls than the run",
        ),
    ];
    let log = HostLog::new();
    let (mut host, output) = captured(&log);
    let start = log.cursor();
    assert!(say(&mut host, "one"));
    for (replay, message) in cases {
        log.seek(start);
        assert_eq!(log.departure(), None);
        replay(&mut host, &log);
        assert!(!say(&mut host, "one") && !say(&mut host, "more"));
        let departure = log.departure().unwrap().to_string();
        assert_eq!(departure, format!("the replay {message}"));
        assert!(host.take_wake() && !host.take_wake());
    }
    assert_eq!(output.take(), b"one");
}

#[test]
fn calls_made_aside_are_real_and_leave_no_record() {
    let log = HostLog::new();
    let (mut host, output) = captured(&log);
    let start = log.cursor();
    for _ in 0..2 {
        log.seek(start);
        say(&mut host, "a");
        let aside = log.aside();
        say(&mut host, "-");
        drop(aside);
        say(&mut host, "b");
    }
    assert_eq!(log.departure(), None);
    assert_eq!(output.take(), b"a-b-");
}

#[test]
fn writes_take_two_bytes_and_the_oldest_can_be_dropped() {
    let log = HostLog::new();
    let (mut host, output) = captured(&log);
    let text = |number: usize| format!("line {number}\n");
    let mut cursors = Vec::new();
    for number in 0..100_000 {
        cursors.push(log.cursor());
        say(&mut host, &text(number));
    }
    output.take();
    assert!((200_000..300_000).contains(&log.size()));

    // What the replay has yet to reach stays.
    log.seek(cursors[70_000]);
    log.drop_before(log.end());
    assert!((60_000..150_000).contains(&log.size()));
    assert!((70_000..100_001).all(|number| say(&mut host, &text(number))));
    assert_eq!(output.take(), b"line 100000\n");
}

#[test]
fn waiting_for_the_time_to_change_takes_no_room() {
    let log = HostLog::new();
    let (mut host, _) = captured(&log);
    let (start, size) = (log.cursor(), log.size());
    let mut wait = || {
        let first = host.time();
        (0..).find(|_| host.time() != first)
    };
    let readings = wait();
    assert!(log.size() < size + 100);
    log.seek(start);
    assert!(log.is_replaying());
    assert_eq!(wait(), readings);
    assert_eq!((log.departure(), log.cursor()), (None, log.end()));
}
