//! The trunk and the value head.

use super::features::GlobalFeatures;
use super::layers::{activate, load_vector};
use super::network::Network;
use super::pooling::{AttentionMask, PooledFeatures};
use super::shape::*;
use crate::game::position::Position;
use crate::math::{exp, round_to_i16};
use crate::simd::Simd;

/// The activations that the policy head needs. It runs later, and for many leaves never.
#[derive(Clone, Copy)]
pub struct PolicyContext {
    pub units: [i16; BRANCH_UNITS],
    pub attention: [AttentionMask; 2],
}

impl PolicyContext {
    pub const NONE: Self = Self {
        units: [0; BRANCH_UNITS],
        attention: [AttentionMask { thresholds: [0; 2], rows: 0 }; 2],
    };
}

/// Returns the value for the mover, from -1 to 1.
#[inline(always)]
pub fn evaluate_value_head<S: Simd>(
    simd: S,
    network: &Network,
    pooled: &PooledFeatures,
    position: &Position,
) -> (f32, PolicyContext) {
    let trunk = evaluate_trunk(simd, network, pooled, position);
    let units = activate(network.branches.forward(simd, &trunk), [0; 2 * BRANCH_UNITS], 0);
    let sum: i32 = (0..BRANCH_UNITS).map(|k| units[k] as i32 * network.value[k] as i32).sum();
    let bias = network.value[BRANCH_UNITS] as i32 * DENSE_SCALE;
    let log_odds = (sum + bias) as f32 / (DENSE_SCALE * DENSE_SCALE) as f32;
    let context = PolicyContext { units: units.as_chunks().0[1], attention: pooled.attention };
    (2.0 / (1.0 + exp(-log_odds)) - 1.0, context)
}

#[inline(always)]
fn evaluate_trunk<S: Simd>(
    simd: S,
    network: &Network,
    pooled: &PooledFeatures,
    position: &Position,
) -> [i16; TRUNK_UNITS] {
    let sides = [position.side() as usize, position.side().other() as usize];
    let features = GlobalFeatures::new(position, sides.map(|side| pooled.channels[side][0]));
    let mut inputs = [0; TRUNK_INPUTS];
    for (inputs, side) in inputs.as_chunks_mut().0.iter_mut().zip(sides) {
        *inputs = pooled.channels[side];
    }
    for (input, scalar) in inputs[2 * POOLED_FEATURES..].iter_mut().zip(features.compute_scalars())
    {
        *input = round_to_i16(scalar * DENSE_SCALE as f32);
    }
    let rows = features.compute_buckets(sides.map(|side| pooled.overlaps[side]));
    // The dense layer runs before the bucket sum, because it needs nearly every register.
    let sums = network.trunk.forward(simd, &inputs);
    let mut bucket_sums = [simd.splat_pair([0; 2]); TRUNK_UNITS / 16];
    for row in rows {
        for (k, sum) in bucket_sums.iter_mut().enumerate() {
            *sum = simd.add(*sum, load_vector(simd, &network.buckets[row as usize].0, k));
        }
    }
    let mut units = [0; TRUNK_UNITS];
    for (lanes, sum) in units.as_chunks_mut().0.iter_mut().zip(bucket_sums) {
        *lanes = simd.store_i16(sum);
    }
    activate(sums, units, 0)
}
