//! The built-in players.

pub mod bench;
pub mod config;
pub mod engine;
pub mod error;
pub mod external;
pub mod greedy;
pub mod lead;
pub mod levels;
pub mod names;
pub mod random;
pub mod scale;

use crate::game::position::Position;
use crate::game::tile::Cell;
use crate::rng::Rng;
use crate::thread_pool::InterruptCheck;
use config::Config;
use engine::Engine;
use error::{ConfigError, EngineError};
use greedy::{Greedy, Style};
use random::{RandomMoveRates, sample_random_move};

/// The names of all built-in players except the bot. The one without a style moves at random.
pub const HEURISTICS: [(&str, Option<Style>); 5] = [
    ("random", None),
    ("greedy", Some(Style::BALANCED)),
    ("builder", Some(Style::BUILDER)),
    ("spoiler", Some(Style::SPOILER)),
    ("miser", Some(Style::MISER)),
];

/// ```
/// use td_engine::game::generation::generate_field;
/// use td_engine::{players::Player, rng::Rng};
///
/// let (mut position, mut rng) = (generate_field(1), Rng::new(1));
/// let mut player = Player::from_name("greedy")?;
/// while !position.is_over() {
///     position.plant(player.select_move(&position, &mut rng, &mut || false)?);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub enum Player {
    Random,
    Greedy(Box<Greedy>, Style),
    Bot(Box<Engine>),
}

impl Player {
    /// One of `HEURISTICS`.
    pub fn from_name(name: &str) -> Result<Self, ConfigError> {
        let (_, style) = HEURISTICS
            .into_iter()
            .find(|&(heuristic, _)| heuristic == name)
            .ok_or_else(|| ConfigError::UnknownPlayer(name.into()))?;
        Ok(style.map_or(Self::Random, |style| Self::Greedy(Box::default(), style)))
    }

    pub fn from_config(config: &Config) -> Self {
        match config.random_move_rates {
            RandomMoveRates::ALWAYS_UNIFORM => Self::Random,
            _ => Self::Bot(Box::new(Engine::new(config.clone()))),
        }
    }

    /// The game must not be over.
    pub fn select_move(
        &mut self,
        position: &Position,
        rng: &mut Rng,
        is_interrupted: InterruptCheck,
    ) -> Result<Cell, EngineError> {
        Ok(match self {
            Self::Random => sample_random_move(position, rng),
            Self::Greedy(greedy, style) => greedy.choose(position, *style, rng),
            Self::Bot(engine) => engine.choose_move(position, rng.next_u64(), is_interrupted)?.cell,
        })
    }
}
