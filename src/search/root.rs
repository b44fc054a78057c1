//! Iterative deepening over the moves of the root.

use super::alpha_beta::{Node, Searcher, Visit};
use super::ordering::{Rated, certainty};
use super::parameters::{Lateness, PLY};
use super::request::Line;
use super::score::{self, INFINITE, PROVEN, WIN};
use super::solve::Solver;
use crate::eval::PRIOR_SCALE;
use crate::position::{AnyPosition, Move, Outcome, PieceSum, WindowMove};

/// The weakest level still compares so many moves.
const FEWEST_SEEN: usize = 3;

struct RootMove {
    /// Its last exact score. Until it has had one, the depth is 0.
    line: Line,
    /// Boxed, because the moves are often reordered.
    position: Box<AnyPosition>,
    sum: PieceSum,
    /// As in `Lateness`. It is 0 once the move has been among the best.
    surprise: i32,
    /// The solver has found its quickest win, so it needs no more search.
    is_solved: bool,
    /// Some search has proved that it loses.
    is_lost: bool,
}

pub struct Root<'a> {
    pub searcher: Searcher<'a>,
    /// The best first.
    moves: Vec<RootMove>,
    /// How many of them the level sees. The rest are tried only when all of those lose.
    seen: usize,
    /// How many of the best moves get exact scores.
    lines: usize,
}

impl<'a> Root<'a> {
    pub fn new(searcher: Searcher<'a>) -> Self {
        let request = &searcher.shared.request;
        let start = request.game.position();
        let (key, start_sum) = (start.key(), start.piece_sum());
        let priors = start.run(&request.network.policy).into_iter();
        let priors: Vec<_> = priors.map(|prior| Rated::new(WindowMove::PASS, prior)).collect();
        let certain = certainty(&priors);
        let root_move = |(first, prior): (Move, Rated)| {
            let (mut position, mut sum) = (Box::new(start.clone()), start_sum);
            position.play_with_sum(first, &mut sum);
            let line = Line { moves: vec![first], score: -INFINITE, depth: 0 };
            let surprise = certain - prior.rating();
            RootMove { line, position, sum, surprise, is_solved: false, is_lost: false }
        };
        let mut moves: Vec<_> =
            start.legal_moves().into_iter().zip(priors).map(root_move).collect();
        if let Some(allowed) = request.moves {
            moves.retain(|root_move| allowed.contains(&root_move.line.moves[0]));
        }
        let (lines, mut seen) = (request.lines.min(moves.len()), moves.len());
        if !request.level.sees_everything() {
            let mut overlooked;
            let mut numbers = (0..).map(WindowMove);
            (moves, overlooked) = moves.into_iter().partition(|root_move: &RootMove| {
                let is_seen = numbers.next().is_some_and(|n| !request.level.overlooks(key, n));
                is_seen || root_move.position.outcome() == Some(Outcome::Won(start.turn()))
            });
            seen = seen.min(moves.len().max(lines).max(FEWEST_SEEN));
            overlooked.sort_by_key(|root_move| root_move.position.key());
            moves.append(&mut overlooked);
        }
        Self { searcher, moves, seen, lines }
    }

    pub fn best_lines(&self) -> Vec<Line> {
        self.moves[..self.lines].iter().map(|root_move| root_move.line.clone()).collect()
    }

    /// A caller who names one move wants its score, so that doesn't count.
    pub fn has_one_move(&self) -> bool {
        self.moves.len() == 1 && self.searcher.shared.request.moves.is_none()
    }

    /// Whether every line is proven, and a search this deep would have found a quicker end.
    pub fn is_settled(&self, depth: usize) -> bool {
        let is_settled = |plies: i32| plies == 1 || 2 * plies.unsigned_abs() as usize + 2 <= depth;
        self.moves[..self.lines]
            .iter()
            .all(|best| best.is_solved || score::win_in(best.line.score).is_some_and(is_settled))
    }

    /// Finds, exactly, the wins in `plies` plies that pruning may hide. Call it for 3, 5, 7 in turn.
    pub fn solve(&mut self, plies: usize, depth: usize) {
        let (shared, lines) = (self.searcher.shared, self.lines);
        let must_stop = || shared.spend(0);
        let mut solver = Solver::new(shared.request.game, plies, &must_stop);
        for root_move in self.moves.iter_mut().filter(|other| !other.is_solved && !other.is_lost) {
            if let Some(moves) = solver.winning_line(root_move.line.moves[0]) {
                let (score, depth) = (WIN - moves.len() as i32, root_move.line.depth.max(depth));
                (root_move.line, root_move.is_solved) = (Line { moves, score, depth }, true);
            }
        }
        let mut ranked: Vec<_> = self.moves.drain(..).enumerate().collect();
        // Scores beyond the exact lines are stale, and must not be compared.
        ranked.sort_by_key(|(rank, root_move)| {
            if root_move.is_solved || *rank < lines { -root_move.line.score } else { INFINITE }
        });
        self.moves.extend(ranked.into_iter().map(|(_, root_move)| root_move));
    }

    /// Searches one depth. If it is stopped on the way, what it has found so far is kept.
    pub fn deepen(&mut self, depth: usize) {
        let before = self.best_lines();
        // The first depth is quick, and scores every move to order them.
        self.searcher.must_finish = depth == 1;
        let exact = if depth == 1 { self.seen } else { self.lines };
        for index in 0..self.moves.len() {
            if index == self.seen {
                if self.moves[0].line.score > -PROVEN {
                    break;
                }
                self.seen += 1;
            }
            let floor = if index < exact { -INFINITE } else { self.moves[exact - 1].line.score };
            let score = if self.moves[index].is_solved {
                None
            } else if index < exact {
                Some(self.exact_score(index, depth as i32 * PLY))
            } else {
                self.challenge(index, depth as i32 * PLY, floor)
            };
            if self.searcher.is_stopped {
                break;
            }
            if let Some(score) = score.map(|score| self.record(index, score, depth))
                && score > floor
            {
                if depth > 1 {
                    self.moves[index].surprise = 0;
                }
                let ranked = &self.moves[..index.min(exact)];
                let rank = ranked.partition_point(|better| better.line.score >= score);
                self.moves[rank..=index].rotate_right(1);
            }
        }
        if depth == 1 {
            let weight = self.searcher.shared.request.parameters.root_prior_weight;
            let merit = |other: &RootMove| other.line.score - weight * other.surprise / PRIOR_SCALE;
            self.moves[self.lines..self.seen].sort_by_key(|other| -merit(other));
        }
        // A stop between exact scores leaves old and new ones side by side.
        self.moves[..self.lines].sort_by_key(|root_move| -root_move.line.score);
        if self.searcher.is_stopped && self.moves[0].line.score < -PROVEN {
            self.withdraw_loss(before);
        }
    }

    /// Notes a move's exact score, and returns the one that stands: a proof stays until a quicker
    /// one is found, since a deeper search may prune it away.
    fn record(&mut self, index: usize, score: i32, depth: usize) -> i32 {
        let line = &mut self.moves[index].line;
        let is_proven = line.depth > 0 && line.score.abs() > PROVEN;
        if !is_proven || score.abs() > line.score.abs() {
            line.moves.truncate(1);
            line.moves.extend_from_slice(self.searcher.line(1));
            line.score = score;
        }
        line.depth = depth;
        line.score
    }

    /// A depth was cut short while its best move lost. That doesn't prove that the others do.
    fn withdraw_loss(&mut self, before: Vec<Line>) {
        match self.moves.iter().position(|other| !other.is_lost && other.line.depth > 0) {
            Some(index) => {
                self.moves[..=index].rotate_right(1);
                let line = &mut self.moves[0].line;
                line.score = line.score.min(before[0].score.max(-PROVEN));
            }
            // The search is over, so only the lines are read from here on.
            None => self.moves.iter_mut().zip(before).for_each(|(slot, line)| slot.line = line),
        }
    }

    /// Aspiration: begins with a narrow window round the last score, and widens it until the score
    /// is inside.
    fn exact_score(&mut self, index: usize, depth: i32) -> i32 {
        let parameters = self.searcher.shared.request.parameters;
        let mut margin = if depth > 3 * PLY { parameters.aspiration_window } else { 2 * INFINITE };
        let mut reduction = 0;
        let expected = self.moves[index].line.score;
        let (mut alpha, mut beta) = (expected - margin, expected + margin);
        loop {
            (alpha, beta) = (alpha.max(-INFINITE), beta.min(INFINITE));
            let score = self.score(index, alpha, beta, depth - PLY - reduction);
            if self.searcher.is_stopped || (alpha < score && score < beta) {
                return score;
            }
            reduction = if score.abs() < PROVEN { parameters.aspiration_reduction } else { 0 };
            margin = (margin * 3).min(2 * INFINITE);
            if score <= alpha {
                alpha = score - margin;
            } else {
                beta = score + margin;
            }
        }
    }

    /// A later move's score, if it beats `alpha`.
    fn challenge(&mut self, index: usize, depth: i32, alpha: i32) -> Option<i32> {
        let parameters = self.searcher.shared.request.parameters;
        let (tried, surprise, full) = (index as i32, self.moves[index].surprise, depth - PLY);
        let late = Lateness { depth, tried, surprise, ..Lateness::default() };
        let reduced =
            (full - parameters.reduction(late) - parameters.root_reduction * PLY / 256).max(0);
        if reduced < full && self.score(index, alpha, alpha + 1, reduced) <= alpha {
            return None;
        }
        let least = self.score(index, alpha, alpha + 1, full);
        if least <= alpha || self.searcher.is_stopped {
            return None;
        }
        let score = self.score(index, alpha, INFINITE, full);
        if self.searcher.is_stopped {
            self.promote(index, least, (depth / PLY) as usize);
        }
        (score > alpha).then_some(score)
    }

    /// The search ended after a move had beaten the best, but before it had an exact score. It is
    /// still the one to play. Its score is only a bound, without a line, so it claims no proof.
    fn promote(&mut self, index: usize, least: i32, depth: usize) {
        let has_won = self.moves[0].line.score > PROVEN;
        if self.lines == 1 && !has_won && !self.moves[index].is_lost && least > -PROVEN {
            self.moves[..=index].rotate_right(1);
            let line = &mut self.moves[0].line;
            line.moves.truncate(1);
            (line.score, line.depth) = (score::of_evaluation(least.into()), depth);
        }
    }

    fn score(&mut self, index: usize, alpha: i32, beta: i32, depth: i32) -> i32 {
        if self.searcher.is_stopped {
            return alpha;
        }
        let root_move = &mut self.moves[index];
        self.searcher.played[0] = root_move.line.moves[0];
        let node = Node {
            alpha: -beta,
            beta: -alpha,
            depth,
            ply: 1,
            sum: root_move.sum,
            expects_cut: beta == alpha + 1,
        };
        let score = -root_move.position.run(Visit(&mut self.searcher, node));
        root_move.is_lost |= score < beta.min(-PROVEN) && !self.searcher.is_stopped;
        score
    }
}
