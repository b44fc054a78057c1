//! The loop over a node's moves: which comes next, how deeply it is searched, and what a cut-off
//! teaches.

use super::{Known, Node, Ply, Searcher, Visit};
use crate::bitboard::{Backend, Bitboard};
use crate::position::{Position, PositionJob, WindowMove};
use crate::search::ordering::{Context, Rated, certainty};
use crate::search::parameters::{Lateness, PLY};
use crate::search::score::{INFINITE, PROVEN};

/// Beyond this, a deficit changes nothing more.
const MAX_DEFICIT: i32 = 200;

/// How far the search of a node's moves has got.
struct Progress {
    /// The last move that was taken by its rating.
    rated: Rated,
    /// `None` until the moves are rated.
    certainty: Option<i32>,
    late: Lateness,
    best: (WindowMove, i32),
}

impl Node {
    #[inline(always)]
    fn child(self, alpha: i32, beta: i32, depth: i32, expects_cut: bool) -> Self {
        Self { alpha: -beta, beta: -alpha, depth, ply: self.ply + 1, sum: self.sum, expects_cut }
    }
}

impl Searcher<'_> {
    /// The best move and its score.
    #[inline(never)]
    pub(super) fn search_moves<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        node: Node,
        known: Known,
    ) -> (WindowMove, i32) {
        B::Backend::enter(
            #[inline(always)]
            move || self.best_move::<B>(position, node, known),
        )
    }

    /// The hint often ends the search of a node, so the other moves are rated only after it.
    #[inline(always)]
    fn best_move<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        mut node: Node,
        known: Known,
    ) -> (WindowMove, i32) {
        let Node { depth, ply, expects_cut, .. } = node;
        let is_principal = node.is_principal();
        let busy = self.shared.busy.as_ref().filter(|_| depth >= self.parameters.split_depth);
        let mut progress = Progress {
            rated: Rated::ABOVE_ALL,
            certainty: None,
            late: Lateness { depth, is_principal, expects_cut, ..Lateness::default() },
            best: (WindowMove::PASS, -INFINITE),
        };
        let (mut hint, mut failed) = (known.hint, [WindowMove::PASS; 16]);
        let context = Context::new(position.turn(), self.played[ply - 1]);
        self.plies[ply].deferred.clear();
        self.plies[ply + 1].cutoffs = 0;
        loop {
            // Every thread searches the first move, since the others may not be needed.
            let busy = busy.filter(|_| progress.late.tried > 0);
            let candidate = if let Some(hint) = hint.take() {
                hint
            } else if let Some(next) = self.next_rated::<B>(position, node, known, &mut progress) {
                if busy.is_some_and(|busy| busy.mark(known.key, next).is_set()) {
                    self.plies[ply].deferred.push_back((next, progress.late.surprise));
                    continue;
                }
                next
            } else if let Some((deferred, surprise)) = self.plies[ply].deferred.pop_front() {
                progress.late.surprise = surprise;
                deferred
            } else {
                break;
            };
            if busy.is_some()
                && !is_principal
                && let Some(result) = self.settled_elsewhere(node, known)
            {
                return result;
            }
            let Progress { late, best, .. } = &mut progress;
            self.played[ply] = position.user_move(candidate);
            let mark = busy.map(|busy| busy.mark(known.key, candidate));
            mark.inspect(|mark| mark.set(true));
            let score = self.score_move::<B>(position, candidate, node, *late);
            mark.inspect(|mark| mark.set(false));
            if self.is_stopped {
                break;
            }
            let Ply { evaluation, cutoffs, .. } = self.plies[ply + 1];
            late.refutations = cutoffs;
            if let (Some(before), Some(after)) = (self.plies[ply].evaluation, evaluation) {
                self.history.note_gain(context, candidate, -after - before);
            }
            if score > best.1 {
                *best = (candidate, score);
            }
            if score > node.alpha && is_principal {
                let [this, below, ..] = &mut self.plies[ply..] else {
                    unreachable!("there are spare plies")
                };
                this.line.clear();
                this.line.push(self.played[ply]);
                this.line.extend_from_slice(&below.line);
            }
            if score >= node.beta {
                self.plies[ply].killer = candidate;
                self.plies[ply].cutoffs += 1;
                let bonus = self.parameters.history_bonus_per_ply * depth.min(8 * PLY) / PLY;
                self.history.reward(context, candidate, bonus);
                for &other in failed.iter().take(late.tried as usize) {
                    self.history.reward(
                        context,
                        other,
                        -bonus * self.parameters.history_malus / 16,
                    );
                }
                break;
            }
            node.alpha = node.alpha.max(score);
            if let Some(slot) = failed.get_mut(late.tried as usize) {
                *slot = candidate;
            }
            late.tried += 1;
        }
        progress.best
    }

    /// The next move by rating, unless the rest are pruned. It sets the move's lateness.
    #[inline(always)]
    fn next_rated<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        node: Node,
        known: Known,
        progress: &mut Progress,
    ) -> Option<WindowMove> {
        let Progress { rated, certainty, late, best } = progress;
        let certain = match *certainty {
            Some(certain) => certain,
            None => *certainty.insert(self.rate_moves::<B>(position, node)),
        };
        let Ply { ratings, deferred, .. } = &self.plies[node.ply];
        let deficit = known.evaluation.map_or(0, |evaluation| node.alpha - evaluation);
        late.deficit = deficit.clamp(-MAX_DEFICIT, MAX_DEFICIT);
        let (may_skip, tried) = (best.1 > -PROVEN, late.tried + deferred.len() as i32);
        loop {
            *rated = rated.next_in(ratings)?;
            late.surprise = certain - rated.rating();
            if may_skip && self.parameters.is_too_late(Lateness { tried, ..*late }) {
                return None;
            }
            let candidate = rated.candidate();
            let is_unseen = may_skip && self.shared.request.level.overlooks(known.key, candidate);
            if known.hint != Some(candidate) && !is_unseen {
                return Some(candidate);
            }
        }
    }

    /// The result of a node off the principal line, if another thread has finished it meanwhile.
    #[inline(always)]
    fn settled_elsewhere(&self, node: Node, known: Known) -> Option<(WindowMove, i32)> {
        let entry = self.entry(known.table_key, node.ply)?;
        (entry.depth >= node.depth && entry.decides(node.beta)).then_some((entry.best, entry.score))
    }

    /// Rates a node's moves, and gives their `certainty`.
    #[inline(always)]
    fn rate_moves<B: Bitboard>(&mut self, position: &Position<B::Window>, node: Node) -> i32 {
        let ply = node.ply;
        if self.plies[ply].priors.is_empty() {
            self.examine::<B>(position, node, None);
        }
        let Ply { priors, ratings, killer, .. } = &mut self.plies[ply];
        let context = Context::new(position.turn(), self.played[ply - 1]);
        ratings.clone_from(priors);
        self.history.rate(ratings, context, *killer, &self.parameters);
        Rated::pad(ratings);
        certainty(ratings)
    }

    /// The first move gets the whole window. A later one must first beat alpha, at a reduced depth
    /// and then at the full one.
    #[inline(always)]
    fn score_move<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        candidate: WindowMove,
        node: Node,
        late: Lateness,
    ) -> i32 {
        let Node { alpha, beta, expects_cut, .. } = node;
        let depth = node.depth - PLY;
        if late.tried > 0 {
            let reduced = (depth - self.parameters.reduction(late)).max(depth.min(0));
            let mut score = self.score_after::<B>(
                position,
                candidate,
                node.child(alpha, alpha + 1, reduced, true),
            );
            if score > alpha && reduced < depth && !self.is_stopped {
                let child = node.child(alpha, alpha + 1, depth, !expects_cut);
                score = self.score_after::<B>(position, candidate, child);
            }
            // A leaf's score never depends on its window, so a leaf needs no second search.
            if score <= alpha || score >= beta || depth <= 0 || self.is_stopped {
                return score;
            }
        }
        let child = node.child(alpha, beta, depth, !late.is_principal && !expects_cut);
        self.score_after::<B>(position, candidate, child)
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
}
