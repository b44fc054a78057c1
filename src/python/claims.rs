//! Which threads may use a `jit.Board`.
//!
//! A compiled call claims a board when it first uses it, and holds it until it returns to Python.
//! Any number of calls may claim a board for reading, or one for writing. A `prange` loop is a call
//! within a call: its threads may use the boards of the call that waits for them, but compete with
//! one another.
//!
//! Nothing releases a claim: it lapses when its call has ended. Only the first use takes a lock.
//! That leaves the thread's token on the board, and later uses compare tokens.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::search_board::{Answer, Refusal};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

/// A call of compiled code from Python or from the engine, or a `prange` loop.
struct Call {
    is_running: AtomicBool,
    /// It waits until this call ends, and then inherits its claims.
    caller: Option<Runner>,
}

/// One of the threads of a call.
#[derive(Clone)]
struct Runner {
    call: Arc<Call>,
    thread: usize,
    /// How many calls the thread was already in. While it waits for an inner loop, TBB may give it
    /// more of the outer one, and it then counts as another thread.
    depth: usize,
}

impl PartialEq for Runner {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.call, &other.call)
            && (self.thread, self.depth) == (other.thread, other.depth)
    }
}

struct Thread {
    /// It is 0 outside any call. No two frames ever have the same one.
    token: Cell<u64>,
    /// It is `None` again before the thread ends. Without a destructor, access needs no check.
    runner: RefCell<ManuallyDrop<Option<Runner>>>,
}

thread_local! {
    static THREAD: Thread =
        const { Thread { token: Cell::new(0), runner: RefCell::new(ManuallyDrop::new(None)) } };
}

#[inline(always)]
pub fn token() -> u64 {
    THREAD.with(|thread| thread.token.get())
}

/// This thread's part in a call. `swap` enters it, and a second `swap` leaves it.
pub struct Frame {
    call: Arc<Call>,
    is_end_of_call: bool,
    token: u64,
    runner: Option<Runner>,
}

impl Frame {
    /// A part in another frame's call, or else in a new call, which ends when this is dropped.
    pub fn new(joined: Option<&Self>) -> Self {
        static NEXT_TOKEN: AtomicU64 = AtomicU64::new(1);
        let (thread, caller) = THREAD.with(|thread| {
            (std::ptr::from_ref(thread).addr(), Option::clone(&thread.runner.borrow()))
        });
        let depth = caller.as_ref().map_or(0, |caller| caller.depth + 1);
        let call = match joined {
            Some(frame) => frame.call.clone(),
            None => Arc::new(Call { is_running: AtomicBool::new(true), caller }),
        };
        let runner = Some(Runner { call: call.clone(), thread, depth });
        let token = NEXT_TOKEN.fetch_add(1, Relaxed);
        Self { call, is_end_of_call: joined.is_none(), token, runner }
    }

    #[inline(always)]
    pub fn swap(&mut self) {
        THREAD.with(|thread| {
            self.token = thread.token.replace(self.token);
            std::mem::swap(&mut self.runner, &mut **thread.runner.borrow_mut());
        });
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        if self.is_end_of_call {
            self.call.is_running.store(false, Release);
        }
    }
}

pub struct Claim {
    runner: Runner,
    access: Access,
}

/// The claims on one board.
pub struct Claims {
    /// The token of the last frame that was granted each access.
    tokens: [AtomicU64; 2],
    held: Mutex<Vec<Claim>>,
}

impl Claims {
    pub fn new() -> Self {
        Self { tokens: [u64::MAX; 2].map(AtomicU64::new), held: Mutex::default() }
    }

    /// Whether the running frame with this token has the access already.
    #[inline(always)]
    pub fn allow(&self, access: Access, token: u64) -> bool {
        self.tokens[access as usize].load(Relaxed) == token
    }

    /// Claims the board for this thread's call. Outside a call, the claim lasts as long as the guard.
    pub fn claim(&self, access: Access) -> Answer<MutexGuard<'_, Vec<Claim>>> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let has_ended = |claim: &Claim| !claim.runner.call.is_running.load(Acquire);
        while let Some(index) = held.iter().position(has_ended) {
            let ended = held.swap_remove(index);
            if let Some(caller) = &ended.runner.call.caller {
                add(&mut held, caller, ended.access);
            }
        }
        THREAD.with(|thread| {
            let own = thread.runner.borrow();
            let is_own_or_waiting = |runner: &Runner| {
                std::iter::successors(own.as_ref(), |own| own.call.caller.as_ref())
                    .any(|own| own == runner)
            };
            let mut rivals = held.iter().filter(|claim| claim.access.max(access) == Access::Write);
            if !rivals.all(|claim| is_own_or_waiting(&claim.runner)) {
                return Err(Refusal::OtherThread);
            }
            if let Some(own) = own.as_ref() {
                add(&mut held, own, access);
                for token in &self.tokens[..=access as usize] {
                    token.store(thread.token.get(), Relaxed);
                }
            }
            Ok(held)
        })
    }
}

fn add(held: &mut Vec<Claim>, runner: &Runner, access: Access) {
    match held.iter_mut().find(|claim| claim.runner == *runner) {
        Some(claim) => claim.access = claim.access.max(access),
        None => held.push(Claim { runner: runner.clone(), access }),
    }
}
