//! An unvalidated description of a position, and its validation.

use super::position::Position;
use super::tile::{Cell, Costs, GRID, Side, Tile, quote};

pub const TURNS: i64 = 128;
pub const STARTING_GOLD: i32 = 100;
pub const MIN_SIDE: usize = 8;
/// This plus 128 of the largest harvests still fits in 32 bits.
pub const MAX_GOLD: i64 = 1_000_000_000;

pub struct Setup {
    pub rows: Vec<String>,
    /// Tulips' gold, then daisies'.
    pub gold: [i64; 2],
    pub side: Side,
    /// The mover's own turns, this one included.
    pub turns_left: i64,
    pub costs: [i64; 4],
}

pub fn check_range(name: &str, value: i64, min: i64, max: i64) -> Result<i32, String> {
    if (min..=max).contains(&value) {
        Ok(value as i32)
    } else {
        Err(format!("{name} must be from {min} to {max}, not {value}"))
    }
}

pub fn check_field_side(name: &str, length: i64) -> Result<usize, String> {
    check_range(name, length, MIN_SIDE as i64, GRID as i64).map(|length| length as usize)
}

impl Setup {
    pub fn position(&self) -> Result<Position, String> {
        let width = self.rows.first().map_or(0, |row| row.chars().count());
        let mut tiles = Vec::new();
        for (row, letters) in self.rows.iter().enumerate() {
            for (col, letter) in letters.chars().enumerate() {
                let tile = Tile::ON_FIELD.into_iter().find(|tile| tile.letter() == letter);
                tiles.push(tile.ok_or_else(|| {
                    format!("unknown letter {letter:?} at row {row}, column {col}: tiles are S, G, R, T and D")
                })?);
            }
            if letters.len() != width {
                let (quoted, length) = (quote(letters), letters.len());
                return Err(format!(
                    "ragged rows: row {row} ({quoted}) has {length} tiles, row 0 has {width}"
                ));
            }
        }
        let height = check_field_side("the field's height", self.rows.len() as i64)?;
        let size = (check_field_side("the field's width", width as i64)?, height);
        let (mut gold, mut costs) = ([0; 2], [0; 4]);
        for (checked, &value) in gold.iter_mut().zip(&self.gold) {
            *checked = check_range("gold", value, 0, MAX_GOLD)?;
        }
        for (checked, &value) in costs.iter_mut().zip(&self.costs) {
            *checked = check_range("a cost", value, 0, MAX_GOLD)?;
        }
        // Daisies move last, so only tulips can be to move with no turn left.
        let turns = check_range("turns left", self.turns_left, self.side as i64, TURNS)?;
        let mut position =
            Position::new_empty(size, gold, (2 * turns - self.side as i32) as u16, Costs(costs));
        position.cells().zip(tiles).for_each(|(cell, tile)| position.set(cell, tile));
        match position.cells().find(|&cell| is_in_run_of_four(&position, cell)) {
            None => Ok(position),
            Some(cell) => Err(format!(
                "a run of four flowers through row {}, column {} would have been harvested",
                cell.row(),
                cell.col()
            )),
        }
    }
}

fn is_in_run_of_four(position: &Position, cell: Cell) -> bool {
    let is_harvestable =
        |side: Side| position.tile(cell) == side.flower() && position.harvest_size(cell, side) > 0;
    Side::BOTH.into_iter().any(is_harvestable)
}
