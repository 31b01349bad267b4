//! The rules: a position and how a move changes it.

use super::tile::{CELLS, Cell, Costs, GRID, PAYOUT, Side, Tile};
use crate::rng::mix;

/// Row and column steps along the four lines through a cell.
pub const DIRECTIONS: [(isize, isize); 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];
/// Indexed by a mask of the flowers in seven cells of a line: the run lengths before and after the
/// middle cell, if planting there makes a run of four or more. No run on a field exceeds three.
const HARVEST_ARMS: [(u8, u8); 128] = {
    let (mut table, mut window) = ([(0, 0); 128], 0u8);
    while window < 128 {
        let (before, after) = ((window << 5).leading_ones(), (window >> 4).trailing_ones());
        if before + 1 + after >= 4 {
            table[window as usize] = (before as u8, after as u8);
        }
        window += 1;
    }
    table
};

/// The whole state of a game: tiles, gold, costs and plies left.
///
/// ```
/// use td_engine::game::{text::parse_notation, tile::Cell};
///
/// let mut position = parse_notation("TTT5/8/8/8/8/8/8/8 tulips 100 100 120")?;
/// assert_eq!(position.plant(Cell::at(0, 3)).earned(), 7);
/// assert_eq!(position.gold_pair(), [100, 107]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    tiles: [Tile; CELLS],
    /// Each side's flowers as one bit mask per line, so that runs are counted without branches.
    lines: [[u16; 96]; 2],
    counts: [u16; 6],
    tiles_key: u64,
    pub(super) gold: [i32; 2],
    costs: Costs,
    pub(super) plies_left: u16,
    width: u8,
    height: u8,
}

/// The cost and the harvest of one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub cost: i32,
    /// Flowers harvested, the planted one included; 0 without a harvest.
    pub flowers: usize,
}

impl Effect {
    pub fn earned(self) -> i32 {
        PAYOUT[self.flowers]
    }

    pub fn profit(self) -> i32 {
        self.earned() - self.cost
    }
}

/// For each direction, the index in `Position::lines` of the line through `cell`, and its bit index.
#[inline(always)]
fn locate_in_lines(cell: Cell) -> [(usize, usize); 4] {
    let (row, col) = (cell.row(), cell.col());
    [(row, col), (16 + col, row), (47 + row - col, row), (64 + row + col, row)]
}

/// The cells of a harvest with run lengths `arms`. `centre` is repeated for each harvested line.
pub(super) fn iter_harvest_cells(
    centre: Cell,
    arms: [(usize, usize); 4],
) -> impl Iterator<Item = Cell> {
    let lines = arms.into_iter().zip(DIRECTIONS).filter(|(arm, _)| *arm != (0, 0));
    lines.flat_map(move |((before, after), (down, right))| {
        let step = down * GRID as isize + right;
        (-(before as isize)..=after as isize)
            .map(move |k| Cell((centre.0 as isize + k * step) as u8))
    })
}

impl Position {
    /// A field of soil. The caller has validated the arguments.
    pub(crate) fn new_empty(
        size: (usize, usize),
        gold: [i32; 2],
        plies_left: u16,
        costs: Costs,
    ) -> Self {
        let mut position = Self {
            tiles: [Tile::Wall; CELLS],
            lines: [[0; 96]; 2],
            counts: [0, 0, 0, 0, 0, CELLS as u16],
            tiles_key: 0,
            gold,
            costs,
            plies_left,
            width: size.0 as u8,
            height: size.1 as u8,
        };
        position.cells().for_each(|cell| position.set(cell, Tile::Soil));
        position
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, cell: Cell, tile: Tile) {
        let old = std::mem::replace(&mut self.tiles[cell.index()], tile);
        for changed in [old, tile] {
            self.tiles_key ^= mix(((cell.index() << 3) + changed as usize + 1) as u64);
            if matches!(changed, Tile::Tulip | Tile::Daisy) {
                for (line, bit) in locate_in_lines(cell) {
                    self.lines[changed as usize - Tile::Tulip as usize][line] ^= 1 << bit;
                }
            }
        }
        self.counts[old as usize] -= 1;
        self.counts[tile as usize] += 1;
    }

    pub fn width(&self) -> usize {
        self.width as usize
    }

    pub fn height(&self) -> usize {
        self.height as usize
    }

    pub fn tiles(&self) -> &[Tile; CELLS] {
        &self.tiles
    }

    pub fn tile(&self, cell: Cell) -> Tile {
        self.tiles[cell.index()]
    }

    pub fn count(&self, tile: Tile) -> usize {
        self.counts[tile as usize] as usize
    }

    pub fn gold(&self, side: Side) -> i32 {
        self.gold[side as usize]
    }

    // Not exported.
    pub fn add_gold(&mut self, side: Side, gold: i32) {
        self.gold[side as usize] += gold;
    }

    /// Sets the mover's turns left, which must be from 1 to `TURNS`.
    // Not exported.
    pub fn set_turns_left(&mut self, turns: usize) {
        self.plies_left = (2 * turns - self.side() as usize) as u16;
    }

    /// The mover's gold, then the opponent's.
    pub fn gold_pair(&self) -> [i32; 2] {
        [self.gold(self.side()), self.gold(self.side().other())]
    }

    pub fn costs(&self) -> Costs {
        self.costs
    }

    pub fn plies_left(&self) -> usize {
        self.plies_left as usize
    }

    /// The mover's own turns, this one included.
    pub fn turns_left(&self) -> usize {
        self.plies_left().div_ceil(2)
    }

    pub fn side(&self) -> Side {
        Side::BOTH[self.plies_left() % 2]
    }

    /// A 64-bit hash of the whole position.
    pub fn key(&self) -> u64 {
        let pair = |low: i32, high: i32| low as u64 | (high as u64) << 32;
        let [soil, grass, rocks, flower] = self.costs.0;
        let costs_key = mix(pair(soil, grass)) ^ pair(rocks, flower);
        let plies_key = mix(costs_key) ^ self.plies_left as u64;
        self.tiles_key ^ mix(mix(plies_key) ^ pair(self.gold[0], self.gold[1]))
    }

    /// A hash of the tiles alone. It repeats after a recapture, although the gold differs.
    pub fn tiles_key(&self) -> u64 {
        self.tiles_key
    }

    /// A hash of the mover's flowers.
    #[inline]
    pub fn flowers_key(&self) -> u64 {
        let rows = self.lines[self.side() as usize][..GRID].as_chunks::<4>().0;
        let word = |rows: &[u16; 4]| rows.iter().fold(0, |word, &row| word << 16 | row as u64);
        rows.iter().fold(1, |key, rows| mix(key ^ word(rows)))
    }

    /// The field's cells, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let width = self.width();
        (0..self.height()).flat_map(move |row| (0..width).map(move |col| Cell::at(row, col)))
    }

    pub fn can_afford(&self, tile: Tile) -> bool {
        self.costs.get_cost(tile) <= self.gold(self.side())
    }

    pub fn affordable_cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.cells().filter(|&cell| self.can_afford(self.tile(cell)))
    }

    /// Whether the mover can afford no tile, which is a loss if it has a turn left.
    pub fn is_out_of_gold(&self) -> bool {
        !Tile::ON_FIELD.into_iter().any(|tile| self.count(tile) > 0 && self.can_afford(tile))
    }

    pub fn is_over(&self) -> bool {
        self.plies_left == 0 || self.is_out_of_gold()
    }

    /// A finished game's result for the side whose turn it would be: 1, 0 or -1.
    pub fn final_result(&self) -> Option<i32> {
        let [mine, theirs] = self.gold_pair();
        match self.plies_left {
            0 => Some((mine - theirs).signum()),
            _ => self.is_out_of_gold().then_some(-1),
        }
    }

    /// How many of `side`'s flowers a harvest at `cell` takes before and after it on each line.
    #[inline(always)]
    pub(super) fn get_harvest_arms(&self, cell: Cell, side: Side) -> [(usize, usize); 4] {
        let mut arms = locate_in_lines(cell);
        for arm in &mut arms {
            let window = (self.lines[side as usize][arm.0] as usize) << 3 >> arm.1 & 0x7f;
            *arm = (HARVEST_ARMS[window].0 as usize, HARVEST_ARMS[window].1 as usize);
        }
        arms
    }

    /// How many flowers `side` would harvest by planting at `cell`.
    #[inline(always)]
    pub fn harvest_size(&self, cell: Cell, side: Side) -> usize {
        let neighbor_count: usize =
            self.get_harvest_arms(cell, side).iter().map(|arm| arm.0 + arm.1).sum();
        neighbor_count + usize::from(neighbor_count > 0)
    }

    #[inline(always)]
    pub fn effect(&self, cell: Cell) -> Effect {
        Effect {
            cost: self.costs.get_cost(self.tile(cell)),
            flowers: self.harvest_size(cell, self.side()),
        }
    }

    /// The affordable move with the largest immediate profit.
    pub fn most_profitable_move(&self) -> Option<Cell> {
        self.affordable_cells().max_by_key(|&cell| self.effect(cell).profit())
    }

    /// Plants on a cell that the mover can afford, in a game that is not over.
    pub fn plant(&mut self, cell: Cell) -> Effect {
        let (side, effect) = (self.side(), self.effect(cell));
        if effect.flowers == 0 {
            self.set(cell, side.flower());
        } else {
            iter_harvest_cells(cell, self.get_harvest_arms(cell, side))
                .for_each(|harvested| self.set(harvested, Tile::Grass));
        }
        self.gold[side as usize] += effect.profit();
        self.plies_left -= 1;
        effect
    }

    #[inline(always)]
    pub fn with_move(&self, cell: Cell) -> Self {
        let mut next = self.clone();
        next.plant(cell);
        next
    }
}
