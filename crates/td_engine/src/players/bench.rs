//! Fixed searches that measure speed, and detect any change in the search's results.

use super::greedy::{Greedy, Style};
use crate::game::generation::generate_field;
use crate::game::position::Position;
use crate::rng::Rng;
use crate::search::limits::Limits;
use crate::search::searcher::Searcher;
use crate::thread_pool::InterruptCheck;

pub const NODES: u64 = 15_000;
const GAME_COUNT: u64 = 8;
const SAMPLED_PLIES: [usize; 5] = [4, 12, 20, 28, 60];
const HASHED_MOVE_COUNT: usize = 5;

pub struct Report {
    pub position_count: usize,
    pub simulation_count: u64,
    /// A CRC-32 of the best moves and their visits, the same on every machine.
    pub signature: u32,
}

fn generate_positions() -> Vec<Position> {
    let mut positions = Vec::new();
    for seed in 0..GAME_COUNT {
        let (mut position, mut greedy, mut rng) =
            (generate_field(seed as i64), Greedy::default(), Rng::new(seed));
        for ply in 1..=SAMPLED_PLIES[SAMPLED_PLIES.len() - 1] {
            position.plant(greedy.choose(&position, Style::BALANCED, &mut rng));
            if SAMPLED_PLIES.contains(&ply) {
                positions.push(position.clone());
            }
        }
    }
    positions
}

pub fn bench(searcher: &mut Searcher, nodes: u64, is_interrupted: InterruptCheck) -> Report {
    let positions = generate_positions();
    let (mut simulation_count, mut hasher) = (0, crc32fast::Hasher::new());
    for position in &positions {
        let candidates = searcher.search(position, &Limits::from_nodes(nodes), is_interrupted);
        let best_moves: Vec<_> = (candidates.iter().take(HASHED_MOVE_COUNT))
            .map(|candidate| ((candidate.cell.row(), candidate.cell.col()), candidate.visits))
            .collect();
        hasher.update(format!("{best_moves:?}").as_bytes());
        simulation_count += searcher.get_simulation_count();
    }
    Report { position_count: positions.len(), simulation_count, signature: hasher.finalize() }
}
