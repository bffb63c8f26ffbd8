//! The sessions that the book shows.

use crate::support::Scratch;

/// The commands and the output of each session that a page shows. A block that starts at the
/// prompt goes on with the session before it.
fn sessions_of(page: &str) -> impl Iterator<Item = (&str, String, String)> {
    let blocks = page.split("```text\n$ moonstep debug ").skip(1);
    blocks.map(|block| {
        let (arguments, rest) = block.split_once('\n').unwrap();
        let (mut commands, mut output) = (String::new(), String::new());
        let mut parts = rest.split("```");
        let first = parts.next().unwrap();
        let later = parts.filter_map(|part| part.strip_prefix("text\n"));
        let later = later.filter(|part| part.starts_with("(moonstep) "));
        for line in (first.to_owned() + &later.collect::<String>()).split_inclusive('\n') {
            match line.strip_prefix("(moonstep) ") {
                Some(command) => commands += command,
                None => output += line,
            }
        }
        (arguments, commands, output)
    })
}

#[test]
fn the_books_sessions_are_true() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut count = 0;
    for entry in std::fs::read_dir(root.join("book/src")).unwrap() {
        let page = std::fs::read(entry.unwrap().path()).unwrap();
        for (arguments, commands, output) in sessions_of(&String::from_utf8_lossy(&page)) {
            let scratch = Scratch::new().with("commands", commands);
            let script = arguments.split(' ').find(|word| word.ends_with(".lua"));
            let script = script.expect("a session names its script");
            let outcome = scratch
                .with(script, std::fs::read(root.join(script)).unwrap())
                .shell(&format!("\"$0\" debug {arguments} <commands 2>&1"));
            assert_eq!(outcome.stdout, output);
            count += 1;
        }
    }
    assert!(count >= 2);
}
