//! Start positions of training games.

use crate::eval::evaluator::Evaluator;
use crate::game::generation::generate_field;
use crate::game::position::Position;
use crate::game::tile::{Costs, Side};
use crate::players::random::sample_random_move;
use crate::rng::Rng;

/// A position whose value has a smaller magnitude is balanced.
const MAX_BALANCED_VALUE: f32 = 0.2;
const MAX_KOMI: usize = 40;

pub fn play_random_plies(position: &mut Position, ply_count: usize, rng: &mut Rng) {
    for _ in 0..ply_count {
        if !position.is_over() {
            position.plant(sample_random_move(position, rng));
        }
    }
}

/// Draws mostly official starts and short random openings. Some starts have other gold or costs,
/// few plies or a crowded field, so that the network generalizes to unusual opponents and rules.
pub fn draw_start(rng: &mut Rng) -> Position {
    let field = generate_field(rng.next_u64() as i64);
    let mut gold = Side::BOTH.map(|side| field.gold(side));
    if rng.gen_one_in(4) {
        // Log-uniform from 5 to 365, and mostly close, since a one-sided game has little signal.
        gold = gold.map(|_| (5.0 * (4.3 * rng.gen_unit()).exp()) as i32);
        if !rng.gen_one_in(3) {
            gold[1] = (gold[0] + rng.gen_below(25) as i32 - 8).max(0);
        }
    }
    let plies = if rng.gen_one_in(8) { 6 + rng.gen_below(90) } else { field.plies_left() };
    let costs = if rng.gen_one_in(32) { draw_costs(rng) } else { Costs::STANDARD };
    let mut position =
        Position::new_empty((field.width(), field.height()), gold, plies as u16, costs);
    field.cells().for_each(|cell| position.set(cell, field.tile(cell)));
    let opening_plies = match rng.gen_below(20) {
        0..7 => 0,
        7..18 => 1 + rng.gen_below(5),
        _ => rng.gen_below(plies / 4),
    };
    play_random_plies(&mut position, opening_plies, rng);
    position
}

/// Adds gold to the losing side, like komi in Go, until the position is balanced. Most starts are
/// nearly decided, and a mistake in a decided game does not change the result.
pub fn balance_position(position: &mut Position, evaluator: &mut Evaluator) {
    let (mover, is_losing) = (position.side(), evaluator.evaluate_value(position).0 < 0.0);
    let (loser, sign) = if is_losing { (mover, -1.0) } else { (mover.other(), 1.0) };
    for _ in 0..MAX_KOMI {
        if position.is_over() || sign * evaluator.evaluate_value(position).0 < MAX_BALANCED_VALUE {
            return;
        }
        position.add_gold(loser, 1);
    }
}

fn draw_costs(rng: &mut Rng) -> Costs {
    let mut choose = |costs: &[i32]| costs[rng.gen_below(costs.len())];
    Costs([0, choose(&[0, 1, 1, 2]), choose(&[0, 2, 5, 5, 9]), choose(&[0, 0, 0, 1, 2, 5, 30])])
}
