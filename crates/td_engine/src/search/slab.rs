//! Preallocated storage that workers fill concurrently, each in chunks of its own.

use std::cell::UnsafeCell;
use std::collections::TryReserveError;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A fixed number of items that start uninitialized, so that unused pages are never mapped.
pub struct Slab<T>(pub Vec<UnsafeCell<MaybeUninit<T>>>);

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slab<T> {
    /// Discards the items. Shrinking never fails.
    pub fn reallocate(&mut self, capacity: usize) -> Result<(), TryReserveError> {
        self.0.clear();
        self.0.shrink_to(capacity);
        self.0.try_reserve_exact(capacity)?;
        // SAFETY: the capacity is reserved, and `MaybeUninit` needs no initialization.
        unsafe { self.0.set_len(capacity) };
        Ok(())
    }

    /// Returns a pointer that is valid for `count` items from `index`.
    #[inline(always)]
    pub fn get_pointer(&self, index: usize, count: usize) -> *mut T {
        UnsafeCell::raw_get(self.0[index..][..count].as_ptr()).cast()
    }
}

/// The number of items of a slab that have been handed out. It has its own cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Allocator(pub AtomicUsize);

impl Allocator {
    pub fn get_count(&self) -> usize {
        self.0.load(Relaxed)
    }

    /// Hands out `size` more items, or `None` if that would exceed `capacity`.
    pub fn allocate_chunk(&self, size: usize, capacity: usize) -> Option<Range<usize>> {
        let start = self.0.fetch_add(size, Relaxed);
        if start + size > capacity {
            self.0.fetch_sub(size, Relaxed);
            return None;
        }
        Some(start..start + size)
    }
}
