//! A quiescence search over harvests, cuts and blocks, which counts gold and uses no network.
//!
//! Reviews use it to propose moves and to play out the harvests that explain the engine's
//! evaluation. Every move of a line is legal, so playing the line reproduces its figures.

mod moves;
mod search;
mod stars;

use crate::game::position::Position;
use crate::game::tile::{Cell, PAYOUT, Side};
use moves::{Budget, CutPolicy};
use search::Search;
use stars::Stars;
use std::cmp::Reverse;

/// The moves that the side to move may spend on growing a star. Its opponent gets none: each one
/// multiplies a harvest, so if both sides grew, the last move before the horizon would dominate.
const GROWTH_COUNT: u8 = 2;

/// A harvest that `side` would make by planting on `cell`.
#[derive(Debug, PartialEq, Eq)]
pub struct Harvest {
    pub side: Side,
    pub cell: Cell,
    pub earned: i32,
    /// The harvested cells in row-major order, `cell` included.
    pub tiles: Vec<Cell>,
}

/// Returns the available harvests of both sides, affordable or not, in descending order of gold.
///
/// ```
/// use td_engine::game::text::parse_notation;
/// use td_engine::tactics::find_harvests;
///
/// let position = parse_notation("TTT5/8/8/8/8/8/8/8 daisies 100 100 10").unwrap();
/// assert_eq!(find_harvests(&position)[0].earned, 7);
/// ```
pub fn find_harvests(position: &Position) -> Vec<Harvest> {
    let mut harvests = Vec::new();
    for side in Side::BOTH {
        for cell in position.cells().filter(|&cell| position.harvest_size(cell, side) > 0) {
            let tiles = stars::list_harvested_cells(position, cell, side);
            harvests.push(Harvest { side, cell, earned: PAYOUT[tiles.len()], tiles });
        }
    }
    harvests.sort_by_key(|harvest| Reverse(harvest.earned));
    harvests
}

/// Returns `prefix`, whose moves must be legal, followed by the best forcing play of both sides.
///
/// The depth limit of the side to move starts at its last move in `prefix`.
pub fn find_forcing_line(position: &Position, prefix: &[Cell]) -> Vec<Cell> {
    let (mut position, mut budgets) = (position.clone(), [GROWTH_COUNT, 0].map(Budget::new));
    for (index, &cell) in prefix.iter().enumerate() {
        if index % 2 == 0 {
            budgets[0] = Budget::new(GROWTH_COUNT).spend_on_given_move(&position, cell);
        }
        position.plant(cell);
        budgets.reverse();
    }
    [prefix, &Search::new(CutPolicy::Recapturable).find_line(&position, budgets)].concat()
}

/// Returns the distinct moves that win the most gold: one if cuts are recaptured, and one if they
/// are permanent. The game must not be over.
pub fn propose_moves(position: &Position) -> Vec<Cell> {
    let searches = [(CutPolicy::Recapturable, GROWTH_COUNT), (CutPolicy::Permanent, 0)];
    let find_first_move = |(policy, growth_count)| {
        let budgets = [growth_count, 0].map(Budget::new);
        Search::new(policy).find_line(position, budgets).first().copied()
    };
    let mut moves: Vec<Cell> = searches.into_iter().filter_map(find_first_move).collect();
    moves.dedup();
    moves
}

/// Returns the move that is closest to a pass. The game must not be over.
pub fn find_waiting_move(position: &Position) -> Cell {
    moves::select_waiting_move(position, &Stars::find_for_both_sides(position))
}
