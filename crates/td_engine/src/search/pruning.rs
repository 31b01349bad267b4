//! Removing nodes from the graph. Both methods invalidate every `NodeId` and every `Chunks`.

use super::concurrency::Mode;
use super::graph::{Graph, NodeId};
use super::slab::Allocator;
use std::mem::{replace, take};

impl Graph {
    /// Keeps `root`, its children and the most visited quarter of the other nodes. An edge to a
    /// removed node keeps its visits and value. Returns the new id of `root`.
    pub fn keep_most_visited(&mut self, root: NodeId) -> NodeId {
        let [mut scores, mut sorted] = take(&mut self.pruning_buffers);
        let ids = (0..self.node_allocator.get_count() as u32).map(NodeId);
        scores.extend(ids.map(|id| self.get_node(id).visits));
        sorted.extend(&scores);
        let threshold = *sorted.select_nth_unstable(scores.len() * 3 / 4).1;
        for id in self.get_edges(root).iter().map(|edge| edge.child).chain([root]) {
            scores[id.0 as usize] = u32::MAX;
        }
        self.compact_nodes([scores, sorted], threshold, root, self.table.len())
    }

    /// Keeps the nodes that `root` leads to, in a table of at least `table_size` entries. Returns
    /// the new id of `root`.
    pub fn keep_reachable(&mut self, root: NodeId, table_size: usize) -> NodeId {
        let [mut scores, mut queue] = take(&mut self.pruning_buffers);
        scores.resize(self.node_allocator.get_count(), 0);
        scores[root.0 as usize] = 1;
        queue.push(root.0);
        // In breadth-first order, the cache misses of consecutive nodes overlap.
        let mut cursor = 0;
        while let Some(&index) = queue.get(cursor) {
            cursor += 1;
            self.read_node(NodeId(index), |node, edges| {
                for edge in &edges[..node.tried_count as usize] {
                    if replace(&mut scores[edge.child.0 as usize], 1) == 0 {
                        queue.push(edge.child.0);
                    }
                }
            });
        }
        self.compact_nodes([scores, queue], 0, root, table_size)
    }

    /// Keeps the nodes whose score is above `threshold`. The first buffer has the scores by node
    /// index, which are replaced by the new indices.
    fn compact_nodes(
        &mut self,
        [mut index_map, mut kept]: [Vec<u32>; 2],
        threshold: u32,
        root: NodeId,
        table_size: usize,
    ) -> NodeId {
        index_map[0] = 0;
        kept.clear();
        for (old, entry) in index_map.iter_mut().enumerate() {
            if replace(entry, 0) > threshold {
                let new = kept.len() + 1;
                *entry = new as u32;
                kept.push(*entry);
                self.slots.0.swap(old, new);
                self.contexts.0.swap(old, new);
                // Not exported.
                if self.mode == Mode::Deferred {
                    self.policies.0.swap(old, new);
                }
            }
        }
        self.node_allocator = Allocator((kept.len() + 1).into());
        kept.retain(|&index| self.get_node(NodeId(index)).edge_count > 0);
        self.compact_edges(&mut kept, &index_map);
        let table_size = self.get_table_size(2 * self.get_usage()).max(table_size);
        self.clear_table(table_size.min(self.reserved_size));
        for index in 1..self.node_allocator.get_count() {
            self.insert_node(NodeId(index as u32));
        }
        let root = NodeId(index_map[root.0 as usize]);
        self.pruning_buffers = [index_map, kept];
        self.pruning_buffers.iter_mut().for_each(Vec::clear);
        root
    }

    fn compact_edges(&mut self, expanded: &mut [u32], index_map: &[u32]) {
        expanded.sort_unstable_by_key(|&index| self.get_node(NodeId(index)).first_edge);
        let mut end = 0;
        for &mut index in expanded {
            let (start, count) = self.update_node(NodeId(index), |node, edges| {
                edges.iter_mut().for_each(|edge| edge.child.0 = index_map[edge.child.0 as usize]);
                let start = node.first_edge as usize;
                node.first_edge = end as u32;
                (start, edges.len())
            });
            let edges = self.edges.get_pointer(0, start + count);
            // SAFETY: `end` is at most `start` in this order, and `self` is borrowed exclusively.
            unsafe { edges.add(start).copy_to(edges.add(end), count) };
            end += count;
        }
        self.edge_allocator = Allocator(end.into());
    }
}
