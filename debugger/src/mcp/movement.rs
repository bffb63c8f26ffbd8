//! The moves that a call can ask for, as the debugger knows them.

use serde::{Deserialize, Serialize};

use super::actions::Motion;
use crate::{Back, Error, Move, Resume, Stopped, Travel};

#[derive(Serialize, Deserialize)]
pub struct Movement {
    pub motion: Motion,
    pub frame: Option<usize>,
    /// The position of `goto`, or the expression of `why`.
    pub operand: String,
}

pub enum Course {
    Forward(Move),
    Travel(Travel),
}

impl Movement {
    pub fn course(self, innermost: usize) -> Result<Course, Error> {
        let frame = self.frame.unwrap_or(innermost);
        let back = |back| Course::Travel(Travel::Back(back));
        Ok(match self.motion {
            Motion::Continue => Course::Forward(Move::Continue),
            Motion::Step => Course::Forward(Move::Into),
            Motion::Next => Course::Forward(Move::Over),
            Motion::Out => Course::Forward(Move::Out { frame }),
            Motion::Back => back(Back::Over),
            Motion::ReverseStep => back(Back::Into),
            Motion::ReverseOut => back(Back::Out { frame }),
            Motion::ReverseContinue => back(Back::Continue),
            Motion::Goto => Course::Travel(Travel::Goto(self.operand.parse()?)),
            Motion::Why => Course::Travel(Travel::Why {
                frame,
                expression: self.operand,
            }),
        })
    }

    pub fn start(self, program: &mut Stopped) -> Result<Resume, Error> {
        self.frame.map(|frame| program.frame(frame)).transpose()?;
        match self.course(program.innermost_lua_frame())? {
            Course::Forward(kind) => Ok(Resume::Move(kind)),
            Course::Travel(travel) => program.travel(travel),
        }
    }
}
