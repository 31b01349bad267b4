//! Expansion of the root, which has more moves than other nodes and may reuse earlier searches.

use super::graph::NodeId;
use super::worker::{MAX_VISITS, Traversal};
use crate::eval::policy::PolicyInputs;
use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell};
use crate::math::{exp, ln};
use crate::rng::Rng;

impl Traversal<'_> {
    /// Moves to positions that earlier searches reached come first, with the visits made there.
    pub fn expand_root(&mut self, root: NodeId, position: &Position, seed: u64) {
        let (graph, own_weight) = (self.graph, self.settings.own_weight);
        let mut moves = self.generate_root_moves(root, position, seed);
        self.include_largest_harvest(position, &mut moves);
        let mut children = [NodeId::NONE; CELLS];
        for (cell, _) in &moves {
            children[cell.index()] = graph.find_node(position.with_move(*cell).key());
        }
        let is_new = |cell: Cell| children[cell.index()] == NodeId::NONE;
        moves.sort_by(|a, b| is_new(a.0).cmp(&is_new(b.0)).then(b.1.total_cmp(&a.1)));
        self.add_moves(root, &moves, PolicyInputs::NONE.bonuses).unwrap();
        for (index, (cell, _)) in moves.iter().take_while(|(cell, _)| !is_new(*cell)).enumerate() {
            let child = graph.get_node(children[cell.index()]);
            let visits = child.visits.min(MAX_VISITS / CELLS as u32 / 2);
            graph.update_node(root, |node, edges| {
                node.tried_count += 1;
                edges[index].child = children[cell.index()];
                node.add_visits(&mut edges[index], &child, visits, own_weight);
            });
        }
    }

    /// Returns moves and their weights, with Gumbel noise. The recent moves are not inputs of the
    /// policy, because the protocol does not give them.
    fn generate_root_moves(
        &mut self,
        root: NodeId,
        position: &Position,
        seed: u64,
    ) -> Vec<(Cell, f32)> {
        let (settings, mut rng) = (self.settings, Rng::new(seed ^ position.key()));
        let (width, window) = (settings.root_width, settings.root_window);
        let scored_moves = self.generate_moves(root, position, PolicyInputs::NONE, width, window);
        let mut moves = Vec::new();
        for scored_move in scored_moves {
            let gumbel = -ln(1e-4 - ln(rng.gen_unit()).min(0.0));
            let logit = (scored_move.logit() - scored_moves[0].logit())
                * settings.root_temperature.recip()
                * settings.policy_temperature.recip();
            moves.push((scored_move.cell(), exp(logit + settings.root_noise * gumbel)));
        }
        moves
    }

    /// Gives the most profitable harvest a weight of at least `harvest_prior`.
    fn include_largest_harvest(&self, position: &Position, moves: &mut Vec<(Cell, f32)>) {
        let is_harvest = |&cell: &Cell| position.effect(cell).flowers > 0;
        if let Some(harvest) = position.most_profitable_move().filter(is_harvest) {
            match moves.iter_mut().find(|(cell, _)| *cell == harvest) {
                Some((_, weight)) => *weight = weight.max(self.settings.harvest_prior),
                None => moves.push((harvest, self.settings.harvest_prior)),
            }
        }
    }
}
