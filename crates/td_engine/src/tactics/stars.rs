//! The stars of one side: the flowers that planting on a cell would join.

use crate::game::arms::{OFF_FIELD, stars};
use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell, GRID, PAYOUT, Side};
use std::cmp::Reverse;

/// A harvest needs this many flowers on one line, besides the planted one.
const MIN_LINE_FLOWERS: usize = 3;
/// The padded grid has three empty cells around each row, so arms need no bounds checks.
const STRIDE: usize = GRID + 3;
const MARGIN: usize = 3 * STRIDE + 3;
const PADDED_CELLS: usize = GRID * STRIDE;

pub struct Stars {
    /// For each cell, the number of flowers in its eight arms.
    pub arm_flowers: [u8; CELLS],
    /// The affordable cells with at least three flowers in their arms.
    pub centres: Vec<Cell>,
    /// The centres that harvest, in descending order of profit.
    pub harvests: Vec<Cell>,
}

impl Stars {
    pub fn find(position: &Position, side: Side) -> Self {
        let arm_flowers = count_arm_flowers(position, side);
        let is_centre = |cell: &Cell| {
            let tile = position.tile(*cell);
            usize::from(arm_flowers[cell.index()]) >= MIN_LINE_FLOWERS
                && tile != side.flower()
                && position.costs().get_cost(tile) <= position.gold(side)
        };
        // A cell outside the field is a wall, which no side can afford.
        let centres: Vec<_> = (0..=u8::MAX).map(Cell).filter(is_centre).collect();
        let mut harvests = centres.clone();
        harvests.retain(|&cell| position.harvest_size(cell, side) > 0);
        harvests.sort_by_cached_key(|&cell| Reverse(compute_profit(position, cell, side)));
        Self { arm_flowers, centres, harvests }
    }

    /// Returns the stars of the side to move, then its opponent's.
    pub fn find_for_both_sides(position: &Position) -> [Self; 2] {
        [position.side(), position.side().other()].map(|side| Self::find(position, side))
    }
}

/// The unbroken run of one side's flowers from a centre in one direction.
pub struct Arm {
    indices: &'static [u16],
    /// The cell after the run, if it is on the grid and within three cells of the centre.
    pub end: Option<Cell>,
}

impl Arm {
    pub fn flowers(&self) -> impl Iterator<Item = Cell> + use<> {
        self.indices.iter().map(|&index| Cell(index as u8))
    }
}

/// Arms `2 * d` and `2 * d + 1` lie on one line.
pub fn get_arms(position: &Position, centre: Cell, side: Side) -> [Arm; 8] {
    let to_cell = |&index: &u16| (usize::from(index) != OFF_FIELD).then_some(Cell(index as u8));
    stars()[centre.index()].arms.each_ref().map(|indices| {
        let cells = indices.iter().map_while(to_cell);
        let length = cells.take_while(|&cell| position.tile(cell) == side.flower()).count();
        Arm { indices: &indices[..length], end: indices.get(length).and_then(to_cell) }
    })
}

/// Returns `centre` and the flowers that `side` would harvest there, in row-major order.
pub fn list_harvested_cells(position: &Position, centre: Cell, side: Side) -> Vec<Cell> {
    let mut cells = vec![centre];
    for [first, second] in get_arms(position, centre, side).as_chunks().0 {
        if first.indices.len() + second.indices.len() >= MIN_LINE_FLOWERS {
            cells.extend(first.flowers().chain(second.flowers()));
        }
    }
    cells.sort_by_key(|cell| cell.index());
    cells
}

/// Returns the gold that `side` would gain by planting on `cell`, whichever side is to move.
pub fn compute_profit(position: &Position, cell: Cell, side: Side) -> i32 {
    PAYOUT[position.harvest_size(cell, side)] - position.costs().get_cost(position.tile(cell))
}

fn count_arm_flowers(position: &Position, side: Side) -> [u8; CELLS] {
    let mut flowers = [0u8; MARGIN + PADDED_CELLS + MARGIN];
    for (padded, row) in flowers[MARGIN..].chunks_mut(STRIDE).zip(position.tiles().chunks(GRID)) {
        padded.iter_mut().zip(row).for_each(|(bit, &tile)| *bit = u8::from(tile == side.flower()));
    }
    let mut counts = [0u8; PADDED_CELLS];
    for step in [1, STRIDE - 1, STRIDE, STRIDE + 1] {
        for starts in [[1, 2, 3].map(|k| MARGIN + k * step), [1, 2, 3].map(|k| MARGIN - k * step)] {
            let [near, middle, far] = starts.map(|start| &flowers[start..start + PADDED_CELLS]);
            for index in 0..PADDED_CELLS {
                let both = near[index] & middle[index];
                counts[index] += near[index] + both + (both & far[index]);
            }
        }
    }
    let mut unpadded = [0; CELLS];
    for (row, padded) in unpadded.chunks_mut(GRID).zip(counts.chunks(STRIDE)) {
        row.copy_from_slice(&padded[..GRID]);
    }
    unpadded
}
