//! The network in floats, with its loss and backward pass. Array libraries are slow at its table
//! lookups and scatters, so each sample runs through all layers here while it is in the CPU cache.

mod cells;
mod dense;
mod floats;
mod policy;
mod tables;

use super::sample::{RECORD_BYTES, Sample, SampleError};
use crate::eval::shape::*;
use crate::simd::{Kernel, Simd, SimdBackend};
use crate::thread_pool::SpinningThreadPool;
use cells::CellLayer;
use dense::{backward_dense, forward_dense, mask_clamped};
use policy::PolicyPass;
use std::array::from_fn;
use std::sync::Mutex;
use tables::Tables;

const VALUE_LOSS_WEIGHT: f32 = 6.0;
const POLICY_LOSS_WEIGHT: f32 = 6.0;
const MAX_ACTIVATION: f32 = MAX_UNIT as f32 / DENSE_SCALE as f32;
/// Threads take chunks of this many records, so that a descheduled thread delays a batch little.
const CHUNK_LENGTH: usize = 16;

/// Sums over the samples of a batch.
#[derive(Clone, Copy, Default)]
pub struct LossSums {
    /// The weighted loss whose gradient is computed.
    pub total: f64,
    pub value_squared_error: f64,
    pub policy_cross_entropy: f64,
}

/// Computes gradients on several threads, and reuses its buffers between batches.
pub struct GradientComputer {
    weights: Tables,
    workers: Vec<Worker>,
    pool: SpinningThreadPool,
}

#[derive(Default)]
struct Worker {
    cells: CellLayer,
    gradients: Tables,
    losses: LossSums,
    result: Option<Result<(Vec<f32>, LossSums), SampleError>>,
}

type Chunks<'a> = Mutex<std::slice::Chunks<'a, [u8; RECORD_BYTES]>>;

impl GradientComputer {
    pub fn new(thread_count: usize) -> Self {
        let workers = (0..thread_count.max(1)).map(|_| Worker::default()).collect();
        let pool = SpinningThreadPool::new(thread_count.saturating_sub(1));
        Self { weights: Tables::default(), workers, pool }
    }

    /// Returns the gradient of the summed loss of `records`. `weights` and the gradient hold the
    /// matrices of `LAYOUT` as one flat array, unscaled.
    pub fn compute(
        &mut self,
        weights: &[f32],
        records: &[[u8; RECORD_BYTES]],
    ) -> Result<(Vec<f32>, LossSums), SampleError> {
        self.weights.load(weights);
        let (weights, chunks) = (&self.weights, &Mutex::new(records.chunks(CHUNK_LENGTH)));
        self.pool.run(&mut self.workers, &mut || false, |_, worker, _| {
            SimdBackend::best().run(WorkerKernel(worker, weights, chunks));
        });
        let (mut gradient, mut sums) = (vec![0.0; count_weights()], LossSums::default());
        let results: Vec<_> =
            self.workers.iter_mut().filter_map(|worker| worker.result.take()).collect();
        for result in results {
            let (part, losses) = result?;
            gradient.iter_mut().zip(part).for_each(|(sum, term)| *sum += term);
            sums.total += losses.total;
            sums.value_squared_error += losses.value_squared_error;
            sums.policy_cross_entropy += losses.policy_cross_entropy;
        }
        Ok((gradient, sums))
    }
}

struct WorkerKernel<'a, 'b>(&'a mut Worker, &'a Tables, &'a Chunks<'b>);

impl Kernel for WorkerKernel<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let (Self(worker, weights, chunks), mut status) = (self, Ok(()));
        while let Some(chunk) = chunks.lock().map_or(None, |mut chunks| chunks.next()) {
            for record in chunk {
                match Sample::read(record) {
                    Ok(sample) => worker.add_sample(&sample, weights),
                    Err(error) => status = Err(error),
                }
            }
        }
        // The buffers are reset even after an error, for the next batch.
        let result = (worker.gradients.take_gradient(), std::mem::take(&mut worker.losses));
        worker.result = Some(status.map(|()| result));
    }
}

impl Worker {
    #[inline(always)]
    fn add_sample(&mut self, sample: &Sample, weights: &Tables) {
        let Self { cells, gradients, losses, .. } = self;
        let activate = |sum: f32| sum.clamp(0.0, MAX_ACTIVATION);
        let (inputs, buckets) = cells.forward(&sample.position, weights);
        let mut trunk = forward_dense(&weights.trunk, &inputs);
        for row in buckets {
            floats::add_row(&mut trunk, &weights.buckets[row as usize].0);
        }
        let trunk = trunk.map(activate);
        let units = forward_dense(&weights.branches, &trunk).map(activate);
        let [value_units, policy_units] = [0, 1].map(|k| units.as_chunks::<BRANCH_UNITS>().0[k]);

        let [log_odds] = forward_dense(&weights.value, &value_units);
        let (probability, target) = (1.0 / (1.0 + (-log_odds).exp()), (sample.value + 1.0) / 2.0);
        let softplus = log_odds.max(0.0) + (-log_odds.abs()).exp().ln_1p();
        losses.total += f64::from(VALUE_LOSS_WEIGHT * (softplus - log_odds * target));
        losses.value_squared_error += f64::from(2.0 * (probability - target)).powi(2);
        let gradient = [VALUE_LOSS_WEIGHT * (probability - target)];
        let mut unit_gradients = [
            backward_dense(&weights.value, &mut gradients.value, &value_units, gradient),
            [0.0; BRANCH_UNITS],
        ];

        // The visits of a short search mostly repeat the prior, so they are no policy target.
        let mut from_policy = None;
        if sample.is_full_search {
            let dynamic_weights = forward_dense(&weights.policy, &policy_units)
                .map(|sum| sum.clamp(-MAX_ACTIVATION, MAX_ACTIVATION));
            let pass = PolicyPass::new(sample, cells, &weights.arm_policy, &dynamic_weights);
            let (loss, logit_gradients) = pass.compute_loss(&pass.forward(), POLICY_LOSS_WEIGHT);
            losses.total += f64::from(POLICY_LOSS_WEIGHT * loss + pass.compute_attention_cost());
            losses.policy_cross_entropy += f64::from(loss);
            let (gradient, for_cells) = pass.backward(logit_gradients, &mut gradients.arm_policy);
            let gradient = mask_clamped(gradient, &dynamic_weights, -MAX_ACTIVATION);
            unit_gradients[1] =
                backward_dense(&weights.policy, &mut gradients.policy, &policy_units, gradient);
            from_policy = Some(for_cells);
        }

        let gradient = mask_clamped(from_fn(|k| unit_gradients.as_flattened()[k]), &units, 0.0);
        let gradient = backward_dense(&weights.branches, &mut gradients.branches, &trunk, gradient);
        let gradient = mask_clamped(gradient, &trunk, 0.0);
        for row in buckets {
            floats::add_row(&mut gradients.buckets[row as usize].0, &gradient);
        }
        let gradient = backward_dense(&weights.trunk, &mut gradients.trunk, &inputs, gradient);
        cells.backward(&gradient, from_policy.as_ref(), weights, gradients);
    }
}
