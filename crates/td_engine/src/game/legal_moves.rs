//! The legal moves of a position, as an indexable bit set.

use super::position::Position;
use super::tile::{CELLS, Cell, GRID, Tile};

/// An immutable sequence of cells in row-major order.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct LegalMoves {
    /// A bit mask of the legal columns of each row.
    rows: [u16; GRID],
    /// The number of moves in each row and the rows above it.
    prefix_sums: [u16; GRID],
}

impl LegalMoves {
    /// The cells that the mover can afford.
    #[inline]
    pub fn new(position: &Position) -> Self {
        let mut rows = [0; GRID];
        let field_rows = &mut rows[..position.height()];
        if Tile::ON_FIELD.into_iter().all(|tile| position.can_afford(tile)) {
            field_rows.fill(((1u32 << position.width()) - 1) as u16);
        } else {
            let affordable_tiles = Tile::ON_FIELD
                .iter()
                .fold(0, |set, &tile| set | u16::from(position.can_afford(tile)) << tile as u8);
            let push_bit = |mask: u16, &tile: &Tile| mask << 1 | affordable_tiles >> tile as u8 & 1;
            for (mask, tiles) in field_rows.iter_mut().zip(position.tiles().chunks(GRID)) {
                *mask = tiles.iter().rev().fold(0, push_bit);
            }
        }
        let mut prefix_sums = rows.map(|row| row.count_ones() as u16);
        (1..GRID).for_each(|row| prefix_sums[row] += prefix_sums[row - 1]);
        Self { rows, prefix_sums }
    }

    pub fn count(&self) -> usize {
        self.prefix_sums[GRID - 1] as usize
    }

    /// The move at `index`, which must be below `count`.
    pub fn get(&self, index: usize) -> Cell {
        let row = self.prefix_sums.iter().filter(|&&sum| sum as usize <= index).count();
        let offset = index - row.checked_sub(1).map_or(0, |row| self.prefix_sums[row] as usize);
        let columns = (0..offset).fold(self.rows[row], |columns, _| columns & (columns - 1));
        Cell::at(row, columns.trailing_zeros() as usize)
    }

    /// The index of the move at `row` and `col`, if it is legal.
    pub fn find(&self, row: i64, col: i64) -> Option<usize> {
        let (row @ 0..16, col @ 0..16) = (row, col) else { return None };
        let (columns, sum) = (self.rows[row as usize] >> col, self.prefix_sums[row as usize]);
        (columns & 1 == 1).then(|| sum as usize - columns.count_ones() as usize)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cell> + use<> {
        let (mut cells, mut count) = ([Cell(0); CELLS], 0);
        for (row, mut columns) in self.rows.into_iter().enumerate() {
            while columns != 0 {
                cells[count] = Cell::at(row, columns.trailing_zeros() as usize);
                (count, columns) = (count + 1, columns & (columns - 1));
            }
        }
        cells.into_iter().take(count)
    }
}
