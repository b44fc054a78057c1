//! Stopping a search at the host's signal.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::clock::Instant;

/// Cuts a server's search short, from another thread. Hosts ask for that with SIGINT.
#[derive(Default)]
pub struct Cancel {
    pub(super) stop: AtomicBool,
    signalled_at: Mutex<Option<Instant>>,
    is_busy: AtomicBool,
}

impl Cancel {
    /// A signal can overtake the command that was sent just ahead of it, by so much.
    const OVERTAKING: Duration = Duration::from_millis(50);

    /// Makes the search of the present command return its best move so far.
    pub fn signal(&self) {
        let mut signalled_at = self.signalled_at();
        *signalled_at = Some(Instant::now());
        self.stop.store(true, Relaxed);
    }

    /// Whether a command is being answered.
    pub fn is_busy(&self) -> bool {
        self.is_busy.load(Relaxed)
    }

    fn signalled_at(&self) -> MutexGuard<'_, Option<Instant>> {
        self.signalled_at.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn set_busy(&self, is_busy: bool) {
        let mut signalled_at = self.signalled_at();
        let is_recent = signalled_at.take().is_some_and(|at| at.elapsed() < Self::OVERTAKING);
        self.stop.store(is_busy && is_recent, Relaxed);
        self.is_busy.store(is_busy, Relaxed);
    }
}
