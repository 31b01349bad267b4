//! The first layer and its pooling: the differentiable counterpart of the accumulator.

use super::floats::*;
use super::tables::Tables;
use crate::eval::features::{GlobalFeatures, MAX_HARVEST_CHANNEL};
use crate::eval::layers::Aligned;
use crate::eval::overlap::compute_overlaps;
use crate::eval::patterns::get_patterns;
use crate::eval::shape::*;
use crate::game::arms::ArmCodes;
use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell, Side};
use std::array::from_fn;

const MAX_CHANNEL: f32 = MAX_CELL as f32 / CELL_SCALE as f32;
/// Inference passes cell integers to the dense layers without rescaling them.
const POOLING_SCALE: f32 = CELL_SCALE as f32 / DENSE_SCALE as f32;
const VECTORS: usize = CHANNELS / 8;
const EXTRA_VECTORS: usize = LINE_EXTRA_CHANNELS / 8;

type Channels = [f32; CHANNELS];

/// A cell's table rows. Arrays of two are by perspective: the mover's, then the opponent's.
pub struct CellIndices {
    pub cell: Cell,
    pub arm_codes: [u8; 8],
    lines: [[u16; 4]; 2],
    pub centres: [u8; 2],
}

/// The part of the cells' gradient that comes from the policy head.
pub struct PolicyGradients {
    pub dynamic_weights: [f32; POLICY_WEIGHTS],
    pub logits: [f32; CELLS + 1],
    /// For each attended cell: its index, the perspective, the channel and the gradient.
    pub attention: Vec<(usize, usize, usize, f32)>,
}

/// The activations of the last position passed to `forward`.
#[derive(Default)]
pub struct CellLayer {
    codes: ArmCodes,
    pub indices: Vec<CellIndices>,
    pub cells: Vec<Aligned<[Channels; 2]>>,
    pub maxima: [Channels; 2],
    pub argmax: [[u32; CHANNELS]; 2],
    norms: [[f32; CHANNELS / 2]; 2],
}

/// Returns the mover, then the opponent.
pub fn get_sides(position: &Position) -> [Side; 2] {
    [position.side(), position.side().other()]
}

#[inline(always)]
fn get_line_vectors(weights: &Tables, [a, b, c, d]: [u16; 4], index: usize) -> [F32x8; 4] {
    let get = |line: u16| get_vector(&weights.lines[line as usize].0, index);
    [get(a), get(b), get(c), get(d)]
}

#[inline(always)]
fn reduce_vectors([a, b, c, d]: [F32x8; 4], combine: impl Fn(f32, f32) -> f32 + Copy) -> F32x8 {
    zip_lanes(zip_lanes(a, b, combine), zip_lanes(c, d, combine), combine)
}

impl CellLayer {
    /// Returns the trunk's inputs and bucket rows.
    #[inline(always)]
    pub fn forward(
        &mut self,
        position: &Position,
        weights: &Tables,
    ) -> ([f32; TRUNK_INPUTS], [u16; BUCKET_FEATURES]) {
        self.index_cells(position);
        self.cells.resize(self.indices.len(), Aligned([[0.0; CHANNELS]; 2]));
        for (Aligned(cell), indices) in self.cells.iter_mut().zip(&self.indices) {
            for (k, channels) in cell.iter_mut().enumerate() {
                forward_cell(weights, indices.lines[k], indices.centres[k], channels);
            }
        }
        let mut inputs = [0.0; TRUNK_INPUTS];
        for k in 0..2 {
            self.pool_cells(k);
            let (maxima, norms) = inputs[k * POOLED_FEATURES..].split_at_mut(CHANNELS);
            maxima.copy_from_slice(&self.maxima[k].map(|max| max * POOLING_SCALE));
            norms[..CHANNELS / 2]
                .copy_from_slice(&self.norms[k].map(|norm| norm * NORM_SCALE * POOLING_SCALE));
        }
        let quantize_harvest = |maxima: Channels| {
            ((maxima[0] * CELL_SCALE as f32).round() as i16).min(MAX_HARVEST_CHANNEL)
        };
        let features = GlobalFeatures::new(position, self.maxima.map(quantize_harvest));
        inputs[2 * POOLED_FEATURES..].copy_from_slice(&features.compute_scalars());
        let peaks = self.argmax.map(|argmax| {
            let cells = OVERLAP_CHANNELS.map(|channel| &self.indices[argmax[channel] as usize]);
            cells.map(|indices| (indices.cell, indices.arm_codes))
        });
        (inputs, features.compute_buckets(compute_overlaps(peaks, get_sides(position))))
    }

    #[inline(always)]
    fn index_cells(&mut self, position: &Position) {
        let (patterns, sides) = (get_patterns(), get_sides(position));
        self.codes.update(position);
        self.indices.clear();
        for row in 0..position.height() {
            for cell in (0..position.width()).map(|col| Cell::at(row, col)) {
                let arm_codes = self.codes.by_cell[cell.index()];
                let (mut lines, mut centres) = ([[0; 4]; 2], [0; 2]);
                for (k, side) in sides.into_iter().enumerate() {
                    centres[k] = position.tile(cell).relative_to(side) as u8;
                    for (line, &[a, b]) in lines[k].iter_mut().zip(arm_codes.as_chunks().0) {
                        *line = patterns.get_line_index(side, a, b) as u16;
                    }
                }
                self.indices.push(CellIndices { cell, arm_codes, lines, centres });
            }
        }
    }

    #[inline(always)]
    fn pool_cells(&mut self, perspective: usize) {
        let (mut maxima, mut argmax) = ([0.0; CHANNELS], [0; CHANNELS]);
        let mut squares = [0.0; CHANNELS];
        for (index, cell) in self.cells.iter().enumerate() {
            for (k, &value) in cell.0[perspective].iter().enumerate() {
                argmax[k] = if value > maxima[k] { index as u32 } else { argmax[k] };
                maxima[k] = max(value, maxima[k]);
                squares[k] += value * value;
            }
        }
        self.norms[perspective] = from_fn(|k| (1.0 + squares[2 * k] + squares[2 * k + 1]).sqrt());
        (self.maxima[perspective], self.argmax[perspective]) = (maxima, argmax);
    }

    /// Accumulates the tables' gradients, given the gradient of the trunk's inputs.
    #[inline(always)]
    pub fn backward(
        &self,
        input_gradient: &[f32; TRUNK_INPUTS],
        policy: Option<&PolicyGradients>,
        weights: &Tables,
        gradients: &mut Tables,
    ) {
        let mut cell_gradients = [[0.0; CHANNELS]; CELLS];
        for k in 0..2 {
            let pooled = &input_gradient[k * POOLED_FEATURES..][..POOLED_FEATURES];
            self.write_cell_gradients(k, pooled, policy, &mut cell_gradients);
            for ((gradient, cell), indices) in
                cell_gradients.iter().zip(&self.cells).zip(&self.indices)
            {
                let rows = (indices.lines[k], indices.centres[k]);
                backward_cell(gradient, &cell.0[k], rows, weights, gradients);
            }
        }
    }

    #[inline(always)]
    fn write_cell_gradients(
        &self,
        perspective: usize,
        pooled: &[f32],
        policy: Option<&PolicyGradients>,
        gradients: &mut [Channels],
    ) {
        let norm_factors: Channels = from_fn(|k| {
            pooled[CHANNELS + k / 2] * NORM_SCALE * POOLING_SCALE / self.norms[perspective][k / 2]
        });
        for (gradient, cell) in gradients.iter_mut().zip(&self.cells) {
            for (k, lanes) in gradient.as_chunks_mut().0.iter_mut().enumerate() {
                *lanes =
                    multiply(get_vector(&norm_factors, k), get_vector(&cell.0[perspective], k));
            }
        }
        for k in 0..CHANNELS {
            gradients[self.argmax[perspective][k] as usize][k] += pooled[k] * POOLING_SCALE;
        }
        let Some(policy) = policy else { return };
        let weights: Channels = from_fn(|k| policy.dynamic_weights[perspective * CHANNELS + k]);
        for (gradient, indices) in gradients.iter_mut().zip(&self.indices) {
            add_scaled_row(gradient, &weights, policy.logits[indices.cell.index()]);
        }
        for &(index, _, channel, gradient) in
            policy.attention.iter().filter(|entry| entry.1 == perspective)
        {
            gradients[index][channel] += gradient;
        }
    }
}

#[inline(always)]
fn forward_cell(weights: &Tables, lines: [u16; 4], centre: u8, channels: &mut Channels) {
    let (centre, mut outputs) = (&weights.centres[centre as usize].0, [[0.0; 8]; VECTORS]);
    for (k, output) in outputs.iter_mut().enumerate() {
        let mut sum = reduce_vectors(get_line_vectors(weights, lines, k), |a, b| a + b);
        sum = add(sum, get_vector(centre, k));
        if k >= VECTORS - EXTRA_VECTORS {
            sum =
                add(sum, reduce_vectors(get_line_vectors(weights, lines, k + EXTRA_VECTORS), max));
        }
        let min = |a: f32, b: f32| if a < b { a } else { b };
        *output = zip_lanes(zip_lanes(sum, [0.0; 8], max), [MAX_CHANNEL; 8], min);
    }
    channels.copy_from_slice(outputs.as_flattened());
}

/// Adds `gradient`, for one perspective of a cell, to the rows of its lines and its centre.
#[inline(always)]
fn backward_cell(
    gradient: &Channels,
    channels: &Channels,
    (lines, centre): ([u16; 4], u8),
    weights: &Tables,
    gradients: &mut Tables,
) {
    let mut masked = [[0.0; 8]; VECTORS];
    for (k, masked) in masked.iter_mut().enumerate() {
        let mask =
            |term, value: f32| if (value > 0.0) & (value < MAX_CHANNEL) { term } else { 0.0 };
        *masked = zip_lanes(get_vector(gradient, k), get_vector(channels, k), mask);
    }
    // The gradient of an extra channel goes to the first line that has its maximum.
    let mut extra = [[[0.0; 8]; EXTRA_VECTORS]; 4];
    for k in 0..EXTRA_VECTORS {
        let vectors = get_line_vectors(weights, lines, VECTORS + k);
        let maxima = reduce_vectors(vectors, max);
        let mut remaining = masked[VECTORS - EXTRA_VECTORS + k];
        for (extra, vector) in extra.iter_mut().zip(vectors) {
            let is_max = zip_lanes(vector, maxima, |a, b| if a == b { 1.0 } else { 0.0 });
            extra[k] = multiply(remaining, is_max);
            remaining = zip_lanes(remaining, extra[k], |a, b| a - b);
        }
    }
    let centre = &mut gradients.centres[centre as usize].0;
    (0..VECTORS).for_each(|k| add_vector(centre, k, masked[k]));
    for (line, extra) in lines.into_iter().zip(extra) {
        let row = &mut gradients.lines[line as usize].0;
        (0..VECTORS).for_each(|k| add_vector(row, k, masked[k]));
        (0..EXTRA_VECTORS).for_each(|k| add_vector(row, VECTORS + k, extra[k]));
    }
}
