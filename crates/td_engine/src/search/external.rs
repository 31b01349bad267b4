//! The search on an external evaluator, which gets batches of leaves from any number of searches.
//!
//! A search runs its usual traversal, but queues each new leaf and the backups above it. Virtual
//! loss keeps the leaves of one batch apart. The backups are applied when the values arrive.

use super::analysis::evaluation::Policy;
use super::analysis::{MoveAnalysis, describe_untried_moves, find_untried_moves};
use super::candidate::Candidate;
use super::concurrency::Mode;
use super::deferred::DeferredQueue;
use super::endgame::get_exact_value;
use super::graph::{Node, NodeId};
use super::limits::Limits;
use super::searcher::Searcher;
use crate::eval::value::PolicyContext;
use crate::game::position::Position;
use crate::game::tile::{CELLS, Cell};

/// An edge counts its pending visits in one byte.
pub const MAX_LEAVES_PER_JOB: usize = u8::MAX as usize;
/// A job adds at most one leaf to a batch for this many visits of its root, plus one, so that most
/// leaves are selected with known values.
const VISITS_PER_LEAF: u32 = 4;

/// Writes each position's value for the side to move, from -1 to 1, and its policy. The
/// probabilities of illegal moves are ignored. No position is over. The slices can be empty, so
/// that the function can cancel a search that needs no evaluations; an error cancels every job.
pub type Evaluate<'a, E> = dyn FnMut(&[Position], &mut [f32], &mut [Policy]) -> Result<(), E> + 'a;

/// One search of a batch. A searcher's graph is valid for one evaluator only.
pub struct Job<'a> {
    pub searcher: &'a mut Searcher,
    pub position: &'a Position,
    pub limits: Limits,
}

/// The arguments of an `Evaluate` call.
#[derive(Default)]
struct Batch {
    positions: Vec<Position>,
    values: Vec<f32>,
    policies: Vec<Policy>,
}

impl Batch {
    fn from_positions<E>(
        positions: impl Iterator<Item = Position>,
        evaluate: &mut Evaluate<E>,
    ) -> Result<Self, E> {
        let mut batch = Self { positions: positions.collect(), ..Self::default() };
        batch.evaluate_positions(evaluate)?;
        Ok(batch)
    }

    fn evaluate_positions<E>(&mut self, evaluate: &mut Evaluate<E>) -> Result<(), E> {
        self.values.resize(self.positions.len(), 0.0);
        self.policies.resize(self.positions.len(), [0.0; CELLS]);
        evaluate(&self.positions, &mut self.values, &mut self.policies)
    }
}

impl Job<'_> {
    fn start_search(&mut self, value: f32, policy: &Policy) {
        self.searcher.set_mode(Mode::Deferred);
        self.searcher.add_root(&self.limits, value, PolicyContext::NONE);
        self.searcher.graph.store_policy(self.searcher.root, policy);
        self.searcher.expand_root(self.position, &self.limits);
    }

    /// Appends at most `max_leaves` to `positions`, and returns how many.
    fn gather_leaves(&mut self, max_leaves: usize, positions: &mut Vec<Position>) -> usize {
        let (searcher, earlier_count) = (&mut *self.searcher, positions.len());
        let root_visits = searcher.graph.get_node(searcher.root).visits;
        let stride = u64::from(1 + root_visits / VISITS_PER_LEAF).min(max_leaves as u64);
        std::mem::swap(positions, &mut searcher.workers[0].deferred.positions);
        searcher.run_stride(self.position, &self.limits, stride);
        std::mem::swap(positions, &mut searcher.workers[0].deferred.positions);
        positions.len() - earlier_count
    }

    /// Adds the leaves at `indices` of `batch` to the graph, and applies the queued backups.
    fn apply_evaluations(&mut self, batch: &Batch, indices: std::ops::Range<usize>) {
        let Searcher { graph, workers, .. } = &mut *self.searcher;
        for index in indices {
            let (chunks, leaf) =
                (&mut workers[0].chunks, Node::new_leaf(batch.values[index], false));
            graph.reserve_node(chunks);
            let id =
                graph.add_node(chunks, batch.positions[index].key(), leaf, PolicyContext::NONE);
            graph.store_policy(graph.insert_node(id), &batch.policies[index]);
        }
        let mut queue = std::mem::take(&mut workers[0].deferred);
        let (mut traversal, mut leaf_keys) =
            (self.searcher.start_traversal(), queue.leaf_keys.drain(..));
        for mut backup in queue.backups.drain(..) {
            if backup.child == NodeId::NONE {
                backup.child =
                    traversal.graph.find_node(leaf_keys.next().expect("a key for each leaf"));
            }
            traversal.graph.update_node(backup.parent, |_, edges| {
                edges[backup.edge_index].bonus_or_pending -= backup.visits as u8;
            });
            traversal.back_up(backup, &traversal.graph.get_node(backup.child));
        }
        drop(leaf_keys);
        traversal.worker.deferred = queue;
    }

    /// Discards the queue, and the graph whose edges await it.
    fn cancel_search(&mut self) {
        self.searcher.workers[0].deferred = DeferredQueue::default();
        self.searcher.set_mode(Mode::Sequential);
    }
}

/// Like `Searcher::search` for each job, with the values and policies of `evaluate`. Each call of
/// `evaluate` gets up to `leaves_per_job` leaves from every job that has not reached its limits.
///
/// ```
/// use td_engine::eval::{evaluator::Evaluator, weights_file};
/// use td_engine::game::generation::generate_field;
/// use td_engine::search::external::{Job, search_jobs};
/// use td_engine::search::{limits::Limits, searcher::Searcher, settings::Settings};
/// use td_engine::simd::SimdBackend;
///
/// let network = weights_file::load(weights_file::SHIPPED).unwrap();
/// let evaluator = Evaluator::new(network.into(), SimdBackend::best());
/// let searcher = &mut Searcher::try_new(evaluator, Settings::STANDARD, 0, 160).unwrap();
/// let job = Job { searcher, position: &generate_field(1), limits: Limits::from_nodes(100) };
/// let results = search_jobs::<()>(&mut [job], 8, &mut |_positions, values, policies| {
///     values.fill(0.0);
///     policies.fill([1.0 / 256.0; 256]);
///     Ok(())
/// });
/// assert!(results.unwrap()[0].len() > 1);
/// ```
pub fn search_jobs<E>(
    jobs: &mut [Job],
    leaves_per_job: usize,
    evaluate: &mut Evaluate<E>,
) -> Result<Vec<Vec<Candidate>>, E> {
    let positions = jobs.iter().map(|job| job.position).filter(|position| !position.is_over());
    let roots = Batch::from_positions(positions.cloned(), evaluate)?;
    run_jobs(jobs, &roots, leaves_per_job, evaluate)
}

/// `roots` has the evaluation of each job's position that is not over.
fn run_jobs<E>(
    jobs: &mut [Job],
    roots: &Batch,
    leaves_per_job: usize,
    evaluate: &mut Evaluate<E>,
) -> Result<Vec<Vec<Candidate>>, E> {
    let mut results = vec![Vec::new(); jobs.len()];
    let mut active: Vec<_> =
        jobs.iter_mut().zip(&mut results).filter(|(job, _)| !job.position.is_over()).collect();
    for (index, (job, _)) in active.iter_mut().enumerate() {
        job.start_search(roots.values[index], &roots.policies[index]);
    }
    let (mut batch, max_leaves) = (Batch::default(), leaves_per_job.clamp(1, MAX_LEAVES_PER_JOB));
    while !active.is_empty() {
        batch.positions.clear();
        let leaf_counts: Vec<usize> = active
            .iter_mut()
            .map(|(job, _)| job.gather_leaves(max_leaves, &mut batch.positions))
            .collect();
        if let Err(error) = batch.evaluate_positions(evaluate) {
            active.iter_mut().for_each(|(job, _)| job.cancel_search());
            return Err(error);
        }
        let (mut leaf_counts, mut start) = (leaf_counts.into_iter(), 0);
        active.retain_mut(|(job, result)| {
            let end = start + leaf_counts.next().expect("a count for each job");
            job.apply_evaluations(&batch, std::mem::replace(&mut start, end)..end);
            let is_finished = job.searcher.prune_or_stop(job.position, &job.limits);
            if is_finished {
                **result = job.searcher.finish_search(job.position, &job.limits);
            }
            !is_finished
        });
    }
    Ok(results)
}

/// Like `Searcher::analyse` for each job. No game may be over.
pub fn analyse_jobs<E>(
    jobs: &mut [Job],
    top: usize,
    leaves_per_job: usize,
    evaluate: &mut Evaluate<E>,
) -> Result<Vec<Vec<MoveAnalysis>>, E> {
    jobs.iter_mut().for_each(|job| job.limits.early_stop = false);
    let roots = Batch::from_positions(jobs.iter().map(|job| job.position.clone()), evaluate)?;
    let results = run_jobs(jobs, &roots, leaves_per_job, evaluate)?;
    let searches = || jobs.iter().zip(&results).zip(&roots.policies);
    let untried_moves: Vec<Vec<Cell>> = searches()
        .map(|((job, candidates), policy)| {
            find_untried_moves(job.position, candidates, policy, top)
        })
        .collect();
    let children = jobs
        .iter()
        .zip(&untried_moves)
        .flat_map(|(job, cells)| cells.iter().map(|&cell| job.position.with_move(cell)));
    let children = children.filter(|child| get_exact_value(child).is_none());
    let mut values = Batch::from_positions(children, evaluate)?.values.into_iter();
    let analyses = searches().zip(&untried_moves).map(|(((job, candidates), policy), cells)| {
        let mut analyses = job.searcher.describe_candidates(candidates, policy, top);
        let get_value = |_: &Position| values.next().expect("a value for each child");
        analyses.extend(describe_untried_moves(
            job.position,
            cells,
            policy,
            job.searcher.root_result,
            get_value,
        ));
        analyses
    });
    Ok(analyses.collect())
}

/// Like `Searcher::analyse_move` for each job and its legal move in `cells`.
pub fn analyse_move_jobs<E>(
    jobs: &mut [Job],
    cells: &[Cell],
    leaves_per_job: usize,
    evaluate: &mut Evaluate<E>,
) -> Result<Vec<MoveAnalysis>, E> {
    let parents = Batch::from_positions(jobs.iter().map(|job| job.position.clone()), evaluate)?;
    let children: Vec<Position> =
        jobs.iter().zip(cells).map(|(job, &cell)| job.position.with_move(cell)).collect();
    let child_jobs = jobs.iter_mut().zip(&children).map(|(job, position)| Job {
        searcher: job.searcher,
        position,
        limits: Limits { early_stop: false, ..job.limits },
    });
    let replies = search_jobs(&mut child_jobs.collect::<Vec<_>>(), leaves_per_job, evaluate)?;
    let analyses = jobs.iter().enumerate().map(|(index, job)| {
        job.searcher.describe_replies(
            job.position,
            cells[index],
            &replies[index],
            &parents.policies[index],
        )
    });
    Ok(analyses.collect())
}
