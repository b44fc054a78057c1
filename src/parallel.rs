//! Long jobs: sharing them between threads, and ending them early.
//!
//! Threads live only as long as their job, so a process may fork between jobs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A request to abandon a job. Only Python's main thread sees Ctrl-C, so the check runs only on the
/// thread that began the job.
pub struct Interrupt<'a> {
    raised: AtomicBool,
    check: &'a (dyn Fn() -> bool + Sync),
    home: ThreadId,
    last_check: Mutex<Instant>,
}

impl<'a> Interrupt<'a> {
    pub fn new(check: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let (home, last_check) = (thread::current().id(), Mutex::new(Instant::now()));
        Self { raised: AtomicBool::new(false), check, home, last_check }
    }

    pub fn never() -> Self {
        Self::new(&|| false)
    }

    pub fn raise(&self) {
        self.raised.store(true, Relaxed);
    }

    /// Costs about as much as reading the clock: call it every few microseconds at most.
    pub fn is_raised(&self) -> bool {
        if !self.raised.load(Relaxed)
            && thread::current().id() == self.home
            && let Ok(mut last_check) = self.last_check.try_lock()
            && last_check.elapsed() >= POLL_INTERVAL
        {
            if (self.check)() {
                self.raise();
            }
            *last_check = Instant::now();
        }
        self.raised.load(Relaxed)
    }
}

/// Room for a deep search, whose frames hold positions and vectors.
const STACK_BYTES: usize = 16 << 20;

/// Starts a thread, unless the system has none to give: the job then runs on fewer.
pub fn try_spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()
}

/// Runs `work(state, task)` for each task in `0..tasks`, and returns each thread's state.
/// Tasks that haven't begun when `interrupt` is raised are skipped.
pub fn share_out<S: Default + Send>(
    tasks: usize,
    threads: usize,
    interrupt: &Interrupt,
    work: impl Fn(&mut S, usize) + Sync,
) -> Vec<S> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut state = S::default();
        loop {
            let task = next.fetch_add(1, Relaxed);
            if task >= tasks || interrupt.is_raised() {
                return state;
            }
            work(&mut state, task);
        }
    };
    let mut states = Vec::new();
    if threads.min(tasks) > 1 {
        thread::scope(|scope| {
            let (sender, finished) = channel();
            for _ in 0..threads.min(tasks) {
                let (sender, worker) = (sender.clone(), &worker);
                try_spawn(scope, move || sender.send(worker()).is_ok());
            }
            drop(sender);
            loop {
                match finished.recv_timeout(POLL_INTERVAL) {
                    Ok(state) => states.push(state),
                    Err(RecvTimeoutError::Timeout) => _ = interrupt.is_raised(),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
        });
    }
    if states.is_empty() {
        states.push(worker());
    }
    states
}

/// Runs `work` on each task, on the calling thread and up to `threads - 1` others.
/// It is for jobs too short to need an interrupt.
pub fn for_each<T>(
    tasks: impl ExactSizeIterator<Item = T> + Send,
    threads: usize,
    work: impl Fn(T) + Sync,
) {
    let helpers = threads.min(tasks.len()).saturating_sub(1);
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().ok()?.next();
    let worker = || std::iter::from_fn(next).for_each(&work);
    thread::scope(|scope| {
        for _ in 0..helpers {
            try_spawn(scope, worker);
        }
        worker();
    });
}
