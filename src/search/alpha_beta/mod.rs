//! One thread's principal-variation search.
//!
//! Pruning can miss a win, but never invents one. No move is skipped while all that were tried
//! lose, and a cut-off without a move never returns a proven score. A score strictly inside its
//! window always comes from a line that was searched to its end, never from a bound.

mod move_loop;

use std::collections::VecDeque;
use std::ops::Range;

use super::correction::{Corrections, Traits};
use super::limits::MAX_DEPTH;
use super::ordering::{History, Rated};
use super::parameters::{PLY, Parameters};
use super::request::{Leaf, Scorer, Shared};
use super::score::{self, DRAW, INFINITE, PROVEN, WIN};
use super::table::{Bound, Entry, Glance, exact_key};
use super::tactics::{try_candidates, winning_move};
use crate::bitboard::{Backend, Bitboard, Window};
use crate::eval::{Features, SCORE_SCALE, Scratch, Survey};
use crate::position::{Move, PieceSum, Position, PositionJob, WindowMove};
use crate::rules::{Hive, destinations, repetition_key};

const NODES_BETWEEN_POLLS: u64 = 256;
const ANY_EVALUATION: Range<i32> = -INFINITE..INFINITE;

/// What the search keeps for each ply of the present line.
#[derive(Clone)]
struct Ply {
    killer: WindowMove,
    /// `None` for a position that got none, such as the end of a game.
    evaluation: Option<i32>,
    /// How many nodes at this ply have cut off since their parent began its moves.
    cutoffs: i32,
    is_extended: bool,
    /// The best line from here.
    line: Vec<Move>,
    /// The legal moves with their priors. It is empty until they are needed.
    priors: Vec<Rated>,
    /// The same with their histories added.
    ratings: Vec<Rated>,
    /// The moves that another thread was busy with, and their surprises.
    deferred: VecDeque<(WindowMove, i32)>,
}

pub struct Searcher<'a> {
    pub shared: &'a Shared<'a>,
    /// Once set, scores mean nothing.
    pub is_stopped: bool,
    /// While set, limits are ignored, so that there is a move to return.
    pub must_finish: bool,
    unreported_nodes: u64,
    nodes_between_polls: u64,
    parameters: Parameters,
    scorer: Option<Scorer<'a>>,
    /// What turns an evaluation into a score on the network's scale, which the margins need.
    factor: Option<f64>,
    history: &'a mut History,
    corrections: &'a Corrections,
    plies: Vec<Ply>,
    /// The moves of the present line, by ply.
    pub played: [Move; MAX_DEPTH + 1],
    /// The repetition keys of its positions, the root's first. `None` without the rule.
    keys: Option<[u64; MAX_DEPTH + 1]>,
    features: Box<Features>,
    scratch: Box<Scratch>,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub alpha: i32,
    pub beta: i32,
    /// In units of `PLY`. The horizon is at 0, and never lies past ply `MAX_DEPTH`.
    pub depth: i32,
    pub ply: usize,
    pub sum: PieceSum,
    /// Whether the node will probably fail high.
    pub expects_cut: bool,
}

impl Node {
    #[inline(always)]
    fn is_principal(self) -> bool {
        self.beta - self.alpha > 1
    }
}

/// What is known of a node before its moves are searched.
#[derive(Clone, Copy)]
struct Known {
    key: u64,
    table_key: u64,
    /// `None` under a user's evaluation that has no scale.
    evaluation: Option<i32>,
    /// The table's move, if it is legal here.
    hint: Option<WindowMove>,
}

pub struct Visit<'a, 'b>(pub &'a mut Searcher<'b>, pub Node);

impl PositionJob for Visit<'_, '_> {
    type Output = i32;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> i32 {
        self.0.visit::<B>(position, self.1)
    }
}

impl<'a> Searcher<'a> {
    pub fn new(
        shared: &'a Shared<'a>,
        history: &'a mut History,
        corrections: &'a Corrections,
    ) -> Self {
        let (request, game) = (&shared.request, shared.request.game);
        let ply = Ply {
            killer: WindowMove::PASS,
            evaluation: None,
            cutoffs: 0,
            is_extended: false,
            line: Vec::new(),
            priors: Vec::new(),
            ratings: Vec::new(),
            deferred: VecDeque::new(),
        };
        let calls = request.evaluation.map(|evaluation| evaluation.calls_between_polls());
        let few_nodes = request.limits.nodes.map(|nodes| nodes.div_ceil(16));
        Self {
            shared,
            is_stopped: false,
            must_finish: false,
            unreported_nodes: 0,
            nodes_between_polls: calls
                .into_iter()
                .chain(few_nodes)
                .fold(NODES_BETWEEN_POLLS, u64::min),
            parameters: *request.parameters,
            scorer: request.evaluation.map(|evaluation| evaluation.scorer(game, request.network)),
            factor: match request.evaluation {
                Some(evaluation) => evaluation.scale().map(|scale| f64::from(SCORE_SCALE) / scale),
                None => Some(1.0),
            },
            history,
            corrections,
            plies: vec![ply; MAX_DEPTH + 2],
            played: [Move::Pass; MAX_DEPTH + 1],
            keys: game
                .options()
                .repetition
                .then(|| [game.position().repetition_key(); MAX_DEPTH + 1]),
            features: Box::default(),
            scratch: Box::default(),
        }
    }

    /// The best line from a node that was just searched with an open window.
    pub fn line(&self, ply: usize) -> &[Move] {
        &self.plies[ply].line
    }

    /// Adds this thread's nodes to the count, and says whether the search must end.
    pub fn report_nodes(&mut self) -> bool {
        self.shared.spend(std::mem::take(&mut self.unreported_nodes))
    }

    #[inline(never)]
    fn visit<B: Bitboard>(&mut self, position: &Position<B::Window>, node: Node) -> i32 {
        B::Backend::enter(
            #[inline(always)]
            move || self.search::<B>(position, node),
        )
    }

    #[inline(always)]
    fn search<B: Bitboard>(&mut self, position: &Position<B::Window>, mut node: Node) -> i32 {
        let ply = node.ply;
        self.plies[ply].line.clear();
        self.plies[ply].priors.clear();
        self.plies[ply].evaluation = None;
        self.unreported_nodes += 1;
        if self.unreported_nodes >= self.nodes_between_polls {
            self.is_stopped |= self.report_nodes() && !self.must_finish;
        }
        if let Some(outcome) = position.outcome() {
            return score::of_outcome(outcome, position.turn(), ply);
        }
        let key = position.key_from(node.sum);
        let table_key = exact_key(position, key) ^ self.shared.salt;
        self.shared.table.prefetch_glance::<B::Backend>(table_key ^ self.shared.evaluation_salt);
        if self.is_repetition::<B>(position, node) {
            return DRAW;
        }
        if self.factor.is_none() {
            if let Some(score) = self.score_of_win(position, key, ply, win_in_one::<B>(position)) {
                return score;
            }
            if node.depth <= 0 {
                return self.user_score(position, node);
            }
        }
        if node.depth > 0 {
            self.shared.table.prefetch::<B::Backend>(table_key);
        }
        let (asked_depth, undecided) = (node.depth, self.undecided(node));
        let (mut glance, mut traits) = (None, Traits::default());
        if self.factor.is_some() {
            traits = Traits::of(position, &self.played[..ply]);
            let correction = self.corrections.of(traits, &self.parameters);
            let uncorrected = undecided.start - correction..undecided.end - correction;
            match self.glance::<B>(position, key, table_key, node, uncorrected) {
                Ok(found) => {
                    let evaluation = score::of_evaluation((found.evaluation + correction).into());
                    glance = Some(Glance { evaluation, ..found });
                    self.plies[ply].evaluation = Some(evaluation);
                }
                Err(win) => return win,
            }
        }
        if let Some(glance) = glance.filter(|_| node.depth <= 0) {
            return glance.evaluation;
        }
        let decided = glance.filter(|&Glance { evaluation, is_threatened }| {
            evaluation < undecided.start || (evaluation >= undecided.end && !is_threatened)
        });
        // Near the horizon the table seldom knows better than the margins, and is slow to read.
        let least_depth = if decided.is_some() { self.parameters.table_depth } else { 0 };
        let entry = if node.depth > least_depth { self.entry(table_key, ply) } else { None };
        let verdict = entry.filter(|entry| entry.decides(node.beta) && !node.is_principal());
        if let Some(entry) = verdict.filter(|entry| entry.depth >= node.depth) {
            return entry.score;
        }
        if let Some(glance) = decided {
            // A shallower search that disagrees with the evaluation is a reason to look again.
            let is_high = glance.evaluation >= node.beta;
            if verdict.is_none_or(|entry| (entry.score >= node.beta) == is_high) {
                return glance.evaluation;
            }
        }
        // Mate-distance pruning: nothing here can beat a win that is already known.
        if node.alpha >= WIN - ply as i32 - 2 {
            return node.alpha;
        }

        let hint = entry.and_then(|entry| self.legal_hint::<B>(position, entry.best, ply));
        if hint.is_none() && node.depth > 3 * PLY {
            node.depth -= self.parameters.internal_reduction;
        }
        // Two plies in a row are never extended, so a run of threats can't even double the depth.
        self.plies[ply].is_extended =
            glance.is_some_and(|glance| glance.is_threatened) && !self.plies[ply - 1].is_extended;
        if self.plies[ply].is_extended {
            let room = (MAX_DEPTH - ply) as i32 * PLY;
            node.depth = room.min(node.depth + self.parameters.threat_extension);
        }
        let evaluation = self.plies[ply].evaluation;
        let refined = evaluation.map(|evaluation| match entry {
            Some(entry) if entry.decides(evaluation) => {
                self.parameters.refined(evaluation, entry.score)
            }
            _ => evaluation,
        });
        let known = Known { key, table_key, evaluation: refined, hint };
        let (best, mut score) = self.search_moves::<B>(position, node, known);
        if evaluation.is_some()
            && -PROVEN < node.beta
            && node.beta < score
            && score < PROVEN
            && !node.is_principal()
        {
            score = self.parameters.blended(score, node.beta);
        }
        if !self.is_stopped {
            let (bound, best) = match score {
                _ if score >= node.beta => (Bound::Lower, best),
                _ if score <= node.alpha => (Bound::Upper, hint.unwrap_or(WindowMove::PASS)),
                _ => (Bound::Exact, best),
            };
            let entry = Entry { best, score, depth: asked_depth, bound };
            if let Some(evaluation) = evaluation.filter(|&evaluation| entry.decides(evaluation)) {
                self.corrections.learn(traits, score - evaluation, asked_depth, &self.parameters);
            }
            let score = score::rebased(score, ply as i32);
            self.shared.table.put(table_key, Entry { score, ..entry });
        }
        score
    }

    /// The table's entry, with a proof's distance counted from the root.
    #[inline(always)]
    fn entry(&self, table_key: u64, ply: usize) -> Option<Entry> {
        let entry = self.shared.table.get(table_key)?;
        Some(Entry { score: score::rebased(entry.score, -(ply as i32)), ..entry })
    }

    /// The evaluations at which a position needs a search.
    #[inline(always)]
    fn undecided(&self, node: Node) -> Range<i32> {
        if node.depth <= 0 {
            0..0
        } else if node.is_principal() || node.alpha.abs().max(node.beta.abs()) >= PROVEN {
            ANY_EVALUATION
        } else {
            self.parameters.undecided(node.alpha, node.beta, node.depth)
        }
    }

    /// The evaluation of a position, or else the score of its win in one. If it has to be worked
    /// out, and is among `undecided`, the moves are rated from the same survey.
    #[inline(always)]
    fn glance<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        key: u64,
        table_key: u64,
        node: Node,
        undecided: Range<i32>,
    ) -> Result<Glance, i32> {
        let cache_key = table_key ^ self.shared.evaluation_salt;
        if let Some(glance) = self.shared.table.glance(cache_key) {
            return Ok(glance);
        }
        let (glance, win) = self.examine::<B>(position, node, Some(undecided));
        if win.is_none() {
            self.shared.table.put_glance(cache_key, glance);
        }
        self.score_of_win(position, key, node.ply, win).map_or(Ok(glance), Err)
    }

    /// Surveys a position. With `undecided`, it evaluates and looks for a win in one, and lists the
    /// moves only if the evaluation is in that range. Without, it only lists them.
    #[inline(never)]
    fn examine<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        node: Node,
        undecided: Option<Range<i32>>,
    ) -> (Glance, Option<WindowMove>) {
        B::Backend::enter(
            #[inline(always)]
            move || {
                let (network, survey) = (self.shared.request.network, Survey::<B>::of(position));
                let mut glance = Glance { evaluation: 0, is_threatened: survey.is_threatened() };
                let (mut win, mut is_described) = (None, false);
                if let Some(undecided) = undecided {
                    win = if survey.may_win() { try_candidates::<B>(position) } else { None };
                    // Only a weak level, which may overlook the win, needs the evaluation then.
                    if win.is_some() && self.shared.request.level.sees_everything() {
                        return (glance, win);
                    }
                    glance.evaluation = if self.scorer.is_some() {
                        self.user_score(position, node)
                    } else {
                        self.features.describe(&survey);
                        is_described = true;
                        score::of_evaluation(network.evaluate::<B::Backend>(&self.features).into())
                    };
                    if win.is_some() || !undecided.contains(&glance.evaluation) {
                        return (glance, win);
                    }
                }
                if !is_described {
                    self.features.describe(&survey);
                }
                let found = network.policy.priors(&survey, &self.features, &mut self.scratch);
                let priors = &mut self.plies[node.ply].priors;
                priors.resize(found.len(), Rated::ABOVE_ALL);
                for (rated, &(legal, prior)) in priors.iter_mut().zip(found) {
                    *rated = Rated::new(legal, prior);
                }
                (glance, win)
            },
        )
    }

    #[inline(always)]
    fn score_of_win<W: Window>(
        &mut self,
        position: &Position<W>,
        key: u64,
        ply: usize,
        win: Option<WindowMove>,
    ) -> Option<i32> {
        let win = win.filter(|&win| !self.shared.request.level.overlooks(key, win))?;
        self.plies[ply].line.push(position.user_move(win));
        Some(WIN - ply as i32 - 1)
    }

    /// The table's move may be for another frame, or for other piece numbers.
    #[inline(always)]
    fn legal_hint<B: Bitboard>(
        &self,
        position: &Position<B::Window>,
        hint: WindowMove,
        ply: usize,
    ) -> Option<WindowMove> {
        let (piece, to) = hint.parts::<B::Window>()?;
        let (hint, priors) = (WindowMove::new(piece, to), &self.plies[ply].priors);
        let is_legal = if priors.is_empty() {
            destinations::<B>(position, piece).contains(to)
        } else {
            priors.iter().any(|prior| prior.candidate() == hint)
        };
        is_legal.then_some(hint)
    }

    fn user_score<W: Window>(&mut self, position: &Position<W>, node: Node) -> i32 {
        let leaf =
            Leaf { position: position.into(), sum: node.sum, line: &self.played[..node.ply] };
        let scored = self.scorer.as_mut().map(|scorer| scorer(leaf));
        let Some(Ok(score)) =
            scored.map(|score| score.map_err(|error| self.shared.failure.set(error)))
        else {
            self.shared.end();
            self.is_stopped = true;
            return DRAW;
        };
        score::of_evaluation(
            self.factor.map_or(score, |factor| (score as f64 * factor).round() as i64),
        )
    }

    /// A line that comes back to a position could come back again, so its second occurrence counts.
    #[inline(always)]
    fn is_repetition<B: Bitboard>(&mut self, position: &Position<B::Window>, node: Node) -> bool {
        let Some(keys) = &mut self.keys else { return false };
        let (key, ply) = (repetition_key::<B>(position, node.sum), node.ply);
        keys[ply] = key;
        keys[..ply].contains(&key) || self.shared.repeated.contains(key)
    }
}

// It isn't inlined, which keeps the frames of the recursion small.
#[inline(never)]
fn win_in_one<B: Bitboard>(position: &Position<B::Window>) -> Option<WindowMove> {
    B::Backend::enter(
        #[inline(always)]
        move || winning_move(&Hive::<B>::of(position)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::Network;
    use crate::game::Game;
    use crate::search::{Limits, Request, table::Table};

    fn read(text: &str) -> Game {
        crate::notation::read_game(text, Default::default()).unwrap()
    }

    /// The score of a position that a line meets so many plies before the greatest depth.
    fn score_near_the_limit(game: &Game, plies: usize, parameters: &Parameters) -> i32 {
        let (root, interrupt) = (read("Base"), &crate::parallel::Interrupt::never());
        let request = Request::new(&root, Network::embedded(), Limits::default(), interrupt);
        let (request, table) = (Request { parameters, ..request }, Table::new(1).unwrap());
        let (shared, mut history) = (Shared::new(&request, &table, 1), History::new());
        let corrections = Corrections::new();
        let mut searcher = Searcher::new(&shared, &mut history, &corrections);
        let (alpha, beta, sum) = (-INFINITE, INFINITE, game.position().piece_sum());
        let (depth, ply) = (plies as i32 * PLY, MAX_DEPTH - plies);
        let node = Node { alpha, beta, depth, ply, sum, expects_cut: false };
        game.position().run(Visit(&mut searcher, node))
    }

    #[test]
    fn a_leaf_at_the_greatest_depth_has_the_networks_score() {
        let leaf = read("Base;;;wS1;bA1 wS1-;wQ -wS1");
        let expected = leaf.position().run(&**Network::embedded());
        assert_ne!(expected, DRAW);
        assert_eq!(score_near_the_limit(&leaf, 0, &Parameters::DEFAULT), expected);
    }

    #[test]
    fn a_threat_is_not_extended_past_the_greatest_depth() {
        let threatened = read(
            r"Base;;;wG1;bG1 \wG1;wA1 /wG1;bQ -bG1;wA2 -wA1;bQ -wG1;wQ -wA2;bG2 -bG1;wS1 wA1\",
        );
        let plain = Parameters { threat_extension: 0, ..Parameters::DEFAULT };
        let expected = score_near_the_limit(&threatened, 1, &plain);
        assert!(expected.abs() < PROVEN, "there is a defence");
        assert_eq!(score_near_the_limit(&threatened, 1, &Parameters::DEFAULT), expected);
    }
}
