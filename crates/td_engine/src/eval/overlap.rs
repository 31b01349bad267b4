//! Overlap features: how the best stars of the two sides intersect. A move that extends one star
//! and cuts the other wins a race, which the receptive field of one cell cannot detect.

use super::patterns::{Patterns, get_patterns};
use super::shape::OVERLAP_CHANNELS;
use crate::game::position::DIRECTIONS;
use crate::game::tile::{Cell, Side};

/// A mask covers the 7 by 7 tiles around a star's centre, with one byte per row.
const CENTRE_MASK: u64 = 1 << (3 * 8 + 3);
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
/// For each arm, the masks of its first 0 to 3 tiles. Index 4 repeats index 3.
const RUN_MASKS: [[u64; 5]; 8] = {
    let (mut masks, mut index) = ([[0; 5]; 8], 0);
    while index < 8 * 4 {
        let (arm, length) = (index / 4, index % 4 + 1);
        let (down, right) = DIRECTIONS[arm / 2];
        let steps = [1, 2, 3, 3][length - 1] * [1, -1][arm % 2];
        masks[arm][length] =
            masks[arm][length - 1] | 1 << ((3 + down * steps) * 8 + 3 + right * steps);
        index += 1;
    }
    masks
};

/// For each of `OVERLAP_CHANNELS`, one side's argmax cell and that cell's arm codes.
pub type Peaks = [(Cell, [u8; 8]); OVERLAP_CHANNELS.len()];
/// For each of `OVERLAP_CHANNELS`, the result of `StarMasks::classify_overlap` for one side.
pub type Overlaps = [[u8; 2]; OVERLAP_CHANNELS.len()];

#[inline(always)]
pub fn compute_overlaps(peaks: [Peaks; 2], sides: [Side; 2]) -> [Overlaps; 2] {
    let (patterns, mut overlaps) = (get_patterns(), [Overlaps::default(); 2]);
    for (k, (first, second)) in peaks[0].into_iter().zip(peaks[1]).enumerate() {
        // Most pairs of stars are too far apart to need their masks.
        if get_offset(first.0, second.0).2 <= 6 {
            let first = StarMasks::new(patterns, first, sides[0], k == 0);
            let second = StarMasks::new(patterns, second, sides[1], k == 0);
            overlaps[0][k] = first.classify_overlap(second);
            overlaps[1][k] = second.classify_overlap(first);
        }
    }
    overlaps
}

/// Returns the row offset, the column offset and the Chebyshev distance from `start` to `end`.
#[inline(always)]
fn get_offset(start: Cell, end: Cell) -> (i32, i32, u8) {
    let down = end.row() as i32 - start.row() as i32;
    let right = end.col() as i32 - start.col() as i32;
    (down, right, down.abs().max(right.abs()) as u8)
}

#[derive(Clone, Copy)]
struct StarMasks {
    centre: Cell,
    /// The contiguous runs of flowers that start next to the centre.
    flowers: u64,
    /// The tiles that would extend those runs.
    gaps: u64,
}

impl StarMasks {
    /// With `harvest_only`, `flowers` omits the lines that are too short to harvest.
    #[inline(always)]
    fn new(patterns: &Patterns, peak: (Cell, [u8; 8]), side: Side, harvest_only: bool) -> Self {
        let (mut flowers, mut gaps) = (0, 0);
        for (codes, masks) in peak.1.as_chunks::<2>().0.iter().zip(RUN_MASKS.as_chunks::<2>().0) {
            let a = patterns.get_run_length(side, codes[0]);
            let b = patterns.get_run_length(side, codes[1]);
            let line = masks[0][a] | masks[1][b];
            gaps |= line ^ (masks[0][a + 1] | masks[1][b + 1]);
            flowers |= line * u64::from(a + b >= 3 || !harvest_only);
        }
        Self { centre: peak.0, flowers, gaps }
    }

    /// Returns two classes, for stars at most 6 tiles apart. The first locates this centre in
    /// `other`: 0 outside, 1 on its centre, 2 in a gap, or 2 plus the distance on a flower. The
    /// second counts, each up to 2, this star's gaps on the flowers of `other` and in its gaps.
    #[inline(always)]
    fn classify_overlap(self, other: Self) -> [u8; 2] {
        if self.flowers == 0 || other.flowers == 0 {
            return [0; 2];
        }
        let (down, right, distance) = get_offset(self.centre, other.centre);
        let shift = |mask: u64, bits: i32| mask << bits.max(0) >> (-bits).max(0);
        let shared_columns = (shift(0x7f, -right) & 0x7f) * FIRST_COLUMN;
        let [flowers, gaps] = [other.flowers, other.gaps | CENTRE_MASK]
            .map(|mask| shift(mask & shared_columns, 8 * down + right));
        let centre = match (flowers & CENTRE_MASK != 0, gaps & CENTRE_MASK != 0) {
            (true, _) => 2 + distance,
            (_, true) => 1 + u8::from(distance > 0),
            _ => 0,
        };
        let count_gaps = |mask: u64| (self.gaps & mask).count_ones().min(2) as u8;
        [centre, 3 * count_gaps(flowers) + count_gaps(gaps)]
    }
}
