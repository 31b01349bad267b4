//! Response time, excluding the intervals in which the referee itself was not running.

use std::time::{Duration, Instant};

/// A waiting referee calls `Stopwatch::update` at least this often.
pub const TICK: Duration = Duration::from_millis(10);
/// A longer gap between two updates means that the referee was suspended or descheduled. The answer
/// may have been in the pipe throughout, or the bot may have been waiting for its input.
const MAX_GAP: Duration = Duration::from_millis(30);

pub struct Stopwatch {
    last_update: Instant,
    /// The time that counts against the bot's limit.
    pub charged: Duration,
    /// Grows with every update, so that a wait ends even if every gap exceeds `MAX_GAP`.
    pub waited: Duration,
}

impl Stopwatch {
    pub fn new(now: Instant) -> Self {
        Self { last_update: now, charged: Duration::ZERO, waited: Duration::ZERO }
    }

    pub fn update(&mut self, now: Instant) {
        let gap = now - std::mem::replace(&mut self.last_update, now);
        self.waited += gap.min(MAX_GAP);
        if gap <= MAX_GAP {
            self.charged += gap;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suspension_is_not_charged() {
        let start = Instant::now();
        let mut stopwatch = Stopwatch::new(start);
        for ms in [11, 22, 5022, 5025] {
            stopwatch.update(start + Duration::from_millis(ms));
        }
        assert_eq!((stopwatch.charged.as_millis(), stopwatch.waited.as_millis()), (25, 55));
    }
}
