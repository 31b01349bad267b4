//! The weights in the memory layout that inference reads.

use super::features::{encode_harvest_centre, encode_harvest_line};
use super::layers::{Aligned, Dense};
use super::patterns::{ARM_CLASSES, GRASSLESS_ARM_COUNT, LINE_COUNT, get_patterns};
use super::shape::*;
use crate::game::arms::DIGIT_WEIGHTS;
use crate::game::tile::{Side, Tile};
use std::array::from_fn;

/// A line's channels in tulips' perspective, then in daisies'.
type Line = [[i16; LINE_CHANNELS]; 2];

pub struct Network {
    lines: Vec<Aligned<Line>>,
    /// Maps two opposite arm codes, read as a little-endian integer, to an index in `lines`.
    line_indices: Box<[u16; 1 << 16]>,
    /// By tile and side.
    pub centres: Aligned<[[[i16; CHANNELS]; 2]; 6]>,
    /// The mover's rows, then the opponent's. A row interleaves the two heads and is padded.
    pub arm_policy: Vec<[i16; 8]>,
    pub buckets: Vec<Aligned<[i16; TRUNK_UNITS]>>,
    pub trunk: Dense<{ TRUNK_UNITS / 8 }>,
    pub branches: Dense<{ 2 * BRANCH_UNITS / 8 }>,
    /// The weights, then the bias.
    pub value: [i16; BRANCH_UNITS + 1],
    pub policy: Dense<{ POLICY_WEIGHTS / 8 }>,
}

impl Network {
    /// `weights` holds the matrices of `LAYOUT` in order. No magnitude may exceed `MAX_WEIGHT`.
    pub fn new(weights: &[i16]) -> Self {
        let [
            plain_lines,
            arms,
            grass,
            centres,
            arm_policy,
            buckets,
            trunk,
            branches,
            value,
            policy,
        ] = split_matrices(weights);
        let mut network = Self {
            lines: sum_lines(plain_lines.as_chunks().0, arms.as_chunks().0, grass.as_chunks().0),
            line_indices: Box::new([0; 1 << 16]),
            centres: Aligned(from_fn(|tile| {
                Side::BOTH.map(|side| get_centre(centres, tile, side))
            })),
            arm_policy: arm_policy.chunks(ARM_POLICY_COLUMNS).enumerate().map(interleave).collect(),
            buckets: buckets.as_chunks().0.iter().copied().map(Aligned).collect(),
            trunk: Dense::new(trunk),
            branches: Dense::new(branches),
            value: from_fn(|unit| value[unit]),
            policy: Dense::new(policy),
        };
        network.index_lines();
        network
    }

    #[inline(always)]
    pub fn get_line(&self, arms: [u8; 2]) -> &Line {
        let index = self.line_indices[u16::from_le_bytes(arms) as usize] as usize;
        // SAFETY: `index_lines` indexed `lines` with every value that it stored, and 0 is valid.
        unsafe { &self.lines.get_unchecked(index).0 }
    }

    /// Fills `line_indices`, and copies daisies' perspective of each line from the line with the
    /// sides swapped.
    fn index_lines(&mut self) {
        let (patterns, mut codes) = (get_patterns(), Vec::new());
        for arm in &patterns.arms {
            let a = (0..3).map(|k| arm[k] as u8 * DIGIT_WEIGHTS[k]).sum();
            codes.push(a);
            for &b in &codes {
                let [index, swapped] = Side::BOTH.map(|side| patterns.get_line_index(side, a, b));
                self.lines[index].0[1] = self.lines[swapped].0[0];
                self.line_indices[u16::from_le_bytes([a, b]) as usize] = index as u16;
                self.line_indices[u16::from_le_bytes([b, a]) as usize] = index as u16;
            }
        }
    }
}

type LineTable = [[i16; LINE_CHANNELS]];

/// Sums the `LineFactors` of every line. A row of `grass` is an offset from the grassless arm.
fn sum_lines(plain_lines: &LineTable, arms: &LineTable, grass: &LineTable) -> Vec<Aligned<Line>> {
    let patterns = get_patterns();
    let add = |mut a: [i16; LINE_CHANNELS], b: &[i16; LINE_CHANNELS]| {
        let mut channel = 0;
        // With an iterator, an unoptimised build would exceed the first turn's time limit.
        while channel < LINE_CHANNELS {
            a[channel] += b[channel];
            channel += 1;
        }
        a
    };
    let grass_arms = patterns.grassless_arms[GRASSLESS_ARM_COUNT..].iter().zip(grass);
    let arms: Vec<_> =
        arms.iter().copied().chain(grass_arms.map(|(&arm, grass)| add(arms[arm], grass))).collect();
    let mut lines = Vec::with_capacity(LINE_COUNT);
    for factors in &patterns.lines {
        let [a, b] = factors.arms;
        let mut line = add(add(plain_lines[factors.plain_line], &arms[a]), &arms[b]);
        line[0] = encode_harvest_line(factors.harvest_size);
        lines.push(Aligned([line; 2]));
    }
    lines
}

fn get_centre(centres: &[i16], tile: usize, side: Side) -> [i16; CHANNELS] {
    let Some(&tile) = Tile::ON_FIELD.get(tile) else { return [0; CHANNELS] };
    let mut row: [i16; CHANNELS] = centres.as_chunks().0[tile.relative_to(side) as usize];
    row[0] = encode_harvest_centre(tile);
    row
}

/// Interleaves the heads of one row of the arm policy table, and zeroes the weights of walls.
fn interleave((index, row): (usize, &[i16])) -> [i16; 8] {
    let arm = get_patterns().arms[index / ARM_CLASSES % GRASSLESS_ARM_COUNT];
    from_fn(|k| if k < 6 && arm[k / 2] != Tile::Wall { row[k % 2 * 3 + k / 2] } else { 0 })
}
