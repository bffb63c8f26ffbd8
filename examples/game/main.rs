//! A game loop that is scripted in Lua, and that an editor can attach to.
//!
//! ```sh
//! cargo run --example game          # plays
//! cargo run --example game -- 4711  # waits for an editor at this port first
//! ```

mod game;

use std::error::Error;
use std::io::Write;
use std::time::Duration;

use game::{FRAME_SECONDS, Game};
use moonstep_vm::Lua;

fn main() -> Result<(), Box<dyn Error>> {
    let lua = Lua::new();
    let port = std::env::args().nth(1).map(|port| port.parse());
    let listen = |port| moonstep_debugger::dap::listen(&lua, port);
    let listener = port.transpose()?.map(listen).transpose()?;
    if let Some(listener) = &listener {
        eprintln!("waiting for an editor on {}", listener.address());
        listener.wait_for_editor();
    }

    let game = Game::load(&lua)?;
    let mut screen = std::io::stdout();
    while game.advance()? {
        write!(screen, "\r{}", game.picture()?)?;
        screen.flush()?;
        std::thread::sleep(Duration::from_secs_f64(FRAME_SECONDS));
    }
    Ok(writeln!(screen)?)
}
