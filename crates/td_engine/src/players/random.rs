//! Random moves: those of the `random` player, and those that weaken a bot at a low Elo.

use crate::game::position::Position;
use crate::game::tile::Cell;
use crate::rng::{Rng, mix};

/// A uniformly distributed legal move. The game must not be over.
pub fn sample_random_move(position: &Position, rng: &mut Rng) -> Cell {
    loop {
        let cell = Cell::at(rng.gen_below(position.height()), rng.gen_below(position.width()));
        if position.can_afford(position.tile(cell)) {
            return cell;
        }
    }
}

/// One of the cheapest tiles. Between flowers, it prefers the opponent's.
fn sample_cheapest_move(position: &Position, rng: &mut Rng) -> Option<Cell> {
    position.cells().min_by_key(|&cell| {
        let tile = position.tile(cell);
        (position.costs().get_cost(tile), tile == position.side().flower(), rng.next_u64())
    })
}

/// The probabilities that a bot plays a random move instead of searching.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RandomMoveRates {
    /// Any legal move.
    pub uniform: f32,
    /// A move on one of the cheapest tiles.
    pub cheapest: f32,
}

impl RandomMoveRates {
    pub const NEVER: Self = Self { uniform: 0.0, cheapest: 0.0 };
    pub const ALWAYS_UNIFORM: Self = Self { uniform: 1.0, cheapest: 0.0 };

    /// The random move for `position` and `seed`, or `None` if the bot should search.
    pub fn sample_move(self, position: &Position, seed: u64) -> Option<Cell> {
        // Mixing makes this stream independent of the root noise, which uses `seed` directly.
        let mut rng = Rng::new(mix(!seed) ^ position.key());
        match rng.gen_unit() {
            sample if sample < self.uniform => Some(sample_random_move(position, &mut rng)),
            sample if sample < self.uniform + self.cheapest => {
                sample_cheapest_move(position, &mut rng)
            }
            _ => None,
        }
    }
}
