//! What each side could do, if it were to move.

use super::geometry::Ruler;
use crate::bitboard::{Bitboard, Directions, Window};
use crate::piece::{Color, Piece, PieceSet};
use crate::position::{Destinations, MoveSink, Position};
use crate::rules::Hive;

pub(super) struct Activity<B> {
    /// The cells beside the enemy Queen.
    pub around_target: B,
    /// Those of them that are empty.
    pub targets: B,
    pub placement_cells: B,
    /// The destinations of all moves and placements.
    pub reach: B,
    /// The pieces, of either side, that this side can move.
    pub movable: PieceSet,
    /// Those that can get to a target.
    pub attackers: PieceSet,
    pub move_counts: [u8; Piece::INDICES],
}

impl<B: Bitboard> Activity<B> {
    #[inline(always)]
    fn of(hive: &Hive<B>, color: Color) -> Self {
        let queen = color.other().queen();
        let around_target = if hive.position.placed().contains(queen) {
            B::toward(hive.position.cell_of(queen), Directions::ALL)
        } else {
            B::empty()
        };
        let mut activity = Self {
            around_target,
            targets: around_target.without(hive.occupied),
            placement_cells: B::empty(),
            reach: B::empty(),
            movable: PieceSet::EMPTY,
            attackers: PieceSet::EMPTY,
            move_counts: [0; Piece::INDICES],
        };
        hive.generate(color, &mut activity);
        activity
    }
}

impl<B: Bitboard> MoveSink<B> for Activity<B> {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        self.placement_cells = cells;
        self.reach = if pieces.is_empty() { B::empty() } else { cells };
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        let (count, cells) = (to.count(), to.board());
        self.move_counts[piece.index()] = count as u8;
        self.reach = self.reach | cells;
        self.movable.0 |= u32::from(count > 0) << piece.index();
        self.attackers.0 |= u32::from(!(cells & self.targets).is_empty()) << piece.index();
    }
}

/// All that features are read from. Arrays are by side: the mover's first.
pub struct Survey<'a, B: Bitboard> {
    pub(super) hive: &'a Hive<'a, B>,
    pub(super) colors: [Color; 2],
    pub(super) activities: [Activity<B>; 2],
    pub(super) rulers: [Ruler; 2],
    /// The empty cells beside each Queen, or 7 while she is in hand.
    pub(super) liberties: [usize; 2],
}

#[inline(always)]
fn liberties<W: Window>(position: &Position<W>, color: Color) -> usize {
    let is_placed = position.placed().contains(color.queen());
    if is_placed { 6 - position.queen_ring(color).len() as usize } else { 7 }
}

impl<'a, B: Bitboard> Survey<'a, B> {
    #[inline(always)]
    pub fn of(hive: &'a Hive<'a, B>) -> Self {
        let position = hive.position;
        let (own, enemy) = (position.turn(), position.turn().other());
        let ready = hive.ready_for(hive.liftable());
        Self {
            hive,
            colors: [own, enemy],
            activities: [Activity::of(&ready, own), Activity::of(&ready.rested(), enemy)],
            rulers: [Ruler::from_queen(position, own), Ruler::from_queen(position, enemy)],
            liberties: [liberties(position, own), liberties(position, enemy)],
        }
    }

    /// The pieces with which a side can take a liberty of the enemy Queen without giving her one.
    #[inline(always)]
    pub(super) fn fresh_attackers(&self, side: usize) -> PieceSet {
        let (position, activity) = (self.hive.position, &self.activities[side]);
        activity.attackers - (activity.around_target.pieces(position.locations()) & position.lone())
    }

    /// Whether the other side seems to win at once, if the mover does nothing.
    #[inline(always)]
    pub fn is_threatened(&self) -> bool {
        self.liberties[0] == 1 && !self.fresh_attackers(1).is_empty()
    }

    #[inline(always)]
    pub(super) fn kind(&self, piece: Piece) -> usize {
        8 * (piece.color() as usize ^ self.colors[0] as usize) + piece.bug() as usize
    }
}
