//! The policy head: a logit for each cell.

use super::accumulator::{Accumulator, CELL_VECTORS};
use super::layers::{activate, load_vector};
use super::network::Network;
use super::patterns::{ARM_POLICY_ROWS, get_patterns};
use super::pooling::AttentionMask;
use super::shape::*;
use super::top_moves::{LOGIT_SCALE, ScoredMove};
use super::value::PolicyContext;
use crate::game::arms::{OFF_FIELD, stars};
use crate::game::position::{DIRECTIONS, Position};
use crate::game::tile::{CELLS, Cell, GRID, Side, Tile};
use crate::simd::Simd;

/// Added to the sum that normalizes attention, so that a weak star gets a small weight.
pub const ATTENTION_OFFSET: i32 = CELL_SCALE / 4;
/// Fractional bits of a gate after its division by that sum.
const GATE_BITS: u32 = 8;

/// The last move and the one before it, where they are known.
#[derive(Clone, Copy)]
pub struct RecentMoves(pub [Option<Cell>; 2]);

impl RecentMoves {
    pub const NONE: Self = Self([None; 2]);

    pub fn then(self, cell: Cell) -> Self {
        Self([Some(cell), self.0[0]])
    }

    /// Calls `visit` with each cell on the lines through these moves (or `OFF_FIELD`), and the
    /// index of its bias in the policy weights.
    #[inline(always)]
    pub fn visit_cells(self, mut visit: impl FnMut(usize, usize)) {
        for (cell, offset) in self.0.into_iter().zip([RECENT_BIAS, RECENT_BIAS + 4]) {
            let Some(cell) = cell else { continue };
            visit(cell.index(), offset);
            for arm in &stars()[cell.index()].arms {
                (0..3).for_each(|k| visit((arm[k] as usize).min(OFF_FIELD), offset + 1 + k));
            }
        }
    }
}

/// An offset for each cell's logit.
pub type Bonuses = [i16; CELLS];
/// The bonus that represents a logit of 1.
pub const BONUS_SCALE: i32 = 1024;

/// The inputs of the policy head that are not part of the position.
#[derive(Clone, Copy)]
pub struct PolicyInputs<'a> {
    pub recent: RecentMoves,
    pub bonuses: &'a Bonuses,
}

impl PolicyInputs<'_> {
    pub const NONE: Self = Self { recent: RecentMoves::NONE, bonuses: &[0; CELLS] };
}

/// An arm reaches at most this far past either end of the grid.
const LOGIT_PADDING: usize = 4 * GRID;
/// Cell `k` has index `LOGIT_PADDING + k`, so that arms need no bounds checks.
pub type PaddedLogits = [i32; CELLS + 2 * LOGIT_PADDING];
pub const ZERO_LOGITS: PaddedLogits = [0; CELLS + 2 * LOGIT_PADDING];

pub struct PolicyHead<'a, S> {
    simd: S,
    network: &'a Network,
    accumulator: &'a Accumulator,
    position: &'a Position,
    /// Computed for this position by the last dense layer.
    weights: [i16; POLICY_WEIGHTS],
    attention: [AttentionMask; 2],
}

impl<'a, S: Simd> PolicyHead<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        network: &'a Network,
        accumulator: &'a Accumulator,
        position: &'a Position,
        context: &PolicyContext,
    ) -> Self {
        let sums = network.policy.forward(simd, &context.units);
        let weights = activate(sums, [0; POLICY_WEIGHTS], -MAX_UNIT);
        Self { simd, network, accumulator, position, weights, attention: context.attention }
    }

    /// Returns the `ScoredMove`, or `ScoredMove::ILLEGAL`, of each cell in the field's rows.
    /// `buffer` must be `ZERO_LOGITS`.
    #[inline(always)]
    pub fn score_moves<'b>(&self, inputs: PolicyInputs, buffer: &'b mut PaddedLogits) -> &'b [i32] {
        self.write_channel_products(&mut buffer[LOGIT_PADDING..]);
        for side in Side::BOTH {
            self.add_attention(side, buffer);
        }
        let logits = &mut buffer[LOGIT_PADDING..];
        inputs.recent.visit_cells(|cell, bias| {
            logits[cell] = logits[cell].wrapping_add(self.weights[bias] as i32 * CELL_SCALE);
        });
        let logits = &mut logits[..self.position.height() * GRID];
        self.convert_to_scores(logits, inputs.bonuses);
        logits
    }

    #[inline(always)]
    fn write_channel_products(&self, logits: &mut [i32]) {
        let (simd, mover) = (self.simd, self.position.side() as usize);
        // The weights are ordered mover, opponent, and the cells tulips, daisies.
        let mut weights = [simd.splat_pair([0; 2]); CELL_VECTORS];
        for (k, weight) in weights.iter_mut().enumerate() {
            *weight = load_vector(simd, &self.weights, k ^ (2 * mover));
        }
        let zero = simd.load_i32(&[0; 8]);
        let mut products = [zero; GRID];
        let rows = logits.as_chunks_mut::<GRID>().0.iter_mut().take(self.position.height());
        for (row, logits) in rows.enumerate() {
            let cells = self.accumulator.get_row(self.position, row);
            for (product, cell) in products.iter_mut().zip(cells) {
                *product = zero;
                for (k, &weight) in weights.iter().enumerate() {
                    let channels = load_vector(simd, cell.as_flattened(), k);
                    *product = simd.multiply_add(*product, channels, weight);
                }
            }
            for (logits, products) in
                logits.as_chunks_mut().0.iter_mut().zip(products.as_chunks().0)
            {
                *logits = simd.store_i32(simd.sum_lanes(products));
            }
        }
    }

    /// Writes to `cells` those that exceed one of `side`'s thresholds, and returns their number.
    #[inline(always)]
    fn find_attended_cells(&self, side: usize, cells: &mut [u8; CELLS]) -> usize {
        let (simd, mask, mut count) = (self.simd, self.attention[side], 0);
        let (thresholds, mut rows) = (mask.load_thresholds(simd), mask.rows);
        while rows != 0 {
            let row = rows.trailing_zeros() as usize;
            rows &= rows - 1;
            for (col, cell) in self.accumulator.get_row(self.position, row).iter().enumerate() {
                cells[count % CELLS] = (row * GRID + col) as u8;
                count += simd.any_greater(load_vector(simd, &cell[side], 0), thresholds) as usize;
            }
        }
        count
    }

    /// Adds the contributions of `side`'s attended stars to their centres and their arms.
    #[inline(always)]
    fn add_attention(&self, side: Side, logits: &mut PaddedLogits) {
        let (simd, patterns, mut cells) = (self.simd, get_patterns(), [0; CELLS]);
        let count = self.find_attended_cells(side as usize, &mut cells);
        let perspective = side as usize ^ self.position.side() as usize;
        let get_attention = |cell: u8| {
            let channels = &self.accumulator.cells.0[cell as usize][side as usize];
            let thresholds = self.attention[side as usize].thresholds;
            [0, 1].map(|head| (channels[ATTENTION_CHANNELS[head]] - thresholds[head]).max(0) as i32)
        };
        let mut totals = [ATTENTION_OFFSET; 2];
        for [a, b] in cells[..count].iter().copied().map(get_attention) {
            totals = [totals[0] + a, totals[1] + b];
        }
        let [arm_gates, centre_gates] = [ARM_GATE, CENTRE_GATE].map(|offset| {
            let gates = &self.weights[offset + 2 * perspective..];
            [0, 1].map(|head| ((gates[head] as i32) << GATE_BITS) / totals[head])
        });
        let table = &self.network.arm_policy[perspective * ARM_POLICY_ROWS..];
        for &cell in &cells[..count] {
            let ([a, b], centre) = (get_attention(cell), LOGIT_PADDING + cell as usize);
            logits[centre] +=
                ((a * centre_gates[0] + b * centre_gates[1]) >> GATE_BITS) * CELL_SCALE;
            let gates = [a * arm_gates[0], b * arm_gates[1]].map(|gate| (gate >> GATE_BITS) as i16);
            let (gates, arms) =
                (simd.splat_pair(gates), &self.accumulator.codes.by_cell[cell as usize]);
            for (direction, (down, right)) in DIRECTIONS.into_iter().enumerate() {
                let (forward, backward) = (arms[2 * direction], arms[2 * direction + 1]);
                let rows = [
                    table[patterns.get_policy_row(side, forward, backward)],
                    table[patterns.get_policy_row(side, backward, forward)],
                ];
                let weights = load_vector(simd, rows.as_flattened(), 0);
                let sums =
                    simd.store_i32(simd.multiply_add(simd.load_i32(&[0; 8]), gates, weights));
                // A wall has zero weights, so an arm may wrap around to the next row.
                for k in 0..3 {
                    let offset = (k + 1) * (down * GRID as isize + right) as usize;
                    logits[centre + offset] = logits[centre + offset].wrapping_add(sums[k]);
                    logits[centre - offset] = logits[centre - offset].wrapping_add(sums[4 + k]);
                }
            }
        }
    }

    /// Adds each cell's bonus and tile bias, and converts its logit to a `ScoredMove`.
    #[inline(always)]
    fn convert_to_scores(&self, logits: &mut [i32], bonuses: &Bonuses) {
        let (position, mut biases) = (self.position, [ScoredMove::ILLEGAL; Tile::ON_FIELD.len()]);
        for tile in Tile::ON_FIELD.into_iter().filter(|&tile| position.can_afford(tile)) {
            let index = TILE_BIAS + tile.relative_to(position.side()) as usize;
            biases[tile as usize] = self.weights[index] as i32 * CELL_SCALE;
        }
        let cells = logits.iter_mut().zip(position.tiles()).zip(bonuses);
        for (cell, ((logit, &tile), &bonus)) in cells.enumerate() {
            // A chain of selects vectorizes, and an indexed load does not.
            let select = |bias, k| if tile as usize == k { biases[k] } else { bias };
            let bias = (0..biases.len()).fold(ScoredMove::ILLEGAL, select);
            let sum =
                logit.wrapping_add(bias).wrapping_add(bonus as i32 * (LOGIT_SCALE / BONUS_SCALE));
            *logit = if bias == ScoredMove::ILLEGAL { bias } else { ScoredMove::new(sum, cell).0 };
        }
    }
}
