//! The limits of a batch, and its errors.

use crate::players::error::EngineError;
use std::collections::TryReserveError;
use std::error::Error;

pub const MAX_GAMES: usize = 1 << 20;
pub const MAX_THREADS: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error("the number of games must be from 1 to {MAX_GAMES}, not {0}")]
    Size(i64),
    #[error("threads must be from 1 to {MAX_THREADS}, not {0}")]
    ThreadCount(i64),
    #[error("the batch has no games: call reset first")]
    NotReset,
    #[error("expected {expected} {name}, not {actual}")]
    Length { name: &'static str, expected: usize, actual: usize },
    #[error("an action is from 0 to 255, not {0}")]
    Action(i64),
    #[error("the batch has no slot {0}")]
    Slot(i64),
    #[error("the pickled batch is damaged")]
    Damaged,
    #[error("there is not enough memory for the batch")]
    OutOfMemory(#[from] TryReserveError),
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// The error of an `Opponent::External`.
    #[error(transparent)]
    Opponent(Box<dyn Error + Send + Sync>),
}
