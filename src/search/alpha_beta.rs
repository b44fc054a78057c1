//! One thread's principal-variation search.
//!
//! Pruning can miss a win, but never invents one: no move is skipped while all that were tried
//! lose, and a cut-off without a move never returns a proven score.

use super::Trail;
use super::engine::{MAX_DEPTH, Shared};
use super::ordering::{HINT_BONUS, History, KILLER_BONUS, Rated};
use super::pruning::{
    is_hopeless_for_mover, is_hopeless_for_opponent, moves_worth_trying, reduced_depth,
};
use super::score::{self, DRAW, INFINITE, MAX_EVALUATION, PROVEN, WIN};
use super::table::{Bound, Entry};
use super::tactics::winning_move;
use crate::bitboard::{Backend, Bitboard};
use crate::eval::{Network, Scratch, Survey};
use crate::position::{Move, MoveTable, Position, PositionJob, WindowMove};
use crate::rules::Hive;

const NODES_BETWEEN_POLLS: u64 = 256;

#[derive(Clone)]
struct Frame {
    evaluation: i32,
    killer: WindowMove,
    /// The best line from this ply.
    line: Vec<Move>,
}

pub struct Searcher<'a> {
    pub shared: &'a Shared<'a>,
    pub trail: Trail<'a>,
    /// Once set, scores mean nothing.
    pub is_stopped: bool,
    /// While set, limits are ignored, so that there is a move to return.
    pub must_finish: bool,
    pub unreported_nodes: u64,
    history: History,
    frames: Vec<Frame>,
    /// The rated moves of every ply of the present line, end to end.
    moves: Vec<Rated>,
    scratch: Box<Scratch>,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub alpha: i32,
    pub beta: i32,
    pub depth: i32,
    pub ply: usize,
}

impl Node {
    #[inline(always)]
    fn child(self, alpha: i32, beta: i32, depth: i32) -> Self {
        Self { alpha: -beta, beta: -alpha, depth, ply: self.ply + 1 }
    }

    #[inline(always)]
    fn is_principal(self) -> bool {
        self.beta - self.alpha > 1
    }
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
    pub fn new(shared: &'a Shared<'a>) -> Self {
        let frame = Frame { evaluation: 0, killer: WindowMove::PASS, line: Vec::new() };
        Self {
            shared,
            trail: Trail::after(shared.game),
            is_stopped: false,
            must_finish: false,
            unreported_nodes: 0,
            history: History::new(),
            frames: vec![frame; MAX_DEPTH + 2],
            moves: Vec::new(),
            scratch: Box::new(Network::scratch()),
        }
    }

    /// The best line from a node that was just searched with an open window.
    pub fn line(&self, ply: usize) -> &[Move] {
        &self.frames[ply].line
    }

    #[inline(never)]
    fn visit<B: Bitboard>(&mut self, position: &Position<B::Window>, node: Node) -> i32 {
        B::Backend::enter(
            #[inline(always)]
            move || self.search::<B>(position, node),
        )
    }

    #[inline(never)]
    fn score_after<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        legal: WindowMove,
        child: Node,
    ) -> i32 {
        B::Backend::enter(
            #[inline(always)]
            move || -position.run_after::<B, _>(legal, Visit(self, child)),
        )
    }

    #[inline(always)]
    fn search<B: Bitboard>(&mut self, position: &Position<B::Window>, node: Node) -> i32 {
        let ply = node.ply;
        self.frames[ply].line.clear();
        self.unreported_nodes += 1;
        if self.unreported_nodes >= NODES_BETWEEN_POLLS {
            let is_spent = self.shared.spend(std::mem::take(&mut self.unreported_nodes));
            self.is_stopped = is_spent && !self.must_finish;
        }
        if let Some(outcome) = position.outcome() {
            return score::of_outcome(outcome, position.turn(), ply);
        }
        let hive = Hive::<B>::of(position);
        let win = winning_move(&hive);
        // Most nodes are leaves, where a key would cost more than a repetition can matter.
        let needs_key = node.depth > 0 || ply <= 2 || win.is_some();
        let key = if needs_key { position.key() } else { 0 };
        if needs_key && self.is_repetition(key) {
            return DRAW;
        }
        if let Some(win) = win {
            self.frames[ply].line.push(position.user_move(win));
            return WIN - ply as i32 - 1;
        }
        if node.alpha >= WIN - ply as i32 - 2 {
            return node.alpha;
        }
        let entry =
            if node.depth > 0 { self.shared.table.get(key ^ self.shared.salt) } else { None };
        if let Some(entry) = entry.filter(|entry| entry.depth >= node.depth && !node.is_principal())
        {
            let score = score::rebased(entry.score, -(ply as i32));
            let wrong_bound = if score >= node.beta { Bound::Upper } else { Bound::Lower };
            if entry.bound != wrong_bound {
                return score;
            }
        }

        let survey = Survey::of(&hive);
        let evaluation =
            self.shared.network.evaluate(&survey).clamp(-MAX_EVALUATION, MAX_EVALUATION);
        if node.depth <= 0 {
            return evaluation;
        }
        self.frames[ply].evaluation = evaluation;
        let is_decided = is_hopeless_for_mover(node.alpha - evaluation, node.depth)
            || (is_hopeless_for_opponent(evaluation - node.beta, node.depth)
                && !survey.is_threatened());
        if is_decided && !node.is_principal() && node.alpha.abs().max(node.beta.abs()) < PROVEN {
            return evaluation;
        }

        let (hint, first) = (entry.map_or(WindowMove::PASS, |entry| entry.best), self.moves.len());
        self.rate_moves(&hive, &survey, hint, ply);
        self.trail.push(key);
        let (best, score) = self.search_moves::<B>(position, node, first);
        self.trail.pop();
        self.moves.truncate(first);
        if !self.is_stopped {
            let (bound, best) = match score {
                _ if score >= node.beta => (Bound::Lower, best),
                _ if score <= node.alpha => (Bound::Upper, hint),
                _ => (Bound::Exact, best),
            };
            let score = score::rebased(score, ply as i32);
            self.shared
                .table
                .put(key ^ self.shared.salt, Entry { best, score, depth: node.depth, bound });
        }
        score
    }

    /// A line that comes back to a position could come back again, so its second occurrence counts.
    #[inline(always)]
    fn is_repetition(&self, key: u64) -> bool {
        let (in_game, in_line) = self.trail.earlier(key);
        in_game >= 2 || in_line >= 1
    }

    #[inline(always)]
    fn rate_moves<B: Bitboard>(
        &mut self,
        hive: &Hive<B>,
        survey: &Survey<B>,
        hint: WindowMove,
        ply: usize,
    ) {
        let mut table = MoveTable::new();
        table.fill(hive);
        if table.pieces().is_empty() {
            self.moves.push(Rated::new(WindowMove::PASS, 0));
        }
        let (color, killer) = (hive.position.turn(), self.frames[ply].killer);
        self.shared.network.for_each_prior(
            survey,
            &table,
            &mut self.scratch,
            #[inline(always)]
            |candidate, prior| {
                let mut rating = prior + self.history.rating(color, candidate);
                rating += if candidate == killer { KILLER_BONUS } else { 0 };
                rating += if candidate == hint { HINT_BONUS } else { 0 };
                self.moves.push(Rated::new(candidate, rating));
            },
        );
    }

    #[inline(always)]
    fn search_moves<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        node: Node,
        first: usize,
    ) -> (WindowMove, i32) {
        let Node { mut alpha, beta, depth, ply } = node;
        let mut best = (WindowMove::PASS, -INFINITE);
        let is_improving = ply > 2 && self.frames[ply].evaluation > self.frames[ply - 2].evaluation;
        let enough = moves_worth_trying(depth, is_improving || node.is_principal());
        let (mut rated, mut tried) = (Rated::ABOVE_ALL, 0);
        while let Some(next) = rated.next_in(&self.moves[first..]) {
            if tried >= enough && best.1 > -PROVEN {
                break;
            }
            rated = next;
            let candidate = rated.candidate();
            let mut score = INFINITE;
            if tried > 0 {
                let reduced = reduced_depth(depth, tried, node.is_principal());
                score = self.score_after::<B>(
                    position,
                    candidate,
                    node.child(alpha, alpha + 1, reduced),
                );
                if score > alpha && reduced < depth - 1 {
                    score = self.score_after::<B>(
                        position,
                        candidate,
                        node.child(alpha, alpha + 1, depth - 1),
                    );
                }
            }
            if tried == 0 || (score > alpha && score < beta && depth > 1) {
                score =
                    self.score_after::<B>(position, candidate, node.child(alpha, beta, depth - 1));
            }
            if self.is_stopped {
                break;
            }
            tried += 1;
            if score > best.1 {
                best = (candidate, score);
            }
            if score > alpha && node.is_principal() {
                let [this, below, ..] = &mut self.frames[ply..] else {
                    unreachable!("frames has spares")
                };
                this.line.clear();
                this.line.push(position.user_move(candidate));
                this.line.extend_from_slice(&below.line);
            }
            alpha = alpha.max(score);
            if score >= beta {
                self.frames[ply].killer = candidate;
                let tried_first = self.moves[first..].iter().filter(|&&other| other > rated);
                self.history.learn(position.turn(), depth, candidate, tried_first);
                break;
            }
        }
        best
    }
}
