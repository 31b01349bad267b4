//! The Elo scale, on which `random` is 0. It uses the network and settings of the levels, and its
//! points never change, so ratings are comparable across releases.
//!
//! As the Elo rises, a bot first plays fewer random moves, then has less root noise, and then
//! searches more nodes.

use super::levels::LEVELS;
use super::random::RandomMoveRates;
use crate::math::{exp, ln};

/// Elo, the rates of uniform and of cheapest random moves, nodes, and root noise.
/// `benchmarks/scale.py` checks each interval by games.
#[rustfmt::skip]
const KNOTS: [(u32, f32, f32, i64, f32); 22] = [
    (   0, 1.00, 0.00,       1, 1.5),
    ( 165, 0.55, 0.43,       1, 1.5),
    ( 410, 0.35, 0.59,       1, 1.5),
    ( 655, 0.23, 0.64,       1, 1.5),
    ( 895, 0.15, 0.60,       1, 1.5),
    (1165, 0.09, 0.49,       1, 1.5),
    (1465, 0.04, 0.34,       1, 1.5),
    (1755, 0.01, 0.17,       1, 1.5),
    (2010, 0.00, 0.00,       1, 1.5),
    (2250, 0.00, 0.00,       1, 1.1),
    (2580, 0.00, 0.00,       1, 0.8),
    (2975, 0.00, 0.00,       1, 0.5),
    (3185, 0.00, 0.00,       1, 0.3),
    // Small node counts are coarse steps, so the scale switches to 8 nodes at equal strength.
    (3300, 0.00, 0.00,       1, 0.08),
    (3300, 0.00, 0.00,       8, 0.6),
    (3525, 0.00, 0.00,      18, 0.5),
    (3700, 0.00, 0.00,      40, 0.4),
    (3960, 0.00, 0.00,     200, 0.3),
    (4190, 0.00, 0.00,   1_000, 0.2),
    (4400, 0.00, 0.00,   5_000, 0.1),
    (4600, 0.00, 0.00,  25_000, 0.02),
    (5000, 0.00, 0.00, 800_000, 0.02),
];

pub const MAX_ELO: u32 = KNOTS[KNOTS.len() - 1].0;

/// The settings that a level or an Elo selects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strength {
    pub random_move_rates: RandomMoveRates,
    pub nodes: i64,
    pub root_noise: f32,
}

impl Strength {
    /// `level` must be from 1 to `LEVELS.len()`.
    pub fn from_level(level: usize) -> Self {
        let (nodes, root_noise) = LEVELS[level - 1];
        Self { random_move_rates: RandomMoveRates::NEVER, nodes, root_noise }
    }

    /// Interpolates between two knots, geometrically for the nodes. `None` outside the scale.
    pub fn from_elo(elo: f64) -> Option<Self> {
        if !(0.0..=MAX_ELO as f64).contains(&elo) {
            return None;
        }
        let upper_index = KNOTS.partition_point(|knot| knot.0 as f64 <= elo);
        let (lower, upper) = (KNOTS[upper_index - 1], KNOTS[upper_index.min(KNOTS.len() - 1)]);
        let fraction = (elo as f32 - lower.0 as f32) / (upper.0 - lower.0).max(1) as f32;
        let interpolate = |start: f32, end: f32| start + fraction * (end - start);
        let node_factor = exp(fraction * ln(upper.3 as f32 / lower.3 as f32));
        Some(Self {
            random_move_rates: RandomMoveRates {
                uniform: interpolate(lower.1, upper.1),
                cheapest: interpolate(lower.2, upper.2),
            },
            nodes: (lower.3 as f32 * node_factor).round() as i64,
            root_noise: interpolate(lower.4, upper.4),
        })
    }
}
