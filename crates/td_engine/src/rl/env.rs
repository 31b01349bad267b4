//! The action and the reward of every environment, and the state of one slot of a batch.

use super::start::Start;
use crate::game::position::Position;
use crate::game::record::{Forfeit, Game, MoveError};
use crate::game::termination::Termination;
use crate::game::text::{notation, parse_notation};
use crate::game::tile::{Cell, Side};
use crate::rng::Rng;
use std::fmt;

/// Plays `cell` with `play`. A masked action forfeits, as under the referee, and gives `false`.
#[inline(always)]
pub fn apply_action(
    game: &mut Game,
    cell: Cell,
    play: impl FnOnce(&mut Game, Cell),
) -> Result<bool, MoveError> {
    if game.is_over() {
        return Err(MoveError::GameOver);
    }
    let Err(error) = game.check(cell.row() as i64, cell.col() as i64) else {
        play(game, cell);
        return Ok(true);
    };
    let termination = error.termination().ok_or(error)?;
    game.forfeit(Forfeit::new(game.position().side(), termination)).map(|()| false)
}

/// 1 if `side` has won, -1 if it has lost, and otherwise 0.
pub fn get_reward(game: &Game, side: Side) -> f32 {
    let winner = game.outcome().and_then(|outcome| outcome.winner);
    winner.map_or(0.0, |winner| if winner == side { 1.0 } else { -1.0 })
}

/// The side that the agent plays in a new game.
#[derive(Clone, Copy)]
pub enum AgentSide {
    Fixed(Side),
    Random,
    /// There is no opponent.
    Both,
}

/// One slot of a batch. Its game has no history, so that cloning it does not allocate.
pub struct EnvState {
    pub game: Game,
    /// Each slot has its own stream, so its games do not depend on the other slots.
    pub rng: Rng,
    /// The side for which the agent acts next.
    pub agent_side: Side,
    /// Whether a step has returned the reward of this game.
    pub is_rewarded: bool,
}

impl Clone for EnvState {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { game: self.game.clone_without_history(), rng: self.rng.clone(), ..*self }
    }
}

impl EnvState {
    /// The agent is the side to move.
    pub fn new(position: Position, rng: Rng) -> Self {
        Self { agent_side: position.side(), game: Game::new(position), rng, is_rewarded: false }
    }

    /// As `new`, with the forfeit of `game` but without a caller's own reason for it.
    pub fn from_game(game: &Game, rng: Rng) -> Self {
        let mut state = Self::new(game.position().clone(), rng);
        if let Some(forfeit) = game.get_forfeit() {
            let forfeit = Forfeit::new(forfeit.side, forfeit.termination);
            state.game.forfeit(forfeit).expect("the same position accepted this forfeit");
        }
        state
    }

    /// Starts the next game of this slot's stream.
    pub fn reset(&mut self, start: &Start, agent_side: AgentSide) {
        *self = Self::new(start.create_position(self.rng.next_u64()).0, self.rng.clone());
        match agent_side {
            AgentSide::Fixed(side) => self.agent_side = side,
            AgentSide::Random => self.agent_side = Side::BOTH[self.rng.gen_below(2)],
            AgentSide::Both => {}
        }
    }

    /// Applies an action for the side to move. A finished game ignores it.
    #[inline(always)]
    pub fn act(&mut self, cell: Cell) {
        let _ = apply_action(&mut self.game, cell, Game::plant_without_history);
    }

    pub fn is_opponent_to_move(&self) -> bool {
        self.game.position().side() != self.agent_side && !self.game.is_over()
    }

    /// The gold of `side`, then its opponent's.
    pub fn get_gold_pair(&self, side: Side) -> [i32; 2] {
        [side, side.other()].map(|side| self.game.position().gold(side))
    }

    /// The inverse of `to_string`.
    pub fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split(';');
        let rng = Rng(fields.next()?.parse().ok()?);
        let mut state = Self::new(parse_notation(fields.next()?).ok()?, rng);
        state.agent_side = Side::from_name(fields.next()?).ok()?;
        state.is_rewarded = fields.next()?.parse().ok()?;
        if let Some(side) = fields.next() {
            let termination = Termination::from_name(fields.next()?)?;
            state.game.forfeit(Forfeit::new(Side::from_name(side).ok()?, termination)).ok()?;
        }
        Some(state)
    }
}

/// Every field on one line, for pickling.
impl fmt::Display for EnvState {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (position, side) = (notation(self.game.position()), self.agent_side.name());
        write!(out, "{};{position};{side};{}", self.rng.0, self.is_rewarded)?;
        self.game.get_forfeit().map_or(Ok(()), |forfeit| {
            write!(out, ";{};{}", forfeit.side.name(), forfeit.termination.name())
        })
    }
}
