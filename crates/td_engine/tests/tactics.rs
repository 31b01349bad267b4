//! The tactical search, on positions whose best play can be counted by hand.

use td_engine::game::generation::generate_field;
use td_engine::game::position::Position;
use td_engine::game::record::Game;
use td_engine::game::text::parse_notation;
use td_engine::game::tile::{Cell, Side};
use td_engine::rng::Rng;
use td_engine::tactics::{find_forcing_line, find_harvests, find_waiting_move, propose_moves};

/// Tulips harvest 609 at (3, 3). One cut leaves 143.
const STAR: &str = "T2T4/1T1T4/2TT4/TTT5/2T5/1T6/T7/8";

fn parse_star(side_gold_and_turns: &str) -> Position {
    parse_notation(&format!("{STAR} {side_gold_and_turns}")).unwrap()
}

/// Returns the largest harvest of tulips in the forcing line that starts with `prefix`.
fn get_largest_harvest(position: &Position, prefix: &[Cell]) -> i32 {
    let (line, mut position) = (find_forcing_line(position, prefix), position.clone());
    let earnings = line.into_iter().map(|cell| (position.side(), position.plant(cell).earned()));
    earnings.filter(|&(side, _)| side == Side::Tulips).map(|(_, earned)| earned).max().unwrap_or(0)
}

#[test]
fn harvests_include_unaffordable_ones_of_either_side() {
    let position = parse_notation("TTTR4/8/8/8/8/8/8/DD1DD3 tulips 0 0 10").unwrap();
    let harvests = find_harvests(&position).into_iter();
    let harvests: Vec<_> = harvests.map(|found| (found.side, found.cell, found.earned)).collect();
    assert_eq!(harvests, [(Side::Daisies, Cell::at(7, 2), 12), (Side::Tulips, Cell::at(0, 3), 7)]);
}

#[test]
fn richer_opponent_cuts_an_unharvested_star() {
    let position = parse_star("tulips 20 50 20");
    assert_eq!(propose_moves(&position), [Cell::at(3, 3)]);
    assert_eq!(get_largest_harvest(&position, &[Cell::at(7, 7)]), 143);
}

#[test]
fn safe_star_is_grown_twice() {
    let position = parse_star("tulips 50 0 20");
    assert_eq!(get_largest_harvest(&position, &[]), 1596);
    // A waiting move postpones both growths, and a growth as the first move is one of the two.
    assert_eq!(get_largest_harvest(&position, &[Cell::at(7, 7)]), 1596);
    assert_eq!(get_largest_harvest(&position, &[Cell::at(3, 4)]), 1596);
}

#[test]
fn last_turn_harvests() {
    assert_eq!(find_forcing_line(&parse_star("tulips 50 0 1"), &[]), [Cell::at(3, 3)]);
}

#[test]
fn poorer_side_cuts_only_in_a_proposal() {
    let position = parse_star("daisies 500 20 20");
    assert!(get_largest_harvest(&position, &[]) >= 609);
    assert_eq!(get_largest_harvest(&position, &propose_moves(&position)[1..]), 143);
}

#[test]
fn quiet_position_has_no_forcing_moves() {
    let position = parse_notation("GGG5/8/8/8/8/8/8/8 tulips 100 100 10").unwrap();
    assert_eq!(propose_moves(&position), []);
    assert_eq!(position.effect(find_waiting_move(&position)).cost, 0);
}

#[test]
fn lines_are_legal_and_harvests_follow_the_rules_in_random_games() {
    let (mut rng, mut harvest_count) = (Rng::new(1), 0);
    for seed in 0..8 {
        let mut game = Game::new(generate_field(seed));
        while !game.is_over() {
            let position = game.position().clone();
            for harvest in find_harvests(&position) {
                if harvest.side == position.side() {
                    let mut expected = game.harvest(harvest.cell);
                    expected.sort_by_key(|cell| cell.index());
                    assert_eq!(harvest.tiles, expected);
                    harvest_count += 1;
                }
            }
            let mut cells: Vec<_> = position.affordable_cells().collect();
            cells.sort_by_key(|&cell| position.effect(cell).cost);
            let cell = cells[rng.gen_below(cells.len().div_ceil(4))];
            if position.turns_left().is_multiple_of(8) {
                let mut variation = game.clone();
                for cell in find_forcing_line(&position, &[cell]) {
                    variation.play(cell.row() as i64, cell.col() as i64).unwrap();
                }
            }
            game.play(cell.row() as i64, cell.col() as i64).unwrap();
        }
    }
    assert!(harvest_count > 100);
}
