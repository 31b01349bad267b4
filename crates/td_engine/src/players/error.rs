//! The errors of the built-in players.

use crate::eval::weights_file::WeightsError;
use crate::game::tile::quote;
use crate::search::settings::SettingError;
use crate::search::threads::ThreadError;
use std::collections::TryReserveError;
use std::error::Error;

/// A player's name or options are invalid.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{name} must be from {min} to {max}, not {value}")]
    OutOfRange { name: &'static str, value: String, min: i64, max: i64 },
    #[error("{name} must be above 0 and at most {max} ms, not {value}")]
    InvalidDuration { name: &'static str, value: f64, max: f64 },
    #[error("pass {0} or {1}, not both")]
    Conflict(&'static str, &'static str),
    #[error("{0} sets its own limit: pass it without time_ms or nodes")]
    LimitConflict(&'static str),
    #[error("leaves_per_game needs an evaluator")]
    MissingEvaluator,
    #[error("no built-in player is called {}", quote(.0))]
    UnknownPlayer(String),
    #[error("no search setting is called {}", quote(.0))]
    UnknownSetting(String),
    #[error("{player}: cannot read {}; a bot takes {expected}", quote(option))]
    UnreadableOption { player: String, option: String, expected: String },
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Weights(#[from] WeightsError),
}

/// A search or an evaluation failed.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("there is not enough memory for the search")]
    OutOfMemory(#[from] TryReserveError),
    #[error(transparent)]
    Threads(#[from] ThreadError),
    #[error("the search was interrupted")]
    Interrupted,
    /// The referee's input is malformed.
    #[error("{0}")]
    Protocol(String),
    /// The external evaluator's own error.
    #[error(transparent)]
    Evaluator(Box<dyn Error + Send + Sync>),
    #[error("the evaluator returned values[{index}] = {value}: expected a number from -1 to 1")]
    InvalidValue { index: usize, value: f32 },
    #[error(
        "the evaluator returned policies[{index}, {action}] = {value}: expected a probability \
         from 0 to 1 (apply a softmax to logits)"
    )]
    InvalidProbability { index: usize, action: usize, value: f32 },
}
