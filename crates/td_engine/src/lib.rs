//! The engine behind the `tulips` Python package. `docs/architecture.md` gives the map.

#[cfg(feature = "arena")]
pub mod arena;
pub mod bot;
pub mod eval;
pub mod export;
pub mod game;
pub mod lawn;
pub mod math;
pub mod players;
#[cfg(feature = "python")]
mod python;
pub mod rl;
pub mod rng;
pub mod search;
pub mod simd;
pub mod tactics;
pub mod thread_pool;
pub mod train;
