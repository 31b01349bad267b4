//! The `tulips._engine` module: conversions and errors, no logic.

mod arena;
mod bot;
mod candidate;
mod game;
mod lawn;
mod moves;
mod player;
mod rl;
mod signals;
mod stdin;
mod tactics;
mod train;

use crate::eval::shape::checksum;
use crate::eval::weights_file;
use crate::export;
use crate::game::tile::Side;
use crate::players::config::validate_duration;
use crate::players::error::{ConfigError, EngineError};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOverflowError, PyValueError};
use pyo3::prelude::*;
use std::time::Duration;

impl From<ConfigError> for PyErr {
    fn from(error: ConfigError) -> Self {
        value_error(error)
    }
}

impl From<EngineError> for PyErr {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::OutOfMemory(_) | EngineError::Threads(_) => {
                PyMemoryError::new_err(error.to_string())
            }
            EngineError::Interrupted => PyKeyboardInterrupt::new_err(()),
            EngineError::Evaluator(cause) => {
                cause.downcast().map_or_else(value_error, |error| *error)
            }
            _ => value_error(error),
        }
    }
}

fn value_error(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}

fn memory_error(purpose: &str) -> PyErr {
    PyMemoryError::new_err(format!("there is not enough memory for {purpose}"))
}

fn parse_side(name: &str) -> PyResult<Side> {
    Side::from_name(name).map_err(value_error)
}

/// A Python integer, clamped to 64 bits so that range checks need no case for overflow.
#[derive(Clone, Copy)]
struct Integer(i64);

impl FromPyObject<'_, '_> for Integer {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract() {
            Err(error) if PyErr::is_instance_of::<PyOverflowError>(&error, object.py()) => {
                Ok(Self(if object.lt(0)? { i64::MIN } else { i64::MAX }))
            }
            other => other.map(Self),
        }
    }
}

/// A sequence of at most `MAX_LENGTH` items. PyO3's own `Vec` allocates the length that an object
/// reports, so `range(10**12)` would abort the process.
struct AtMost<T, const MAX_LENGTH: usize>(Vec<T>);

impl<'py, T: FromPyObjectOwned<'py>, const MAX_LENGTH: usize> FromPyObject<'_, 'py>
    for AtMost<T, MAX_LENGTH>
{
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.len()? {
            length if length > MAX_LENGTH => Err(value_error(format!(
                "too large: expected at most {MAX_LENGTH} items, not {length}"
            ))),
            _ => object.extract().map(Self),
        }
    }
}

/// Any 64-bit integer, signed or not.
#[derive(Clone, Copy)]
struct Seed(u64);

impl FromPyObject<'_, '_> for Seed {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let bits = match object.extract::<Integer>()?.0 {
            ..0 => object.extract::<i64>().map(|seed| seed as u64),
            _ => object.extract::<u64>(),
        };
        bits.map(Self).map_err(|_| value_error("a seed must fit 64 bits"))
    }
}

fn milliseconds(name: &'static str, value: f64) -> PyResult<Duration> {
    Ok(validate_duration(name, value)?)
}

/// The one-file bot's modules by path, its packed weights and their checksum.
#[pyfunction]
fn get_export_parts(
    weights: &[u8],
) -> PyResult<([export::Source; export::SOURCES.len()], String, u64)> {
    let weights = weights_file::read(weights).map_err(value_error)?;
    Ok((export::SOURCES, export::pack(&weights), checksum(&weights)))
}

#[pymodule]
fn _engine(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(get_export_parts, module)?)?;
    for register in [
        game::register,
        moves::register,
        bot::register,
        player::register,
        lawn::register,
        arena::register,
        rl::register,
        tactics::register,
        train::register,
    ] {
        register(module)?;
    }
    Ok(())
}
