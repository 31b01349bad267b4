//! Negamax with alpha-beta pruning over the forcing moves.

use super::moves::{Budget, CutPolicy, MoveKind, generate_moves};
use crate::game::position::Position;
use crate::game::tile::Cell;

/// Bounds the time on a field that is full of stars. Past it, the best line so far is returned.
const MAX_NODES: u32 = 10_000;

#[derive(Default)]
struct SearchResult {
    /// The change in the gold difference, for the side to move.
    gain: i64,
    /// In reverse order, so that a parent appends its move.
    reversed_line: Vec<Cell>,
}

pub struct Search {
    cut_policy: CutPolicy,
    node_count: u32,
}

impl Search {
    pub fn new(cut_policy: CutPolicy) -> Self {
        Self { cut_policy, node_count: 0 }
    }

    /// Returns the principal variation without its trailing waiting moves. `budgets` holds the
    /// budget of the side to move, then its opponent's.
    pub fn find_line(mut self, position: &Position, budgets: [Budget; 2]) -> Vec<Cell> {
        let result = self.search(position, budgets, false, -i64::MAX, i64::MAX);
        result.reversed_line.into_iter().rev().collect()
    }

    /// A line ends after two consecutive waiting moves, or when neither side may harvest again.
    fn search(
        &mut self,
        position: &Position,
        [own, opponent]: [Budget; 2],
        opponent_waited: bool,
        mut alpha: i64,
        beta: i64,
    ) -> SearchResult {
        self.node_count += 1;
        if position.is_over() || own.harvest_count + opponent.harvest_count == 0 {
            return SearchResult::default();
        }
        let mut best: Option<SearchResult> = None;
        for (cell, kind) in generate_moves(position, own, opponent, self.cut_policy) {
            let profit = i64::from(position.effect(cell).profit());
            let is_wait = kind == MoveKind::Wait;
            let mut reply = SearchResult::default();
            if !(is_wait && opponent_waited) {
                let (next, budgets) = (position.with_move(cell), [opponent, own.spend(kind)]);
                let negate = |bound| profit.saturating_sub(bound);
                reply = self.search(&next, budgets, is_wait, negate(beta), negate(alpha));
            }
            let gain = profit - reply.gain;
            if best.as_ref().is_none_or(|best| gain > best.gain) {
                let mut reversed_line = reply.reversed_line;
                if !(is_wait && reversed_line.is_empty()) {
                    reversed_line.push(cell);
                }
                best = Some(SearchResult { gain, reversed_line });
                alpha = alpha.max(gain);
            }
            if alpha >= beta || self.node_count > MAX_NODES {
                break;
            }
        }
        best.unwrap_or_default()
    }
}
