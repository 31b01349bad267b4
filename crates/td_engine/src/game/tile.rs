//! The small value types of the game.

/// Fields are stored on a 16 by 16 grid regardless of their size.
pub const GRID: usize = 16;
pub const CELLS: usize = GRID * GRID;

/// An index into the grid: `row * 16 + col`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell(pub u8);

impl Cell {
    pub fn at(row: usize, col: usize) -> Self {
        Self((row * GRID + col) as u8)
    }

    pub fn row(self) -> usize {
        self.index() / GRID
    }

    pub fn col(self) -> usize {
        self.index() % GRID
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Tulips,
    Daisies,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Tulips, Self::Daisies];

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    pub fn flower(self) -> Tile {
        [Tile::Tulip, Tile::Daisy][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["tulips", "daisies"][self as usize]
    }

    pub fn from_name(name: &str) -> Result<Self, String> {
        let side = Self::BOTH.into_iter().find(|side| side.name() == name);
        side.ok_or_else(|| format!("a side is tulips or daisies, not {}", quote(name)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Tile {
    Soil,
    Grass,
    Rocks,
    Tulip,
    Daisy,
    /// The part of the grid that is off the field.
    Wall,
}

impl Tile {
    pub const ON_FIELD: [Self; 5] =
        [Self::Soil, Self::Grass, Self::Rocks, Self::Tulip, Self::Daisy];

    pub fn letter(self) -> char {
        b"SGRTD#"[self as usize] as char
    }

    /// The tile relative to `side`: its own flowers are tulips.
    pub fn relative_to(self, side: Side) -> Self {
        match (self, side) {
            (Self::Tulip, Side::Daisies) => Self::Daisy,
            (Self::Daisy, Side::Daisies) => Self::Tulip,
            _ => self,
        }
    }
}

/// The cost of planting on soil, grass, rocks and a flower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costs(pub [i32; 4]);

impl Costs {
    pub const STANDARD: Self = Self([0, 1, 5, 10]);

    pub fn get_cost(&self, tile: Tile) -> i32 {
        match tile {
            Tile::Wall => i32::MAX,
            _ => self.0[(tile as usize).min(3)],
        }
    }
}

/// The gold for harvesting `n` flowers: the sum of the first `n` Fibonacci numbers.
pub const PAYOUT: [i32; 26] = {
    let mut sums = [0; 26];
    sums[1] = 1;
    let mut flowers = 2;
    while flowers < sums.len() {
        sums[flowers] = sums[flowers - 1] + sums[flowers - 2] + 1;
        flowers += 1;
    }
    sums
};

/// Truncates and escapes untrusted `text` for a one-line error message.
pub fn quote(text: &str) -> String {
    let prefix: String = text.chars().take(40).collect();
    format!("{prefix:?}{}", if prefix.len() < text.len() { "..." } else { "" })
}
