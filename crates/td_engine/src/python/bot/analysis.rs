//! `tulips.Analysis`.

use crate::python::signals::run_interruptibly;
use crate::search::analysis::MoveAnalysis;
use crate::search::analysis::incremental::IncrementalSearch;
use pyo3::prelude::*;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// A search from `Bot.analysis`. Each `next` continues it and returns its Candidates, best first.
#[pyclass(module = "tulips", frozen)]
pub struct Analysis {
    search: Mutex<IncrementalSearch>,
    interval: Duration,
    top: usize,
    nodes_searched: AtomicU64,
}

impl Analysis {
    pub fn new(search: IncrementalSearch, interval: Duration, top: usize) -> Self {
        Self { search: Mutex::new(search), interval, top, nodes_searched: 0.into() }
    }
}

#[pymethods]
impl Analysis {
    fn __iter__(slf: Bound<'_, Self>) -> Bound<'_, Self> {
        slf
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Vec<MoveAnalysis>>> {
        run_interruptibly(py, None, |signals| {
            let mut search = signals.lock(&self.search)?;
            let moves = search.advance(self.interval, self.top, &mut || signals.is_interrupted());
            self.nodes_searched.store(search.get_simulation_count(), Ordering::Relaxed);
            Some(moves)
        })
    }

    /// The number of simulations so far.
    #[getter]
    fn nodes_searched(&self) -> u64 {
        self.nodes_searched.load(Ordering::Relaxed)
    }

    fn __repr__(&self) -> String {
        format!("<Analysis: {} nodes searched>", self.nodes_searched())
    }
}
