//! The exact solver: every defence is tried, and nothing is pruned that could matter.

use super::Trail;
use super::tactics::winning_move;
use crate::bitboard::{Backend, Bitboard};
use crate::game::Game;
use crate::piece::Color;
use crate::position::{Move, MoveList, Outcome, Position, PositionJob, WindowMove};
use crate::rules::Hive;

pub const MAX_PLIES: usize = 64;

/// The moves that force a win within `plies` plies, in the order of `legal_moves`.
/// Once `must_stop` has said so, some may be missing.
pub fn solve(game: &Game, plies: usize, must_stop: &dyn Fn() -> bool) -> Vec<Move> {
    let mut solver = Solver {
        attacker: game.position().turn(),
        trail: Trail::after(game),
        killers: [[WindowMove::PASS; 2]; MAX_PLIES],
        nodes: 0,
        is_abandoned: false,
        must_stop,
    };
    let mut lists: Vec<_> = (1..plies).map(|_| MoveList::new()).collect();
    let mut moves = if plies > 0 { game.legal_moves() } else { Vec::new() };
    moves.retain(|&first| {
        let mut position = game.position().clone();
        position.play(first);
        // Short proofs first: a long search of a quick win would be waste.
        let mut limits = ((plies - 1) % 2..plies).step_by(2);
        limits.any(|rest| position.run(Node { solver: &mut solver, lists: &mut lists[..rest] }))
    });
    moves
}

struct Solver<'a> {
    attacker: Color,
    trail: Trail<'a>,
    /// By the plies left, the moves that last settled a position.
    killers: [[WindowMove; 2]; MAX_PLIES],
    nodes: u32,
    is_abandoned: bool,
    must_stop: &'a dyn Fn() -> bool,
}

/// Asks whether the attacker wins from a position.
struct Node<'a, 'b> {
    solver: &'a mut Solver<'b>,
    /// One for each ply that is left.
    lists: &'a mut [MoveList],
}

impl PositionJob for Node<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> bool {
        self.attacker_wins::<B>(position)
    }
}

impl Node<'_, '_> {
    #[inline(never)]
    fn attacker_wins<B: Bitboard>(self, position: &Position<B::Window>) -> bool {
        B::Backend::enter(
            #[inline(always)]
            move || {
                let Self { solver, lists } = self;
                if let Some(outcome) = position.outcome() {
                    return outcome == Outcome::Won(solver.attacker);
                }
                let [deeper @ .., list] = lists else { return false };
                let attacks = position.turn() == solver.attacker;
                let wins_at_once = attacks && winning_move(&Hive::<B>::of(position)).is_some();
                if attacks && !wins_at_once && deeper.is_empty() {
                    return false;
                }
                let key = position.key();
                if solver.trail.is_third(key) || solver.is_out_of_time() {
                    return false;
                }
                if wins_at_once {
                    return true;
                }
                solver.trail.push(key);
                let is_settled = solver.has_deciding_move::<B>(position, list, deeper, attacks);
                solver.trail.pop();
                is_settled == attacks
            },
        )
    }
}

impl Solver<'_> {
    /// Whether some move makes "the attacker wins" come out as `wanted`.
    #[inline(always)]
    fn has_deciding_move<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        list: &mut MoveList,
        deeper: &mut [MoveList],
        wanted: bool,
    ) -> bool {
        let moves = list.fill::<B>(position);
        let killers = self.killers[deeper.len()];
        let first = killers.iter().filter(|killer| moves.contains(killer));
        for &legal in first.chain(moves.iter().filter(|legal| !killers.contains(legal))) {
            if position.run_after::<B, _>(legal, Node { solver: self, lists: deeper }) == wanted {
                if legal != killers[0] {
                    self.killers[deeper.len()] = [legal, killers[0]];
                }
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn is_out_of_time(&mut self) -> bool {
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(256) {
            self.is_abandoned = (self.must_stop)();
        }
        self.is_abandoned
    }
}
