//! Iterative deepening over the moves of the root.

use super::alpha_beta::{Node, Searcher, Visit};
use super::engine::Line;
use super::pruning::reduced_root_depth;
use super::score::{self, INFINITE, WIN};
use super::solve;
use crate::position::{AnyPosition, Move};

/// Half the width of the first window round a move's last score.
const FIRST_MARGIN: i32 = 40;

struct RootMove {
    line: Line,
    position: AnyPosition,
    /// The solver has found its quickest win, so it needs no more search.
    is_solved: bool,
}

pub struct Root<'a> {
    pub searcher: Searcher<'a>,
    /// The best first.
    moves: Vec<RootMove>,
    /// How many of the best moves get exact scores.
    lines: usize,
}

impl<'a> Root<'a> {
    pub fn new(mut searcher: Searcher<'a>, lines: usize) -> Self {
        let start = searcher.shared.game.position();
        let root_move = |first: Move| {
            let mut position = start.clone();
            position.play(first);
            let line = Line { moves: vec![first], score: -INFINITE, depth: 0 };
            RootMove { line, position, is_solved: false }
        };
        let moves: Vec<_> = start.legal_moves().into_iter().map(root_move).collect();
        searcher.trail.push(start.key());
        Self { searcher, lines: lines.min(moves.len()), moves }
    }

    pub fn best_lines(&self) -> Vec<Line> {
        self.moves[..self.lines].iter().map(|root_move| root_move.line.clone()).collect()
    }

    pub fn has_one_move(&self) -> bool {
        self.moves.len() == 1
    }

    /// Whether every line is proven, and a search this deep would have found a quicker end.
    pub fn is_settled(&self, depth: usize) -> bool {
        let is_settled = |plies: i32| plies == 1 || 2 * plies.unsigned_abs() as usize + 2 <= depth;
        self.moves[..self.lines]
            .iter()
            .all(|best| best.is_solved || score::win_in(best.line.score).is_some_and(is_settled))
    }

    /// Finds, exactly, the wins in `plies` plies that pruning may hide. Call it for 3, 5, 7 in turn.
    pub fn solve(&mut self, plies: usize) {
        let shared = self.searcher.shared;
        let (winners, score) = (solve(shared.game, plies, &|| shared.spend(0)), WIN - plies as i32);
        for root_move in &mut self.moves {
            let line = &mut root_move.line;
            if winners.contains(&line.moves[0]) && !root_move.is_solved {
                if line.score < score {
                    *line =
                        Line { moves: vec![line.moves[0]], score, depth: line.depth.max(plies) };
                }
                root_move.is_solved = true;
            }
        }
        let lines = self.lines;
        let mut ranked: Vec<_> = self.moves.drain(..).enumerate().collect();
        // Scores beyond the exact lines are stale, and must not be compared.
        ranked.sort_by_key(|(rank, root_move)| {
            if root_move.is_solved || *rank < lines { -root_move.line.score } else { INFINITE }
        });
        self.moves.extend(ranked.into_iter().map(|(_, root_move)| root_move));
    }

    /// Searches one depth. If it is stopped on the way, what it has found so far is kept.
    pub fn deepen(&mut self, depth: usize) {
        // The first depth is quick, and scores every move to order them.
        self.searcher.must_finish = depth == 1;
        let exact = if depth == 1 { self.moves.len() } else { self.lines };
        for index in 0..self.moves.len() {
            let score = if self.moves[index].is_solved {
                None
            } else if index < exact {
                self.exact_score(index, depth as i32)
            } else {
                self.challenge(index, depth as i32, self.moves[exact - 1].line.score)
            };
            if self.searcher.is_stopped {
                break;
            }
            if let Some(score) = score {
                let line = &mut self.moves[index].line;
                line.moves.truncate(1);
                line.moves.extend_from_slice(self.searcher.line(1));
                (line.score, line.depth) = (score, depth);
                let ranked = &self.moves[..index.min(exact)];
                let rank = ranked.partition_point(|better| better.line.score >= score);
                self.moves[rank..=index].rotate_right(1);
            }
        }
        // A stop between exact scores leaves old and new ones side by side.
        self.moves[..self.lines].sort_by_key(|root_move| -root_move.line.score);
    }

    /// Begins with a narrow window round the last score, and widens it until the score is inside.
    fn exact_score(&mut self, index: usize, depth: i32) -> Option<i32> {
        let mut margin = if depth > 3 { FIRST_MARGIN } else { 2 * INFINITE };
        let expected = self.moves[index].line.score;
        let (mut alpha, mut beta) = (expected - margin, expected + margin);
        loop {
            (alpha, beta) = (alpha.max(-INFINITE), beta.min(INFINITE));
            let score = self.score(index, alpha, beta, depth - 1);
            if self.searcher.is_stopped || (alpha < score && score < beta) {
                return Some(score);
            }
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
        let reduced = reduced_root_depth(depth, index as i32);
        let holds = (reduced >= depth - 1 || self.score(index, alpha, alpha + 1, reduced) > alpha)
            && self.score(index, alpha, alpha + 1, depth - 1) > alpha;
        holds.then(|| self.score(index, alpha, INFINITE, depth - 1)).filter(|&score| score > alpha)
    }

    fn score(&mut self, index: usize, alpha: i32, beta: i32, depth: i32) -> i32 {
        let node = Node { alpha: -beta, beta: -alpha, depth, ply: 1 };
        -self.moves[index].position.run(Visit(&mut self.searcher, node))
    }
}
