//! Selection of the moves with the highest logits.

use super::shape::{CELL_SCALE, DENSE_SCALE};
use crate::game::arms::CellSet;
use crate::game::tile::Cell;
use crate::simd::Simd;
use std::cmp::Reverse;

/// The integer that represents a logit of 1.
pub const LOGIT_SCALE: i32 = CELL_SCALE * DENSE_SCALE;
const MAX_LOGIT: i32 = 1 << 28;
const MAX_RANK_SORT_LENGTH: usize = 32;

/// A move's logit with its cell in the low byte, so that moves compare as distinct integers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScoredMove(pub i32);

impl ScoredMove {
    pub const ILLEGAL: i32 = i32::MIN;

    #[inline(always)]
    pub fn new(logit: i32, cell: usize) -> Self {
        Self(logit.clamp(-MAX_LOGIT, MAX_LOGIT) & !0xff | cell as i32)
    }

    pub fn cell(self) -> Cell {
        Cell(self.0 as u8)
    }

    pub fn logit(self) -> f32 {
        (self.0 & !0xff) as f32 / LOGIT_SCALE as f32
    }
}

/// Fills `moves` with the best `width` or fewer moves within `window` logits of the best, in
/// descending order. `scores` holds each cell's `ScoredMove`.
#[inline(always)]
pub fn select_top_moves<S: Simd>(
    simd: S,
    scores: &[i32],
    width: usize,
    window: f32,
    moves: &mut Vec<ScoredMove>,
) {
    let mut high = scores.iter().copied().fold(-MAX_LOGIT, i32::max);
    let mut low = high - (window * LOGIT_SCALE as f32).min(2.5 * MAX_LOGIT as f32) as i32;
    let mut selected = find_greater(simd, scores, low);
    // Bisecting the threshold is faster than sorting moves that are then dropped.
    while selected.size() > MAX_RANK_SORT_LENGTH.max(width) {
        let middle = low.midpoint(high);
        match find_greater(simd, scores, middle) {
            cells if cells.size() < width => high = middle,
            cells => (low, selected) = (middle, cells),
        }
    }
    moves.clear();
    for cell in selected {
        moves.push(ScoredMove(scores[cell.index()]));
    }
    if moves.len() > MAX_RANK_SORT_LENGTH {
        moves.sort_unstable_by_key(|&scored| Reverse(scored));
    } else {
        sort_by_rank(simd, moves);
    }
    moves.truncate(width);
}

#[inline(always)]
fn find_greater<S: Simd>(simd: S, scores: &[i32], threshold: i32) -> CellSet {
    let mut found = CellSet::default();
    for (bits, scores) in found.0.iter_mut().zip(scores.chunks(64)) {
        for lanes in scores.as_chunks().0.iter().rev() {
            *bits = *bits << 8 | simd.greater_mask(simd.load_i32(lanes), threshold) as u64;
        }
    }
    found
}

/// A branchless descending sort: a move's index is the number of better moves.
#[inline(always)]
fn sort_by_rank<S: Simd>(simd: S, moves: &mut [ScoredMove]) {
    let mut scores = [ScoredMove::ILLEGAL; MAX_RANK_SORT_LENGTH];
    scores.iter_mut().zip(&*moves).for_each(|(score, scored)| *score = scored.0);
    for &score in &scores[..moves.len()] {
        let mut rank = 0;
        for lanes in scores.as_chunks().0 {
            rank += simd.greater_mask(simd.load_i32(lanes), score).count_ones();
        }
        moves[rank as usize] = ScoredMove(score);
    }
}
