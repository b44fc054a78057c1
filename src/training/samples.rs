//! Labelled positions, and their sparse features in batches.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::games::{LabelledGame, read_games};
use crate::bitboard::{Bitboard, Window};
use crate::error::Result;
use crate::eval::layout::CELL_ROWS;
use crate::eval::{CONTEXT, Features, Landings, MAX_ROWS, MoveFeatures, SCORE_SCALE, Survey};
use crate::memory;
use crate::piece::Color;
use crate::position::{AnyPosition, Move, Position, PositionJob};
use crate::search::score::{PROVEN, WIN};

/// A position's target is this much what followed it, and the rest its own search: TD(λ).
const LAMBDA: f32 = 0.8;
/// The game's result has this share of every target. Without it the network goes on rating a
/// fortress as nearly won, since every search in one says so.
const RESULT_SHARE: f32 = 0.25;

struct Sample {
    position: AnyPosition,
    /// The expected result for the side to move.
    target: f32,
    /// `None` in a lost position, where the move is only the slowest way to lose.
    best: Option<Move>,
}

#[derive(Default)]
pub struct Samples {
    samples: Vec<Sample>,
    /// Shuffled in place of the samples, which are large.
    order: Vec<u32>,
}

impl Samples {
    pub fn count(&self) -> usize {
        self.order.len()
    }

    /// Adds the positions of a file of games.
    pub fn read(&mut self, text: &str) -> Result<()> {
        read_games(text, |game| self.add(game))
    }

    fn add(&mut self, game: LabelledGame) -> Result<()> {
        memory::reserve(&mut self.samples, game.plies.len())?;
        memory::reserve(&mut self.order, game.plies.len())?;
        let mut white_target = game.white_result;
        let white_result = game.white_result.or(game.has_stalled().then_some(0.5));
        for ply in game.plies.into_iter().rev() {
            let is_white = ply.position.turn() == Color::White;
            let for_mover = |result: f32| if is_white { result } else { 1.0 - result };
            let searched = 1.0 / (1.0 + (-(ply.score as f32) / SCORE_SCALE as f32).exp());
            // What follows another move than the best says nothing of the position before it.
            let later = white_target.filter(|_| ply.played == ply.best).map_or(searched, for_mover);
            let mut target = (1.0 - LAMBDA) * searched + LAMBDA * later;
            white_target = Some(for_mover(target));
            if let Some(result) = white_result.filter(|_| ply.score.abs() < PROVEN) {
                target += RESULT_SHARE * (for_mover(result) - target);
            }
            // The search finds a win in one without asking the network.
            if ply.score != WIN - 1 {
                let best = (ply.score > -PROVEN).then_some(ply.best);
                self.order.push(self.samples.len() as u32);
                self.samples.push(Sample { position: ply.position, target, best });
            }
        }
        Ok(())
    }

    pub fn shuffle(&mut self, seed: u64) {
        self.order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    }

    fn range(&self, start: usize, count: usize) -> impl Iterator<Item = &Sample> {
        self.order.iter().skip(start).take(count).map(|&index| &self.samples[index as usize])
    }

    /// The features and targets of up to `count` samples.
    pub fn values(&self, start: usize, count: usize) -> Result<(Rows, Vec<f32>)> {
        let mut rows = Rows::default();
        for sample in self.range(start, count) {
            rows.add(&sample.position)?;
        }
        Ok((rows, self.range(start, count).map(|sample| sample.target).collect()))
    }

    /// The moves of those of them that have a choice to learn from.
    pub fn choices(&self, start: usize, count: usize) -> Choices {
        let mut choices = Choices::default();
        for Sample { position, best, .. } in self.range(start, count) {
            if let Some(best @ Move::To(..)) = *best {
                position.run(Choice { choices: &mut choices, best });
            }
        }
        choices
    }
}

/// Lists of rows end to end, and where each begins.
#[derive(Default)]
pub struct Rows {
    pub rows: Vec<i32>,
    pub starts: Vec<i32>,
}

impl Rows {
    /// Adds a position's rows as a new list.
    pub fn add(&mut self, position: &AnyPosition) -> Result<()> {
        memory::reserve(&mut self.rows, MAX_ROWS)?;
        memory::reserve(&mut self.starts, 1)?;
        self.starts.push(i32::try_from(self.rows.len()).map_err(memory::refused)?);
        position.run(self);
        Ok(())
    }

    fn push(&mut self, list: impl IntoIterator<Item = usize>) {
        self.starts.push(self.rows.len() as i32);
        self.rows.extend(list.into_iter().map(|row| row as i32));
    }

    /// Adds empty lists until there are so many.
    fn pad(&mut self, lists: usize) {
        self.starts.resize(lists, self.rows.len() as i32);
    }

    /// For each row of a table, the lists that hold it: what a sum's gradient is gathered from.
    /// `None` unless the starts rise from 0, and every row is in the table.
    pub fn transposed(rows: &[i32], starts: &[i32], table_rows: usize) -> Option<Self> {
        let mut next = vec![0; table_rows];
        for &row in rows {
            *next.get_mut(row as usize)? += 1;
        }
        let mut total = 0;
        for place in &mut next {
            total += std::mem::replace(place, total);
        }
        let mut lists = Self { rows: vec![0; rows.len()], starts: next.clone() };
        let (mut start, last) = (0, [rows.len() as i32]);
        for (list, &end) in starts.iter().skip(1).chain(&last).enumerate() {
            for &row in rows.get(start..end as usize)? {
                lists.rows[next[row as usize] as usize] = list as i32;
                next[row as usize] += 1;
            }
            start = end as usize;
        }
        starts.first().is_none_or(|&first| first == 0).then_some(lists)
    }
}

impl PositionJob for &mut Rows {
    type Output = ();

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        let features = Features::of(&Survey::<B>::of(position));
        self.rows.extend(features.rows().map(|row| row as i32));
    }
}

/// The legal moves of some positions, as the sums that `Policy` takes. Each position has a fixed
/// number of lists of each kind, some of them empty.
#[derive(Default)]
pub struct Choices {
    /// The position rows of each owner.
    pub owners: Rows,
    /// For each piece that can move, its owners.
    pub movers: Rows,
    /// For each destination, its cell rows, and its owners, which are numbered after those.
    pub cells: Rows,
    /// For each move, its place in a grid of position, mover and destination, and its three rows.
    pub moves: Vec<[i32; 4]>,
    /// For each position, the index of its best move.
    pub best: Vec<i32>,
}

impl Choices {
    const OWNERS: usize = CONTEXT + 1;
    /// The rare position with more movers, or more destinations, is left out.
    pub const MOVERS: usize = 16;
    pub const CELLS: usize = 56;
}

struct Choice<'a> {
    choices: &'a mut Choices,
    best: Move,
}

impl PositionJob for Choice<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) {
        let (survey, choices) = (Survey::<B>::of(position), self.choices);
        let number = choices.best.len();
        let reach = survey.reach().store();
        if survey.movers().len() as usize > Choices::MOVERS || reach.len() as usize > Choices::CELLS
        {
            return;
        }
        // No owner has more rows than the context's 22.
        let mut owned = [(0, [0_u16; 24]); Choices::OWNERS];
        let features = Features::of(&survey);
        for (owner, row) in
            features.owned_rows().chain(features.context_rows().map(|row| (CONTEXT, row)))
        {
            let (count, rows) = &mut owned[owner];
            rows[*count] = row as u16;
            *count += 1;
        }
        for (count, rows) in &owned {
            choices.owners.push(rows[..*count].iter().map(|&row| row.into()));
        }
        let owner = |index: usize| number * Choices::OWNERS + index;
        let mut landings = Landings::default();
        landings.describe(&survey);
        for (landing, rows) in landings.iter() {
            let owners = landing.tops.into_iter().map(|piece| piece.index()).chain([CONTEXT]);
            choices.cells.push(
                rows.map(usize::from).into_iter().chain(owners.map(|own| CELL_ROWS + owner(own))),
            );
        }
        choices.cells.pad((number + 1) * Choices::CELLS);
        for piece in survey.movers() {
            let first = choices.movers.starts.len() * Choices::CELLS;
            choices.movers.push([owner(piece.index()), owner(CONTEXT)]);
            let features = MoveFeatures::of(&survey, piece);
            landings.for_each(survey.destinations(piece), |to, place, landing| {
                if Move::To(piece, position.hex(to)) == self.best {
                    choices.best.push(choices.moves.len() as i32);
                }
                let [a, b, c] = features.rows(landing).map(|row| row as i32);
                choices.moves.push([(first + place) as i32, a, b, c]);
            });
        }
        choices.movers.pad((number + 1) * Choices::MOVERS);
    }
}
