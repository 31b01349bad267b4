//! The lead: the gold that the trailing side must be given for a search to rate the position even.
//!
//! Unlike the win chance, it does not saturate in decided positions. The algorithm is frozen, since
//! balanced openings depend on a level's leads: `tests/scale.rs` pins it.

use crate::game::position::Position;
use crate::game::record::Game;
use crate::game::setup::{MAX_GOLD, TURNS};
use crate::game::tile::{Costs, Side, Tile};
use crate::search::candidate::Candidate;

/// Simulations for each of the searches, of which an estimate takes about ten.
pub const DEFAULT_NODES: u64 = 150;
/// The bracket grows by this factor until it contains the lead.
const EXPANSION_FACTOR: i64 = 4;
/// Bisection stops at this fraction of the distance from the gold difference, or at one gold.
const TOLERANCE_DIVISOR: i64 = 32;
/// Leaves room in 32 bits for all remaining harvests.
const MAX_HANDICAPPED_GOLD: i64 = 2 * MAX_GOLD;

/// A search result for the side to move.
#[derive(Clone, Copy)]
pub struct Score {
    /// From -1 to 1.
    value: f32,
    is_proven: bool,
}

impl From<&Candidate> for Score {
    fn from(best: &Candidate) -> Self {
        let value = best.proven.map_or(best.value, |result| result as f32);
        Self { value, is_proven: best.proven.is_some() }
    }
}

/// The score when the side to move concedes `handicap` gold.
#[derive(Clone, Copy)]
struct Probe {
    handicap: i64,
    score: Score,
}

/// Root finding on the handicap, as a state machine: the caller searches `get_next_position` and
/// passes the result to `record_score`, so that many estimates can share batched evaluations.
pub struct LeadEstimator {
    position: Position,
    /// The largest handicap at which the side to move is still ahead.
    lower: Option<Probe>,
    /// The smallest handicap at which it is behind.
    upper: Option<Probe>,
    /// The handicap to probe next, or the lead once it is known.
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Probing(i64),
    Finished(f64),
}

impl LeadEstimator {
    /// For a finished game the lead is the difference of the referee's scores.
    pub fn new(game: &Game) -> Self {
        let position = game.position().clone();
        let state = game.outcome().map_or(State::Probing(0), |outcome| {
            let get_score = |side: Side| f64::from(outcome.scores[side as usize]);
            State::Finished(get_score(position.side()) - get_score(position.side().other()))
        });
        Self { position, lower: None, upper: None, state }
    }

    /// The lead in gold for the side to move, once no more searches are needed.
    pub fn get_lead(&self) -> Option<f64> {
        match self.state {
            State::Finished(lead) => Some(lead),
            State::Probing(_) => None,
        }
    }

    /// The position to search next; `None` once the lead is known.
    pub fn get_next_position(&self) -> Option<Position> {
        match self.state {
            State::Probing(handicap) => Some(apply_handicap(&self.position, handicap)),
            State::Finished(_) => None,
        }
    }

    pub fn record_score(&mut self, score: Score) {
        let State::Probing(handicap) = self.state else { return };
        if score.value == 0.0 {
            self.state = State::Finished(handicap as f64);
            return;
        }
        let bound = if score.value > 0.0 { &mut self.lower } else { &mut self.upper };
        *bound = Some(Probe { handicap, score });
        self.state = self.select_next_state(handicap);
    }

    /// Probes the gold difference, moves away from it geometrically, and then bisects.
    fn select_next_state(&self, last_handicap: i64) -> State {
        let [own_gold, opponent_gold] = self.position.gold_pair().map(i64::from);
        let difference = own_gold - opponent_gold;
        let min = self.lower.map_or(own_gold - MAX_HANDICAPPED_GOLD, |probe| probe.handicap);
        let max = self.upper.map_or(MAX_HANDICAPPED_GOLD - opponent_gold, |probe| probe.handicap);
        let distance = (min - difference).max(difference - max);
        let offset = EXPANSION_FACTOR * distance.max(1);
        let expanded = match distance {
            ..0 => difference,
            _ if min >= difference => difference + offset,
            _ => difference - offset,
        };
        if min < expanded && expanded < max {
            return State::Probing(expanded);
        }
        let (Some(lower), Some(upper)) = (self.lower, self.upper) else {
            // The bracket has reached the limit of representable gold.
            let limit = if self.lower.is_some() { max } else { min };
            let is_exhausted = limit == last_handicap;
            return if is_exhausted {
                State::Finished(limit as f64)
            } else {
                State::Probing(limit)
            };
        };
        let is_exact = lower.score.is_proven && upper.score.is_proven;
        let tolerance = if is_exact { 1 } else { (distance / TOLERANCE_DIVISOR).max(1) };
        if max - min > tolerance {
            return State::Probing(min.midpoint(max));
        }
        let fraction = lower.score.value / (lower.score.value - upper.score.value);
        State::Finished(min as f64 + f64::from(fraction) * (max - min) as f64)
    }
}

/// Gives `handicap` gold to the opponent or, if it is negative, to the side to move.
fn apply_handicap(position: &Position, handicap: i64) -> Position {
    let mut position = position.clone();
    let recipient = if handicap > 0 { position.side().other() } else { position.side() };
    position.add_gold(recipient, handicap.abs() as i32);
    // Gold that neither side can ever spend does not affect the game, and the network has not
    // been trained on such amounts.
    let max_cost =
        position.costs().0.into_iter().fold(Costs::STANDARD.get_cost(Tile::Tulip), i32::max);
    let [own_gold, opponent_gold] = position.gold_pair();
    let surplus = (i64::from(own_gold.min(opponent_gold)) - TURNS * i64::from(max_cost)).max(0);
    Side::BOTH.into_iter().for_each(|side| position.add_gold(side, -surplus as i32));
    position
}
