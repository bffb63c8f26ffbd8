//! How the server's orders reach the thread that runs the program.

use std::collections::VecDeque;
use std::io;
use std::sync::{Condvar, Mutex, PoisonError};

use moonstep_vm::host::Waker;

use super::messages::Order;
use crate::lock::lock;

/// An order, or nothing once the server has hung up.
pub type Delivery = Option<Order>;

pub struct Inbox {
    state: Mutex<State>,
    filled: Condvar,
    waker: Waker,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Delivery>,
    is_running: bool,
}

impl Inbox {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            state: Mutex::default(),
            filled: Condvar::new(),
            waker: Waker::new()?,
        })
    }

    pub fn push(&self, delivery: Delivery) {
        let mut state = lock(&self.state);
        state.queue.push_back(delivery);
        self.waker.set(state.is_running);
        self.filled.notify_one();
    }

    /// Only a running program is woken, since an evaluation cannot be.
    pub fn set_running(&self, is_running: bool) {
        let mut state = lock(&self.state);
        state.is_running = is_running;
        self.waker.set(is_running && !state.queue.is_empty());
    }

    pub fn try_next(&self) -> Option<Delivery> {
        lock(&self.state).queue.pop_front()
    }

    pub fn next(&self) -> Delivery {
        let waited = (self.filled).wait_while(lock(&self.state), |state| state.queue.is_empty());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.queue.pop_front().flatten()
    }
}
