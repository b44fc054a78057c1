//! The rows of `layout` that describe a position.

use super::Survey;
use super::geometry::{COARSE, SHAPES};
use super::layout::*;
use crate::bitboard::{Around, Backend, Bitboard, Lanes, Window};
use crate::piece::{Bug, Piece, PieceSet};

/// A piece has five rows at most, and the rest of a position has 22.
pub const MAX_ROWS: usize = 256;
/// The owner of the rows that describe no single piece. The others are owned by `Piece::index`.
pub const CONTEXT: usize = Piece::INDICES + 1;

/// The shelves of `Features::table`. Each but the last has a slot for each piece.
const PLACES: usize = 0;
const CONTACTS: usize = 1;
const THREATS: usize = 2;
const MOBILITIES: usize = 3;
const HOLDS: usize = 4;
const HANDS: usize = 5;
const CONTEXTS: usize = 6;

/// A position's rows, each with its owner.
///
/// The rows of all pieces are computed at once, whether they apply or not. `used` lists the slots of
/// those that do.
pub struct Features {
    table: [[u16; Piece::INDICES]; MAX_ROWS / Piece::INDICES],
    used: [u16; MAX_ROWS],
    /// How many of `used` belong to pieces, and how many there are in all.
    owned: u8,
    len: u8,
}

impl Features {
    #[inline(always)]
    pub fn of<B: Bitboard>(survey: &Survey<B>) -> Self {
        let mut features = Self::new();
        features.describe(survey);
        features
    }

    pub fn new() -> Self {
        const { assert!(POSITION_ROWS <= 1 << 16) };
        Self { table: Default::default(), used: [0; MAX_ROWS], owned: 0, len: 0 }
    }

    /// Replaces the rows with those of a position.
    #[inline(never)]
    pub fn describe<B: Bitboard>(&mut self, survey: &Survey<B>) {
        B::Backend::enter(
            #[inline(always)]
            move || {
                let states = States::of(survey);
                let owners = survey.piece_rows(&states, &mut self.table);
                let contexts = survey.context_rows(&states, &mut self.table[CONTEXTS]);
                let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
                let words = [
                    pair(owners[PLACES].0, owners[CONTACTS].0),
                    pair(owners[THREATS].0, owners[MOBILITIES].0),
                    pair(owners[HOLDS].0, owners[HANDS].0),
                ];
                let mut len = 0;
                for (index, word) in words.into_iter().enumerate() {
                    let room = self.used[len..].first_chunk_mut().expect("there is slack");
                    B::Backend::list_bits(word, 64 * index as u16, room);
                    len += word.count_ones() as usize;
                }
                for (slot, used) in self.used[len..][..Piece::INDICES].iter_mut().enumerate() {
                    *used = (CONTEXTS * Piece::INDICES + slot) as u16;
                }
                (self.owned, self.len) = (len as u8, (len + contexts) as u8);
            },
        )
    }

    #[inline(always)]
    fn row(&self, slot: u16) -> usize {
        self.table.as_flattened()[usize::from(slot) % MAX_ROWS].into()
    }

    #[inline(always)]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = usize> {
        self.used[..self.len.into()].iter().map(|&slot| self.row(slot))
    }

    /// The rows of single pieces, each after its owner.
    #[inline(always)]
    pub fn owned_rows(&self) -> impl Iterator<Item = (usize, usize)> {
        let slots = self.used[..self.owned.into()].iter();
        slots.map(|&slot| (usize::from(slot) % Piece::INDICES, self.row(slot)))
    }

    /// The rows of `CONTEXT`.
    #[inline(always)]
    pub fn context_rows(&self) -> impl Iterator<Item = usize> {
        self.table[CONTEXTS][..(self.len - self.owned).into()].iter().map(|&row| row.into())
    }
}

impl Default for Features {
    fn default() -> Self {
        Self::new()
    }
}

/// Which of some rising thresholds a count has reached.
const fn buckets<const N: usize>(thresholds: [usize; N]) -> [u8; 32] {
    let (mut table, mut count) = ([0; 32], 1);
    while count < table.len() {
        let reached = table[count - 1] as usize;
        table[count] = reached as u8 + (reached < N && thresholds[reached] == count) as u8;
        count += 1;
    }
    table
}

#[inline(always)]
fn bucket(table: &[u8; 32], count: u32) -> usize {
    table[count.min(31) as usize].into()
}

static MOVE_BUCKETS: [u8; 32] = buckets([2, 3, 4, 5, 7, 12, 24]);
static CELL_BUCKETS: [u8; 32] = buckets([1, 2, 4, 7, 11]);
static HAND_BUCKETS: [u8; 32] = buckets([1, 2, 4, 6, 9]);

/// For each side to move, each piece's first row in a group whose first axis is the piece's kind.
type FirstRows = [[u16; Piece::INDICES]; 2];

const fn first_rows<const N: usize>(group: Group<N>) -> FirstRows {
    let (mut table, mut entry) = ([[0; Piece::INDICES]; 2], 0);
    while entry < 2 * Piece::INDICES {
        let (turn, index) = (entry / Piece::INDICES, entry % Piece::INDICES);
        table[turn][index] = (group.start + KINDS[turn][index] as usize * group.stride(0)) as u16;
        entry += 1;
    }
    table
}

static HAND_ROWS: FirstRows = {
    let (mut table, mut entry) = ([[0; Piece::INDICES]; 2], 0);
    while entry < 2 * Piece::INDICES {
        let (turn, piece) = (entry / Piece::INDICES, Piece::from_index(entry % Piece::INDICES));
        let side = piece.color() as usize ^ turn;
        table[turn][piece.index()] = (HAND.start + side * HAND.stride(0) + piece.slot()) as u16;
        entry += 1;
    }
    table
};

/// Writes each piece's first row plus its offset.
#[inline(always)]
fn write_rows(
    rows: &mut [u16; Piece::INDICES],
    firsts: &[u16; Piece::INDICES],
    offsets: impl Lanes,
) {
    let offsets = offsets.store();
    for index in 0..Piece::INDICES {
        rows[index] = firsts[index] + u16::from(offsets[index]);
    }
}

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
        let (hive, position) = (&survey.hive, survey.hive.position);
        let [own, enemy] = [survey.colors[0].pieces(), survey.colors[1].pieces()];
        let under_own = hive.held_by(survey.colors[0]).pieces(position.locations());
        let captive = position.covered() & ((own - under_own) | (enemy & under_own));
        let free = survey.by_side(|side| survey.activities[side].movable);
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
    /// Each side's own pieces among those that `of` gives for that side.
    #[inline(always)]
    fn by_side(&self, of: impl Fn(usize) -> PieceSet) -> PieceSet {
        (of(0) & self.colors[0].pieces()) | (of(1) & self.colors[1].pieces())
    }

    /// Fills the pieces' shelves, and gives the pieces that have a row on each.
    #[inline(always)]
    fn piece_rows(&self, states: &States, table: &mut [[u16; Piece::INDICES]]) -> [PieceSet; 6] {
        static PLACE_ROWS: FirstRows = first_rows(PLACE);
        static CONTACT_ROWS: FirstRows = first_rows(CONTACT);
        static THREAT_ROWS: FirstRows = first_rows(THREAT);
        static MOBILITY_ROWS: FirstRows = first_rows(MOBILITY);
        let (hive, position) = (&self.hive, self.hive.position);
        let (turn, locations) = (position.turn() as usize, position.locations());
        let tops = position.placed() - position.covered();

        // The lanes of a side's pieces take the first numbers, and the other lanes the second.
        let is_own = B::Lanes::marked(self.colors[0].pieces().0, u8::MAX);
        let is_enemy = B::Lanes::splat(u8::MAX).minus(is_own);
        let (near, far) = (B::Lanes::load(&self.distances[0]), B::Lanes::load(&self.distances[1]));
        let home = near.min(is_own).max(far.min(is_enemy)).look_up(&COARSE);
        let target = far.min(is_own).max(near.min(is_enemy));
        let [low, middle, high] = states.0;
        let place = PLACE.bits::<B::Lanes, 3>(1, [low, middle, high]);
        let place = place.plus(PLACE.scaled(2, target)).plus(home);
        write_rows(&mut table[PLACES], &PLACE_ROWS[turn], place);
        table[HANDS] = HAND_ROWS[turn];

        let black = B::load(&position.black);
        let [ones, twos, fours] = Around::unlike(hive.occupied, black).counts();
        let enemies = [(ones | fours).pieces(locations), (twos | fours).pieces(locations)];
        let shapes = B::Lanes::load(position.rings.bytes()).look_up(&SHAPES);
        let contact = CONTACT.scaled(1, shapes).plus(CONTACT.bits(2, enemies));
        let contact = contact.plus(CONTACT.bits(3, [hive.pinned]));
        write_rows(&mut table[CONTACTS], &CONTACT_ROWS[turn], contact);

        let [ones, twos, fours] = self.neighbor_counts;
        let touching_one = ones.without(twos | fours);
        let (mut pinnable, mut coverable) = ([PieceSet::EMPTY; 2], [PieceSet::EMPTY; 2]);
        for side in 0..2 {
            // A piece that arrives on an empty cell with one neighbour pins that neighbour.
            let walks = self.activities[1 - side].walks;
            let perches = walks & touching_one.without(hive.occupied);
            pinnable[side] = perches.neighbors().pieces(locations);
            coverable[side] = (walks & hive.occupied).pieces(locations);
        }
        let threats = [
            self.by_side(|side| pinnable[side]) & (position.lone() - hive.pinned),
            self.by_side(|side| coverable[side]),
            self.by_side(|side| self.activities[1 - side].movable),
        ];
        let queens = [
            self.by_side(|side| self.activities[side].besiegers),
            self.by_side(|side| self.activities[1 - side].besiegers),
        ];
        let threat = THREAT.bits::<B::Lanes, 3>(1, threats).plus(THREAT.bits(2, [hive.pinned]));
        write_rows(&mut table[THREATS], &THREAT_ROWS[turn], threat.plus(THREAT.bits(3, queens)));

        let [own, enemy] = &self.activities;
        let counts = B::Lanes::load(&own.move_counts).min(is_own);
        let counts = counts.max(B::Lanes::load(&enemy.move_counts).min(is_enemy));
        let moves = counts.min(B::Lanes::splat(31)).look_up(&MOVE_BUCKETS);
        let attackers = self.by_side(|side| self.activities[side].attackers);
        let urgency = |side: usize| self.liberties[1 - side].clamp(1, 3) as u8 - 1;
        let urgencies =
            B::Lanes::splat(urgency(0)).min(is_own).max(B::Lanes::splat(urgency(1)).min(is_enemy));
        let mobility = MOBILITY.scaled(1, moves).plus(MOBILITY.bits(2, [attackers]));
        write_rows(&mut table[MOBILITIES], &MOBILITY_ROWS[turn], mobility.plus(urgencies));

        // Few pieces have these rows, so they are found one by one.
        for piece in position.covered() {
            let top = (B::pieces_at(position.cell_of(piece), locations) & tops).first();
            let kinds = [self.kind(top.unwrap_or(piece)), self.kind(piece)];
            table[CONTACTS][piece.index()] = COVER.row(kinds) as u16;
        }
        let (holders, home) = (touching_one.pieces(locations) & position.lone(), home.store());
        for piece in holders {
            let held = hive.tops_beside(piece).first().unwrap_or(piece);
            let is_near_home = (home[piece.index()] < 3).into();
            let is_only_pin = (position.ring(held).runs() <= 2).into();
            let hold = [self.kind(piece), self.kind(held), is_near_home, is_only_pin];
            table[HOLDS][piece.index()] = HOLD.row(hold) as u16;
        }
        [
            position.placed(),
            position.placed(),
            (threats[0] | threats[1] | threats[2]) & tops,
            self.by_side(|side| self.activities[side].movable),
            holders,
            position.in_hand(),
        ]
    }

    /// Writes the rows that no piece owns, and counts them.
    #[inline(always)]
    fn context_rows(&self, states: &States, rows: &mut [u16; Piece::INDICES]) -> usize {
        let (mut count, mut free) = (0, [0; 2]);
        for (side, free) in free.iter_mut().enumerate() {
            self.side_rows(
                side,
                states,
                #[inline(always)]
                |row| {
                    rows[count % Piece::INDICES] = row as u16;
                    count += 1;
                },
            );
            *free = at_most((self.activities[side].movable & self.colors[side].pieces()).len(), 7);
        }
        rows[count % Piece::INDICES] = RACE.row(self.liberties) as u16;
        rows[(count + 1) % Piece::INDICES] = FREEDOM.row(free) as u16;
        count + 2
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
        let ring = SHAPES[position.queen_ring(color).index() % SHAPES.len()].into();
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
        // Her best escape has four or more other neighbours, three, or fewer.
        let home = position.cell_of(queen);
        let [ones, twos, fours] = Around::of(self.hive.occupied ^ B::cell(home)).counts();
        let under_four = own.escapes.without(fours);
        let under_three = under_four.without(ones & twos);
        let openness = usize::from(!under_four.is_empty()) + usize::from(!under_three.is_empty());
        visit(RESCUE.row([side, liberties, escapes, help, openness]));

        // Each set becomes the directions from her in which it lies.
        let around = |cells: B| cells.store().ring(home).index();
        let [ones, twos, fours] = self.neighbor_counts;
        let sets = [
            (around(ones), LIBERTY.stride(1)),
            (around(twos), 2 * LIBERTY.stride(1)),
            (around(fours), 4 * LIBERTY.stride(1)),
            (around(self.gaps), LIBERTY.stride(2)),
            (around(enemy.fresh_walks[0]), LIBERTY.stride(3)),
            (around(enemy.fresh_walks[1]), LIBERTY.stride(3)),
            (around(enemy.placements()), LIBERTY.stride(4)),
            (around(own.walks), LIBERTY.stride(5)),
        ];
        // A byte for each direction. A third of each offset is summed, so that it fits.
        let mut offsets = 0;
        for (directions, weight) in sets {
            offsets += bits_to_bytes(directions) * (weight / 3) as u64;
        }
        let first = LIBERTY.row([side, 0, 0, 0, 0, 0, liberties.clamp(1, 3) - 1]);
        let mut empty = (!position.queen_ring(color)).index();
        while empty != 0 {
            let offset = usize::from((offsets >> (8 * empty.trailing_zeros())) as u8);
            // The cell's neighbours are counted from one, since she is always among them.
            visit(first + 3 * offset - LIBERTY.stride(1));
            empty &= empty - 1;
        }
    }
}

/// Spreads seven bits to the lowest bits of seven bytes.
#[inline(always)]
fn bits_to_bytes(bits: usize) -> u64 {
    (bits as u64).wrapping_mul(0x0000_0408_1020_4081) & 0x0101_0101_0101_0101
}
