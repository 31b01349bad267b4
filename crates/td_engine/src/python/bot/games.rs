//! The argument that is one `Game`, an iterable of them, or a `BatchEnv`.

use crate::game::position::Position;
use crate::game::record;
use crate::python::game::Game;
use crate::python::rl::extract_batch_games;
use crate::python::{memory_error, value_error};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

/// Copies, since other threads may change the originals while the GIL is released.
pub struct Games {
    pub records: Vec<record::Game>,
    pub is_single: bool,
}

impl FromPyObject<'_, '_> for Games {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(game) = object.cast::<Game>() {
            return Ok(Self { records: vec![game.try_borrow()?.record.clone()], is_single: true });
        }
        if let Some(records) = extract_batch_games(&object)? {
            return Ok(Self { records, is_single: false });
        }
        let create_type_error = |actual: &Bound<'_, PyAny>| {
            let expected = "a Game, an iterable of Games or a BatchEnv";
            PyTypeError::new_err(format!("expected {expected}, found {}", actual.get_type()))
        };
        let mut records = Vec::new();
        for item in object.try_iter().map_err(|_| create_type_error(&object))? {
            let item = item?;
            let game = item.cast::<Game>().map_err(|_| create_type_error(&item))?;
            records.try_reserve(1).map_err(|_| memory_error("the list of games"))?;
            records.push(game.try_borrow()?.record.clone());
        }
        Ok(Self { records, is_single: false })
    }
}

impl Games {
    /// Raises `ValueError` if a game is over.
    pub fn get_positions(&self) -> PyResult<Vec<&Position>> {
        let finished = self
            .records
            .iter()
            .enumerate()
            .find_map(|(index, game)| Some((index, game.outcome()?)));
        let Some((index, outcome)) = finished else {
            return Ok(self.records.iter().map(record::Game::position).collect());
        };
        let location = if self.is_single { String::new() } else { format!("at index {index}, ") };
        Err(value_error(format!("{location}the game is over: {}", outcome.reason)))
    }

    /// The only element of `results` for a single game, and otherwise a list.
    pub fn convert_results<'py, T: IntoPyObject<'py>>(
        &self,
        py: Python<'py>,
        mut results: Vec<T>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if self.is_single {
            results.swap_remove(0).into_bound_py_any(py)
        } else {
            results.into_bound_py_any(py)
        }
    }
}
