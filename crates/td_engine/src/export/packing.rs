//! Weights as text: an adaptive binary range code whose digits are characters.

use crate::eval::shape::{LAYOUT, checksum};
use crate::math::ln;

/// The digits are the contiguous CJK ideographs, hexagrams and Yi syllables. Each is one UTF-16
/// unit, and no Unicode normalization form changes it.
pub const FIRST_DIGIT: u32 = 0x3400;
pub const RADIX: u64 = 0xa48d - 0x3400;
/// The coder shifts in another digit when its range is below this.
pub const MIN_RANGE: u64 = 1 << 32;

/// How often a binary decision was false and true.
pub type BitCounts = [u64; 2];

/// Runs the probability model that the encoder and the decoder share, and returns the weights.
///
/// `code_bit(counts, bit)` writes `bit` or ignores it and reads one, and returns the coded bit.
/// `source` holds the weights to encode, and is empty when decoding.
pub fn code_weights(source: &[i16], mut code_bit: impl FnMut(BitCounts, bool) -> bool) -> Vec<i16> {
    let (mut weights, mut contexts) = (Vec::new(), vec![[1, 1]; 1 << 12]);
    let mut code = |context: Option<usize>, bit: bool| {
        let Some(context) = context else { return code_bit([1, 1], bit) };
        let bit = code_bit(contexts[context], bit);
        contexts[context][bit as usize] += 2;
        bit
    };
    for matrix in LAYOUT {
        // Low bits that are zero in every weight of the matrix are omitted.
        let used_bits =
            source.iter().skip(weights.len()).take(matrix.size()).fold(256, |a, b| a | b);
        let mut shift = 0;
        while shift < 8 && code(None, used_bits >> shift & 1 == 0) {
            shift += 1;
        }
        // Moving averages: each column's mean and deviation, and the deviation of the latest
        // weights over a short and a long window.
        let (mut columns, mut recent, mut overall) =
            (vec![(0.0f32, 8.0); matrix.columns], 8.0, 8.0);
        for index in 0..matrix.size() {
            let (mean, deviation) = &mut columns[index % matrix.columns];
            let context = 32 * (4.0 * ln(*deviation * recent / overall + 0.1) + 10.0) as usize;
            let predicted = mean.round() as i32;
            let error = source.get(weights.len()).map_or(0, |&weight| weight as i32 >> shift);
            let error = error - predicted;
            // Exponential-Golomb code: the bit length in unary, then the bits.
            let (biased, mut length, mut decoded) = (error.abs() + 1, 0, 1);
            while length < 12 && code(Some(context + length), biased >> length > 1) {
                length += 1;
            }
            for bit in (0..length).rev() {
                let context = (decoded == 1).then_some(context + 16 + length);
                decoded = 2 * decoded + code(context, biased >> bit & 1 == 1) as i32;
            }
            let is_negative = decoded > 1 && code(None, error < 0);
            let weight = predicted + if is_negative { 1 - decoded } else { decoded - 1 };
            weights.push((weight << shift) as i16);
            let magnitude = decoded as f32 - 0.9;
            *mean += (weight as f32 - *mean) / 32.0;
            *deviation += (magnitude - *deviation) / 16.0;
            recent += (magnitude - recent) / 16.0;
            overall += (magnitude - overall) / 512.0;
        }
    }
    weights
}

/// The part of `range` that stands for a false bit.
pub fn split_range(range: u64, counts: BitCounts) -> u64 {
    range / (counts[0] + counts[1]) * counts[0]
}

/// Decodes `text`, or returns `None` if the result does not have `expected_checksum`. Characters
/// that are not digits, such as line endings, are skipped.
pub fn unpack(text: &str, expected_checksum: u64) -> Option<Vec<i16>> {
    let digits = text.chars().filter_map(|character| (character as u32).checked_sub(FIRST_DIGIT));
    let (mut digits, mut range, mut offset) = (digits.filter(|&digit| digit < RADIX as u32), 1, 0);
    let weights = code_weights(&[], |counts, _| {
        while range < MIN_RANGE {
            (range, offset) = (range * RADIX, offset * RADIX + digits.next().unwrap_or(0) as u64);
        }
        let split = split_range(range, counts);
        let bit = offset >= split;
        (range, offset) = if bit { (range - split, offset - split) } else { (split, offset) };
        bit
    });
    (checksum(&weights) == expected_checksum).then_some(weights)
}
