//! Exact search of the last plies: alpha-beta over every legal move, on the results 1, 0 and -1.

use super::candidate::Candidate;
use super::endgame::WIN_VALUE;
use super::graph::NodeId;
use super::limits::Limits;
use crate::game::position::Position;
use crate::game::tile::Cell;

/// With more plies left, an exact search does not finish within one turn.
pub const MAX_SOLVER_PLIES: usize = 4;
/// The solver's node limit when there is no time limit. It solves three plies on any field.
const MAX_UNTIMED_STEPS: u64 = 200_000;

/// Moves an optimal move to the front of `candidates`. Returns false, and changes nothing, if the
/// position has too many plies left or `limits` end the search.
pub fn solve_endgame(
    position: &Position,
    limits: &Limits,
    candidates: &mut Vec<Candidate>,
) -> bool {
    let preferred: Vec<Cell> = match position.plies_left() {
        1 => position.most_profitable_move().into_iter().collect(),
        ..=MAX_SOLVER_PLIES => candidates.iter().map(|candidate| candidate.cell).collect(),
        _ => return false,
    };
    let steps_left = if limits.time.is_some() { u64::MAX } else { MAX_UNTIMED_STEPS };
    let mut solver = Solver { limits, steps_left, killer_moves: Default::default() };
    let Some((cell, result)) = solver.find_best_move(position, &preferred) else { return false };
    let value = WIN_VALUE * result as f32;
    let untried = Candidate { cell, visits: 1, value, proven: None, child: NodeId::NONE };
    let index = (0..candidates.len()).find(|&index| candidates[index].cell == cell);
    let best = index.map_or(untried, |index| candidates.remove(index));
    if result < 0 {
        candidates.iter_mut().for_each(|candidate| candidate.proven = Some(-1));
    }
    candidates.insert(0, Candidate { proven: Some(result), ..best });
    true
}

struct Solver<'a> {
    limits: &'a Limits,
    steps_left: u64,
    /// The move that last caused a cutoff, indexed by plies left.
    killer_moves: [Cell; MAX_SOLVER_PLIES + 1],
}

impl Solver<'_> {
    /// Returns the first move with the best result, and that result. `preferred` moves are tried
    /// first, so that a lost position keeps the search's choice.
    fn find_best_move(&mut self, position: &Position, preferred: &[Cell]) -> Option<(Cell, i32)> {
        let others = position.affordable_cells().filter(|cell| !preferred.contains(cell));
        let mut best = (*preferred.first()?, -1);
        for cell in preferred.iter().copied().chain(others) {
            let result = -self.solve_position(&position.with_move(cell), -1, -best.1)?;
            if result > best.1 {
                best = (cell, result);
            }
            if result == 1 {
                break;
            }
        }
        Some(best)
    }

    /// Returns `None` if a limit is reached.
    fn solve_position(&mut self, position: &Position, mut alpha: i32, beta: i32) -> Option<i32> {
        if let Some(result) = position.final_result() {
            return Some(result);
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        if self.steps_left.is_multiple_of(16) && self.limits.has_elapsed(1.0) {
            return None;
        }
        let ([own_gold, opponent_gold], plies) = (position.gold_pair(), position.plies_left());
        let killer_move =
            Some(self.killer_moves[plies]).filter(|&cell| position.can_afford(position.tile(cell)));
        let greedy_move =
            std::iter::once_with(|| position.most_profitable_move().filter(|_| plies > 1))
                .flatten();
        for cell in killer_move.into_iter().chain(greedy_move).chain(position.affordable_cells()) {
            alpha = alpha.max(match plies {
                1 => (own_gold + position.effect(cell).profit() - opponent_gold).signum(),
                _ => -self.solve_position(&position.with_move(cell), -beta, -alpha)?,
            });
            if alpha >= beta {
                self.killer_moves[plies] = cell;
                break;
            }
        }
        Some(alpha)
    }
}
