//! The seven stages of a tile, and a count of the final flowers that needs no grid.

use crate::simd::{Kernel, Simd, SimdBackend};

/// From infertile dirt to a flower.
pub const SYMBOLS: &[u8; 7] = b"._\\-/|*";
const STAGES: [u8; 7] = [0, 1, 2, 3, 4, 5, 6];
pub const FLOWER: u8 = 6;
/// Mowing lowers a tile by this many stages.
const MOWN_STAGES: u8 = 2;

/// The stage of a valid symbol.
#[inline(always)]
pub fn to_stage(symbol: u8) -> u8 {
    translate(symbol, SYMBOLS, &STAGES)
}

#[inline(always)]
pub fn to_symbol(stage: u8) -> u8 {
    translate(stage, &STAGES, SYMBOLS)
}

/// Comparisons and masks vectorise; a table look-up would not.
#[inline(always)]
fn translate(byte: u8, from: &[u8; 7], to: &[u8; 7]) -> u8 {
    let mut translated = 0;
    for index in 0..from.len() {
        translated += to[index] & u8::from(byte == from[index]).wrapping_neg();
    }
    translated
}

/// A tile's stage after it has been mown, and then `growths` growth periods have passed.
#[inline(always)]
pub fn regrow(stage: u8, growths: u8) -> u8 {
    if stage > MOWN_STAGES { (stage - MOWN_STAGES).saturating_add(growths).min(FLOWER) } else { 0 }
}

/// By the last step, a tile has grown once for each column to its right.
pub fn count_growths(columns_to_the_right: usize) -> u8 {
    columns_to_the_right.min(FLOWER as usize) as u8
}

/// The flowers that a row of symbols ends with, or `None` if it holds any other byte.
pub fn count_final_flowers(row: &[u8], backend: SimdBackend) -> Option<u64> {
    let survivors = backend.run(SurvivorCount(row))?;
    // Every survivor becomes a flower, except some in the last columns, which have too few steps left.
    let last_columns = row.iter().rev().take(FLOWER as usize).enumerate();
    let still_growing = last_columns.filter(|&(distance, &symbol)| {
        (1..FLOWER).contains(&regrow(to_stage(symbol), count_growths(distance)))
    });
    Some(survivors - still_growing.count() as u64)
}

/// Validates every byte, and counts the tiles that stay above stage 0 when they are mown.
struct SurvivorCount<'a>(&'a [u8]);

impl Kernel for SurvivorCount<'_> {
    type Output = Option<u64>;

    #[inline(always)]
    fn run<S: Simd>(self, _: S) -> Option<u64> {
        const LANES: usize = 32;
        let (vectors, rest) = self.0.as_chunks::<LANES>();
        let mut padded = [[SYMBOLS[0]; LANES]];
        padded[0][..rest.len()].copy_from_slice(rest);
        let (mut total, mut valid) = (0, [u8::MAX; LANES]);
        for block in vectors.chunks(u8::MAX as usize).chain([&padded[..]]) {
            let mut counts = [0u8; LANES];
            for vector in block {
                for index in 0..LANES {
                    let matches =
                        |stage: usize| if vector[index] == SYMBOLS[stage] { u8::MAX } else { 0 };
                    let survives = matches(3) | matches(4) | matches(5) | matches(6);
                    valid[index] &= survives | matches(0) | matches(1) | matches(2);
                    counts[index] = counts[index].wrapping_sub(survives);
                }
            }
            total += counts.iter().map(|&count| count as u64).sum::<u64>();
        }
        (valid == [u8::MAX; LANES]).then_some(total)
    }
}
