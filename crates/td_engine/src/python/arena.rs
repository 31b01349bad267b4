//! Bindings for bot processes.

use super::signals::run_interruptibly;
use super::{AtMost, milliseconds, value_error};
use crate::arena::processes::{self, RequestError, to_ms};
use crate::arena::{answer, process_tree};
use crate::game::termination::Termination;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

/// A shorter tag could be a prefix of another arena's tags.
const MIN_TAG_LENGTH: usize = 16;
const MAX_ARGUMENTS: usize = 100_000;

/// The tag suffix, executable, argv, working directory and peak memory of a process.
type ProcessTuple = (String, Option<OsString>, Vec<OsString>, Option<OsString>, u64);
type ReplyTuple = (Option<Termination>, String, bool, f64, String, String);

#[pyclass(module = "tulips._engine", frozen)]
struct Processes(Mutex<processes::Processes>);

impl Processes {
    fn with_lock<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut processes::Processes) -> T + Send,
    ) -> PyResult<T> {
        run_interruptibly(py, None, |signals| Some(work(&mut *signals.lock(&self.0)?)))
    }
}

#[pymethods]
impl Processes {
    #[new]
    fn new(tag: String) -> PyResult<Self> {
        Ok(Self(Mutex::new(processes::Processes::new(validate_tag(tag)?)?)))
    }

    /// Start a bot in `seat`. A value of `None` in `environment` removes that variable.
    fn start(
        &self,
        py: Python<'_>,
        seat: usize,
        argv: AtMost<OsString, MAX_ARGUMENTS>,
        directory: PathBuf,
        environment: AtMost<(OsString, Option<OsString>), MAX_ARGUMENTS>,
        use_terminal: bool,
    ) -> PyResult<()> {
        let (program, arguments) =
            argv.0.split_first().ok_or_else(|| value_error("argv is empty"))?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(directory);
        for (name, value) in environment.0 {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(self.with_lock(py, |processes| processes.start(seat % 2, command, use_terminal))??)
    }

    /// Return the termination or `None`, the error message or the line, whether the line preceded
    /// `input`, the elapsed milliseconds, and standard error from before and after `input`.
    fn request_line(
        &self,
        py: Python<'_>,
        seat: usize,
        input: &str,
        limit_ms: Option<f64>,
        check: Option<Py<PyAny>>,
    ) -> PyResult<ReplyTuple> {
        let limit = limit_ms.map(|ms| milliseconds("limit_ms", ms)).transpose()?;
        let reply = run_interruptibly(py, check, |signals| {
            let mut processes = signals.lock(&self.0)?;
            Some(processes.request_line(seat, input.as_bytes(), limit, &mut || signals.poll()))
        })?;
        let reply = reply.ok_or_else(|| value_error(format!("seat {seat} has no process")))?;
        let (termination, text) = match &reply.line {
            Ok(line) => (None, decode(line)),
            Err(error) => (Some(error.termination()), error.to_string()),
        };
        let [earlier_stderr, stderr] = [&reply.earlier_stderr, &reply.stderr].map(|s| decode(s));
        Ok((termination, text, reply.is_surplus, to_ms(reply.elapsed), earlier_stderr, stderr))
    }

    /// Return a further line, if the bot writes one within `wait_ms` without new input.
    fn read_surplus_line(
        &self,
        py: Python<'_>,
        seat: usize,
        wait_ms: f64,
    ) -> PyResult<Option<String>> {
        let wait = milliseconds("wait_ms", wait_ms)?;
        let line = self.with_lock(py, |processes| processes.read_surplus_line(seat % 2, wait))?;
        Ok(line.as_deref().map(decode))
    }

    /// Return the standard error that the bot has written since its last answer.
    fn take_stderr(&self, py: Python<'_>, seat: usize) -> PyResult<String> {
        self.with_lock(py, |processes| decode(&processes.take_stderr(seat % 2)))
    }

    /// Return the peak resident bytes of the bot's first process, or `None` if they are unknown.
    fn read_peak_memory(&self, py: Python<'_>, seat: usize) -> PyResult<Option<u64>> {
        self.with_lock(py, |processes| processes.read_peak_memory(seat % 2))
    }

    /// Kill the bots and their descendants. Return the seat as text, the executable, argv, working
    /// directory and peak memory of each process that was still running.
    fn close(&self, py: Python<'_>) -> PyResult<Vec<ProcessTuple>> {
        let killed = self.with_lock(py, processes::Processes::close)?.into_iter();
        Ok(killed
            .map(|info| {
                let executable = info.executable.map(OsString::from);
                let directory = info.working_directory.map(OsString::from);
                (info.tag_suffix, executable, info.argv, directory, info.peak_memory_bytes)
            })
            .collect())
    }
}

fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn validate_tag(tag: String) -> PyResult<String> {
    if tag.len() < MIN_TAG_LENGTH {
        return Err(value_error(format!("tag must have at least {MIN_TAG_LENGTH} characters")));
    }
    Ok(tag)
}

/// Return the comment of a turn whose answer took `ms`, with a limit of `limit_ms`.
#[pyfunction]
fn format_late_answer(ms: f64, limit_ms: f64) -> PyResult<String> {
    let (elapsed, limit) = (milliseconds("ms", ms)?, milliseconds("limit_ms", limit_ms)?);
    Ok(RequestError::Late { elapsed, limit }.to_string())
}

/// Kill every bot process whose tag starts with `tag_prefix`, and its descendants.
#[pyfunction]
fn kill_tagged_processes(tag_prefix: String) -> PyResult<()> {
    process_tree::kill_tagged(&validate_tag(tag_prefix)?, &[], None);
    Ok(())
}

/// Return the numbers of logical and physical cores that this process may use.
#[pyfunction]
fn cores() -> (usize, usize) {
    process_tree::count_cores()
}

#[pyfunction]
fn parse_answer(line: &str) -> Option<((i32, i32), &str)> {
    answer::parse_answer(line).map(|(row, col, comment)| ((row, col), comment))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Processes>()?;
    module.add_function(wrap_pyfunction!(kill_tagged_processes, module)?)?;
    module.add_function(wrap_pyfunction!(format_late_answer, module)?)?;
    module.add_function(wrap_pyfunction!(cores, module)?)?;
    module.add_function(wrap_pyfunction!(parse_answer, module)?)
}
