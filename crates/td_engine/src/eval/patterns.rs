//! Table indices for an arm (three tiles in one direction) and a line (two opposite arms).

use crate::game::arms::{Arm, CODES, decode_arm};
use crate::game::tile::{Side, Tile};
use std::array::from_fn;
use std::sync::OnceLock;

/// In a valid arm only walls follow a wall. Plain arms (soil, flowers and walls) are indexed
/// first, then arms with rocks, then arms with grass.
pub const PLAIN_ARM_COUNT: usize = 40;
pub const GRASSLESS_ARM_COUNT: usize = 85;
pub const ARM_COUNT: usize = 156;
/// A line is an unordered pair of arms.
pub const LINE_COUNT: usize = ARM_COUNT * (ARM_COUNT + 1) / 2;
pub const PLAIN_LINE_COUNT: usize = PLAIN_ARM_COUNT * (PLAIN_ARM_COUNT + 1) / 2;
/// An arm's class is twice the length of its run of own flowers, plus 1 if the run is blocked.
pub const ARM_CLASSES: usize = 7;
/// The arm policy table has a row for each grassless arm and each class of the opposite arm.
pub const ARM_POLICY_ROWS: usize = GRASSLESS_ARM_COUNT * ARM_CLASSES;

fn count_own_run(arm: Arm) -> usize {
    arm.iter().take_while(|&&tile| tile == Tile::Tulip).count()
}

fn classify_arm(arm: Arm) -> u8 {
    let is_blocked = matches!(arm.get(count_own_run(arm)), Some(Tile::Daisy | Tile::Wall));
    2 * count_own_run(arm) as u8 + u8::from(is_blocked)
}

#[inline(always)]
fn get_pair_index(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

/// The table rows whose sum is a line's weights.
pub struct LineFactors {
    /// The line with soil in place of grass and rocks.
    pub plain_line: usize,
    pub arms: [usize; 2],
    /// The number of neighbours that planting between the two arms harvests.
    pub harvest_size: usize,
}

pub struct Patterns {
    pub arms: Vec<Arm>,
    /// For each arm, the index of the arm with soil in place of its grass.
    pub grassless_arms: Vec<usize>,
    pub lines: Vec<LineFactors>,
    // The following are indexed by side and arm code.
    arm_indices: [[u8; 256]; 2],
    arm_classes: [[u8; 256]; 2],
    first_policy_rows: [[u16; 256]; 2],
}

pub fn get_patterns() -> &'static Patterns {
    static PATTERNS: OnceLock<Patterns> = OnceLock::new();
    PATTERNS.get_or_init(Patterns::new)
}

impl Patterns {
    fn new() -> Self {
        let mut arms: Vec<Arm> = (0..CODES).map(|code| decode_arm(code, Side::Tulips)).collect();
        arms.retain(|arm| arm.is_sorted_by_key(|&tile| tile == Tile::Wall));
        arms.sort_by_key(|arm| (arm.contains(&Tile::Grass), arm.contains(&Tile::Rocks)));
        let find_index = |arm: Arm| (0..arms.len()).find(|&k| arms[k] == arm).unwrap_or(0);
        let index_without = |tiles: &[Tile]| -> Vec<usize> {
            let clear = |tile| if tiles.contains(&tile) { Tile::Soil } else { tile };
            arms.iter().map(|arm| find_index(arm.map(clear))).collect()
        };
        let grassless_arms = index_without(&[Tile::Grass]);
        let plain_arms = index_without(&[Tile::Grass, Tile::Rocks]);
        let factorize = |(a, b): (usize, usize)| {
            let run = count_own_run(arms[a]) + count_own_run(arms[b]);
            LineFactors {
                plain_line: get_pair_index(plain_arms[a], plain_arms[b]),
                arms: [a, b],
                harvest_size: if run >= 3 { run } else { 0 },
            }
        };
        let pairs = (0..ARM_COUNT).flat_map(|a| (0..=a).map(move |b| (a, b)));
        let decoded: [[Arm; 256]; 2] = Side::BOTH.map(|side| from_fn(|k| decode_arm(k, side)));
        let arm_indices = decoded.map(|arms| arms.map(|arm| find_index(arm) as u8));
        Self {
            lines: pairs.map(factorize).collect(),
            arm_indices,
            arm_classes: decoded.map(|arms| arms.map(classify_arm)),
            first_policy_rows: arm_indices
                .map(|arms| arms.map(|arm| (grassless_arms[arm as usize] * ARM_CLASSES) as u16)),
            arms,
            grassless_arms,
        }
    }

    /// Returns the index of the line that the arm codes `a` and `b` form for `side`.
    #[inline(always)]
    pub fn get_line_index(&self, side: Side, a: u8, b: u8) -> usize {
        let indices = &self.arm_indices[side as usize];
        get_pair_index(indices[a as usize] as usize, indices[b as usize] as usize)
    }

    /// Returns the number of `side`'s flowers at the start of the arm with code `arm`.
    #[inline(always)]
    pub fn get_run_length(&self, side: Side, arm: u8) -> usize {
        self.arm_classes[side as usize][arm as usize] as usize / 2 % 4
    }

    /// Returns the row of the arm policy table for the arm codes `arm` and `opposite`.
    #[inline(always)]
    pub fn get_policy_row(&self, side: Side, arm: u8, opposite: u8) -> usize {
        let class = self.arm_classes[side as usize][opposite as usize];
        self.first_policy_rows[side as usize][arm as usize] as usize + class as usize
    }
}
