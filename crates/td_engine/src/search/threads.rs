//! Several threads in one search. Each is a `Worker` on the shared graph, and virtual loss steers
//! them to different edges.

use super::concurrency::Mode;
use super::limits::Limits;
use super::searcher::{STRIDE, Searcher, should_stop};
use super::worker::{Traversal, Worker};
use crate::game::position::Position;
use crate::thread_pool::SpinningThreadPool;
use std::collections::TryReserveError;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// An edge counts the threads below it in one byte.
pub const MAX_THREADS: usize = u8::MAX as usize;
/// A smaller graph gets fewer threads, so that their unused chunks do not fill it.
const MIN_NODES_PER_THREAD: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum ThreadError {
    #[error("threads must be from 1 to {MAX_THREADS}, got {0}")]
    InvalidCount(usize),
    #[error("not enough memory for the search threads")]
    OutOfMemory(#[from] TryReserveError),
}

impl Searcher {
    /// Sets the number of threads of later searches, including the calling thread. With more than
    /// one, searches are not repeatable. Surplus threads are kept for later.
    pub fn set_thread_count(&mut self, thread_count: usize) -> Result<(), ThreadError> {
        if !(1..=MAX_THREADS).contains(&thread_count) {
            return Err(ThreadError::InvalidCount(thread_count));
        }
        if thread_count > self.workers.len() {
            self.thread_pool = SpinningThreadPool::new(thread_count - 1);
            self.workers.try_reserve_exact(thread_count - self.workers.len())?;
        }
        while self.workers.len() < thread_count {
            self.workers.push(Worker::try_new(self.workers[0].evaluator.try_clone()?)?);
        }
        self.thread_count = thread_count;
        Ok(())
    }

    /// Searches on all threads until a limit is reached or the graph is full. Returns whether
    /// `is_interrupted` ended it.
    pub(super) fn run_threads(
        &mut self,
        position: &Position,
        limits: &Limits,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> bool {
        self.graph.mode = Mode::Threads;
        let (graph, settings, root) = (&self.graph, &self.settings, self.root);
        let thread_count = self.thread_count.min(graph.get_capacity() / MIN_NODES_PER_THREAD);
        // Workers claim simulations from the node limit in strides, and run them afterwards.
        let [claimed_count, total_count] = [self.simulation_count; 2].map(AtomicU64::new);
        let [is_stopped, was_interrupted] = [false; 2].map(AtomicBool::new);
        let workers = &mut self.workers[..thread_count.max(1)];
        self.thread_pool.run(workers, is_interrupted, |_, worker, is_interrupted| {
            let mut traversal = Traversal::new(graph, settings, worker);
            let (mut allowance, mut own_count) = (0, 0);
            while !is_stopped.load(Relaxed) {
                if allowance == 0 {
                    let claimed_count = claimed_count.fetch_add(STRIDE, Relaxed);
                    allowance = limits.get_remaining_nodes(claimed_count).min(STRIDE);
                    if allowance == 0 {
                        break;
                    }
                }
                let count = traversal.run_simulations(root, position, allowance);
                (allowance, own_count) = (allowance - count, own_count + count);
                if is_interrupted() {
                    was_interrupted.store(true, Relaxed);
                } else if !should_stop(graph, root, position, limits) {
                    continue;
                }
                is_stopped.store(true, Relaxed);
            }
            total_count.fetch_add(own_count, Relaxed);
        });
        self.graph.mode = Mode::Sequential;
        self.simulation_count = total_count.into_inner();
        was_interrupted.into_inner()
    }
}
