//! The actions of all legal moves at once.

use std::hint::select_unpredictable;

use super::action::{Action, DIRECTIONS, ON_TOP, PASS, PLACES};
use super::slot;
use crate::bitboard::{Bitboard, Cell, LANE_COUNT, Lanes, Locations, Wide, Window};
use crate::hex::Direction;
use crate::piece::{Color, Piece, PieceSet};
use crate::position::{MoveTable, Position};
use crate::rules::Hive;

/// Appends the actions of a game that isn't over, in the order of the legal moves.
#[inline(always)]
pub fn write_legal_actions<B: Bitboard>(hive: &Hive<B>, actions: &mut Vec<Action>) {
    B::shared(
        #[inline(always)]
        move || {
            let (position, turn) = (hive.position, hive.position.turn());
            let tops = Anchors::tops(position);
            let mut table = MoveTable::new();
            table.fill(hive);
            if table.pieces().is_empty() {
                return actions.push(PASS);
            }
            if position.ply() == 0 {
                let onto_itself =
                    |piece| (slot(piece, turn) * (PLACES + DIRECTIONS) + ON_TOP) as Action;
                return actions.extend(table.pieces().into_iter().map(onto_itself));
            }
            let mut anchors = Anchors::beside::<B>(&tops);
            let start = actions.len();
            table.append_to(actions);
            let end = actions.len();
            actions.extend_from_slice(&[0; BLOCK]);
            for block in
                actions[start..].as_chunks_mut().0.iter_mut().take((end - start).div_ceil(BLOCK))
            {
                anchors.encode::<B>(block, turn);
            }
            actions.truncate(end);
            // A climber uncovers an anchor, so its actions are written again.
            for climber in table.pieces() & position.elevated() {
                let earlier = (table.pieces() & PieceSet(climber.alone().0 - 1)).into_iter();
                let first: usize = earlier.map(|piece| table.indices(piece).len()).sum();
                let own = OWN_PLACES[turn as usize][climber.index()];
                let before = anchors.uncover::<B>(position, climber);
                for (action, to) in
                    actions[start + first..].iter_mut().zip(table.destinations(climber))
                {
                    *action = Action::from(own) * Piece::COUNT as Action
                        + Action::from(anchors.place(to, own));
                }
                for (cell, place) in before {
                    anchors.best.as_mut()[cell.index()] = place;
                }
            }
        },
    )
}

/// A "place" here is `anchor * 7 + direction`. This is greater than any place, even after a
/// direction is added to it.
const NO_ANCHOR: u8 = 240;
/// Moves are encoded in blocks of this size.
const BLOCK: usize = LANE_COUNT;

/// For each side to move, each piece's slot times 7.
static OWN_PLACES: [[u8; Piece::INDICES]; 2] = {
    let (mut table, mut entry) = ([[0; Piece::INDICES]; 2], 0);
    while entry < 2 * Piece::INDICES {
        let (turn, piece) = (entry / Piece::INDICES, Piece::from_index(entry % Piece::INDICES));
        table[turn][piece.index()] = (slot(piece, Color::BOTH[turn]) * DIRECTIONS) as u8;
        entry += 1;
    }
    table
};

/// For each cell, its two anchors of lowest slot as `anchor * 7 + direction`.
/// The second serves when the first is the piece that moves.
struct Anchors<W: Window> {
    best: W::Grid,
    second: W::Grid,
}

impl<W: Window> Anchors<W> {
    /// The slot of each cell's top piece times 7, after a row of padding.
    #[inline(always)]
    fn tops(position: &Position<W>) -> W::Grid {
        let (turn, mut tops) = (position.turn(), W::grid(NO_ANCHOR));
        for piece in position.placed() - position.covered() {
            let place = OWN_PLACES[turn as usize][piece.index()];
            tops.as_mut()[W::WIDTH + position.cell_of(piece).index()] = place;
        }
        tops
    }

    /// The anchors of every cell, 32 cells at a time.
    #[inline(always)]
    fn beside<B: Bitboard<Window = W>>(tops: &W::Grid) -> Self {
        let mut anchors = Self { best: W::grid(0), second: W::grid(0) };
        let groups = anchors
            .best
            .as_mut()
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(anchors.second.as_mut().as_chunks_mut().0);
        for (group, (bests, seconds)) in groups.take(W::CELLS / LANE_COUNT).enumerate() {
            let top = |step| {
                let first = (W::WIDTH + group * LANE_COUNT).wrapping_add_signed(step);
                tops.as_ref()[first..].first_chunk().expect("the grid is padded")
            };
            let (mut best, mut second) = (B::Lanes::splat(u8::MAX), B::Lanes::splat(u8::MAX));
            for direction in Direction::ALL {
                let anchor = B::Lanes::load(top(-Cell::<W>::step(direction)));
                let place = anchor.plus(Lanes::splat(direction as u8));
                (best, second) = (best.min(place), second.min(best.max(place)));
            }
            // An occupied cell takes its own top piece. This is 0 there, and otherwise 255.
            let own = B::Lanes::load(top(0));
            let is_empty =
                B::Lanes::splat(NO_ANCHOR - 1).minus(own.max(Lanes::splat(NO_ANCHOR - 1)));
            let on_top =
                own.plus(Lanes::splat(ON_TOP as u8)).min(B::Lanes::splat(u8::MAX).minus(is_empty));
            (*bests, *seconds) = (best.min(is_empty).max(on_top).store(), second.store());
        }
        anchors
    }

    /// Turns the bits of some `WindowMove`s into their actions. The loop is vectorised.
    #[inline(always)]
    fn encode<B: Bitboard<Window = W>>(&self, moves: &mut [u16; BLOCK], turn: Color) {
        let cells = &Locations::from_indices(moves);
        let bests = B::gather(self.best.as_ref(), cells).store();
        let seconds = B::gather(self.second.as_ref(), cells).store();
        for lane in 0..BLOCK {
            let index = (moves[lane] / Wide::CELLS as u16) ^ turn.queen().index() as u16;
            let slot = index % 16 + index / 16 * Piece::PER_SIDE as u16;
            let (own, best) = (slot * DIRECTIONS as u16, u16::from(bests[lane]));
            let is_own = best.wrapping_sub(own) < DIRECTIONS as u16;
            moves[lane] = own * Piece::COUNT as u16
                + select_unpredictable(is_own, seconds[lane].into(), best);
        }
    }

    /// `own` is the mover's slot times 7.
    #[inline(always)]
    fn place(&self, cell: Cell<W>, own: u8) -> u8 {
        let (best, second) = (self.best.as_ref()[cell.index()], self.second.as_ref()[cell.index()]);
        select_unpredictable(best.wrapping_sub(own) < DIRECTIONS as u8, second, best)
    }

    /// Makes the piece under a climber an anchor for the empty cells around it. Returns their old
    /// values, so that the caller can restore them.
    #[inline(always)]
    fn uncover<B: Bitboard<Window = W>>(
        &mut self,
        position: &Position<W>,
        climber: Piece,
    ) -> [(Cell<W>, u8); 6] {
        let (from, turn) = (position.cell_of(climber), position.turn());
        let stack = B::pieces_at(from, position.locations()) & position.covered();
        let below = stack.into_iter().max_by_key(|&piece| position.level(piece)).unwrap_or(climber);
        let [own, under] = [climber, below].map(|piece| (slot(piece, turn) * DIRECTIONS) as u8);
        std::array::from_fn(|index| {
            let direction = Direction::ALL[index];
            let cell = from.neighbor(direction);
            let before = self.best.as_ref()[cell.index()];
            let uncovered = self.place(cell, own).min(under + direction as u8);
            let is_occupied = position.ring(climber).contains(direction);
            self.best.as_mut()[cell.index()] = select_unpredictable(is_occupied, before, uncovered);
            (cell, before)
        })
    }
}
