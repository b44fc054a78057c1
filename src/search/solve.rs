//! The exact solver: a depth-first search for forced wins, which skips only what can't matter.

use super::repetition::Repeated;
use super::table::exact_key;
use super::tactics::{Threats, can_wait, is_safe, winning_move};
use crate::bitboard::{Backend, Bitboard, Directions, Window};
use crate::game::Game;
use crate::piece::Color;
use crate::position::{AnyPosition, Move, MoveList, Outcome, Position, PositionJob, WindowMove};
use crate::rules::{Hive, repetition_key};

pub const MAX_PLIES: usize = 64;

/// The moves that force a win within `plies` plies, in the order of `legal_moves`.
/// Once `must_stop` has said so, some may be missing.
pub fn solve(game: &Game, plies: usize, must_stop: &dyn Fn() -> bool) -> Vec<Move> {
    let (mut solver, mut moves) = (Solver::new(game, plies, must_stop), game.legal_moves());
    moves.retain(|&first| solver.horizon(&after(game.position(), first)).is_some());
    moves
}

/// For each of those moves, its quickest win against the longest defence.
pub fn winning_lines(game: &Game, plies: usize, must_stop: &dyn Fn() -> bool) -> Vec<Vec<Move>> {
    let mut solver = Solver::new(game, plies, must_stop);
    game.legal_moves().into_iter().filter_map(|first| solver.winning_line(first)).collect()
}

fn after(position: &AnyPosition, legal: Move) -> AnyPosition {
    let mut next = position.clone();
    next.play(legal);
    next
}

pub struct Solver<'a> {
    root: &'a AnyPosition,
    /// One for each ply after the first.
    lists: Vec<MoveList>,
    plies: usize,
    state: State<'a>,
}

impl<'a> Solver<'a> {
    pub fn new(game: &'a Game, plies: usize, must_stop: &'a dyn Fn() -> bool) -> Self {
        let table_bits = match plies {
            ..=4 => 0,
            5..=6 => 10,
            7..=8 => 16,
            _ => 21,
        };
        // Zeroed pages cost nothing until they are used. Without them the solver is only slower.
        let table = bytemuck::try_zeroed_slice_box(1 << table_bits);
        let state = State {
            attacker: game.position().turn(),
            repeated: Repeated::in_game(game),
            table: table.unwrap_or_else(|()| Box::new([(0, 0, 0)])),
            killers: [[WindowMove::PASS; 2]; MAX_PLIES],
            nodes: 0,
            is_abandoned: false,
            must_stop,
        };
        let lists = (1..plies).map(|_| MoveList::new()).collect();
        Self { root: game.position(), lists, plies, state }
    }

    /// The quickest win that begins with a move, against the longest defence.
    pub fn winning_line(&mut self, first: Move) -> Option<Vec<Move>> {
        let (mut position, mut line) = (after(self.root, first), vec![first]);
        let mut distance = self.horizon(&position)?;
        distance -= usize::from(distance > 0 && self.wins(&position, distance - 1));
        for left in (0..distance).rev() {
            let attacks = position.turn() == self.state.attacker;
            let keeps_distance = |&legal: &Move| {
                let next = after(&position, legal);
                if attacks {
                    self.wins(&next, left)
                } else {
                    left == 0 || !self.wins(&next, left - 1)
                }
            };
            let chosen = position.legal_moves().into_iter().find(keeps_distance)?;
            position.play(chosen);
            line.push(chosen);
        }
        (!self.state.is_abandoned).then_some(line)
    }

    /// The plies within which the attacker wins after a first move, at most one too many.
    /// Short proofs come first, as a long search of a quick win would be waste.
    fn horizon(&mut self, position: &AnyPosition) -> Option<usize> {
        let most = self.plies.checked_sub(1)?;
        (most % 2..=most).step_by(2).find(|&plies| self.wins(position, plies))
    }

    fn wins(&mut self, position: &AnyPosition, plies: usize) -> bool {
        position.run(Node { state: &mut self.state, lists: &mut self.lists[..plies] })
    }
}

struct State<'a> {
    attacker: Color,
    repeated: Repeated,
    /// A key, the most plies in which the attacker is known not to win there, and the fewest in
    /// which it is known to win. Both are 0 until they are known.
    table: Box<[(u64, u8, u8)]>,
    /// By the plies left, the moves that last settled a position.
    killers: [[WindowMove; 2]; MAX_PLIES],
    nodes: u32,
    /// Once set, every answer is "no win", which may be wrong. A "win" is always right.
    is_abandoned: bool,
    must_stop: &'a dyn Fn() -> bool,
}

/// Asks whether the attacker wins from a position.
struct Node<'a, 'b> {
    state: &'a mut State<'b>,
    /// One for each ply that is left.
    lists: &'a mut [MoveList],
}

impl PositionJob for Node<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> bool {
        self.state.visit::<B>(position, self.lists)
    }
}

impl State<'_> {
    #[inline(never)]
    fn visit<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        lists: &mut [MoveList],
    ) -> bool {
        B::Backend::enter(
            #[inline(always)]
            move || self.attacker_wins::<B>(position, lists),
        )
    }

    #[inline(never)]
    fn wins_after<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        legal: WindowMove,
        lists: &mut [MoveList],
    ) -> bool {
        B::Backend::enter(
            #[inline(always)]
            move || position.run_after::<B, _>(legal, Node { state: self, lists }),
        )
    }

    #[inline(always)]
    fn attacker_wins<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        lists: &mut [MoveList],
    ) -> bool {
        if let Some(outcome) = position.outcome() {
            return outcome == Outcome::Won(self.attacker);
        }
        let (plies, attacks) = (lists.len(), position.turn() == self.attacker);
        if plies == 0
            || (!self.repeated.is_empty()
                && self.repeated.contains(repetition_key::<B>(position, position.piece_sum())))
        {
            return false;
        }
        let hive = Hive::<B>::of(position);
        if attacks && winning_move(&hive).is_some() {
            return true;
        }
        if (attacks && plies == 1) || (!attacks && plies <= 2 && can_wait(&hive)) {
            return false;
        }
        let threats = if attacks && plies <= 3 {
            Threats::in_three_plies(&hive)
        } else {
            Threats::all(&hive)
        };
        if threats.are_none() {
            return false;
        }
        if self.is_out_of_time() {
            return false;
        }
        let key = (plies >= 3).then(|| exact_key(position, position.key()));
        if let Some(wins) = key.and_then(|key| self.recall(key, plies as u8)) {
            return wins;
        }
        let wins = self.has_deciding_move(&hive, lists, threats) == attacks;
        if let Some(key) = key {
            self.remember(key, plies as u8, wins);
        }
        wins
    }

    /// Whether the side to move has a move that makes the answer come out as it wants.
    #[inline(always)]
    fn has_deciding_move<B: Bitboard>(
        &mut self,
        hive: &Hive<B>,
        lists: &mut [MoveList],
        threats: Threats<B>,
    ) -> bool {
        let [deeper @ .., list] = lists else { return false };
        let (position, left) = (hive.position, deeper.len());
        let attacks = position.turn() == self.attacker;
        // A killer usually settles the position, and then no list is needed.
        let mut tried = [None; 2];
        for (slot, killer) in self.killers[left].into_iter().enumerate() {
            if let Some((piece, to)) = killer.parts()
                && threats.cells_for(piece).store().contains(to)
                && hive.destinations(piece).store().contains(to)
            {
                let legal = WindowMove::new(piece, to);
                let holds = !attacks && left <= 1 && is_safe::<B>(position, piece, to);
                if holds || self.wins_after::<B>(position, legal, deeper) == attacks {
                    self.killers[left].swap(0, slot);
                    return true;
                }
                tried[slot] = Some(legal);
            }
        }
        let queen = self.attacker.other().queen();
        let around = if position.placed().contains(queen) {
            B::toward(position.cell_of(queen), Directions::ALL)
        } else {
            B::empty()
        };
        let leavers = around.pieces(position.locations()) & position.lone();
        let liberties = around.without(hive.occupied).store();
        list.fill_from(&threats);
        let moves = list.as_slice();
        // The attacker first takes the Queen's liberties, and the defender first gives her some.
        for wanted in if attacks { [1, 0, -1] } else { [-1, 0, 1] } {
            for &legal in moves {
                let mut taken = 0;
                if let Some((piece, to)) = legal.parts() {
                    taken = i32::from(liberties.contains(to)) - i32::from(leavers.contains(piece));
                }
                if taken == wanted
                    && !tried.contains(&Some(legal))
                    && self.wins_after::<B>(position, legal, deeper) == attacks
                {
                    self.killers[left] = [legal, self.killers[left][0]];
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn slot(&mut self, key: u64) -> &mut (u64, u8, u8) {
        let index = key as usize & (self.table.len() - 1);
        &mut self.table[index]
    }

    #[inline(always)]
    fn recall(&mut self, key: u64, plies: u8) -> Option<bool> {
        let (found, fails_within, wins_within) = *self.slot(key);
        let wins = (1..=plies).contains(&wins_within);
        (found == key && (wins || plies <= fails_within)).then_some(wins)
    }

    #[inline(always)]
    fn remember(&mut self, key: u64, plies: u8, wins: bool) {
        let slot = self.slot(key);
        if slot.0 != key {
            *slot = (key, 0, 0);
        }
        *if wins { &mut slot.2 } else { &mut slot.1 } = plies;
    }

    #[inline(always)]
    fn is_out_of_time(&mut self) -> bool {
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(64) {
            self.is_abandoned |= (self.must_stop)();
        }
        self.is_abandoned
    }
}
