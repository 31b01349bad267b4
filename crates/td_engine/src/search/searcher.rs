//! A whole search: its memory, its limits and its result.

use super::candidate::{Candidate, is_easy_move, rank_candidates};
use super::concurrency::Mode;
use super::graph::{Chunks, Edge, Graph, Node, NodeId};
use super::limits::Limits;
use super::settings::Settings;
use super::solver::{MAX_SOLVER_PLIES, solve_endgame};
use super::worker::{MAX_VISITS, Traversal, Worker};
use crate::eval::evaluator::Evaluator;
use crate::eval::value::PolicyContext;
use crate::game::position::Position;
use crate::thread_pool::SpinningThreadPool;
use std::collections::TryReserveError;

pub const DEFAULT_MEMORY_MB: usize = 160;
/// Simulations between two checks of the limits: about 0.15 ms. The stride affects the result, so
/// only an unoptimized build with a time limit checks more often.
pub(super) const STRIDE: u64 = 64;
const UNOPTIMIZED_STRIDE: u64 = 16;
/// The fraction of the time after which the endgame solver takes over.
const SOLVER_START: f32 = 0.3;
/// The fraction of the time before which the search does not stop early.
const EARLY_STOP_START: f32 = 0.125;
/// The fraction of the time after which pruning could overrun the limit.
const PRUNING_DEADLINE: f32 = 0.95;
/// A larger graph is cleared, because pruning it would take too much of the time limit.
const MAX_REUSED_NODES_PER_MICROSECOND: u128 = 10;

/// Searches positions, one at a time, within a memory limit.
///
/// ```
/// use td_engine::eval::{evaluator::Evaluator, weights_file};
/// use td_engine::game::generation::generate_field;
/// use td_engine::search::{limits::Limits, searcher::Searcher, settings::Settings};
/// use td_engine::simd::SimdBackend;
///
/// let network = weights_file::load(weights_file::SHIPPED).unwrap();
/// let evaluator = Evaluator::new(network.into(), SimdBackend::best());
/// let mut searcher = Searcher::try_new(evaluator, Settings::STANDARD, 0, 160).unwrap();
/// let position = generate_field(1);
/// let candidates = searcher.search(&position, &Limits::from_nodes(100), &mut || false);
/// assert!(position.can_afford(position.tile(candidates[0].cell)));
/// assert_eq!(searcher.get_simulation_count(), 100);
/// ```
pub struct Searcher {
    /// Seeds the noise on the root's priors.
    pub seed: u64,
    pub(super) settings: Settings,
    pub(super) graph: Graph,
    /// At least one per thread. The first runs on the calling thread.
    pub(super) workers: Vec<Worker>,
    pub(super) thread_count: usize,
    pub(super) root: NodeId,
    pub(super) simulation_count: u64,
    /// The result of the last search's position with best play, if that search proved it.
    pub(super) root_result: Option<i32>,
    // Not exported.
    pub(super) thread_pool: SpinningThreadPool,
}

impl Searcher {
    /// Allocates under 2 MB. The graph grows to `memory_mb` as searches need it, or to as much as
    /// the system provides.
    pub fn try_new(
        evaluator: Evaluator,
        settings: Settings,
        seed: u64,
        memory_mb: usize,
    ) -> Result<Self, TryReserveError> {
        Ok(Self {
            seed,
            settings,
            graph: Graph::try_new(memory_mb << 20)?,
            workers: vec![Worker::try_new(evaluator)?],
            thread_count: 1,
            root: NodeId::NONE,
            simulation_count: 0,
            root_result: None,
            // Not exported.
            thread_pool: SpinningThreadPool::new(0),
        })
    }

    /// Returns the moves that were visited, best first, or none if the game is over.
    /// `is_interrupted` is polled on the calling thread, about every 0.15 ms.
    pub fn search(
        &mut self,
        position: &Position,
        limits: &Limits,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Vec<Candidate> {
        if position.is_over() {
            return Vec::new();
        }
        self.start_search(position, limits);
        self.run_search(position, limits, is_interrupted);
        self.finish_search(position, limits)
    }

    /// Returns the number of simulations of the last search.
    pub fn get_simulation_count(&self) -> u64 {
        self.simulation_count
    }

    pub(super) fn start_search(&mut self, position: &Position, limits: &Limits) {
        // Not exported.
        self.set_mode(Mode::Sequential);
        let (value, context) = self.workers[0].evaluator.evaluate_value(position);
        self.add_root(limits, value, context);
        self.expand_root(position, limits);
    }

    fn estimate_graph_size(&self, limits: &Limits) -> usize {
        2 * (limits.estimate_max_simulations(self.thread_count) + STRIDE as usize)
    }

    pub(super) fn add_root(&mut self, limits: &Limits, value: f32, context: PolicyContext) {
        let (expected_nodes, graph) = (self.estimate_graph_size(limits), &mut self.graph);
        let is_too_small = graph.get_table_size(expected_nodes) > graph.reserved_size;
        let is_too_large = graph.is_full()
            || limits.time.is_some_and(|time| {
                graph.get_usage() as u128 > MAX_REUSED_NODES_PER_MICROSECOND * time.as_micros()
            });
        if !limits.reuse || is_too_small || is_too_large {
            graph.clear(expected_nodes);
            self.workers.iter_mut().for_each(|worker| worker.history.clear());
            self.set_root(NodeId::NONE);
        }
        let chunks = &mut self.workers[0].chunks;
        self.graph.reserve_node(chunks);
        self.root = self.graph.add_node(chunks, 0, Node::new_leaf(value, false), context);
        (self.simulation_count, self.root_result) = (0, None);
    }

    pub(super) fn expand_root(&mut self, position: &Position, limits: &Limits) {
        let (root, seed, expected_nodes) = (self.root, self.seed, self.estimate_graph_size(limits));
        self.start_traversal().expand_root(root, position, seed);
        let graph = &mut self.graph;
        let table_size = graph.get_table_size(expected_nodes);
        // Reused memory is faster than new pages, and stays in the cache.
        let is_half_full = 2 * graph.get_usage() > graph.get_capacity().min(expected_nodes);
        if limits.reuse && (is_half_full || table_size != graph.table.len()) {
            let root = graph.keep_reachable(root, table_size);
            self.set_root(root);
        }
    }

    /// Call this after clearing or pruning the graph, which invalidates the workers' chunks.
    fn set_root(&mut self, root: NodeId) {
        self.root = root;
        self.workers.iter_mut().for_each(|worker| worker.chunks = Chunks::default());
    }

    pub(super) fn start_traversal(&mut self) -> Traversal<'_> {
        Traversal::new(&self.graph, &self.settings, &mut self.workers[0])
    }

    /// Runs simulations, at least one stride, until a limit is reached.
    pub(super) fn run_search(
        &mut self,
        position: &Position,
        limits: &Limits,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) {
        let is_slow = cfg!(debug_assertions) && limits.time.is_some();
        loop {
            self.run_stride(position, limits, if is_slow { UNOPTIMIZED_STRIDE } else { STRIDE });
            if self.prune_or_stop(position, limits) || is_interrupted() {
                return;
            }
            // Not exported.
            if self.thread_count > 1
                && (self.run_threads(position, limits, is_interrupted)
                    || self.prune_or_stop(position, limits))
            {
                return;
            }
        }
    }

    pub(super) fn run_stride(&mut self, position: &Position, limits: &Limits, stride: u64) {
        let (root, stride) =
            (self.root, limits.get_remaining_nodes(self.simulation_count).clamp(1, stride));
        self.simulation_count += self.start_traversal().run_simulations(root, position, stride);
    }

    /// Prunes the graph if it is full and there is time. Returns whether the search must stop.
    pub(super) fn prune_or_stop(&mut self, position: &Position, limits: &Limits) -> bool {
        if self.graph.is_full() && !limits.has_elapsed(PRUNING_DEADLINE) {
            let root = self.graph.keep_most_visited(self.root);
            self.set_root(root);
        }
        limits.get_remaining_nodes(self.simulation_count) == 0
            || should_stop(&self.graph, self.root, position, limits)
    }

    /// Ranks the root's moves, then solves the endgame.
    pub(super) fn finish_search(&mut self, position: &Position, limits: &Limits) -> Vec<Candidate> {
        let mut candidates = rank_candidates(&self.graph, self.root, position, &self.settings);
        let is_solved = solve_endgame(position, limits, &mut candidates);
        // Without the solver, only a win proves that no untried move is better.
        self.root_result = candidates[0].proven.filter(|&result| is_solved || result == 1);
        candidates
    }
}

/// Whether simulations must stop for a reason other than the node limit.
pub(super) fn should_stop(
    graph: &Graph,
    root: NodeId,
    position: &Position,
    limits: &Limits,
) -> bool {
    let node = graph.get_node(root);
    node.is_solved
        || node.visits > MAX_VISITS
        || graph.is_full()
        || limits.has_elapsed(if position.plies_left() > MAX_SOLVER_PLIES {
            1.0
        } else {
            SOLVER_START
        })
        || limits.early_stop
            && limits.has_elapsed(EARLY_STOP_START)
            && is_easy_move(graph, root, position)
}

// Not exported.
impl Searcher {
    pub fn get_settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    pub fn get_evaluator(&mut self) -> &mut Evaluator {
        &mut self.workers[0].evaluator
    }

    /// Returns the value of the last search's position for the side to move: the result if it is
    /// proven, otherwise the root's value.
    pub fn get_root_value(&self) -> f32 {
        self.root_result.map_or(self.graph.get_node(self.root).value, |result| result as f32)
    }

    /// Returns the edges of `node`, which must be from the last search.
    pub fn get_edges(&self, node: NodeId) -> Vec<Edge> {
        assert!((node.0 as usize) < self.graph.node_allocator.get_count(), "stale node id");
        self.graph.get_edges(node)
    }

    /// Switches between the network and an external evaluator. The next search clears the graph.
    pub(super) fn set_mode(&mut self, mode: Mode) {
        if std::mem::replace(&mut self.graph.mode, mode) != mode {
            self.graph.reserved_size = 0;
        }
    }
}
