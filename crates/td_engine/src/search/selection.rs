//! The PUCT rule, which selects the edge to visit.

use super::concurrency::Mode;
use super::graph::{Edge, Graph, Node, NodeId, PREDICTION_SCALE, PRIOR_SCALE};
use super::settings::Settings;
use crate::eval::policy::RecentMoves;
use crate::game::tile::{CELLS, Cell};

/// Exploration decreases no further beyond this depth, or this advantage over the root's value.
const MAX_DECAY_DEPTH: f32 = 12.0;
const MAX_ADVANTAGE: f32 = 0.25;
/// The most visits that one thread is assumed to be making below an edge.
// Not exported.
const MAX_VISITS_PER_THREAD: f32 = 32.0;

/// What a node's search depends on in the path from the root.
#[derive(Clone, Copy)]
pub struct SearchPath {
    pub recent: RecentMoves,
    /// In plies, up to `MAX_DECAY_DEPTH`.
    pub depth: f32,
    /// For the node's side to move.
    pub root_value: f32,
}

impl SearchPath {
    pub fn append_move(self, cell: Cell) -> Self {
        let depth = MAX_DECAY_DEPTH.min(self.depth + 1.0);
        Self { recent: self.recent.then(cell), depth, root_value: -self.root_value }
    }

    /// Returns the number of visits that `edge` gets for one selection.
    pub fn get_batch_size(self, edge: &Edge, settings: &Settings) -> u32 {
        let fraction = if self.depth == 0.0 { settings.root_batch } else { settings.batch };
        (edge.visits as f32 * fraction) as u32 + 1
    }
}

/// Values are compressed near -1 and 1, so exploration and first-play urgency shrink there too.
fn get_value_scale(node: &Node, settings: &Settings) -> f32 {
    (1.0 - node.value * node.value).max(settings.cpuct_floor)
}

/// Returns the weight of the prior against the value.
fn get_cpuct(node: &Node, path: SearchPath, settings: &Settings) -> f32 {
    let cpuct = settings.cpuct + settings.cpuct_growth * node.visits.ilog2() as f32;
    if path.depth == 0.0 {
        return cpuct * settings.root_cpuct;
    }
    // As at an alpha-beta cutoff, a line that is refuted already needs no better refutation.
    let advantage = (node.value - path.root_value).clamp(-MAX_ADVANTAGE, MAX_ADVANTAGE);
    cpuct * ((1.0 - settings.cpuct_lead * advantage) / (1.0 + settings.cpuct_decay * path.depth))
}

/// Returns the first-play urgency: the value that an untried edge is assumed to have.
fn get_fpu(node: &Node, tried_prior: u32, settings: &Settings) -> f32 {
    let reduction = settings.fpu + settings.fpu_growth * tried_prior as f32 / PRIOR_SCALE;
    let prediction = node.prediction as f32 * PREDICTION_SCALE.recip();
    node.value - reduction * get_value_scale(node, settings)
        + settings.fpu_own * (prediction - node.value)
}

/// Returns the PUCT score of `edge` with its pending visits counted as virtual losses. An edge
/// whose first visit is pending cannot be selected.
// Not exported.
fn get_virtual_score(edge: &Edge, exploration: f32, loss: f32, batch_size: f32) -> f32 {
    if edge.visits == 0 {
        return f32::MIN;
    }
    let virtual_visits = f32::from(edge.bonus_or_pending) * batch_size;
    let visits = edge.visits as f32 + virtual_visits;
    edge.value - loss * virtual_visits / visits + exploration * edge.prior as f32 / (1.0 + visits)
}

impl Graph {
    /// Returns the index of the edge of `id` with the best PUCT score, and a copy of the edge.
    /// Returns `None` if the first visit of every edge is pending.
    #[inline(always)]
    pub fn select_edge(
        &self,
        id: NodeId,
        path: SearchPath,
        settings: &Settings,
    ) -> Option<(usize, Edge)> {
        self.update_node(id, |node, edges| {
            let exploration = get_cpuct(node, path, settings)
                * get_value_scale(node, settings)
                * (node.visits as f32).sqrt()
                / PRIOR_SCALE;
            let (tried, untried) = edges.split_at_mut(node.tried_count as usize);
            let (mut best, mut best_score, mut tried_prior) = (CELLS, f32::MIN, 0);
            for (index, edge) in tried.iter().enumerate() {
                tried_prior += edge.prior as u32;
                let score = edge.value + exploration * edge.prior as f32 / (1 + edge.visits) as f32;
                // Not exported.
                let score = match edge.bonus_or_pending {
                    0 => score,
                    _ => {
                        let loss = settings.virtual_loss * get_value_scale(node, settings);
                        let batch_size = self.estimate_batch_size(edge, path, settings);
                        get_virtual_score(edge, exploration, loss, batch_size)
                    }
                };
                (best, best_score) =
                    if score > best_score { (index, score) } else { (best, best_score) };
            }
            if let Some(edge) = untried.first_mut() {
                let fpu = get_fpu(node, tried_prior, settings);
                if fpu + exploration * edge.prior as f32 > best_score {
                    (best, edge.bonus_or_pending) = (tried.len(), 0);
                    node.tried_count += 1;
                }
            }
            let edge = edges.get_mut(best)?;
            // Not exported.
            edge.bonus_or_pending += u8::from(self.mode == Mode::Threads);
            Some((best, *edge))
        })
    }

    /// Returns the number of visits that one unit of `edge`'s pending count stands for.
    // Not exported.
    fn estimate_batch_size(&self, edge: &Edge, path: SearchPath, settings: &Settings) -> f32 {
        match self.mode {
            Mode::Threads => {
                (path.get_batch_size(edge, settings) as f32).min(MAX_VISITS_PER_THREAD)
            }
            _ => 1.0,
        }
    }
}
