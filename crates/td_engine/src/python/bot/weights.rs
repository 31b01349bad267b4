//! Weights files.

use crate::eval::weights_file;
use crate::players::levels;
use crate::python::value_error;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

/// Far above the size of any valid file, so that a wrong file is not read to its end.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// The validated content of a weights file, by default of the shipped weights.
#[pyfunction]
#[pyo3(signature = (path=None))]
pub fn read_weights(py: Python<'_>, path: Option<PathBuf>) -> PyResult<Bound<'_, PyBytes>> {
    let Some(path) = path else { return Ok(PyBytes::new(py, weights_file::SHIPPED)) };
    let mut bytes = Vec::new();
    File::open(&path)
        .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))?;
    weights_file::read(&bytes)
        .map_err(|error| value_error(format!("{}: {error}", path.display())))?;
    Ok(PyBytes::new(py, &bytes))
}

#[pyfunction]
pub fn get_level_weights(py: Python<'_>) -> Bound<'_, PyBytes> {
    PyBytes::new(py, levels::WEIGHTS)
}
