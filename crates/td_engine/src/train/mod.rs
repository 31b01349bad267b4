//! The hot loops of training: self-play, gating games and the network's gradient.

mod adjudication;
pub mod gating;
pub mod gradient;
pub mod imitation;
pub mod sample;
pub mod selfplay;
pub mod starts;
pub mod targets;
