//! The starting position of every environment's games.

use crate::game::generation::{generate_field, size};
use crate::game::position::Position;
use crate::game::record::{Game, Outcome};
use crate::game::setup::{MIN_SIDE, TURNS};
use crate::game::tile::GRID;
use crate::rng::Rng;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("{name} must be from {min} to {max}, not {value}")]
    OutOfRange { name: &'static str, value: i64, min: i64, max: i64 },
    #[error("a start position has its own size: give it without width or height")]
    SizeWithPosition,
    #[error("the start position is a finished game: {0}")]
    Finished(Outcome),
}

/// How each new game is created.
pub enum Start {
    /// Always this position, which is not over.
    Fixed(Box<Position>),
    /// An official field. A `None` leaves that property as the seed or the rules set it.
    Generated { width: Option<usize>, height: Option<usize>, turns: Option<usize> },
}

impl Start {
    /// Validates an environment's arguments. With a `game`, `turns` are its mover's turns left.
    pub fn new(
        game: Option<&Game>,
        width: Option<i64>,
        height: Option<i64>,
        turns: Option<i64>,
    ) -> Result<Self, StartError> {
        let check = |name, value: Option<i64>, min, max| match value {
            Some(value) if !(min..=max).contains(&value) => {
                Err(StartError::OutOfRange { name, value, min, max })
            }
            _ => Ok(value.map(|value| value as usize)),
        };
        let width = check("width", width, MIN_SIDE as i64, GRID as i64)?;
        let height = check("height", height, MIN_SIDE as i64, GRID as i64)?;
        let turns = check("turns", turns, 1, TURNS)?;
        let Some(game) = game else { return Ok(Self::Generated { width, height, turns }) };
        if width.or(height).is_some() {
            return Err(StartError::SizeWithPosition);
        }
        if let Some(outcome) = game.outcome() {
            return Err(StartError::Finished(outcome));
        }
        Ok(Self::Fixed(Box::new(limit_turns(game.position().clone(), turns))))
    }

    /// A starting position, and the seed of its field if that was generated.
    ///
    /// The field is that of `seed` if it has the requested size. Otherwise it is the first one of
    /// that size in a sequence of seeds that depends only on `seed`.
    pub fn create_position(&self, mut seed: u64) -> (Position, Option<i64>) {
        let (width, height, turns) = match *self {
            Self::Fixed(ref position) => return (Position::clone(position), None),
            Self::Generated { width, height, turns } => (width, height, turns),
        };
        let matches =
            |size: (usize, usize)| size == (width.unwrap_or(size.0), height.unwrap_or(size.1));
        let mut seeds = Rng::new(seed);
        while !matches(size(seed as i64)) {
            seed = seeds.next_u64();
        }
        (limit_turns(generate_field(seed as i64), turns), Some(seed as i64))
    }
}

fn limit_turns(mut position: Position, turns: Option<usize>) -> Position {
    if let Some(turns) = turns {
        position.set_turns_left(turns);
    }
    position
}
