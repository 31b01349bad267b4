//! Standard input that handles Ctrl-C. Rust's `Stdin` retries a read that a signal interrupts.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::io::{self, BufReader, Read};

/// Reads with `os.read`, and stores the exception if it raises.
pub struct Stdin<'a>(&'a mut Option<PyErr>);

impl Read for Stdin<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let result = Python::attach(|py| {
            py.check_signals()?;
            let bytes = py.import("os")?.call_method1("read", (0, buffer.len()))?;
            Ok(bytes.cast::<PyBytes>()?.as_bytes().read(buffer)?)
        });
        result.map_err(|error| {
            *self.0 = Some(error);
            io::ErrorKind::Other.into()
        })
    }
}

/// Runs `task` on standard input without the GIL. An exception from a signal handler ends it.
pub fn with_stdin(
    py: Python<'_>,
    task: impl FnOnce(BufReader<Stdin<'_>>) -> PyResult<()> + Send,
) -> PyResult<()> {
    let mut exception = None;
    let result = py.detach(|| task(BufReader::new(Stdin(&mut exception))));
    exception.map_or(result, Err)
}
