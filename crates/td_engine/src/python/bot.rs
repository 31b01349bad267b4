//! `tulips.Bot`.

mod analysis;
mod games;
mod model;
mod weights;

use super::game::Game;
use super::moves::{Move, to_move_tuple};
use super::player::BotConfig;
use super::signals::run_interruptibly;
use super::stdin::with_stdin;
use super::{Integer, Seed, value_error};
use crate::bot::serve;
use crate::game::tile::{CELLS, Cell};
use crate::players::config::{Config, Options};
use crate::players::config::{validate_budget, validate_duration, validate_nodes, validate_time};
use crate::players::engine::{Engine, Request};
use crate::players::error::{ConfigError, EngineError};
use crate::players::external::Model;
use crate::players::levels::LEVELS;
use crate::players::{bench, lead};
use crate::search::analysis::incremental::IncrementalSearch;
use crate::search::settings::Settings;
use crate::search::threads::MAX_THREADS;
use crate::thread_pool::InterruptCheck;
use analysis::Analysis;
use games::Games;
use model::PythonModel;
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict, PyTuple};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};
use weights::{get_level_weights, read_weights};

const DEFAULT_TOP: i64 = 5;

/// Monte Carlo tree search guided by a network.
///
/// Args:
///     time_ms: The time limit of calls that pass no limit. With no limit at all, it is 34 ms.
///     nodes: The simulation limit of those calls. With it alone, one thread's results repeat.
///     level: A strength from 1 to 10, instead of limits.
///     elo: A strength in Elo above `random`, instead of limits.
///     seed: Breaks ties between moves.
///     weights: A file from `tulips train`, or its bytes.
///     memory_mb: The memory limit of each search, by default 160.
///     threads: By default 1. They search one game together, or several games separately.
///     evaluator: Replaces the network: a function like `evaluate` that takes a `BatchEnv`.
///     leaves_per_game: The most positions per game in one call of `evaluator`, by default 8.
///     portable: Disables AVX2 and NEON. The results are the same.
///     **settings: Search settings, such as `cpuct`.
#[pyclass(module = "tulips", frozen)]
pub struct Bot {
    pub config: Config,
    engine: Mutex<Engine>,
    /// The thread that holds `engine`, to detect a call from inside the evaluator.
    engine_owner: Mutex<Option<ThreadId>>,
    nodes_searched: AtomicU64,
    model: Option<Arc<PythonModel>>,
    /// The constructor's arguments that differ from their defaults.
    arguments: Py<PyDict>,
}

impl Bot {
    /// The call's limits if it has any, and otherwise the bot's.
    fn create_request(
        &self,
        games: &Games,
        time_ms: Option<f64>,
        nodes: Option<Integer>,
    ) -> PyResult<Request> {
        let budget = match (time_ms, nodes) {
            (None, None) => self.config.budget,
            _ => validate_budget(time_ms, nodes.map(|nodes| nodes.0))?,
        };
        Ok(Request { budget, shares_graph: games.is_single, seed_offset: 0 })
    }

    /// Locks the engine and runs `task` without the GIL.
    fn run_engine<T: Send>(
        &self,
        py: Python<'_>,
        task: impl FnOnce(&mut Engine, InterruptCheck) -> Result<T, EngineError> + Send,
    ) -> PyResult<T> {
        let lock_owner = || self.engine_owner.lock().unwrap_or_else(PoisonError::into_inner);
        let current_thread = Some(thread::current().id());
        if *lock_owner() == current_thread {
            let message = "an evaluator cannot call the Bot that is searching: use another Bot";
            return Err(PyRuntimeError::new_err(message));
        }
        Ok(run_interruptibly(py, None, |signals| {
            let mut engine = signals.lock(&self.engine)?;
            *lock_owner() = current_thread;
            let result = task(&mut engine, &mut || signals.is_interrupted());
            *lock_owner() = None;
            self.nodes_searched.store(engine.get_simulation_count(), Ordering::Relaxed);
            Some(result)
        })??)
    }
}

fn validate_top(top: Option<Integer>) -> PyResult<usize> {
    match top.map_or(DEFAULT_TOP, |top| top.0) {
        top @ ..1 => Err(value_error(format!("top must be at least 1, not {top}"))),
        top => Ok(top.min(CELLS as i64) as usize),
    }
}

fn extract_legal_cells(games: &Games, moves: &Bound<'_, PyAny>) -> PyResult<Vec<Cell>> {
    if !games.is_single {
        return Err(value_error("moves needs a single Game"));
    }
    let game = Game::from(games.get_positions()?[0].clone());
    let cells = moves.try_iter()?.map(|item| game.legal_cell(moves.py(), item?.extract()?));
    match cells.take(CELLS + 1).collect::<PyResult<Vec<_>>>()? {
        cells if cells.len() > CELLS => Err(value_error(format!("pass at most {CELLS} moves"))),
        cells => Ok(cells),
    }
}

fn extract_setting((name, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)) -> PyResult<(String, f64)> {
    let name: String = name.extract()?;
    if Settings::find_declaration(&name).is_none() {
        let message = format!("Bot() got an unexpected keyword argument '{name}'");
        return Err(PyTypeError::new_err(message));
    }
    let number =
        value.extract().map_err(|_| PyTypeError::new_err(format!("{name} must be a number")))?;
    Ok((name, number))
}

#[pymethods]
impl Bot {
    #[new]
    #[pyo3(signature = (*, time_ms=None, nodes=None, level=None, elo=None, seed=None, weights=None, memory_mb=None, threads=None, evaluator=None, leaves_per_game=None, portable=false, **settings))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        py: Python<'_>,
        time_ms: Option<f64>,
        nodes: Option<Integer>,
        level: Option<Integer>,
        elo: Option<f64>,
        seed: Option<Seed>,
        weights: Option<Bound<'_, PyAny>>,
        memory_mb: Option<Integer>,
        threads: Option<Integer>,
        evaluator: Option<Bound<'_, PyAny>>,
        leaves_per_game: Option<Integer>,
        portable: bool,
        settings: Option<Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let [nodes, level, memory_mb, threads, leaves_per_game] =
            [nodes, level, memory_mb, threads, leaves_per_game].map(|integer| Some(integer?.0));
        let weights = match weights.map(Bound::cast_into::<PyBytes>).transpose() {
            Ok(bytes) => bytes,
            Err(error) => Some(read_weights(py, Some(error.into_inner().extract()?))?),
        };
        if let Some(evaluator) = evaluator.as_ref().filter(|evaluator| !evaluator.is_callable()) {
            let message = format!("evaluator must be callable, not {}", evaluator.get_type());
            return Err(PyTypeError::new_err(message));
        }
        let model = evaluator.clone().map(|function| Arc::new(PythonModel(function.unbind())));
        let options = Options {
            time_ms,
            nodes,
            level,
            elo,
            seed: seed.map_or(0, |seed| seed.0),
            weights: weights.as_ref().map(|bytes| bytes.as_bytes()),
            memory_mb,
            threads,
            model: model.clone().map(|model| model as Arc<dyn Model>),
            leaves_per_game,
            portable,
            settings: settings
                .into_iter()
                .flatten()
                .map(extract_setting)
                .collect::<PyResult<_>>()?,
        };
        let config = options.validate()?;
        let names = "time_ms nodes level elo seed weights memory_mb threads evaluator \
                     leaves_per_game portable";
        let (seed, portable) =
            (Some(options.seed).filter(|&seed| seed != 0), portable.then_some(true));
        let values = (
            time_ms,
            nodes,
            level,
            elo,
            seed,
            &weights,
            memory_mb,
            threads,
            evaluator,
            leaves_per_game,
            portable,
        );
        let arguments = names.split(' ').zip(values.into_pyobject(py)?);
        let arguments = arguments.filter(|(_, value)| !value.is_none()).into_py_dict(py)?;
        arguments.update(options.settings.into_py_dict(py)?.as_mapping())?;
        Ok(Self {
            engine: Mutex::new(Engine::new(config.clone())),
            config,
            engine_owner: Mutex::default(),
            nodes_searched: 0.into(),
            model,
            arguments: arguments.unbind(),
        })
    }

    /// An evaluator is often a method of the object that holds the bot, which is a reference cycle.
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(self.model.as_ref().map(|model| &model.0))?;
        visit.call(&self.arguments)
    }

    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        Ok((PyTuple::empty(py), self.arguments.bind(py).copy()?))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let mut arguments = Vec::new();
        for (name, value) in self.arguments.bind(py) {
            arguments.push(if let Ok(weights) = value.cast::<PyBytes>() {
                format!("{name}=<{} bytes>", weights.as_bytes().len())
            } else if value.is_callable() {
                let type_name = value.get_type().qualname()?.into_any();
                format!("{name}=<{}>", value.getattr_opt("__qualname__")?.unwrap_or(type_name))
            } else {
                format!("{name}={value}")
            });
        }
        Ok(format!("Bot({})", arguments.join(", ")))
    }

    /// The best move found within the limits. Several games, or a `BatchEnv`, give a list of moves.
    #[pyo3(signature = (game, time_ms=None, nodes=None))]
    fn choose<'py>(
        &self,
        py: Python<'py>,
        game: Games,
        time_ms: Option<f64>,
        nodes: Option<Integer>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (positions, request) =
            (game.get_positions()?, self.create_request(&game, time_ms, nodes)?);
        let choices =
            self.run_engine(py, |engine, check| engine.choose_moves(&positions, request, check))?;
        game.convert_results(
            py,
            choices.iter().map(|choice| to_move_tuple(py, choice.cell)).collect(),
        )
    }

    /// The `top` moves (by default 5), best first. Several games or a `BatchEnv` give a list each.
    ///
    /// With `moves`, the result has one Candidate for each of them, in that order. Each gets a
    /// search of its own with the full limits.
    #[pyo3(signature = (game, time_ms=None, nodes=None, *, top=None, moves=None))]
    fn analyse<'py>(
        &self,
        py: Python<'py>,
        game: Games,
        time_ms: Option<f64>,
        nodes: Option<Integer>,
        top: Option<Integer>,
        moves: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (positions, request) =
            (game.get_positions()?, self.create_request(&game, time_ms, nodes)?);
        let Some(moves) = moves else {
            let top = validate_top(top)?;
            let results = self.run_engine(py, |engine, check| {
                engine.analyse_positions(&positions, top, request, check)
            })?;
            return game.convert_results(py, results);
        };
        if top.is_some() {
            return Err(ConfigError::Conflict("top", "moves").into());
        }
        let cells = extract_legal_cells(&game, moves)?;
        self.run_engine(py, |engine, check| {
            engine.analyse_moves(positions[0], &cells, request, check)
        })?
        .into_bound_py_any(py)
    }

    /// One continuing search, as an iterator that yields its `top` moves every `every_ms`.
    ///
    /// It ends at the limits passed here or when the best move is proven, and searches only during
    /// `next`. It has its own memory, so the bot remains available for other calls.
    #[pyo3(signature = (game, time_ms=None, nodes=None, *, top=None, every_ms=100.0))]
    fn analysis(
        &self,
        game: &Bound<'_, Game>,
        time_ms: Option<f64>,
        nodes: Option<Integer>,
        top: Option<Integer>,
        every_ms: f64,
    ) -> PyResult<Analysis> {
        if self.model.is_some() {
            return Err(value_error("analysis does not support an evaluator: use analyse"));
        }
        let (time, nodes) = (validate_time(time_ms)?, validate_nodes(nodes.map(|nodes| nodes.0))?);
        let (top, interval) = (validate_top(top)?, validate_duration("every_ms", every_ms)?);
        let (position, searcher) =
            (game.try_borrow()?.to_move()?, self.config.create_parallel_searcher()?);
        Ok(Analysis::new(IncrementalSearch::new(searcher, position, time, nodes), interval, top))
    }

    /// The root value, the visit counts of the 256 actions, and the best action of a search.
    ///
    /// Several games, or a `BatchEnv`, give arrays of shape (n,), (n, 256) and (n,). A finished
    /// game has its result, no visits and action 0.
    #[pyo3(signature = (games, /, time_ms=None, nodes=None))]
    fn search<'py>(
        &self,
        py: Python<'py>,
        games: Games,
        time_ms: Option<f64>,
        nodes: Option<Integer>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let request = self.create_request(&games, time_ms, nodes)?;
        let roots = self
            .run_engine(py, |engine, check| engine.search_roots(&games.records, request, check))?;
        let visits = roots.visits.into_flattened().into_pyarray(py);
        if games.is_single {
            return (roots.values[0], visits, roots.actions[0]).into_pyobject(py);
        }
        let visits = visits.reshape([games.records.len(), CELLS])?;
        (roots.values.into_pyarray(py), visits, roots.actions.into_pyarray(py)).into_pyobject(py)
    }

    /// The network's value and policy, without a search.
    ///
    /// The value is for the side to move, from -1 to 1. The policy holds the probabilities of the
    /// 256 actions, `16 * row + col`, with 0 for an illegal one. A finished game has its result and
    /// a policy of zeros. Several games, or a `BatchEnv`, give arrays of shape (n,) and (n, 256).
    #[pyo3(signature = (games, /))]
    fn evaluate<'py>(&self, py: Python<'py>, games: Games) -> PyResult<Bound<'py, PyTuple>> {
        let (values, policies) =
            self.run_engine(py, |engine, check| engine.evaluate_games(&games.records, check))?;
        let policies = policies.into_flattened().into_pyarray(py);
        if games.is_single {
            return (values[0], policies).into_pyobject(py);
        }
        (values.into_pyarray(py), policies.reshape([games.records.len(), CELLS])?).into_pyobject(py)
    }

    /// The lead of the side to move: the gold that the trailing side needs for an even position.
    ///
    /// It takes about ten searches of `nodes` simulations (by default 150), and is repeatable. For
    /// a finished game it is the score difference. Several games or a `BatchEnv` give a list.
    #[pyo3(signature = (game, /, *, nodes=None))]
    fn estimate_lead<'py>(
        &self,
        py: Python<'py>,
        game: Games,
        nodes: Option<Integer>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let nodes = validate_nodes(nodes.map(|nodes| nodes.0))?.unwrap_or(lead::DEFAULT_NODES);
        let leads = self
            .run_engine(py, |engine, check| engine.estimate_leads(&game.records, nodes, check))?;
        game.convert_results(py, leads)
    }

    /// Answers a referee on standard input and output until the input ends.
    #[pyo3(signature = (*, verbose=false))]
    fn serve(&self, py: Python<'_>, verbose: bool) -> PyResult<()> {
        with_stdin(py, |input| Ok(Engine::new(self.config.clone()).serve_protocol(input, verbose)?))
    }

    /// The number of simulations in the last call that searched.
    #[getter]
    fn nodes_searched(&self) -> u64 {
        self.nodes_searched.load(Ordering::Relaxed)
    }

    /// The number of threads.
    #[getter]
    fn threads(&self) -> usize {
        self.config.threads
    }

    /// The function that replaces the network, if any.
    #[getter]
    fn evaluator(&self) -> Option<&Py<PyAny>> {
        self.model.as_ref().map(|model| &model.0)
    }

    /// The instruction set in use: "avx2", "neon" or "portable".
    #[getter]
    fn simd(&self) -> &'static str {
        self.config.simd_backend.name()
    }

    #[getter]
    fn _config(&self) -> BotConfig {
        BotConfig(self.config.clone())
    }
}

/// The number of positions, the number of simulations, and the signature.
#[pyfunction]
fn bench_search(py: Python<'_>, bot: &Bot, nodes: u64) -> PyResult<(usize, u64, u32)> {
    let mut searcher = bot.config.create_parallel_searcher()?;
    let report = run_interruptibly(py, None, |signals| {
        Some(bench::bench(&mut searcher, nodes, &mut || signals.is_interrupted()))
    })?;
    Ok((report.position_count, report.simulation_count, report.signature))
}

#[pyfunction]
fn serve_function(py: Python<'_>, choose: Py<PyAny>) -> PyResult<()> {
    with_stdin(py, |input| {
        serve(input, value_error, |position, _| {
            Python::attach(|py| {
                let game = Game::from(position.clone());
                let answer: Move = choose.call1(py, (game.clone(),))?.extract(py)?;
                Ok((game.legal_cell(py, answer)?, String::new()))
            })
        })
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Bot>()?;
    module.add_class::<Analysis>()?;
    module.add("LEVELS", LEVELS.len())?;
    module.add("MAX_THREADS", MAX_THREADS)?;
    module.add("BENCH_NODES", bench::NODES)?;
    let settings = Settings::DECLARATIONS.iter().map(|setting| {
        (
            setting.name,
            setting.default,
            setting.range,
            setting.is_integer,
            setting.description.trim(),
        )
    });
    module.add("SEARCH_SETTINGS", PyTuple::new(module.py(), settings)?)?;
    module.add_function(wrap_pyfunction!(get_level_weights, module)?)?;
    module.add_function(wrap_pyfunction!(bench_search, module)?)?;
    module.add_function(wrap_pyfunction!(read_weights, module)?)?;
    module.add_function(wrap_pyfunction!(serve_function, module)?)
}
