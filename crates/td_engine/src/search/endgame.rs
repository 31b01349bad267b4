//! The values of positions whose result is certain.

use crate::game::position::Position;

/// The value of a win by no margin. The rest, up to 1, is for the margin in gold, so that the
/// leader protects its lead and the loser reduces it.
pub const WIN_VALUE: f32 = 0.8;

fn compute_final_value(own_gold: i32, opponent_gold: i32) -> f32 {
    let lead = own_gold - opponent_gold;
    WIN_VALUE * lead.signum() as f32
        + (1.0 - WIN_VALUE) * lead as f32 / (own_gold as f32 + opponent_gold as f32 + 20.0)
}

/// Returns the value of a finished game for the side that would move next.
pub fn get_terminal_value(position: &Position) -> Option<f32> {
    let [own_gold, opponent_gold] = position.gold_pair();
    match position.plies_left() {
        0 => Some(compute_final_value(own_gold, opponent_gold)),
        _ => position.is_out_of_gold().then_some(-1.0),
    }
}

/// Returns the value of a position that is over or has one ply left.
pub fn get_exact_value(position: &Position) -> Option<f32> {
    if position.plies_left() != 1 || position.is_out_of_gold() {
        return get_terminal_value(position);
    }
    let [own_gold, opponent_gold] = position.gold_pair();
    let profit = position.effect(position.most_profitable_move()?).profit();
    Some(compute_final_value(own_gold + profit, opponent_gold))
}

/// Converts an exact value to a result: 1, 0 or -1.
pub fn get_result(exact_value: f32) -> i32 {
    (exact_value / (0.75 * WIN_VALUE)) as i32
}
