//! Long jobs: sharing them between threads, and ending them early.
//!
//! A thread that begins a job works on it too, beside helper threads that it keeps for its next
//! job. No two callers share a helper or a lock. So one caller's long job never holds up another's,
//! and a process may fork between jobs: the child starts helpers of its own.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread, ThreadId};
use std::time::Duration;
use std::{hint, mem, process};

use rayon_core::{ThreadPool, ThreadPoolBuilder, Yield};

use crate::clock::Instant;
use crate::error::Result;
use crate::memory;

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

/// The stack size for a deep search, whose frames hold positions and vectors.
const STACK_BYTES: usize = 16 << 20;

/// Starts a thread, unless the system has none to give: the job then runs on fewer.
pub fn try_spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()
}

/// Runs deeply recursive work on a thread of its own, while this one watches for an interrupt.
/// The caller's stack may be too small: Python on Windows gives a thread 2 MB.
pub fn on_large_stack<T: Send>(interrupt: &Interrupt, work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| {
        let Some(worker) = try_spawn(scope, &work) else { return work() };
        while !worker.is_finished() {
            thread::sleep(Duration::from_millis(1));
            interrupt.is_raised();
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Runs work that recurses for `plies` plies, on a large stack if it may need one.
pub fn with_stack_for<T: Send>(
    plies: usize,
    interrupt: &Interrupt,
    work: impl Fn() -> T + Sync,
) -> T {
    /// A ply of a very long hive takes some 50 KB of stack, so this many fit any caller's thread.
    const MOST_PLIES_IN_PLACE: usize = 10;
    if plies <= MOST_PLIES_IN_PLACE { work() } else { on_large_stack(interrupt, work) }
}

/// Runs `work(state, task)` for each task in `0..tasks`, and returns each thread's state.
/// Tasks that haven't begun when `interrupt` is raised are skipped.
pub fn share_out<S: Default + Send>(
    tasks: usize,
    threads: usize,
    interrupt: &Interrupt,
    work: impl Fn(&mut S, usize) + Sync,
) -> Vec<S> {
    let threads = threads.min(tasks);
    let (next, states) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(threads)));
    on_threads(threads, &|| _ = interrupt.is_raised(), &|_| {
        let mut state = S::default();
        loop {
            let task = next.fetch_add(1, Relaxed);
            if task >= tasks || interrupt.is_raised() {
                break;
            }
            work(&mut state, task);
        }
        states.lock().unwrap_or_else(PoisonError::into_inner).push(state);
    });
    states.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on each task. It is for jobs too short to need an interrupt.
///
/// Half of the threads take tasks from the front, and half from the back. So when a job is repeated
/// on two threads, each gets the same tasks again, whose data is still in its cache.
pub fn for_each<T>(
    tasks: impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Send,
    threads: usize,
    work: impl Fn(T) + Sync,
) {
    let (threads, tasks) = (threads.min(tasks.len()), Mutex::new(tasks));
    on_threads(threads, &|| {}, &|thread| {
        // Taking the lock can cost as much as a small task, so a thread takes several at a time.
        // It takes fewer toward the end, so that all finish together.
        let mut taken = [const { None }; 16];
        while let Ok(mut tasks) = tasks.lock()
            && tasks.len() > 0
        {
            let count = (tasks.len() / (2 * threads)).clamp(1, taken.len());
            for slot in &mut taken[..count] {
                *slot = if thread % 2 == 0 { tasks.next() } else { tasks.next_back() };
            }
            drop(tasks);
            taken.iter_mut().map_while(Option::take).for_each(&work);
        }
    });
}

/// Like `for_each`, for work that can fail. It returns the error of the first task that fails.
pub fn try_for_each<T>(
    tasks: impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Send,
    threads: usize,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let failure = Mutex::new(None);
    for_each(tasks.enumerate(), threads, |(index, task)| {
        if let Err(error) = work(task)
            && let Ok(mut failure) = failure.lock()
            && failure.as_ref().is_none_or(|&(other, _)| index < other)
        {
            *failure = Some((index, error));
        }
    });
    let failure = failure.into_inner().unwrap_or_else(PoisonError::into_inner);
    failure.map_or(Ok(()), |(_, error)| Err(error))
}

/// Cuts a slice into parts of the given lengths, one for each task to write to.
pub fn parts<T>(
    mut whole: &mut [T],
    lengths: impl ExactSizeIterator<Item = usize>,
) -> Result<Vec<&mut [T]>> {
    let parts = lengths.map(|length| whole.split_off_mut(..length).expect("the parts fit"));
    memory::collect(parts)
}

/// How long an idle thread spins before it sleeps. Waking a thread can take as long as a step of
/// many games, and a Python loop usually makes its next call sooner than this.
const WAKEFUL: Duration = Duration::from_micros(200);
/// How long a helper takes to leave its scope, after it has reported the end of its work.
const LEAVING: Duration = Duration::from_micros(2);
/// Helpers beyond these end with their job.
const MOST_HELPERS_KEPT: usize = 255;
/// The address space that glibc reserves for a new thread's allocations.
const THREAD_HEAP_BYTES: usize = 128 << 20;

thread_local! {
    static HELPERS: Cell<Option<Helpers>> = const { Cell::new(None) };
}

/// Each helper is a pool of one thread, so that a job wakes only as many as it uses.
struct Helpers {
    process: u32,
    pools: Vec<ThreadPool>,
}

impl Helpers {
    /// Takes the calling thread's helpers: at least `count`, unless the system can't start that
    /// many.
    fn take(count: usize) -> Self {
        let process = process::id();
        let kept = HELPERS.take().filter(|kept| kept.process == process);
        let mut helpers = kept.unwrap_or_else(|| Self { process, pools: Vec::new() });
        while helpers.pools.len() < count
            && memory::claim(STACK_BYTES + THREAD_HEAP_BYTES).is_ok()
            && let Ok(pool) = ThreadPoolBuilder::new()
                .num_threads(1)
                .stack_size(STACK_BYTES)
                .thread_name(|_| "hive-core".into())
                .build()
        {
            helpers.pools.push(pool);
        }
        helpers
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        // A forked child has none of its parent's threads, and their locks may never be released.
        if self.process != process::id() {
            mem::forget(mem::take(&mut self.pools));
        }
    }
}

/// Runs `work(0)` here, and `work(1)`, `work(2)` and so on on up to `threads - 1` helpers.
/// `poll` is called now and then, while only helpers are at work.
fn on_threads(threads: usize, poll: &dyn Fn(), work: &(dyn Fn(usize) + Sync)) {
    if threads <= 1 {
        return work(0);
    }
    let mut helpers = Helpers::take(threads - 1);
    let pools = &helpers.pools[..helpers.pools.len().min(threads - 1)];
    let job = Job { work, helping: AtomicUsize::new(pools.len()), caller: thread::current() };
    job.spread(pools, 1, &|| {
        work(0);
        job.wait(poll);
    });
    helpers.pools.truncate(MOST_HELPERS_KEPT);
    HELPERS.set(Some(helpers));
}

struct Job<'a> {
    work: &'a (dyn Fn(usize) + Sync),
    /// How many helpers haven't finished.
    helping: AtomicUsize,
    caller: Thread,
}

impl Job<'_> {
    /// Starts the helpers, numbered from `first`, and runs `own_part`. Each helper starts half of
    /// those after it, so that many start quickly.
    fn spread(&self, pools: &[ThreadPool], first: usize, own_part: &dyn Fn()) {
        let Some((pool, rest)) = pools.split_first() else { return own_part() };
        let (theirs, ours) = rest.split_at(rest.len() / 2);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                let _finished = Finished(self);
                self.spread(theirs, first + 1, &|| (self.work)(first));
                rayon_core::spawn(stay_awake);
            });
            self.spread(ours, first + 1 + theirs.len(), own_part);
        });
    }

    /// Waits for the helpers, and calls `poll` meanwhile. The end of a scope would wait without
    /// polling.
    fn wait(&self, poll: &dyn Fn()) {
        let started = Instant::now();
        while self.helping.load(Acquire) > 0 {
            if started.elapsed() < WAKEFUL {
                thread::yield_now();
            } else {
                thread::park_timeout(POLL_INTERVAL);
                poll();
            }
        }
        let finished = Instant::now();
        while finished.elapsed() < LEAVING {
            hint::spin_loop();
        }
    }
}

/// Reports the end of a helper's work, also if that is a panic.
struct Finished<'a>(&'a Job<'a>);

impl Drop for Finished<'_> {
    fn drop(&mut self) {
        if self.0.helping.fetch_sub(1, Release) == 1 {
            self.0.caller.unpark();
        }
    }
}

/// Keeps a helper looking for its next job for a while.
fn stay_awake() {
    let started = Instant::now();
    while rayon_core::yield_now() == Some(Yield::Idle) && started.elapsed() < WAKEFUL {
        thread::yield_now();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;
    use crate::error::Error;

    /// The barrier opens only once each of the threads has a task.
    fn threads_of_a_job(count: usize) -> HashSet<ThreadId> {
        let barrier = Barrier::new(count);
        let meet = |seen: &mut Option<ThreadId>, _| {
            barrier.wait();
            *seen = Some(thread::current().id());
        };
        share_out(count, count, &Interrupt::never(), meet).into_iter().flatten().collect()
    }

    #[test]
    fn a_caller_keeps_its_threads_and_shares_none() {
        let first = threads_of_a_job(6);
        assert_eq!(first.len(), 6);
        assert!(threads_of_a_job(3).is_subset(&first));
        assert_eq!(threads_of_a_job(6), first);
        assert!(thread::spawn(|| threads_of_a_job(6)).join().unwrap().is_disjoint(&first));
    }

    #[test]
    fn a_task_can_begin_a_job_of_its_own() {
        let sum = AtomicUsize::new(0);
        for_each(0..8, 3, |_| for_each(0..100, 3, |task| _ = sum.fetch_add(task, Relaxed)));
        assert_eq!(sum.into_inner(), 8 * 4950);
    }

    #[test]
    fn the_first_error_is_given_at_any_number_of_threads() {
        for threads in 1..5 {
            let fail = |task: usize| match task % 300 {
                299 => Err(Error::Invalid(task.to_string())),
                _ => Ok(()),
            };
            assert_eq!(try_for_each(0..900, threads, fail), Err(Error::Invalid("299".into())));
        }
    }

    #[test]
    fn a_helpers_panic_reaches_the_caller() {
        let job = || on_threads(3, &|| {}, &|thread| assert_ne!(thread, 2));
        assert!(std::panic::catch_unwind(job).is_err());
        assert_eq!(threads_of_a_job(3).len(), 3);
    }
}
