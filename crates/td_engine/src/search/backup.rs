//! How a child's value updates its parent.

use super::endgame::get_result;
use super::graph::{Edge, Node, NodeId};
use super::history::HistoryRows;

/// Shrinkage against maximization bias: an edge's advantage is scaled by
/// `visits / (visits + SHRINKAGE_VISITS)`.
const SHRINKAGE_VISITS: f32 = 3.0;

/// The visits that one selection gave to an edge.
#[derive(Clone, Copy)]
pub struct Backup {
    pub parent: NodeId,
    pub edge_index: usize,
    pub child: NodeId,
    pub visits: u32,
    pub rows: Option<HistoryRows>,
}

impl Node {
    /// Adds `visits` to `edge`, and gives all of its visits the current value of `child`.
    #[inline(always)]
    pub fn add_visits(&mut self, edge: &mut Edge, child: &Node, visits: u32, own_weight: f32) {
        let value = -child.value;
        self.value_sum += value * visits as f32 + (value - edge.value) * edge.visits as f32;
        self.visits += visits;
        (edge.value, edge.visits) = (value, edge.visits + visits);
        if !self.is_solved {
            self.is_solved = child.is_solved && get_result(value) == 1;
            let weight = self.visits as f32 + (own_weight - 1.0);
            self.value = if self.is_solved { value } else { self.value_sum / weight };
        }
    }

    /// After `add_visits`, moves the mean by `weight` of the distance to the best edge. The mean
    /// alone lags behind a good move that was found late.
    #[inline(always)]
    pub fn blend_with_max(&mut self, edges: &[Edge], weight: f32) {
        if weight > 0.0 && !self.is_solved {
            let mean = self.value;
            let advantages = edges[..self.tried_count as usize].iter().map(|edge| {
                (edge.value - mean) * edge.visits as f32 / (edge.visits as f32 + SHRINKAGE_VISITS)
            });
            self.value += weight * advantages.fold(-2.0, |a, b| if b > a { b } else { a });
        }
    }
}
