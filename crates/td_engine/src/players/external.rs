//! A user's evaluator in place of the built-in network.

use super::error::EngineError;
use crate::game::position::Position;
use crate::search::analysis::evaluation::Policy;
use crate::search::candidate::Candidate;
use crate::search::external::{Job, search_jobs};
use crate::thread_pool::InterruptCheck;
use std::error::Error;
use std::sync::Arc;

/// The largest accepted magnitude of an output: 1, plus the rounding error of `bfloat16`.
const MAX_MAGNITUDE: f32 = 1.01;

/// A model that evaluates many positions in one call.
pub trait Model: Send + Sync {
    /// Writes each position's value for the side to move, and its probabilities by cell.
    fn predict(
        &self,
        positions: &[Position],
        values: &mut [f32],
        policies: &mut [Policy],
    ) -> Result<(), Box<dyn Error + Send + Sync>>;
}

#[derive(Clone)]
pub struct ExternalEvaluator {
    pub model: Arc<dyn Model>,
    /// The most leaves that one search contributes to one call of the model.
    pub leaves_per_game: usize,
}

impl ExternalEvaluator {
    /// Polls `is_interrupted`, calls the model unless `positions` is empty, and checks its output.
    pub fn evaluate(
        &self,
        positions: &[Position],
        values: &mut [f32],
        policies: &mut [Policy],
        is_interrupted: InterruptCheck,
    ) -> Result<(), EngineError> {
        if is_interrupted() {
            return Err(EngineError::Interrupted);
        }
        if positions.is_empty() {
            return Ok(());
        }
        self.model.predict(positions, values, policies).map_err(EngineError::Evaluator)?;
        if let Some((index, value)) = find_out_of_range(values, -MAX_MAGNITUDE) {
            return Err(EngineError::InvalidValue { index, value });
        }
        values.iter_mut().for_each(|value| *value = value.clamp(-1.0, 1.0));
        policies.iter().enumerate().try_for_each(|(index, policy)| {
            find_out_of_range(policy, 0.0).map_or(Ok(()), |(action, value)| {
                Err(EngineError::InvalidProbability { index, action, value })
            })
        })
    }

    /// Runs all `jobs` concurrently, and returns the ranked candidates of each.
    pub fn search(
        &self,
        jobs: &mut [Job],
        is_interrupted: InterruptCheck,
    ) -> Result<Vec<Vec<Candidate>>, EngineError> {
        search_jobs(jobs, self.leaves_per_game, &mut |positions, values, policies| {
            self.evaluate(positions, values, policies, is_interrupted)
        })
    }
}

/// The index and value of the first number that is NaN or outside `min..=MAX_MAGNITUDE`.
fn find_out_of_range(numbers: &[f32], min: f32) -> Option<(usize, f32)> {
    let is_in_range = |number: f32| (number >= min) & (number <= MAX_MAGNITUDE);
    // Without an early exit, the compiler vectorizes the common case.
    if numbers.iter().fold(true, |is_valid, &number| is_valid & is_in_range(number)) {
        return None;
    }
    numbers.iter().copied().enumerate().find(|&(_, number)| !is_in_range(number))
}
