//! The search's internals: hand-computed graphs, and the invariants of searched ones.

use super::analysis::evaluation::evaluate_position;
use super::candidate::{Candidate, is_easy_move, rank_candidates};
use super::concurrency::Mode;
use super::external::{Job, search_jobs};
use super::graph::{Chunks, Edge, Graph, Node, NodeId};
use super::history::History;
use super::limits::Limits;
use super::searcher::Searcher;
use super::selection::SearchPath;
use super::settings::Settings;
use crate::eval::evaluator::Evaluator;
use crate::eval::policy::RecentMoves;
use crate::eval::value::PolicyContext;
use crate::eval::weights_file;
use crate::game::generation::generate_field;
use crate::game::position::Position;
use crate::game::text::parse_notation;
use crate::game::tile::Cell;
use crate::simd::SimdBackend;
use std::collections::HashMap;
use std::time::Duration;

/// A root move: its value for the root's side to move, whether it is solved, and its visits.
type MoveStats = (f32, bool, u32);

const ROOT: NodeId = NodeId(1);

/// Returns a graph whose `ROOT` has `value` and a child for each of `moves`. Move `k` is cell `k`.
fn build_graph(value: f32, own_weight: f32, moves: &[MoveStats]) -> Graph {
    let (graph, chunks) = (Graph::try_new(1 << 20).unwrap(), &mut Chunks::default());
    graph.reserve_node(chunks).unwrap();
    graph.add_node(chunks, 1, Node::new_leaf(value, false), PolicyContext::NONE);
    let edges = (0..moves.len() as u8).map(|index| Edge {
        child: NodeId(2 + u32::from(index)),
        visits: 0,
        value: 0.0,
        prior: 1000,
        cell: Cell(index),
        bonus_or_pending: 0,
    });
    graph.add_edges(chunks, ROOT, edges, own_weight).unwrap();
    for (index, &(value, is_solved, visits)) in moves.iter().enumerate() {
        let child = Node::new_leaf(-value, is_solved);
        graph.add_node(chunks, 2 + index as u64, child, PolicyContext::NONE);
        graph.update_node(ROOT, |node, edges| {
            node.tried_count += 1;
            node.add_visits(&mut edges[index], &child, visits, own_weight);
        });
    }
    graph
}

fn get_root_stats(graph: &Graph) -> MoveStats {
    let root = graph.get_node(ROOT);
    (root.value, root.is_solved, root.visits)
}

fn rank_root_moves(graph: &Graph) -> Vec<Candidate> {
    rank_candidates(graph, ROOT, &generate_field(1), &Settings::RELEASE_0_1)
}

fn create_evaluator() -> Evaluator {
    Evaluator::new(weights_file::load(weights_file::SHIPPED).unwrap().into(), SimdBackend::best())
}

fn create_searcher(memory_mb: usize, thread_count: usize) -> Searcher {
    let mut searcher =
        Searcher::try_new(create_evaluator(), Settings::STANDARD, 0, memory_mb).unwrap();
    searcher.set_thread_count(thread_count).unwrap();
    searcher
}

/// Asserts the invariants of `id` and its descendants, and counts each descendant's parents.
fn check_subgraph(
    graph: &Graph,
    id: NodeId,
    position: &Position,
    parent_counts: &mut HashMap<u32, usize>,
) {
    let (node, edges) = (graph.get_node(id), graph.get_edges(id));
    let (tried, untried) = edges.split_at(node.tried_count.into());
    assert_eq!({ node.visits }, 1 + tried.iter().map(|edge| edge.visits).sum::<u32>());
    assert!(tried.iter().all(|edge| edge.visits > 0 && edge.bonus_or_pending == 0));
    assert!(untried.iter().all(|edge| edge.visits == 0 && edge.child == NodeId::NONE));
    assert!(edges.iter().all(|edge| position.can_afford(position.tile(edge.cell))));
    if !edges.is_empty() {
        let prediction = f32::from(node.prediction) / f32::from(i16::MAX);
        let edge_sum: f32 = tried.iter().map(|edge| edge.value * edge.visits as f32).sum();
        let error = edge_sum + Settings::STANDARD.own_weight * prediction - node.value_sum;
        assert!(error.abs() < 1e-3 * node.visits as f32, "value_sum is off by {error}");
    }
    for edge in tried.iter().filter(|edge| edge.child != NodeId::NONE) {
        let next = position.with_move(edge.cell);
        assert_eq!(graph.find_node(next.key()).0, edge.child.0);
        let parent_count = parent_counts.entry(edge.child.0).or_default();
        *parent_count += 1;
        if *parent_count == 1 {
            check_subgraph(graph, edge.child, &next, parent_counts);
        }
    }
}

fn check_graph(searcher: &Searcher, position: &Position) -> HashMap<u32, usize> {
    let mut parent_counts = HashMap::new();
    check_subgraph(&searcher.graph, searcher.root, position, &mut parent_counts);
    parent_counts
}

/// Searches a start position, and returns the number of parents of each node.
fn search_and_check(searcher: &mut Searcher, nodes: u64) -> HashMap<u32, usize> {
    searcher.search(&generate_field(1), &Limits::from_nodes(nodes), &mut || false);
    assert_eq!(searcher.get_simulation_count(), nodes);
    check_graph(searcher, &generate_field(1))
}

/// Searches on the network as an external evaluator. Returns the moves and each batch's size.
fn search_externally(
    searcher: &mut Searcher,
    position: &Position,
    limits: Limits,
    max_leaves: usize,
) -> (Vec<Candidate>, Vec<usize>) {
    let (mut evaluator, mut batch_sizes) = (create_evaluator(), Vec::new());
    let jobs = &mut [Job { searcher, position, limits }];
    let results = search_jobs::<()>(jobs, max_leaves, &mut |positions, values, policies| {
        batch_sizes.push(positions.len());
        for (index, position) in positions.iter().enumerate() {
            assert!(!position.is_over() && !positions[..index].contains(position));
            (values[index], policies[index]) = evaluate_position(&mut evaluator, position);
        }
        Ok(())
    });
    (results.unwrap().remove(0), batch_sizes)
}

#[test]
fn value_is_weighted_mean_of_prediction_and_visits() {
    let graph = build_graph(0.25, 1.0, &[(0.5, false, 2), (-0.25, false, 1)]);
    assert_eq!(get_root_stats(&graph), (0.25, false, 4));
    assert_eq!(get_root_stats(&build_graph(0.0, 3.0, &[(1.0, false, 1)])).0, 0.25);
}

#[test]
fn max_backup_shrinks_with_few_visits() {
    let blend_root = |moves: &[MoveStats]| {
        let graph = build_graph(0.0, 1.0, moves);
        graph.update_node(ROOT, |node, edges| node.blend_with_max(edges, 0.5));
        graph.get_node(ROOT).value
    };
    assert_eq!(blend_root(&[(-0.5, false, 3), (0.5, false, 3)]), 0.125);
    assert_eq!(blend_root(&[(-0.5, false, 1), (0.5, false, 1)]), 0.0625);
    assert_eq!(blend_root(&[(0.99, false, 9), (0.85, true, 1)]), 0.85);
}

#[test]
fn backup_revalues_earlier_visits() {
    let (graph, child) = (build_graph(0.0, 1.0, &[(0.5, false, 2)]), Node::new_leaf(0.5, false));
    graph.update_node(ROOT, |node, edges| node.add_visits(&mut edges[0], &child, 1, 1.0));
    assert_eq!(get_root_stats(&graph).0, -0.375);
}

#[test]
fn only_a_winning_move_solves_a_node() {
    let won = build_graph(-0.5, 1.0, &[(-0.5, false, 9), (0.85, true, 1)]);
    assert_eq!(get_root_stats(&won), (0.85, true, 11));
    let open = build_graph(0.0, 1.0, &[(0.0, true, 1), (-0.85, true, 1), (0.99, false, 1)]);
    assert!(!open.get_node(ROOT).is_solved);
}

#[test]
fn moves_rank_by_proof_then_lcb_then_visits() {
    let get_order = |moves: &[MoveStats]| -> Vec<u8> {
        let candidates = rank_root_moves(&build_graph(0.0, 1.0, moves));
        candidates.iter().map(|candidate| candidate.cell.0).collect()
    };
    assert_eq!(get_order(&[(0.9, false, 999), (0.8, true, 1)]), [1, 0]);
    assert_eq!(get_order(&[(-0.8, true, 999), (-0.99, false, 1)]), [1, 0]);
    assert_eq!(get_order(&[(-0.2, false, 100), (0.0, true, 1), (0.2, false, 100)]), [2, 1, 0]);
    assert_eq!(get_order(&[(0.12, false, 100), (0.1, false, 400), (0.9, false, 9)]), [1, 0, 2]);
    assert_eq!(get_order(&[(0.1, false, 400), (0.2, false, 100)]), [1, 0]);
}

#[test]
fn ranking_uses_result_of_child_solved_through_another_edge() {
    let graph = build_graph(0.0, 1.0, &[(0.3, false, 5)]);
    graph.update_node(NodeId(2), |child, _| *child = Node::new_leaf(0.85, true));
    assert_eq!(rank_root_moves(&graph)[0].proven, Some(-1));
}

#[test]
fn easy_move_is_forced_or_safely_won() {
    let is_easy = |gold: &str, value: f32, second_value: f32| {
        let graph = build_graph(value, 1.0, &[(value, false, 999), (second_value, false, 1)]);
        is_easy_move(
            &graph,
            ROOT,
            &parse_notation(&format!("8/8/8/8/8/8/8/8 tulips {gold} 50")).unwrap(),
        )
    };
    assert!(is_easy("100 100", 0.2, -0.9) && is_easy("900 100", 0.99, 0.99));
    assert!(!is_easy("100 100", 0.2, 0.1));
    assert!(!is_easy("100 100", 0.99, 0.99) && !is_easy("900 100", 0.8, 0.8));
}

#[test]
fn virtual_loss_diverts_the_second_thread() {
    let select_twice = |mode| {
        let mut graph = build_graph(0.0, 1.0, &[(0.11, false, 20), (0.1, false, 20)]);
        graph.mode = mode;
        let path = SearchPath { recent: RecentMoves::NONE, depth: 1.0, root_value: 0.0 };
        [(); 2].map(|()| graph.select_edge(ROOT, path, &Settings::STANDARD).unwrap().0)
    };
    assert_eq!((select_twice(Mode::Sequential), select_twice(Mode::Threads)), ([0, 0], [0, 1]));
}

#[test]
fn history_bonus_grows_with_similarity() {
    let (start, [good, bad, other]) = (generate_field(1), [0, 1, 2].map(Cell));
    let (position, recent) = (start.with_move(Cell(17)), RecentMoves::NONE.then(Cell(17)));
    let mut history = History::try_new().unwrap();
    let rows = history.find_rows(&position, recent);
    history.record_move(rows, good, 0.5, 1, &Settings::STANDARD);
    history.record_move(rows, bad, -0.5, 1, &Settings::STANDARD);
    let mut get_bonuses = |position: &Position, recent: RecentMoves| {
        let rows = history.find_rows(position, recent);
        [good, bad, other].map(|cell| history.sum_bonuses(rows)[cell.index()])
    };
    let same = get_bonuses(&position, recent);
    let similar = get_bonuses(&start.with_move(Cell(18)), RecentMoves::NONE.then(Cell(18)));
    assert!(same[0] > similar[0] && similar[0] > 0 && same[1] < similar[1] && similar[1] < 0);
    assert_eq!((same[2], get_bonuses(&start, recent)), (0, [0; 3]));
    history.clear();
    let rows = history.find_rows(&position, recent);
    assert_eq!(history.sum_bonuses(rows), [0; 256]);
}

#[test]
fn transpositions_share_one_node_and_one_simulation() {
    let parent_counts = search_and_check(&mut create_searcher(160, 1), 3000);
    assert_eq!(parent_counts.len(), 3000);
    assert!(parent_counts.values().filter(|&&count| count > 1).count() > 30);
}

#[test]
fn full_graph_is_pruned() {
    for thread_count in [1, 8] {
        let node_count = search_and_check(&mut create_searcher(1, thread_count), 30_000).len();
        assert!((100..4000).contains(&node_count), "{node_count}");
    }
}

#[test]
fn keep_reachable_preserves_exactly_the_subgraph() {
    let (mut searcher, start) = (create_searcher(160, 1), generate_field(1));
    let candidates = searcher.search(&start, &Limits::from_nodes(3000), &mut || false);
    let (graph, next) = (&mut searcher.graph, start.with_move(candidates[0].cell));
    let list_nodes = |graph: &Graph, root: NodeId| {
        let mut parent_counts = HashMap::new();
        check_subgraph(graph, root, &next, &mut parent_counts);
        let get_stats =
            |id| (graph.get_key(id), (graph.get_node(id).value, graph.get_node(id).visits));
        parent_counts.into_keys().map(NodeId).map(get_stats).collect::<HashMap<_, _>>()
    };
    let expected = list_nodes(graph, candidates[0].child);
    let root = graph.keep_reachable(candidates[0].child, 0);
    assert!(expected.len() > 100 && list_nodes(graph, root) == expected);
    assert_eq!(graph.node_allocator.get_count(), expected.len() + 2);
}

#[test]
fn reuse_keeps_the_subgraph_when_the_limit_changes() {
    let (mut searcher, mut position) = (create_searcher(160, 1), generate_field(1));
    let mut expected_visits = 0;
    for nodes in [3000, 500, 500, 1500].repeat(6) {
        let limits = Limits { reuse: true, ..Limits::from_nodes(nodes) };
        searcher.start_search(&position, &limits);
        assert!(searcher.graph.get_node(searcher.root).visits >= expected_visits / 2);
        searcher.run_search(&position, &limits, &mut || false);
        check_graph(&searcher, &position);
        let best = searcher.finish_search(&position, &limits).remove(0);
        expected_visits = searcher.graph.get_node(best.child).visits;
        position.plant(best.cell);
    }
}

#[test]
fn threads_lose_no_update_and_respect_the_node_limit() {
    for thread_count in [2, 3, 16, 64] {
        let node_count = search_and_check(&mut create_searcher(160, thread_count), 20_000).len();
        // Two threads can evaluate one position at the same time.
        assert!((19_000..=20_000).contains(&node_count), "{node_count}");
    }
}

#[test]
fn threads_reuse_and_prune_through_a_game() {
    let mut searcher = create_searcher(1, 4);
    let mut position = parse_notation("8/8/8/8/8/8/8/8 tulips 100 100 12").unwrap();
    while !position.is_over() {
        let limits = Limits { reuse: true, ..Limits::from_nodes(4000) };
        let best = searcher.search(&position, &limits, &mut || false).remove(0);
        check_graph(&searcher, &position);
        position.plant(best.cell);
    }
}

#[test]
fn interruption_and_the_clock_stop_every_thread() {
    let (mut searcher, position) = (create_searcher(160, 4), generate_field(1));
    let (unlimited, mut poll_count) = (Limits::from_nodes(u64::MAX), 0);
    let candidates = searcher.search(&position, &unlimited, &mut || {
        poll_count += 1;
        poll_count == 5
    });
    assert!(!candidates.is_empty());
    check_graph(&searcher, &position);
    let timed = Limits { time: Some(Duration::from_millis(20)), ..Limits::from_nodes(u64::MAX) };
    assert!(
        !searcher.search(&position, &timed, &mut || false).is_empty() && timed.has_elapsed(1.0)
    );
    check_graph(&searcher, &position);
}

#[test]
fn external_search_fills_batches_and_merges_transpositions() {
    let (mut searcher, position) = (create_searcher(160, 1), generate_field(1));
    for max_leaves in [1, 16, 255] {
        let (_, batch_sizes) =
            search_externally(&mut searcher, &position, Limits::from_nodes(3000), max_leaves);
        let parent_counts = check_graph(&searcher, &position);
        assert_eq!(searcher.get_simulation_count(), 3000);
        assert_eq!(batch_sizes.iter().sum::<usize>(), parent_counts.len() + 1);
        assert!(batch_sizes.iter().all(|&size| size <= max_leaves));
        assert!(batch_sizes.len() < 40 + 2 * 3000 / max_leaves, "{batch_sizes:?}");
        assert!(parent_counts.values().filter(|&&count| count > 1).count() > 30);
    }
}

#[test]
fn external_search_reuses_and_prunes() {
    let (mut searcher, mut position) = (create_searcher(1, 1), generate_field(1));
    for nodes in [5000, 300, 300] {
        let limits = Limits { reuse: true, ..Limits::from_nodes(nodes) };
        let (candidates, _) = search_externally(&mut searcher, &position, limits, 32);
        assert!(check_graph(&searcher, &position).len() < 2500);
        assert!(searcher.graph.get_node(searcher.root).visits > 400);
        position.plant(candidates[0].cell);
    }
}

#[test]
fn searcher_is_usable_after_a_cancelled_external_search() {
    let (mut searcher, position, mut call_count) = (create_searcher(160, 1), generate_field(1), 0);
    let limits = Limits { reuse: true, ..Limits::from_nodes(500) };
    let jobs = &mut [Job { searcher: &mut searcher, position: &position, limits }];
    let result = search_jobs(jobs, 8, &mut |_, _, _| {
        call_count += 1;
        if call_count == 20 { Err("cancelled") } else { Ok(()) }
    });
    assert_eq!(result.err(), Some("cancelled"));
    search_externally(&mut searcher, &position, limits, 8);
    assert!(check_graph(&searcher, &position).len() <= 500);
    assert_eq!(search_and_check(&mut searcher, 500).len(), 500);
}
