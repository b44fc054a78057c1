//! The actions of all legal moves at once.

use std::hint::select_unpredictable;

use super::action::{Action, DIRECTIONS, ON_TOP, PASS, PLACES};
use super::slot;
use crate::bitboard::{Bitboard, Cell, Window};
use crate::hex::Direction;
use crate::piece::Piece;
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
            let mut anchors = Anchors::<B::Window>::beside(&tops);
            for piece in table.pieces() {
                let own = (slot(piece, turn) * DIRECTIONS) as u8;
                let first = Action::from(own) * Piece::COUNT as Action;
                let is_elevated = position.elevated().contains(piece);
                let uncovered = is_elevated.then(|| anchors.uncover::<B>(position, piece));
                actions.extend(
                    table
                        .destinations(piece)
                        .map(|to| first + Action::from(anchors.place(to, own))),
                );
                if let Some(before) = uncovered {
                    for (cell, place) in before {
                        anchors.best.as_mut()[cell.index()] = place;
                    }
                }
            }
        },
    )
}

/// A "place" here is `anchor * 7 + direction`. This is greater than any place, even after a
/// direction is added to it.
const NO_ANCHOR: u8 = 240;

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
        for (side, color) in [turn, turn.other()].into_iter().enumerate() {
            for piece in (position.placed() - position.covered()) & color.pieces() {
                let place = (side * Piece::PER_SIDE + piece.slot()) * DIRECTIONS;
                tops.as_mut()[W::WIDTH + position.cell_of(piece).index()] = place as u8;
            }
        }
        tops
    }

    /// The anchors of every cell. The loop has no branches, so it is vectorised, 32 cells at a
    /// time.
    #[inline(always)]
    fn beside(tops: &W::Grid) -> Self {
        let mut anchors = Self { best: W::grid(0), second: W::grid(0) };
        for cell in 0..W::CELLS {
            let top = |step| tops.as_ref()[(W::WIDTH + cell).wrapping_add_signed(step)];
            let (mut best, mut second) = (u8::MAX, u8::MAX);
            for direction in Direction::ALL {
                let place = top(-Cell::<W>::step(direction)).wrapping_add(direction as u8);
                (best, second) = (best.min(place), second.min(best.max(place)));
            }
            let is_empty = top(0) == NO_ANCHOR;
            anchors.best.as_mut()[cell] =
                if is_empty { best } else { top(0).wrapping_add(ON_TOP as u8) };
            anchors.second.as_mut()[cell] = second;
        }
        anchors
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
