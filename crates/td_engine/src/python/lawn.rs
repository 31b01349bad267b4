//! `tulips.Lawn`, its steps, and the streaming count.

use super::signals::{Signals, run_interruptibly};
use super::{Integer, Seed, value_error};
use crate::game::setup::check_range;
use crate::lawn::error::{Cause, ReadError};
use crate::lawn::grid::{self, MAX_SIZE};
use crate::lawn::reader::{self, Titled};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyTuple, PyType};
use std::collections::TryReserveError;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pyo3::create_exception!(
    tulips,
    LawnError,
    PyValueError,
    "A syntax error in a lawn. It has a `line` and a `column`."
);

const RAW_STRING_HINT: &str =
    "; in Python source, write a lawn as a raw string (r\"\"\"...\"\"\") to keep its backslashes";

fn create_memory_error(size: usize) -> PyErr {
    PyMemoryError::new_err(ReadError::OutOfMemory { size }.to_string())
}

/// `file_name` is `None` for a Python string.
fn convert_error(py: Python<'_>, error: ReadError, file_name: Option<&str>) -> PyErr {
    let error = match error {
        ReadError::Io(error) => {
            let message = format!("{}: {error}", file_name.unwrap_or(""));
            return io::Error::new(error.kind(), message).into();
        }
        ReadError::OutOfMemory { size } => return create_memory_error(size),
        ReadError::Syntax(error) => error,
    };
    let exception = LawnError::new_err(match (file_name, &error.cause) {
        (Some(name), cause) => format!("{name}:{}:{}: {cause}", error.line, error.column),
        (None, Cause::RaggedRow { .. } | Cause::TooFewRows { .. }) => {
            format!("{error}{RAW_STRING_HINT}")
        }
        (None, _) => error.to_string(),
    });
    let value = exception.value(py);
    let result =
        value.setattr("line", error.line).and_then(|()| value.setattr("column", error.column));
    result.err().unwrap_or(exception)
}

/// A reader that fails when a signal handler raises.
struct InterruptibleReader<'a>(&'a mut dyn Read, &'a mut Signals);

impl Read for InterruptibleReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let result = self.0.read(buffer);
            let was_signalled =
                matches!(&result, Err(error) if error.kind() == io::ErrorKind::Interrupted);
            if was_signalled && self.1.poll() || self.1.is_interrupted() {
                return Err(io::ErrorKind::Other.into());
            }
            if !was_signalled {
                return result;
            }
        }
    }
}

type ReadFunction<T> = fn(&mut dyn Read) -> Result<T, ReadError>;

/// Calls `read` on a file, or on standard input for `None`.
fn read_file<T: Send>(py: Python<'_>, path: Option<PathBuf>, read: ReadFunction<T>) -> PyResult<T> {
    let result = run_interruptibly(py, None, |signals| {
        Some(match &path {
            Some(path) => std::fs::File::open(path)
                .map_err(ReadError::Io)
                .and_then(|mut file| read(&mut InterruptibleReader(&mut file, signals))),
            None => read(&mut InterruptibleReader(&mut io::stdin().lock(), signals)),
        })
    })?;
    let name = path.map_or("<stdin>".into(), |path| path.display().to_string());
    result.map_err(|error| convert_error(py, error, Some(&name)))
}

fn read_text<T: Send>(py: Python<'_>, text: &str, read: ReadFunction<T>) -> PyResult<T> {
    py.detach(|| read(&mut text.as_bytes())).map_err(|error| convert_error(py, error, None))
}

fn to_pairs<T, U: From<T>>(items: Vec<Titled<T>>) -> Vec<(String, U)> {
    items.into_iter().map(|item| (item.title, item.value.into())).collect()
}

/// The title and the final flowers of each lawn in a file, or on standard input for `None`.
#[pyfunction]
fn count_flowers(py: Python<'_>, path: Option<PathBuf>) -> PyResult<Vec<(String, u64)>> {
    read_file(py, path, |input| reader::count_flowers(input)).map(to_pairs)
}

/// Calls `function` without the GIL, unless `lawn` is too small for that to pay.
fn detach_if_large<T: Send>(
    py: Python<'_>,
    lawn: &grid::Lawn,
    function: impl FnOnce(&grid::Lawn) -> T + Send,
) -> T {
    if lawn.size() < 256 { function(lawn) } else { py.detach(|| function(lawn)) }
}

/// As `detach_if_large`, for a `function` that allocates a copy of `lawn`.
fn try_copy<T: Send>(
    py: Python<'_>,
    lawn: &grid::Lawn,
    function: impl FnOnce(&grid::Lawn) -> Result<T, TryReserveError> + Send,
) -> PyResult<T> {
    detach_if_large(py, lawn, function).map_err(|_| create_memory_error(lawn.size()))
}

/// An immutable square lawn. Create one with `parse`, `read`, `random` or `example`.
#[pyclass(module = "tulips", frozen)]
struct Lawn {
    /// This lawn is `start` after `step` steps. Its own grid and its rows are built on first use.
    start: Arc<grid::Lawn>,
    step: usize,
    grid: PyOnceLock<Arc<grid::Lawn>>,
    rows: PyOnceLock<Py<PyTuple>>,
}

impl From<grid::Lawn> for Lawn {
    fn from(grid: grid::Lawn) -> Self {
        Self::at_step(Arc::new(grid), 0)
    }
}

impl Lawn {
    fn at_step(start: Arc<grid::Lawn>, step: usize) -> Self {
        Self { start, step, grid: PyOnceLock::new(), rows: PyOnceLock::new() }
    }

    fn get_grid(&self, py: Python<'_>) -> PyResult<&Arc<grid::Lawn>> {
        if self.step == 0 {
            return Ok(&self.start);
        }
        let mow = || try_copy(py, &self.start, |lawn| lawn.try_mow(self.step)).map(Arc::new);
        self.grid.get_or_try_init(py, mow)
    }

    fn validate_step(&self, Integer(step): Integer) -> PyResult<usize> {
        let count = self.start.step_count();
        let valid = usize::try_from(step).ok().filter(|&step| step <= count);
        valid.ok_or_else(|| value_error(format!("this lawn's steps are 0 to {count}, not {step}")))
    }
}

#[pymethods]
impl Lawn {
    /// The lawn in a string. Lawns hold backslashes, so write literals as raw strings.
    #[classmethod]
    fn parse(class: &Bound<'_, PyType>, text: &str) -> PyResult<Self> {
        read_text(class.py(), text, |input| reader::read_lawn(input)).map(Self::from)
    }

    /// The title and the lawn of each lawn in a string.
    #[classmethod]
    fn parse_all(class: &Bound<'_, PyType>, text: &str) -> PyResult<Vec<(String, Self)>> {
        read_text(class.py(), text, |input| reader::read_lawns(input)).map(to_pairs)
    }

    /// The lawn in a file, or on standard input for `None`.
    #[classmethod]
    fn read(class: &Bound<'_, PyType>, path: Option<PathBuf>) -> PyResult<Self> {
        read_file(class.py(), path, |input| reader::read_lawn(input)).map(Self::from)
    }

    /// The title and the lawn of each lawn in a file, or on standard input for `None`.
    #[classmethod]
    fn read_all(class: &Bound<'_, PyType>, path: Option<PathBuf>) -> PyResult<Vec<(String, Self)>> {
        read_file(class.py(), path, |input| reader::read_lawns(input)).map(to_pairs)
    }

    /// A lawn whose stages are uniformly distributed.
    #[classmethod]
    fn random(class: &Bound<'_, PyType>, size: Integer, seed: Seed) -> PyResult<Self> {
        let size =
            check_range("a lawn's size", size.0, 1, MAX_SIZE as i64).map_err(value_error)? as usize;
        let lawn = class.py().detach(|| grid::Lawn::random(size, seed.0));
        lawn.map(Self::from).map_err(|_| create_memory_error(size))
    }

    /// One of the puzzle's own lawns: "3x3", "5x5", "8x8" or "15x15".
    #[classmethod]
    fn example(class: &Bound<'_, PyType>, name: &str) -> PyResult<Self> {
        let path =
            class.py().import("tulips._examples")?.call_method1("get_example_path", (name,))?;
        Self::read(class, Some(path.extract()?))
    }

    /// The number of rows, and of columns.
    #[getter]
    fn size(&self) -> usize {
        self.start.size()
    }

    /// The number of flowers on this lawn. The puzzle's answer is `mow().flowers`.
    #[getter]
    fn flowers(&self, py: Python<'_>) -> usize {
        detach_if_large(py, &self.start, |lawn| lawn.count_flowers_at(self.step))
    }

    /// The lawn from the top, with one character per tile.
    #[getter]
    fn rows(&self, py: Python<'_>) -> PyResult<&Py<PyTuple>> {
        self.rows.get_or_try_init(py, || {
            let (text, size) =
                (try_copy(py, self.get_grid(py)?, grid::Lawn::try_to_text)?, self.size());
            let rows = text.chunks(size + 1).map(|row| PyString::from_bytes(py, &row[..size]));
            Ok(PyTuple::new(py, rows.collect::<PyResult<Vec<_>>>()?)?.unbind())
        })
    }

    /// The stages, 0 to 6, in a new array.
    fn to_numpy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        let stages = try_copy(py, self.get_grid(py)?, grid::Lawn::try_copy_stages)?;
        stages.into_pyarray(py).reshape([self.size(); 2])
    }

    /// The lawn after `steps` steps, by default after the last.
    #[pyo3(signature = (steps=None))]
    fn mow(&self, py: Python<'_>, steps: Option<Integer>) -> PyResult<Self> {
        let step = steps.map_or(Ok(self.start.step_count()), |step| self.validate_step(step))?;
        Ok(Self::at_step(self.get_grid(py)?.clone(), step))
    }

    /// The mower and the lawn after `number` steps.
    fn step(&self, py: Python<'_>, number: Integer) -> PyResult<LawnStep> {
        Ok(LawnStep::new(self.get_grid(py)?.clone(), self.validate_step(number)?))
    }

    /// Every step from the first to the last, lazily.
    fn steps(&self, py: Python<'_>) -> PyResult<LawnSteps> {
        Ok(LawnSteps { start: self.get_grid(py)?.clone(), last_step: 0.into() })
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        Ok(self.get_grid(py)?.stages() == other.get_grid(py)?.stages())
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<u64> {
        Ok(BuildHasherDefault::<DefaultHasher>::default().hash_one(self.get_grid(py)?.stages()))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyString>,))> {
        Ok((py.get_type::<Self>().getattr("parse")?, (self.__str__(py)?,)))
    }

    fn __str__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        PyString::from_bytes(py, &try_copy(py, self.get_grid(py)?, grid::Lawn::try_to_text)?)
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        format!("<Lawn {0}x{0}, flowers: {1}>", self.size(), self.flowers(py))
    }

    fn _repr_svg_<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        slf.py().import("tulips._rendering")?.call_method1("render_lawn_svg", (slf,))
    }
}

/// The mower and the lawn after some number of steps.
#[pyclass(module = "tulips", frozen)]
struct LawnStep {
    /// The number of steps taken.
    #[pyo3(get)]
    number: usize,
    start: Arc<grid::Lawn>,
    lawn: PyOnceLock<Py<Lawn>>,
}

impl LawnStep {
    fn new(start: Arc<grid::Lawn>, number: usize) -> Self {
        Self { number, start, lawn: PyOnceLock::new() }
    }
}

#[pymethods]
impl LawnStep {
    /// The lawn after this step.
    #[getter]
    fn lawn(&self, py: Python<'_>) -> PyResult<&Py<Lawn>> {
        self.lawn
            .get_or_try_init(py, || Py::new(py, Lawn::at_step(self.start.clone(), self.number)))
    }

    /// The `(row, col)` that this step mowed; `None` before the first step.
    #[getter]
    fn mower(&self) -> Option<(usize, usize)> {
        self.start.get_mower(self.number)
    }

    /// The mower's direction along its column: "down" or "up".
    #[getter]
    fn direction(&self) -> &'static str {
        ["down", "up"][self.mower().map_or(0, |(_, col)| col % 2)]
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.number == other.number && self.start.stages() == other.start.stages()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (usize,))> {
        Ok((Bound::new(py, Lawn::at_step(self.start.clone(), 0))?.getattr("step")?, (self.number,)))
    }

    fn __repr__(&self) -> String {
        format!("<LawnStep {} of {}>", self.number, self.start.step_count())
    }

    fn _repr_svg_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("tulips._rendering")?
            .call_method1("render_lawn_svg", (self.lawn(py)?, self.mower()))
    }
}

#[pyclass(module = "tulips._engine", frozen)]
struct LawnSteps {
    start: Arc<grid::Lawn>,
    last_step: AtomicUsize,
}

#[pymethods]
impl LawnSteps {
    fn __iter__(slf: Bound<'_, Self>) -> Bound<'_, Self> {
        slf
    }

    fn __next__(&self) -> Option<LawnStep> {
        let number = self.last_step.fetch_add(1, Ordering::Relaxed) + 1;
        (number <= self.start.step_count()).then(|| LawnStep::new(self.start.clone(), number))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Lawn>()?;
    module.add_class::<LawnStep>()?;
    module.add("LawnError", module.py().get_type::<LawnError>())?;
    module.add_function(wrap_pyfunction!(count_flowers, module)?)
}
