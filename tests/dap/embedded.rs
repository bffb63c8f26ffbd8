//! Attaching to the scripts of a host program: the game of `examples/`, played a frame at a time.

#![cfg(target_os = "linux")]

#[path = "../../examples/game/game.rs"]
mod game;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use moonstep_debugger::dap::listen;
use moonstep_vm::{ErrorKind, Lua};
use serde_json::json;

use self::game::{Game, SCRIPT};
use crate::client::{Client, PATIENCE};
use crate::support::Scratch;

enum Order {
    Frame,
    Run(&'static str),
    CloseThePort,
}

/// A host that does nothing until it is told to.
struct Host {
    orders: Sender<Order>,
    outcomes: Receiver<Result<String, ErrorKind>>,
    port: u16,
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// It loads the game only once an editor is ready, and then serves that only within frames.
    Waiting,
    /// It loads the game before it listens, and polls while it is idle.
    Polling,
}

impl Host {
    fn start(manner: Manner) -> Self {
        let ((orders, inbox), (outbox, outcomes)) = (channel(), channel());
        let (announce, port) = channel();
        thread::spawn(move || {
            let lua = Lua::new();
            let early = (manner == Manner::Polling).then(|| Game::load(&lua).unwrap());
            let listener = listen(&lua, 0).unwrap();
            announce.send(listener.address().port()).unwrap();
            let game = early.unwrap_or_else(|| {
                listener.wait_for_editor();
                Game::load(&lua).unwrap()
            });
            let mut listener = Some(listener);
            loop {
                let outcome = match inbox.recv_timeout(Duration::from_millis(1)) {
                    Ok(Order::Frame) => game.advance().and_then(|_| game.picture()),
                    Ok(Order::Run(code)) => lua.load(code).eval(),
                    Ok(Order::CloseThePort) => Ok(listener.take().unwrap().address().to_string()),
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(_) => {
                        let polling = listener.iter().filter(|_| manner == Manner::Polling);
                        polling.for_each(|listener| listener.poll());
                        continue;
                    }
                };
                let _ = outbox.send(outcome.map_err(|error| error.kind()));
            }
        });
        Self {
            orders,
            outcomes,
            port: port.recv().unwrap(),
        }
    }

    fn attach(&self) -> Client {
        let mut client = Client::connect(&Scratch::new(), self.port);
        client.initialize(json!({}));
        client.ask("attach", json!({"port": self.port}));
        client
    }

    fn order(&self, order: Order) {
        self.orders.send(order).unwrap();
    }

    fn outcome(&self) -> Result<String, ErrorKind> {
        self.outcomes.recv_timeout(PATIENCE).unwrap()
    }

    /// Plays a frame, and gives the ball's place after it.
    fn play(&self) -> usize {
        self.order(Order::Frame);
        self.place()
    }

    fn place(&self) -> usize {
        self.outcome().unwrap().find('o').unwrap() - 1
    }
}

#[test]
fn an_editor_stops_the_game_reads_a_variable_and_changes_it() {
    let host = Host::start(Manner::Waiting);
    let mut client = host.attach();
    client.break_at(SCRIPT, &[2, 6]);
    client.go();
    assert_eq!(client.stop_at(), "breakpoint 2");
    client.resume("continue");

    host.order(Order::Frame);
    assert_eq!(client.stop_at(), "breakpoint 6");
    assert_eq!(client.watch("distance"), "2.0");
    assert_eq!(client.evaluate("repl", "ball.speed")["result"], "64.0");
    client.evaluate("repl", "distance = 10");
    client.resume("continue");
    assert_eq!(host.place(), 10);

    // A step off the end of one frame arrives in the next.
    host.order(Order::Frame);
    assert_eq!(client.stop_at(), "breakpoint 6");
    client.resume("next");
    assert_eq!(client.stop_at(), "step 10");
    client.resume("next");
    assert_eq!(host.place(), 12);
    host.order(Order::Frame);
    assert_eq!(client.stop_at(), "step 5");
    client.ask("disconnect", json!({}));
    assert_eq!((host.place(), host.play()), (14, 16));
}

#[test]
fn what_is_asked_between_frames_is_done_before_the_next_one() {
    let host = Host::start(Manner::Waiting);
    let mut client = host.attach();
    client.go();
    assert_eq!(host.play(), 2);
    let breakpoints = json!({"source": {"path": SCRIPT}, "breakpoints": [{"line": 5}]});
    let request = client.send("setBreakpoints", breakpoints);
    // This is answered without the host's help, and only after the other has been queued.
    client.ask("threads", json!({}));
    host.order(Order::Frame);
    assert_eq!(
        client.response(request)["body"]["breakpoints"][0]["verified"],
        true
    );
    assert_eq!(client.stop_at(), "breakpoint 5");
}

#[test]
fn a_host_that_polls_serves_an_editor_while_it_is_idle() {
    let host = Host::start(Manner::Polling);
    let mut client = host.attach();
    assert_eq!(client.break_at(SCRIPT, &[7])[0]["verified"], true);
    client.go();
    client.ask("pause", json!({"threadId": 1}));
    client.ask("loadedSources", json!({}));
    host.order(Order::Frame);
    assert_eq!(client.stop_at(), "pause 5");
    client.resume("continue");
    assert_eq!(host.place(), 2);

    host.order(Order::Run("\nerror('no')"));
    assert_eq!(client.stop_at(), "exception 2");
    client.resume("continue");
    assert_eq!(host.outcome(), Err(ErrorKind::Runtime));
}

#[test]
fn ending_the_program_fails_one_call_and_spares_the_host() {
    let host = Host::start(Manner::Polling);
    let mut client = host.attach();
    client.break_at(SCRIPT, &[5]);
    client.go();
    host.order(Order::Run("while true do end"));
    client.ask("terminate", json!({}));
    assert_eq!(host.outcome(), Err(ErrorKind::Abandoned));
    assert_eq!(host.play(), 2);

    let mut client = host.attach();
    client.break_at(SCRIPT, &[6]);
    client.go();
    host.order(Order::Frame);
    assert_eq!(client.stop_at(), "breakpoint 6");
}

#[test]
fn dropping_the_listener_ends_the_session_and_frees_the_port() {
    let host = Host::start(Manner::Polling);
    let mut client = host.attach();
    client.break_at(SCRIPT, &[5]);
    client.go();
    host.order(Order::CloseThePort);
    client.event("terminated");
    client.hang_up();
    host.outcome().unwrap();
    assert_eq!(host.play(), 2);
    TcpListener::bind((Ipv4Addr::LOCALHOST, host.port)).unwrap();
}
