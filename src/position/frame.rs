//! Keeping the hive inside a window.

use super::{AnyPosition, Move, Position, PositionJob, WindowMove};
use crate::bitboard::{Bitboard, Cell, Locations, Narrow, Rings, Wide, Window, Words, hole_count};
use crate::hex::Hex;
use crate::piece::{Color, Piece, PieceSet};

/// A position's legal moves in the public order, as moves of its window.
pub struct OrderedMoves {
    /// The bits of each `WindowMove`.
    pub moves: Vec<u16>,
    /// The window's place on the grid.
    pub corner: Hex,
    pub width: usize,
}

impl OrderedMoves {
    #[inline(always)]
    pub fn user_move(&self, bits: u16) -> Move {
        let Some((piece, to)) = WindowMove(bits).parts::<Wide>() else { return Move::Pass };
        let (index, width) = (to.index() as i32, self.width as i32);
        Move::To(
            piece,
            self.corner + Hex::new(index & (width - 1), index >> width.trailing_zeros()),
        )
    }

    pub fn user_moves(&self) -> Vec<Move> {
        self.moves.iter().map(|&bits| self.user_move(bits)).collect()
    }
}

impl<W: Window> Position<W> {
    /// Whether `reframed` should be called after this move. It is required when the hive has
    /// reached the border, and worthwhile when a wide window is no longer needed.
    #[inline(always)]
    pub fn needs_new_frame(&self, played: WindowMove) -> bool {
        let Some((_, to)) = played.parts::<W>() else { return false };
        to.is_on_border() || (W::WIDTH > Narrow::WIDTH && fits_narrow(self.extent().1))
    }

    /// Runs a job on the position after a legal move, in a new frame if it needs one.
    #[inline(always)]
    pub fn run_after<B: Bitboard<Window = W>, J: PositionJob>(
        &self,
        legal: WindowMove,
        job: J,
    ) -> J::Output {
        let mut next = *self;
        next.play::<B>(legal);
        if next.needs_new_frame(legal) { next.reframed().run(job) } else { job.run::<B>(&next) }
    }

    /// The same position in the middle of the smallest window that holds it.
    #[cold]
    pub fn reframed(&self) -> AnyPosition {
        let (least, size) = self.extent();
        if fits_narrow(size) {
            AnyPosition::Narrow(self.centered(least, size))
        } else {
            AnyPosition::Wide(Box::new(self.centered(least, size)))
        }
    }

    /// The least column and row of the hive, and how many of each it spans.
    #[inline(always)]
    fn extent(&self) -> (Hex, Hex) {
        let (mut columns, mut rows) = (0_u32, 0_u32);
        for piece in self.placed {
            let offset = self.cell_of(piece).offset();
            columns |= 1 << offset.q;
            rows |= 1 << offset.r;
        }
        let least = Hex::new(columns.trailing_zeros() as i32, rows.trailing_zeros() as i32);
        (least, Hex::new(columns.count_ones() as i32, rows.count_ones() as i32))
    }

    fn centered<V: Window>(&self, least: Hex, size: Hex) -> Position<V> {
        let width = V::WIDTH as i32;
        let shift = least - Hex::new((width - size.q) / 2, (width - size.r) / 2);
        let mut moved = Position::<V> {
            levels: self.levels,
            placed: self.placed,
            covered: self.covered,
            elevated: self.elevated,
            last_moved: self.last_moved,
            ply: self.ply,
            corner: self.corner + shift,
            ..Position::new(self.game_type, self.tournament)
        };
        let mut cells = [Cell::<V>::NOWHERE.index() as u16; Piece::INDICES];
        for piece in self.placed {
            let Hex { q, r } = self.cell_of(piece).offset() - shift;
            cells[piece.index()] = (r * width + q) as u16;
        }
        moved.locations = Locations::from_indices(&cells);
        let cells_of = |pieces: PieceSet| {
            let mut cells = V::EMPTY;
            pieces.into_iter().for_each(|piece| cells.insert(moved.locations.of(piece)));
            cells
        };
        (moved.occupied, moved.stacked, moved.black) = (
            cells_of(self.placed),
            cells_of(self.elevated),
            cells_of((self.placed - self.covered) & Color::Black.pieces()),
        );
        moved.rings = Rings::of_all(self.placed, &moved.locations, &moved.occupied);
        moved.holes = hole_count(Words::load(&moved.occupied));
        moved
    }
}

fn fits_narrow(size: Hex) -> bool {
    size.q.max(size.r) <= Narrow::WIDTH as i32 - 2
}
