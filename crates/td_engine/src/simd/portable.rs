//! Plain arrays, for any processor.

use super::{Simd, inline_methods};
use std::array::from_fn;

#[derive(Clone, Copy)]
pub struct Portable;

impl Simd for Portable {
    type I16x16 = [i16; 16];
    type I32x8 = [i32; 8];

    inline_methods! {
        fn load_i16(self, lanes: &[i16; 16]) -> [i16; 16] { *lanes }
        fn store_i16(self, a: [i16; 16]) -> [i16; 16] { a }
        fn load_i32(self, lanes: &[i32; 8]) -> [i32; 8] { *lanes }
        fn store_i32(self, a: [i32; 8]) -> [i32; 8] { a }
        fn splat_pair(self, pair: [i16; 2]) -> [i16; 16] { from_fn(|k| pair[k % 2]) }
        fn add(self, a: [i16; 16], b: [i16; 16]) -> [i16; 16] { from_fn(|k| a[k].wrapping_add(b[k])) }
        fn subtract(self, a: [i16; 16], b: [i16; 16]) -> [i16; 16] { from_fn(|k| a[k].wrapping_sub(b[k])) }
        fn max(self, a: [i16; 16], b: [i16; 16]) -> [i16; 16] { from_fn(|k| a[k].max(b[k])) }
        fn min(self, a: [i16; 16], b: [i16; 16]) -> [i16; 16] { from_fn(|k| a[k].min(b[k])) }
        fn any_greater(self, a: [i16; 16], b: [i16; 16]) -> bool {
            (0..16).fold(false, |any, k| any | (a[k] > b[k]))
        }
        fn multiply_add(self, sum: [i32; 8], a: [i16; 16], b: [i16; 16]) -> [i32; 8] {
            let product = |k: usize| a[k] as i32 * b[k] as i32;
            from_fn(|k| sum[k].wrapping_add(product(2 * k).wrapping_add(product(2 * k + 1))))
        }
        fn sum_lanes(self, vectors: &[[i32; 8]; 8]) -> [i32; 8] {
            from_fn(|k| vectors[k].into_iter().fold(0, i32::wrapping_add))
        }
        fn greater_mask(self, a: [i32; 8], threshold: i32) -> u32 {
            (0..8).fold(0, |bits, k| bits | u32::from(a[k] > threshold) << k)
        }
    }
}
