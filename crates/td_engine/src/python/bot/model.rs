//! A Python function as the `Model` of `Bot(evaluator=...)`.

use crate::game::position::Position;
use crate::game::tile::CELLS;
use crate::players::external::Model;
use crate::python::rl::create_batch_env;
use crate::python::value_error;
use crate::search::analysis::evaluation::Policy;
use numpy::PyReadonlyArrayDyn;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;
use std::error::Error;

pub struct PythonModel(pub Py<PyAny>);

impl Model for PythonModel {
    fn predict(
        &self,
        positions: &[Position],
        values: &mut [f32],
        policies: &mut [Policy],
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        let result = Python::attach(|py| {
            let output = self.0.bind(py).call1((create_batch_env(py, positions)?,))?;
            let arrays: [Bound<'_, PyAny>; 2] = output.extract().map_err(|_| {
                let actual = output.get_type();
                PyTypeError::new_err(format!(
                    "the evaluator returned {actual}: expected a pair (values, policies)"
                ))
            })?;
            copy_array("values", &arrays[0], &[positions.len()], values)?;
            copy_array(
                "policies",
                &arrays[1],
                &[positions.len(), CELLS],
                policies.as_flattened_mut(),
            )
        });
        Ok(result?)
    }
}

/// Copies anything that NumPy can convert to `float32`, after checking its shape.
fn copy_array(
    name: &str,
    source: &Bound<'_, PyAny>,
    expected_shape: &[usize],
    destination: &mut [f32],
) -> PyResult<()> {
    static CONVERT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = source.py();
    let array = CONVERT.import(py, "numpy", "ascontiguousarray")?.call1((source, "float32"));
    let array = array.inspect_err(|error| {
        let _ = error.add_note(py, format!("while converting the evaluator's {name} to an array"));
    })?;
    let (actual, expected) = (array.getattr("shape")?, PyTuple::new(py, expected_shape)?);
    if actual.ne(&expected)? {
        return Err(value_error(format!(
            "the evaluator returned {name} of shape {actual}: expected {expected}"
        )));
    }
    destination.copy_from_slice(array.extract::<PyReadonlyArrayDyn<f32>>()?.as_slice()?);
    Ok(())
}
