//! Quantized dense layers.

use super::shape::{DENSE_SCALE, MAX_UNIT};
use crate::simd::Simd;
use std::array::from_fn;

/// Aligned to a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Aligned<T>(pub T);

/// Loads `lanes[16 * index..][..16]`.
#[inline(always)]
pub fn load_vector<S: Simd>(simd: S, lanes: &[i16], index: usize) -> S::I16x16 {
    simd.load_i16(&lanes.as_chunks().0[index])
}

/// A layer of `8 * VECTORS` units.
pub struct Dense<const VECTORS: usize> {
    /// For each pair of inputs and each eight units, the two inputs' weights interleaved.
    weights: Vec<Aligned<[[i16; 16]; VECTORS]>>,
    bias: [[i32; 8]; VECTORS],
}

impl<const VECTORS: usize> Dense<VECTORS> {
    /// `matrix` has a row of weights for each input, and a last row of biases.
    pub fn new(matrix: &[i16]) -> Self {
        let (weights, bias) = matrix.split_at(matrix.len() - 8 * VECTORS);
        let interleave = |rows: &[i16]| {
            Aligned(from_fn(|vector| from_fn(|k| rows[8 * (k % 2 * VECTORS + vector) + k / 2])))
        };
        Self {
            weights: weights.chunks(16 * VECTORS).map(interleave).collect(),
            // The half makes the shift in `activate` round to nearest.
            bias: from_fn(|vector| {
                from_fn(|k| bias[8 * vector + k] as i32 * DENSE_SCALE + DENSE_SCALE / 2)
            }),
        }
    }

    /// Returns the pre-activations, at the square of `DENSE_SCALE`.
    #[inline(always)]
    pub fn forward<S: Simd, const UNITS: usize>(&self, simd: S, inputs: &[i16]) -> [i32; UNITS] {
        let mut sums = [simd.load_i32(&[0; 8]); VECTORS];
        for (sum, bias) in sums.iter_mut().zip(&self.bias) {
            *sum = simd.load_i32(bias);
        }
        let pairs = inputs.as_chunks().0;
        for (&pair, weights) in pairs.iter().zip(&self.weights[..pairs.len()]) {
            let pair = simd.splat_pair(pair);
            for (sum, weights) in sums.iter_mut().zip(&weights.0) {
                *sum = simd.multiply_add(*sum, pair, simd.load_i16(weights));
            }
        }
        let mut outputs = [0; UNITS];
        for (lanes, sum) in outputs.as_chunks_mut().0.iter_mut().zip(sums) {
            *lanes = simd.store_i32(sum);
        }
        outputs
    }
}

/// Adds the rescaled pre-activations `sums` to `units`, and clamps each to `min..=MAX_UNIT`.
#[inline(always)]
pub fn activate<const UNITS: usize>(
    sums: [i32; UNITS],
    mut units: [i16; UNITS],
    min: i32,
) -> [i16; UNITS] {
    for (unit, sum) in units.iter_mut().zip(sums) {
        *unit = (*unit as i32 + (sum >> DENSE_SCALE.ilog2())).clamp(min, MAX_UNIT) as i16;
    }
    units
}
