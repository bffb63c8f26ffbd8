//! Makes the calls on the book's page, and compares the answers with those that it shows.

use serde_json::Value;

use crate::client::Client;
use crate::support::Scratch;
use crate::{Expect, STOCKROOM};

const PAGE: &str = include_str!("../../book/src/agents.md");

fn project() -> Scratch {
    Scratch::new().with("examples/stockroom.lua", STOCKROOM)
}

fn blocks(language: &str) -> impl Iterator<Item = &str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_walk_through_for_a_person_is_true() {
    let [block] = blocks("console").collect::<Vec<_>>()[..] else {
        panic!("the page has one command");
    };
    let block = block.replace("\\\n", "");
    let (command, shown) = block.split_once('\n').unwrap();
    let scratch = project();
    let mut outcome = scratch.shell(&command.replace("$ moonstep", "\"$0\""));
    // Only the run's id differs from one time to the next.
    let id = |text: &str| {
        text.split_once("journal/")
            .unwrap()
            .1
            .split_once('.')
            .unwrap()
            .0
            .to_owned()
    };
    outcome.stdout = outcome.stdout.replace(&id(&outcome.stdout), &id(shown));
    outcome.prints(shown);
}

#[test]
fn the_walk_through_for_an_agent_is_true() {
    let mut client = Client::start(project(), &[]);
    let mut blocks = blocks("json").map(|block| block.parse::<Value>().unwrap());
    let mut calls = 0;
    while let Some(call) = blocks.find(|block| block.get("arguments").is_some()) {
        let answer = client.call(call["name"].as_str().unwrap(), call["arguments"].clone());
        answer.has(blocks.next().expect("an answer follows each call"));
        calls += 1;
    }
    assert_eq!(calls, 4);
}
