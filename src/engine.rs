//! The engine as its users know it: settings, limits, levels, stopping and pondering.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::bitboard::BackendKind;
use crate::book::Book;
use crate::clock::Instant;
use crate::error::{Error, Result};
use crate::eval::{Network, SCORE_SCALE};
use crate::game::Game;
use crate::parallel::{Interrupt, with_stack_for};
use crate::position::Move;
use crate::search::{
    self, Evaluation, Level, Limits, Line, MAX_PLIES, Parameters, Request, Workspace, score,
};

pub const MAX_THREADS: usize = 1024;
/// An opponent who has gone away mustn't keep a core busy for ever.
const MOST_PONDERING: Duration = Duration::from_secs(120);
/// Enough for a fair score of a book's move, in about a hundredth of a second.
const BOOK_NODES: u64 = 10_000;

/// How an [`Engine`] plays.
#[derive(Clone)]
pub struct Settings {
    /// The size of the transposition table, in MiB.
    pub table_mb: usize,
    /// The threads of a search.
    pub threads: usize,
    /// `None` is the built-in network.
    pub network: Option<Arc<Network>>,
    /// The opening book of [`Engine::search`] and [`Engine::choose`].
    pub book: Option<Arc<Book>>,
    /// From 1, a beginner's opponent, to 5, full strength. With a level, a search needs no limit.
    pub level: Option<f64>,
    /// Decides which moves a weak level overlooks, and which of a book's moves is played.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { table_mb: 32, threads: 1, network: None, book: None, level: None, seed: 0 }
    }
}

/// All that a search can be asked, besides the game.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// The search ends at the first of these that it reaches.
    pub limits: Limits,
    /// How many of the best moves get a result.
    pub lines: usize,
    /// Only these first moves are searched.
    pub moves: Option<&'a [Move]>,
    /// Once another thread sets it, the search returns what it has.
    pub stop: Option<&'a AtomicBool>,
    /// Gets the results after each depth. Its error ends the search.
    pub on_info: Option<OnInfo<'a>>,
    /// Is called every 20 ms, on the thread that began the search. Its error ends the search.
    pub poll: Option<&'a (dyn Fn() -> Result<()> + Sync)>,
}

type OnInfo<'a> = &'a dyn Fn(&[SearchResult]) -> Result<()>;

impl From<Limits> for Query<'_> {
    fn from(limits: Limits) -> Self {
        Self { limits, lines: 1, moves: None, stop: None, on_info: None, poll: None }
    }
}

/// A move, with what the search expects of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchResult {
    /// The expected line. It is never empty, and with a proven score it ends the game.
    pub pv: Vec<Move>,
    /// For the side to move. A win in `n` plies is `30000 - n`.
    pub score: i32,
    /// In plies.
    pub depth: usize,
    /// The positions that the whole search has visited.
    pub nodes: u64,
    /// How long the whole search has taken.
    pub time: Duration,
    /// Whether [`Query::stop`] cut the search short.
    pub stopped: bool,
}

impl SearchResult {
    /// The first move of the line.
    pub fn best_move(&self) -> Move {
        self.pv[0]
    }

    /// The plies to a proven win, or minus those to a proven loss.
    pub fn win_in(&self) -> Option<i32> {
        score::win_in(self.score)
    }

    /// The mover's expected result, from 0 for a loss to 1 for a win.
    pub fn expected_result(&self) -> f64 {
        1.0 / (1.0 + (-f64::from(self.score) / f64::from(SCORE_SCALE)).exp())
    }
}

/// An alpha-beta searcher that keeps its table from search to search.
///
/// With one thread and no time limit, a new or cleared engine always gives the same result.
///
/// ```
/// use hive_core::{Engine, Game, Limits, Query, Settings};
///
/// let game: Game = "Base;InProgress;White[2];wS1;bG1 wS1-".parse()?;
/// let mut engine = Engine::new(Settings { table_mb: 1, ..Settings::default() })?;
/// assert!(game.is_legal(engine.search(&game, Limits::nodes(500))?.best_move()));
///
/// let best = engine.analyse(&game, Query { lines: 2, ..Limits::depth(2).into() })?;
/// assert!(best[0].score >= best[1].score);
/// # Ok::<(), hive_core::Error>(())
/// ```
pub struct Engine {
    style: Style,
    workspace: Workspace,
}

/// All that decides how an engine plays, but for what it has learned.
#[derive(Clone)]
struct Style {
    settings: Settings,
    level: Level,
    parameters: Parameters,
    evaluation: Option<Arc<dyn Evaluation>>,
}

impl Engine {
    /// Fails if a setting is out of range, or the system refuses the table.
    pub fn new(settings: Settings) -> Result<Self> {
        Self::custom(settings, Parameters::DEFAULT, None)
    }

    /// An engine with other margins, or a user's evaluation.
    pub(crate) fn custom(
        settings: Settings,
        parameters: Parameters,
        evaluation: Option<Arc<dyn Evaluation>>,
    ) -> Result<Self> {
        let Settings { table_mb, threads, level, seed, .. } = settings;
        if table_mb == 0 || !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Invalid(format!(
                "an engine needs a table of 1 MiB or more, and from 1 to {MAX_THREADS} threads"
            )));
        }
        let level = level.map_or(Ok(Level::FULL), Level::new)?.with_seed(seed);
        let workspace = Workspace::new(table_mb, threads)?;
        Ok(Self { style: Style { settings, level, parameters, evaluation }, workspace })
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.style.settings
    }

    /// A new engine that is like this one, but for its settings and its empty table.
    pub fn with_settings(&self, settings: Settings) -> Result<Self> {
        Self::custom(settings, self.style.parameters, self.style.evaluation.clone())
    }

    /// Forgets all earlier searches.
    pub fn clear(&mut self) {
        self.workspace.clear();
    }

    /// The move to play in a game that isn't over: the book's, or else the best that it finds.
    pub fn search(&mut self, game: &Game, limits: Limits) -> Result<SearchResult> {
        self.choose(game, limits.into())
    }

    /// Like [`search`](Self::search), for a whole query, whose `lines` it ignores.
    ///
    /// A book's move gets its score and line from a short search of that move alone.
    pub fn choose(&mut self, game: &Game, query: Query) -> Result<SearchResult> {
        self.style.check(query.limits)?;
        let (from_book, mut query) =
            (self.book_move(game, query.moves)?, Query { lines: 1, ..query });
        if let Some(chosen) = &from_book {
            query.moves = Some(std::slice::from_ref(chosen));
            query.limits.nodes = Some(query.limits.nodes.unwrap_or(u64::MAX).min(BOOK_NODES));
        }
        Ok(self.analyse(game, query)?.swap_remove(0))
    }

    fn book_move(&self, game: &Game, allowed: Option<&[Move]>) -> Result<Option<Move>> {
        let Settings { book: Some(book), seed, .. } = self.settings() else { return Ok(None) };
        let mut legal = game.legal_moves();
        if let Some(allowed) = allowed.filter(|_| !legal.is_empty()) {
            allowed.iter().try_for_each(|&candidate| game.checked(candidate).map(drop))?;
            legal.retain(|candidate| allowed.contains(candidate));
        }
        Ok(book.choose(game, &legal, *seed))
    }

    /// A result for each line that the query asks for, the best first. It ignores the book.
    pub fn analyse(&mut self, game: &Game, query: Query) -> Result<Vec<SearchResult>> {
        self.style.check(query.limits)?;
        if self.style.evaluation.as_ref().is_some_and(|evaluation| evaluation.may_change()) {
            self.clear();
        }
        watching(query, |watch| self.style.search(&mut self.workspace, game, query, watch))
    }

    /// The best move of each of `count` games, which the engine's threads share out.
    ///
    /// Each is searched as by a new engine with one thread. Of the query, only the limits, `stop`
    /// and `poll` count. It ignores the book.
    pub fn search_many(
        &mut self,
        count: usize,
        game: impl Fn(usize) -> Result<Game> + Sync,
        query: Query,
    ) -> Result<Vec<SearchResult>> {
        let Query { limits, stop, .. } = query;
        self.style.check(limits)?;
        watching(query, |watch| {
            self.workspace.share_out(count, watch.interrupt, |workspace, index| {
                let query = Query { stop, ..limits.into() };
                Ok(self.style.search(workspace, &game(index)?, query, watch)?.swap_remove(0))
            })
        })
    }

    /// Searches the opponent's position until `stop` is set, for two minutes at most. The next
    /// search finds that work in the table. Below full strength it returns at once.
    pub fn ponder(&mut self, game: &Game, stop: &AtomicBool) {
        if self.settings().level.is_none_or(|level| level == Level::MOST) {
            // A fault of the evaluation will come up again in a search that someone waits for.
            _ = self
                .analyse(game, Query { stop: Some(stop), ..Limits::time(MOST_PONDERING).into() });
        }
    }
}

impl Style {
    fn check(&self, limits: Limits) -> Result<()> {
        if limits.is_unlimited() && self.settings.level.is_none() {
            return Err(Error::Invalid("a search needs a limit: give time, depth or nodes".into()));
        }
        Ok(())
    }

    fn search(
        &self,
        workspace: &mut Workspace,
        game: &Game,
        query: Query,
        watch: &Watch,
    ) -> Result<Vec<SearchResult>> {
        // The time counts from here, since the built-in network is unpacked on its first use.
        let started = Instant::now();
        let network = self.settings.network.as_ref().unwrap_or_else(|| Network::embedded());
        let request = Request {
            evaluation: self.evaluation.as_deref(),
            level: self.level,
            parameters: &self.parameters,
            lines: query.lines.max(1),
            moves: query.moves,
            stop: query.stop,
            started,
            ..Request::new(game, network, query.limits, watch.interrupt)
        };
        let results = |lines: &[Line], nodes, stopped| -> Vec<_> {
            let time = started.elapsed();
            let result = |Line { moves, score, depth }| SearchResult {
                pv: moves,
                score,
                depth,
                nodes,
                time,
                stopped,
            };
            lines.iter().cloned().map(result).collect()
        };
        let found = workspace.search(&request, |lines, nodes| {
            if let Some(on_info) = query.on_info.filter(|_| !watch.interrupt.is_raised())
                && let Err(error) = on_info(&results(lines, nodes, false))
            {
                _ = watch.failure.set(error);
                watch.interrupt.raise();
            }
        })?;
        Ok(results(&found.lines, found.nodes, found.is_stopped))
    }
}

/// The moves that force a win within `plies` plies, of which there may be 64. The answer is exact.
///
/// ```
/// use hive_core::{Color, Game, Outcome, solve};
///
/// let mut game: Game = "Base;;;wS1;bS1 wS1-;wQ -wS1;bQ bS1-;wA1 -wQ;bG1 bQ/;wA2 /wQ;bG2 bQ-;\
///     wA1 bS1/;bB1 bQ\\;wB1 -wQ;bB2 bG2-".parse()?;
/// let wins = solve(&game, 1)?;
/// game.push(wins[0])?;
/// # assert_eq!(solve(&Game::default(), 3)?, []);
/// assert_eq!(game.outcome(), Some(Outcome::Won(Color::White)));
/// # Ok::<(), hive_core::Error>(())
/// ```
pub fn solve(game: &Game, plies: usize) -> Result<Vec<Move>> {
    if plies > MAX_PLIES {
        return Err(Error::Invalid(format!("plies must be {MAX_PLIES} at most, not {plies}")));
    }
    if game.outcome().is_some() {
        return Err(Error::Invalid("the game is over, so there is nothing to solve".into()));
    }
    Ok(with_stack_for(plies, &Interrupt::never(), || search::solve(game, plies, &|| false)))
}

/// The vector instructions in use: `avx512`, `avx2`, `neon` or `portable`.
///
/// They are the fastest that the processor has, unless the variable `HIVE_CORE_BACKEND` names
/// others. If it names none that run here, this fails, and the crate uses `portable`.
pub fn backend() -> Result<&'static str> {
    BackendKind::from_environment().map(|_| BackendKind::active().name())
}

/// Ends a job at the first error of one of the caller's functions.
struct Watch<'a> {
    interrupt: &'a Interrupt<'a>,
    failure: &'a OnceLock<Error>,
}

fn watching<T>(query: Query, job: impl FnOnce(&Watch) -> Result<T>) -> Result<T> {
    let (poll, failure) = (query.poll, OnceLock::new());
    let check = || poll.is_some_and(|poll| poll().map_err(|error| failure.set(error)).is_err());
    let result = job(&Watch { interrupt: &Interrupt::new(&check), failure: &failure });
    failure.into_inner().map_or(result, Err)
}
