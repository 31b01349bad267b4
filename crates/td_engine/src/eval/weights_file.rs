//! The weights file format, which `docs/network.md` specifies.

use super::network::Network;
use super::shape::*;

const MAGIC: &[u8; 8] = b"TULIPSNN";
const VERSION: u32 = 2;
pub const SHIPPED: &[u8] = include_bytes!("../../shipped.weights");

const VERSION_1_LAYOUT: [Matrix; 8] = [
    Matrix::table("plain_lines", 820, 48, 128),
    Matrix::table("arms", 85, 48, 128),
    Matrix::table("centres", 5, 32, 128),
    Matrix::table("slots", 1190, 6, 128),
    Matrix::dense("trunk", 128, 64),
    Matrix::dense("branches", 64, 64),
    Matrix::dense("value", 32, 1),
    Matrix::dense("steering", 32, 80),
];
const _: () = assert!(CELL_SCALE == 128 && DENSE_SCALE == 256, "version 1 would need rescaling");

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WeightsError {
    #[error("not a tulips weights file")]
    WrongMagic,
    #[error("the weights file is damaged or truncated")]
    Damaged,
    #[error("the weights file has format version {0}, which needs a newer tulips")]
    UnknownVersion(u32),
    #[error("the weights file is damaged, or its network's shape needs a newer tulips")]
    UnknownShape,
    #[error("expected {expected} weights, got {actual}")]
    WrongCount { expected: usize, actual: usize },
    #[error("a weight must be from -{MAX_WEIGHT} to {MAX_WEIGHT}, got {0}")]
    OutOfRange(i16),
}

fn format_shape() -> String {
    let format_line =
        |Matrix { name, rows, columns, scale, .. }| format!("{name} {rows} {columns} {scale}\n");
    LAYOUT.map(format_line).concat()
}

/// Serializes the matrices of `LAYOUT`, given as one flat array.
pub fn write(weights: &[i16]) -> Result<Vec<u8>, WeightsError> {
    validate_weights(weights, &LAYOUT)?;
    let shape = format_shape();
    let length = (shape.len() as u32).to_le_bytes();
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &length, shape.as_bytes()].concat();
    bytes.extend(weights.iter().flat_map(|weight| weight.to_le_bytes()));
    bytes.extend(checksum(weights).to_le_bytes());
    Ok(bytes)
}

/// Parses a file of any version into the matrices of `LAYOUT`, as one flat array.
///
/// ```
/// use td_engine::eval::weights_file::{SHIPPED, WeightsError, read, write};
///
/// assert_eq!(write(&read(SHIPPED)?)?, SHIPPED);
/// assert_eq!(read(&SHIPPED[..1000]), Err(WeightsError::Damaged));
/// # Ok::<(), WeightsError>(())
/// ```
pub fn read(bytes: &[u8]) -> Result<Vec<i16>, WeightsError> {
    match read_u32(bytes.strip_prefix(MAGIC).ok_or(WeightsError::WrongMagic)?)? {
        (1, body) => Ok(pad_version_1(&read_body(body, &VERSION_1_LAYOUT)?)),
        (VERSION, rest) => {
            let (length, rest) = read_u32(rest)?;
            let (shape, body) =
                rest.split_at_checked(length as usize).ok_or(WeightsError::Damaged)?;
            if shape != format_shape().as_bytes() {
                return Err(WeightsError::UnknownShape);
            }
            read_body(body, &LAYOUT)
        }
        (version, _) => Err(WeightsError::UnknownVersion(version)),
    }
}

pub fn load(bytes: &[u8]) -> Result<Network, WeightsError> {
    Ok(Network::new(&read(bytes)?))
}

fn read_u32(bytes: &[u8]) -> Result<(u32, &[u8]), WeightsError> {
    let (head, rest) = bytes.split_first_chunk().ok_or(WeightsError::Damaged)?;
    Ok((u32::from_le_bytes(*head), rest))
}

fn read_body(bytes: &[u8], layout: &[Matrix]) -> Result<Vec<i16>, WeightsError> {
    let (body, expected) = bytes.split_last_chunk().ok_or(WeightsError::Damaged)?;
    let (pairs, remainder) = body.as_chunks();
    let weights: Vec<i16> = pairs.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
    if !remainder.is_empty() || checksum(&weights) != u64::from_le_bytes(*expected) {
        return Err(WeightsError::Damaged);
    }
    validate_weights(&weights, layout)?;
    Ok(weights)
}

fn validate_weights(weights: &[i16], layout: &[Matrix]) -> Result<(), WeightsError> {
    let (expected, actual) = (layout.iter().map(Matrix::size).sum(), weights.len());
    if actual != expected {
        return Err(WeightsError::WrongCount { expected, actual });
    }
    match weights.iter().find(|weight| weight.unsigned_abs() > MAX_WEIGHT as u16) {
        Some(&weight) => Err(WeightsError::OutOfRange(weight)),
        None => Ok(()),
    }
}

/// Pads the smaller network of version 1 to `LAYOUT` with zeros, which preserves its outputs.
fn pad_version_1(mut weights: &[i16]) -> Vec<i16> {
    let mut matrices = LAYOUT.map(|matrix| vec![0; matrix.size()]);
    for old in VERSION_1_LAYOUT {
        let (rows, rest) = weights.split_at(old.size());
        weights = rest;
        for (new, matrix) in LAYOUT.iter().zip(&mut matrices).filter(|new| new.0.name == old.name) {
            for (index, row) in rows.chunks(old.columns).enumerate() {
                let is_bias = old.has_bias && index == old.rows - 1;
                let index = if is_bias { new.rows - 1 } else { index };
                matrix[index * new.columns..][..old.columns].copy_from_slice(row);
            }
        }
    }
    matrices.concat()
}
