//! The conversion of a `MoveAnalysis` to the dataclass `tulips.Candidate`.

use super::moves::to_move_tuples;
use crate::search::analysis::MoveAnalysis;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

impl<'py> IntoPyObject<'py> for MoveAnalysis {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static CANDIDATE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let Self { line, value, win_chance, visits, proven, prior } = self;
        let line = to_move_tuples(py, line)?;
        let fields = (line.get_item(0)?, win_chance, visits, prior, proven, line, value);
        CANDIDATE.import(py, "tulips._candidate", "Candidate")?.call1(fields)
    }
}
