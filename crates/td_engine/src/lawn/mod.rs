//! Dawn's Lawn: a square of plants, and a mower that crosses it once.

pub mod error;
pub mod grid;
mod lines;
mod parser;
pub mod reader;
mod stages;
mod text;
