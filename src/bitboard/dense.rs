//! A small dense layer, and a dot product, in integers. Compilers don't find the pairwise multiply-add by themselves,
//! so they live here with the other code that differs by back end.

pub const DENSE_INPUTS: usize = 32;
pub const DENSE_OUTPUTS: usize = 32;
pub const DOT_LANES: usize = 16;

/// For each pair of inputs, each output's two weights.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct DenseWeights(pub [[[i16; 2]; DENSE_OUTPUTS]; DENSE_INPUTS / 2]);

impl DenseWeights {
    #[inline(never)]
    pub(super) fn apply(&self, inputs: &[i16; DENSE_INPUTS]) -> [i32; DENSE_OUTPUTS] {
        let mut sums = [0_i32; DENSE_OUTPUTS];
        for (pair, weights) in inputs.as_chunks::<2>().0.iter().zip(&self.0) {
            for output in 0..DENSE_OUTPUTS {
                let product =
                    |half: usize| i32::from(pair[half]) * i32::from(weights[output][half]);
                sums[output] = sums[output].wrapping_add(product(0).wrapping_add(product(1)));
            }
        }
        sums
    }
}
