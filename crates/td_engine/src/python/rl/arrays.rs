//! NumPy arrays as output buffers.

use crate::game::tile::{CELLS, GRID};
use crate::rl::buffers::ObservationSlices;
use crate::rl::encoding::PLANES;
use numpy::ndarray::Dimension;
use numpy::{Element, PyArray, PyArray2, PyArray4, PyArrayMethods};
use numpy::{PyReadwriteArray2, PyReadwriteArray4};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

/// Observations and action masks.
pub type Observations<'py> = (Bound<'py, PyArray4<u8>>, Bound<'py, PyArray2<bool>>);

/// Calls `numpy.empty`. Zeroing the array would take as long as a step.
pub fn create_array<'py, T: Element, D: Dimension>(
    py: Python<'py>,
    shape: impl IntoPyObject<'py>,
) -> PyResult<Bound<'py, PyArray<T, D>>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(EMPTY.import(py, "numpy", "empty")?.call1((shape, T::get_dtype(py)))?.cast_into()?)
}

/// Uninitialized arrays for observations and action masks.
pub struct ObservationBuffers<'py> {
    planes: PyReadwriteArray4<'py, u8>,
    masks: PyReadwriteArray2<'py, u8>,
}

impl<'py> ObservationBuffers<'py> {
    pub fn new(py: Python<'py>, game_count: usize) -> PyResult<Self> {
        Ok(Self {
            planes: create_array(py, (game_count, PLANES, GRID, GRID))?.readwrite(),
            masks: create_array(py, (game_count, CELLS))?.readwrite(),
        })
    }

    pub fn as_slices(&mut self) -> PyResult<ObservationSlices<'_>> {
        Ok(ObservationSlices {
            planes: self.planes.as_slice_mut()?.as_chunks_mut().0.as_chunks_mut().0,
            masks: self.masks.as_slice_mut()?.as_chunks_mut().0,
        })
    }

    /// Call this after the slices have been written.
    pub fn into_arrays(self) -> PyResult<Observations<'py>> {
        let py = self.masks.py();
        let masks = self.masks.call_method1(intern!(py, "view"), (bool::get_dtype(py),))?;
        Ok((Bound::clone(&self.planes), masks.cast_into()?))
    }
}
