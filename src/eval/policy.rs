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
use super::move_features::MAX_LANDINGS;
use super::network::padded;
use super::weights::{Stored, decoded};
use super::{Features, Landings, MAX_ACTIVATION, MoveFeatures, Survey, Weights};
use crate::bitboard::{Backend, Bitboard, DOT_LANES};
use crate::piece::Piece;
use crate::position::{MoveList, Position, PositionJob, WindowMove};

/// A prior is a logit times this, and the policy's weights are multiples of one over this.
pub const PRIOR_SCALE: i32 = 256;
/// The length of a vector.
pub const LANES: usize = DOT_LANES;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Vector([i16; LANES]);

impl Vector {
    const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    fn plus(mut self, other: &Self) -> Self {
        for lane in 0..LANES {
            self.0[lane] = self.0[lane].saturating_add(other.0[lane]);
        }
        self
    }

    #[inline(always)]
    fn clipped(mut self, least: i16) -> Self {
        for lane in 0..LANES {
            self.0[lane] = self.0[lane].max(least).min(MAX_ACTIVATION);
        }
        self
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Roles {
    moving: Vector,
    touched: Vector,
}

impl Roles {
    const ZERO: Self = Self { moving: Vector::ZERO, touched: Vector::ZERO };

    #[inline(always)]
    fn plus(self, other: &Self) -> Self {
        Self { moving: self.moving.plus(&other.moving), touched: self.touched.plus(&other.touched) }
    }
}

/// Room for what all moves to one cell share.
pub struct Scratch {
    landings: Landings,
    vectors: [Vector; MAX_LANDINGS],
    priors: [(WindowMove, i32); MoveList::CAPACITY],
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            landings: Landings::default(),
            vectors: [Vector::ZERO; MAX_LANDINGS],
            priors: [(WindowMove(0), 0); MoveList::CAPACITY],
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
    pub(super) fn new(weights: &Weights<Stored>) -> Self {
        let vector =
            |row: Stored| Vector(std::array::from_fn(|lane| i16::from_le_bytes(row[lane])));
        let roles = |row: Stored| Roles { moving: vector(row), touched: vector(&row[LANES..]) };
        Self {
            roles: weights.roles.chunks_exact(2 * LANES).map(roles).collect(),
            cells: weights.cells.chunks_exact(LANES).map(vector).collect(),
            moves: Box::new(padded(&decoded(weights.priors))),
        }
    }

    /// Each legal move with its prior, by piece, row and column.
    #[inline(never)]
    pub fn priors<'a, B: Bitboard>(
        &self,
        survey: &Survey<B>,
        features: &Features,
        scratch: &'a mut Scratch,
    ) -> &'a [(WindowMove, i32)] {
        B::Backend::enter(
            #[inline(always)]
            move || {
                if survey.movers().is_empty() {
                    return &[(WindowMove::PASS, 0)][..];
                }
                // The rows come from far caches while the landings are worked out.
                for row in features.rows() {
                    B::Backend::prefetch(&self.roles[row]);
                }
                let (Scratch { landings, vectors, priors }, mut count) = (scratch, 0);
                landings.describe(survey);
                let (mut owners, mut context) = ([Roles::ZERO; Piece::INDICES + 1], Roles::ZERO);
                for (owner, row) in features.owned_rows() {
                    owners[owner] = owners[owner].plus(&self.roles[row]);
                }
                for row in features.context_rows() {
                    context = context.plus(&self.roles[row]);
                }
                for ((landing, &[site, access]), vector) in landings.iter().zip(&mut *vectors) {
                    let (site, access) = (usize::from(site), usize::from(access));
                    let mut sum = context.touched.plus(&self.cells[site]).plus(&self.cells[access]);
                    // Three at a time, to save branches. An empty set gives index 32, which owns no row.
                    let mut tops = landing.tops.0;
                    while tops != 0 {
                        let later = |rest: u32| rest & rest.wrapping_sub(1);
                        for rest in [tops, later(tops), later(later(tops))] {
                            sum = sum.plus(&owners[rest.trailing_zeros() as usize].touched);
                        }
                        tops = later(later(later(tops)));
                    }
                    *vector = sum.clipped(0);
                }
                let weights = &*self.moves;
                for piece in survey.movers() {
                    let sum = owners[piece.index()].moving.plus(&context.moving);
                    let (vector, features) =
                        (sum.clipped(-MAX_ACTIVATION), MoveFeatures::of(survey, piece));
                    landings.for_each(
                        survey.destinations(piece),
                        #[inline(always)]
                        |to, place, landing| {
                            let product = B::Backend::dot(&vector.0, &vectors[place].0);
                            let mut prior = product >> PRIOR_SCALE.ilog2();
                            for row in features.rows(landing) {
                                prior += i32::from(weights[row % weights.len()]);
                            }
                            priors[count % MoveList::CAPACITY] =
                                (WindowMove::new(piece, to), prior);
                            count += 1;
                        },
                    );
                }
                &priors[..count]
            },
        )
    }
}

/// Gives the priors of a position's legal moves, in their public order.
impl PositionJob for &Policy {
    type Output = Vec<i32>;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Vec<i32> {
        let survey = Survey::<B>::of(position);
        let (features, scratch) = (Features::of(&survey), &mut Scratch::default());
        self.priors(&survey, &features, scratch).iter().map(|&(_, prior)| prior).collect()
    }
}
