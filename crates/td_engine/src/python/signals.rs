//! Long computations that release the GIL and still handle Ctrl-C.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

/// Acquiring the GIL can take 5 ms when other threads are busy, so this exceeds a move's time.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const LOCK_RETRY_DELAY: Duration = Duration::from_micros(200);

pub struct Signals {
    last_poll: Instant,
    /// Called on each poll; an exception from it interrupts the computation.
    callback: Option<Py<PyAny>>,
    error: Option<PyErr>,
}

impl Signals {
    /// Polls at most once per `POLL_INTERVAL`.
    pub fn is_interrupted(&mut self) -> bool {
        self.last_poll.elapsed() >= POLL_INTERVAL && self.poll() || self.error.is_some()
    }

    /// Runs Python's signal handlers and the callback. Returns true if either has raised.
    pub fn poll(&mut self) -> bool {
        if self.error.is_none() {
            self.error = Python::attach(|py| {
                let run_callback = || self.callback.as_ref()?.call0(py).err();
                py.check_signals().err().or_else(run_callback)
            });
        }
        self.last_poll = Instant::now();
        self.error.is_some()
    }

    /// Locks `mutex`, or returns `None` if interrupted while waiting.
    pub fn lock<'a, T>(&mut self, mutex: &'a Mutex<T>) -> Option<MutexGuard<'a, T>> {
        loop {
            match mutex.try_lock() {
                Ok(guard) => return Some(guard),
                Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) if self.is_interrupted() => return None,
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_RETRY_DELAY),
            }
        }
    }
}

/// Runs `task` without the GIL. It may return `None` once it has been interrupted.
pub fn run_interruptibly<T: Send>(
    py: Python<'_>,
    callback: Option<Py<PyAny>>,
    task: impl FnOnce(&mut Signals) -> Option<T> + Send,
) -> PyResult<T> {
    let mut signals = Signals { last_poll: Instant::now(), callback, error: None };
    match (py.detach(|| task(&mut signals)), signals.error) {
        (Some(result), None) => Ok(result),
        (_, error) => Err(error.unwrap_or_else(|| PyKeyboardInterrupt::new_err(()))),
    }
}
