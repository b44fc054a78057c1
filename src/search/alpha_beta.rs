//! One thread's principal-variation search.
//!
//! Pruning can miss a win, but never invents one. No move is skipped while all that were tried
//! lose, and a cut-off without a move never returns a proven score. A score strictly inside its
//! window always comes from a line that was searched to its end, never from a bound.

use super::limits::MAX_DEPTH;
use super::ordering::{HINT_BONUS, History, Rated};
use super::parameters::Parameters;
use super::request::{Leaf, Scorer, Shared};
use super::score::{self, DRAW, INFINITE, PROVEN, WIN};
use super::table::{Bound, Entry, exact_key};
use super::tactics::winning_move;
use crate::bitboard::{Backend, Bitboard, Window};
use crate::eval::{Network, Scratch, Survey};
use crate::position::{Move, MoveTable, PieceSum, Position, PositionJob, WindowMove};
use crate::rules::Hive;

const NODES_BETWEEN_POLLS: u64 = 256;

/// What the search keeps for each ply of the present line.
#[derive(Clone)]
struct Ply {
    evaluation: i32,
    killer: WindowMove,
    /// The best line from here.
    line: Vec<Move>,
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
    history: History,
    plies: Vec<Ply>,
    /// The moves of the present line, by ply.
    pub played: [Move; MAX_DEPTH + 1],
    /// The keys of its positions, the root's first. `None` without the repetition rule.
    keys: Option<[u64; MAX_DEPTH + 1]>,
    /// The rated moves of all its plies, end to end.
    moves: Vec<Rated>,
    scratch: Box<Scratch>,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub alpha: i32,
    pub beta: i32,
    pub depth: i32,
    pub ply: usize,
    pub sum: PieceSum,
}

impl Node {
    #[inline(always)]
    fn child(self, alpha: i32, beta: i32, depth: i32) -> Self {
        Self { alpha: -beta, beta: -alpha, depth, ply: self.ply + 1, sum: self.sum }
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
        let (request, game) = (&shared.request, shared.request.game);
        let ply = Ply { evaluation: 0, killer: WindowMove::PASS, line: Vec::new() };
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
            scorer: request.evaluation.map(|evaluation| evaluation.scorer(game)),
            history: History::new(),
            plies: vec![ply; MAX_DEPTH + 2],
            played: [Move::Pass; MAX_DEPTH + 1],
            keys: game.options().repetition.then(|| [game.position().key(); MAX_DEPTH + 1]),
            moves: Vec::new(),
            scratch: Box::new(Network::scratch()),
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

    #[inline(never)]
    fn score_after<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        legal: WindowMove,
        mut child: Node,
    ) -> i32 {
        B::Backend::enter(
            #[inline(always)]
            move || {
                let mut next = *position;
                next.play_with_sum::<B>(legal, &mut child.sum);
                let visit = Visit(self, child);
                -if next.needs_new_frame(legal) {
                    next.reframed().run(visit)
                } else {
                    visit.run::<B>(&next)
                }
            },
        )
    }

    #[inline(always)]
    fn search<B: Bitboard>(&mut self, position: &Position<B::Window>, node: Node) -> i32 {
        let ply = node.ply;
        self.plies[ply].line.clear();
        self.unreported_nodes += 1;
        if self.unreported_nodes >= self.nodes_between_polls {
            self.is_stopped |= self.report_nodes() && !self.must_finish;
        }
        if let Some(outcome) = position.outcome() {
            return score::of_outcome(outcome, position.turn(), ply);
        }
        let key = position.key_from(node.sum);
        if self.is_repetition(key, ply) {
            return DRAW;
        }
        let hive = Hive::<B>::of(position);
        if let Some(win) = winning_move(&hive)
            && !self.shared.request.level.overlooks(key, win)
        {
            self.plies[ply].line.push(position.user_move(win));
            return WIN - ply as i32 - 1;
        }
        // A leaf's score never depends on its window, so a leaf needs no second search.
        if node.depth <= 0 {
            return match self.scorer {
                None => self.network_score(&Survey::of(&hive)),
                Some(_) => self.user_score(position, node),
            };
        }
        // Mate-distance pruning: nothing here can beat a win that is already known.
        if node.alpha >= WIN - ply as i32 - 2 {
            return node.alpha;
        }
        let table_key = exact_key(position, key) ^ self.shared.salt;
        let entry = self.shared.table.get(table_key);
        if let Some(entry) = entry.filter(|entry| entry.depth >= node.depth && !node.is_principal())
        {
            let score = score::rebased(entry.score, -(ply as i32));
            let wrong_bound = if score >= node.beta { Bound::Upper } else { Bound::Lower };
            if entry.bound != wrong_bound {
                return score;
            }
        }

        let survey = Survey::of(&hive);
        // The margins are on the network's scale, so they say nothing of a user's scores.
        if self.scorer.is_none() {
            let evaluation = self.network_score(&survey);
            self.plies[ply].evaluation = evaluation;
            let is_decided = self.parameters.is_razored(node.alpha - evaluation, node.depth)
                || (self.parameters.is_reverse_futile(evaluation - node.beta, node.depth)
                    && !survey.is_threatened());
            if is_decided && !node.is_principal() && node.alpha.abs().max(node.beta.abs()) < PROVEN
            {
                return evaluation;
            }
        }

        let (hint, first) = (entry.map_or(WindowMove::PASS, |entry| entry.best), self.moves.len());
        self.rate_moves(&hive, &survey, hint, ply);
        let (best, score) = self.search_moves::<B>(position, node, key, first);
        self.moves.truncate(first);
        if !self.is_stopped {
            let (bound, best) = match score {
                _ if score >= node.beta => (Bound::Lower, best),
                _ if score <= node.alpha => (Bound::Upper, hint),
                _ => (Bound::Exact, best),
            };
            let score = score::rebased(score, ply as i32);
            self.shared.table.put(table_key, Entry { best, score, depth: node.depth, bound });
        }
        score
    }

    #[inline(always)]
    fn network_score<B: Bitboard>(&self, survey: &Survey<B>) -> i32 {
        score::of_evaluation(self.shared.request.network.evaluate(survey).into())
    }

    #[inline(always)]
    fn user_score<W: Window>(&mut self, position: &Position<W>, node: Node) -> i32 {
        let leaf =
            Leaf { position: position.into(), sum: node.sum, line: &self.played[..node.ply] };
        let Some(score) = self.scorer.as_mut().and_then(|scorer| scorer(leaf)) else {
            self.shared.end();
            self.is_stopped = true;
            return DRAW;
        };
        score::of_evaluation(score)
    }

    /// A line that comes back to a position could come back again, so its second occurrence counts.
    #[inline(always)]
    fn is_repetition(&mut self, key: u64, ply: usize) -> bool {
        let Some(keys) = &mut self.keys else { return false };
        keys[ply] = key;
        keys[..ply].contains(&key) || self.shared.repeated.contains(key)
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
        let (color, killer) = (hive.position.turn(), self.plies[ply].killer);
        self.shared.request.network.for_each_prior(
            survey,
            &table,
            &mut self.scratch,
            #[inline(always)]
            |candidate, prior| {
                let mut rating = prior + self.history.rating(color, candidate);
                rating += if candidate == killer { self.parameters.killer_bonus } else { 0 };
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
        key: u64,
        first: usize,
    ) -> (WindowMove, i32) {
        let Node { mut alpha, beta, depth, ply, .. } = node;
        let level = self.shared.request.level;
        let mut best = (WindowMove::PASS, -INFINITE);
        let is_improving = ply > 2 && self.plies[ply].evaluation > self.plies[ply - 2].evaluation;
        let enough = self.parameters.late_move_count(depth, is_improving || node.is_principal());
        let (mut rated, mut tried) = (Rated::ABOVE_ALL, 0);
        while let Some(next) = rated.next_in(&self.moves[first..]) {
            let may_skip = best.1 > -PROVEN;
            if may_skip && tried >= enough {
                break;
            }
            rated = next;
            let candidate = rated.candidate();
            if may_skip && level.overlooks(key, candidate) {
                continue;
            }
            self.played[ply] = position.user_move(candidate);
            let mut score = INFINITE;
            if tried > 0 {
                let reduced = self.parameters.reduced_depth(depth, tried, node.is_principal());
                let null_window = |depth| node.child(alpha, alpha + 1, depth);
                score = self.score_after::<B>(position, candidate, null_window(reduced));
                if score > alpha && reduced < depth - 1 && !self.is_stopped {
                    score = self.score_after::<B>(position, candidate, null_window(depth - 1));
                }
            }
            if tried == 0 || (score > alpha && score < beta && depth > 1 && !self.is_stopped) {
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
                let [this, below, ..] = &mut self.plies[ply..] else {
                    unreachable!("there are spare plies")
                };
                this.line.clear();
                this.line.push(self.played[ply]);
                this.line.extend_from_slice(&below.line);
            }
            alpha = alpha.max(score);
            if score >= beta {
                self.plies[ply].killer = candidate;
                let bonus = self.parameters.history_bonus_per_ply * depth.min(8);
                let tried_first = self.moves[first..].iter().filter(|&&other| other > rated);
                self.history.learn(position.turn(), bonus, candidate, tried_first);
                break;
            }
        }
        best
    }
}
