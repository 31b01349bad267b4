//! A lawn in memory, and its state after any step.

use super::stages::{FLOWER, SYMBOLS, count_growths, regrow, to_symbol};
use crate::rng::Rng;
use std::collections::TryReserveError;
use std::sync::{Mutex, PoisonError};

/// 2.5 GB as a file or in memory.
pub const MAX_SIZE: usize = 50_000;

/// An immutable square of stages.
///
/// ```
/// use td_engine::lawn::reader::read_lawn;
///
/// let lawn = read_lawn("*-*\n_|.\n/\\/".as_bytes())?;
/// assert_eq!(lawn.get_mower(4), Some((2, 1)));
/// assert_eq!(lawn.try_mow(4)?.try_to_text()?, b"|-*\n.|.\n\\./");
/// assert_eq!(lawn.count_flowers_at(9), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Lawn {
    size: usize,
    stages: Vec<u8>,
    /// The last argument and result of `count_flowers_at`.
    last_count: Mutex<Option<(usize, usize)>>,
}

fn try_allocate(byte_count: usize) -> Result<Vec<u8>, TryReserveError> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(byte_count)?;
    Ok(buffer)
}

impl Lawn {
    /// `stages` is `size` rows of `size` valid stages.
    pub(super) fn new(size: usize, stages: Vec<u8>) -> Self {
        Self { size, stages, last_count: Mutex::default() }
    }

    /// `size` is from 1 to `MAX_SIZE`.
    pub fn random(size: usize, seed: u64) -> Result<Self, TryReserveError> {
        let (mut rng, mut stages) = (Rng::new(seed), try_allocate(size * size)?);
        stages.resize(size * size, 0);
        for tiles in stages.chunks_mut(4) {
            let bits = rng.next_u64();
            for (index, stage) in tiles.iter_mut().enumerate() {
                *stage = (((bits >> (16 * index) & 0xffff) * SYMBOLS.len() as u64) >> 16) as u8;
            }
        }
        Ok(Self::new(size, stages))
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn stages(&self) -> &[u8] {
        &self.stages
    }

    pub fn try_copy_stages(&self) -> Result<Vec<u8>, TryReserveError> {
        let mut stages = try_allocate(self.stages.len())?;
        stages.extend_from_slice(&self.stages);
        Ok(stages)
    }

    pub fn step_count(&self) -> usize {
        self.stages.len()
    }

    /// The rows, joined by line feeds.
    pub fn try_to_text(&self) -> Result<Vec<u8>, TryReserveError> {
        let mut text = try_allocate(self.stages.len() + self.size)?;
        for row in self.stages.chunks(self.size) {
            text.extend(row.iter().map(|&stage| to_symbol(stage)));
            text.push(b'\n');
        }
        text.pop();
        Ok(text)
    }

    /// The row and column mown at `step`, which counts from 1. Even columns are mown downward.
    pub fn get_mower(&self, step: usize) -> Option<(usize, usize)> {
        let index = step.checked_sub(1)?;
        let (col, offset) = (index / self.size, index % self.size);
        Some((self.flip_in_odd_column(offset, col), col))
    }

    /// Converts a row to its offset along the mower's path in column `col`, and back.
    fn flip_in_odd_column(&self, row: usize, col: usize) -> usize {
        if col.is_multiple_of(2) { row } else { self.size - 1 - row }
    }

    /// The lawn after `step` steps, at most `step_count()`.
    pub fn try_mow(&self, step: usize) -> Result<Self, TryReserveError> {
        let mut lawn = Self::new(self.size, self.try_copy_stages()?);
        for (row, stages) in lawn.stages.chunks_mut(self.size).enumerate() {
            self.mow_row(row, stages, step);
        }
        Ok(lawn)
    }

    /// Advances `stages`, a copy of row `row`, by `step` steps.
    #[inline]
    fn mow_row(&self, row: usize, stages: &mut [u8], step: usize) {
        let Some(index) = step.checked_sub(1) else { return };
        let (mower_col, mower_offset) = (index / self.size, index % self.size);
        let (fully_grown, growing) =
            stages[..=mower_col].split_at_mut(mower_col.saturating_sub(FLOWER as usize));
        fully_grown.iter_mut().for_each(|stage| *stage = regrow(*stage, FLOWER));
        for (col, stage) in (fully_grown.len()..).zip(growing) {
            let is_ahead = self.flip_in_odd_column(row, col) > mower_offset;
            if let Some(columns) = (mower_col - col).checked_sub(usize::from(is_ahead)) {
                *stage = regrow(*stage, count_growths(columns));
            }
        }
    }

    /// The flowers after `step` steps, at most `step_count()`.
    ///
    /// It updates the previous result if `step` is near, so a loop over the steps is linear.
    pub fn count_flowers_at(&self, step: usize) -> usize {
        // An update by one step costs about as much as counting this many tiles.
        const TILES_PER_UPDATE: usize = 256;
        let mut last_count = self.last_count.lock().unwrap_or_else(PoisonError::into_inner);
        let count = match *last_count {
            Some((last_step, count))
                if step.abs_diff(last_step) <= 1 + self.step_count() / TILES_PER_UPDATE =>
            {
                let steps = step.min(last_step) + 1..=step.max(last_step);
                let change: isize = steps.map(|step| self.count_flower_change(step)).sum();
                count.strict_add_signed(if step < last_step { -change } else { change })
            }
            _ => {
                let mut buffer = vec![0; self.size];
                let count_row = |(row, stages): (usize, &[u8])| {
                    buffer.copy_from_slice(stages);
                    self.mow_row(row, &mut buffer, step);
                    count_flower_stages(&buffer)
                };
                self.stages.chunks(self.size).enumerate().map(count_row).sum()
            }
        };
        *last_count = Some((step, count));
        count
    }

    /// The flowers that open at `step`, less the one that it may cut.
    fn count_flower_change(&self, step: usize) -> isize {
        let get_stage_mown_before = |growths: u8| {
            let (row, col) = self.get_mower(step.checked_sub(growths as usize * self.size)?)?;
            Some(self.stages[row * self.size + col])
        };
        let opens = |&growths: &u8| {
            get_stage_mown_before(growths).is_some_and(|stage| {
                regrow(stage, growths) == FLOWER && regrow(stage, growths - 1) != FLOWER
            })
        };
        (1..FLOWER).filter(opens).count() as isize
            - isize::from(get_stage_mown_before(0) == Some(FLOWER))
    }
}

/// Summing blocks in `u8` lets the compiler vectorize the loop.
fn count_flower_stages(stages: &[u8]) -> usize {
    let count = |block: &[u8]| block.iter().map(|&stage| u8::from(stage == FLOWER)).sum::<u8>();
    stages.chunks(192).map(|block| count(block) as usize).sum()
}
