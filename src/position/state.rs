//! Where the pieces are, and how a move changes that. Nothing here checks a move.

use super::{GameType, Move, WindowMove};
use crate::bitboard::{Bitboard, Cell, Directions, Locations, Rings, Window};
use crate::hex::Hex;
use crate::piece::{Bug, Color, Piece, PieceSet};

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This side has surrounded the other's Queen.
    Won(Color),
    /// A draw: one move surrounded both Queens.
    BothSurrounded,
    /// A draw: a position came up for the third time.
    Repetition,
}

impl Outcome {
    /// `None` for a draw.
    pub fn winner(self) -> Option<Color> {
        if let Self::Won(color) = self { Some(color) } else { None }
    }
}

/// Plain data, small enough to copy for each move. The hive lies off the window's border, so that
/// every destination is inside; `frame.rs` keeps it so.
#[derive(Clone, Copy, Debug)]
pub struct Position<W: Window> {
    pub(crate) occupied: W,
    /// The cells whose top piece is black.
    pub(crate) black: W,
    /// The cells with two or more pieces.
    pub(crate) stacked: W,
    pub(crate) locations: Locations<W>,
    pub(crate) rings: Rings,
    /// How many pieces lie under each piece.
    pub(super) levels: [u8; Piece::INDICES],
    pub(crate) placed: PieceSet,
    pub(crate) covered: PieceSet,
    /// The pieces that lie on another.
    pub(crate) elevated: PieceSet,
    /// The piece that was moved or thrown, not placed, on the last ply.
    pub(crate) last_moved: PieceSet,
    pub(crate) ply: u32,
    /// The user's coordinates of the window's first cell.
    pub(crate) corner: Hex,
    pub(super) game_type: GameType,
    pub(crate) tournament: bool,
    /// How many empty regions the hive encloses. It starts at 1 on the empty board, so that the
    /// usual update in `put` gives 0 after the first piece.
    pub(crate) holes: i8,
}

impl<W: Window> Position<W> {
    pub fn new(game_type: GameType, tournament: bool) -> Self {
        let half = W::WIDTH as i32 / 2;
        Self {
            occupied: W::EMPTY,
            black: W::EMPTY,
            stacked: W::EMPTY,
            locations: Locations::nowhere(),
            rings: Rings::default(),
            levels: [0; Piece::INDICES],
            placed: PieceSet::EMPTY,
            covered: PieceSet::EMPTY,
            elevated: PieceSet::EMPTY,
            last_moved: PieceSet::EMPTY,
            ply: 0,
            corner: Hex::new(-half, -half),
            game_type,
            tournament,
            holes: 1,
        }
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        if self.ply.is_multiple_of(2) { Color::White } else { Color::Black }
    }

    #[inline(always)]
    pub fn ply(&self) -> u32 {
        self.ply
    }

    #[inline(always)]
    pub fn occupied(&self) -> &W {
        &self.occupied
    }

    #[inline(always)]
    pub fn locations(&self) -> &Locations<W> {
        &self.locations
    }

    #[inline(always)]
    pub fn placed(&self) -> PieceSet {
        self.placed
    }

    #[inline(always)]
    pub fn covered(&self) -> PieceSet {
        self.covered
    }

    #[inline(always)]
    pub fn elevated(&self) -> PieceSet {
        self.elevated
    }

    /// The pieces of both sides that aren't placed yet.
    #[inline(always)]
    pub fn in_hand(&self) -> PieceSet {
        self.game_type.pieces() - self.placed
    }

    /// The pieces on the board with nothing above or below them.
    #[inline(always)]
    pub fn lone(&self) -> PieceSet {
        self.placed - self.covered - self.elevated
    }

    #[inline(always)]
    pub fn cell_of(&self, piece: Piece) -> Cell<W> {
        self.locations.of(piece)
    }

    #[inline(always)]
    pub fn level(&self, piece: Piece) -> u8 {
        self.levels[piece.index()]
    }

    /// Each piece's `level`, which is 0 in hand.
    #[inline(always)]
    pub fn levels(&self) -> &[u8; Piece::INDICES] {
        &self.levels
    }

    #[inline(always)]
    pub fn hex(&self, cell: Cell<W>) -> Hex {
        self.corner + cell.offset()
    }

    #[inline(always)]
    pub fn cell(&self, hex: Hex) -> Option<Cell<W>> {
        Cell::at(hex - self.corner)
    }

    #[inline(always)]
    pub fn user_move(&self, window_move: WindowMove) -> Move {
        window_move.parts().map_or(Move::Pass, |(piece, to)| Move::To(piece, self.hex(to)))
    }

    /// `None` for a destination outside the window, which no legal move has.
    #[inline(always)]
    pub fn window_move(&self, user_move: Move) -> Option<WindowMove> {
        match user_move {
            Move::Pass => Some(WindowMove::PASS),
            Move::To(piece, to) => Some(WindowMove::new(piece, self.cell(to)?)),
        }
    }

    /// The occupied cells beside a piece: none while it is in hand.
    #[inline(always)]
    pub fn ring(&self, piece: Piece) -> Directions {
        self.rings.of(piece)
    }

    #[inline(always)]
    pub fn queen_ring(&self, color: Color) -> Directions {
        self.ring(color.queen())
    }

    /// A Queen with all six neighbouring cells occupied loses. Both at once is a draw.
    #[inline(always)]
    pub fn outcome(&self) -> Option<Outcome> {
        let white = self.queen_ring(Color::White) == Directions::ALL;
        let black = self.queen_ring(Color::Black) == Directions::ALL;
        match (white, black) {
            (false, false) => None,
            (true, false) => Some(Outcome::Won(Color::Black)),
            (false, true) => Some(Outcome::Won(Color::White)),
            (true, true) => Some(Outcome::BothSurrounded),
        }
    }

    /// The piece that last moved, where that can matter: it belongs to the side to move, or lies
    /// beside a Pillbug or Mosquito of that side that is uncovered and on the ground.
    #[inline(always)]
    pub fn stunned(&self) -> Option<Piece> {
        let piece = self.last_moved.first()?;
        let turn = self.turn();
        let mut matters = turn.pieces().contains(piece);
        for bug in [Bug::Pillbug, Bug::Mosquito] {
            let thrower = Piece::new(turn, bug.first_slot());
            matters |= self.lone().contains(thrower)
                & self.cell_of(thrower).is_beside(self.cell_of(piece));
        }
        matters.then_some(piece)
    }

    /// Plays a legal move. The result may need a new frame: see `needs_new_frame`.
    #[inline(always)]
    pub fn play<B: Bitboard<Window = W>>(&mut self, legal: WindowMove) {
        B::shared(
            #[inline(always)]
            move || {
                self.ply += 1;
                self.last_moved = PieceSet::EMPTY;
                if let Some((piece, to)) = legal.parts() {
                    self.last_moved = self.placed & piece.alone();
                    if self.placed.contains(piece) {
                        self.lift::<B>(piece);
                    }
                    self.put::<B>(piece, to);
                }
            },
        )
    }

    /// Gives the turn away, which leaves nothing stunned. The `PieceSum` doesn't change.
    #[inline(always)]
    pub fn play_null(&mut self) {
        self.ply += 1;
        self.last_moved = PieceSet::EMPTY;
    }

    /// Takes an uncovered piece off the board. Its location is left for the caller to set.
    #[inline(always)]
    pub(super) fn lift<B: Bitboard<Window = W>>(&mut self, piece: Piece) {
        let from = self.cell_of(piece);
        let cell = B::cell(from);
        let mut black = B::load(&self.black).without(cell);
        if self.elevated.contains(piece) {
            let level = std::mem::take(&mut self.levels[piece.index()]);
            self.elevated = self.elevated - piece.alone();
            for below in B::pieces_at(from, &self.locations) & self.covered {
                if self.level(below) + 1 == level {
                    self.covered = self.covered - below.alone();
                    black = if below.color() == Color::Black { black | cell } else { black };
                }
            }
            if level == 1 {
                self.stacked = B::load(&self.stacked).without(cell).store();
            }
        } else {
            self.occupied = B::load(&self.occupied).without(cell).store();
            self.holes -= self.ring(piece).runs() as i8 - 1;
            self.rings = B::toggled(&self.rings, &self.locations, from);
        }
        self.black = black.store();
    }

    /// Sets a piece that is lifted, or in hand, on top of a cell.
    #[inline(always)]
    pub(super) fn put<B: Bitboard<Window = W>>(&mut self, piece: Piece, to: Cell<W>) {
        let cell = B::cell(to);
        let occupied = B::load(&self.occupied);
        // On the border this may miss neighbours, but `reframed` then computes the rings again.
        let ring = self.occupied.ring(to);
        if (occupied & cell).is_empty() {
            self.holes += ring.runs() as i8 - 1;
            self.rings = B::toggled(&self.rings, &self.locations, to);
        } else {
            let below = B::pieces_at(to, &self.locations) - piece.alone();
            self.covered = self.covered | below;
            self.elevated = self.elevated | piece.alone();
            self.levels[piece.index()] = below.len() as u8;
            self.stacked = (B::load(&self.stacked) | cell).store();
        }
        let black = B::load(&self.black);
        let is_black = piece.color() == Color::Black;
        self.black = if is_black { black | cell } else { black.without(cell) }.store();
        self.occupied = (occupied | cell).store();
        self.locations = B::relocated(&self.locations, piece, to);
        self.rings = B::with_ring(&self.rings, piece, ring);
        self.placed = self.placed | piece.alone();
    }
}
