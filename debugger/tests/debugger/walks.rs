//! Generated programs are walked forward, back and forward again, and each moment looks the same
//! every time.

use std::collections::BTreeMap;

use fastrand::Rng;
use moonstep_debugger::{
    Back, Catch, Code, Debugger, Error, Frontend, Move, Position, Reason, Request, Resume, Stop,
    Stopped, Target, Travel,
};

use crate::generated::{WATCHED, pick, program, request};
use crate::harness::{in_steps, launch, locals, new_state, run_to_end};

/// Statements whose results differ from run to run, or depend on the collector.
const WORLDLY: &[&str] = &[
    "local now = os.clock() + os.time() shared.time = now",
    "local f = assert(io.open(PATH, 'a+'))\nf:write(made, '\\n')\n@f:seek('set')\nshared.text = f:read('a')\nf:close()",
    "io.tmpfile():write('left to the collector')",
    "shared.weak = setmetatable({mortal(), [mortal()] = 1}, {__mode = 'kv'})\n@print(next(shared.weak))",
    "load('local n = ...\\nn = n + math.random(9)\\ntotal = n')(made)",
    "local text = ('ab'):gsub('.', function(c)\n@return c .. c\nend)",
    "print(select('#', (function() return table.unpack({}, 1, 40) end)()))",
    "require('moonstep').breakpoint()",
];
/// Each changes the program, or tries to.
const CHANGES: &[&str] = &[
    "made = made + 10",
    "total = os.clock()",
    "shared.count = math.random(1000)",
    "mortal()",
    "collectgarbage()",
    "shared.made = load('return {}')() error('half done')",
    "while true do made = made end",
];
const LOOKED_AT: &str = "{made, total, shared, shared.weak, shared.time, shared.text}";

/// `MOONSTEP_WALKS=0..5000` takes other seeds.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let wanted = std::env::var("MOONSTEP_WALKS").ok();
    let range = wanted.as_deref().and_then(|range| range.split_once(".."));
    range.map_or(0..count, |(from, to)| {
        from.parse().unwrap()..to.parse().unwrap()
    })
}

/// What to do at a stop, which has been checked against the earlier ones.
trait Guide {
    fn next(&mut self, stop: &Stop, program: &mut Stopped, random: &mut Rng) -> Resume;

    /// Where to go from the end, if anywhere.
    fn leave_end(&mut self) -> Option<Travel>;
}

struct Walker<G> {
    guide: G,
    random: Rng,
    seen: BTreeMap<Position, String>,
    makes_changes: bool,
    revisits: usize,
}

fn view(stop: &Stop, program: &mut Stopped) -> String {
    let frames = program.frames(0..6).into_iter().map(|frame| {
        let variables = frame
            .location
            .is_some()
            .then(|| locals(program, frame.number));
        format!("{} {variables:?}", frame.description)
    });
    let frames: Vec<_> = frames.collect();
    let values = program.inspect_fully(stop.frame, LOOKED_AT.as_bytes());
    format!(
        "{} {frames:#?} {:?}",
        stop.coroutine,
        values.map(|it| it.value)
    )
}

impl<G: Guide> Frontend for Walker<G> {
    fn stopped(&mut self, stop: &Stop, program: &mut Stopped) -> Resume {
        assert!(
            !matches!(stop.reason, Reason::Stayed(Error::Diverged(_))),
            "{stop:?}"
        );
        println!(
            "{} {} ({})",
            stop.position,
            stop.location,
            stop.explanation()
        );
        program.set_budget(500).unwrap();
        let newest = self.seen.last_key_value().map(|(&position, _)| position);
        assert!(stop.is_past || Some(stop.position) >= newest, "{stop:?}");
        if let Some(earlier) = self.seen.get(&stop.position) {
            assert_eq!(&view(stop, program), earlier, "{stop:?}");
            self.revisits += 1;
        }
        if self.makes_changes && self.random.u8(..10) == 0 {
            let change = pick(&mut self.random, CHANGES);
            let outcome = program.execute(stop.frame, Code::Line(change.as_bytes()));
            assert!(if stop.is_past {
                outcome.is_err()
            } else {
                outcome != Err(Error::InThePast)
            });
        }
        self.seen.insert(stop.position, view(stop, program));
        self.guide.next(stop, program, &mut self.random)
    }
}

/// Walks each seed's program, and returns the guides and how many moments were seen again.
fn walk<G: Guide + Default + 'static>(count: u64, makes_changes: bool) -> (Vec<G>, usize) {
    let (mut guides, mut revisits) = (Vec::new(), 0);
    for seed in seeds(count) {
        let (mut random, file) = (
            Rng::with_seed(seed),
            tempfile::NamedTempFile::new().unwrap(),
        );
        let text = format!("PATH = {:?} {}", file.path(), program(&mut random, WORLDLY));
        let text = in_steps(text, seed % 8 == 4);
        println!("seed {seed}\n{text}");
        let (is_stressed, interval) = (seed % 4 == 0, [3, 50, 5000][seed as usize % 3]);
        let debugger = Debugger::new(Walker {
            guide: G::default(),
            random,
            seen: BTreeMap::new(),
            makes_changes: makes_changes && seed % 5 > 0,
            revisits: 0,
        });
        let (mut run, output) = launch(&debugger, &text, is_stressed);
        run.set_checkpoint_interval(if is_stressed {
            interval * 300
        } else {
            interval
        });
        if seed % 2 == 0 {
            debugger.session().set_history_budget(3 << 20).unwrap();
        }
        let outcome = run.proceed();
        run.close().unwrap();
        loop {
            let travel = debugger.frontend().guide.leave_end();
            let Some(travel) = travel else { break };
            let outcome = run.travel(travel);
            assert!(!matches!(outcome, Err(Error::Diverged(_))), "{outcome:?}");
        }
        let mut walker = debugger.frontend();
        if !walker.makes_changes {
            let walked = (outcome, output.take(), std::fs::read(&file).unwrap());
            std::fs::write(&file, "").unwrap();
            let (lua, output) = new_state(is_stressed);
            let (outcome, output) = run_to_end(lua, &output, &text);
            let plain = (outcome, output.into_bytes(), std::fs::read(&file).unwrap());
            assert!(walked == plain, "{text}");
        }
        revisits += walker.revisits;
        guides.push(std::mem::take(&mut walker.guide));
    }
    (guides, revisits)
}

/// Steps in, in legs of either direction, and must retrace its own steps.
#[derive(Default)]
struct Stepper {
    steps: Vec<Position>,
    index: usize,
    is_going_back: bool,
    stops: usize,
}

impl Guide for Stepper {
    fn next(&mut self, stop: &Stop, program: &mut Stopped, random: &mut Rng) -> Resume {
        self.stops += 1;
        if self.stops > 150 {
            return Resume::Move(Move::Continue);
        }
        match self.steps.get(self.index) {
            Some(&position) => assert_eq!(stop.position, position, "{stop:?}"),
            None => self.steps.push(stop.position),
        }
        self.is_going_back ^= random.u8(..if self.is_going_back { 8 } else { 25 }) == 0;
        let travel = if random.u8(..30) == 0 {
            self.index = random.usize(self.index / 2..self.steps.len());
            Travel::Goto(self.steps[self.index])
        } else if self.is_going_back {
            self.index = self.index.saturating_sub(1);
            Travel::Back(Back::Into)
        } else {
            self.index += 1;
            return Resume::Move(Move::Into);
        };
        program.travel(travel).unwrap()
    }

    fn leave_end(&mut self) -> Option<Travel> {
        None
    }
}

#[test]
fn steps_back_retrace_steps_forward() {
    let (_, revisits) = walk::<Stepper>(40, true);
    assert!(revisits > 1000, "{revisits}");
}

/// Sets breakpoints and continues to the end, and must then make the same stops going back.
#[derive(Default)]
struct Continuer {
    stops: Vec<(Position, Reason)>,
    has_ended: bool,
    retraced: usize,
}

impl Guide for Continuer {
    fn next(&mut self, stop: &Stop, program: &mut Stopped, random: &mut Rng) -> Resume {
        if stop.reason == Reason::Entry {
            program.set_catch(Catch::All);
            for _ in 0..6 {
                let request = Request {
                    is_temporary: false,
                    log_message: None,
                    ..request(random, program.source(0).unwrap(), 40)
                };
                program.add_breakpoint(request).ok();
            }
        } else if !self.has_ended {
            self.stops.push((stop.position, stop.reason.clone()));
        } else if let Some(expected) = self.stops.pop() {
            assert_eq!((stop.position, stop.reason.clone()), expected);
            self.retraced += 1;
            if self.retraced == 40 {
                self.stops.clear();
            } else if !self.stops.is_empty() {
                return program.travel(Travel::Back(Back::Continue)).unwrap();
            }
        }
        Resume::Move(Move::Continue)
    }

    fn leave_end(&mut self) -> Option<Travel> {
        // Two stops can be at one position, and only the first is made going back.
        self.stops.dedup_by_key(|stop| stop.0);
        let is_first = !std::mem::replace(&mut self.has_ended, true);
        is_first.then_some(Travel::Back(Back::Continue))
    }
}

#[test]
fn continuing_back_makes_the_stops_that_continuing_made() {
    let (guides, _) = walk::<Continuer>(40, false);
    assert!(guides.iter().all(|guide| guide.stops.is_empty()));
    assert!(guides.iter().map(|guide| guide.retraced).sum::<usize>() > 200);
}

/// Watches something from where it can first be named, and must then be given each of its writes
/// by asking why.
#[derive(Default)]
struct Asker {
    expression: String,
    writes: Vec<(Position, String, String)>,
    is_asking: bool,
    answers: usize,
}

impl Guide for Asker {
    fn next(&mut self, stop: &Stop, program: &mut Stopped, random: &mut Rng) -> Resume {
        match &stop.reason {
            Reason::Entry => return Resume::Move(Move::Until { frame: 0, line: 18 }),
            Reason::Step if self.expression.is_empty() => {
                self.expression = pick(random, &["made", "total", "shared.count", "shared[1]"]);
                let watch = Target::Watch(self.expression.clone());
                program.add_breakpoint(Request::new(watch)).unwrap();
            }
            Reason::Watch(write) if !self.is_asking => {
                (self.writes).push((stop.position, write.old.clone(), write.new.clone()));
            }
            Reason::Cause(cause) if !self.writes.is_empty() => {
                let answer = (stop.position, cause.old.clone().unwrap(), cause.new.clone());
                // Finalizers may write after the script's end.
                assert_eq!(Some(answer), self.writes.pop());
                self.answers += 1;
                if let Some(why) = self.why() {
                    return program.travel(why).unwrap();
                }
            }
            _ => {}
        }
        Resume::Move(Move::Continue)
    }

    fn leave_end(&mut self) -> Option<Travel> {
        let is_first = !std::mem::replace(&mut self.is_asking, true);
        self.why().filter(|_| is_first)
    }
}

impl Asker {
    fn why(&self) -> Option<Travel> {
        let (frame, expression) = (0, self.expression.clone());
        (!self.writes.is_empty()).then_some(Travel::Why { frame, expression })
    }
}

#[test]
fn why_finds_the_writes_that_a_watch_saw() {
    let (guides, _) = walk::<Asker>(60, false);
    assert!(guides.iter().all(|guide| guide.writes.is_empty()));
    assert!(guides.iter().map(|guide| guide.answers).sum::<usize>() > 50);
}

/// Makes every kind of move, among breakpoints and watches that come and go.
#[derive(Default)]
struct Wanderer {
    /// Where the last move began, and whether it was back.
    last: Option<(Position, bool)>,
    stops: usize,
}

impl Guide for Wanderer {
    fn next(&mut self, stop: &Stop, program: &mut Stopped, random: &mut Rng) -> Resume {
        match (self.last, &stop.reason) {
            (Some((from, _)), Reason::Stayed(_)) => assert_eq!(stop.position, from),
            (_, Reason::Start | Reason::Goto | Reason::Cause(_)) | (None, _) => {}
            (Some((from, true)), _) => assert!(stop.position < from, "{stop:?}"),
            (Some((from, false)), _) => assert!(stop.position >= from, "{stop:?}"),
        }
        self.stops += 1;
        if self.stops > 120 || random.u8(..12) == 0 {
            let ids: Vec<_> = program.breakpoints().iter().map(|it| it.id).collect();
            ids.into_iter()
                .for_each(|id| program.delete_breakpoint(id).unwrap());
        } else if random.u8(..3) == 0 {
            let request = request(random, program.source(stop.frame).unwrap(), 40);
            program.add_breakpoint(request).ok();
        }
        let frame = random.usize(..program.frame_count().min(3));
        let travel = match random.u8(..20) {
            _ if self.stops > 120 => None,
            0 => Some(Travel::Back(Back::Into)),
            1 | 2 => Some(Travel::Back(Back::Over)),
            3 if random.bool() => Some(Travel::Back(Back::Out { frame })),
            4 if random.bool() => Some(Travel::Back(Back::Continue)),
            5 => {
                let tick = stop.position.tick().saturating_sub(random.u64(..9));
                Some(Travel::Goto(
                    format!("{tick}.{}", random.u32(..)).parse().unwrap(),
                ))
            }
            6 | 7 => Some(Travel::Why {
                frame,
                expression: pick(random, WATCHED),
            }),
            _ => None,
        };
        let resume = travel.and_then(|travel| program.travel(travel).ok());
        self.last = Some((stop.position, resume.is_some()));
        resume.unwrap_or(Resume::Move(match random.u8(..12) {
            _ if self.stops > 120 => Move::Continue,
            0 => Move::Continue,
            1..3 => Move::Out { frame },
            3..7 => Move::Over,
            _ => Move::Into,
        }))
    }

    fn leave_end(&mut self) -> Option<Travel> {
        self.last = None;
        let back = [Back::Into, Back::Over, Back::Continue][self.stops % 3];
        (self.stops < 120).then_some(Travel::Back(back))
    }
}

#[test]
fn any_walk_sees_each_moment_the_same() {
    let (_, revisits) = walk::<Wanderer>(60, true);
    assert!(revisits > 1000, "{revisits}");
}
