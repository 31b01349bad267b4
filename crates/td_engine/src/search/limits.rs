//! Limits on a search's time and simulations.

use std::time::{Duration, Instant};

/// The default time on the first turn, for which the referee allows 1,000 ms.
const FIRST_TURN_MS: u64 = 350;

/// The limits for every move of a game.
#[derive(Clone, Copy)]
pub struct Budget {
    time: Option<Duration>,
    nodes: Option<u64>,
    is_default: bool,
}

impl Budget {
    /// Without `time` and `nodes`, a move takes `default_ms`: more on the first turn, and less if
    /// it is an easy move.
    pub fn new(time: Option<Duration>, nodes: Option<u64>, default_ms: u64) -> Self {
        let is_default = time.is_none() && nodes.is_none();
        let time = if is_default { Some(Duration::from_millis(default_ms)) } else { time };
        Self { time, nodes, is_default }
    }

    pub fn get_limits(&self, start: Instant, is_first_turn: bool) -> Limits {
        let is_extended = self.is_default && is_first_turn;
        Limits {
            start,
            time: if is_extended { Some(Duration::from_millis(FIRST_TURN_MS)) } else { self.time },
            nodes: self.nodes,
            reuse: self.time.is_some(),
            early_stop: self.is_default,
        }
    }
}

/// The limits for one search.
#[derive(Clone, Copy)]
pub struct Limits {
    pub start: Instant,
    pub time: Option<Duration>,
    /// Simulations: positions evaluated, and visits to solved positions.
    pub nodes: Option<u64>,
    /// Whether to keep the graph and the history of earlier searches. Without them, the result
    /// depends only on the position and the seed.
    pub reuse: bool,
    /// Whether to stop early if the move is forced or the game is safely won.
    pub early_stop: bool,
}

impl Limits {
    // Not exported.
    pub fn from_nodes(nodes: u64) -> Self {
        Budget::new(None, Some(nodes), 0).get_limits(Instant::now(), false)
    }

    /// Whether `fraction` of the time limit has elapsed.
    pub fn has_elapsed(&self, fraction: f32) -> bool {
        self.time
            .is_some_and(|time| self.start.elapsed().as_secs_f32() >= fraction * time.as_secs_f32())
    }

    /// Returns an upper bound on the simulations, each of which takes more than a microsecond.
    pub fn estimate_max_simulations(&self, thread_count: usize) -> usize {
        let in_time = self.time.map_or(u128::MAX, |time| time.as_micros() * thread_count as u128);
        in_time.min(self.nodes.unwrap_or(u64::MAX).into()).min(1 << 27) as usize
    }

    /// Returns how many more simulations `nodes` allows after `simulation_count`.
    pub fn get_remaining_nodes(&self, simulation_count: u64) -> u64 {
        self.nodes.unwrap_or(u64::MAX).saturating_sub(simulation_count)
    }
}
