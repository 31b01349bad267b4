//! The root's moves after a search, and their ranking.

use super::endgame::get_result;
use super::graph::{Graph, NodeId};
use super::settings::Settings;
use crate::game::position::Position;
use crate::game::tile::{Cell, Tile};
use crate::math::{exp, ln};

/// Multiplies the value's log-odds, because a lead is safer in play than in training games with
/// exploration. It is fitted by `benchmarks/calibration.py`.
const CALIBRATION_SCALE: f32 = 2.1;
/// Above this value, a game counts as won.
const DECISIVE_VALUE: f32 = 0.96;
/// A harvest of this many times both sides' gold is preferred if the game is won after it.
const DECISIVE_HARVEST_RATIO: f32 = 4.0;

#[derive(Clone)]
pub struct Candidate {
    pub cell: Cell,
    /// The edge's visits. A position that several move orders reach counts for each of them.
    pub visits: u32,
    /// For the side to move, from -1 to 1.
    pub value: f32,
    /// The result with best play on both sides, if it is known: 1, 0 or -1.
    pub proven: Option<i32>,
    pub child: NodeId,
}

impl Candidate {
    /// Returns the expected score of the side to move, with a draw as 0.5.
    pub fn get_win_chance(&self) -> f32 {
        if let Some(result) = self.proven {
            return 0.5 + 0.5 * result as f32;
        }
        let value = self.value.clamp(-0.99, 0.99);
        let log_odds = CALIBRATION_SCALE * ln((1.0 + value) / (1.0 - value));
        (1.0 / (1.0 + exp(-log_odds))).clamp(0.005, 0.995)
    }
}

/// Returns the visited moves of `root`, best first: proven wins, a decisive harvest, well-visited
/// moves by their lower confidence bound, other moves by their visits, then proven losses.
pub(super) fn rank_candidates(
    graph: &Graph,
    root: NodeId,
    position: &Position,
    settings: &Settings,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for edge in graph.get_edges(root).iter().filter(|edge| edge.visits > 0) {
        // The child may have been solved through another edge since this one's last backup.
        let child = graph.get_node(edge.child);
        let value = if child.is_solved { -child.value } else { edge.value };
        let proven = child.is_solved.then_some(get_result(value));
        candidates.push(Candidate {
            cell: edge.cell,
            visits: edge.visits,
            value,
            proven,
            child: edge.child,
        });
    }
    let unproven = candidates.iter().filter(|candidate| candidate.proven.is_none());
    let min_lcb_visits = unproven.map(|candidate| candidate.visits).max().unwrap_or(0) / 4;
    let total_gold = position.gold_pair().map(|gold| gold as f32 + 1.0).iter().sum::<f32>();
    let get_rank = |&Candidate { cell, visits, value, proven, .. }: &Candidate| {
        let earned = position.effect(cell).earned() as f32;
        let bonus = settings.profit_bonus * earned / (earned + total_gold);
        let is_decisive = value > DECISIVE_VALUE && earned > DECISIVE_HARVEST_RATIO * total_gold;
        match proven {
            Some(result) => ([0, 2, 3][(result + 1) as usize], value),
            // If every move wins, visits follow the prior and could delay the harvest indefinitely.
            None if is_decisive && bonus > 0.0 => (2, 1.0 + bonus),
            None if visits >= min_lcb_visits => {
                let lcb_margin = settings.lcb * (1.05 - value * value) / (visits as f32).sqrt();
                (2, value - lcb_margin + bonus)
            }
            None => (1, visits as f32 + value / 2.0),
        }
    };
    candidates.sort_by(|a, b| {
        let (a, b) = (get_rank(a), get_rank(b));
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    candidates
}

/// Whether the search can stop early: the game is safely won, or every move but one is far worse.
pub(super) fn is_easy_move(graph: &Graph, root: NodeId, position: &Position) -> bool {
    const SAFE_LEAD_IN_OVERWRITES: i64 = 5;
    const FORCED_MARGIN: f32 = 0.4;
    let [own_gold, opponent_gold] = position.gold_pair();
    let safe_lead = SAFE_LEAD_IN_OVERWRITES * position.costs().get_cost(Tile::Tulip).max(1) as i64;
    graph.read_node(root, |node, edges| {
        let viable_edges =
            edges.iter().filter(|edge| edge.visits == 0 || edge.value > node.value - FORCED_MARGIN);
        node.value > DECISIVE_VALUE && (own_gold - opponent_gold) as i64 >= safe_lead
            || viable_edges.count() == 1
    })
}
