//! The neighbourhood of a cell: eight arms of three tiles, which pair up into four lines.

use super::position::{DIRECTIONS, Position};
use super::tile::{CELLS, Cell, GRID, Side, Tile};
use std::array::from_fn;
use std::sync::OnceLock;

/// An arm's code has one base-6 digit for each tile. The nearest tile is the least significant.
pub const DIGIT_WEIGHTS: [u8; 3] = [1, 6, 36];
pub const CODES: usize = 216;
/// The sentinel index of every cell outside the grid, so that updates need no bounds checks.
pub const OFF_FIELD: usize = CELLS;

/// An arm's tiles relative to one side: its own flowers are tulips.
pub type Arm = [Tile; 3];

pub fn decode_arm(code: usize, side: Side) -> Arm {
    let tile = |digit: u8| Tile::ON_FIELD.get(digit as usize).map_or(Tile::Wall, |&tile| tile);
    DIGIT_WEIGHTS.map(|weight| tile(code as u8 / weight % 6).relative_to(side))
}

/// The cell indices of one cell's eight arms.
pub struct Star {
    /// Arms `2d` and `2d + 1` make line `d`.
    pub arms: [[u16; 3]; 8],
    /// The centre and the cells of its arms.
    cells: CellSet,
}

/// Indexed by the centre cell.
pub fn stars() -> &'static [Star; CELLS] {
    static STARS: OnceLock<[Star; CELLS]> = OnceLock::new();
    STARS.get_or_init(|| from_fn(Star::new))
}

impl Star {
    fn new(centre: usize) -> Self {
        let mut star = Self { arms: [[OFF_FIELD as u16; 3]; 8], cells: CellSet::default() };
        star.cells.insert(centre);
        for (arm, k) in (0..8).flat_map(|arm| (0..3).map(move |k| (arm, k))) {
            let (down, right) = DIRECTIONS[arm / 2];
            let steps = (k as isize + 1) * [1, -1][arm % 2];
            let row = (centre / GRID).wrapping_add_signed(down * steps);
            let col = (centre % GRID).wrapping_add_signed(right * steps);
            if row < GRID && col < GRID {
                star.cells.insert(row * GRID + col);
                star.arms[arm][k] = (row * GRID + col) as u16;
            }
        }
        star
    }
}

/// Every cell's arm codes, updated incrementally from the tiles that differ in a new position.
#[derive(Clone)]
pub struct ArmCodes {
    tiles: [Tile; CELLS],
    /// Its length is a power of two above `OFF_FIELD`, so that a mask replaces the bounds check.
    pub by_cell: [[u8; 8]; 2 * CELLS],
}

impl Default for ArmCodes {
    fn default() -> Self {
        Self { tiles: [Tile::Wall; CELLS], by_cell: [[CODES as u8 - 1; 8]; 2 * CELLS] }
    }
}

impl ArmCodes {
    /// Applies the tiles that differ in `position`. Returns those cells, and every cell of the field
    /// whose arms changed.
    #[inline(always)]
    pub fn update(&mut self, position: &Position) -> CellSet {
        let (stars, mut stale, mut changed) = (stars(), [0; 4], CellSet::default());
        let mut changed_rows = 0u32;
        for row in (0..GRID).rev() {
            changed_rows = 2 * changed_rows
                + u32::from(read_row(&self.tiles, row) != read_row(position.tiles(), row));
        }
        while changed_rows != 0 {
            let row = changed_rows.trailing_zeros() as usize % GRID;
            changed_rows &= changed_rows - 1;
            let mut differences = read_row(&self.tiles, row) ^ read_row(position.tiles(), row);
            while differences != 0 {
                let col = differences.trailing_zeros() as usize / 8;
                differences &= !(0xff << (8 * col));
                let cell = Cell::at(row, col);
                let (tile, star) = (position.tile(cell), &stars[cell.index()]);
                let old = std::mem::replace(&mut self.tiles[cell.index()], tile);
                let change = (tile as u8).wrapping_sub(old as u8);
                for (arm, cells) in star.arms.iter().enumerate() {
                    for k in 0..3 {
                        let code = &mut self.by_cell[cells[k] as usize % (2 * CELLS)][arm ^ 1];
                        *code = code.wrapping_add(change.wrapping_mul(DIGIT_WEIGHTS[k]));
                    }
                }
                stale = from_fn(|word| stale[word] | star.cells.0[word]);
                changed.insert(cell.index());
            }
        }
        let columns = ((1u64 << position.width()) - 1) * 0x0001_0001_0001_0001;
        for (word, bits) in changed.0.iter_mut().enumerate() {
            let rows = position.height().saturating_sub(4 * word).min(4) as u32;
            *bits |= stale[word] & columns.checked_shr(64 - 16 * rows).unwrap_or(0);
        }
        changed
    }
}

#[inline(always)]
fn read_row(tiles: &[Tile; CELLS], row: usize) -> u128 {
    u128::from_le_bytes(from_fn(|col| tiles[row * GRID + col] as u8))
}

/// A bit set of cells. It iterates in ascending order.
#[derive(Clone, Default)]
pub struct CellSet(pub [u64; 4]);

impl CellSet {
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.0.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn insert(&mut self, cell: usize) {
        self.0[cell / 64] |= 1 << (cell % 64);
    }
}

impl Iterator for CellSet {
    type Item = Cell;

    #[inline(always)]
    fn next(&mut self) -> Option<Cell> {
        let word = (0..4).find(|&word| self.0[word] != 0)?;
        let cell = Cell((64 * word) as u8 + self.0[word].trailing_zeros() as u8);
        self.0[word] &= self.0[word] - 1;
        Some(cell)
    }
}
