//! AVX2, which is detected at run time.

#![cfg(target_arch = "x86_64")]

use super::{Kernel, Simd, inline_methods};
use std::arch::x86_64::*;
use std::mem::transmute;

#[derive(Clone, Copy)]
struct Avx2;

#[target_feature(enable = "avx2,bmi1,popcnt")]
pub fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Avx2)
}

// SAFETY: an `Avx2` is constructed only in `run`, where AVX2 is known to be present. Loads read
// exactly the 32 bytes of their argument, and any 32 bytes are a valid array of integers.
impl Simd for Avx2 {
    type I16x16 = __m256i;
    type I32x8 = __m256i;

    inline_methods! {
        fn load_i16(self, lanes: &[i16; 16]) -> __m256i { unsafe { _mm256_loadu_si256(lanes.as_ptr().cast()) } }
        fn store_i16(self, a: __m256i) -> [i16; 16] { unsafe { transmute(a) } }
        fn load_i32(self, lanes: &[i32; 8]) -> __m256i { unsafe { _mm256_loadu_si256(lanes.as_ptr().cast()) } }
        fn store_i32(self, a: __m256i) -> [i32; 8] { unsafe { transmute(a) } }
        fn splat_pair(self, pair: [i16; 2]) -> __m256i {
            unsafe { _mm256_set1_epi32(transmute::<[i16; 2], i32>(pair)) }
        }
        fn add(self, a: __m256i, b: __m256i) -> __m256i { unsafe { _mm256_add_epi16(a, b) } }
        fn subtract(self, a: __m256i, b: __m256i) -> __m256i { unsafe { _mm256_sub_epi16(a, b) } }
        fn max(self, a: __m256i, b: __m256i) -> __m256i { unsafe { _mm256_max_epi16(a, b) } }
        fn min(self, a: __m256i, b: __m256i) -> __m256i { unsafe { _mm256_min_epi16(a, b) } }
        fn any_greater(self, a: __m256i, b: __m256i) -> bool {
            unsafe { _mm256_movemask_epi8(_mm256_cmpgt_epi16(a, b)) != 0 }
        }
        fn multiply_add(self, sum: __m256i, a: __m256i, b: __m256i) -> __m256i {
            unsafe { _mm256_add_epi32(sum, _mm256_madd_epi16(a, b)) }
        }
        fn sum_lanes(self, v: &[__m256i; 8]) -> __m256i {
            unsafe {
                let low = _mm256_hadd_epi32(_mm256_hadd_epi32(v[0], v[1]), _mm256_hadd_epi32(v[2], v[3]));
                let high = _mm256_hadd_epi32(_mm256_hadd_epi32(v[4], v[5]), _mm256_hadd_epi32(v[6], v[7]));
                _mm256_add_epi32(_mm256_permute2x128_si256(low, high, 0x20), _mm256_permute2x128_si256(low, high, 0x31))
            }
        }
        fn greater_mask(self, a: __m256i, threshold: i32) -> u32 {
            unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(a, _mm256_set1_epi32(threshold)))) as u32 }
        }
    }
}
