//! The limits of a run, under the adapter.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::client::Client;
use crate::steps::script;

/// It polls the clock after its stop, and then says that it has got that far.
const SCRIPT: &str = "local turns = 0
for _ = 1, 10000 do turns = turns + 1 end
print(turns)
while true do end";

const TIME_OUT: [&str; 2] = ["--timeout", "1"];
const LONGER: Duration = Duration::from_millis(1100);

fn wait_at_a_stop(client: &mut Client) {
    client.break_at("main.lua", &[1]);
    sleep(LONGER);
    client.go();
    assert_eq!(client.stop_at(), "breakpoint 1");
    sleep(LONGER);
    client.resume("continue");
}

#[test]
fn time_at_a_stop_does_not_count_for_a_launched_program() {
    let scratch = script(SCRIPT);
    let mut client = Client::start_with(&scratch, &TIME_OUT);
    client.initialize(json!({}));
    client.ask("launch", json!({"program": "main.lua"}));
    wait_at_a_stop(&mut client);
    assert_eq!(client.exit(), 1);
    assert_eq!(client.output("stdout"), "10000\n");
    assert!(client.output("stderr").contains("--timeout"));
}

#[test]
#[cfg(target_os = "linux")]
fn time_at_a_stop_does_not_count_for_an_attached_program() {
    let scratch = script(SCRIPT);
    let line = [&TIME_OUT[..], &["--listen", "0", "--wait", "main.lua"]].concat();
    let (mut program, port) = crate::client::Process::listening(&scratch, &line);
    let mut client = Client::connect(&scratch, port);
    client.initialize(json!({}));
    client.ask("attach", json!({"port": port}));
    wait_at_a_stop(&mut client);
    assert_eq!(program.read_line(), "10000");
    assert_eq!(program.code(), Some(1));
}

#[test]
fn the_adapter_s_sandbox_holds_for_its_programs() {
    let scratch = script("print(io.open, debug)");
    let mut client = Client::start_with(&scratch, &["--sandbox"]);
    client.initialize(json!({}));
    client.ask("launch", json!({"program": "main.lua"}));
    client.go();
    assert_eq!(client.exit(), 0);
    assert_eq!(client.output("stdout"), "nil\tnil\n");
}
