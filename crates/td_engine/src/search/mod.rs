//! Monte Carlo tree search on a graph that merges transpositions. `searcher` is the entry point.

pub mod analysis;
mod backup;
pub mod candidate;
mod concurrency;
mod deferred;
pub mod endgame;
pub mod external;
pub mod graph;
mod history;
pub mod limits;
mod pruning;
mod root;
pub mod searcher;
mod selection;
pub mod settings;
mod slab;
mod solver;
#[cfg(test)]
mod tests;
pub mod threads;
mod worker;
