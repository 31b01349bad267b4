//! What the graph needs when several visits are in progress at once. None of it is exported.

use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    /// One visit at a time, with no locks and no virtual loss.
    #[default]
    Sequential,
    /// Several threads search, and lock each node that they access.
    Threads,
    /// One thread queues leaves for an external evaluator, and backs their values up later.
    Deferred,
}

/// One byte. A node is locked for about 100 ns, which is too short to sleep for.
#[derive(Default)]
pub struct SpinLock(AtomicBool);

pub struct SpinGuard<'a>(&'a SpinLock);

impl SpinLock {
    #[inline]
    pub fn acquire(&self) -> SpinGuard<'_> {
        while self.0.swap(true, Ordering::Acquire) {
            self.wait_until_released();
        }
        SpinGuard(self)
    }

    #[cold]
    fn wait_until_released(&self) {
        const MAX_SPINS: usize = 200;
        for _ in 0..MAX_SPINS {
            if !self.0.load(Ordering::Relaxed) {
                return;
            }
            std::hint::spin_loop();
        }
        // The holder was probably preempted.
        std::thread::yield_now();
    }
}

impl Drop for SpinGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.0.store(false, Ordering::Release);
    }
}
