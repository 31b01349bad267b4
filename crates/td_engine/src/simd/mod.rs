//! Integer vector operations for AVX2, NEON and plain arrays, with bit-identical results.

mod avx2;
mod neon;
mod portable;

/// An instruction set. A value of the type exists only if the CPU supports it.
pub trait Simd: Copy {
    type I16x16: Copy;
    type I32x8: Copy;

    fn load_i16(self, lanes: &[i16; 16]) -> Self::I16x16;
    fn store_i16(self, a: Self::I16x16) -> [i16; 16];
    fn load_i32(self, lanes: &[i32; 8]) -> Self::I32x8;
    fn store_i32(self, a: Self::I32x8) -> [i32; 8];
    /// Repeats `pair` eight times.
    fn splat_pair(self, pair: [i16; 2]) -> Self::I16x16;
    fn add(self, a: Self::I16x16, b: Self::I16x16) -> Self::I16x16;
    fn subtract(self, a: Self::I16x16, b: Self::I16x16) -> Self::I16x16;
    fn max(self, a: Self::I16x16, b: Self::I16x16) -> Self::I16x16;
    fn min(self, a: Self::I16x16, b: Self::I16x16) -> Self::I16x16;
    fn any_greater(self, a: Self::I16x16, b: Self::I16x16) -> bool;
    /// Adds `a[2k] * b[2k] + a[2k + 1] * b[2k + 1]` to lane `k` of `sum`.
    fn multiply_add(self, sum: Self::I32x8, a: Self::I16x16, b: Self::I16x16) -> Self::I32x8;
    /// Lane `k` of the result is the horizontal sum of `vectors[k]`.
    fn sum_lanes(self, vectors: &[Self::I32x8; 8]) -> Self::I32x8;
    /// Bit `k` is set where lane `k` exceeds `threshold`.
    fn greater_mask(self, a: Self::I32x8, threshold: i32) -> u32;
}

/// A computation that is compiled once for each instruction set. `run` must be `#[inline(always)]`.
pub trait Kernel {
    type Output;
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// Hints that `_value` will be read soon.
#[inline(always)]
pub fn prefetch<T>(_value: &T) {
    // SAFETY: every x86-64 processor has this instruction, and it cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<3>(std::ptr::from_ref(_value).cast());
    }
}

/// A method must be inlined to inherit the target features of the kernel that calls it.
macro_rules! inline_methods {
    ($($method:item)*) => { $(#[inline(always)] $method)* };
}

use inline_methods;

/// The instruction set that kernels run on.
#[derive(Clone, Copy)]
pub struct SimdBackend {
    is_vectorized: bool,
}

impl SimdBackend {
    pub const PORTABLE: Self = Self { is_vectorized: false };

    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        let is_vectorized = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt");
        #[cfg(not(target_arch = "x86_64"))]
        let is_vectorized = cfg!(all(target_arch = "aarch64", target_feature = "neon"));
        Self { is_vectorized }
    }

    // Not exported.
    pub fn name(self) -> &'static str {
        match self.is_vectorized {
            true if cfg!(target_arch = "x86_64") => "avx2",
            true => "neon",
            false => "portable",
        }
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        if self.is_vectorized {
            // SAFETY: only `best` sets the flag, after it has detected every feature used.
            return unsafe { avx2::run(kernel) };
        }
        // Not exported.
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        if self.is_vectorized {
            return kernel.run(neon::Neon);
        }
        kernel.run(portable::Portable)
    }
}
