//! The network, and the arithmetic that turns a position's rows into its score.
//!
//! The score is a sum of embedding rows, a clipped ReLU, a hidden layer with another, and an output.
//! All of it is in integers, so every machine gets one result. Nothing can overflow: the first sums
//! saturate, and `new` checks the other two.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use super::weights::{MAX_FILE_BYTES, MAX_HIDDEN, Weights, decoded, upgraded};
use super::{Features, Policy, Survey};
use crate::bitboard::{Backend, Bitboard, DENSE_INPUTS, DENSE_OUTPUTS, DenseWeights};
use crate::error::{Error, Result};
use crate::file;
use crate::memory::Pages;
use crate::position::{Position, PositionJob};

/// The expected result is the logistic function of a score divided by this.
pub const SCORE_SCALE: i32 = 200;
/// Embeddings, biases and activations are multiples of one over this.
pub const ACTIVATION_SCALE: i32 = 512;
/// The same for the hidden and output weights.
pub const WEIGHT_SCALE: i32 = 1024;
/// Where both ReLUs are clipped: just under 16.
pub const MAX_ACTIVATION: i16 = 8191;

/// An evaluation and a move order for an [`Engine`](crate::Engine), as Python's `training` fits them.
// The weights are laid out for vectors, and padded with zeros to whole blocks.
pub struct Network {
    pub(crate) policy: Policy,
    /// No other network of this process has it.
    pub(crate) id: u64,
    /// Equal for networks with equal weights, in any process.
    pub(crate) checksum: u32,
    /// How many blocks each row has. A block is a cache line of `DENSE_INPUTS` numbers.
    blocks: usize,
    embeddings: Pages<i16>,
    /// For each block of inputs, one for each of `layers`.
    dense: Vec<DenseWeights>,
    /// The biases and output weights, for each block of hidden units.
    layers: Vec<[[i16; DENSE_OUTPUTS]; 2]>,
}

pub(super) fn padded<const N: usize>(numbers: &[i16]) -> [i16; N] {
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0))
}

impl Network {
    pub(crate) const BUILT_IN_FILE: &[u8] = include_bytes!("built-in.network");

    #[cfg_attr(feature = "internals", visibility::make(pub))]
    pub(crate) fn embedded() -> &'static Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> = LazyLock::new(|| {
            Arc::new(
                Network::from_bytes(Network::BUILT_IN_FILE).expect("the weights fit the layout"),
            )
        });
        &NETWORK
    }

    pub(crate) fn new(weights: &Weights) -> Result<Self> {
        Self::from_bytes(&weights.to_bytes())
    }

    /// Reads a network's file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        file::read_as("network", MAX_FILE_BYTES, path.as_ref(), Self::from_bytes)
    }

    /// Reads the contents of a network's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let bytes = upgraded(bytes)?;
        let (weights, checksum) = Weights::in_place(&bytes)?;
        let [dense, biases, output] = [weights.dense, weights.biases, weights.output].map(decoded);
        let may_overflow = |row: &[i16]| {
            let total: i64 = row.iter().map(|&weight| i64::from(weight).abs()).sum();
            total * i64::from(MAX_ACTIVATION) > i32::MAX.into()
        };
        let units: Vec<_> = dense.chunks(weights.width).collect();
        if units.iter().copied().chain([&output[..]]).any(may_overflow) {
            return Err(Error::Invalid(
                "its weights are so large that a sum could overflow".into(),
            ));
        }
        let rows = weights.embeddings.chunks(weights.width);
        let blocks = weights.width.div_ceil(DENSE_INPUTS);
        let mut embeddings = Pages::zeroed(rows.len() * blocks * DENSE_INPUTS)?;
        embeddings.prefer_huge_pages();
        for (padded, row) in embeddings.chunks_mut(blocks * DENSE_INPUTS).zip(rows) {
            for (number, &pair) in padded.iter_mut().zip(row) {
                *number = i16::from_le_bytes(pair);
            }
        }
        let dense_block = |block: usize, units: &[&[i16]]| {
            let weight = |unit: usize, input: usize| {
                units
                    .get(unit)
                    .and_then(|row| row.get(block * DENSE_INPUTS + input))
                    .copied()
                    .unwrap_or(0)
            };
            DenseWeights(std::array::from_fn(|pair| {
                std::array::from_fn(|unit| [weight(unit, 2 * pair), weight(unit, 2 * pair + 1)])
            }))
        };
        let layers = biases.chunks(DENSE_OUTPUTS).zip(output.chunks(DENSE_OUTPUTS));
        static MADE: AtomicU64 = AtomicU64::new(0);
        Ok(Self {
            policy: Policy::new(&weights),
            id: MADE.fetch_add(1, Relaxed),
            checksum,
            blocks,
            embeddings,
            dense: (0..blocks)
                .flat_map(|block| units.chunks(DENSE_OUTPUTS).map(move |units| (block, units)))
                .map(|(block, units)| dense_block(block, units))
                .collect(),
            layers: layers.map(|(biases, output)| [padded(biases), padded(output)]).collect(),
        })
    }

    /// The score for the side to move.
    #[inline(never)]
    pub(crate) fn evaluate<K: Backend>(&self, features: &Features) -> i32 {
        K::enter(
            #[inline(always)]
            move || self.propagate::<K>(features),
        )
    }

    #[inline(always)]
    fn propagate<K: Backend>(&self, features: &Features) -> i32 {
        let mut sums = [[0; DENSE_OUTPUTS]; MAX_HIDDEN / DENSE_OUTPUTS];
        // Four blocks fill half of the vector registers, and share one pass over the rows.
        for first in (0..self.blocks).step_by(4) {
            match self.blocks - first {
                1 => self.add_blocks::<K, 1>(features, first, &mut sums),
                2 => self.add_blocks::<K, 2>(features, first, &mut sums),
                3 => self.add_blocks::<K, 3>(features, first, &mut sums),
                _ => self.add_blocks::<K, 4>(features, first, &mut sums),
            }
        }
        let mut total = 0;
        for (sums, [biases, output]) in sums.iter().zip(&self.layers) {
            for unit in 0..DENSE_OUTPUTS {
                let active = sums[unit] / WEIGHT_SCALE + i32::from(biases[unit]);
                total += active.clamp(0, MAX_ACTIVATION.into()) * i32::from(output[unit]);
            }
        }
        total / WEIGHT_SCALE * SCORE_SCALE / ACTIVATION_SCALE
    }

    /// Adds what `N` blocks of the first layer give to the hidden units' sums.
    #[inline(always)]
    fn add_blocks<K: Backend, const N: usize>(
        &self,
        features: &Features,
        first: usize,
        hidden: &mut [[i32; DENSE_OUTPUTS]],
    ) {
        let mut blocks = [[0_i16; DENSE_INPUTS]; N];
        let embeddings = &self.embeddings.as_chunks::<DENSE_INPUTS>().0[first..];
        for row in features.rows() {
            let embedding = &embeddings[row * self.blocks..][..N];
            for (sums, weights) in blocks.iter_mut().zip(embedding) {
                for lane in 0..DENSE_INPUTS {
                    sums[lane] = sums[lane].saturating_add(weights[lane]);
                }
            }
        }
        let dense = self.dense[first * self.layers.len()..].chunks(self.layers.len());
        for (sums, dense) in blocks.iter().zip(dense) {
            let inputs = K::clipped(sums, MAX_ACTIVATION);
            for (hidden, weights) in hidden.iter_mut().zip(dense) {
                let terms = K::dense(&inputs, weights);
                for unit in 0..DENSE_OUTPUTS {
                    hidden[unit] += terms[unit];
                }
            }
        }
    }
}

/// Evaluates a position.
impl PositionJob for &Network {
    type Output = i32;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> i32 {
        self.evaluate::<B::Backend>(&Features::of(&Survey::<B>::of(position)))
    }
}
