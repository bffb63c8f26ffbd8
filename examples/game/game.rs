//! The game's engine: it owns a ball, and lets `bounce.lua` say how that moves.

use std::path::Path;

use moonstep_vm::{AnyUserData, Function, Lua, Result, UserData, UserDataFields, UserDataMethods};

pub const FRAME_SECONDS: f64 = 1.0 / 32.0;
pub const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/game/bounce.lua");
const WIDTH: usize = 40;

struct Ball {
    x: f64,
    speed: f64,
}

impl UserData for Ball {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("x", |_, ball| Ok(ball.x));
        fields.add_field_method_get("speed", |_, ball| Ok(ball.speed));
        fields.add_field_method_set("speed", |_, ball, speed| {
            ball.speed = speed;
            Ok(())
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        // It says whether the ball has hit a wall.
        methods.add_method_mut("roll", |_, ball, distance: f64| {
            let goal = ball.x + distance;
            ball.x = goal.clamp(0.0, WIDTH as f64);
            Ok(ball.x != goal)
        });
    }
}

pub struct Game {
    ball: AnyUserData,
    update: Function,
}

impl Game {
    pub fn load(lua: &Lua) -> Result<Self> {
        Ok(Self {
            ball: lua.create_userdata(Ball {
                x: 0.0,
                speed: 64.0,
            })?,
            update: lua.load(Path::new(SCRIPT)).call(())?,
        })
    }

    /// Plays one frame, and says whether the game goes on.
    pub fn advance(&self) -> Result<bool> {
        self.update.call((&self.ball, FRAME_SECONDS))
    }

    pub fn picture(&self) -> Result<String> {
        let left = self.ball.borrow::<Ball>()?.x as usize;
        let right = WIDTH - left;
        Ok(format!("|{:left$}o{:right$}|", "", ""))
    }
}
