//! The levels. They use the network and the search settings of release 0.1.0, so that a level has
//! the same strength in every release.

pub const WEIGHTS: &[u8] = include_bytes!("../../levels.weights");

/// The nodes and root noise of each level. With one node, the noisy policy selects the move.
pub const LEVELS: [(i64, f32); 10] = [
    (1, 5.0),
    (1, 2.5),
    (1, 1.5),
    (1, 0.8),
    (8, 0.6),
    (40, 0.4),
    (200, 0.3),
    (1000, 0.2),
    (5000, 0.1),
    (25_000, 0.02),
];

/// Each level's Elo. From level 3 up, a level equals the scale's setting for that Elo.
pub const ELOS: [u32; 10] = [1530, 1720, 2010, 2580, 3300, 3700, 3960, 4190, 4400, 4600];
