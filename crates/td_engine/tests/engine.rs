//! Tests of the rules and the lawn that need private state, or the overflow checks of a debug build.

use std::io::Read;
use td_engine::game::generation::generate_field;
use td_engine::game::legal_moves::LegalMoves;
use td_engine::game::position::Position;
use td_engine::game::text::{notation, parse_notation};
use td_engine::lawn::grid::Lawn;
use td_engine::lawn::reader::{count_flowers, read_lawn};
use td_engine::rng::Rng;

/// Every position of `game_count` random games.
fn generate_positions(game_count: i64) -> Vec<Position> {
    let (mut rng, mut positions) = (Rng::new(1), Vec::new());
    for mut position in (0..game_count).map(|seed| generate_field(seed * 7919)) {
        while !position.is_over() {
            positions.push(position.clone());
            let moves = LegalMoves::new(&position);
            position.plant(moves.get(rng.gen_below(moves.count())));
        }
    }
    positions
}

#[test]
fn incremental_state_equals_parsed_state() {
    for position in generate_positions(5) {
        assert_eq!(parse_notation(&notation(&position)), Ok(position));
    }
}

#[test]
fn legal_moves_index_the_affordable_cells() {
    for position in generate_positions(3) {
        let moves = LegalMoves::new(&position);
        assert!(moves.iter().eq(position.affordable_cells()));
        for (index, cell) in moves.iter().enumerate() {
            assert_eq!(moves.get(index), cell);
            assert_eq!(moves.find(cell.row() as i64, cell.col() as i64), Some(index));
        }
    }
}

/// Returns a few bytes per call, as a slow pipe does.
struct ShortReader<'a>(&'a [u8], Rng);

impl Read for ShortReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(1 + self.1.gen_below(5));
        self.0.read(&mut buffer[..length])
    }
}

#[test]
fn lawn_reader_handles_short_reads() {
    let lawn = Lawn::random(40, 1).unwrap();
    let rows = String::from_utf8(lawn.try_to_text().unwrap()).unwrap();
    let text = format!("\u{feff}{}", rows.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(read_lawn(ShortReader(bytes, Rng::new(1))).unwrap().stages(), lawn.stages());
        let counts = count_flowers(ShortReader(bytes, Rng::new(2))).unwrap();
        assert_eq!(counts[0].value as usize, lawn.count_flowers_at(lawn.step_count()));
    }
}
