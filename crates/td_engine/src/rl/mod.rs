//! Reinforcement learning: the observation encoding, one environment, and batches of them.

pub mod batch;
pub mod buffers;
pub mod encoding;
pub mod env;
pub mod error;
pub mod executor;
pub mod start;
