//! The policy head: the differentiable counterpart of `eval::policy`.

use super::cells::{CellIndices, CellLayer, PolicyGradients, get_sides};
use super::floats::*;
use super::tables::Rows;
use crate::eval::patterns::{ARM_POLICY_ROWS, get_patterns};
use crate::eval::policy::ATTENTION_OFFSET;
use crate::eval::shape::*;
use crate::game::arms::stars;
use crate::game::tile::CELLS;
use crate::math::exp;
use crate::train::sample::Sample;

/// An L1 penalty on attention, which keeps the attended cells few and so inference fast.
const ATTENTION_PENALTY: f32 = 0.018;
/// A logit this far below the maximum has probability 0.
const LOGIT_CUTOFF: f32 = 20.0;

/// By cell, with a last element for `OFF_FIELD`.
type Logits = [f32; CELLS + 1];
type ArmTable = Rows<ARM_POLICY_COLUMNS>;

/// One attention head in one perspective.
struct AttentionHead {
    perspective: usize,
    head: usize,
    /// The index of each attended cell, and its excess over the threshold as a fraction of `total`.
    weights: Vec<(usize, f32)>,
    total: f32,
}

impl AttentionHead {
    #[inline(always)]
    fn new(layer: &CellLayer, perspective: usize, head: usize) -> Self {
        let channel = ATTENTION_CHANNELS[head];
        let threshold = max(layer.maxima[perspective][channel] - 1.0, 0.0);
        let excesses = layer.cells.iter().map(|cell| cell.0[perspective][channel] - threshold);
        let mut weights: Vec<_> = excesses.enumerate().filter(|entry| entry.1 > 0.0).collect();
        let sum: f32 = weights.iter().map(|entry| entry.1).sum();
        let total = ATTENTION_OFFSET as f32 / CELL_SCALE as f32 + sum;
        weights.iter_mut().for_each(|entry| entry.1 /= total);
        Self { perspective, head, weights, total }
    }

    /// Returns the indices of the arm gate and the centre gate in the dynamic weights.
    fn get_gate_indices(&self) -> [usize; 2] {
        [ARM_GATE, CENTRE_GATE].map(|offset| offset + 2 * self.perspective + self.head)
    }
}

pub struct PolicyPass<'a> {
    sample: &'a Sample,
    layer: &'a CellLayer,
    arm_table: &'a ArmTable,
    dynamic_weights: &'a [f32; POLICY_WEIGHTS],
    heads: [AttentionHead; 4],
}

impl<'a> PolicyPass<'a> {
    #[inline(always)]
    pub fn new(
        sample: &'a Sample,
        layer: &'a CellLayer,
        arm_table: &'a ArmTable,
        dynamic_weights: &'a [f32; POLICY_WEIGHTS],
    ) -> Self {
        let heads = std::array::from_fn(|k| AttentionHead::new(layer, k / 2, k % 2));
        Self { sample, layer, arm_table, dynamic_weights, heads }
    }

    /// Calls `visit` with the cell, table row and table column of each of a star's 24 arm tiles.
    #[inline(always)]
    fn visit_arm_cells(
        &self,
        head: &AttentionHead,
        centre: &CellIndices,
        mut visit: impl FnMut(usize, usize, usize),
    ) {
        let (patterns, side) = (get_patterns(), get_sides(&self.sample.position)[head.perspective]);
        for (arm, cells) in stars()[centre.cell.index()].arms.iter().enumerate() {
            let row = head.perspective * ARM_POLICY_ROWS
                + patterns.get_policy_row(side, centre.arm_codes[arm], centre.arm_codes[arm ^ 1]);
            (0..3).for_each(|k| visit(cells[k] as usize, row, 3 * head.head + k));
        }
    }

    /// Returns the logits, which are minus infinity for an illegal move.
    #[inline(always)]
    pub fn forward(&self) -> Logits {
        let (position, weights) = (&self.sample.position, self.dynamic_weights);
        let mut logits = [f32::NEG_INFINITY; CELLS + 1];
        for (cell, indices) in self.layer.cells.iter().zip(&self.layer.indices) {
            if position.can_afford(position.tile(indices.cell)) {
                logits[indices.cell.index()] = compute_dot_product(cell.0.as_flattened(), weights)
                    + weights[TILE_BIAS + indices.centres[0] as usize];
            }
        }
        for head in &self.heads {
            let [arm_gate, centre_gate] = head.get_gate_indices().map(|gate| weights[gate]);
            for &(index, attention) in &head.weights {
                let centre = &self.layer.indices[index];
                logits[centre.cell.index()] += attention * centre_gate;
                self.visit_arm_cells(head, centre, |cell, row, column| {
                    logits[cell] += attention * arm_gate * self.arm_table[row].0[column];
                });
            }
        }
        self.sample.recent.visit_cells(|cell, bias| logits[cell] += weights[bias]);
        logits
    }

    /// Returns the cross-entropy to the sample's policy, and its gradient times `loss_weight`.
    #[inline(always)]
    pub fn compute_loss(&self, logits: &Logits, loss_weight: f32) -> (f32, Logits) {
        let vectors = logits.as_chunks().0.iter();
        let maxima = vectors.fold([f32::MIN; 8], |maxima, &lanes| zip_lanes(maxima, lanes, max));
        let max_logit = maxima.into_iter().fold(f32::MIN, max);
        let (mut gradients, mut total) = ([0.0; CELLS + 1], 0.0);
        for (gradient, &logit) in gradients.iter_mut().zip(logits) {
            *gradient = if logit > max_logit - LOGIT_CUTOFF { exp(logit - max_logit) } else { 0.0 };
        }
        gradients.iter().for_each(|gradient| total += gradient);
        gradients.iter_mut().for_each(|gradient| *gradient *= loss_weight / total);
        let (mut loss, log_total) = (0.0, max_logit + f32::ln(total));
        for &(cell, probability) in &self.sample.policy {
            gradients[cell.index()] -= loss_weight * probability;
            loss += probability * (log_total - logits[cell.index()]);
        }
        (loss, gradients)
    }

    pub fn compute_attention_cost(&self) -> f32 {
        let offset = ATTENTION_OFFSET as f32 / CELL_SCALE as f32;
        ATTENTION_PENALTY * self.heads.iter().map(|head| head.total - offset).sum::<f32>()
    }

    /// Accumulates `arm_gradients`. Returns the gradients for the dynamic weights and the cells.
    #[inline(always)]
    pub fn backward(
        &self,
        logits: Logits,
        arm_gradients: &mut ArmTable,
    ) -> ([f32; POLICY_WEIGHTS], PolicyGradients) {
        let (mut weights, mut channels) = ([0.0; POLICY_WEIGHTS], [0.0; 2 * CHANNELS]);
        for (cell, indices) in self.layer.cells.iter().zip(&self.layer.indices) {
            let gradient = logits[indices.cell.index()];
            add_scaled_row(&mut channels, cell.0.as_flattened(), gradient);
            weights[TILE_BIAS + indices.centres[0] as usize] += gradient;
        }
        weights[..2 * CHANNELS].copy_from_slice(&channels);
        self.sample.recent.visit_cells(|cell, bias| weights[bias] += logits[cell]);
        let mut for_cells =
            PolicyGradients { dynamic_weights: *self.dynamic_weights, logits, attention: vec![] };
        for head in &self.heads {
            let attention = self.backward_stars(head, &logits, &mut weights, arm_gradients);
            self.backward_attention(head, &attention, &mut for_cells);
        }
        (weights, for_cells)
    }

    /// Accumulates the gradients of the gates and the arm table. Returns those of `head.weights`.
    #[inline(always)]
    fn backward_stars(
        &self,
        head: &AttentionHead,
        logits: &Logits,
        weight_gradients: &mut [f32],
        arm_gradients: &mut ArmTable,
    ) -> Vec<f32> {
        let ([arm_gate, centre_gate], weights) = (head.get_gate_indices(), self.dynamic_weights);
        let mut gradients = Vec::with_capacity(head.weights.len());
        for &(index, attention) in &head.weights {
            let (centre, gate) = (&self.layer.indices[index], attention * weights[arm_gate]);
            let (mut arm_sum, centre_sum) = (0.0, logits[centre.cell.index()]);
            self.visit_arm_cells(head, centre, |cell, row, column| {
                arm_sum += logits[cell] * self.arm_table[row].0[column];
                arm_gradients[row].0[column] += gate * logits[cell];
            });
            weight_gradients[arm_gate] += attention * arm_sum;
            weight_gradients[centre_gate] += attention * centre_sum;
            gradients.push(weights[arm_gate] * arm_sum + weights[centre_gate] * centre_sum);
        }
        gradients
    }

    /// The backward pass of `AttentionHead::new`. The threshold depends on the channel's maximum.
    #[inline(always)]
    fn backward_attention(
        &self,
        head: &AttentionHead,
        gradients: &[f32],
        for_cells: &mut PolicyGradients,
    ) {
        let (perspective, channel) = (head.perspective, ATTENTION_CHANNELS[head.head]);
        let entries = || head.weights.iter().zip(gradients);
        let mean: f32 = entries().map(|(entry, gradient)| entry.1 * gradient).sum();
        let mut threshold_gradient = 0.0;
        for (&(index, _), gradient) in entries() {
            let gradient = (gradient - mean) / head.total + ATTENTION_PENALTY;
            for_cells.attention.push((index, perspective, channel, gradient));
            threshold_gradient -= gradient;
        }
        if self.layer.maxima[perspective][channel] > 1.0 {
            let index = self.layer.argmax[perspective][channel] as usize;
            for_cells.attention.push((index, perspective, channel, threshold_gradient));
        }
    }
}
