//! Adjudicated game pairs that compare two bots.

use super::adjudication::Adjudicator;
use super::starts::play_random_plies;
use crate::game::generation::generate_field;
use crate::game::position::Position;
use crate::game::tile::Side;
use crate::players::config::Config;
use crate::players::engine::Engine;
use crate::players::error::EngineError;
use crate::rng::Rng;
use crate::thread_pool::InterruptCheck;
use std::time::Instant;

const OPENING_PLIES: usize = 3;
/// A bot with fewer nodes may lose a game that both sides evaluate as won.
const MIN_ADJUDICATION_NODES: u64 = 100;

/// Plays two games from one random opening, with the sides swapped. Returns the mean score of
/// `first`, from 0 to 1.
pub fn play_game_pair(
    [first, second]: [&Config; 2],
    rng: &mut Rng,
    is_interrupted: InterruptCheck,
) -> Result<f32, EngineError> {
    let mut start = generate_field(rng.next_u64() as i64);
    play_random_plies(&mut start, OPENING_PLIES, rng);
    let as_tulips = play_game(start.clone(), [first, second], is_interrupted)?;
    let as_daisies = play_game(start, [second, first], is_interrupted)?;
    Ok(0.5 + (as_tulips - as_daisies) as f32 / 4.0)
}

/// Returns the result for tulips: 1, 0 or -1.
fn play_game(
    mut position: Position,
    configs: [&Config; 2],
    is_interrupted: InterruptCheck,
) -> Result<i32, EngineError> {
    let mut engines = configs.map(|config| Engine::new(config.clone()));
    let can_adjudicate = configs.iter().all(|config| {
        let nodes = config.budget.get_limits(Instant::now(), false).nodes;
        nodes.is_none_or(|nodes| nodes >= MIN_ADJUDICATION_NODES)
    });
    let (mut adjudicator, get_sign) = (Adjudicator::default(), |side: Side| 1 - 2 * side as i32);
    while !position.is_over() {
        if is_interrupted() {
            return Err(EngineError::Interrupted);
        }
        let mover = position.side();
        let choice = engines[mover as usize].choose_move(&position, 0, is_interrupted)?;
        let value = choice.value.filter(|_| can_adjudicate).unwrap_or(0.0);
        if let Some(winner) = adjudicator.update(mover, value) {
            return Ok(get_sign(winner));
        }
        position.plant(choice.cell);
    }
    Ok(get_sign(position.side()) * position.final_result().unwrap_or(0))
}
