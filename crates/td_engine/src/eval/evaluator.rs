//! Inference for one thread, on the fastest instruction set that the CPU supports.

use super::accumulator::Accumulator;
use super::network::Network;
use super::policy::{PolicyHead, PolicyInputs, ZERO_LOGITS};
use super::pooling::{PooledFeatures, pool_cells};
use super::pooling_cache::PoolingCache;
use super::top_moves::{ScoredMove, select_top_moves};
use super::value::{PolicyContext, evaluate_value_head};
use crate::game::position::Position;
use crate::simd::{Kernel, Simd, SimdBackend};
use std::sync::Arc;

/// Evaluates positions with a network. It is fastest when each position resembles the last one.
///
/// ```
/// use std::sync::Arc;
/// use td_engine::eval::{evaluator::Evaluator, policy::PolicyInputs, weights_file};
/// use td_engine::{game::generation::generate_field, simd::SimdBackend};
///
/// let network = Arc::new(weights_file::load(weights_file::SHIPPED).unwrap());
/// let (mut evaluator, position) = (Evaluator::new(network, SimdBackend::best()), generate_field(1));
/// let (value, context) = evaluator.evaluate_value(&position);
/// let moves = evaluator.evaluate_policy(&position, &context, PolicyInputs::NONE, 5, 8.0);
/// assert!(value > 0.0 && moves.len() == 5);
/// ```
pub struct Evaluator {
    network: Arc<Network>,
    backend: SimdBackend,
    accumulator: Box<Accumulator>,
    cache: PoolingCache,
    moves: Vec<ScoredMove>,
}

impl Evaluator {
    pub fn new(network: Arc<Network>, backend: SimdBackend) -> Self {
        let (accumulator, mut cache) = (Accumulator::new(), PoolingCache::new());
        // Without this memory, the results are the same but slower.
        let _ = cache.try_reserve();
        Self { network, backend, accumulator, cache, moves: Vec::new() }
    }

    /// Computes and caches the part of `evaluate_value` that depends only on the tiles.
    pub fn compute_pooled_features(&mut self, position: &Position) -> (&Network, &PooledFeatures) {
        let kernel = PoolingKernel(&self.network, &mut self.accumulator, position);
        (&self.network, self.cache.get_or_insert(position.tiles_key(), || self.backend.run(kernel)))
    }

    /// Returns the value for the mover, from -1 to 1, and the context for `evaluate_policy`.
    pub fn evaluate_value(&mut self, position: &Position) -> (f32, PolicyContext) {
        let backend = self.backend;
        let (network, pooled) = self.compute_pooled_features(position);
        backend.run(ValueKernel(network, pooled, position))
    }

    /// Returns at most `width` legal moves within `window` logits of the best, in descending order.
    pub fn evaluate_policy(
        &mut self,
        position: &Position,
        context: &PolicyContext,
        inputs: PolicyInputs,
        width: usize,
        window: f32,
    ) -> &[ScoredMove] {
        self.backend.run(PolicyKernel(self, position, context, inputs, (width, window)));
        &self.moves
    }
}

struct PoolingKernel<'a>(&'a Network, &'a mut Accumulator, &'a Position);

impl Kernel for PoolingKernel<'_> {
    type Output = PooledFeatures;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> PooledFeatures {
        self.1.update(simd, self.0, self.2);
        pool_cells(simd, self.1, self.2)
    }
}

struct ValueKernel<'a>(&'a Network, &'a PooledFeatures, &'a Position);

impl Kernel for ValueKernel<'_> {
    type Output = (f32, PolicyContext);

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Self::Output {
        evaluate_value_head(simd, self.0, self.1, self.2)
    }
}

struct PolicyKernel<'a>(
    &'a mut Evaluator,
    &'a Position,
    &'a PolicyContext,
    PolicyInputs<'a>,
    (usize, f32),
);

impl Kernel for PolicyKernel<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self(evaluator, position, context, inputs, (width, window)) = self;
        let (Evaluator { network, accumulator, moves, .. }, mut buffer) = (evaluator, ZERO_LOGITS);
        accumulator.update(simd, network, position);
        let head = PolicyHead::new(simd, network, accumulator, position, context);
        select_top_moves(simd, head.score_moves(inputs, &mut buffer), width, window, moves);
    }
}

// Not exported.
type CellLogits = [f32; crate::game::tile::CELLS];

// Not exported.
impl Evaluator {
    /// Returns an evaluator with the same network and an empty cache, for another thread.
    pub fn try_clone(&self) -> Result<Self, std::collections::TryReserveError> {
        let mut clone = Self::new(self.network.clone(), self.backend);
        clone.cache.try_reserve()?;
        Ok(clone)
    }

    /// As `evaluate_policy`, for `scores` that hold each cell's `ScoredMove` from another policy.
    pub fn select_moves(&mut self, scores: &[i32], width: usize, window: f32) -> &[ScoredMove] {
        self.backend.run(SelectionKernel(scores, width, window, &mut self.moves));
        &self.moves
    }

    /// Returns the value, and each cell's logit, which is minus infinity for an illegal move.
    pub fn evaluate(
        &mut self,
        position: &Position,
        recent: super::policy::RecentMoves,
    ) -> (f32, CellLogits) {
        let (value, context) = self.evaluate_value(position);
        let inputs = PolicyInputs { recent, ..PolicyInputs::NONE };
        (value, self.backend.run(LogitsKernel(self, position, &context, inputs)))
    }
}

// Not exported.
struct SelectionKernel<'a>(&'a [i32], usize, f32, &'a mut Vec<ScoredMove>);

// Not exported.
impl Kernel for SelectionKernel<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        select_top_moves(simd, self.0, self.1, self.2, self.3);
    }
}

// Not exported.
struct LogitsKernel<'a>(&'a mut Evaluator, &'a Position, &'a PolicyContext, PolicyInputs<'a>);

// Not exported.
impl Kernel for LogitsKernel<'_> {
    type Output = CellLogits;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> CellLogits {
        let Self(Evaluator { network, accumulator, .. }, position, context, inputs) = self;
        accumulator.update(simd, network, position);
        let head = PolicyHead::new(simd, network, accumulator, position, context);
        let (mut logits, mut buffer) = ([f32::NEG_INFINITY; _], ZERO_LOGITS);
        for (logit, &score) in logits.iter_mut().zip(head.score_moves(inputs, &mut buffer)) {
            *logit = if score == ScoredMove::ILLEGAL { *logit } else { ScoredMove(score).logit() };
        }
        logits
    }
}
