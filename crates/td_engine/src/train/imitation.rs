//! Games of `greedy` against itself, on which a random network is pretrained.

use super::sample::{Sample, set_results};
use super::starts::draw_start;
use crate::eval::policy::RecentMoves;
use crate::game::position::Position;
use crate::game::tile::Cell;
use crate::players::greedy::{Greedy, Style};
use crate::rng::Rng;
use crate::search::endgame::get_terminal_value;

/// `game_id` seeds the game.
pub fn play_imitation_game(game_id: u64) -> Vec<Sample> {
    let (mut rng, mut greedy, mut samples) = (Rng::new(game_id), Greedy::default(), Vec::new());
    let (mut position, mut recent) = (draw_start(&mut rng), RecentMoves::NONE);
    while !position.is_over() {
        let policy = compute_greedy_policy(&mut greedy, &position);
        let weights: Vec<f32> = policy.iter().map(|target| target.1).collect();
        let cell = policy[rng.sample_weighted(&weights)].0;
        // Keep half of the early plies, and fewer of the later ones, which are mostly decided.
        if rng.gen_below(40 + samples.len() * 3) < 20 {
            samples.push(Sample { policy, ..Sample::from_move(game_id, &position, recent, cell) });
        }
        position.plant(cell);
        recent = recent.then(cell);
    }
    set_results(&mut samples, position.side(), position.final_result());
    let value = get_terminal_value(&position).unwrap_or(0.0);
    for sample in &mut samples {
        sample.value = if sample.position.side() == position.side() { value } else { -value };
    }
    samples
}

/// Returns the unnormalized softmax of greedy's scores, in descending order.
fn compute_greedy_policy(greedy: &mut Greedy, position: &Position) -> Vec<(Cell, f32)> {
    let mut scores = greedy.scores(position, Style::BALANCED);
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let max_score = scores[0].1;
    let temperature = 0.2 + 0.04 * max_score.abs();
    scores.iter().map(|&(cell, score)| (cell, ((score - max_score) / temperature).exp())).collect()
}
