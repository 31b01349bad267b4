//! A bot's options, and the validated configuration that they give.

use super::error::{ConfigError, EngineError};
use super::external::{ExternalEvaluator, Model};
use super::levels::{self, LEVELS};
use super::random::RandomMoveRates;
use super::scale::{MAX_ELO, Strength};
use crate::eval::evaluator::Evaluator;
use crate::eval::network::Network;
use crate::eval::weights_file::{self, WeightsError};
use crate::search::external::MAX_LEAVES_PER_JOB;
use crate::search::limits::Budget;
use crate::search::searcher::{DEFAULT_MEMORY_MB, Searcher};
use crate::search::settings::Settings;
use crate::search::threads::MAX_THREADS;
use crate::simd::SimdBackend;
use std::collections::TryReserveError;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// Of the referee's 50 ms, this leaves a margin of 15 ms, and 1 ms to stop and answer.
const DEFAULT_TIME_MS: u64 = 34;
/// One day.
const MAX_TIME_MS: f64 = 86_400_000.0;
const MAX_NODES: usize = 1_000_000_000;
const MAX_MEMORY_MB: usize = 16_384;
const DEFAULT_LEAVES_PER_GAME: usize = 8;

/// The arguments of `tulips.Bot`.
///
/// ```
/// use td_engine::players::config::Options;
///
/// assert!(Options { level: Some(3), ..Options::default() }.validate().is_ok());
/// assert!(Options { level: Some(3), nodes: Some(9), ..Options::default() }.validate().is_err());
/// ```
#[derive(Default)]
pub struct Options<'a> {
    pub time_ms: Option<f64>,
    pub nodes: Option<i64>,
    pub level: Option<i64>,
    pub elo: Option<f64>,
    pub seed: u64,
    /// The content of a weights file.
    pub weights: Option<&'a [u8]>,
    pub memory_mb: Option<i64>,
    pub threads: Option<i64>,
    pub model: Option<Arc<dyn Model>>,
    pub leaves_per_game: Option<i64>,
    pub portable: bool,
    /// Overrides of search settings, by name.
    pub settings: Vec<(String, f64)>,
}

#[derive(Clone)]
pub struct Config {
    pub budget: Budget,
    pub seed: u64,
    pub threads: usize,
    pub memory_mb: usize,
    pub simd_backend: SimdBackend,
    pub random_move_rates: RandomMoveRates,
    pub external_evaluator: Option<ExternalEvaluator>,
    network: Arc<Network>,
    settings: Settings,
}

/// Checks that `value`, if there is one, is from 1 to `max`.
fn validate_count(
    name: &'static str,
    value: Option<i64>,
    max: usize,
) -> Result<Option<usize>, ConfigError> {
    match value {
        Some(value) if !(1..=max as i64).contains(&value) => {
            Err(ConfigError::OutOfRange { name, value: value.to_string(), min: 1, max: max as i64 })
        }
        _ => Ok(value.map(|value| value as usize)),
    }
}

pub fn validate_nodes(nodes: Option<i64>) -> Result<Option<u64>, ConfigError> {
    Ok(validate_count("nodes", nodes, MAX_NODES)?.map(|nodes| nodes as u64))
}

/// Converts a number of milliseconds.
pub fn validate_duration(name: &'static str, value: f64) -> Result<Duration, ConfigError> {
    if value > 0.0 && value <= MAX_TIME_MS {
        Ok(Duration::from_secs_f64(value / 1e3))
    } else {
        Err(ConfigError::InvalidDuration { name, value, max: MAX_TIME_MS })
    }
}

pub fn validate_time(time_ms: Option<f64>) -> Result<Option<Duration>, ConfigError> {
    time_ms.map(|time_ms| validate_duration("time_ms", time_ms)).transpose()
}

pub fn validate_budget(time_ms: Option<f64>, nodes: Option<i64>) -> Result<Budget, ConfigError> {
    Ok(Budget::new(validate_time(time_ms)?, validate_nodes(nodes)?, DEFAULT_TIME_MS))
}

impl Options<'_> {
    pub fn validate(&self) -> Result<Config, ConfigError> {
        let strength = self.resolve_strength()?;
        let mut settings = strength.map_or(Settings::STANDARD, |strength| Settings {
            root_noise: strength.root_noise,
            ..Settings::RELEASE_0_1
        });
        for (name, value) in &self.settings {
            let declaration = Settings::find_declaration(name)
                .ok_or_else(|| ConfigError::UnknownSetting(name.clone()))?;
            settings.set_value(declaration, *value)?;
        }
        let nodes = strength.map(|strength| strength.nodes).or(self.nodes);
        let memory_mb = validate_count("memory_mb", self.memory_mb, MAX_MEMORY_MB)?;
        Ok(Config {
            budget: validate_budget(self.time_ms, nodes)?,
            seed: self.seed,
            threads: validate_count("threads", self.threads, MAX_THREADS)?.unwrap_or(1),
            simd_backend: if self.portable { SimdBackend::PORTABLE } else { SimdBackend::best() },
            random_move_rates: strength
                .map_or(RandomMoveRates::NEVER, |strength| strength.random_move_rates),
            external_evaluator: self.resolve_external_evaluator()?,
            network: self.load_network(strength.is_some())?,
            settings,
            memory_mb: memory_mb.unwrap_or(DEFAULT_MEMORY_MB),
        })
    }

    fn resolve_strength(&self) -> Result<Option<Strength>, ConfigError> {
        let (name, strength) = match (validate_count("level", self.level, LEVELS.len())?, self.elo)
        {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => return Err(ConfigError::Conflict("level", "elo")),
            (Some(level), None) => ("level", Strength::from_level(level)),
            (None, Some(elo)) => {
                let (name, value, max) = ("elo", elo.to_string(), MAX_ELO.into());
                let error = ConfigError::OutOfRange { name, value, min: 0, max };
                (name, Strength::from_elo(elo).ok_or(error)?)
            }
        };
        if self.nodes.is_some() || self.time_ms.is_some() {
            return Err(ConfigError::LimitConflict(name));
        }
        if self.model.is_some() {
            return Err(ConfigError::Conflict(name, "evaluator"));
        }
        Ok(Some(strength))
    }

    fn resolve_external_evaluator(&self) -> Result<Option<ExternalEvaluator>, ConfigError> {
        let leaves = validate_count("leaves_per_game", self.leaves_per_game, MAX_LEAVES_PER_JOB)?;
        match self.model.clone() {
            None if leaves.is_some() => Err(ConfigError::MissingEvaluator),
            Some(_) if self.weights.is_some() => Err(ConfigError::Conflict("weights", "evaluator")),
            model => Ok(model.map(|model| ExternalEvaluator {
                model,
                leaves_per_game: leaves.unwrap_or(DEFAULT_LEAVES_PER_GAME),
            })),
        }
    }

    /// The embedded networks are decoded once per process.
    fn load_network(&self, is_on_scale: bool) -> Result<Arc<Network>, WeightsError> {
        type CachedNetwork = OnceLock<Result<Arc<Network>, WeightsError>>;
        static SHIPPED_NETWORK: CachedNetwork = OnceLock::new();
        static LEVEL_NETWORK: CachedNetwork = OnceLock::new();
        let load = |bytes| weights_file::load(bytes).map(Arc::new);
        match self.weights {
            Some(bytes) => load(bytes),
            None if is_on_scale => LEVEL_NETWORK.get_or_init(|| load(levels::WEIGHTS)).clone(),
            None => SHIPPED_NETWORK.get_or_init(|| load(weights_file::SHIPPED)).clone(),
        }
    }
}

impl Config {
    pub fn create_evaluator(&self) -> Evaluator {
        Evaluator::new(self.network.clone(), self.simd_backend)
    }

    /// A searcher with one thread.
    pub fn create_searcher(&self) -> Result<Searcher, TryReserveError> {
        Searcher::try_new(self.create_evaluator(), self.settings, self.seed, self.memory_mb)
    }

    /// A searcher whose `threads` threads share one graph.
    pub fn create_parallel_searcher(&self) -> Result<Searcher, EngineError> {
        let mut searcher = self.create_searcher()?;
        searcher.set_thread_count(self.threads)?;
        Ok(searcher)
    }
}
