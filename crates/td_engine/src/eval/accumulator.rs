//! The first layer as an accumulator: only the cells that differ from the last position are
//! recomputed.

use super::layers::{Aligned, load_vector};
use super::network::Network;
use super::shape::*;
use crate::game::arms::{ArmCodes, CellSet};
use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell, GRID, Tile};
use crate::simd::Simd;

/// A cell's channels in tulips' perspective, then in daisies'.
pub type CellChannels = [[i16; CHANNELS]; 2];
/// Vectors of 16 lanes in `CellChannels`.
pub const CELL_VECTORS: usize = 4;

pub struct Accumulator {
    pub codes: ArmCodes,
    /// Zero off the field.
    pub cells: Aligned<[CellChannels; CELLS]>,
    /// For each channel pair, 1 plus the sum of its squares over `cells`.
    pub squares: [[i32; 8]; CELL_VECTORS],
}

impl Accumulator {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            codes: ArmCodes::default(),
            cells: Aligned([[[0; CHANNELS]; 2]; CELLS]),
            squares: [[CELL_SCALE * CELL_SCALE; 8]; CELL_VECTORS],
        })
    }

    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, network: &Network, position: &Position) {
        let CellSet(stale) = self.codes.update(position);
        let mut squares = [simd.load_i32(&[0; 8]); CELL_VECTORS];
        for (sum, lanes) in squares.iter_mut().zip(&self.squares) {
            *sum = simd.load_i32(lanes);
        }
        for (word, mut bits) in stale.into_iter().enumerate() {
            while bits != 0 {
                let cell = Cell((64 * word) as u8 + bits.trailing_zeros() as u8);
                bits &= bits - 1;
                self.recompute_cell(simd, network, cell, position.tile(cell), &mut squares);
            }
        }
        for (lanes, sum) in self.squares.iter_mut().zip(squares) {
            *lanes = simd.store_i32(sum);
        }
    }

    #[inline(always)]
    fn recompute_cell<S: Simd>(
        &mut self,
        simd: S,
        network: &Network,
        cell: Cell,
        tile: Tile,
        squares: &mut [S::I32x8; CELL_VECTORS],
    ) {
        let zero = simd.splat_pair([0; 2]);
        let max = simd.splat_pair(if tile == Tile::Wall { [0; 2] } else { [MAX_CELL; 2] });
        let arms = self.codes.by_cell[cell.index()].as_chunks().0;
        let get_line = |direction: usize| network.get_line(arms[direction]);
        let lines = [get_line(0), get_line(1), get_line(2), get_line(3)];
        for (k, squares) in squares.iter_mut().enumerate() {
            let (side, vector) = (k / 2, k % 2);
            let mut sum = load_vector(simd, &network.centres.0[tile as usize][side], vector);
            for line in lines {
                sum = simd.add(sum, load_vector(simd, &line[side], vector));
            }
            if vector == 1 {
                let mut extra = load_vector(simd, &lines[0][side], 2);
                for line in &lines[1..] {
                    extra = simd.max(extra, load_vector(simd, &line[side], 2));
                }
                sum = simd.add(sum, extra);
            }
            let lanes = &mut self.cells.0[cell.index()][side].as_chunks_mut().0[vector];
            let (old, new) = (simd.load_i16(lanes), simd.min(simd.max(sum, zero), max));
            // new² - old² = (new - old) * (new + old)
            *squares = simd.multiply_add(*squares, simd.subtract(new, old), simd.add(new, old));
            *lanes = simd.store_i16(new);
        }
    }

    /// Returns the cells of one row of the field.
    #[inline(always)]
    pub fn get_row(&self, position: &Position, row: usize) -> &[CellChannels] {
        &self.cells.0.as_chunks::<GRID>().0[row % GRID][..position.width().min(GRID)]
    }
}
