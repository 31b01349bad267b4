//! A search that pauses to report its moves, and then resumes.

use super::MoveAnalysis;
use crate::game::position::Position;
use crate::search::limits::Limits;
use crate::search::searcher::Searcher;
use crate::search::worker::MAX_VISITS;
use std::time::{Duration, Instant};

pub struct IncrementalSearch {
    searcher: Searcher,
    position: Position,
    /// Excludes pauses. Zero once the search has ended.
    remaining_time: Duration,
    nodes: Option<u64>,
}

impl IncrementalSearch {
    /// `time` and `nodes` limit the whole search. The game must not be over.
    pub fn new(
        mut searcher: Searcher,
        position: Position,
        time: Option<Duration>,
        nodes: Option<u64>,
    ) -> Self {
        let limits = Limits { start: Instant::now(), time, nodes, reuse: false, early_stop: false };
        searcher.start_search(&position, &limits);
        Self { searcher, position, remaining_time: time.unwrap_or(Duration::MAX), nodes }
    }

    pub fn get_simulation_count(&self) -> u64 {
        self.searcher.get_simulation_count()
    }

    /// Searches for `duration` more and returns the `top` moves, or `None` if the search has ended.
    pub fn advance(
        &mut self,
        duration: Duration,
        top: usize,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Option<Vec<MoveAnalysis>> {
        let Self { searcher, position, remaining_time, nodes } = self;
        if remaining_time.is_zero() {
            return None;
        }
        let (start, time) = (Instant::now(), Some(duration.min(*remaining_time)));
        let limits = Limits { start, time, nodes: *nodes, reuse: false, early_stop: false };
        // The last call may have skipped pruning for lack of time. A full graph makes no progress,
        // so this call prunes however short its `duration` is.
        searcher.prune_or_stop(position, &Limits { time: None, ..limits });
        searcher.run_search(position, &limits, is_interrupted);
        let candidates = searcher.finish_search(position, &limits);
        let has_ended = candidates[0].proven.is_some()
            || limits.get_remaining_nodes(searcher.simulation_count) == 0
            || searcher.graph.get_node(searcher.root).visits > MAX_VISITS;
        *remaining_time =
            if has_ended { Duration::ZERO } else { remaining_time.saturating_sub(start.elapsed()) };
        Some(searcher.analyse_candidates(position, &candidates, top))
    }
}
