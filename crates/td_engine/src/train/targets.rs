//! Training targets from search results.

use crate::game::tile::Cell;
use crate::search::candidate::Candidate;

const TD_LAMBDA: f32 = 0.9;
/// Subtracted from each visit count, since exploration gives about one visit to any move.
const EXPLORATION_VISITS: f32 = 0.7;

/// One search's values for its best move and for the move that was played.
#[derive(Clone, Copy)]
pub struct ValueEstimate {
    pub best: f32,
    pub played: f32,
}

/// Returns each ply's TD(lambda) target for its mover. A ply without an estimate has no target, and
/// stops the propagation. `terminal_value` is for the side to move after the last ply.
pub fn compute_value_targets(
    estimates: &[Option<ValueEstimate>],
    terminal_value: Option<f32>,
) -> Vec<Option<f32>> {
    let (mut targets, mut next) = (vec![None; estimates.len()], terminal_value);
    for (target, estimate) in targets.iter_mut().zip(estimates).rev() {
        *target = estimate.map(|ValueEstimate { best, played }| {
            // Only the TD error propagates, so an exploratory move does not lower the target.
            let error = next.map_or(0.0, |next| -next - played);
            (best + TD_LAMBDA * error).clamp(-1.0, 1.0)
        });
        next = *target;
    }
    targets
}

/// Returns weights by visit count, in descending order, or only a proven move that does not lose.
pub fn compute_policy_target(candidates: &[Candidate]) -> Vec<(Cell, f32)> {
    let best = &candidates[0];
    if best.proven.is_some_and(|result| result >= 0) {
        return vec![(best.cell, 1.0)];
    }
    let weigh =
        |candidate: &Candidate| (candidate.cell, candidate.visits as f32 - EXPLORATION_VISITS);
    let mut policy: Vec<_> = candidates.iter().map(weigh).collect();
    policy.sort_by(|a, b| b.1.total_cmp(&a.1));
    policy
}
