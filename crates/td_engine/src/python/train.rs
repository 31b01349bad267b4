//! The bindings of `tulips.train`.

use super::bot::Bot;
use super::game::Game;
use super::signals::run_interruptibly;
use super::{AtMost, value_error};
use crate::eval::patterns::{ARM_CLASSES, get_patterns};
use crate::eval::shape::*;
use crate::eval::weights_file;
use crate::players::config::Options;
use crate::rng::Rng;
use crate::train::gating::play_game_pair;
use crate::train::gradient;
use crate::train::imitation::play_imitation_game;
use crate::train::sample::{RECORD_BYTES, Sample, convert_game};
use crate::train::selfplay::{SelfPlayOptions, play_games};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use std::time::Instant;

/// Sample records as a flat array of bytes.
type Records<'py> = Bound<'py, PyArray1<u8>>;

fn read_samples(records: &[u8]) -> PyResult<Vec<Sample>> {
    let records = records.as_chunks::<RECORD_BYTES>().0;
    records.iter().map(|record| Sample::read(record).map_err(value_error)).collect()
}

fn write_records(games: Vec<Vec<Sample>>) -> PyResult<Vec<u8>> {
    let mut records = Vec::new();
    games
        .iter()
        .flatten()
        .try_for_each(|sample| sample.write(&mut records))
        .map_err(value_error)?;
    Ok(records)
}

#[pyclass(module = "tulips._engine")]
struct GradientComputer(gradient::GradientComputer);

#[pymethods]
impl GradientComputer {
    #[new]
    fn new(thread_count: u8) -> Self {
        Self(gradient::GradientComputer::new(thread_count.into()))
    }

    /// Return the gradient of the summed loss, and the sums of that loss, the value's squared error
    /// and the policy's cross-entropy.
    fn compute<'py>(
        &mut self,
        py: Python<'py>,
        weights: PyReadonlyArray1<f32>,
        records: PyReadonlyArray1<u8>,
    ) -> PyResult<(Bound<'py, PyArray1<f32>>, f64, f64, f64)> {
        let (weights, records) = (weights.as_slice()?, records.as_slice()?.as_chunks().0);
        if weights.len() != count_weights() {
            let (expected, actual) = (count_weights(), weights.len());
            return Err(value_error(weights_file::WeightsError::WrongCount { expected, actual }));
        }
        let (gradient, sums) =
            py.detach(|| self.0.compute(weights, records)).map_err(value_error)?;
        let gradient = PyArray1::from_vec(py, gradient);
        Ok((gradient, sums.total, sums.value_squared_error, sums.policy_cross_entropy))
    }
}

/// Return the constants and index tables that define the network.
#[pyfunction]
fn get_network_shape(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let (shape, patterns) = (PyDict::new(py), get_patterns());
    let layout = LAYOUT
        .map(|matrix| (matrix.name, matrix.rows, matrix.columns, matrix.scale, matrix.has_bias));
    let arms: Vec<_> = patterns.arms.iter().map(|arm| arm.map(|tile| tile as u32)).collect();
    let lines: Vec<_> = (patterns.lines.iter())
        .map(|line| (line.plain_line, line.arms[0], line.arms[1], line.harvest_size))
        .collect();
    shape.set_item("layout", layout)?;
    shape.set_item("max_weight", MAX_WEIGHT)?;
    shape.set_item("attention_channels", ATTENTION_CHANNELS)?;
    shape.set_item("gates", (ARM_GATE, RECENT_BIAS))?;
    shape.set_item("arms", arms)?;
    shape.set_item("arm_classes", ARM_CLASSES)?;
    shape.set_item("line_factors", lines)?;
    Ok(shape)
}

#[pyfunction]
fn pack_weights(py: Python<'_>, weights: AtMost<i16, { 1 << 23 }>) -> PyResult<Bound<'_, PyBytes>> {
    Ok(PyBytes::new(py, &weights_file::write(&weights.0).map_err(value_error)?))
}

#[pyfunction]
fn unpack_weights(data: &[u8]) -> PyResult<Vec<i16>> {
    weights_file::read(data).map_err(value_error)
}

/// Return the integer network's values and logits for sample records.
#[pyfunction]
fn evaluate<'py>(
    py: Python<'py>,
    weights: &[u8],
    records: &[u8],
) -> PyResult<(Vec<f32>, Bound<'py, PyArray2<f32>>)> {
    let options = Options { weights: Some(weights), ..Options::default() };
    let mut evaluator = options.validate().map_err(value_error)?.create_evaluator();
    let (values, logits): (Vec<_>, Vec<_>) = (read_samples(records)?.iter())
        .map(|sample| evaluator.evaluate(&sample.position, sample.recent))
        .unzip();
    Ok((values, PyArray1::from_slice(py, logits.as_flattened()).reshape([logits.len(), 256])?))
}

/// Return the records of the self-play games that finish within `timeout` seconds. Each of `games`
/// is an id and an optional start. `options` is the full fraction, the leaf count and the leaf
/// nodes. `check` is called periodically, and cancels the games by raising.
#[pyfunction]
#[pyo3(signature = (bot, games, options, timeout=f64::INFINITY, check=None))]
fn play_self_play_games<'py>(
    py: Python<'py>,
    bot: &Bot,
    games: Vec<(u64, Option<PyRef<Game>>)>,
    options: (f32, usize, u64),
    timeout: f64,
    check: Option<Py<PyAny>>,
) -> PyResult<Records<'py>> {
    let requests: Vec<_> = games
        .into_iter()
        .map(|(id, game)| (id, game.map(|game| game.record.position().clone())))
        .collect();
    let (full_fraction, leaf_count, leaf_nodes) = options;
    let (options, start) =
        (SelfPlayOptions { full_fraction, leaf_count, leaf_nodes }, Instant::now());
    let records = run_interruptibly(py, check, |signals| {
        let mut is_interrupted =
            || signals.is_interrupted() || start.elapsed().as_secs_f64() > timeout;
        let games = play_games(&bot.config, options, &requests, &mut is_interrupted);
        Some(games.map_err(PyErr::from).and_then(write_records))
    })??;
    Ok(PyArray1::from_vec(py, records))
}

/// Return the records of one game of `greedy` against itself for each id.
#[pyfunction]
fn play_imitation_games(py: Python<'_>, game_ids: Vec<u64>) -> PyResult<Records<'_>> {
    let play = || write_records(game_ids.into_iter().map(play_imitation_game).collect());
    Ok(PyArray1::from_vec(py, py.detach(play)?))
}

/// Return the mean score of `first` in a pair of adjudicated games with the sides swapped.
#[pyfunction]
#[pyo3(signature = (first, second, seed, check=None))]
fn play_gating_pair(
    py: Python<'_>,
    first: &Bot,
    second: &Bot,
    seed: u64,
    check: Option<Py<PyAny>>,
) -> PyResult<f32> {
    let (configs, mut rng) = ([&first.config, &second.config], Rng::new(seed));
    Ok(run_interruptibly(py, check, |signals| {
        Some(play_game_pair(configs, &mut rng, &mut || signals.is_interrupted()))
    })??)
}

/// Return the position of each record as a game without history.
#[pyfunction]
fn records_to_games(records: PyReadonlyArray1<u8>) -> PyResult<Vec<Game>> {
    let convert = |sample: Sample| Game::from(sample.position);
    Ok(read_samples(records.as_slice()?)?.into_iter().map(convert).collect())
}

/// Return a record for each move of each game. A game's id is its index.
#[pyfunction]
fn games_to_records<'py>(py: Python<'py>, games: Vec<PyRef<Game>>) -> PyResult<Records<'py>> {
    let samples = (0..).zip(&games).map(|(id, game)| convert_game(id, &game.record));
    Ok(PyArray1::from_vec(py, write_records(samples.collect())?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<GradientComputer>()?;
    module.add_function(wrap_pyfunction!(get_network_shape, module)?)?;
    module.add_function(wrap_pyfunction!(pack_weights, module)?)?;
    module.add_function(wrap_pyfunction!(unpack_weights, module)?)?;
    module.add_function(wrap_pyfunction!(evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(play_self_play_games, module)?)?;
    module.add_function(wrap_pyfunction!(play_imitation_games, module)?)?;
    module.add_function(wrap_pyfunction!(play_gating_pair, module)?)?;
    module.add_function(wrap_pyfunction!(records_to_games, module)?)?;
    module.add_function(wrap_pyfunction!(games_to_records, module)?)
}
