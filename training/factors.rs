//! Weight tables that share what their rows have in common, so that rare rows learn from the rest.
//!
//! While it is trained, a row is the sum of its own weights and those of coarser rows: one for its
//! first axis alone, and one for that with each other axis. The engine sees only the sums.

use std::collections::HashMap;

pub struct Adam {
    pub weights: Vec<f32>,
    pub gradient: Vec<f32>,
    moments: Vec<[f32; 2]>,
}

impl Adam {
    pub fn new(weights: Vec<f32>) -> Self {
        Self { gradient: vec![0.0; weights.len()], moments: vec![[0.0; 2]; weights.len()], weights }
    }

    /// Applies the gradient, with decoupled weight decay, and clears it.
    #[inline(always)]
    pub fn step(&mut self, rate: f32, decay: f32) {
        let slots = self.weights.iter_mut().zip(&mut self.gradient).zip(&mut self.moments);
        // The floor keeps unused moments from fading to subnormal numbers, which are slow.
        const FLOOR: f32 = 1e-12;
        for ((weight, gradient), [mean, square]) in slots {
            *mean = 0.9 * *mean + 0.1 * *gradient + FLOOR;
            *square = 0.995 * *square + 0.005 * *gradient * *gradient + FLOOR;
            *weight -= rate * (*mean / (square.sqrt() + 1e-2) + decay * *weight);
            *gradient = 0.0;
        }
    }
}

pub struct Factored<const WIDTH: usize> {
    pub rows: Vec<[f32; WIDTH]>,
    pub gradient: Vec<[f32; WIDTH]>,
    /// The rows that training began from. Decay pulls toward them.
    base: Vec<[f32; WIDTH]>,
    /// For each row, the factors that it adds to those.
    parts: Vec<Vec<usize>>,
    factors: Adam,
}

impl<const WIDTH: usize> Factored<WIDTH> {
    /// `initial` gives the first weights of the coarser rows.
    pub fn new(
        groups: &[(usize, &[usize])],
        base: Vec<[f32; WIDTH]>,
        mut initial: impl FnMut() -> f32,
    ) -> Self {
        let (mut parts, mut numbers, mut weights) = (Vec::new(), HashMap::new(), Vec::new());
        for &(start, sizes) in groups {
            for row in 0..sizes.iter().product() {
                let value =
                    |axis: usize| row / sizes[axis + 1..].iter().product::<usize>() % sizes[axis];
                let mut own = vec![weights.len() / WIDTH];
                weights.extend([0.0; WIDTH]);
                for axis in 0..sizes.len() {
                    own.push(*numbers.entry((start, value(0), axis, value(axis))).or_insert_with(
                        || {
                            weights.extend((0..WIDTH).map(|_| initial()));
                            weights.len() / WIDTH - 1
                        },
                    ));
                }
                parts.push(own);
            }
        }
        let zeros = vec![[0.0; WIDTH]; parts.len()];
        let mut table =
            Self { rows: zeros.clone(), gradient: zeros, base, parts, factors: Adam::new(weights) };
        table.step(0.0, 0.0);
        table
    }

    #[inline(always)]
    pub fn step(&mut self, rate: f32, decay: f32) {
        for (parts, gradient) in self.parts.iter().zip(&mut self.gradient) {
            for &part in parts {
                add(&mut self.factors.gradient.as_chunks_mut().0[part], gradient, 1.0);
            }
            *gradient = [0.0; WIDTH];
        }
        self.factors.step(rate, decay);
        self.rows.copy_from_slice(&self.base);
        for (parts, row) in self.parts.iter().zip(&mut self.rows) {
            for &part in parts {
                add(row, &self.factors.weights.as_chunks().0[part], 1.0);
            }
        }
    }
}

#[inline(always)]
pub fn add<const N: usize>(sums: &mut [f32; N], terms: &[f32; N], factor: f32) {
    *sums = std::array::from_fn(|index| sums[index] + terms[index] * factor);
}

/// The learning rate at a share of the way through: a short rise, then a straight fall to zero.
pub fn schedule(peak: f32, progress: f32) -> f32 {
    peak * (progress * 30.0).min(1.0) * (1.0 - progress)
}

pub fn real(stored: i16, scale: i32) -> f32 {
    f32::from(stored) / scale as f32
}

pub fn quantised(weight: f32, scale: i32) -> i16 {
    (weight * scale as f32).round() as i16
}
