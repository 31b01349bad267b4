//! One self-play game as a state machine: it requests searches and receives their results, so that
//! the caller can batch the searches of many games.

use crate::eval::policy::RecentMoves;
use crate::game::position::Position;
use crate::game::tile::{Cell, Side};
use crate::players::greedy::{Greedy, Style};
use crate::rng::Rng;
use crate::search::candidate::Candidate;
use crate::search::endgame::get_terminal_value;
use crate::search::limits::{Budget, Limits};
use crate::search::searcher::Searcher;
use crate::train::adjudication::Adjudicator;
use crate::train::sample::{Sample, set_results};
use crate::train::starts::{balance_position, draw_start};
use crate::train::targets::{ValueEstimate, compute_policy_target, compute_value_targets};
use std::time::Instant;

/// The scale of the Gumbel noise on the root's logits, in a full search and in a shorter one.
const FULL_SEARCH_NOISE: f32 = 0.5;
const SHORT_SEARCH_NOISE: f32 = 0.2;
/// The node limit of a move without a full search is divided by this.
const SHORT_SEARCH_DIVISOR: u64 = 4;
const MIN_ONE_SIDED_VALUE: f32 = 0.82;
/// Moves are sampled in proportion to their visits for this many plies, and then to the cube.
const EXPLORATION_PLIES: usize = 10;

#[derive(Clone, Copy)]
pub struct SelfPlayOptions {
    /// The fraction of moves that get a full search: playout cap randomization.
    pub full_fraction: f32,
    /// The number of leaves sampled from each move's search, and the node limit of each leaf's own
    /// search. In play the network mostly evaluates such positions, which good games never reach.
    pub leaf_count: usize,
    pub leaf_nodes: u64,
}

/// Its value is the divisor of the node limit, so that most of the time goes to open positions.
#[derive(Clone, Copy, PartialEq)]
enum GamePhase {
    Open = 1,
    OneSided = 4,
    Decided = 16,
}

/// A `greedy` style that plays one side until `end_plies_left` plies remain.
struct ScriptedOpponent {
    greedy: Box<Greedy>,
    side: Side,
    style: Style,
    end_plies_left: usize,
}

impl ScriptedOpponent {
    fn draw(start: &Position, rng: &mut Rng) -> Self {
        let styles =
            [Style::BALANCED, Style::BUILDER, Style::BUILDER, Style::SPOILER, Style::MISER];
        Self {
            greedy: Box::default(),
            side: Side::BOTH[rng.gen_below(2)],
            style: styles[rng.gen_below(styles.len())],
            end_plies_left: start.plies_left().saturating_sub(rng.gen_below(60)),
        }
    }

    fn choose_move(&mut self, position: &Position, rng: &mut Rng) -> Option<Cell> {
        (self.side == position.side() && position.plies_left() > self.end_plies_left)
            .then(|| self.greedy.choose(position, self.style, rng))
    }
}

pub struct SelfPlayGame {
    id: u64,
    rng: Rng,
    options: SelfPlayOptions,
    position: Position,
    recent: RecentMoves,
    opponent: Option<ScriptedOpponent>,
    /// Without one, the phase stays `Open`.
    adjudicator: Option<Adjudicator>,
    adjudicated_winner: Option<Side>,
    plays_to_end: bool,
    phase: GamePhase,
    is_full_search: bool,
    /// By ply.
    estimates: Vec<Option<ValueEstimate>>,
    /// The played positions with their plies.
    played: Vec<(usize, Sample)>,
    leaves: Vec<(Position, RecentMoves)>,
    /// The samples of the first `leaves`.
    leaf_samples: Vec<Sample>,
}

impl SelfPlayGame {
    /// `id` seeds the game. From a given `start`, it is played to the end and every ply is a sample.
    /// Without one, it is a training game: its start is random, it may have a scripted opponent,
    /// and it is usually adjudicated.
    pub fn new(
        id: u64,
        start: Option<&Position>,
        options: SelfPlayOptions,
        searcher: &mut Searcher,
    ) -> Self {
        let (mut rng, is_training) = (Rng::new(id), start.is_none());
        searcher.seed = rng.next_u64();
        let mut position = start.cloned().unwrap_or_else(|| draw_start(&mut rng));
        if is_training && rng.gen_one_in(2) {
            balance_position(&mut position, searcher.get_evaluator());
        }
        let opponent = (is_training && rng.gen_one_in(16))
            .then(|| ScriptedOpponent::draw(&position, &mut rng));
        Self {
            plays_to_end: rng.gen_one_in(if opponent.is_some() { 4 } else { 16 }),
            id,
            rng,
            options,
            position,
            recent: RecentMoves::NONE,
            opponent,
            adjudicator: is_training.then(Adjudicator::default),
            adjudicated_winner: None,
            phase: GamePhase::Open,
            is_full_search: true,
            estimates: Vec::new(),
            played: Vec::new(),
            leaves: Vec::new(),
            leaf_samples: Vec::new(),
        }
    }

    fn is_playing(&self) -> bool {
        !self.position.is_over() && (self.plays_to_end || self.phase != GamePhase::Decided)
    }

    /// Returns the next search to run, or `None` when the game and its leaves are finished.
    pub fn prepare_search(
        &mut self,
        searcher: &mut Searcher,
        budget: Budget,
    ) -> Option<(Position, Limits)> {
        if self.is_playing()
            && let Some(opponent) = &mut self.opponent
            && let Some(cell) = opponent.choose_move(&self.position, &mut self.rng)
        {
            self.play_move(cell, None);
        }
        self.is_full_search = self.is_playing() && self.rng.gen_unit() < self.options.full_fraction;
        searcher.get_settings_mut().root_noise =
            if self.is_full_search { FULL_SEARCH_NOISE } else { SHORT_SEARCH_NOISE };
        if !self.is_playing() {
            let (leaf, _) = self.leaves.get(self.leaf_samples.len())?;
            return Some((leaf.clone(), Limits::from_nodes(self.options.leaf_nodes)));
        }
        let mut limits = budget.get_limits(Instant::now(), false);
        let divisor = if self.is_full_search { 1 } else { SHORT_SEARCH_DIVISOR };
        limits.nodes = limits.nodes.map(|nodes| nodes.div_ceil(divisor.max(self.phase as u64)));
        // The first search clears the graph, so that a game does not depend on the previous one.
        limits.reuse = !self.played.is_empty();
        Some((self.position.clone(), limits))
    }

    /// Takes the result of the search that `prepare_search` returned.
    pub fn record_search(&mut self, searcher: &Searcher, candidates: &[Candidate]) {
        let (best, policy) = (candidates[0].value, compute_policy_target(candidates));
        if !self.is_playing() {
            let (position, recent) = &self.leaves[self.leaf_samples.len()];
            let sample = Sample::from_move(self.id, position, *recent, candidates[0].cell);
            let (is_played, played_move, is_full_search) = (false, None, false);
            self.leaf_samples.push(Sample {
                value: best,
                policy,
                is_played,
                played_move,
                is_full_search,
                ..sample
            });
            return;
        }
        let chosen = match (candidates[0].proven, self.estimates.len()) {
            (Some(_), _) => &candidates[0],
            (None, ..EXPLORATION_PLIES) => self.draw_candidate(candidates, 1),
            (None, _) => self.draw_candidate(candidates, 3),
        };
        let is_one_sided = best.abs() > MIN_ONE_SIDED_VALUE;
        if self.phase != GamePhase::Decided || self.rng.gen_one_in(4) {
            let sample = Sample::from_move(self.id, &self.position, self.recent, chosen.cell);
            let sample = Sample { policy, is_full_search: self.is_full_search, ..sample };
            self.played.push((self.estimates.len(), sample));
            let divisor = if is_one_sided && self.adjudicator.is_some() { 3 } else { 1 };
            (0..self.options.leaf_count / divisor)
                .for_each(|_| self.add_leaf(searcher, candidates));
        }
        if let Some(adjudicator) = &mut self.adjudicator {
            self.adjudicated_winner = adjudicator.update(self.position.side(), best);
            self.phase = match self.adjudicated_winner {
                Some(_) => GamePhase::Decided,
                None if is_one_sided => GamePhase::OneSided,
                None => GamePhase::Open,
            };
        }
        self.play_move(chosen.cell, Some(ValueEstimate { best, played: chosen.value }));
    }

    /// Returns the played positions in order, then the leaves.
    pub fn into_samples(self) -> Vec<Sample> {
        let targets = compute_value_targets(&self.estimates, get_terminal_value(&self.position));
        let set_target =
            |(ply, sample): (usize, _)| Some(Sample { value: targets[ply]?, ..sample });
        let mut samples: Vec<_> = self.played.into_iter().filter_map(set_target).collect();
        match (self.position.final_result(), self.adjudicated_winner) {
            (None, Some(winner)) => set_results(&mut samples, winner, Some(1)),
            (result, _) => set_results(&mut samples, self.position.side(), result),
        }
        samples.extend(self.leaf_samples);
        samples
    }

    fn play_move(&mut self, cell: Cell, estimate: Option<ValueEstimate>) {
        self.estimates.push(estimate);
        self.position.plant(cell);
        self.recent = self.recent.then(cell);
    }

    fn draw_candidate<'a>(&mut self, candidates: &'a [Candidate], exponent: i32) -> &'a Candidate {
        let weigh = |candidate: &Candidate| (candidate.visits as f32).powi(exponent);
        &candidates[self.rng.sample_weighted(&candidates.iter().map(weigh).collect::<Vec<_>>())]
    }

    /// Adds the position at which a uniformly drawn visit of the last search ended.
    fn add_leaf(&mut self, searcher: &Searcher, candidates: &[Candidate]) {
        let first = self.draw_candidate(candidates, 1);
        let (mut position, mut recent, mut node) =
            (self.position.with_move(first.cell), self.recent.then(first.cell), first.child);
        loop {
            let edges = searcher.get_edges(node);
            let weights: Vec<_> =
                edges.iter().map(|edge| edge.visits as f32).chain([1.0]).collect();
            let Some(edge) = edges.get(self.rng.sample_weighted(&weights)) else { break };
            position.plant(edge.cell);
            (recent, node) = (recent.then(edge.cell), edge.child);
        }
        if !position.is_over() {
            self.leaves.push((position, recent));
        }
    }
}
