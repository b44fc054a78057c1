//! The rows of `layout` that describe a position.

use super::Survey;
use super::geometry::shape;
use super::layout::*;
use crate::bitboard::{Bitboard, Window};
use crate::piece::{Bug, Piece, PieceSet};

/// A piece has five rows at most, and the rest of a position has 22.
pub const MAX_ROWS: usize = 256;
/// The owner of the rows that describe no single piece. The others are owned by `Piece::index`.
pub const CONTEXT: usize = Piece::INDICES + 1;

/// A position's rows, each with its owner.
pub struct Features {
    rows: [u16; MAX_ROWS],
    owners: [u8; MAX_ROWS],
    len: u8,
}

impl Features {
    #[inline(always)]
    pub fn of<B: Bitboard>(survey: &Survey<B>) -> Self {
        const { assert!(POSITION_ROWS <= 1 << 16) };
        let (mut rows, mut owners, mut len) = ([0; MAX_ROWS], [0; MAX_ROWS], 0_u8);
        survey.for_each_row(
            #[inline(always)]
            |owner, row| {
                debug_assert!(row < POSITION_ROWS);
                (rows[usize::from(len)], owners[usize::from(len)]) = (row as u16, owner as u8);
                len += 1;
            },
        );
        Self { rows, owners, len }
    }

    #[inline(always)]
    pub fn rows(&self) -> &[u16] {
        &self.rows[..self.len.into()]
    }

    /// Each row after its owner.
    #[inline(always)]
    pub fn owned_rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.owners.iter().zip(self.rows()).map(|(&owner, &row)| (owner.into(), row.into()))
    }
}

/// Which of some rising thresholds a count has reached.
const fn buckets<const N: usize>(thresholds: [usize; N]) -> [u8; 64] {
    let (mut table, mut count) = ([0; 64], 1);
    while count < table.len() {
        let reached = table[count - 1] as usize;
        table[count] = reached as u8 + (reached < N && thresholds[reached] == count) as u8;
        count += 1;
    }
    table
}

#[inline(always)]
fn bucket(table: &[u8; 64], count: u32) -> usize {
    table[count.min(63) as usize].into()
}

static MOVE_BUCKETS: [u8; 64] = buckets([2, 3, 4, 5, 7, 12, 24]);
static CELL_BUCKETS: [u8; 64] = buckets([1, 2, 4, 7, 11]);
static HAND_BUCKETS: [u8; 64] = buckets([1, 2, 4, 6, 9]);

#[inline(always)]
fn at_most(count: u32, most: usize) -> usize {
    (count as usize).min(most)
}

/// Each piece's state, as three sets that hold its bits.
struct States([PieceSet; 3]);

impl States {
    /// 0 stuck, 1 free to move, 2 pinned, 3 stunned, 4 under its own colour, 5 under the other,
    /// 6 on top of the hive.
    #[inline(always)]
    fn of<B: Bitboard>(survey: &Survey<B>) -> Self {
        let (hive, position) = (survey.hive, survey.hive.position);
        let [own, enemy] = [survey.colors[0].pieces(), survey.colors[1].pieces()];
        let under_own = hive.held_by(survey.colors[0]).pieces(position.locations());
        let captive = position.covered() & ((own - under_own) | (enemy & under_own));
        let free = (survey.activities[0].movable & own) | (survey.activities[1].movable & enemy);
        // Only a last move that matters is part of a key, and equal keys must give equal scores.
        let stunned = position.stunned().map_or(PieceSet::EMPTY, Piece::alone);
        let resting = (stunned & position.lone()) - hive.pinned;
        Self([
            (free & position.lone()) | resting | captive,
            hive.pinned | resting | (position.elevated() - position.covered()),
            position.placed() - position.lone(),
        ])
    }

    #[inline(always)]
    fn get(&self, piece: Piece) -> usize {
        let bit = |plane: usize| usize::from(self.0[plane].contains(piece)) << plane;
        bit(0) | bit(1) | bit(2)
    }
}

impl<B: Bitboard> Survey<'_, B> {
    #[inline(always)]
    fn for_each_row(&self, mut visit: impl FnMut(usize, usize)) {
        let states = States::of(self);
        let mut free = [0; 2];
        for (side, free) in free.iter_mut().enumerate() {
            self.piece_rows(
                side,
                &states,
                #[inline(always)]
                |piece, row| visit(piece.index(), row),
            );
            self.side_rows(
                side,
                &states,
                #[inline(always)]
                |row| visit(CONTEXT, row),
            );
            *free = at_most((self.activities[side].movable & self.colors[side].pieces()).len(), 7);
        }
        visit(CONTEXT, RACE.row(self.liberties));
        visit(CONTEXT, FREEDOM.row(free));
    }

    #[inline(always)]
    fn piece_rows(&self, side: usize, states: &States, mut visit: impl FnMut(Piece, usize)) {
        let (hive, position) = (self.hive, self.hive.position);
        let (pieces, activity) = (self.colors[side].pieces(), &self.activities[side]);
        let (home, target) = (self.rulers[side], self.rulers[1 - side]);
        let enemy_cells = hive.held_by(self.colors[1 - side]).store();
        let kind = |piece: Piece| 8 * side + piece.bug() as usize;
        for piece in position.in_hand() & pieces {
            visit(piece, HAND.row([side, piece.slot()]));
        }
        let mut holders = PieceSet::EMPTY;
        for piece in (position.placed() - position.covered()) & pieces {
            let cell = position.cell_of(piece);
            let (ring, enemies) = (position.ring(piece), at_most(enemy_cells.ring(cell).len(), 3));
            let is_pinned = hive.pinned.contains(piece).into();
            let place = [kind(piece), states.get(piece), target.fine(cell), home.coarse(cell)];
            visit(piece, PLACE.row(place));
            visit(piece, CONTACT.row([kind(piece), shape(ring), enemies, is_pinned]));
            holders.0 |= u32::from(ring.len() == 1) << piece.index();
        }
        for piece in position.covered() & pieces {
            let cell = position.cell_of(piece);
            let place = [kind(piece), states.get(piece), target.fine(cell), home.coarse(cell)];
            visit(piece, PLACE.row(place));
            for top in B::pieces_at(cell, position.locations()) - position.covered() {
                visit(piece, COVER.row([self.kind(top), kind(piece)]));
            }
        }
        for piece in holders & position.lone() {
            let cell = position.cell_of(piece);
            let held = hive.tops_beside(piece).first().unwrap_or(piece);
            let is_near_home = (home.coarse(cell) < 3).into();
            let is_only_pin = (position.ring(held).runs() <= 2).into();
            visit(piece, HOLD.row([kind(piece), self.kind(held), is_near_home, is_only_pin]));
        }
        let enemy = &self.activities[1 - side];
        let pinnable = (enemy.walks & self.perches).neighbors().pieces(position.locations());
        let threats = [
            pinnable & (position.lone() - hive.pinned),
            (enemy.walks & hive.occupied).pieces(position.locations()),
            enemy.movable,
        ];
        let exposed = (position.placed() - position.covered()) & pieces;
        for piece in (threats[0] | threats[1] | threats[2]) & exposed {
            let bit = |set: PieceSet, place: usize| usize::from(set.contains(piece)) << place;
            let how = bit(threats[0], 0) | bit(threats[1], 1) | bit(threats[2], 2);
            let queens = bit(activity.besiegers, 0) | bit(enemy.besiegers, 1);
            visit(piece, THREAT.row([kind(piece), how, bit(hive.pinned, 0), queens]));
        }
        let urgency = self.liberties[1 - side].clamp(1, 3) - 1;
        for piece in activity.movable & pieces {
            let moves = bucket(&MOVE_BUCKETS, activity.move_counts[piece.index()].into());
            let attacks = activity.attackers.contains(piece).into();
            visit(piece, MOBILITY.row([kind(piece), moves, attacks, urgency]));
        }
    }

    #[inline(always)]
    fn side_rows(&self, side: usize, states: &States, mut visit: impl FnMut(usize)) {
        let (position, color) = (self.hive.position, self.colors[side]);
        let (own, enemy) = (&self.activities[side], &self.activities[1 - side]);
        let hand = position.in_hand() & color.pieces();
        let is_out_of_reach = |cells: B| usize::from((own.placement_cells & cells).is_empty());
        let nearness =
            is_out_of_reach(own.around_target) + is_out_of_reach(own.around_target.neighbors());
        let cells = bucket(&CELL_BUCKETS, own.placement_cells.len());
        visit(RESERVE.row([side, cells, bucket(&HAND_BUCKETS, hand.len()), nearness]));

        let (queen, liberties) = (color.queen(), self.liberties[side]);
        if !position.placed().contains(queen) {
            return;
        }
        let court = enemy.around_target.pieces(position.locations()) & position.placed();
        let friends = ((court - position.covered()) & color.pieces()).len() as usize;
        let ring = shape(position.queen_ring(color));
        visit(COURT.row([side, ring, friends, states.get(queen)]));

        let in_reach = at_most((enemy.reach() & enemy.targets).len(), 3);
        let attackers = at_most(self.fresh_attackers(1 - side).len(), 3);
        let leavers = at_most((court & position.lone() & own.movable).len(), 2);
        visit(DANGER.row([side, liberties, in_reach, attackers, leavers]));

        let pillbug = Piece::new(color, Bug::Pillbug.first_slot());
        let help = if hand.contains(pillbug) {
            is_out_of_reach(enemy.targets)
        } else if (position.placed() - position.covered()).contains(pillbug) {
            2 + usize::from(court.contains(pillbug))
        } else {
            4
        };
        let escapes = at_most(own.move_counts[queen.index()].into(), 3);
        let mut fewest_neighbors = 4;
        for cell in own.escapes.store().cells() {
            fewest_neighbors = fewest_neighbors.min((self.tops_beside(cell) - queen.alone()).len());
        }
        visit(RESCUE.row([side, liberties, escapes, help, at_most(4 - fewest_neighbors, 2)]));

        let [once, twice] = enemy.fresh_walks;
        let (once, twice, gaps) = (once.store(), twice.store(), self.gaps.store());
        let (placements, defended) = (enemy.placements().store(), own.walks.store());
        for cell in enemy.targets.store().cells() {
            let is_in = |cells: &B::Window| usize::from(cells.contains(cell));
            visit(LIBERTY.row([
                side,
                self.tops_beside(cell).len() as usize - 1,
                is_in(&gaps),
                is_in(&once) + is_in(&twice),
                is_in(&placements),
                is_in(&defended),
                liberties.clamp(1, 3) - 1,
            ]));
        }
    }
}
