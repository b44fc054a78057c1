//! When a search ends: by time, depth or nodes, or by its share of a clock.

use std::time::Duration;

use crate::clock::Instant;

pub const MAX_DEPTH: usize = 96;

/// The limits of a search. It ends at the first that is reached, but always finishes depth 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// The most time to take.
    pub time: Option<Duration>,
    /// The greatest depth, in plies.
    pub depth: Option<usize>,
    /// About how many positions to visit.
    pub nodes: Option<u64>,
    /// A game clock, of which the search takes a share.
    pub clock: Option<Clock>,
}

impl Limits {
    /// Only a limit of time.
    pub fn time(time: Duration) -> Self {
        Self { time: Some(time), ..Self::default() }
    }

    /// Only a limit of depth.
    pub fn depth(plies: usize) -> Self {
        Self { depth: Some(plies), ..Self::default() }
    }

    /// Only a limit of nodes.
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    /// Whether no limit is set.
    pub fn is_unlimited(&self) -> bool {
        self.time.is_none() && self.depth.is_none() && self.nodes.is_none() && self.clock.is_none()
    }

    /// Roughly how many nodes the search may visit, at one a microsecond.
    pub(super) fn likely_nodes(&self) -> u64 {
        let by_depth = self.depth.map(|depth| 16 << (2 * depth.min(20)));
        let times = self.time.into_iter().chain(self.clock.map(Clock::most));
        let by_time = times.map(|time| time.as_micros().try_into().unwrap_or(u64::MAX));
        self.nodes.into_iter().chain(by_depth).chain(by_time).min().unwrap_or(u64::MAX)
    }

    /// A time too long for the system's clock is as good as none.
    pub(super) fn deadline(&self, started: Instant) -> Option<Instant> {
        let times = self.time.into_iter().chain(self.clock.map(Clock::most));
        started.checked_add(times.min()?)
    }
}

/// The mover's time for the rest of the game, and what each move adds to it.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The time on the clock.
    pub left: Duration,
    /// What each move adds.
    pub increment: Duration,
}

impl Clock {
    /// Never spent: it covers the way from the search to whoever stops the clock.
    const RESERVE: Duration = Duration::from_millis(100);
    const MOVES_TO_PLAN_FOR: u32 = 20;

    fn spendable(self) -> Duration {
        self.left.saturating_sub(Self::RESERVE)
    }

    fn share(self) -> Duration {
        (self.spendable() / Self::MOVES_TO_PLAN_FOR).saturating_add(self.increment / 4 * 3)
    }

    /// The hard limit, at which the search stops in the middle of a depth.
    fn most(self) -> Duration {
        self.share().saturating_mul(3).min(self.spendable() / 2)
    }

    /// The soft limit, after which no new depth begins. It is later while the best move changes.
    pub(super) fn enough(self, is_unsettled: bool) -> Duration {
        if is_unsettled { self.share() } else { self.share() / 2 }
    }
}

#[test]
fn a_clock_never_runs_out_even_if_every_move_takes_its_most() {
    for (left, increment) in [(60_000, 0), (1_000, 10), (150, 5_000), (101, 0)] {
        let [left, increment] = [left, increment].map(Duration::from_millis);
        let mut clock = Clock { left, increment };
        assert!(clock.most() > Duration::ZERO);
        for _ in 0..1000 {
            clock.left -= clock.most();
            assert!(clock.left >= Clock::RESERVE);
            clock.left += increment;
        }
    }
    assert!(Clock { left: Duration::MAX, increment: Duration::MAX }.most() < Duration::MAX);
}
