//! The network's dimensions, its quantization scales and the storage order of its weights.

use super::patterns::{ARM_COUNT, ARM_POLICY_ROWS, GRASSLESS_ARM_COUNT, PLAIN_LINE_COUNT};
use crate::game::tile::Tile;
use crate::rng::mix;

/// Channels of a cell in one side's perspective.
pub const CHANNELS: usize = 32;
/// Extra channels of a line. Their maximum over a cell's lines is added to its last channels.
pub const LINE_EXTRA_CHANNELS: usize = 16;
pub const LINE_CHANNELS: usize = CHANNELS + LINE_EXTRA_CHANNELS;
/// The channel that scores the cells for each attention head of the policy.
pub const ATTENTION_CHANNELS: [usize; 2] = [2, 4];
/// The channels whose argmax cells give the overlap features: harvest, then attention.
pub const OVERLAP_CHANNELS: [usize; 3] = [0, ATTENTION_CHANNELS[0], ATTENTION_CHANNELS[1]];
/// Columns of the arm policy table: the three tiles of an arm for each attention head.
pub const ARM_POLICY_COLUMNS: usize = 3 * ATTENTION_CHANNELS.len();
/// Pooled features of one perspective: each channel's maximum, then each channel pair's L2 norm.
pub const POOLED_FEATURES: usize = CHANNELS + CHANNELS / 2;
pub const NORM_SCALE: f32 = 0.25;
pub const SCALAR_FEATURES: usize = 32;
pub const TRUNK_INPUTS: usize = 2 * POOLED_FEATURES + SCALAR_FEATURES;
pub const TRUNK_UNITS: usize = 80;
/// Units of the second dense layer in each of its two branches: value, then policy.
pub const BRANCH_UNITS: usize = 32;

/// Classes of the two overlap features.
pub const CENTRE_CLASSES: usize = 6;
pub const GAP_CLASSES: usize = 9;
/// Categorical features. Each selects one row of the bucket table.
pub const BUCKET_FEATURES: usize = 11 + 4 * OVERLAP_CHANNELS.len();
pub const BUCKET_ROWS: usize = 206 + 2 * OVERLAP_CHANNELS.len() * (CENTRE_CLASSES + GAP_CLASSES);

/// Offsets in the dynamic policy weights, which begin with a weight for each channel of both
/// perspectives.
pub const TILE_BIAS: usize = 2 * CHANNELS;
pub const ARM_GATE: usize = TILE_BIAS + 8;
pub const CENTRE_GATE: usize = ARM_GATE + 4;
/// For each of the last two moves, a bias for the distances 0 to 3 along a line.
pub const RECENT_BIAS: usize = CENTRE_GATE + 4;
pub const POLICY_WEIGHTS: usize = RECENT_BIAS + 8;

/// Fixed-point scales: the integer that represents 1 in a cell and in a dense layer.
pub const CELL_SCALE: i32 = 128;
pub const DENSE_SCALE: i32 = 256;
/// These bounds prevent every sum from overflowing its integer type.
pub const MAX_WEIGHT: i16 = 1023;
pub const MAX_CELL: i16 = 2047;
pub const MAX_UNIT: i32 = 4095;

#[derive(Clone, Copy)]
pub struct Matrix {
    /// Stored in weights files and checkpoints.
    pub name: &'static str,
    pub rows: usize,
    pub columns: usize,
    pub scale: i32,
    /// Whether this is a dense layer, whose last row is its bias.
    pub has_bias: bool,
}

impl Matrix {
    pub const fn table(name: &'static str, rows: usize, columns: usize, scale: i32) -> Self {
        Self { name, rows, columns, scale, has_bias: false }
    }

    pub const fn dense(name: &'static str, inputs: usize, columns: usize) -> Self {
        Self { name, rows: inputs + 1, columns, scale: DENSE_SCALE, has_bias: true }
    }

    pub fn size(&self) -> usize {
        self.rows * self.columns
    }
}

pub const LAYOUT: [Matrix; 10] = [
    Matrix::table("plain_lines", PLAIN_LINE_COUNT, LINE_CHANNELS, CELL_SCALE),
    Matrix::table("arms", GRASSLESS_ARM_COUNT, LINE_CHANNELS, CELL_SCALE),
    Matrix::table("grass", ARM_COUNT - GRASSLESS_ARM_COUNT, LINE_CHANNELS, CELL_SCALE),
    Matrix::table("centres", Tile::ON_FIELD.len(), CHANNELS, CELL_SCALE),
    Matrix::table("slots", 2 * ARM_POLICY_ROWS, ARM_POLICY_COLUMNS, CELL_SCALE),
    Matrix::table("buckets", BUCKET_ROWS, TRUNK_UNITS, DENSE_SCALE),
    Matrix::dense("trunk", TRUNK_INPUTS, TRUNK_UNITS),
    Matrix::dense("branches", TRUNK_UNITS, 2 * BRANCH_UNITS),
    Matrix::dense("value", BRANCH_UNITS, 1),
    Matrix::dense("steering", BRANCH_UNITS, POLICY_WEIGHTS),
];

/// Splits a flat array of `count_weights()` weights into the matrices of `LAYOUT`.
pub fn split_matrices<T>(mut weights: &[T]) -> [&[T]; 10] {
    LAYOUT.map(|matrix| {
        let head;
        (head, weights) = weights.split_at(matrix.size());
        head
    })
}

// Not exported.
pub fn count_weights() -> usize {
    LAYOUT.iter().map(Matrix::size).sum()
}

pub fn checksum(weights: &[i16]) -> u64 {
    weights.iter().fold(1, |sum, &weight| mix(sum ^ weight as u16 as u64))
}
