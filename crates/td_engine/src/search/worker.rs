//! The simulations of one worker: select, expand, evaluate, back up.

use super::backup::Backup;
use super::concurrency::Mode;
use super::deferred::DeferredQueue;
use super::endgame::get_exact_value;
use super::graph::{Chunks, Edge, Graph, Node, NodeId, PRIOR_SCALE};
use super::history::{History, HistoryRows};
use super::selection::SearchPath;
use super::settings::{MAX_MOVES, Settings};
use crate::eval::evaluator::Evaluator;
use crate::eval::policy::{BONUS_SCALE, Bonuses, PolicyInputs, RecentMoves};
use crate::eval::top_moves::ScoredMove;
use crate::eval::value::PolicyContext;
use crate::game::position::Position;
use crate::game::tile::Cell;
use crate::math::exp;
use std::collections::TryReserveError;

/// Where many paths meet, many backups can pass without a simulation. This bounds them.
const MAX_STEPS_PER_SIMULATION: u64 = 16;
/// Visit counts have 32 bits.
pub const MAX_VISITS: u32 = 1 << 30;
/// From this many visits on, a node refreshes its priors whenever its visits double.
const MIN_REFRESH_VISITS: u32 = 4;
/// The history bonus of an eighth of a logit, which is the unit that an edge stores.
const BONUS_UNIT: i16 = BONUS_SCALE as i16 / 8;

/// The state of one thread. The alignment prevents false sharing.
#[repr(align(128))]
pub struct Worker {
    pub evaluator: Evaluator,
    pub history: History,
    pub chunks: Chunks,
    // Not exported.
    pub deferred: DeferredQueue,
}

impl Worker {
    pub fn try_new(evaluator: Evaluator) -> Result<Self, TryReserveError> {
        Ok(Self {
            evaluator,
            history: History::try_new()?,
            chunks: Chunks::default(),
            // Not exported.
            deferred: DeferredQueue::default(),
        })
    }
}

/// A worker's access to the graph for a bounded number of simulations.
pub struct Traversal<'a> {
    pub graph: &'a Graph,
    pub settings: &'a Settings,
    pub worker: &'a mut Worker,
    simulations_left: u64,
    steps_left: u64,
}

impl<'a> Traversal<'a> {
    pub fn new(graph: &'a Graph, settings: &'a Settings, worker: &'a mut Worker) -> Self {
        Self { graph, settings, worker, simulations_left: 0, steps_left: 0 }
    }

    /// Runs up to `max_simulations` from `root`, which must be at least 1, in a time that this
    /// number bounds. Returns how many it ran.
    pub fn run_simulations(
        &mut self,
        root: NodeId,
        position: &Position,
        max_simulations: u64,
    ) -> u64 {
        self.simulations_left = max_simulations;
        self.steps_left = MAX_STEPS_PER_SIMULATION * max_simulations;
        let mut node = self.graph.get_node(root);
        let path = SearchPath { recent: RecentMoves::NONE, depth: 0.0, root_value: node.value };
        self.visit_node(root, &mut node, position, path, u32::MAX);
        max_simulations - self.simulations_left
    }

    /// Adds `quota` visits to the node `id`, or fewer if the traversal ends. An edge gets them in
    /// batches, so that consecutive leaves are similar and the network has little to update.
    /// `node` is a copy of the node, which is kept up to date. Returns `None` if the graph has no
    /// room or no edge can be selected.
    fn visit_node(
        &mut self,
        id: NodeId,
        node: &mut Node,
        position: &Position,
        path: SearchPath,
        mut quota: u32,
    ) -> Option<()> {
        let history = &mut self.worker.history;
        let rows = (self.settings.history > 0.0).then(|| history.find_rows(position, path.recent));
        let Node { edge_count, visits, .. } = *node;
        // The root's quota overflows, so its priors are never refreshed.
        let will_double = visits.checked_add(quota).is_some_and(|end| end.ilog2() > visits.ilog2());
        if edge_count == 0 {
            self.expand_node(id, position, path.recent, rows)?;
        } else if let Some(rows) = rows.filter(|_| will_double && visits >= MIN_REFRESH_VISITS) {
            self.refresh_priors(id, rows);
        }
        while quota > 0 && self.simulations_left > 0 && self.steps_left > 0 {
            self.graph.reserve_node(&mut self.worker.chunks)?;
            let (edge_index, edge) = self.graph.select_edge(id, path, self.settings)?;
            // Not exported.
            let earlier_leaf_count = self.worker.deferred.leaf_keys.len();
            let (child, child_node, visits) = self.visit_edge(edge, position, path, quota);
            let backup = Backup { parent: id, edge_index, child, visits, rows };
            self.steps_left = self.steps_left.saturating_sub(1);
            // Not exported.
            if self.worker.deferred.leaf_keys.len() > earlier_leaf_count {
                let visits =
                    self.worker.deferred.add_backup(self.graph, backup, earlier_leaf_count);
                quota = quota.saturating_sub(visits);
                continue;
            }
            *node = self.back_up(backup, &child_node);
            quota = if node.is_solved || node.visits > MAX_VISITS { 0 } else { quota - visits };
        }
        Some(())
    }

    /// Gives `edge` one batch of at most `quota` visits. Returns the child's id, a copy of it,
    /// and the number of visits made.
    #[inline(always)]
    fn visit_edge(
        &mut self,
        edge: Edge,
        position: &Position,
        path: SearchPath,
        quota: u32,
    ) -> (NodeId, Node, u32) {
        // Making the move hides the latency of fetching the child, though some visits do not use it.
        self.graph.prefetch_node(edge.child);
        let next = position.with_move(edge.cell);
        if edge.child == NodeId::NONE {
            let (id, leaf) = self.find_or_add_leaf(&next);
            return (id, leaf, 1);
        }
        let mut child = self.graph.get_node(edge.child);
        self.graph.prefetch_moves(edge.child, &child);
        if child.is_solved {
            self.simulations_left -= 1;
            return (edge.child, child, 1);
        }
        let batch_size = path.get_batch_size(&edge, self.settings).min(quota);
        // Visits that the child received through other parents are not repeated.
        let missing_visits = (edge.visits + batch_size).saturating_sub(child.visits);
        if missing_visits > 0 {
            let path = path.append_move(edge.cell);
            if self.visit_node(edge.child, &mut child, &next, path, missing_visits).is_none() {
                self.steps_left = 0;
            }
        }
        (edge.child, child, batch_size.min(child.visits.saturating_sub(edge.visits)))
    }

    /// Updates the parent and the history. Returns a copy of the parent.
    #[inline(always)]
    pub fn back_up(&mut self, backup: Backup, child: &Node) -> Node {
        let (graph, settings, visits) = (self.graph, self.settings, backup.visits);
        let (node, edge) = graph.update_node(backup.parent, |node, edges| {
            let edge = &mut edges[backup.edge_index];
            // A concurrent backup may have counted the same visits of the child.
            // Not exported.
            let visits = match graph.mode == Mode::Sequential || child.is_solved {
                true => visits,
                false => visits.min(child.visits.saturating_sub(edge.visits)),
            };
            // Not exported.
            edge.bonus_or_pending -= u8::from(graph.mode == Mode::Threads);
            edge.child = backup.child;
            node.add_visits(edge, child, visits, settings.own_weight);
            node.blend_with_max(edges, settings.lean);
            (*node, edges[backup.edge_index])
        });
        if let Some(rows) = backup.rows {
            let advantage = edge.value - node.value;
            self.worker.history.record_move(rows, edge.cell, advantage, edge.visits, settings);
        }
        node
    }

    /// Returns at most `width` legal moves of the node `id`, likeliest first, none more than
    /// `window` logits below the first.
    pub fn generate_moves(
        &mut self,
        id: NodeId,
        position: &Position,
        inputs: PolicyInputs,
        width: usize,
        window: f32,
    ) -> &[ScoredMove] {
        // Not exported.
        if self.graph.mode == Mode::Deferred {
            let logits = self.graph.get_stored_logits(id, position, inputs.bonuses);
            return self.worker.evaluator.select_moves(&logits, width, window);
        }
        self.worker.evaluator.evaluate_policy(
            position,
            self.graph.get_context(id),
            inputs,
            width,
            window,
        )
    }

    fn expand_node(
        &mut self,
        id: NodeId,
        position: &Position,
        recent: RecentMoves,
        rows: Option<HistoryRows>,
    ) -> Option<()> {
        let Settings { width, window, policy_temperature, .. } = *self.settings;
        let bonuses = match rows {
            Some(rows) => &self.worker.history.sum_bonuses(rows),
            None => PolicyInputs::NONE.bonuses,
        };
        let scored_moves =
            self.generate_moves(id, position, PolicyInputs { recent, bonuses }, width, window);
        let mut moves = [(Cell(0), 0.0); MAX_MOVES];
        for (weighted_move, scored_move) in moves.iter_mut().zip(scored_moves) {
            let logit = scored_move.logit() - scored_moves[0].logit();
            *weighted_move = (scored_move.cell(), exp(logit * policy_temperature.recip()));
        }
        let move_count = scored_moves.len();
        self.add_moves(id, &moves[..move_count], bonuses)
    }

    /// Gives the node `id` an edge for each of `moves`, in order, with priors in proportion to
    /// their weights. `bonuses` are the history bonuses that the weights include.
    #[inline(always)]
    pub fn add_moves(
        &mut self,
        id: NodeId,
        moves: &[(Cell, f32)],
        bonuses: &Bonuses,
    ) -> Option<()> {
        let scale = PRIOR_SCALE / moves.iter().map(|(_, weight)| weight).sum::<f32>();
        let edges = moves.iter().map(|&(cell, weight)| Edge {
            child: NodeId::NONE,
            visits: 0,
            value: 0.0,
            prior: (weight * scale) as u16,
            cell,
            bonus_or_pending: (bonuses[cell.index()] / BONUS_UNIT) as u8,
        });
        self.graph.add_edges(&mut self.worker.chunks, id, edges, self.settings.own_weight)
    }

    /// Updates the priors of the untried edges with the current history, and sorts them again.
    fn refresh_priors(&self, id: NodeId, rows: HistoryRows) {
        let logit_per_unit = 0.125 / self.settings.policy_temperature;
        self.graph.update_node(id, |node, edges| {
            let untried = &mut edges[node.tried_count as usize..];
            for edge in untried.iter_mut() {
                let bonus = self.worker.history.get_bonus(rows, edge.cell) / BONUS_UNIT;
                let change = bonus - edge.bonus_or_pending as i8 as i16;
                edge.prior = (edge.prior as f32 * exp(logit_per_unit * change as f32)) as u16;
                edge.bonus_or_pending = bonus as u8;
            }
            untried.sort_by_key(|edge| !edge.prior);
        });
    }

    /// Returns the id and a copy of the node of `position`: a transposition, or a new leaf. The id
    /// is `NodeId::NONE` if the leaf is queued for an external evaluator.
    fn find_or_add_leaf(&mut self, position: &Position) -> (NodeId, Node) {
        let (graph, key) = (self.graph, position.key());
        graph.prefetch_insertion(key, &self.worker.chunks);
        // Not exported.
        if graph.mode == Mode::Deferred {
            let mut id = graph.find_node(key);
            if id == NodeId::NONE {
                self.simulations_left -= 1;
                id = self.worker.deferred.add_leaf(graph, &mut self.worker.chunks, position);
            }
            return (id, graph.get_node(id));
        }
        // This hides the latency of the table. A transposition's tiles are usually cached.
        self.worker.evaluator.compute_pooled_features(position);
        let transposition = graph.find_node(key);
        if transposition != NodeId::NONE {
            return (transposition, graph.get_node(transposition));
        }
        self.simulations_left -= 1;
        let exact_value = get_exact_value(position);
        let (value, context) = match exact_value {
            Some(value) => (value, PolicyContext::NONE),
            None => self.worker.evaluator.evaluate_value(position),
        };
        let leaf = Node::new_leaf(value, exact_value.is_some());
        (graph.insert_node(graph.add_node(&mut self.worker.chunks, key, leaf, context)), leaf)
    }
}
