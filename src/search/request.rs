//! What a search is asked, what it answers, and what its threads share meanwhile.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::busy::Busy;
use super::level::Level;
use super::limits::Limits;
use super::parameters::Parameters;
use super::repetition::Repeated;
use super::table::{self, Table};
use crate::clock::Instant;
use crate::error::{Error, Result};
use crate::eval::Network;
use crate::game::Game;
use crate::parallel::Interrupt;
use crate::position::{AnyPosition, Move, PieceSum};

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub game: &'a Game,
    /// It orders the moves and, unless there is an `evaluation`, scores the positions.
    pub network: &'a Arc<Network>,
    pub evaluation: Option<&'a dyn Evaluation>,
    pub limits: Limits,
    pub level: Level,
    pub parameters: &'a Parameters,
    /// How many of the best moves get exact scores.
    pub lines: usize,
    /// The first moves to choose among, if not all.
    pub moves: Option<&'a [Move]>,
    /// When the time began to run.
    pub started: Instant,
    /// Once raised, the search returns what it has.
    pub interrupt: &'a Interrupt<'a>,
    /// The same, for a flag that another thread sets.
    pub stop: Option<&'a AtomicBool>,
}

impl<'a> Request<'a> {
    /// For the best move, at full strength.
    pub fn new(
        game: &'a Game,
        network: &'a Arc<Network>,
        limits: Limits,
        interrupt: &'a Interrupt<'a>,
    ) -> Self {
        let (level, parameters) = (Level::FULL, &Parameters::DEFAULT);
        let (evaluation, moves, stop, started) = (None, None, None, Instant::now());
        Self {
            game,
            network,
            evaluation,
            limits,
            level,
            parameters,
            lines: 1,
            moves,
            started,
            interrupt,
            stop,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    /// Never empty. With a proven score, it runs to the end of the game.
    pub moves: Vec<Move>,
    pub score: i32,
    pub depth: usize,
}

/// What a search found.
pub struct Found {
    /// The best first.
    pub lines: Vec<Line>,
    pub nodes: u64,
    /// The request's `stop` cut the search short.
    pub is_stopped: bool,
}

/// A user's evaluation.
pub trait Evaluation: Send + Sync {
    /// What one thread of a search from this game calls for each position.
    fn scorer<'a>(&'a self, game: &'a Game, network: &Arc<Network>) -> Scorer<'a>;
    /// Whether it may score differently from one search to the next.
    fn may_change(&self) -> bool;
    /// The score at which the mover expects 73%. Without it the search can't use its margins.
    fn scale(&self) -> Option<f64>;
    /// How many calls may pass between looks at the limits.
    fn calls_between_polls(&self) -> u64;
}

/// Gives the score for the side to move. An error ends the search.
pub type Scorer<'a> = Box<dyn FnMut(Leaf) -> Result<i64> + 'a>;

/// A position to score. The game isn't over.
pub struct Leaf<'a> {
    pub position: AnyPosition,
    pub sum: PieceSum,
    /// The moves that lead here from the root.
    pub line: &'a [Move],
}

/// What the threads of one search have in common.
pub(super) struct Shared<'a> {
    pub request: Request<'a>,
    pub table: &'a Table,
    /// `None` for one thread.
    pub busy: Option<Busy>,
    pub repeated: Repeated,
    pub salt: u64,
    /// Mixed into that again for the cache of evaluations, which is never cleared.
    pub evaluation_salt: u64,
    /// The first error of the evaluation.
    pub failure: OnceLock<Error>,
    pub deadline: Option<Instant>,
    nodes: AtomicU64,
    is_over: AtomicBool,
    /// The request's `stop` ended it, before any limit did.
    is_stopped: AtomicBool,
}

impl<'a> Shared<'a> {
    pub fn new(request: &Request<'a>, table: &'a Table, threads: usize) -> Self {
        let request = Request { limits: request.level.limit(request.limits), ..*request };
        let repeated = Repeated::in_game(request.game);
        Self {
            salt: table::salt(request.game, &repeated),
            evaluation_salt: table.evaluation_salt(request.network, request.evaluation.is_some()),
            deadline: request.limits.deadline(request.started),
            busy: (threads > 1).then(Busy::new),
            nodes: AtomicU64::new(0),
            is_over: AtomicBool::new(false),
            is_stopped: AtomicBool::new(false),
            request,
            table,
            repeated,
            failure: OnceLock::new(),
        }
    }

    /// Counts nodes, and says whether the search must end.
    #[inline(never)]
    pub fn spend(&self, nodes: u64) -> bool {
        let Request { limits, interrupt, stop, .. } = &self.request;
        let total = self.nodes.fetch_add(nodes, Relaxed) + nodes;
        if limits.nodes.is_some_and(|most| total >= most)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || interrupt.is_raised()
        {
            self.end();
        } else if stop.is_some_and(|stop| stop.load(Relaxed)) && !self.is_over.swap(true, Relaxed) {
            self.is_stopped.store(true, Relaxed);
        }
        self.is_over.load(Relaxed)
    }

    pub fn end(&self) {
        self.is_over.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }
}
