//! What a search keeps for the next, and the threads and reports around it.

use std::sync::{Arc, Mutex};
use std::thread;

use super::alpha_beta::Searcher;
use super::correction::Corrections;
use super::level::Level;
use super::limits::{Limits, MAX_DEPTH};
use super::ordering::History;
use super::request::{Found, Line, Request, Shared};
use super::root::Root;
use super::score::PROVEN;
use super::table::Table;
use crate::error::{Error, Result};
use crate::eval::Network;
use crate::game::Game;
use crate::memory;
use crate::parallel::{Interrupt, share_out, try_spawn};
use crate::position::Move;

/// The plies that the solver checks, each from some depth on, and once the search has spent so many
/// nodes that it adds little.
const HORIZONS: [(usize, usize, u64); 3] = [(3, 2, 0), (5, 5, 50_000), (7, 7, 3_000_000)];

pub struct Workspace {
    table: Table,
    /// The first thread's. Each helper starts from a copy: it is written too often to be shared.
    history: History,
    corrections: Corrections,
    /// The previous search's table salt. When it changes, the history and corrections are cleared.
    salt: u64,
    threads: usize,
}

impl Workspace {
    pub fn new(table_mebibytes: usize, threads: usize) -> Result<Self> {
        Ok(Self {
            table: Table::new(table_mebibytes)?,
            history: History::new(),
            corrections: Corrections::new(),
            salt: 0,
            threads,
        })
    }

    /// Makes it as good as new, in constant time.
    pub fn clear(&mut self) {
        self.table.clear();
        self.history.clear();
        self.corrections.clear();
    }

    /// `report` gets the best lines and the nodes searched after each depth.
    pub fn search(
        &mut self,
        request: &Request,
        mut report: impl FnMut(&[Line], u64),
    ) -> Result<Found> {
        if request.game.outcome().is_some() {
            return Err(Error::Invalid("the game is over, so there is nothing to search".into()));
        }
        if request.moves.is_some_and(<[Move]>::is_empty) {
            return Err(Error::Invalid("moves is empty, so there is nothing to search".into()));
        }
        for &candidate in request.moves.unwrap_or_default() {
            request.game.checked(candidate)?;
        }
        self.table.begin_search(request.level.limit(request.limits).likely_nodes());
        let shared = &Shared::new(request, &self.table, self.threads);
        if std::mem::replace(&mut self.salt, shared.salt) != shared.salt {
            self.history.clear();
            self.corrections.clear();
        }
        let (helpers_lines, corrections) = (&Mutex::new(Vec::new()), &self.corrections);
        let (mut lines, is_complete) = thread::scope(|scope| {
            // Starting many threads takes time, which counts too.
            for _ in (1..self.threads).take_while(|_| !shared.spend(0)) {
                let mut history = self.history.clone();
                try_spawn(scope, move || {
                    let (mut lines, _) =
                        deepen(Searcher::new(shared, &mut history, corrections), None);
                    helpers_lines.lock().expect("no thread panics").push(lines.swap_remove(0));
                });
            }
            let searcher = Searcher::new(shared, &mut self.history, corrections);
            let found = deepen(searcher, Some(&mut report));
            shared.end();
            found
        });
        if let Some(error) = shared.failure.get() {
            return Err(error.clone());
        }
        for line in helpers_lines.lock().expect("no thread panics").drain(..) {
            if lines.len() == 1 && is_better(&line, &lines[0]) {
                lines[0] = line;
            }
        }
        Ok(Found { lines, nodes: shared.nodes(), is_stopped: shared.is_stopped() && !is_complete })
    }

    /// The move of a level, on its own budget of nodes.
    pub fn choose(
        &mut self,
        game: &Game,
        network: &Arc<Network>,
        level: Level,
        interrupt: &Interrupt,
    ) -> Result<Move> {
        let request =
            Request { level, ..Request::new(game, network, Limits::default(), interrupt) };
        Ok(self.search(&request, |_, _| {})?.lines[0].moves[0])
    }

    /// Runs `work(engine, task)` for each task on this engine's threads, and gives the results in
    /// order. Each task gets a cleared one-thread engine with a table of this one's size, so that
    /// its result depends on no other task. Those not begun when `interrupt` is raised are left out.
    pub fn share_out<T: Send>(
        &mut self,
        tasks: usize,
        interrupt: &Interrupt,
        work: impl Fn(&mut Self, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut results = Vec::new();
        memory::reserve(&mut results, tasks)?;
        let (results, mebibytes) = (Mutex::new(results), self.table.mebibytes());
        share_out(tasks, self.threads, interrupt, |engine: &mut Option<Self>, task| {
            let result =
                engine.take().map_or_else(|| Self::new(mebibytes, 1), Ok).and_then(|own| {
                    let own = engine.insert(own);
                    own.clear();
                    work(own, task)
                });
            if result.is_err() {
                interrupt.raise();
            }
            results.lock().expect("no thread panics").push((task, result));
        });
        let mut results = results.into_inner().expect("no thread panics");
        results.sort_unstable_by_key(|&(task, _)| task);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// Whether a helper's line should replace the first thread's: it is a quicker win, or from a deeper
/// search of a position that has no proof yet.
fn is_better(helper: &Line, first: &Line) -> bool {
    if first.score.abs() > PROVEN {
        helper.score > first.score.max(PROVEN)
    } else {
        helper.score > PROVEN || (helper.depth > first.depth && helper.score > -PROVEN)
    }
}

type Report<'a> = &'a mut dyn FnMut(&[Line], u64);

/// One thread's lines, and whether it finished all that it meant to. Only the first thread has a
/// `report`, runs the solver and watches the clock.
fn deepen(searcher: Searcher, mut report: Option<Report>) -> (Vec<Line>, bool) {
    let (shared, is_first) = (searcher.shared, report.is_some());
    let Request { limits, level, .. } = shared.request;
    let mut root = Root::new(searcher);
    let solves = is_first && level.sees_everything();
    let mut horizons = HORIZONS.into_iter().filter(|_| solves).peekable();
    let (last_depth, mut last_choice) =
        (limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH), None);
    let mut is_solver_cut_short = false;
    for depth in 1..=last_depth {
        root.deepen(depth);
        root.searcher.report_nodes();
        if root.searcher.is_stopped {
            break;
        }
        // A lopsided position gets deep on few nodes, and its next depth may then never end.
        while let Some(&(plies, least_depth, cost)) = horizons.peek()
            && depth >= least_depth
            && (shared.nodes() >= cost
                || depth >= 3 * plies
                || (plies <= 5 && limits.depth.is_some() && depth == last_depth))
        {
            root.solve(plies, least_depth);
            is_solver_cut_short = shared.spend(0);
            horizons.next();
        }
        let lines = root.best_lines();
        if let Some(report) = &mut report {
            report(&lines, shared.nodes());
        }
        let is_unsettled = last_choice.replace(lines[0].moves[0]) != Some(lines[0].moves[0]);
        let soft_limit = limits.clock.filter(|_| is_first).map(|clock| clock.enough(is_unsettled));
        let has_had_its_share =
            soft_limit.is_some_and(|enough| shared.request.started.elapsed() >= enough);
        let is_forced = root.has_one_move() && shared.deadline.is_some() && depth >= 4;
        if depth == last_depth || root.is_settled(depth) || is_forced || has_had_its_share {
            return (lines, !is_solver_cut_short);
        }
        if shared.spend(0) {
            break;
        }
    }
    (root.best_lines(), false)
}
