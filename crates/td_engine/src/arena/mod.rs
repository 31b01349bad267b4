//! Bots as child processes: timed requests, bounded buffers, and cleanup of their descendants.

pub mod answer;
mod process;
pub mod process_tree;
pub mod processes;
mod stderr;
mod stdout;
mod stopwatch;
