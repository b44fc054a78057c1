//! Keys and packed moves that are equal for a position's rotations and mirror images. Users store
//! both, so the numbers must never change.
//!
//! The canonical key is the least of the position's keys under the 12 symmetries. A canonical move
//! is packed under a symmetry that gives that key. A symmetric position has several, and the least
//! number is taken, so twins get the same one.

use super::key::{PieceSum, reading_order};
use super::packed_move::{PACKED_PASS, pack_offsets};
use super::{AnyPosition, Move};
use crate::hex::{Hex, Symmetry};
use crate::piece::{Color, Piece};

/// A position under each symmetry. `play` keeps it up to date for less than `of` costs.
pub struct Orientations {
    /// The cell that each key counts from.
    anchors: [Hex; Symmetry::COUNT],
    sums: [PieceSum; Symmetry::COUNT],
    keys: [u64; Symmetry::COUNT],
}

/// A cell's number in reading order, under each symmetry.
#[inline(always)]
fn places(hex: Hex) -> [i32; Symmetry::COUNT] {
    Symmetry::ALL.map(|symmetry| reading_order(symmetry.apply(hex)))
}

impl Orientations {
    pub fn of(position: &AnyPosition) -> Self {
        let pieces =
            || position.placed().into_iter().filter_map(|p| Some((p, position.location(p)?)));
        let anchors = match position.location(Color::White.queen()) {
            Some(queen) => [queen; Symmetry::COUNT],
            None => {
                let mut cells = pieces().map(|(_, hex)| hex);
                let base = cells.next().unwrap_or(Hex::ORIGIN);
                let (mut anchors, mut least) = ([base; Symmetry::COUNT], [0; Symmetry::COUNT]);
                for hex in cells {
                    for (index, place) in places(hex - base).into_iter().enumerate() {
                        if place < least[index] {
                            (anchors[index], least[index]) = (hex, place);
                        }
                    }
                }
                anchors
            }
        };
        let sums = std::array::from_fn(|index| {
            PieceSum::empty(reading_order(Symmetry::ALL[index].apply(anchors[index])))
        });
        let mut all = Self { anchors, sums, keys: [0; Symmetry::COUNT] };
        for (piece, hex) in pieces() {
            all.change(PieceSum::add, piece, position.level(piece), hex);
        }
        all.finish(position);
        all
    }

    /// Plays a legal move on the position that these are of.
    pub fn play(&mut self, position: &mut AnyPosition, legal: Move) {
        let queen = Color::White.queen();
        let Move::To(piece, to) = legal else {
            position.play(legal);
            return self.finish(position);
        };
        if piece == queen || !position.placed().contains(queen) {
            position.play(legal);
            *self = Self::of(position);
            return;
        }
        if let Some(from) = position.location(piece) {
            self.change(PieceSum::remove, piece, position.level(piece), from);
        }
        position.play(legal);
        self.change(PieceSum::add, piece, position.level(piece), to);
        self.finish(position);
    }

    #[inline(always)]
    fn change(
        &mut self,
        change: impl Fn(&mut PieceSum, Piece, u8, i32),
        piece: Piece,
        level: u8,
        hex: Hex,
    ) {
        for (sum, place) in self.sums.iter_mut().zip(places(hex)) {
            change(sum, piece, level, place);
        }
    }

    fn finish(&mut self, position: &AnyPosition) {
        let stunned = position.stunned().and_then(|piece| position.location(piece)).map(places);
        let turn = position.turn();
        for (index, key) in self.keys.iter_mut().enumerate() {
            *key = self.sums[index].key(turn, stunned.map(|places| places[index]));
        }
    }

    /// The canonical key.
    pub fn key(&self) -> u64 {
        self.keys.into_iter().fold(u64::MAX, u64::min)
    }

    /// The canonical number of a legal move of the position that these are of.
    pub fn pack(&self, position: &AnyPosition, legal: Move) -> u32 {
        let Move::To(piece, to) = legal else { return PACKED_PASS };
        let (key, from) = (self.key(), position.location(piece));
        let packed = (0..Symmetry::COUNT).filter(|&index| self.keys[index] == key).map(|index| {
            let offset = |hex| Symmetry::ALL[index].apply(hex - self.anchors[index]);
            pack_offsets(piece.bug(), from.map(offset), offset(to))
        });
        packed.fold(u32::MAX, u32::min)
    }

    /// The first of some legal moves that has this canonical number.
    pub fn find(&self, position: &AnyPosition, legal: &[Move], packed: u32) -> Option<Move> {
        legal.iter().copied().find(|&candidate| self.pack(position, candidate) == packed)
    }
}

impl AnyPosition {
    /// Like `key`, and also equal for rotations and mirror images.
    pub fn canonical_key(&self) -> u64 {
        Orientations::of(self).key()
    }
}
