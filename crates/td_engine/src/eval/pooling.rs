//! Global pooling of the cells: all inputs of the value that depend only on the tiles.

use super::accumulator::{Accumulator, CELL_VECTORS};
use super::layers::load_vector;
use super::overlap::{Overlaps, Peaks, compute_overlaps};
use super::shape::*;
use crate::game::position::Position;
use crate::game::tile::{Cell, GRID, Side};
use crate::math::round_to_i16;
use crate::simd::Simd;

/// Selects the cells of one side that the policy attends to.
#[derive(Clone, Copy)]
pub struct AttentionMask {
    /// For each head, the value that a cell's attention channel must exceed.
    pub thresholds: [i16; 2],
    /// A bit for each row that has such a cell.
    pub rows: u16,
}

impl AttentionMask {
    /// Returns `thresholds` as a vector to compare with a cell's first 16 channels.
    #[inline(always)]
    pub fn load_thresholds<S: Simd>(self, simd: S) -> S::I16x16 {
        let mut lanes = [i16::MAX; 16];
        [lanes[ATTENTION_CHANNELS[0]], lanes[ATTENTION_CHANNELS[1]]] = self.thresholds;
        simd.load_i16(&lanes)
    }
}

/// Each field is indexed by side.
#[derive(Clone, Copy)]
pub struct PooledFeatures {
    /// Each channel's maximum, then each channel pair's L2 norm.
    pub channels: [[i16; POOLED_FEATURES]; 2],
    pub overlaps: [Overlaps; 2],
    pub attention: [AttentionMask; 2],
}

/// For each row, the maxima of the first 16 channels.
type RowMaxima = [[i16; 16]; GRID];

#[inline(always)]
pub fn pool_cells<S: Simd>(
    simd: S,
    accumulator: &Accumulator,
    position: &Position,
) -> PooledFeatures {
    let (zero, mut by_row) = (simd.splat_pair([0; 2]), [[[0; 16]; GRID]; 2]);
    let mut maxima = [zero; CELL_VECTORS];
    for row in 0..position.height().min(GRID) {
        (maxima[0], maxima[2]) = (zero, zero);
        for cell in accumulator.get_row(position, row) {
            for (k, max) in maxima.iter_mut().enumerate() {
                *max = simd.max(*max, load_vector(simd, cell.as_flattened(), k));
            }
        }
        (by_row[0][row], by_row[1][row]) = (simd.store_i16(maxima[0]), simd.store_i16(maxima[2]));
    }
    for row in 0..GRID {
        maxima[0] = simd.max(maxima[0], simd.load_i16(&by_row[0][row]));
        maxima[2] = simd.max(maxima[2], simd.load_i16(&by_row[1][row]));
    }
    let mut channels = [[0; POOLED_FEATURES]; 2];
    for (k, squares) in accumulator.squares.into_iter().enumerate() {
        let (channels, vector) = (&mut channels[k / 2], k % 2);
        channels[16 * vector..][..16].copy_from_slice(&simd.store_i16(maxima[k]));
        for (norm, sum) in channels[CHANNELS + 8 * vector..].iter_mut().zip(squares) {
            *norm = round_to_i16((sum as f32).sqrt() * NORM_SCALE);
        }
    }
    let peaks = [
        find_peaks(accumulator, 0, &channels[0], &by_row[0]),
        find_peaks(accumulator, 1, &channels[1], &by_row[1]),
    ];
    let attention = [
        compute_attention_mask(simd, &channels[0], &by_row[0]),
        compute_attention_mask(simd, &channels[1], &by_row[1]),
    ];
    PooledFeatures { channels, overlaps: compute_overlaps(peaks, Side::BOTH), attention }
}

/// A tie goes to the first cell in row-major order.
#[inline(always)]
fn find_peaks(accumulator: &Accumulator, side: usize, maxima: &[i16], by_row: &RowMaxima) -> Peaks {
    let mut peaks = Peaks::default();
    for (peak, channel) in peaks.iter_mut().zip(OVERLAP_CHANNELS) {
        let row = find_first(|row| by_row[row][channel] == maxima[channel]);
        let cells = &accumulator.cells.0[row * GRID..][..GRID];
        let cell = Cell::at(row, find_first(|col| cells[col][side][channel] == maxima[channel]));
        *peak = (cell, accumulator.codes.by_cell[cell.index()]);
    }
    peaks
}

/// A branchless search of `0..GRID`.
#[inline(always)]
fn find_first(predicate: impl Fn(usize) -> bool) -> usize {
    let mut found = 0;
    for k in (0..GRID).rev() {
        found = std::hint::select_unpredictable(predicate(k), k, found);
    }
    found
}

#[inline(always)]
fn compute_attention_mask<S: Simd>(simd: S, maxima: &[i16], by_row: &RowMaxima) -> AttentionMask {
    let thresholds = ATTENTION_CHANNELS.map(|channel| (maxima[channel] - CELL_SCALE as i16).max(0));
    let mut mask = AttentionMask { thresholds, rows: 0 };
    let thresholds = mask.load_thresholds(simd);
    for row in by_row.iter().rev() {
        mask.rows = 2 * mask.rows + u16::from(simd.any_greater(simd.load_i16(row), thresholds));
    }
    mask
}
