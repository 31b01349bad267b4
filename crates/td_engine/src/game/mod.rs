//! Tulips and Daisies: the rules and their text formats.

pub mod arms;
pub mod generation;
pub mod legal_moves;
pub mod position;
pub mod protocol;
pub mod record;
pub mod setup;
pub mod termination;
pub mod text;
pub mod tile;
