//! `tulips._engine.Player`: any built-in player as a seeded callable.

use super::Seed;
use super::game::Game;
use super::moves::to_move_tuple;
use super::signals::run_interruptibly;
use crate::players::config::Config;
use crate::players::names::{OptionValue, parse_bot_name};
use crate::players::{self, HEURISTICS, levels, scale};
use crate::rng::Rng;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use std::sync::Mutex;

/// The value of `Bot._config`. It keeps this module independent of `Bot`, which uses batches,
/// which use players.
#[pyclass(module = "tulips._engine", frozen)]
pub struct BotConfig(pub Config);

/// A built-in player from its name, or from a `Bot`. The caller must keep a reference to the `Bot`,
/// which owns its evaluator for the garbage collector.
pub fn create_player(kind: &Bound<'_, PyAny>) -> PyResult<players::Player> {
    match kind.getattr_opt("_config")? {
        Some(config) => Ok(players::Player::from_config(&config.cast::<BotConfig>()?.get().0)),
        None => Ok(players::Player::from_name(&kind.extract::<String>()?)?),
    }
}

/// The arguments of `Bot` in a name such as `bot:level=3`, or `None` for any other name.
#[pyfunction]
fn parse_bot_options<'py>(py: Python<'py>, name: &str) -> PyResult<Option<Bound<'py, PyDict>>> {
    let Some(options) = parse_bot_name(name)? else { return Ok(None) };
    let arguments = PyDict::new(py);
    for (key, value) in options {
        match value {
            OptionValue::Integer(number) => arguments.set_item(key, number),
            OptionValue::Float(number) => arguments.set_item(key, number),
            OptionValue::Path(path) => arguments.set_item(key, path),
        }?;
    }
    Ok(Some(arguments))
}

#[pyclass(module = "tulips._engine", frozen)]
struct Player {
    state: Mutex<(players::Player, Rng)>,
    /// The name or `Bot` that was passed to the constructor.
    kind: Py<PyAny>,
}

#[pymethods]
impl Player {
    #[new]
    fn new(kind: &Bound<'_, PyAny>, seed: Seed) -> PyResult<Self> {
        let state = Mutex::new((create_player(kind)?, Rng::new(seed.0)));
        Ok(Self { state, kind: kind.clone().unbind() })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let rng_state =
            run_interruptibly(py, None, |signals| Some(signals.lock(&self.state)?.1.0))?;
        (py.get_type::<Self>(), (&self.kind, 0), rng_state).into_pyobject(py)
    }

    fn __setstate__(&self, py: Python<'_>, state: u64) -> PyResult<()> {
        run_interruptibly(py, None, |signals| {
            signals.lock(&self.state)?.1 = Rng(state);
            Some(())
        })
    }

    fn __call__<'py>(&self, game: &Bound<'py, Game>) -> PyResult<Bound<'py, PyTuple>> {
        let position = game.try_borrow()?.to_move()?;
        let cell = run_interruptibly(game.py(), None, |signals| {
            let (player, rng) = &mut *signals.lock(&self.state)?;
            Some(player.select_move(&position, rng, &mut || signals.is_interrupted()))
        })??;
        Ok(to_move_tuple(game.py(), cell))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("HEURISTICS", PyTuple::new(module.py(), HEURISTICS.map(|(name, _)| name))?)?;
    module.add("MAX_ELO", scale::MAX_ELO)?;
    module.add("LEVEL_ELOS", PyTuple::new(module.py(), levels::ELOS)?)?;
    module.add_function(wrap_pyfunction!(parse_bot_options, module)?)?;
    module.add_class::<Player>()
}
