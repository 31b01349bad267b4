//! A cache of pooled features by tile hash. A third of a search's positions differ from an earlier
//! position only in gold.

use super::layers::Aligned;
use super::pooling::PooledFeatures;
use std::collections::TryReserveError;

/// 8 MB, about two moves' searches, since a search revisits many tiles of the previous one.
const CAPACITY: usize = 1 << 15;

pub struct PoolingCache {
    /// A ring buffer of keys and features. Sequential writes avoid a cache miss on insertion.
    entries: Vec<Aligned<(u64, PooledFeatures)>>,
    capacity: usize,
    next_index: usize,
    /// By a key's low 16 bits: its high 16 bits, which reject most misses, and its entry's index.
    slots: Vec<[u16; 2]>,
}

impl PoolingCache {
    pub fn new() -> Self {
        Self { entries: Vec::new(), capacity: 1, next_index: 0, slots: vec![[0; 2]; 1 << 16] }
    }

    /// Grows a new cache from one entry to `CAPACITY`. The memory is committed as it is used.
    pub fn try_reserve(&mut self) -> Result<(), TryReserveError> {
        self.entries.try_reserve_exact(CAPACITY).map(|()| self.capacity = CAPACITY)
    }

    #[inline(always)]
    pub fn get_or_insert(
        &mut self,
        key: u64,
        compute: impl FnOnce() -> PooledFeatures,
    ) -> &PooledFeatures {
        let ([tag, index], high_bits) = (&mut self.slots[key as u16 as usize], (key >> 48) as u16);
        if *tag != high_bits || self.entries.get(*index as usize).is_none_or(|old| old.0.0 != key) {
            let entry = Aligned((key, compute()));
            match self.entries.get_mut(self.next_index) {
                Some(oldest) => *oldest = entry,
                None => self.entries.push(entry),
            }
            (*tag, *index) = (high_bits, self.next_index as u16);
            self.next_index = (self.next_index + 1) & (self.capacity - 1);
        }
        &self.entries[*index as usize].0.1
    }
}
