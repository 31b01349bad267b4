//! The results of a search in the form that users see.

pub mod evaluation;
pub mod incremental;

use super::candidate::Candidate;
use super::endgame::{get_exact_value, get_result};
use super::graph::NodeId;
use super::limits::Limits;
use super::searcher::Searcher;
use crate::game::position::Position;
use crate::game::tile::Cell;
use evaluation::{Policy, evaluate_position};

pub struct MoveAnalysis {
    /// The move, followed by its principal variation.
    pub line: Vec<Cell>,
    /// For the side to move, from -1 to 1. If `proven`, the result: 1, 0 or -1.
    pub value: f32,
    pub win_chance: f32,
    /// The move's fraction of the root's edge visits, times the number of simulations. Edge visits
    /// include transposed and reused ones. 0 for a move that the search did not try.
    pub visits: u64,
    pub proven: bool,
    /// The policy's probability of the move, without the search's temperature and noise.
    pub prior: f32,
}

impl MoveAnalysis {
    fn new(candidate: &Candidate, line: Vec<Cell>, visits: u64, policy: &Policy) -> Self {
        Self {
            line: [vec![candidate.cell], line].concat(),
            value: candidate.proven.map_or(candidate.value, |result| result as f32),
            win_chance: candidate.get_win_chance(),
            visits,
            proven: candidate.proven.is_some(),
            prior: policy[candidate.cell.index()],
        }
    }
}

/// Returns the likeliest legal moves outside `candidates`: as many as make `top` moves in total.
pub(super) fn find_untried_moves(
    position: &Position,
    candidates: &[Candidate],
    policy: &Policy,
    top: usize,
) -> Vec<Cell> {
    if top <= candidates.len() {
        return Vec::new();
    }
    let is_untried = |cell: &Cell| candidates.iter().all(|candidate| candidate.cell != *cell);
    let mut cells: Vec<Cell> = position.affordable_cells().filter(is_untried).collect();
    cells.sort_by(|a, b| policy[b.index()].total_cmp(&policy[a.index()]));
    cells.truncate(top - candidates.len());
    cells
}

impl Searcher {
    /// Searches to the limits and returns the `top` moves, best first, or every legal move if there
    /// are fewer. Moves that the search did not try come last. The game must not be over.
    pub fn analyse(
        &mut self,
        position: &Position,
        limits: &Limits,
        top: usize,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Vec<MoveAnalysis> {
        let candidates =
            self.search(position, &Limits { early_stop: false, ..*limits }, is_interrupted);
        self.analyse_candidates(position, &candidates, top)
    }

    /// Evaluates the legal move `cell` by a search of the position after it.
    pub fn analyse_move(
        &mut self,
        position: &Position,
        cell: Cell,
        limits: &Limits,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> MoveAnalysis {
        let (_, policy) = evaluate_position(self.get_evaluator(), position);
        let limits = Limits { early_stop: false, ..*limits };
        let replies = self.search(&position.with_move(cell), &limits, is_interrupted);
        self.describe_replies(position, cell, &replies, &policy)
    }

    fn analyse_candidates(
        &mut self,
        position: &Position,
        candidates: &[Candidate],
        top: usize,
    ) -> Vec<MoveAnalysis> {
        let (_, policy) = evaluate_position(self.get_evaluator(), position);
        let mut analyses = self.describe_candidates(candidates, &policy, top);
        let untried = find_untried_moves(position, candidates, &policy, top);
        let root_result = self.root_result;
        let evaluate = |next: &Position| self.get_evaluator().evaluate_value(next).0;
        analyses.extend(describe_untried_moves(position, &untried, &policy, root_result, evaluate));
        analyses
    }

    pub(super) fn describe_candidates(
        &self,
        candidates: &[Candidate],
        policy: &Policy,
        top: usize,
    ) -> Vec<MoveAnalysis> {
        let describe_candidate = |(candidate, visits): (&Candidate, u64)| {
            MoveAnalysis::new(
                candidate,
                self.get_principal_variation(candidate.child),
                visits,
                policy,
            )
        };
        candidates
            .iter()
            .zip(self.get_scaled_visits(candidates))
            .take(top)
            .map(describe_candidate)
            .collect()
    }

    /// Returns `MoveAnalysis::visits` for each of `candidates`, the result of the last search.
    pub fn get_scaled_visits(&self, candidates: &[Candidate]) -> impl Iterator<Item = u64> {
        let edge_visits: f64 = candidates.iter().map(|candidate| f64::from(candidate.visits)).sum();
        let scale = self.simulation_count as f64 / edge_visits;
        candidates
            .iter()
            .map(move |candidate| ((f64::from(candidate.visits) * scale).round() as u64).max(1))
    }

    /// Describes the move `cell` by `replies`, the result of the last search.
    pub(super) fn describe_replies(
        &self,
        position: &Position,
        cell: Cell,
        replies: &[Candidate],
        policy: &Policy,
    ) -> MoveAnalysis {
        let mut candidate =
            Candidate { cell, visits: 1, value: 0.0, proven: None, child: NodeId::NONE };
        let Some(reply) = replies.first() else {
            candidate.proven = position.with_move(cell).final_result().map(|result| -result);
            return MoveAnalysis::new(&candidate, Vec::new(), 1, policy);
        };
        candidate.proven = self.root_result.map(|result| -result);
        candidate.value = -reply.value;
        let line = [vec![reply.cell], self.get_principal_variation(reply.child)].concat();
        MoveAnalysis::new(&candidate, line, self.get_simulation_count().max(1), policy)
    }

    /// Follows the most visited edges from `node`. The first of equal edges wins.
    fn get_principal_variation(&self, mut node: NodeId) -> Vec<Cell> {
        let mut line = Vec::new();
        loop {
            let visited = self.get_edges(node).into_iter().filter(|edge| edge.visits > 0);
            let Some(edge) = visited.rev().max_by_key(|edge| edge.visits) else { return line };
            line.push(edge.cell);
            node = edge.child;
        }
    }
}

/// Describes each move of `cells` by one evaluation of the position after it, best first.
/// `evaluate` is called in order, for each such position that has no exact value.
pub(super) fn describe_untried_moves(
    position: &Position,
    cells: &[Cell],
    policy: &Policy,
    root_result: Option<i32>,
    mut evaluate: impl FnMut(&Position) -> f32,
) -> Vec<MoveAnalysis> {
    let describe_move = |&cell: &Cell| {
        let next = position.with_move(cell);
        let exact = get_exact_value(&next);
        let value = -exact.unwrap_or_else(|| evaluate(&next));
        let proven = exact.map(|_| get_result(value)).or(root_result.filter(|&result| result < 0));
        let candidate = Candidate { cell, visits: 0, value, proven, child: NodeId::NONE };
        MoveAnalysis::new(&candidate, Vec::new(), 0, policy)
    };
    let mut analyses: Vec<_> = cells.iter().map(describe_move).collect();
    analyses.sort_by(|a, b| b.value.total_cmp(&a.value));
    analyses
}
