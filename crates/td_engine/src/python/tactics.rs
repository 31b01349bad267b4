//! Bindings of the tactical search.

use super::game::Game;
use super::moves::{Move, to_move_tuple, to_move_tuples};
use crate::tactics;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

type Tuple<'py> = Bound<'py, PyTuple>;

/// Both sides' available harvests as `(side, move, earned, tiles)`, largest first.
#[pyfunction]
fn find_harvests<'py>(
    game: &Bound<'py, Game>,
) -> PyResult<Vec<(&'static str, Tuple<'py>, i32, Tuple<'py>)>> {
    let py = game.py();
    let convert = |tactics::Harvest { side, cell, earned, tiles }| {
        Ok((side.name(), to_move_tuple(py, cell), earned, to_move_tuples(py, tiles)?))
    };
    tactics::find_harvests(game.try_borrow()?.record.position()).into_iter().map(convert).collect()
}

/// The moves of `prefix`, followed by the best forcing play.
#[pyfunction]
fn find_forcing_line<'py>(game: &Bound<'py, Game>, prefix: Vec<Move>) -> PyResult<Tuple<'py>> {
    let (py, mut record) = (game.py(), game.try_borrow()?.record.clone());
    let (position, ply_count) = (record.position().clone(), record.history().len());
    for r#move in prefix {
        record.play(r#move.0, r#move.1).map_err(|error| r#move.to_error(py, &error))?;
    }
    let prefix: Vec<_> = record.history().skip(ply_count).collect();
    to_move_tuples(py, py.detach(|| tactics::find_forcing_line(&position, &prefix)))
}

/// The moves that win the most gold in forcing play.
#[pyfunction]
fn propose_moves<'py>(game: &Bound<'py, Game>) -> PyResult<Tuple<'py>> {
    let position = game.try_borrow()?.to_move()?;
    to_move_tuples(game.py(), game.py().detach(|| tactics::propose_moves(&position)))
}

/// The move that is closest to a pass.
#[pyfunction]
fn find_waiting_move<'py>(game: &Bound<'py, Game>) -> PyResult<Tuple<'py>> {
    Ok(to_move_tuple(game.py(), tactics::find_waiting_move(&game.try_borrow()?.to_move()?)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(find_harvests, module)?)?;
    module.add_function(wrap_pyfunction!(find_forcing_line, module)?)?;
    module.add_function(wrap_pyfunction!(propose_moves, module)?)?;
    module.add_function(wrap_pyfunction!(find_waiting_move, module)?)
}
