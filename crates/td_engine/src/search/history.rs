//! The history heuristic: a move that did well in one position is tried sooner in similar ones.

use super::settings::Settings;
use crate::eval::policy::{BONUS_SCALE, Bonuses, RecentMoves};
use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell};
use crate::rng::mix;
use std::collections::TryReserveError;

/// Each table is keyed by the side to move and by, in order: nothing else; the last move; the move
/// before it; both moves; the tiles; the flowers of the side to move.
const TABLE_COUNT: usize = 6;
const TABLE_WEIGHTS: [f32; TABLE_COUNT] = [1.0, 0.5, 0.65, 0.35, 0.45, 0.35];
/// The first tables have an entry for every key. The others share a hash table.
const DIRECT_TABLE_COUNT: usize = 3;
const DIRECT_ENTRY_COUNT: usize = 2 * DIRECT_TABLE_COUNT * (CELLS + 1);
const HASHED_ENTRY_COUNT: usize = 256;
const ENTRY_COUNT: usize = DIRECT_ENTRY_COUNT + HASHED_ENTRY_COUNT;

/// The index of a position's row in each table.
pub type HistoryRows = [u16; TABLE_COUNT];

pub struct History {
    /// Appended on first use, so that a short search touches little memory.
    rows: Vec<Bonuses>,
    /// Each entry's key in the high 48 bits and its row's index in the low 16, or 0 if unused.
    entries: Vec<u64>,
}

impl History {
    pub fn try_new() -> Result<Self, TryReserveError> {
        let mut history = Self { rows: Vec::new(), entries: Vec::new() };
        history.rows.try_reserve_exact(ENTRY_COUNT)?;
        history.entries.try_reserve_exact(ENTRY_COUNT)?;
        history.entries.resize(ENTRY_COUNT, 0);
        Ok(history)
    }

    pub fn clear(&mut self) {
        if !self.rows.is_empty() {
            self.rows.clear();
            self.entries.fill(0);
        }
    }

    /// Returns the rows for `position`. A row that had another key is zeroed.
    #[inline(always)]
    pub fn find_rows(&mut self, position: &Position, recent: RecentMoves) -> HistoryRows {
        let [last, previous] = recent.0.map(|cell| cell.map_or(CELLS, Cell::index) as u64);
        let both = last << 16 | previous;
        let keys = [0, last, previous, both, position.tiles_key(), position.flowers_key()];
        let mut rows = [0; TABLE_COUNT];
        for table in 0..TABLE_COUNT {
            let group = 2 * table + position.side() as usize;
            let (index, key) = if table < DIRECT_TABLE_COUNT {
                (group * (CELLS + 1) + keys[table] as usize, 1 << 16)
            } else {
                let key = mix(keys[table] ^ (group as u64 + 1) << 32);
                (DIRECT_ENTRY_COUNT + key as usize % HASHED_ENTRY_COUNT, key | 1 << 16)
            };
            let entry = &mut self.entries[index];
            if *entry == 0 {
                *entry = self.rows.len() as u64;
                self.rows.push([0; CELLS]);
            } else if (*entry ^ key) >> 16 != 0 {
                self.rows[*entry as u16 as usize] = [0; CELLS];
            }
            rows[table] = *entry as u16;
            *entry = key & !0xffff | rows[table] as u64;
        }
        rows
    }

    #[inline(always)]
    pub fn sum_bonuses(&self, rows: HistoryRows) -> Bonuses {
        let (rows, mut sums) = (rows.map(|row| &self.rows[row as usize]), [0; CELLS]);
        for (cell, sum) in sums.iter_mut().enumerate() {
            *sum = rows.iter().map(|row| row[cell]).sum();
        }
        sums
    }

    #[inline(always)]
    pub fn get_bonus(&self, rows: HistoryRows, cell: Cell) -> i16 {
        rows.iter().map(|&row| self.rows[row as usize][cell.index()]).sum()
    }

    /// Records that the move `cell`, with `visits`, has `advantage` over its parent's value.
    #[inline(always)]
    pub fn record_move(
        &mut self,
        rows: HistoryRows,
        cell: Cell,
        advantage: f32,
        visits: u32,
        settings: &Settings,
    ) {
        let advantage = advantage.clamp(-settings.history_max_loss, settings.history_max_gain);
        let target = settings.history * BONUS_SCALE as f32 * (advantage + settings.history_offset);
        let confidence = 1.0 + visits.clamp(1, 16).ilog2() as f32 / 3.0;
        let keyed_step = settings.history_step * confidence;
        for (table, row) in rows.into_iter().enumerate() {
            let bonus = &mut self.rows[row as usize][cell.index()];
            let step = if table == 0 { settings.history_global_step } else { keyed_step };
            *bonus += (step * (TABLE_WEIGHTS[table] * target - *bonus as f32)) as i16;
        }
    }
}
