//! The official referee's field for a seed.

use super::position::Position;
use super::setup::{MIN_SIDE, STARTING_GOLD, TURNS};
use super::tile::{Costs, Tile};

/// The generator that the Javadoc of `java.util.Random` specifies.
struct JavaRandom(u64);

impl JavaRandom {
    const MULTIPLIER: u64 = 0x5_deec_e66d;

    /// Seeds a generator, and makes its first two draws: the field's width and height.
    fn draw_size(seed: i64) -> (Self, (usize, usize)) {
        let mut random = Self(seed as u64 ^ Self::MULTIPLIER);
        let size = [(); 2].map(|()| MIN_SIDE + random.next_int(9) as usize);
        (random, size.into())
    }

    /// `nextInt(bound)` for a bound that is not a power of two, which Java treats as a special case.
    fn next_int(&mut self, bound: i32) -> i32 {
        loop {
            self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) & ((1 << 48) - 1);
            let bits = (self.0 >> 17) as i32;
            if (bits - bits % bound).checked_add(bound - 1).is_some() {
                return bits % bound;
            }
        }
    }
}

/// The width and height of a seed's field.
pub fn size(seed: i64) -> (usize, usize) {
    JavaRandom::draw_size(seed).1
}

/// The starting position that the official referee generates for `seed`.
///
/// ```
/// let position = td_engine::game::generation::generate_field(1);
/// assert_eq!((position.turns_left(), position.gold_pair()), (128, [100, 100]));
/// ```
pub fn generate_field(seed: i64) -> Position {
    let (mut random, size) = JavaRandom::draw_size(seed);
    let rock_percent = 5 + random.next_int(6);
    let mut position =
        Position::new_empty(size, [STARTING_GOLD; 2], 2 * TURNS as u16, Costs::STANDARD);
    for cell in position.cells() {
        if random.next_int(100) + 1 < rock_percent {
            position.set(cell, Tile::Rocks);
        }
    }
    position
}
