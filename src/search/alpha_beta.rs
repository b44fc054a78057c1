//! One thread's principal-variation search.
//!
//! Pruning can miss a win, but never invents one: no move is skipped while all that were tried
//! lose, and a cut-off without a move never returns a proven score.

use super::Trail;
use super::engine::{MAX_DEPTH, Shared};
use super::ordering::{History, Rated};
use super::score::{self, DRAW, INFINITE, MAX_EVALUATION, PROVEN, WIN};
use super::table::{Bound, Entry};
use super::tactics::winning_move;
use crate::bitboard::{Backend, Bitboard};
use crate::eval::{Network, Scratch, Survey};
use crate::rules::{Hive, Move, MoveTable, Position, PositionJob, WindowMove};

const MAX_PLY: usize = MAX_DEPTH + 32;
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
    pub follows_null: bool,
}

impl Node {
    #[inline(always)]
    fn child(self, alpha: i32, beta: i32, depth: i32) -> Self {
        Self { alpha: -beta, beta: -alpha, depth, ply: self.ply + 1, follows_null: false }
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
            frames: vec![frame; MAX_PLY + 2],
            moves: Vec::new(),
            scratch: Box::new(Network::scratch()),
        }
    }

    /// The best line from a node that was just searched with an open window.
    pub fn line(&self, ply: usize) -> &[Move] {
        &self.frames[ply].line
    }

    #[inline(always)]
    fn t(&self, index: usize) -> i32 {
        self.shared.tuning[index]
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
    fn search<B: Bitboard>(&mut self, position: &Position<B::Window>, mut node: Node) -> i32 {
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
        let is_threatened = survey.is_threatened();
        if node.depth <= 0 || ply >= MAX_PLY {
            return evaluation;
        }
        self.frames[ply].evaluation = evaluation;
        let is_improving = ply > 2 && evaluation > self.frames[ply - 2].evaluation;
        let may_prune = !node.is_principal() && !is_threatened && node.beta.abs() < PROVEN;
        if may_prune
            && node.depth <= self.t(0)
            && evaluation - self.t(1) - self.t(2) * node.depth >= node.beta
        {
            return evaluation;
        }
        if may_prune
            && node.depth <= self.t(15)
            && evaluation + self.t(16) * node.depth <= node.alpha
        {
            return evaluation;
        }
        self.trail.push(key);
        let score = 'score: {
            if may_prune
                && node.depth >= self.t(3)
                && evaluation >= node.beta
                && !node.follows_null
                && survey.can_move()
            {
                let depth = node.depth - self.t(4) - node.depth / 4;
                let child =
                    Node { follows_null: true, ..node.child(node.beta - 1, node.beta, depth) };
                let score = self.score_after::<B>(position, WindowMove::PASS, child);
                if score >= node.beta {
                    break 'score if score > PROVEN { node.beta } else { score };
                }
            }
            if entry.is_none() && node.depth >= self.t(5) {
                node.depth -= 1;
            }
            if is_threatened && ply < self.t(6) as usize {
                node.depth += 1;
            }
            let hint = entry.map(|entry| entry.best);
            let first = self.moves.len();
            self.rate_moves(&hive, &survey, hint, ply);
            let (best, score) =
                self.search_moves::<B>(position, node, first, is_improving, evaluation);
            self.moves.truncate(first);
            if !self.is_stopped {
                let bound = match score {
                    _ if score >= node.beta => Bound::Lower,
                    _ if score <= node.alpha => Bound::Upper,
                    _ => Bound::Exact,
                };
                let best =
                    if bound == Bound::Upper { hint.unwrap_or(WindowMove::PASS) } else { best };
                let entry = Entry {
                    best,
                    score: score::rebased(score, ply as i32),
                    depth: node.depth,
                    bound,
                };
                self.shared.table.put(key ^ self.shared.salt, entry);
            }
            score
        };
        self.trail.pop();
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
        hint: Option<WindowMove>,
        ply: usize,
    ) {
        let mut table = MoveTable::new();
        table.fill(hive);
        if table.pieces().is_empty() {
            self.moves.push(Rated::new(WindowMove::PASS, 0));
        }
        let (color, killer) = (hive.position.turn(), self.frames[ply].killer);
        let (weight, killer_bonus) = (self.t(7), self.t(8));
        let hint = hint.unwrap_or(WindowMove::PASS);
        self.shared.network.for_each_prior(
            survey,
            &table,
            &mut self.scratch,
            #[inline(always)]
            |candidate, prior| {
                let mut rating = prior + self.history.get(color, candidate) * weight / 128;
                rating += if candidate == killer { killer_bonus } else { 0 };
                rating += if candidate == hint { 20_000 } else { 0 };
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
        is_improving: bool,
        _evaluation: i32,
    ) -> (WindowMove, i32) {
        let Node { mut alpha, beta, depth, ply, .. } = node;
        let mut best = (WindowMove::PASS, -INFINITE);
        let mut enough = self.t(9) + self.t(10) * depth * depth / 4;
        if is_improving || node.is_principal() {
            enough += enough * self.t(17) / 4;
        }
        let (mut rated, mut tried) = (Rated::ABOVE_ALL, 0);
        while let Some(next) = rated.next_in(&self.moves[first..]) {
            if tried >= enough && best.1 > -PROVEN {
                break;
            }
            rated = next;
            let candidate = rated.candidate();
            let mut score = INFINITE;
            if tried > 0 {
                let reduction = (self.t(11) + self.t(12) * log(depth) * log(tried + 1) / 256) / 100
                    - i32::from(node.is_principal()) * self.t(13);
                let reduced = (depth - 1 - reduction.max(0)).max(self.t(18)).min(depth - 1);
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
                let bonus = self.t(14) * depth.min(8);
                self.history.reward(position.turn(), candidate, bonus);
                for failed in &self.moves[first..] {
                    if *failed > rated {
                        self.history.reward(
                            position.turn(),
                            failed.candidate(),
                            -bonus * self.shared.tuning[19] / 4,
                        );
                    }
                }
                break;
            }
        }
        best
    }
}

/// Sixteen times the natural logarithm.
#[inline(always)]
pub fn log(count: i32) -> i32 {
    const LOGS: [u8; 64] = [
        0, 0, 11, 18, 22, 26, 29, 31, 33, 35, 37, 38, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 49,
        50, 51, 52, 52, 53, 53, 54, 54, 55, 55, 56, 56, 57, 57, 58, 58, 59, 59, 59, 60, 60, 61, 61,
        61, 62, 62, 62, 63, 63, 63, 64, 64, 64, 64, 65, 65, 65, 66, 66, 66, 66,
    ];
    LOGS[count.clamp(0, 63) as usize].into()
}
