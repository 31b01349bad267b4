//! Arithmetic on rows of floats, in a form that the compiler vectorizes.

pub type F32x8 = [f32; 8];

/// Unlike `f32::max`, this compiles to one instruction.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn zip_lanes(mut a: F32x8, b: F32x8, combine: impl Fn(f32, f32) -> f32) -> F32x8 {
    for k in 0..8 {
        a[k] = combine(a[k], b[k]);
    }
    a
}

#[inline(always)]
pub fn add(a: F32x8, b: F32x8) -> F32x8 {
    zip_lanes(a, b, |a, b| a + b)
}

#[inline(always)]
pub fn multiply(a: F32x8, b: F32x8) -> F32x8 {
    zip_lanes(a, b, |a, b| a * b)
}

/// Returns `row[8 * index..][..8]`.
#[inline(always)]
pub fn get_vector(row: &[f32], index: usize) -> F32x8 {
    row.as_chunks().0[index]
}

#[inline(always)]
pub fn add_vector(row: &mut [f32], index: usize, term: F32x8) {
    let lanes = &mut row.as_chunks_mut().0[index];
    *lanes = add(*lanes, term);
}

#[inline(always)]
pub fn add_scaled_row<const WIDTH: usize>(row: &mut [f32; WIDTH], term: &[f32], scale: f32) {
    for index in 0..WIDTH / 8 {
        add_vector(row, index, multiply(get_vector(term, index), [scale; 8]));
    }
    (WIDTH / 8 * 8..WIDTH).for_each(|k| row[k] += term[k] * scale);
}

#[inline(always)]
pub fn add_row<const WIDTH: usize>(row: &mut [f32; WIDTH], term: &[f32; WIDTH]) {
    add_scaled_row(row, term, 1.0);
}

/// Uses the first `a.len()` elements of `b`.
#[inline(always)]
pub fn compute_dot_product(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for index in 0..a.len() / 8 {
        sums = add(sums, multiply(get_vector(a, index), get_vector(b, index)));
    }
    let remainder = (a.len() / 8 * 8..a.len()).map(|k| a[k] * b[k]);
    // The opaque copy keeps the horizontal sum from splitting the loop above into scalars.
    std::hint::black_box(sums).into_iter().chain(remainder).sum()
}
