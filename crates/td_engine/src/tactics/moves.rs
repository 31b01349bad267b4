//! Move generation: the few moves of a position that affect a harvest.

use super::stars::{Stars, compute_profit, get_arms};
use crate::game::position::Position;
use crate::game::tile::{Cell, Tile};
use std::cmp::Reverse;

/// The number of stars that a cut is scored against, and that may be grown.
const MAX_STARS: usize = 4;
const MIN_HARVEST_SIZE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MoveKind {
    Harvest,
    Defend,
    Wait,
    Grow,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CutPolicy {
    /// A cut is generated only if its side would win the fight for the tile.
    Recapturable,
    /// Every affordable cut is generated.
    Permanent,
}

/// The depth limit of one side. It counts harvests and not plies, which avoids a horizon effect
/// from delaying moves.
#[derive(Clone, Copy)]
pub struct Budget {
    pub harvest_count: u8,
    growth_count: u8,
    /// The maximum number of moves of each kind.
    width: usize,
}

impl Budget {
    pub fn new(growth_count: u8) -> Self {
        Self { harvest_count: 2, growth_count, width: 3 }
    }

    /// A side grows a star only with consecutive moves at the start of its search.
    pub fn spend(self, kind: MoveKind) -> Self {
        Self {
            harvest_count: self.harvest_count - u8::from(kind == MoveKind::Harvest),
            growth_count: if kind == MoveKind::Grow { self.growth_count - 1 } else { 0 },
            width: 2,
        }
    }

    /// Charges a move that the caller chose. A move that is no growth only postpones growing, so
    /// the lines of different moves are comparable.
    pub fn spend_on_given_move(mut self, position: &Position, cell: Cell) -> Self {
        if position.effect(cell).flowers > 0 {
            self.harvest_count -= 1;
        } else if grows_largest_star(position, &Stars::find(position, position.side()), cell) {
            self.growth_count -= 1;
        }
        self
    }
}

/// The search keeps the first of equal moves, so the simplest come first.
pub fn generate_moves(
    position: &Position,
    own_budget: Budget,
    opponent_budget: Budget,
    cut_policy: CutPolicy,
) -> Vec<(Cell, MoveKind)> {
    let stars = Stars::find_for_both_sides(position);
    let ([own, opponent], width) = (&stars, own_budget.width);
    let is_quiet = |cell: &Cell| position.effect(*cell).flowers == 0 && is_solvent(position, *cell);
    let mut moves = Vec::new();
    if own_budget.harvest_count > 0 {
        moves.extend(own.harvests.iter().take(width).map(|&cell| (cell, MoveKind::Harvest)));
    }
    if own_budget.growth_count > 0 && own_budget.harvest_count > 0 {
        let growths = generate_growths(position, own).into_iter().filter(is_quiet).take(width);
        moves.extend(growths.map(|cell| (cell, MoveKind::Grow)));
    }
    if let (Some(&centre), 1..) = (opponent.harvests.first(), opponent_budget.harvest_count) {
        let can_cut = position.can_afford(Tile::Tulip)
            && (cut_policy == CutPolicy::Permanent || !loses_fight(position, centre));
        let cuts = if can_cut { generate_cuts(position, &opponent.harvests) } else { Vec::new() };
        let block = Some(centre).filter(|&cell| position.tile(cell) != position.side().flower());
        // A defence that also grows the mover's star would bypass `growth_count`.
        let is_defence = |cell: &Cell| is_quiet(cell) && !grows_largest_star(position, own, *cell);
        let cuts = cuts.into_iter().filter(is_defence).take(width);
        moves.extend(cuts.chain(block.filter(is_defence)).map(|cell| (cell, MoveKind::Defend)));
    }
    // A harvest or a block that costs no more than grass dominates a waiting move.
    let waiting_profit = -position.costs().get_cost(Tile::Grass);
    let dominates_waiting = |&(cell, kind): &(Cell, MoveKind)| {
        kind != MoveKind::Grow && position.effect(cell).profit() >= waiting_profit
    };
    if !moves.iter().any(dominates_waiting) {
        moves.push((select_waiting_move(position, &stars), MoveKind::Wait));
    }
    moves
}

/// Returns the cheapest cell, with ties broken by the fewest flowers in its arms.
pub fn select_waiting_move(position: &Position, [own, opponent]: &[Stars; 2]) -> Cell {
    let tiles = Tile::ON_FIELD.into_iter().filter(|&tile| position.count(tile) > 0);
    let cheapest = tiles.min_by_key(|&tile| position.costs().get_cost(tile));
    // The low byte of a key is its cell, so one vectorizable minimum selects the cell.
    let keys = position.tiles().iter().enumerate().map(|(index, &tile)| {
        let flower_count = 2 * own.arm_flowers[index] + opponent.arm_flowers[index];
        let rank = if Some(tile) == cheapest { flower_count } else { u8::MAX };
        u16::from_be_bytes([rank, index as u8])
    });
    Cell(keys.min().unwrap_or_default() as u8)
}

/// Whether the mover can pay for `cell`, and for another tile on its next turn.
fn is_solvent(position: &Position, cell: Cell) -> bool {
    let gold = position.gold_pair()[0] - position.costs().get_cost(position.tile(cell));
    let is_affordable = |tile| position.count(tile) > 1 && position.costs().get_cost(tile) <= gold;
    gold >= 0 && (position.turns_left() == 1 || Tile::ON_FIELD.into_iter().any(is_affordable))
}

/// Whether planting on `cell` gives the mover a larger harvest than any in `own`.
fn grows_largest_star(position: &Position, own: &Stars, cell: Cell) -> bool {
    let (side, next) = (position.side(), position.with_move(cell));
    let largest_size = own.harvests.first().map(|&centre| position.harvest_size(centre, side));
    let mut ends = get_arms(position, cell, side).into_iter().filter_map(|arm| arm.end);
    ends.any(|end| next.harvest_size(end, side) > largest_size.unwrap_or(MIN_HARVEST_SIZE))
}

/// Whether the opponent has the gold and the turns to recapture every cut, and then to harvest at
/// `centre`. Such a fight costs both sides the same, so the search skips it.
fn loses_fight(position: &Position, centre: Cell) -> bool {
    let ([own_gold, opponent_gold], costs) = (position.gold_pair(), position.costs());
    let Some(cut_count) = own_gold.checked_div(costs.get_cost(Tile::Tulip)) else { return false };
    cut_count * costs.get_cost(Tile::Tulip) <= opponent_gold - costs.get_cost(position.tile(centre))
        && (cut_count as usize) < position.plies_left() / 2
}

/// Returns the overwrites that reduce the opponent's largest harvest by more than their cost, in
/// ascending order of what its `harvests` still earn.
fn generate_cuts(position: &Position, harvests: &[Cell]) -> Vec<Cell> {
    let (opponent, mut trial) = (position.side().other(), position.clone());
    let break_even =
        compute_profit(position, harvests[0], opponent) - position.costs().get_cost(Tile::Tulip);
    let mut cuts = Vec::new();
    for cell in get_arms(position, harvests[0], opponent).iter().flat_map(|arm| arm.flowers()) {
        trial.set(cell, position.side().flower());
        if compute_profit(&trial, harvests[0], opponent) < break_even {
            let centres = harvests.iter().take(MAX_STARS);
            let profits = centres.map(|&centre| compute_profit(&trial, centre, opponent).max(0));
            let key = profits.fold((0, 0), |(max, sum), profit| (profit.max(max), sum + profit));
            cuts.push((key, cell));
        }
        trial.set(cell, opponent.flower());
    }
    cuts.sort_by_key(|&(key, _)| key);
    cuts.into_iter().map(|(_, cell)| cell).collect()
}

/// Returns the moves that prepare a larger harvest than any in `own`, in descending order of profit.
fn generate_growths(position: &Position, own: &Stars) -> Vec<Cell> {
    let (side, mut trial, mut centres) = (position.side(), position.clone(), own.centres.clone());
    let current_profit =
        own.harvests.first().map_or(0, |&cell| compute_profit(position, cell, side));
    centres.sort_by_key(|centre| Reverse(own.arm_flowers[centre.index()]));
    let mut growths = Vec::new();
    for &centre in centres.iter().take(MAX_STARS) {
        for cell in get_arms(position, centre, side).into_iter().filter_map(|arm| arm.end) {
            let tile = position.tile(cell);
            if position.can_afford(tile) && position.harvest_size(cell, side) == 0 {
                trial.set(cell, side.flower());
                let profit = compute_profit(&trial, centre, side) - position.costs().get_cost(tile);
                growths.extend((profit > current_profit).then_some((profit, cell)));
                trial.set(cell, tile);
            }
        }
    }
    growths.sort_by_key(|&(profit, _)| Reverse(profit));
    growths.dedup_by_key(|&mut (_, cell)| cell);
    growths.into_iter().map(|(_, cell)| cell).collect()
}
