//! The extension half of `tulips.rl.BatchEnv`.

use super::arrays::{ObservationBuffers, Observations, create_array};
use crate::game::position::Position;
use crate::game::record;
use crate::game::tile::{GRID, Side};
use crate::python::game::Game;
use crate::python::player::create_player;
use crate::python::signals::run_interruptibly;
use crate::python::{Integer, Seed, parse_side, value_error};
use crate::rl::batch::{self, Opponent, parse_actions, try_collect, try_with_capacity};
use crate::rl::buffers::{ObservationSlices, StepSlices};
use crate::rl::encoding::PLANES;
use crate::rl::env::{AgentSide, EnvState, get_reward};
use crate::rl::error::BatchError;
use crate::rl::executor::BatchExecutor;
use crate::rl::start::Start;
use crate::rng::Rng;
use numpy::{Element, PyArray1, PyArray2, PyArray4, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::{PyIndexError, PyMemoryError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString, PyTuple};
use std::sync::{Arc, Mutex};

type Integers<'py> = PyReadonlyArray1<'py, i64>;
/// A function from a `Batch` to one action for each of its games.
type OpponentCallback<'a, 'py> = Option<&'a Bound<'py, PyAny>>;
/// Rewards, termination codes, gold changes and final observations.
type StepArrays<'py> = (
    Bound<'py, PyArray1<f32>>,
    Bound<'py, PyArray1<u8>>,
    Bound<'py, PyArray2<i32>>,
    Bound<'py, PyArray4<u8>>,
);

impl From<BatchError> for PyErr {
    fn from(error: BatchError) -> Self {
        match error {
            BatchError::OutOfMemory(_) => PyMemoryError::new_err(error.to_string()),
            BatchError::Engine(error) => error.into(),
            BatchError::Slot(_) => PyIndexError::new_err(error.to_string()),
            BatchError::Opponent(error) => {
                error.downcast().map_or_else(value_error, |error| *error)
            }
            _ => value_error(error),
        }
    }
}

/// The arguments of `Batch::new` after `size`, for pickling.
type Settings = (Option<Py<PyAny>>, bool, Option<String>, i64);

#[pyclass(module = "tulips._engine", frozen)]
pub struct Batch {
    batch: Mutex<batch::Batch>,
    size: usize,
    /// Shared with the batches that are taken from this one.
    executor: Arc<Mutex<BatchExecutor>>,
    settings: Arc<Settings>,
}

impl From<batch::Batch> for Batch {
    /// A batch with one thread and no opponent.
    fn from(batch: batch::Batch) -> Self {
        let (size, settings) = (batch.size(), Arc::new((None, false, None, 1)));
        Self { batch: Mutex::new(batch), size, executor: Arc::default(), settings }
    }
}

impl Batch {
    /// Calls `function` with the lock and without the GIL.
    fn with_batch<T: Send>(
        &self,
        py: Python<'_>,
        function: impl FnOnce(&mut batch::Batch) -> Result<T, BatchError> + Send,
    ) -> PyResult<T> {
        Ok(run_interruptibly(py, None, |signals| {
            Some(function(&mut *signals.lock(&self.batch)?))
        })??)
    }

    /// Calls `function` with the opponent and new observation buffers.
    fn with_opponent<'py, T: Send>(
        &self,
        py: Python<'py>,
        callback: OpponentCallback,
        function: impl FnOnce(&mut batch::Batch, Opponent, ObservationSlices) -> Result<T, BatchError>
        + Send,
    ) -> PyResult<(Observations<'py>, T)> {
        let mut buffers = ObservationBuffers::new(py, self.size)?;
        let slices = buffers.as_slices()?;
        let result = if let Some(callback) = callback {
            // This works on a copy, without the lock: the callback may raise, or read this batch.
            let mut copy = self.with_batch(py, |batch| batch.try_clone())?;
            let select_actions = &mut |pending: batch::Batch| {
                let count = pending.size();
                let actions = callback
                    .call1((Self::from(pending),))
                    .and_then(|actions| Ok(actions.extract::<Integers>()?.to_vec()?));
                parse_actions(&actions.map_err(|error| BatchError::Opponent(error.into()))?, count)
            };
            let result = function(&mut copy, Opponent::External(select_actions), slices)?;
            self.with_batch(py, |batch| Ok(std::mem::replace(batch, copy)))?;
            result
        } else {
            run_interruptibly(py, None, |signals| {
                let (mut batch, mut executor) =
                    (signals.lock(&self.batch)?, signals.lock(&self.executor)?);
                let is_interrupted = &mut || signals.is_interrupted();
                Some(function(&mut batch, Opponent::BuiltIn(&mut executor, is_interrupted), slices))
            })??
        };
        Ok((buffers.into_arrays()?, result))
    }

    fn map_states<T: Send>(
        &self,
        py: Python<'_>,
        function: impl Fn(&EnvState) -> T + Send,
    ) -> PyResult<Vec<T>> {
        self.with_batch(py, |batch| Ok(try_collect(batch.get_states()?.iter().map(function))?))
    }

    fn map_to_array<'py, T: Element + Send>(
        &self,
        py: Python<'py>,
        function: impl Fn(&EnvState) -> T + Send,
    ) -> PyResult<Bound<'py, PyArray1<T>>> {
        Ok(PyArray1::from_vec(py, self.map_states(py, function)?))
    }
}

fn extract_states(games: &Bound<'_, PyList>) -> PyResult<Vec<EnvState>> {
    let mut states = try_with_capacity(games.len()).map_err(BatchError::from)?;
    for game in games {
        states.push(EnvState::from_game(&game.cast::<Game>()?.try_borrow()?.record, Rng(0)));
    }
    Ok(states)
}

/// Copies of a `BatchEnv`'s games, which have no history; `None` for any other object.
pub fn extract_batch_games(object: &Bound<'_, PyAny>) -> PyResult<Option<Vec<record::Game>>> {
    let py = object.py();
    let Some(batch) = object.getattr_opt(intern!(py, "_batch"))? else { return Ok(None) };
    batch.cast::<Batch>()?.get().map_states(py, |state| state.game.clone()).map(Some)
}

/// A `BatchEnv` of `positions`, without an opponent and without autoreset.
pub fn create_batch_env<'py>(
    py: Python<'py>,
    positions: &[Position],
) -> PyResult<Bound<'py, PyAny>> {
    static WRAP_BATCH: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let batch = Batch::from(batch::Batch::from_positions(positions.iter())?);
    WRAP_BATCH.import(py, "tulips.rl.batch", "wrap_batch")?.call1((batch,))
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        size: Integer,
        opponent: Option<Bound<'_, PyAny>>,
        has_callback: bool,
        side: Option<String>,
        threads: Integer,
    ) -> PyResult<Self> {
        let agent_side = match &side {
            Some(side) => AgentSide::Fixed(parse_side(side)?),
            None if opponent.is_some() || has_callback => AgentSide::Random,
            None => AgentSide::Both,
        };
        let batch = batch::Batch::new(size.0, agent_side)?;
        let executor =
            BatchExecutor::new(threads.0, || opponent.as_ref().map(create_player).transpose())?;
        let settings = Arc::new((opponent.map(Bound::unbind), has_callback, side, threads.0));
        Ok(Self { executor: Arc::new(Mutex::new(executor)), settings, ..batch.into() })
    }

    fn __len__(&self) -> usize {
        self.size
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (opponent, has_callback, side, threads) = &*self.settings;
        let text = self.with_batch(py, |batch| batch.serialize())?;
        let state = PyString::from_bytes(py, text.as_bytes())?;
        (py.get_type::<Self>(), (self.size, opponent, has_callback, side, threads), state)
            .into_pyobject(py)
    }

    fn __setstate__(&self, py: Python<'_>, state: &str) -> PyResult<()> {
        self.with_batch(py, |batch| batch.deserialize(state))
    }

    fn load(&self, games: &Bound<'_, PyList>, seed: Seed) -> PyResult<()> {
        let states = extract_states(games)?;
        self.with_batch(games.py(), |batch| batch.load(states, seed.0))
    }

    fn reset<'py>(
        &self,
        py: Python<'py>,
        seed: Option<Seed>,
        start: Start,
        callback: OpponentCallback,
    ) -> PyResult<Observations<'py>> {
        let seed = seed.map(|seed| seed.0);
        let (observations, ()) = self.with_opponent(py, callback, |batch, opponent, slices| {
            batch.reset(seed, &start, opponent, slices)
        })?;
        Ok(observations)
    }

    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: Integers,
        restart: Option<Start>,
        callback: OpponentCallback,
    ) -> PyResult<(Observations<'py>, StepArrays<'py>)> {
        let actions = parse_actions(actions.as_slice()?, self.size)?;
        let rewards: Bound<PyArray1<f32>> = create_array(py, self.size)?;
        let terminations: Bound<PyArray1<u8>> = create_array(py, self.size)?;
        let gold_changes: Bound<PyArray2<i32>> = create_array(py, (self.size, 2))?;
        let mut guards = (rewards.readwrite(), terminations.readwrite(), gold_changes.readwrite());
        let step_slices = StepSlices {
            actions: &actions,
            rewards: guards.0.as_slice_mut()?,
            terminations: guards.1.as_slice_mut()?,
            gold_changes: guards.2.as_slice_mut()?.as_chunks_mut().0,
        };
        let (observations, planes) =
            self.with_opponent(py, callback, |batch, opponent, slices| {
                batch.step(step_slices, restart.as_ref(), opponent, slices)
            })?;
        let shape = [planes.len(), PLANES, GRID, GRID];
        let planes = PyArray1::from_vec(py, planes.into_flattened().into_flattened());
        Ok((observations, (rewards, terminations, gold_changes, planes.reshape(shape)?)))
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Observations<'py>> {
        Ok(self.with_opponent(py, None, batch::Batch::observe)?.0)
    }

    fn take(&self, py: Python<'_>, slots: Integers) -> PyResult<Self> {
        let slots = slots.as_slice()?;
        let batch = self.with_batch(py, |batch| batch.take(slots))?;
        let (executor, settings) = (self.executor.clone(), self.settings.clone());
        Ok(Self { size: batch.size(), batch: Mutex::new(batch), executor, settings })
    }

    /// A game from a list gets the random stream of the slot that it replaces.
    fn put(&self, slots: Integers, games: &Bound<'_, PyAny>) -> PyResult<()> {
        let (states, keep_streams) = match games.cast::<Self>() {
            Ok(source) => (source.get().map_states(games.py(), EnvState::clone)?, false),
            Err(_) => (extract_states(games.cast()?)?, true),
        };
        let slots = slots.as_slice()?;
        self.with_batch(games.py(), |batch| batch.put(slots, states, keep_streams))
    }

    fn get_game(&self, py: Python<'_>, slot: i64) -> PyResult<Game> {
        let record = self.with_batch(py, |batch| Ok(batch.get_state(slot)?.game.clone()))?;
        Ok(Game { record, seed: None })
    }

    fn get_games(&self, py: Python<'_>) -> PyResult<Vec<Game>> {
        self.map_states(py, |state| Game { record: state.game.clone(), seed: None })
    }

    fn get_gold<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i32>>> {
        let gold = self.map_states(py, |state| state.get_gold_pair(Side::Tulips))?;
        PyArray1::from_vec(py, gold.into_flattened()).reshape([self.size, 2])
    }

    fn get_sides<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i8>>> {
        self.map_to_array(py, |state| state.game.position().side() as i8)
    }

    fn get_turns_left<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i32>>> {
        self.map_to_array(py, |state| state.game.position().turns_left() as i32)
    }

    fn get_done<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        self.map_to_array(py, |state| state.game.is_over())
    }

    fn get_results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        self.map_to_array(py, |state| get_reward(&state.game, state.agent_side))
    }
}
