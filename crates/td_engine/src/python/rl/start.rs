//! Conversion of `tulips.rl.start.Start`.

use crate::python::game::Game;
use crate::python::{Integer, Seed, value_error};
use crate::rl::start::Start;
use pyo3::prelude::*;

#[derive(FromPyObject)]
struct StartAttributes<'py> {
    start: Option<PyRef<'py, Game>>,
    width: Option<Integer>,
    height: Option<Integer>,
    turns: Option<Integer>,
}

impl FromPyObject<'_, '_> for Start {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let StartAttributes { start, width, height, turns } = object.extract()?;
        let [width, height, turns] = [width, height, turns].map(|value| value.map(|value| value.0));
        Self::new(start.as_ref().map(|game| &game.record), width, height, turns)
            .map_err(value_error)
    }
}

/// `seed` if its official field has this size, and otherwise such a seed that is derived from it.
#[pyfunction]
pub fn field_seed(
    seed: Seed,
    width: Option<Integer>,
    height: Option<Integer>,
) -> PyResult<Option<i64>> {
    let start = Start::new(None, width.map(|width| width.0), height.map(|height| height.0), None);
    Ok(start.map_err(value_error)?.create_position(seed.0).1)
}

/// The game that `start` gives for `seed`.
#[pyfunction]
pub fn create_start_game(start: Start, seed: Seed) -> Game {
    let (position, seed) = start.create_position(seed.0);
    Game { seed, ..position.into() }
}
