//! The network's value and policy for a position, without a search.

use crate::eval::evaluator::Evaluator;
use crate::eval::policy::RecentMoves;
use crate::game::position::Position;
use crate::game::tile::CELLS;
use crate::math::exp;

/// The probability of each move, indexed by cell; 0 for an illegal move.
pub type Policy = [f32; CELLS];

/// Returns the value for the side to move, from -1 to 1, and the policy. As at the root of a
/// search, the recent moves are not inputs, so equal positions give equal results.
pub fn evaluate_position(evaluator: &mut Evaluator, position: &Position) -> (f32, Policy) {
    let (value, logits) = evaluator.evaluate(position, RecentMoves::NONE);
    let max_logit = reduce_lanes(&logits, |a, b| if a > b { a } else { b });
    let weights = logits.map(|logit| if logit > f32::MIN { exp(logit - max_logit) } else { 0.0 });
    let total = reduce_lanes(&weights, |a, b| a + b);
    (value, weights.map(|weight| weight / total))
}

/// Reduces in eight lanes, because a single chain of float operations cannot be vectorized.
fn reduce_lanes(values: &[f32; CELLS], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let rows = values.as_chunks::<8>().0;
    let lanes = rows[1..].iter().fold(rows[0], |a, b| std::array::from_fn(|k| combine(a[k], b[k])));
    lanes[1..].iter().copied().fold(lanes[0], &combine)
}
