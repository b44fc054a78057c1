//! The engine: limits, threads and reports around the search. Threads share only the table.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use super::alpha_beta::Searcher;
use super::root::Root;
use super::table::Table;
use crate::error::{Error, Result};
use crate::eval::Network;
use crate::game::Game;
use crate::parallel::{Interrupt, try_spawn};
use crate::position::Move;

pub const MAX_DEPTH: usize = 96;
/// The plies that the solver checks, each once the search has spent so many nodes that it adds little.
const HORIZONS: [(usize, u64); 3] = [(3, 0), (5, 50_000), (7, 3_000_000)];

/// The search ends at the first that is reached, but always finishes depth 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub deadline: Option<Instant>,
    pub depth: Option<usize>,
    pub nodes: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// Never empty.
    pub moves: Vec<Move>,
    pub score: i32,
    pub depth: usize,
}

pub struct Request<'a> {
    pub game: &'a Game,
    pub network: &'a Network,
    pub limits: Limits,
    /// How many of the best moves get exact scores.
    pub lines: usize,
    /// Once raised, the search returns what it has.
    pub interrupt: &'a Interrupt<'a>,
    /// The same, for a flag that another thread sets.
    pub stop: &'a AtomicBool,
}

/// What the threads of one search have in common.
pub struct Shared<'a> {
    pub game: &'a Game,
    pub network: &'a Network,
    pub table: &'a Table,
    /// Keys leave out the rules, so the table's keys have them mixed in.
    pub salt: u64,
    request: &'a Request<'a>,
    nodes: AtomicU64,
    is_over: AtomicBool,
}

impl Shared<'_> {
    /// Counts nodes, and says whether the search must end.
    #[inline(never)]
    pub fn spend(&self, nodes: u64) -> bool {
        let Request { limits, interrupt, stop, .. } = self.request;
        let total = self.nodes.fetch_add(nodes, Relaxed) + nodes;
        if limits.nodes.is_some_and(|most| total >= most)
            || limits.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || interrupt.is_raised()
            || stop.load(Relaxed)
        {
            self.is_over.store(true, Relaxed);
        }
        self.is_over.load(Relaxed)
    }
}

pub struct Engine {
    table: Table,
    threads: usize,
}

impl Engine {
    pub fn new(table_mebibytes: usize, threads: usize) -> Result<Self> {
        Ok(Self { table: Table::new(table_mebibytes)?, threads })
    }

    pub fn clear(&mut self) {
        self.table.clear();
    }

    /// The best lines, best first, and the nodes searched. `report` gets both after each depth.
    pub fn search(
        &mut self,
        request: &Request,
        mut report: impl FnMut(&Line, u64),
    ) -> Result<(Vec<Line>, u64)> {
        let game = request.game;
        if game.outcome().is_some() {
            return Err(Error::Invalid("the game is over, so there is nothing to search".into()));
        }
        self.table.begin_search();
        let options = game.options();
        let rules = u64::from(game.position().game_type().pieces().0) << 2
            | u64::from(options.tournament) << 1
            | u64::from(options.repetition);
        let shared = &Shared {
            game,
            network: request.network,
            table: &self.table,
            salt: rules.wrapping_mul(0x9E37_79B9_7F4A_7C15),
            request,
            nodes: AtomicU64::new(0),
            is_over: AtomicBool::new(false),
        };
        let lines = thread::scope(|scope| {
            // Starting many threads takes time, which counts too.
            for helper in (1..self.threads).take_while(|_| !shared.spend(0)) {
                try_spawn(scope, move || deepen(shared, helper, |_, _| {}));
            }
            let lines = deepen(shared, 0, &mut report);
            shared.is_over.store(true, Relaxed);
            lines
        });
        Ok((lines, shared.nodes.load(Relaxed)))
    }
}

fn deepen(shared: &Shared, thread: usize, mut report: impl FnMut(&Line, u64)) -> Vec<Line> {
    let Request { limits, lines, .. } = *shared.request;
    let mut root = Root::new(Searcher::new(shared), lines);
    let mut horizons = HORIZONS.into_iter().filter(|_| thread == 0).peekable();
    // Half of the helpers skip depths, so that threads don't all search the same tree at once.
    for depth in (1..=limits.depth.unwrap_or(MAX_DEPTH)).step_by(1 + thread % 2) {
        root.deepen(depth);
        let nodes = std::mem::take(&mut root.searcher.unreported_nodes);
        shared.nodes.fetch_add(nodes, Relaxed);
        if root.searcher.is_stopped {
            break;
        }
        while let Some(&(plies, cost)) = horizons.peek()
            && depth >= plies
            && (shared.nodes.load(Relaxed) >= cost || (plies <= 5 && limits.depth == Some(depth)))
        {
            root.solve(plies);
            horizons.next();
        }
        report(&root.best_lines()[0], shared.nodes.load(Relaxed));
        let is_forced = root.has_one_move() && limits.deadline.is_some() && depth >= 4;
        if shared.spend(0) || root.is_settled(depth) || is_forced {
            break;
        }
    }
    root.best_lines()
}
