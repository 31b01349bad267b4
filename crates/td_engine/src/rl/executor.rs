//! The threads of a batch, each with its own instance of the built-in opponent.

use super::buffers::{ObservationSlices, SlotSlices};
use super::env::EnvState;
use super::error::{BatchError, MAX_THREADS};
use crate::players::Player;
use crate::thread_pool::{InterruptCheck, SpinningThreadPool};
use std::sync::Mutex;
use std::thread::available_parallelism;

/// A chunk of this many slots stays in a core's cache from the action to the observation.
const MAX_CHUNK_SIZE: usize = 512;
/// Without a search, a smaller chunk takes less time to step than to dispatch.
const MIN_CHUNK_SIZE: usize = 128;
/// Search times vary, so a searching opponent gets many small chunks to balance the load.
const SEARCH_CHUNK_COUNT: usize = 256;

/// Makes the opponent's move in each of the states in which it is to move.
pub type OpponentReply<'a> = &'a mut dyn FnMut(&mut [EnvState]) -> Result<(), BatchError>;

/// Distributes a batch's slots among threads. The results do not depend on the distribution.
pub struct BatchExecutor {
    /// One per thread. With `None`, the agent plays both sides.
    opponents: Vec<Option<Player>>,
    pool: SpinningThreadPool,
}

impl Default for BatchExecutor {
    /// One thread and no opponent.
    fn default() -> Self {
        Self { opponents: vec![None], pool: SpinningThreadPool::new(0) }
    }
}

impl BatchExecutor {
    /// Calls `create_opponent` once per thread.
    ///
    /// `thread_count` is capped at the number of processors: more threads would only use memory.
    pub fn new<E: From<BatchError>>(
        thread_count: i64,
        mut create_opponent: impl FnMut() -> Result<Option<Player>, E>,
    ) -> Result<Self, E> {
        let thread_count = match usize::try_from(thread_count) {
            Ok(1) => 1,
            Ok(count @ 2..=MAX_THREADS) => {
                count.min(available_parallelism().map_or(1, usize::from))
            }
            _ => return Err(BatchError::ThreadCount(thread_count).into()),
        };
        let opponents = (0..thread_count).map(|_| create_opponent()).collect::<Result<_, _>>()?;
        Ok(Self { opponents, pool: SpinningThreadPool::new(thread_count - 1) })
    }

    /// Calls `job` on each chunk of `states` with its part of `slices`, then writes the chunk's
    /// observations. The results are in slot order. After an interruption, searches return at once.
    pub fn run<S: SlotSlices, T: Send>(
        &mut self,
        states: &mut [EnvState],
        mut slices: S,
        mut observations: ObservationSlices,
        is_interrupted: InterruptCheck,
        job: impl Fn(&mut [EnvState], S, OpponentReply) -> Result<T, BatchError> + Sync,
    ) -> Result<Vec<T>, BatchError> {
        let chunk_size = match self.opponents[0] {
            None | Some(Player::Random) => {
                states.len().div_ceil(self.opponents.len()).clamp(MIN_CHUNK_SIZE, MAX_CHUNK_SIZE)
            }
            _ => (states.len() / SEARCH_CHUNK_COUNT).clamp(1, MAX_CHUNK_SIZE),
        };
        let chunk_count = states.len().div_ceil(chunk_size);
        let thread_count = self.opponents.len().min(chunk_count);
        let (mut chunks, mut results) = (Vec::new(), Vec::new());
        chunks.try_reserve_exact(chunk_count)?;
        results.try_reserve_exact(chunk_count)?;
        results.resize_with(chunk_count, || None);
        for (states, result) in states.chunks_mut(chunk_size).zip(&mut results) {
            let (chunk_slices, chunk_observations);
            (chunk_slices, slices) = slices.split(states.len());
            (chunk_observations, observations) = observations.split(states.len());
            chunks.push((states, chunk_slices, chunk_observations, result));
        }
        let queue = Mutex::new(chunks.into_iter());
        // Threads take chunks from both ends, so that most slots stay on one core between steps.
        let pop_chunk = |thread_index: usize| match thread_index % 2 {
            0 => queue.lock().ok()?.next(),
            _ => queue.lock().ok()?.next_back(),
        };
        let opponents = &mut self.opponents[..thread_count];
        self.pool.run(opponents, is_interrupted, |thread_index, opponent, is_interrupted| {
            while let Some((states, slices, observations, result)) = pop_chunk(thread_index) {
                let reply = &mut |states: &mut _| play_replies(opponent, states, is_interrupted);
                *result = Some(job(states, slices, reply));
                observations.write(states);
            }
        });
        drop(queue);
        results.into_iter().flatten().collect()
    }
}

fn play_replies(
    opponent: &mut Option<Player>,
    states: &mut [EnvState],
    is_interrupted: InterruptCheck,
) -> Result<(), BatchError> {
    let Some(opponent) = opponent else {
        states.iter_mut().for_each(|state| state.agent_side = state.game.position().side());
        return Ok(());
    };
    for state in states.iter_mut().filter(|state| state.is_opponent_to_move()) {
        let cell = opponent.select_move(state.game.position(), &mut state.rng, is_interrupted)?;
        state.game.plant_without_history(cell);
    }
    Ok(())
}
