//! What each side could do, if it were to move.

use std::hint::select_unpredictable;

use super::geometry::distances;
use super::layout::KINDS;
use crate::bitboard::{Around, Backend, Bitboard, Cell, Directions, Lanes, Window};
use crate::piece::{Color, Piece, PieceSet};
use crate::position::{Destinations, MoveSink, Position};
use crate::rules::Hive;

pub(super) struct Activity<B> {
    /// The cells beside the enemy Queen.
    pub around_target: B,
    /// Those of them that are empty.
    pub targets: B,
    /// The pieces on them that would give her a liberty by leaving.
    pub besiegers: PieceSet,
    pub placeable: PieceSet,
    /// Where it could place a piece, if it had one.
    pub placement_cells: B,
    /// Where it can move or throw some piece to.
    pub walks: B,
    /// The same without the besiegers: the cells that one piece reaches, and those that two do.
    pub fresh_walks: [B; 2],
    /// Where it can move or throw its Queen to.
    pub escapes: B,
    /// The pieces, of either side, that this side can move.
    pub movable: PieceSet,
    /// Those that can get to a target.
    pub attackers: PieceSet,
    pub move_counts: [u8; Piece::INDICES],
}

impl<B: Bitboard> Activity<B> {
    /// Also notes where each movable piece can go.
    #[inline(always)]
    fn of(hive: &Hive<B>, color: Color, destinations: &mut [B; Piece::INDICES]) -> Self {
        let (position, target) = (hive.position, color.other().queen());
        let around_target = if position.placed().contains(target) {
            B::toward(position.cell_of(target), Directions::ALL)
        } else {
            B::empty()
        };
        let activity = Self {
            around_target,
            targets: around_target.without(hive.occupied),
            besiegers: around_target.pieces(position.locations()) & position.lone(),
            placeable: PieceSet::EMPTY,
            placement_cells: B::empty(),
            walks: B::empty(),
            fresh_walks: [B::empty(); 2],
            escapes: B::empty(),
            movable: PieceSet::EMPTY,
            attackers: PieceSet::EMPTY,
            move_counts: [0; Piece::INDICES],
        };
        destinations[color.queen().index()] = B::empty();
        let mut recorder = Recorder { activity, destinations };
        hive.generate(color, &mut recorder);
        Self { escapes: recorder.destinations[color.queen().index()], ..recorder.activity }
    }

    /// Where it can place a piece now.
    #[inline(always)]
    pub fn placements(&self) -> B {
        if self.placeable.is_empty() { B::empty() } else { self.placement_cells }
    }

    /// The destinations of all moves and placements.
    #[inline(always)]
    pub fn reach(&self) -> B {
        self.walks | self.placements()
    }
}

struct Recorder<'a, B> {
    activity: Activity<B>,
    destinations: &'a mut [B; Piece::INDICES],
}

impl<B: Bitboard> MoveSink<B> for Recorder<'_, B> {
    #[inline(always)]
    fn placements(&mut self, pieces: PieceSet, cells: B) {
        self.activity.placement_cells = cells;
        self.activity.placeable = if cells.is_empty() { PieceSet::EMPTY } else { pieces };
    }

    #[inline(always)]
    fn moves(&mut self, piece: Piece, to: impl Destinations<B>) {
        let (activity, count, cells) = (&mut self.activity, to.count(), to.board());
        self.destinations[piece.index()] = cells;
        activity.move_counts[piece.index()] = count as u8;
        activity.walks = activity.walks | cells;
        let fresh = select_unpredictable(activity.besiegers.contains(piece), B::empty(), cells);
        let [once, twice] = activity.fresh_walks;
        activity.fresh_walks = [once | fresh, twice | (once & fresh)];
        activity.movable.0 |= u32::from(count > 0) << piece.index();
        activity.attackers.0 |= u32::from(!(cells & activity.targets).is_empty()) << piece.index();
    }
}

/// All that features are read from, and the legal moves. Arrays are by side: the mover's first.
pub struct Survey<'a, B: Bitboard> {
    pub(super) hive: Hive<'a, B>,
    pub(super) colors: [Color; 2],
    pub(super) activities: [Activity<B>; 2],
    /// Each piece's class of distance from each Queen.
    pub(super) distances: [[u8; Piece::INDICES]; 2],
    /// The empty cells beside each Queen, or 7 while she is in hand.
    pub(super) liberties: [usize; 2],
    /// As `Around::counts` gives them.
    pub(super) neighbor_counts: [B; 3],
    /// The cells whose neighbours form two or more runs.
    pub(super) gaps: B,
    /// Good for the pieces that the mover can move.
    destinations: [B; Piece::INDICES],
}

#[inline(always)]
fn liberties<W: Window>(position: &Position<W>, color: Color) -> usize {
    let is_placed = position.placed().contains(color.queen());
    if is_placed { 6 - position.queen_ring(color).len() as usize } else { 7 }
}

impl<'a, B: Bitboard> Survey<'a, B> {
    #[inline(never)]
    pub fn of(position: &'a Position<B::Window>) -> Self {
        B::Backend::enter(
            #[inline(always)]
            move || {
                let hive = Hive::<B>::of(position);
                let (own, enemy) = (position.turn(), position.turn().other());
                let ready = hive.ready_for(hive.rested().liftable());
                let mut destinations = [B::empty(); Piece::INDICES];
                // The mover comes last, so that its destinations are the ones that stay.
                let waiting = Activity::of(&ready.rested(), enemy, &mut destinations);
                let moving = Activity::of(&ready, own, &mut destinations);
                let around = Around::of(hive.occupied);
                Self {
                    hive,
                    colors: [own, enemy],
                    activities: [moving, waiting],
                    distances: [
                        distances::<B>(position, own, position.locations()).store(),
                        distances::<B>(position, enemy, position.locations()).store(),
                    ],
                    liberties: [liberties(position, own), liberties(position, enemy)],
                    neighbor_counts: around.counts(),
                    gaps: around.several_runs(),
                    destinations,
                }
            },
        )
    }

    /// The pieces that have a legal move. With none, the mover must pass.
    #[inline(always)]
    pub fn movers(&self) -> PieceSet {
        self.activities[0].movable | self.activities[0].placeable
    }

    /// Where one of the `movers` can go.
    #[inline(always)]
    pub fn destinations(&self, piece: Piece) -> B {
        let own = &self.activities[0];
        if own.placeable.contains(piece) {
            own.placement_cells
        } else {
            self.destinations[piece.index()]
        }
    }

    /// Every cell that the mover can bring some piece to.
    #[inline(always)]
    pub fn reach(&self) -> B {
        self.activities[0].reach()
    }

    /// The top pieces of the cells beside a cell.
    #[inline(always)]
    pub(super) fn tops_beside(&self, cell: Cell<B::Window>) -> PieceSet {
        let position = self.hive.position;
        B::pieces_beside(cell, position.locations()) & (position.placed() - position.covered())
    }

    /// The pieces with which a side can take a liberty of the enemy Queen without giving her one.
    #[inline(always)]
    pub(super) fn fresh_attackers(&self, side: usize) -> PieceSet {
        self.activities[side].attackers - self.activities[side].besiegers
    }

    /// False if the mover surely has no move that wins at once.
    #[inline(always)]
    pub fn may_win(&self) -> bool {
        let own = &self.activities[0];
        (self.hive.position.holes > 0 && own.movable.contains(self.colors[1].queen()))
            || (self.liberties[1] == 1 && !(own.reach() & own.targets).is_empty())
    }

    /// Whether the other side seems to win at once, if the mover does nothing.
    #[inline(always)]
    pub fn is_threatened(&self) -> bool {
        self.liberties[0] == 1 && !self.fresh_attackers(1).is_empty()
    }

    #[inline(always)]
    pub(super) fn kind(&self, piece: Piece) -> usize {
        KINDS[self.colors[0] as usize][piece.index()].into()
    }
}
