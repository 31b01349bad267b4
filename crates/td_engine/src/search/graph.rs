//! The searched positions and the moves between them, in bounded memory that workers share.
//!
//! Safety invariants of every `unsafe` block here and in `pruning`:
//! - The slots below `node_allocator`'s count, and the edges that they refer to, are initialized.
//! - A worker writes only its own `Chunks` until it publishes a node or edges, through the table
//!   or under a node's lock. A published key or context does not change.
//! - A `Node` and its edges are accessed only in `read_node` and `update_node`, which hold the
//!   node's lock in `Mode::Threads`. In other modes, only one thread mutates the graph.

use super::concurrency::{Mode, SpinLock};
use super::slab::{Allocator, Slab};
use crate::eval::value::PolicyContext;
use crate::game::tile::{CELLS, Cell};
use crate::simd::prefetch;
use std::collections::TryReserveError;
use std::ops::Range;
use std::ptr::slice_from_raw_parts_mut;
use std::sync::atomic::{AtomicU32, Ordering};

/// An index into the graph. It is valid until the next search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    pub const NONE: Self = Self(0);
}

/// Packed, so that a `Slot` takes half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, packed)]
pub(super) struct Node {
    /// The sum of each edge's value times its visits, and of the prediction times `own_weight`.
    pub value_sum: f32,
    /// For the side to move: the weighted mean blended with the best edge, or the exact value.
    pub value: f32,
    pub visits: u32,
    pub first_edge: u32,
    /// The evaluator's value, in units of 1 / `PREDICTION_SCALE`.
    pub prediction: i16,
    /// 0 until the node is expanded.
    pub edge_count: u16,
    /// Edges are sorted by prior, and tried in that order.
    pub tried_count: u16,
    /// The value is exact, and the node is searched no further.
    pub is_solved: bool,
}

pub(super) const PREDICTION_SCALE: f32 = i16::MAX as f32;

impl Node {
    pub fn new_leaf(value: f32, is_solved: bool) -> Self {
        let prediction = (value * PREDICTION_SCALE) as i16;
        Self { value_sum: value, value, visits: 1, prediction, is_solved, ..Self::default() }
    }
}

#[derive(Default)]
#[repr(C, align(32))]
pub(super) struct Slot {
    pub key: u64,
    pub node: Node,
    // Not exported.
    lock: SpinLock,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub child: NodeId,
    pub visits: u32,
    /// For the side to move, as of the edge's last backup.
    pub value: f32,
    /// In units of 1 / `PRIOR_SCALE`.
    pub prior: u16,
    pub cell: Cell,
    /// Until the edge is tried, the history bonus in its prior: an `i8` in eighths of a logit.
    /// After that, the number of its visits that await a backup.
    pub(super) bonus_or_pending: u8,
}

/// The policy of an external evaluator, as `deferred::quantize_policy` stores it.
// Not exported.
pub(super) type QuantizedPolicy = [u8; CELLS];

/// The part of the slabs that one worker may fill.
#[derive(Default)]
pub(super) struct Chunks {
    pub nodes: Range<usize>,
    pub edges: Range<usize>,
}

pub(super) const PRIOR_SCALE: f32 = u16::MAX as f32;
/// Edges reserved per node. Searches use about nine.
const EDGES_PER_NODE: usize = 10;
const NODE_CHUNK_SIZE: usize = 32;
const EDGE_CHUNK_SIZE: usize = 2 * CELLS;
const MIN_TABLE_SIZE: usize = 1 << 10;
/// Room for the nodes that are added after `is_full` becomes true. The table must never fill, so
/// this is less than half of `MIN_TABLE_SIZE`.
const SPARE_NODES: usize = 500;
/// The last term is for the table and the pruning buffers.
const BYTES_PER_NODE: usize =
    size_of::<Slot>() + size_of::<PolicyContext>() + EDGES_PER_NODE * size_of::<Edge>() + 24;

#[derive(Default)]
pub(super) struct Graph {
    pub slots: Slab<Slot>,
    pub contexts: Slab<PolicyContext>,
    pub edges: Slab<Edge>,
    pub node_allocator: Allocator,
    pub edge_allocator: Allocator,
    /// Node indices by key, with linear probing. 0 is an empty entry.
    pub table: Vec<AtomicU32>,
    /// Reserved with the slabs, so that pruning allocates nothing.
    pub pruning_buffers: [Vec<u32>; 2],
    /// The largest table size that the slabs have room for.
    pub reserved_size: usize,
    max_nodes: usize,
    // Not exported.
    pub policies: Slab<QuantizedPolicy>,
    // Not exported.
    pub mode: Mode,
}

// SAFETY: see the invariants above. The type is private to `search`, where `threads` sets
// `Mode::Threads` before it shares the graph with a worker.
// Not exported.
unsafe impl Sync for Graph {}

impl Graph {
    /// Allocates only the minimum size, on which `clear` can always fall back.
    pub fn try_new(memory_bytes: usize) -> Result<Self, TryReserveError> {
        let mut graph = Self { max_nodes: memory_bytes / BYTES_PER_NODE, ..Self::default() };
        graph.reserve_memory(MIN_TABLE_SIZE)?;
        graph.clear(0);
        Ok(graph)
    }

    fn get_node_limit(&self, table_size: usize) -> usize {
        // Not exported.
        if self.mode == Mode::Deferred {
            let bytes_per_node = BYTES_PER_NODE + size_of::<QuantizedPolicy>();
            return (self.max_nodes * BYTES_PER_NODE / bytes_per_node).min(table_size / 2);
        }
        self.max_nodes.min(table_size / 2)
    }

    pub fn get_table_size(&self, expected_nodes: usize) -> usize {
        (2 * expected_nodes.min(self.max_nodes)).next_power_of_two().max(MIN_TABLE_SIZE)
    }

    fn reserve_memory(&mut self, table_size: usize) -> Result<(), TryReserveError> {
        let capacity = self.get_node_limit(table_size) + SPARE_NODES;
        self.reserved_size = 0;
        self.slots.reallocate(capacity)?;
        self.contexts.reallocate(capacity)?;
        self.edges.reallocate(EDGES_PER_NODE * capacity)?;
        // Not exported.
        self.policies.reallocate(match self.mode {
            Mode::Deferred => capacity,
            _ => MIN_TABLE_SIZE,
        })?;
        for buffer in &mut self.pruning_buffers {
            buffer.try_reserve_exact(capacity)?;
        }
        self.table.clear();
        self.table.try_reserve_exact(table_size)?;
        self.reserved_size = table_size;
        Ok(())
    }

    /// Removes every node, and reserves room for `expected_nodes`, or less if allocation fails.
    pub fn clear(&mut self, expected_nodes: usize) {
        let mut table_size = self.get_table_size(expected_nodes);
        while table_size > self.reserved_size && self.reserve_memory(table_size).is_err() {
            table_size /= 2;
        }
        self.clear_table(table_size);
        // SAFETY: the pointer is in bounds, and `self` is borrowed exclusively.
        unsafe { self.slots.get_pointer(0, 1).write(Slot::default()) };
        (self.node_allocator, self.edge_allocator) = (Allocator(1.into()), Allocator::default());
    }

    pub fn clear_table(&mut self, table_size: usize) {
        self.table.clear();
        self.table.reserve(table_size);
        // SAFETY: the capacity is reserved, and zero is a valid `AtomicU32`. Unlike `resize_with`,
        // this is fast in an unoptimized build too.
        unsafe {
            self.table.as_mut_ptr().write_bytes(0, table_size);
            self.table.set_len(table_size);
        }
    }

    /// Returns the number of nodes or its equivalent in edges, whichever is greater.
    pub fn get_usage(&self) -> usize {
        self.node_allocator.get_count().max(self.edge_allocator.get_count() / EDGES_PER_NODE)
    }

    pub fn get_capacity(&self) -> usize {
        self.get_node_limit(self.table.len())
    }

    pub fn is_full(&self) -> bool {
        self.get_usage() >= self.get_capacity()
    }

    /// Ensures that `chunks` has a free node. Returns `None` if the slab is exhausted.
    #[inline(always)]
    pub fn reserve_node(&self, chunks: &mut Chunks) -> Option<()> {
        if chunks.nodes.is_empty() {
            let capacity = self.get_capacity() + SPARE_NODES;
            chunks.nodes = self.node_allocator.allocate_chunk(NODE_CHUNK_SIZE, capacity)?;
            for index in chunks.nodes.clone() {
                // SAFETY: the slot is in the caller's chunk.
                unsafe { self.slots.get_pointer(index, 1).write(Slot::default()) };
            }
        }
        Some(())
    }

    /// Adds `node` in a slot from `reserve_node`. `find_node` finds it only after `insert_node`.
    #[inline(always)]
    pub fn add_node(
        &self,
        chunks: &mut Chunks,
        key: u64,
        node: Node,
        context: PolicyContext,
    ) -> NodeId {
        let index = chunks.nodes.next().unwrap();
        let slot = self.slots.get_pointer(index, 1);
        // SAFETY: the slot and the context are in the caller's chunk.
        unsafe {
            ((*slot).key, (*slot).node) = (key, node);
            self.contexts.get_pointer(index, 1).write(context);
        }
        NodeId(index as u32)
    }

    /// Gives the node `id` its `edges`, unless another worker has done so. Returns `None` if the
    /// slab is exhausted.
    #[inline(always)]
    pub fn add_edges(
        &self,
        chunks: &mut Chunks,
        id: NodeId,
        edges: impl ExactSizeIterator<Item = Edge>,
        own_weight: f32,
    ) -> Option<()> {
        let (free, edge_count) = (&mut chunks.edges, edges.len());
        if free.len() < edge_count {
            let chunk = self.edge_allocator.allocate_chunk(EDGE_CHUNK_SIZE, self.edges.0.len())?;
            *free = if free.end == chunk.start { free.start..chunk.end } else { chunk };
        }
        let first_edge = self.edges.get_pointer(free.start, edge_count);
        for (index, edge) in (0..edge_count).zip(edges) {
            // SAFETY: the edge is in the caller's chunk.
            unsafe { first_edge.add(index).write(edge) };
        }
        self.update_node(id, |node, _| {
            if node.edge_count == 0 {
                (node.first_edge, node.edge_count) = (free.start as u32, edge_count as u16);
                node.value_sum *= own_weight;
                free.start += edge_count;
            }
        });
        Some(())
    }

    /// Returns the index of the table entry that has `key` or would have it, and its node.
    #[inline(always)]
    fn probe_table(&self, key: u64) -> (usize, NodeId) {
        let mut index = key as usize;
        loop {
            index &= self.table.len() - 1;
            let id = NodeId(self.table[index].load(Ordering::Acquire));
            if id == NodeId::NONE || self.get_key(id) == key {
                return (index, id);
            }
            index += 1;
        }
    }

    #[inline(always)]
    pub fn find_node(&self, key: u64) -> NodeId {
        self.probe_table(key).1
    }

    /// Publishes `id` under its key. Returns `id`, or the node that has that key already.
    #[inline(always)]
    pub fn insert_node(&self, id: NodeId) -> NodeId {
        loop {
            let (index, existing) = self.probe_table(self.get_key(id));
            if existing != NodeId::NONE {
                return existing;
            }
            let entry = &self.table[index];
            // Not exported.
            if self.mode == Mode::Threads {
                match entry.compare_exchange(0, id.0, Ordering::Release, Ordering::Relaxed) {
                    Ok(_) => return id,
                    Err(_) => continue,
                }
            }
            entry.store(id.0, Ordering::Relaxed);
            return id;
        }
    }

    #[inline(always)]
    pub fn get_key(&self, id: NodeId) -> u64 {
        // SAFETY: a published key does not change.
        unsafe { (*self.slots.get_pointer(id.0 as usize, 1)).key }
    }

    pub fn get_context(&self, id: NodeId) -> &PolicyContext {
        // SAFETY: `add_node` wrote the context, which does not change.
        unsafe { &*self.contexts.get_pointer(id.0 as usize, 1) }
    }

    #[inline(always)]
    fn access_node<R>(&self, id: NodeId, access: impl FnOnce(*mut Node, *mut [Edge]) -> R) -> R {
        let slot = self.slots.get_pointer(id.0 as usize, 1);
        // SAFETY: the slot is initialized, and its lock is atomic.
        // Not exported.
        let _guard = (self.mode == Mode::Threads).then(|| unsafe { (*slot).lock.acquire() });
        // SAFETY: the lock is held if there are other threads.
        let (node, Node { first_edge, edge_count, .. }) =
            unsafe { (&raw mut (*slot).node, (*slot).node) };
        let edges = self.edges.get_pointer(first_edge as usize, edge_count as usize);
        access(node, slice_from_raw_parts_mut(edges, edge_count as usize))
    }

    /// `read` must not access a node through the graph.
    #[inline(always)]
    pub fn read_node<R>(&self, id: NodeId, read: impl FnOnce(&Node, &[Edge]) -> R) -> R {
        // SAFETY: nothing writes the node or its edges during the call.
        self.access_node(id, |node, edges| unsafe { read(&*node, &*edges) })
    }

    /// `update` must not access a node through the graph.
    #[inline(always)]
    pub fn update_node<R>(
        &self,
        id: NodeId,
        update: impl FnOnce(&mut Node, &mut [Edge]) -> R,
    ) -> R {
        // SAFETY: nothing else accesses the node or its edges during the call.
        self.access_node(id, |node, edges| unsafe { update(&mut *node, &mut *edges) })
    }

    #[inline(always)]
    pub fn get_node(&self, id: NodeId) -> Node {
        self.read_node(id, |node, _| *node)
    }

    pub fn get_edges(&self, id: NodeId) -> Vec<Edge> {
        self.read_node(id, |_, edges| edges.to_vec())
    }

    /// Prefetches what adding a node for `key` touches, which is seldom in the cache.
    #[inline(always)]
    pub fn prefetch_insertion(&self, key: u64, chunks: &Chunks) {
        self.contexts.0[chunks.nodes.start..].iter().take(2).for_each(prefetch);
        prefetch(&self.table[key as usize & (self.table.len() - 1)]);
    }

    #[inline(always)]
    pub fn prefetch_node(&self, id: NodeId) {
        prefetch(&self.slots.0[id.0 as usize]);
    }

    /// Prefetches what a visit to `node` reads first: its context, or its first edges.
    #[inline(always)]
    pub fn prefetch_moves(&self, id: NodeId, node: &Node) {
        prefetch(&self.contexts.0[id.0 as usize]);
        self.edges.0[node.first_edge as usize..].iter().step_by(4).take(2).for_each(prefetch);
    }
}
