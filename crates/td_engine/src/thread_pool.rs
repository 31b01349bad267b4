//! A thread pool for tasks that may last only 0.1 ms.
//!
//! Waking a thread takes about as long, so the calling thread runs a task too, and all threads
//! spin briefly before they sleep.

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{hint, mem, process, thread};

const SPIN_DURATION: Duration = Duration::from_micros(100);

/// Polled by long computations; returns true if they should stop early.
pub type InterruptCheck<'a> = &'a mut dyn FnMut() -> bool;

pub struct SpinningThreadPool {
    /// The number of threads besides the caller's.
    worker_count: usize,
    /// Started on first use, with the id of the process that started it.
    pool: Option<(ThreadPool, u32)>,
    /// Incremented by each `run`, which ends the workers' spinning.
    run_count: Arc<AtomicUsize>,
}

impl SpinningThreadPool {
    pub fn new(worker_count: usize) -> Self {
        Self { worker_count, pool: None, run_count: Arc::default() }
    }

    /// A fork copies the pool but not its threads, so a child process starts a new pool.
    fn start_workers(&mut self) {
        mem::forget(self.pool.take_if(|(_, process_id)| *process_id != process::id()));
        if self.pool.is_none() {
            let pool = ThreadPoolBuilder::new().num_threads(self.worker_count).build();
            self.pool = pool.ok().map(|pool| (pool, process::id()));
        }
    }

    /// Calls `task(index, state, is_interrupted)` concurrently for each of `states`, with index 0
    /// on the calling thread. If no thread can be spawned, only index 0 runs, so tasks should take
    /// their work from a shared queue.
    pub fn run<S: Send>(
        &mut self,
        states: &mut [S],
        is_interrupted: InterruptCheck,
        task: impl Fn(usize, &mut S, InterruptCheck) + Sync,
    ) {
        let Some((caller_state, worker_states)) = states.split_first_mut() else { return };
        if !worker_states.is_empty() {
            self.start_workers();
        }
        let Some((pool, _)) = self.pool.as_ref().filter(|_| !worker_states.is_empty()) else {
            return task(0, caller_state, is_interrupted);
        };
        let (stop_flag, task) = (&AtomicBool::new(false), &task);
        let busy_count = &AtomicUsize::new(worker_states.len());
        let mut poll_interrupt = || {
            if is_interrupted() {
                stop_flag.store(true, Relaxed);
            }
            stop_flag.load(Relaxed)
        };
        let run_number = self.run_count.load(Relaxed) + 1;
        pool.in_place_scope(|scope| {
            for (index, state) in (1..).zip(worker_states) {
                let run_count = self.run_count.clone();
                scope.spawn(move |_| {
                    task(index, state, &mut || stop_flag.load(Relaxed));
                    pool.spawn(move || spin_until(|| run_count.load(Relaxed) > run_number));
                    busy_count.fetch_sub(1, Relaxed);
                });
            }
            self.run_count.store(run_number, Relaxed);
            task(0, caller_state, &mut poll_interrupt);
            spin_until(|| busy_count.load(Relaxed) == 0);
            // The scope's own wait would not poll for an interrupt.
            while busy_count.load(Relaxed) > 0 && !poll_interrupt() {
                thread::sleep(SPIN_DURATION);
            }
        });
    }
}

fn spin_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() && start.elapsed() < SPIN_DURATION {
        hint::spin_loop();
    }
}
