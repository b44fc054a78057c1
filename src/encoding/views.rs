//! What is derived from an observation: planes, the graph of pieces, symmetries and the position.
//!
//! Observations come from users, so no numbers may cause a panic here, however meaningless.

use super::action::{ACTIONS, DIRECTIONS, ON_TOP, PLACES};
use super::column::{COVERED, IN_HAND, LEVEL, ON_BOARD, PINNED, Q, R, STUNNED, WHITE};
use super::{COLUMNS, Observation, Observe, piece_in};
use crate::error::{Error, Result};
use crate::game::{Game, Options};
use crate::hex::{Direction, Hex, Symmetry};
use crate::piece::{Bug, Color, Piece};
use crate::position::{GameType, Layout};
use crate::rules::SetUp;

/// The planes after the 28 of the slots. `hive_core.encoding.Plane` says what each holds.
mod plane {
    pub const OWN_TOP: usize = 28;
    pub const HEIGHT: usize = 30;
    pub const PINNED: usize = 31;
    pub const STUNNED: usize = 32;
    pub const HANDS: usize = 33;
    pub const WHITE_TO_MOVE: usize = 49;
}

pub const PLANES: usize = 50;

/// The pieces on the board: each one's slot, cell and row.
fn placed(table: &Observation) -> impl Iterator<Item = (usize, Hex, &[i8; COLUMNS])> + Clone {
    let rows = table.iter().enumerate().filter(|(_, row)| row[ON_BOARD] != 0);
    rows.map(|(slot, row)| (slot, Hex::new(row[Q].into(), row[R].into()), row))
}

/// The hive as an image, centred on the most central piece: the first one whose farthest piece is
/// nearest. A symmetry changes neither that piece nor that distance, so it only permutes the
/// image's cells.
pub struct Image<'a> {
    table: &'a Observation,
    centre: Hex,
    radius: usize,
}

impl<'a> Image<'a> {
    pub fn of(table: &'a Observation) -> Self {
        let axes = |Hex { q, r }| [q, r, q + r];
        let (mut least, mut most) = ([i32::MAX; 3], [i32::MIN; 3]);
        for (_, cell, _) in placed(table) {
            least = std::array::from_fn(|axis| least[axis].min(axes(cell)[axis]));
            most = std::array::from_fn(|axis| most[axis].max(axes(cell)[axis]));
        }
        let reach = |cell| {
            let along = |axis: usize| {
                (most[axis] - axes(cell)[axis]).max(axes(cell)[axis] - least[axis]) as usize
            };
            along(0).max(along(1)).max(along(2))
        };
        let nearest = placed(table).map(|(_, cell, _)| (cell, reach(cell))).min_by_key(|it| it.1);
        let (centre, radius) = nearest.unwrap_or((Hex::ORIGIN, 0));
        Self { table, centre, radius }
    }

    /// The least size that holds every piece, and every cell beside one. The methods that write an
    /// image require at least this size.
    pub fn least_size(&self) -> usize {
        2 * self.radius + 3
    }

    /// `row * size + column`.
    fn index(&self, cell: Hex, size: usize) -> usize {
        let (Hex { q, r }, size) = (cell - self.centre, size as i32);
        ((r + size / 2) * size + q + size / 2) as usize
    }

    /// `planes` must be zero.
    pub fn write_planes(&self, size: usize, planes: &mut [i8]) {
        let area = size * size;
        for (slot, cell, row) in placed(self.table) {
            let (index, height) = (self.index(cell, size), row[LEVEL].wrapping_add(1));
            let mut set = |plane: usize, value| planes[plane * area + index] = value;
            set(slot, height);
            if row[COVERED] == 0 {
                set(plane::OWN_TOP + slot / Piece::PER_SIDE, 1);
                set(plane::HEIGHT, height);
                set(plane::PINNED, row[PINNED]);
                set(plane::STUNNED, row[STUNNED]);
            }
        }
        let mut constants = [0_i8; PLANES];
        for (slot, row) in self.table.iter().enumerate() {
            let (side, bug) = (slot / Piece::PER_SIDE, piece_in(slot, Color::White).bug());
            let count = &mut constants[plane::HANDS + side * Bug::ALL.len() + bug as usize];
            *count = count.wrapping_add(row[IN_HAND]);
        }
        constants[plane::WHITE_TO_MOVE] = self.table[0][WHITE];
        for plane in (plane::HANDS..PLANES).filter(|&plane| constants[plane] != 0) {
            planes[plane * area..][..area].fill(constants[plane]);
        }
    }

    /// Appends each action's place in a policy head of one plane for each slot, and the pass.
    /// An anchor in hand counts as at the centre, where the game's first piece goes.
    #[inline(always)]
    pub fn push_action_cells(&self, size: usize, entries: &mut Vec<i64>) {
        let mut anchors = [self.centre; Piece::COUNT];
        placed(self.table).for_each(|(slot, cell, _)| anchors[slot] = cell);
        let mut places = [0; PLACES];
        for (anchor, places) in anchors.into_iter().zip(places.as_chunks_mut::<DIRECTIONS>().0) {
            for (place, cell) in places.iter_mut().zip(anchor.neighbors()) {
                *place = self.index(cell, size) as i64;
            }
            places[ON_TOP] = self.index(anchor, size) as i64;
        }
        let area = (size * size) as i64;
        entries.reserve(ACTIONS);
        for slot in 0..Piece::COUNT as i64 {
            entries.extend(places.iter().map(|place| slot * area + place));
        }
        entries.push(Piece::COUNT as i64 * area);
    }
}

/// For each slot: the top pieces in the six directions, the piece below, and the piece above.
pub type Graph = [[i8; EDGE_TYPES]; Piece::COUNT];
pub const EDGE_TYPES: usize = 8;

pub fn neighbors(table: &Observation) -> Graph {
    const BELOW: usize = 6;
    const ABOVE: usize = 7;
    // Cells are indexed modulo this width. A hive and its border span at most 30 cells, so no two
    // of them share an index.
    const WIDTH: i32 = 32;
    let index = |Hex { q, r }| (r * WIDTH + q).rem_euclid(WIDTH * WIDTH) as usize;
    let mut tops = [-1; (WIDTH * WIDTH) as usize];
    for (slot, cell, _) in placed(table).filter(|(.., row)| row[COVERED] == 0) {
        tops[index(cell)] = slot as i8;
    }
    let mut graph = [[-1; EDGE_TYPES]; Piece::COUNT];
    for (slot, cell, row) in placed(table) {
        for direction in Direction::ALL {
            graph[slot][direction as usize] = tops[index(cell.neighbor(direction))];
        }
        if row[LEVEL] > 0
            && let Some((lower, ..)) =
                placed(table).find(|(_, at, other)| *at == cell && other[LEVEL] == row[LEVEL] - 1)
        {
            (graph[slot][BELOW], graph[lower][ABOVE]) = (lower as i8, slot as i8);
        }
    }
    graph
}

/// The observation of the turned or mirrored position.
pub fn transformed(mut table: Observation, symmetry: Symmetry) -> Observation {
    let [east, south_east] = [Hex::new(1, 0), Hex::new(0, 1)].map(|axis| symmetry.apply(axis));
    for row in &mut table {
        let (q, r) = (i32::from(row[Q]), i32::from(row[R]));
        row[Q] = (q * east.q + r * south_east.q) as i8;
        row[R] = (q * east.r + r * south_east.r) as i8;
    }
    table
}

fn turn(table: &Observation) -> Color {
    if table[0][WHITE] != 0 { Color::White } else { Color::Black }
}

/// Where the pieces are.
pub fn layout(table: &Observation) -> Layout {
    let mut layout = Layout::default();
    for level in 0..=placed(table).map(|(.., row)| row[LEVEL]).max().unwrap_or(0) {
        for (slot, cell, _) in placed(table).filter(|(.., row)| row[LEVEL] == level) {
            layout.add(piece_in(slot, turn(table)), cell).expect("each piece has one row");
        }
    }
    layout
}

/// A game that starts from the observed position. Without `ply`, it takes the least that gives
/// this observation; and it bans the Queen on the first turn if the observation shows that.
pub fn to_game(table: &Observation, ply: Option<i64>, options: Options) -> Result<Game> {
    let turn = turn(table);
    let is_in_game = |bug: &Bug| table[usize::from(bug.first_slot())] != [0; COLUMNS];
    let game_type =
        Bug::EXPANSIONS.into_iter().filter(is_in_game).fold(GameType::BASE, GameType::with);
    let stunned = table.iter().position(|row| row[STUNNED] != 0);
    let last_moved = stunned.map(|slot| piece_in(slot, turn));
    let set_up = |ply, tournament| {
        let set_up = SetUp { layout: layout(table), game_type, turn, last_moved, ply };
        Game::set_up(&set_up, Options { tournament, ..options })
    };
    let plain = set_up(ply, options.tournament)?;
    let seen = plain.position().run(Observe);
    let Some((slot, column)) = first_difference(table, &seen) else { return Ok(plain) };
    // The difference may be in the placeable pieces. They depend on the tournament rule, and change
    // on a side's second and fourth turns, so try those.
    let later = [2, 6].map(|first| (ply.or(Some(first + turn as i64)), options.tournament));
    let others = [(ply, true)].into_iter().chain(later);
    let mut games = others.filter_map(|(ply, tournament)| set_up(ply, tournament).ok());
    games.find(|game| game.position().run(Observe) == *table).ok_or_else(|| {
        let (piece, given, right) = (piece_in(slot, turn), table[slot][column], seen[slot][column]);
        Error::Invalid(format!(
            "no position has this observation: {piece} has {given} in column {column}, not {right}"
        ))
    })
}

fn first_difference(table: &Observation, other: &Observation) -> Option<(usize, usize)> {
    let mut numbers = table.as_flattened().iter().zip(other.as_flattened());
    numbers.position(|(ours, theirs)| ours != theirs).map(|at| (at / COLUMNS, at % COLUMNS))
}
