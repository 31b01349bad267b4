//! Ends a game when the searches of both sides agree on the winner.

use crate::game::tile::Side;

const MIN_VALUE: f32 = 0.92;
const MIN_PLIES: i32 = 4;

/// Counts the consecutive plies on which one side's value exceeded `MIN_VALUE`, positive for tulips.
#[derive(Default)]
pub struct Adjudicator(i32);

impl Adjudicator {
    /// Records the latest `value` for `mover`, and returns the winner if the game is decided.
    pub fn update(&mut self, mover: Side, value: f32) -> Option<Side> {
        let value = if mover == Side::Tulips { value } else { -value };
        let sign = i32::from(value > MIN_VALUE) - i32::from(value < -MIN_VALUE);
        self.0 = if sign * self.0 > 0 { self.0 + sign } else { sign };
        (self.0.abs() >= MIN_PLIES).then_some(Side::BOTH[usize::from(self.0 < 0)])
    }
}
