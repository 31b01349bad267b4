//! What `Mode::Deferred` adds to a worker and the graph: a queue of leaves and backups that await
//! an external evaluator, and that evaluator's stored policies.

use super::backup::Backup;
use super::endgame::get_exact_value;
use super::graph::{Chunks, Graph, Node, NodeId, QuantizedPolicy};
use crate::eval::policy::{BONUS_SCALE, Bonuses};
use crate::eval::top_moves::{LOGIT_SCALE, ScoredMove};
use crate::eval::value::PolicyContext;
use crate::game::position::Position;
use crate::game::tile::{CELLS, Tile};
use crate::math::{ln, round_to_i16};
use std::array::from_fn;

/// A stored policy has this many steps per logit. 255 steps span probabilities down to 1e-7.
const STEPS_PER_LOGIT: i32 = 16;

#[derive(Default)]
pub struct DeferredQueue {
    /// The key of each visit's leaf. Two visits can reach the same one.
    pub leaf_keys: Vec<u64>,
    /// The distinct leaves are appended to this. During a traversal it is the batch's own list.
    pub positions: Vec<Position>,
    /// In the order of the traversal, so a child's backups come before its parent's.
    pub backups: Vec<Backup>,
}

impl DeferredQueue {
    /// Queues `position`, which is not in `graph`, and returns `NodeId::NONE`. A position with an
    /// exact value is added to `graph` instead.
    pub fn add_leaf(&mut self, graph: &Graph, chunks: &mut Chunks, position: &Position) -> NodeId {
        let key = position.key();
        if let Some(value) = get_exact_value(position) {
            let leaf = Node::new_leaf(value, true);
            return graph.insert_node(graph.add_node(chunks, key, leaf, PolicyContext::NONE));
        }
        if !self.leaf_keys.contains(&key) {
            self.positions.push(position.clone());
        }
        self.leaf_keys.push(key);
        NodeId::NONE
    }

    /// Queues `backup`, with one visit for each leaf queued after `earlier_leaf_count`. Returns
    /// that number of visits.
    pub fn add_backup(&mut self, graph: &Graph, backup: Backup, earlier_leaf_count: usize) -> u32 {
        let visits = (self.leaf_keys.len() - earlier_leaf_count) as u8;
        graph.update_node(backup.parent, |_, edges| {
            edges[backup.edge_index].bonus_or_pending += visits
        });
        self.backups.push(Backup { visits: visits.into(), ..backup });
        visits.into()
    }
}

fn quantize_policy(policy: &[f32; CELLS]) -> QuantizedPolicy {
    from_fn(|cell| {
        let logit = ln(if policy[cell] > 1e-9 { policy[cell] } else { 1e-9 });
        round_to_i16(255.0 + logit * STEPS_PER_LOGIT as f32).clamp(0, 255) as u8
    })
}

impl Graph {
    pub fn store_policy(&mut self, id: NodeId, policy: &[f32; CELLS]) {
        self.policies.0[id.0 as usize].get_mut().write(quantize_policy(policy));
    }

    /// Returns the stored policy of `id` plus `bonuses`, for `Evaluator::select_moves`.
    pub fn get_stored_logits(
        &self,
        id: NodeId,
        position: &Position,
        bonuses: &Bonuses,
    ) -> [i32; CELLS] {
        // SAFETY: in `Mode::Deferred`, every node that can be expanded has a stored policy.
        let policy = unsafe { &*self.policies.get_pointer(id.0 as usize, 1) };
        let mut is_legal = [false; CELLS];
        for tile in Tile::ON_FIELD.into_iter().filter(|&tile| position.can_afford(tile)) {
            for (is_legal, &cell_tile) in is_legal.iter_mut().zip(position.tiles()) {
                *is_legal |= cell_tile == tile;
            }
        }
        from_fn(|cell| {
            let logit = i32::from(policy[cell]) * (LOGIT_SCALE / STEPS_PER_LOGIT)
                + i32::from(bonuses[cell]) * (LOGIT_SCALE / BONUS_SCALE);
            if is_legal[cell] { ScoredMove::new(logit, cell).0 } else { ScoredMove::ILLEGAL }
        })
    }
}
