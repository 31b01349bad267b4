//! The value and policy network, in 16-bit integers. `docs/network.md` describes its architecture.

mod accumulator;
pub mod evaluator;
pub mod features;
pub mod layers;
pub mod network;
pub mod overlap;
pub mod patterns;
pub mod policy;
mod pooling;
mod pooling_cache;
pub mod shape;
pub mod top_moves;
pub mod value;
pub mod weights_file;
