//! NEON, which is part of 64-bit Arm. A vector is two of its registers.

#![cfg(all(target_arch = "aarch64", target_feature = "neon"))]

use super::{Simd, inline_methods};
use std::arch::aarch64::*;
use std::mem::transmute;

#[derive(Clone, Copy)]
pub struct Neon;

type I16x16 = [int16x8_t; 2];
type I32x8 = [int32x4_t; 2];

// SAFETY: this module is compiled only where NEON is always present, and any 32 bytes are valid
// both as two registers and as an array of integers.
impl Simd for Neon {
    type I16x16 = I16x16;
    type I32x8 = I32x8;

    inline_methods! {
        fn load_i16(self, lanes: &[i16; 16]) -> I16x16 { unsafe { transmute(*lanes) } }
        fn store_i16(self, a: I16x16) -> [i16; 16] { unsafe { transmute(a) } }
        fn load_i32(self, lanes: &[i32; 8]) -> I32x8 { unsafe { transmute(*lanes) } }
        fn store_i32(self, a: I32x8) -> [i32; 8] { unsafe { transmute(a) } }
        fn splat_pair(self, pair: [i16; 2]) -> I16x16 {
            unsafe { [vreinterpretq_s16_s32(vdupq_n_s32(transmute::<[i16; 2], i32>(pair))); 2] }
        }
        fn add(self, a: I16x16, b: I16x16) -> I16x16 { unsafe { [vaddq_s16(a[0], b[0]), vaddq_s16(a[1], b[1])] } }
        fn subtract(self, a: I16x16, b: I16x16) -> I16x16 { unsafe { [vsubq_s16(a[0], b[0]), vsubq_s16(a[1], b[1])] } }
        fn max(self, a: I16x16, b: I16x16) -> I16x16 { unsafe { [vmaxq_s16(a[0], b[0]), vmaxq_s16(a[1], b[1])] } }
        fn min(self, a: I16x16, b: I16x16) -> I16x16 { unsafe { [vminq_s16(a[0], b[0]), vminq_s16(a[1], b[1])] } }
        fn any_greater(self, a: I16x16, b: I16x16) -> bool {
            unsafe { vmaxvq_u16(vorrq_u16(vcgtq_s16(a[0], b[0]), vcgtq_s16(a[1], b[1]))) != 0 }
        }
        fn multiply_add(self, sum: I32x8, a: I16x16, b: I16x16) -> I32x8 {
            let half = |k: usize| unsafe {
                let low = vmull_s16(vget_low_s16(a[k]), vget_low_s16(b[k]));
                vaddq_s32(sum[k], vpaddq_s32(low, vmull_high_s16(a[k], b[k])))
            };
            [half(0), half(1)]
        }
        fn sum_lanes(self, vectors: &[I32x8; 8]) -> I32x8 {
            let four = |first: usize| unsafe {
                let folded = |k: usize| vaddq_s32(vectors[first + k][0], vectors[first + k][1]);
                vpaddq_s32(vpaddq_s32(folded(0), folded(1)), vpaddq_s32(folded(2), folded(3)))
            };
            [four(0), four(4)]
        }
        fn greater_mask(self, a: I32x8, threshold: i32) -> u32 {
            unsafe {
                let bits = transmute::<[u32; 8], [uint32x4_t; 2]>([1, 2, 4, 8, 16, 32, 64, 128]);
                let half = |k: usize| vandq_u32(vcgtq_s32(a[k], vdupq_n_s32(threshold)), bits[k]);
                vaddvq_u32(vorrq_u32(half(0), half(1)))
            }
        }
    }
}
