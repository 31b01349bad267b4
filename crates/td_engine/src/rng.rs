//! Seeded randomness and hashing that are the same on every platform.

/// The SplitMix64 finalizer: a bijective hash of 64 bits.
pub fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// SplitMix64. The field is the whole state, so a copy continues the same sequence.
#[derive(Clone)]
pub struct Rng(pub u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    /// Returns a uniform integer from 0 to `bound - 1`.
    // Not exported.
    pub fn gen_below(&mut self, bound: usize) -> usize {
        (((self.next_u64() >> 32) * bound as u64) >> 32) as usize
    }

    // Not exported.
    pub fn gen_one_in(&mut self, denominator: usize) -> bool {
        self.gen_below(denominator) == 0
    }

    /// Returns a uniform number strictly between 0 and 1.
    pub fn gen_unit(&mut self) -> f32 {
        ((self.next_u64() >> 41) as f32 + 0.5) / (1 << 23) as f32
    }

    /// Returns an index of `weights`, sampled in proportion to its weight.
    // Not exported.
    pub fn sample_weighted(&mut self, weights: &[f32]) -> usize {
        let mut remainder = self.gen_unit() * weights.iter().sum::<f32>();
        let is_selected = |weight: &f32| {
            remainder -= weight;
            remainder <= 0.0
        };
        weights.iter().position(is_selected).unwrap_or(0)
    }
}
