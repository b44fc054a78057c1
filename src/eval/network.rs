//! The weights, their file format, and the arithmetic that turns rows into scores.
//!
//! The value is a sum of embedding rows, a ReLU, one hidden layer and an output. The prior of a
//! move is a plain sum of weights. All of it is in integers, so every machine gets one result.

use std::sync::{Arc, LazyLock};

use super::layout::{MOVE_ROWS, POSITION_ROWS};
use super::{Landing, MoveFeatures, Survey};
use crate::bitboard::{Backend, Bitboard, DENSE_INPUTS, DENSE_OUTPUTS, DenseWeights, Wide, Window};
use crate::error::{Error, Result};
use crate::piece::Piece;
use crate::position::{MoveTable, Position, PositionJob, WindowMove};
use crate::rules::Hive;

pub const WIDTH: usize = DENSE_INPUTS;
pub const HIDDEN: usize = DENSE_OUTPUTS;
/// The expected result is the logistic function of a score divided by this.
pub const SCORE_SCALE: i32 = 200;
/// A prior is a logit times this.
pub const PRIOR_SCALE: i32 = 256;

/// The format's name and version. Then come the fields of `Network` in order, as little-endian `i16`.
const HEADER: &[u8] = b"hive-core weights 1\n";

/// Room for what all moves to one cell share.
pub type Scratch = [Landing; Wide::CELLS];

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Embedding(pub [i16; WIDTH]);

#[derive(Clone)]
pub struct Network {
    pub embeddings: Box<[Embedding; POSITION_ROWS]>,
    pub priors: Box<[i16; MOVE_ROWS]>,
    pub hidden: DenseWeights,
    pub biases: [i16; HIDDEN],
    pub output: [i16; HIDDEN],
}

impl Network {
    /// Embeddings and biases are stored as multiples of one over this.
    pub const EMBEDDING_SCALE: i32 = 512;
    /// The same for the hidden and output weights.
    pub const WEIGHT_SCALE: i32 = 1024;

    pub const MAX_FILE_BYTES: usize = 64 << 20;

    pub fn embedded() -> &'static Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> = LazyLock::new(|| {
            let network = Network::from_bytes(include_bytes!("weights.bin"));
            Arc::new(network.expect("the weights fit the layout"))
        });
        &NETWORK
    }

    pub fn zeroed() -> Self {
        let embeddings = vec![Embedding([0; WIDTH]); POSITION_ROWS].into_boxed_slice();
        Self {
            embeddings: embeddings.try_into().ok().expect("the length is right"),
            priors: Box::new([0; MOVE_ROWS]),
            hidden: DenseWeights([[[0; 2]; HIDDEN]; WIDTH / 2]),
            biases: [0; HIDDEN],
            output: [0; HIDDEN],
        }
    }

    pub fn is_untrained(&self) -> bool {
        self.output == [0; HIDDEN]
    }

    fn numbers(&mut self) -> impl Iterator<Item = &mut i16> {
        let embeddings = self.embeddings.iter_mut().flat_map(|row| &mut row.0);
        let hidden = self.hidden.0.as_flattened_mut().as_flattened_mut();
        embeddings
            .chain(&mut *self.priors)
            .chain(hidden)
            .chain(&mut self.biases)
            .chain(&mut self.output)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut network = Self::zeroed();
        let length = 2 * network.numbers().count();
        let Some(body) = bytes.strip_prefix(HEADER).filter(|body| body.len() == length) else {
            return Err(Error::Invalid("these aren't weights of this version".into()));
        };
        for (number, bytes) in network.numbers().zip(body.as_chunks().0) {
            *number = i16::from_le_bytes(*bytes);
        }
        Ok(network)
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        HEADER
            .iter()
            .copied()
            .chain(self.numbers().flat_map(|number| number.to_le_bytes()))
            .collect()
    }

    /// The score for the side to move.
    #[inline(always)]
    pub fn evaluate<B: Bitboard>(&self, survey: &Survey<B>) -> i32 {
        let mut sums = [0_i16; WIDTH];
        survey.for_each_row(
            #[inline(always)]
            |row| {
                for (sum, weight) in sums.iter_mut().zip(&self.embeddings[row].0) {
                    *sum = sum.wrapping_add(*weight);
                }
            },
        );
        for sum in &mut sums {
            *sum = (*sum).max(0);
        }
        let hidden = B::Backend::dense(&sums, &self.hidden);
        let mut total = 0_i32;
        for (unit, sum) in hidden.into_iter().enumerate() {
            let active = (sum / Self::WEIGHT_SCALE + i32::from(self.biases[unit])).max(0);
            total = total.wrapping_add(active.wrapping_mul(self.output[unit].into()));
        }
        total / Self::WEIGHT_SCALE * SCORE_SCALE / Self::EMBEDDING_SCALE
    }

    pub fn scratch() -> Scratch {
        [Landing::default(); Wide::CELLS]
    }

    /// Visits each move of the table with its prior, by piece, row and column.
    #[inline(always)]
    pub fn for_each_prior<B: Bitboard>(
        &self,
        survey: &Survey<B>,
        table: &MoveTable,
        scratch: &mut Scratch,
        mut visit: impl FnMut(WindowMove, i32),
    ) {
        let mut by_piece = [0_i32; Piece::INDICES];
        survey.for_each_row_of(
            table.pieces(),
            #[inline(always)]
            |piece, row| by_piece[piece.index()] += i32::from(self.priors[row]),
        );
        for cell in survey.reach().store().cells() {
            scratch[cell.index()] = Landing::on(survey, cell);
        }
        for piece in table.pieces() {
            let features = MoveFeatures::of(survey, piece);
            for to in table.destinations::<B::Window>(piece) {
                let mut prior = by_piece[piece.index()];
                for row in features.rows(&scratch[to.index()]) {
                    prior += i32::from(self.priors[row]);
                }
                visit(WindowMove::new(piece, to), prior);
            }
        }
    }
}

/// Evaluates a position.
impl PositionJob for &Network {
    type Output = i32;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> i32 {
        self.evaluate(&Survey::of(&Hive::<B>::of(position)))
    }
}
