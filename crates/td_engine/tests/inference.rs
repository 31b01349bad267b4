//! Integer inference, with the overflow checks of a debug build.

use std::sync::Arc;
use td_engine::eval::evaluator::Evaluator;
use td_engine::eval::network::Network;
use td_engine::eval::policy::{PolicyInputs, RecentMoves};
use td_engine::eval::shape::{MAX_WEIGHT, count_weights};
use td_engine::eval::weights_file::{self, SHIPPED, WeightsError};
use td_engine::game::generation::generate_field;
use td_engine::game::position::Position;
use td_engine::game::tile::Cell;
use td_engine::players::random::sample_random_move;
use td_engine::rng::Rng;
use td_engine::simd::SimdBackend;

/// Returns a sixth of the positions of `game_count` random games, on fields of all sizes.
fn generate_positions(game_count: i64) -> Vec<Position> {
    let (mut rng, mut positions) = (Rng::new(1), Vec::new());
    for mut position in (0..game_count).map(|seed| generate_field(seed * 7919)) {
        while !position.is_over() {
            if rng.gen_one_in(6) {
                positions.push(position.clone());
            }
            position.plant(sample_random_move(&position, &mut rng));
        }
    }
    positions
}

fn load_shipped_network() -> Arc<Network> {
    Arc::new(Network::new(&weights_file::read(SHIPPED).unwrap()))
}

#[test]
fn incremental_simd_inference_equals_fresh_portable_inference() {
    let mut rng = Rng::new(2);
    let extreme: Vec<i16> =
        (0..count_weights()).map(|_| [-MAX_WEIGHT, MAX_WEIGHT, 7][rng.gen_below(3)]).collect();
    let recent = RecentMoves([Some(Cell(0)), Some(Cell(51))]);
    let inputs = PolicyInputs { recent, ..PolicyInputs::NONE };
    for network in [load_shipped_network(), Arc::new(Network::new(&extreme))] {
        let mut incremental = Evaluator::new(network.clone(), SimdBackend::best());
        for position in generate_positions(12) {
            let mut fresh = Evaluator::new(network.clone(), SimdBackend::PORTABLE);
            let [actual, expected] = [&mut incremental, &mut fresh].map(|evaluator| {
                let (value, context) = evaluator.evaluate_value(&position);
                let moves = evaluator.evaluate_policy(&position, &context, inputs, 256, f32::MAX);
                assert_eq!(moves.len(), position.affordable_cells().count());
                assert!(moves.is_sorted_by(|a, b| a > b));
                (value, moves.iter().map(|scored| scored.0).collect::<Vec<_>>())
            });
            assert_eq!(actual, expected);
        }
    }
}

#[test]
fn value_is_the_same_on_a_cache_hit_and_after_eviction() {
    let mut evaluator = Evaluator::new(load_shipped_network(), SimdBackend::best());
    let positions = generate_positions(1500);
    assert!(positions.len() > 40_000);
    let values: Vec<_> =
        positions.iter().map(|position| evaluator.evaluate_value(position).0).collect();
    for (position, expected) in positions.iter().zip(values).rev() {
        assert_eq!(evaluator.evaluate_value(position).0, expected);
    }
}

#[test]
fn invalid_weights_files_report_their_cause() {
    let read_modified = |index: usize, byte: u8| {
        let mut bytes = SHIPPED.to_vec();
        bytes[index] ^= byte;
        weights_file::read(&bytes).unwrap_err()
    };
    assert_eq!(read_modified(0, 1), WeightsError::WrongMagic);
    assert_eq!(read_modified(8, 1), WeightsError::UnknownVersion(3));
    assert_eq!(read_modified(15, 0x80), WeightsError::Damaged);
    assert_eq!(read_modified(16, 1), WeightsError::UnknownShape);
    assert_eq!(read_modified(5000, 1), WeightsError::Damaged);
    let too_large = vec![MAX_WEIGHT + 1; count_weights()];
    assert_eq!(weights_file::write(&too_large), Err(WeightsError::OutOfRange(MAX_WEIGHT + 1)));
}
