//! Dense layers. A matrix has a row for each input, and a last row of biases.

use super::MAX_ACTIVATION;
use super::floats::{add_scaled_row, compute_dot_product};
use crate::eval::layers::Aligned;
use std::array::from_fn;

#[inline(always)]
pub fn forward_dense<const UNITS: usize>(
    matrix: &[Aligned<[f32; UNITS]>],
    inputs: &[f32],
) -> [f32; UNITS] {
    let mut sums = matrix[inputs.len()].0;
    for (&input, row) in inputs.iter().zip(matrix) {
        add_scaled_row(&mut sums, &row.0, input);
    }
    sums
}

/// Accumulates the gradient of `matrix` in `matrix_gradient`, and returns that of `inputs`.
#[inline(always)]
pub fn backward_dense<const INPUTS: usize, const UNITS: usize>(
    matrix: &[Aligned<[f32; UNITS]>],
    matrix_gradient: &mut [Aligned<[f32; UNITS]>],
    inputs: &[f32; INPUTS],
    unit_gradient: [f32; UNITS],
) -> [f32; INPUTS] {
    let mut input_gradient = [0.0; INPUTS];
    for k in 0..INPUTS {
        add_scaled_row(&mut matrix_gradient[k].0, &unit_gradient, inputs[k]);
        input_gradient[k] = compute_dot_product(&matrix[k].0, &unit_gradient);
    }
    add_scaled_row(&mut matrix_gradient[INPUTS].0, &unit_gradient, 1.0);
    input_gradient
}

/// Zeroes `gradient` where `units` were clamped to `min` or `MAX_ACTIVATION`.
#[inline(always)]
pub fn mask_clamped<const UNITS: usize>(
    gradient: [f32; UNITS],
    units: &[f32; UNITS],
    min: f32,
) -> [f32; UNITS] {
    from_fn(|k| if (units[k] > min) & (units[k] < MAX_ACTIVATION) { gradient[k] } else { 0.0 })
}
