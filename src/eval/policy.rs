//! The policy: the arithmetic that gives each move a prior, the logit of its being the best.
//!
//! A prior is the dot product of the piece's vector and the destination's, plus a weight for each of
//! the move's own rows. Each position row holds two vectors, one for each role of its owner: as the
//! piece that moves, and as a piece that the destination touches. A destination's vector is the sum
//! of its own rows and its neighbours' second vectors, through a ReLU. The rows that no piece owns
//! are added to both sides of the product.
//!
//! Nothing can overflow: sums saturate, and both vectors are clipped before the product.

use super::layout::MOVE_ROWS;
use super::network::padded;
use super::{CONTEXT, Features, Landing, Landings, MAX_ACTIVATION, MoveFeatures, Survey, Weights};
use crate::bitboard::{Backend, Bitboard, DOT_LANES, Wide, Window};
use crate::position::{Position, PositionJob, WindowMove};
use crate::rules::Hive;

/// A prior is a logit times this, and the policy's weights are multiples of one over this.
pub const PRIOR_SCALE: i32 = 256;
/// The length of a vector.
pub const LANES: usize = DOT_LANES;
/// At most 60 cells touch a hive, and 28 are in it.
const MAX_LANDINGS: usize = 128;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Vector([i16; LANES]);

impl Vector {
    const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    fn plus(self, other: &Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].saturating_add(other.0[lane])))
    }

    #[inline(always)]
    fn clipped(self, least: i16) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].clamp(least, MAX_ACTIVATION)))
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Roles {
    moving: Vector,
    touched: Vector,
}

/// Room for what all moves to one cell share.
pub struct Scratch {
    /// For each cell, its place in the other two.
    places: [u8; Wide::CELLS],
    landings: [Landing; MAX_LANDINGS],
    vectors: [Vector; MAX_LANDINGS],
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            places: [0; Wide::CELLS],
            landings: [Landing::default(); MAX_LANDINGS],
            vectors: [Vector::ZERO; MAX_LANDINGS],
        }
    }
}

pub struct Policy {
    roles: Vec<Roles>,
    cells: Vec<Vector>,
    /// Padded to a power of two, so that a mask can stand in for a bounds check.
    moves: Box<[i16; MOVE_ROWS.next_power_of_two()]>,
}

impl Policy {
    pub(super) fn new(weights: &Weights) -> Self {
        let vector = |numbers: &[i16]| Vector(padded(numbers));
        let roles = |row: &[i16]| Roles { moving: vector(row), touched: vector(&row[LANES..]) };
        Self {
            roles: weights.roles.chunks_exact(2 * LANES).map(roles).collect(),
            cells: weights.cells.chunks_exact(LANES).map(vector).collect(),
            moves: Box::new(padded(&weights.priors)),
        }
    }

    /// Visits each legal move with its prior, by piece, row and column.
    #[inline(always)]
    pub fn for_each_prior<B: Bitboard>(
        &self,
        survey: &Survey<B>,
        features: &Features,
        scratch: &mut Scratch,
        mut visit: impl FnMut(WindowMove, i32),
    ) {
        if survey.movers().is_empty() {
            return visit(WindowMove::PASS, 0);
        }
        let mut owners = [Roles { moving: Vector::ZERO, touched: Vector::ZERO }; CONTEXT + 1];
        for (owner, row) in features.owned_rows() {
            let (sums, Roles { moving, touched }) = (&mut owners[owner], &self.roles[row]);
            *sums = Roles { moving: sums.moving.plus(moving), touched: sums.touched.plus(touched) };
        }
        let landings = Landings::of(survey);
        for (place, cell) in survey.reach().store().cells().enumerate() {
            let (landing, [site, access]) = landings.on(cell);
            let mut sum = owners[CONTEXT].touched.plus(&self.cells[site]).plus(&self.cells[access]);
            // Three at a time, to save branches. An empty set gives index 32, which owns no row.
            let mut tops = landing.tops.0;
            while tops != 0 {
                for _ in 0..3 {
                    sum = sum.plus(&owners[tops.trailing_zeros() as usize].touched);
                    tops &= tops.wrapping_sub(1);
                }
            }
            scratch.places[cell.index()] = place as u8;
            scratch.landings[place % MAX_LANDINGS] = landing;
            scratch.vectors[place % MAX_LANDINGS] = sum.clipped(0);
        }
        let weights = &*self.moves;
        for piece in survey.movers() {
            let sum = owners[piece.index()].moving.plus(&owners[CONTEXT].moving);
            let (vector, features) =
                (sum.clipped(-MAX_ACTIVATION), MoveFeatures::of(survey, piece));
            for to in survey.destinations(piece).store().cells() {
                let place = usize::from(scratch.places[to.index()]) % MAX_LANDINGS;
                let product = B::Backend::dot(&vector.0, &scratch.vectors[place].0);
                let mut prior = product >> PRIOR_SCALE.ilog2();
                for row in features.rows(&scratch.landings[place]) {
                    prior += i32::from(weights[row % weights.len()]);
                }
                visit(WindowMove::new(piece, to), prior);
            }
        }
    }
}

/// Gives the priors of a position's legal moves, in their public order.
impl PositionJob for &Policy {
    type Output = Vec<i32>;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Vec<i32> {
        let (hive, mut priors) = (Hive::<B>::of(position), Vec::with_capacity(128));
        let survey = Survey::of(&hive);
        let (features, scratch) = (Features::of(&survey), &mut Scratch::default());
        self.for_each_prior(&survey, &features, scratch, |_, prior| priors.push(prior));
        priors
    }
}
