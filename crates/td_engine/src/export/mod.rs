//! The parts of the one-file bot: the engine's own sources, and its weights as text.

pub mod packing;
pub mod standalone;

use packing::{FIRST_DIGIT, MIN_RANGE, RADIX, code_weights, split_range};

macro_rules! sources {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../", $path, ".rs")))),*] };
}

/// A module's path and text.
pub type Source = (&'static str, &'static str);

/// The modules that `tulips export` bundles. They may use `std` and one another, nothing else.
/// An item, statement or field after the comment "Not exported." is omitted.
pub const SOURCES: [Source; 40] = sources![
    "rng",
    "math",
    "bot",
    "simd/mod",
    "simd/avx2",
    "simd/portable",
    "game/tile",
    "game/position",
    "game/setup",
    "game/protocol",
    "game/arms",
    "eval/shape",
    "eval/patterns",
    "eval/layers",
    "eval/network",
    "eval/accumulator",
    "eval/overlap",
    "eval/pooling",
    "eval/pooling_cache",
    "eval/features",
    "eval/value",
    "eval/policy",
    "eval/top_moves",
    "eval/evaluator",
    "search/settings",
    "search/limits",
    "search/graph",
    "search/history",
    "search/endgame",
    "search/slab",
    "search/pruning",
    "search/backup",
    "search/selection",
    "search/solver",
    "search/worker",
    "search/root",
    "search/searcher",
    "search/candidate",
    "export/packing",
    "export/standalone"
];

/// Encodes `weights`, the matrices of `LAYOUT` in order, for `packing::unpack`.
pub fn pack(weights: &[i16]) -> String {
    // `digits` is the lower bound of the range, most significant first.
    let (mut digits, mut range) = (Vec::new(), 1);
    code_weights(weights, |counts, bit| {
        while range < MIN_RANGE {
            range *= RADIX;
            digits.push(0);
        }
        let split = split_range(range, counts);
        let mut carry;
        (range, carry) = if bit { (range - split, split) } else { (split, 0) };
        for digit in digits.iter_mut().rev() {
            (*digit, carry) = ((*digit + carry) % RADIX, (*digit + carry) / RADIX);
            if carry == 0 {
                break;
            }
        }
        bit
    });
    digits.iter().filter_map(|&digit| char::from_u32(FIRST_DIGIT + digit as u32)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::shape::{LAYOUT, checksum};
    use crate::rng::Rng;

    fn generate_weights(mut generate_weight: impl FnMut() -> i16) -> Vec<i16> {
        LAYOUT.iter().flat_map(|matrix| 0..matrix.size()).map(|_| generate_weight()).collect()
    }

    #[test]
    fn packing_round_trips() {
        let mut rng = Rng::new(1);
        let mixed = generate_weights(|| (rng.gen_below(2047) as i16 - 1023) >> rng.gen_below(10));
        let coarse = generate_weights(|| (rng.gen_below(15) as i16 - 7) * 8);
        let extreme = generate_weights(|| [-1023, 1023][usize::from(rng.gen_below(99) == 0)]);
        for weights in [mixed, coarse, extreme, generate_weights(|| 0)] {
            assert!(packing::unpack(&pack(&weights), checksum(&weights)) == Some(weights));
        }
    }

    #[test]
    fn unpack_rejects_corrupted_text() {
        let mut rng = Rng::new(1);
        let weights = generate_weights(|| rng.gen_below(99) as i16 - 49);
        let text = pack(&weights);
        let replaced = text.replacen(text.chars().nth(99).unwrap(), "\u{fffd}", 1);
        for corrupted in [&text[3..], &text[..3000], &replaced, "", &"\u{a48c}".repeat(50_000)] {
            assert!(packing::unpack(corrupted, checksum(&weights)).is_none());
        }
    }
}
