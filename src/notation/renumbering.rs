//! Names for a host or a record that lets `wA2` enter before `wA1`.

use super::read_piece;
use crate::piece::{Piece, PieceSet};

/// Maps their names of pieces to ours. On our board, pieces of one kind enter in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Renumbering {
    /// Their name for each of our pieces.
    theirs: [Piece; Piece::INDICES],
}

impl Default for Renumbering {
    fn default() -> Self {
        Self { theirs: std::array::from_fn(Piece::from_index) }
    }
}

impl Renumbering {
    fn our_piece(&self, theirs: Piece) -> Piece {
        let index = self.theirs.iter().position(|&name| name == theirs);
        index.map_or(theirs, Piece::from_index)
    }

    /// Notes the piece that their move begins with, and returns ours. If it is in `hand`, it
    /// becomes the next of its kind to enter.
    pub fn note_mover(&mut self, hand: PieceSet, their_move: &str) -> Option<Piece> {
        let theirs = read_piece(their_move.split_whitespace().next()?).ok()?;
        if hand.contains(self.our_piece(theirs)) {
            self.sort_by_key(hand, |name| (name != theirs, name.index()));
        }
        Some(self.our_piece(theirs))
    }

    /// Makes the pieces in hand enter by the lowest of their numbers.
    pub fn sort(&mut self, hand: PieceSet) {
        self.sort_by_key(hand, |name| (true, name.index()));
    }

    fn sort_by_key(&mut self, hand: PieceSet, key: impl Fn(Piece) -> (bool, usize)) {
        for piece in hand {
            let alike = hand & piece.color().pieces() & piece.bug().pieces();
            for later in alike.into_iter().filter(|other| other.index() > piece.index()) {
                if key(self.theirs[later.index()]) < key(self.theirs[piece.index()]) {
                    self.theirs.swap(piece.index(), later.index());
                }
            }
        }
    }

    /// Their text, with our names for the pieces that it mentions.
    pub fn ours(&self, text: &str) -> String {
        self.renamed(text, |piece| self.our_piece(piece))
    }

    /// Our text, with their names.
    pub fn theirs(&self, text: &str) -> String {
        self.renamed(text, |piece| self.theirs[piece.index()])
    }

    fn renamed(&self, text: &str, rename: impl Fn(Piece) -> Piece) -> String {
        if *self == Self::default() {
            return text.into();
        }
        let is_gap = |c: char| !(c.is_alphanumeric() || c == '_');
        let mut renamed = String::with_capacity(text.len());
        for part in text.split_inclusive(is_gap) {
            let word = part.trim_end_matches(is_gap);
            match (word.len() == 3).then(|| read_piece(word)) {
                Some(Ok(piece)) if rename(piece) != piece => renamed += &rename(piece).to_string(),
                _ => renamed += word,
            }
            renamed += &part[word.len()..];
        }
        renamed
    }
}
