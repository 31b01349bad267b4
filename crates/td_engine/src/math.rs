//! Fast approximations. Unlike the system's math library, they give the same bits on every
//! platform, which keeps node-limited searches repeatable.

/// Returns e to the power `x`, within 0.02%.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let biased = x.clamp(-80.0, 80.0) * std::f32::consts::LOG2_E + 127.0;
    let exponent = biased as i32;
    let fraction = biased - exponent as f32;
    f32::from_bits((exponent as u32) << 23)
        * (1.0 + fraction * (0.6958 + fraction * (0.2251 + fraction * 0.0791)))
}

/// Returns the natural logarithm of a positive `x`, within 0.001.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let exponent = (x.to_bits() >> 23) as f32 - 127.0;
    let fraction = (x.to_bits() & 0x7f_ffff) as f32 / (1 << 23) as f32;
    (exponent + fraction * (1.4235 + fraction * (-0.5878 + fraction * 0.1643)))
        * std::f32::consts::LN_2
}

/// Rounds through the mantissa. This vectorizes, and a saturating cast does not.
#[inline(always)]
pub fn round_to_i16(x: f32) -> i16 {
    (x + (3 << 22) as f32).to_bits() as i16
}

#[cfg(test)]
mod tests {
    #[test]
    fn errors_are_within_documented_bounds() {
        for step in -2000..2000 {
            let x = step as f32 / 100.0;
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 2e-4, "exp {x}");
            assert!((super::ln(x.exp()) - x).abs() < 1e-3, "ln {x}");
        }
    }
}
