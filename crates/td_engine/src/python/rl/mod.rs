//! The encoding and the environments' rules, for one game and for arrays.

mod arrays;
mod batch;
mod start;

use super::game::Game;
use super::moves::MoveTupleCache;
use super::{Integer, parse_side, value_error};
use crate::game::tile::{CELLS, GRID, Side};
use crate::rl::batch::parse_actions;
use crate::rl::buffers::SlotSlices;
use crate::rl::encoding::{self, PLANES};
use crate::rl::env::{self, EnvState};
use crate::rng::Rng;
use crate::train::sample::Sample;
use arrays::{ObservationBuffers, Observations, create_array};
use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods, PyReadonlyArray1};
use numpy::{PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyList;

pub use batch::{create_batch_env, extract_batch_games};

/// The planes of a game as `side`, by default the mover, sees it: `uint8` of shape (9, 16, 16).
#[pyfunction]
#[pyo3(signature = (game, side=None))]
fn observation<'py>(
    py: Python<'py>,
    game: &Game,
    side: Option<&str>,
) -> PyResult<Bound<'py, PyArray3<u8>>> {
    let (position, mut planes) = (game.record.position(), [[0; CELLS]; PLANES]);
    encoding::encode_planes(position, side.map_or(Ok(position.side()), parse_side)?, &mut planes);
    PyArray1::from_slice(py, planes.as_flattened()).reshape([PLANES, GRID, GRID])
}

/// Which of the 256 actions are legal: none once the game is over.
#[pyfunction]
fn action_mask<'py>(py: Python<'py>, game: &Game) -> Bound<'py, PyArray1<bool>> {
    let record = &game.record;
    let mask = if record.is_over() { [0; CELLS] } else { encoding::encode_mask(record.position()) };
    PyArray1::from_slice(py, &mask.map(|bit| bit != 0))
}

/// The legal actions in ascending order.
#[pyfunction]
fn list_legal_actions<'py>(py: Python<'py>, game: &Game) -> PyResult<Bound<'py, PyList>> {
    static CACHE: MoveTupleCache = MoveTupleCache::new();
    Ok(CACHE.get_tuple(py, &game.record.legal_moves(), |cell| cell.0)?.to_list())
}

/// Plays an action. A masked action forfeits the game, and gives `False`.
#[pyfunction]
fn apply_action(game: &mut Game, action: Integer) -> PyResult<bool> {
    let cell = parse_actions(&[action.0], 1)?[0];
    env::apply_action(&mut game.record, cell, |game, cell| _ = game.plant(cell))
        .map_err(value_error)
}

/// The rewards of tulips and daisies: 1, 0 or -1 in a finished game, and 0 before.
#[pyfunction]
fn get_rewards(game: &Game) -> [f32; 2] {
    Side::BOTH.map(|side| env::get_reward(&game.record, side))
}

/// 0 if tulips are to move, 1 if daisies are, and `None` once the game is over.
#[pyfunction]
fn get_mover_index(game: &Game) -> Option<u8> {
    (!game.record.is_over()).then(|| game.record.position().side() as u8)
}

/// The observations, masks and policy targets of training records.
#[pyfunction]
fn encode_records<'py>(
    py: Python<'py>,
    records: PyReadonlyArray1<u8>,
) -> PyResult<(Observations<'py>, Bound<'py, PyArray2<f32>>)> {
    let records = records.as_slice()?.as_chunks().0;
    let mut buffers = ObservationBuffers::new(py, records.len())?;
    let policies: Bound<PyArray2<f32>> = create_array(py, (records.len(), CELLS))?;
    let (mut slices, mut guard) = (buffers.as_slices()?, policies.readwrite());
    let rows = guard.as_slice_mut()?.as_chunks_mut().0;
    py.detach(|| {
        for (record, row) in records.iter().zip(rows) {
            let Sample { position, policy, .. } = Sample::read(record).map_err(value_error)?;
            let slot;
            (slot, slices) = slices.split(1);
            slot.write(&[EnvState::new(position, Rng(0))]);
            encoding::encode_policy(&policy, row);
        }
        PyResult::Ok(())
    })?;
    Ok((buffers.into_arrays()?, policies))
}

/// Each game's planes, with every cell copied from the cell whose index is in `sources`.
#[pyfunction]
fn permute_planes<'py>(
    py: Python<'py>,
    planes: PyReadonlyArray3<u8>,
    sources: PyReadonlyArray2<u8>,
) -> PyResult<Bound<'py, PyArray3<u8>>> {
    let game_count = sources.shape()[0];
    if planes.shape() != [game_count, PLANES, CELLS] || sources.shape()[1] != CELLS {
        return Err(value_error(format!("expected {game_count} observations")));
    }
    let result: Bound<PyArray3<u8>> = create_array(py, (game_count, PLANES, CELLS))?;
    let mut guard = result.readwrite();
    let outputs = guard.as_slice_mut()?.as_chunks_mut().0.as_chunks_mut().0;
    let inputs = planes.as_slice()?.as_chunks().0.as_chunks().0;
    let sources = sources.as_slice()?.as_chunks().0;
    py.detach(|| encoding::permute_planes(inputs, sources, outputs));
    Ok(result)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<batch::Batch>()?;
    module.add("ENCODING_VERSION", encoding::VERSION)?;
    module.add("PLANES", PLANES)?;
    module.add_function(wrap_pyfunction!(observation, module)?)?;
    module.add_function(wrap_pyfunction!(action_mask, module)?)?;
    module.add_function(wrap_pyfunction!(list_legal_actions, module)?)?;
    module.add_function(wrap_pyfunction!(apply_action, module)?)?;
    module.add_function(wrap_pyfunction!(get_rewards, module)?)?;
    module.add_function(wrap_pyfunction!(get_mover_index, module)?)?;
    module.add_function(wrap_pyfunction!(start::create_start_game, module)?)?;
    module.add_function(wrap_pyfunction!(start::field_seed, module)?)?;
    module.add_function(wrap_pyfunction!(encode_records, module)?)?;
    module.add_function(wrap_pyfunction!(permute_planes, module)?)
}
