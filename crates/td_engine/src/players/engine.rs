//! A configured bot that searches or evaluates one position or many.

use super::config::Config;
use super::error::EngineError;
use super::lead::{LeadEstimator, Score};
use super::random::RandomMoveRates;
use crate::bot::{serve, serve_search};
use crate::game::position::Position;
use crate::game::record::Game;
use crate::game::tile::{CELLS, Cell};
use crate::search::analysis::MoveAnalysis;
use crate::search::analysis::evaluation::{Policy, evaluate_position};
use crate::search::candidate::Candidate;
use crate::search::external::{Evaluate, Job, analyse_jobs, analyse_move_jobs, search_jobs};
use crate::search::limits::Budget;
use crate::search::searcher::Searcher;
use crate::thread_pool::{InterruptCheck, SpinningThreadPool};
use std::collections::TryReserveError;
use std::io::BufRead;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// With an external evaluator, each concurrent search has a graph of its own.
const MAX_CONCURRENT_SEARCHES: usize = 1024;
/// About how many nodes, each with its stored policy, fit in a megabyte.
const EXTERNAL_NODES_PER_MB: usize = 2048;
const LEAD_CHUNK_SIZE_PER_THREAD: usize = 16;
/// The positions that a thread evaluates per task: about 0.5 ms.
const EVALUATION_CHUNK_SIZE: usize = 64;

/// The parameters of one call.
#[derive(Clone, Copy)]
pub struct Request {
    /// The limits for each position.
    pub budget: Budget,
    /// If true, all threads search one graph. Otherwise each searches other positions, and the
    /// results do not depend on the thread count.
    pub shares_graph: bool,
    /// Combined with the bot's seed, so that a player's games differ.
    pub seed_offset: u64,
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub cell: Cell,
    /// The move's value for the side to move; `None` for a random move.
    pub value: Option<f32>,
}

/// The root statistics of searches, with one element per game.
pub struct RootArrays {
    pub values: Vec<f32>,
    pub visits: Vec<[u32; CELLS]>,
    /// The index of the best move's cell; 0 for a finished game.
    pub actions: Vec<i64>,
}

/// ```
/// use td_engine::game::generation::generate_field;
/// use td_engine::players::{config::Options, engine::Engine};
///
/// let config = Options { nodes: Some(50), ..Options::default() }.validate()?;
/// let position = generate_field(1);
/// let choice = Engine::new(config).choose_move(&position, 0, &mut || false)?;
/// assert!(position.affordable_cells().any(|cell| cell == choice.cell));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Engine {
    config: Config,
    /// Created on demand: one per thread or, with an external evaluator, per concurrent search.
    searchers: Vec<Searcher>,
    pool: SpinningThreadPool,
    simulation_count: AtomicU64,
}

impl Engine {
    pub fn new(config: Config) -> Self {
        let pool = SpinningThreadPool::new(config.threads - 1);
        Self { config, searchers: Vec::new(), pool, simulation_count: AtomicU64::new(0) }
    }

    /// The number of simulations in the last call that searched or chose moves.
    pub fn get_simulation_count(&self) -> u64 {
        self.simulation_count.load(Relaxed)
    }

    /// `choose_moves` for one position, with the configured budget and all threads.
    pub fn choose_move(
        &mut self,
        position: &Position,
        seed_offset: u64,
        is_interrupted: InterruptCheck,
    ) -> Result<Choice, EngineError> {
        let request = Request { budget: self.config.budget, shares_graph: true, seed_offset };
        Ok(self.choose_moves(&[position], request, is_interrupted)?[0])
    }

    /// For each position, a random move at the configured rates, or else the search's best move.
    /// No game may be over.
    pub fn choose_moves(
        &mut self,
        positions: &[&Position],
        request: Request,
        is_interrupted: InterruptCheck,
    ) -> Result<Vec<Choice>, EngineError> {
        let (rates, seed) = (self.config.random_move_rates, self.config.seed ^ request.seed_offset);
        let mut choices = try_repeat(Choice { cell: Cell(0), value: None }, positions.len())?;
        let (mut pending_choices, mut pending_positions) = (Vec::new(), Vec::new());
        for (choice, &position) in choices.iter_mut().zip(positions) {
            if let Some(cell) = rates.sample_move(position, seed) {
                choice.cell = cell;
            } else {
                pending_choices.push(choice);
                pending_positions.push(position);
            }
        }
        let results =
            self.search(&pending_positions, request, is_interrupted, |_, candidates| Choice {
                cell: candidates[0].cell,
                value: Some(candidates[0].value),
            })?;
        pending_choices.into_iter().zip(results).for_each(|(choice, result)| *choice = result);
        Ok(choices)
    }

    /// The `top` moves of each position, best first. No game may be over.
    pub fn analyse_positions(
        &mut self,
        positions: &[&Position],
        top: usize,
        request: Request,
        is_interrupted: InterruptCheck,
    ) -> Result<Vec<Vec<MoveAnalysis>>, EngineError> {
        self.run_jobs(
            positions,
            request,
            is_interrupted,
            |_, job, check| job.searcher.analyse(job.position, &job.limits, top, check),
            |_, jobs, leaf_count, evaluate| analyse_jobs(jobs, top, leaf_count, evaluate),
        )
    }

    /// One search for each of the legal moves `cells`.
    pub fn analyse_moves(
        &mut self,
        position: &Position,
        cells: &[Cell],
        request: Request,
        is_interrupted: InterruptCheck,
    ) -> Result<Vec<MoveAnalysis>, EngineError> {
        self.run_jobs(
            &vec![position; cells.len()],
            request,
            is_interrupted,
            |index, job, check| {
                job.searcher.analyse_move(position, cells[index], &job.limits, check)
            },
            |first, jobs, leaf_count, evaluate| {
                analyse_move_jobs(jobs, &cells[first..][..jobs.len()], leaf_count, evaluate)
            },
        )
    }

    /// Searches each unfinished game. A finished game has its result as its value, and no visits.
    pub fn search_roots(
        &mut self,
        games: &[Game],
        request: Request,
        is_interrupted: InterruptCheck,
    ) -> Result<RootArrays, EngineError> {
        let (indices, positions) = select_unfinished(games);
        let results =
            self.search(&positions, request, is_interrupted, |searcher, candidates| {
                let best = &candidates[0];
                let value = best.proven.map_or(searcher.get_root_value(), |result| result as f32);
                let mut visits = [0; CELLS];
                for (candidate, count) in
                    candidates.iter().zip(searcher.get_scaled_visits(&candidates))
                {
                    visits[candidate.cell.index()] = count as u32;
                }
                (value, visits, best.cell.0.into())
            })?;
        let mut arrays = RootArrays {
            values: collect_results(games)?,
            visits: try_repeat([0; CELLS], games.len())?,
            actions: try_repeat(0, games.len())?,
        };
        for (index, result) in indices.into_iter().zip(results) {
            (arrays.values[index], arrays.visits[index], arrays.actions[index]) = result;
        }
        Ok(arrays)
    }

    /// Each game's lead in gold for the side to move, from searches of `nodes` simulations.
    pub fn estimate_leads(
        &mut self,
        games: &[Game],
        nodes: u64,
        is_interrupted: InterruptCheck,
    ) -> Result<Vec<f64>, EngineError> {
        let budget = Budget::new(None, Some(nodes), 0);
        let request = Request { budget, shares_graph: false, seed_offset: 0 };
        // Small chunks let the probes of a game hit the network's cache, and large ones fill an
        // external evaluator's batches.
        let chunk_size = match self.config.external_evaluator {
            None => LEAD_CHUNK_SIZE_PER_THREAD * self.config.threads,
            Some(_) => MAX_CONCURRENT_SEARCHES,
        };
        let (mut leads, mut simulation_count) = (Vec::new(), 0);
        for chunk in games.chunks(chunk_size) {
            let mut estimators: Vec<_> = chunk.iter().map(LeadEstimator::new).collect();
            loop {
                let probes: Vec<_> =
                    estimators.iter().filter_map(LeadEstimator::get_next_position).collect();
                if probes.is_empty() {
                    break;
                }
                let positions: Vec<_> = probes.iter().collect();
                let scores =
                    self.search(&positions, request, is_interrupted, |_, candidates| {
                        Score::from(&candidates[0])
                    })?;
                if is_interrupted() {
                    return Err(EngineError::Interrupted);
                }
                simulation_count += self.get_simulation_count();
                let pending =
                    estimators.iter_mut().filter(|estimator| estimator.get_lead().is_none());
                pending.zip(scores).for_each(|(estimator, score)| estimator.record_score(score));
            }
            leads.extend(estimators.iter().filter_map(LeadEstimator::get_lead));
        }
        *self.simulation_count.get_mut() = simulation_count;
        Ok(leads)
    }

    /// Each game's value and policy without a search. A finished game has its result as its value,
    /// and a policy of zeros.
    pub fn evaluate_games(
        &mut self,
        games: &[Game],
        is_interrupted: InterruptCheck,
    ) -> Result<(Vec<f32>, Vec<Policy>), EngineError> {
        let mut values = collect_results(games)?;
        let mut policies = try_repeat([0.0; CELLS], games.len())?;
        if let Some(evaluator) = &self.config.external_evaluator {
            let (indices, positions) = select_unfinished(games);
            let mut inputs = Vec::new();
            inputs.try_reserve_exact(positions.len())?;
            inputs.extend(positions.into_iter().cloned());
            let mut output_values = try_repeat(0.0, inputs.len())?;
            let mut output_policies = try_repeat([0.0; CELLS], inputs.len())?;
            evaluator.evaluate(
                &inputs,
                &mut output_values,
                &mut output_policies,
                is_interrupted,
            )?;
            for (source, index) in indices.into_iter().enumerate() {
                (values[index], policies[index]) = (output_values[source], output_policies[source]);
            }
            return Ok((values, policies));
        }
        let chunks = games
            .chunks(EVALUATION_CHUNK_SIZE)
            .zip(values.chunks_mut(EVALUATION_CHUNK_SIZE))
            .zip(policies.chunks_mut(EVALUATION_CHUNK_SIZE));
        let request = Request { budget: self.config.budget, shares_graph: false, seed_offset: 0 };
        self.run_tasks(
            chunks,
            request,
            is_interrupted,
            |((games, values), policies), searcher, _| {
                for (index, game) in games.iter().enumerate().filter(|(_, game)| !game.is_over()) {
                    (values[index], policies[index]) =
                        evaluate_position(searcher.get_evaluator(), game.position());
                }
                0
            },
        )?;
        Ok((values, policies))
    }

    /// Answers the referee's `input` on standard output until it ends. A bot with random moves or
    /// an external evaluator prints no win chance, since it would not be calibrated.
    pub fn serve_protocol(
        &mut self,
        input: impl BufRead,
        verbose: bool,
    ) -> Result<(), EngineError> {
        let config = &self.config;
        if config.random_move_rates == RandomMoveRates::NEVER && config.external_evaluator.is_none()
        {
            let mut searcher = config.create_parallel_searcher()?;
            return serve_search(input, &mut searcher, config.budget, verbose)
                .map_err(EngineError::Protocol);
        }
        serve(input, EngineError::Protocol, |position, _| {
            Ok((self.choose_move(position, 0, &mut || false)?.cell, String::new()))
        })
    }

    /// Searches each position, and maps the searcher and its ranked candidates by `summarize`.
    fn search<T: Send>(
        &mut self,
        positions: &[&Position],
        request: Request,
        is_interrupted: InterruptCheck,
        summarize: impl Fn(&Searcher, Vec<Candidate>) -> T + Sync,
    ) -> Result<Vec<T>, EngineError> {
        self.run_jobs(
            positions,
            request,
            is_interrupted,
            |_, job, check| {
                let candidates = job.searcher.search(job.position, &job.limits, check);
                summarize(job.searcher, candidates)
            },
            |_, jobs, leaf_count, evaluate| {
                let results = search_jobs(jobs, leaf_count, evaluate)?.into_iter().zip(jobs);
                Ok(results.map(|(candidates, job)| summarize(job.searcher, candidates)).collect())
            },
        )
    }

    /// Runs one job per position. With the built-in network, threads call `run_job(index, ..)`.
    /// With an external evaluator, `run_batch(first_index, ..)` runs many jobs concurrently.
    fn run_jobs<T: Send>(
        &mut self,
        positions: &[&Position],
        request: Request,
        is_interrupted: InterruptCheck,
        run_job: impl Fn(usize, Job, InterruptCheck) -> T + Sync,
        run_batch: impl Fn(
            usize,
            &mut [Job],
            usize,
            &mut Evaluate<EngineError>,
        ) -> Result<Vec<T>, EngineError>,
    ) -> Result<Vec<T>, EngineError> {
        *self.simulation_count.get_mut() = 0;
        let get_limits = || request.budget.get_limits(Instant::now(), false);
        let mut results = Vec::new();
        results.try_reserve_exact(positions.len())?;
        if let Some(evaluator) = self.config.external_evaluator.clone() {
            let max_nodes = get_limits().estimate_max_simulations(1).max(1);
            let concurrent_count = self.config.memory_mb * EXTERNAL_NODES_PER_MB / max_nodes;
            for chunk in positions.chunks(concurrent_count.clamp(1, MAX_CONCURRENT_SEARCHES)) {
                self.prepare_searchers(chunk.len(), 1, request.seed_offset)?;
                // Concurrent searches share one thread, so they pool their time. The node limit
                // keeps each graph at the size for one game's time.
                let mut limits = get_limits();
                if let Some(time) = &mut limits.time {
                    *time *= chunk.len() as u32;
                    limits.nodes = Some(max_nodes as u64);
                }
                let mut jobs: Vec<_> = (self.searchers.iter_mut().zip(chunk))
                    .map(|(searcher, &position)| Job { searcher, position, limits })
                    .collect();
                let batch = run_batch(
                    results.len(),
                    &mut jobs,
                    evaluator.leaves_per_game,
                    &mut |leaves, values, policies| {
                        evaluator.evaluate(leaves, values, policies, is_interrupted)
                    },
                );
                let counts = jobs.iter().map(|job| job.searcher.get_simulation_count());
                self.simulation_count.fetch_add(counts.sum(), Relaxed);
                results.extend(batch?.into_iter().map(Some));
            }
        } else {
            results.resize_with(positions.len(), || None);
            let tasks = results.iter_mut().enumerate();
            self.run_tasks(tasks, request, is_interrupted, |(index, result), searcher, check| {
                let job = Job { searcher, position: positions[index], limits: get_limits() };
                *result = Some(run_job(index, job, check));
                searcher.get_simulation_count()
            })?;
        }
        results.into_iter().collect::<Option<_>>().ok_or(EngineError::Interrupted)
    }

    /// Distributes `tasks` over the threads. `run_task` returns its number of simulations.
    ///
    /// An interrupt shortens the running tasks, and is an error only if others never started.
    fn run_tasks<Task>(
        &mut self,
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        request: Request,
        is_interrupted: InterruptCheck,
        run_task: impl Fn(Task, &mut Searcher, InterruptCheck) -> u64 + Sync,
    ) -> Result<(), EngineError> {
        let threads = self.config.threads;
        let (worker_count, search_threads) =
            if request.shares_graph { (1, threads) } else { (threads, 1) };
        let worker_count = worker_count.min(tasks.len());
        self.prepare_searchers(worker_count, search_threads, request.seed_offset)?;
        let queue = Mutex::new(tasks);
        let take_task = || queue.lock().ok()?.next();
        self.pool.run(&mut self.searchers[..worker_count], is_interrupted, |_, searcher, check| {
            while let Some(task) = take_task() {
                self.simulation_count.fetch_add(run_task(task, searcher, check), Relaxed);
                if check() {
                    break;
                }
            }
        });
        take_task().map_or(Ok(()), |_| Err(EngineError::Interrupted))
    }

    /// Ensures that there are `count` searchers, each with `thread_count` threads.
    fn prepare_searchers(
        &mut self,
        count: usize,
        thread_count: usize,
        seed_offset: u64,
    ) -> Result<(), EngineError> {
        self.searchers.try_reserve(count.saturating_sub(self.searchers.len()))?;
        while self.searchers.len() < count {
            self.searchers.push(self.config.create_searcher()?);
        }
        for searcher in &mut self.searchers[..count] {
            searcher.seed = self.config.seed ^ seed_offset;
            searcher.set_thread_count(thread_count)?;
        }
        Ok(())
    }
}

/// `vec![element; length]`, with an error instead of an abort if the allocation fails.
fn try_repeat<T: Clone>(element: T, length: usize) -> Result<Vec<T>, TryReserveError> {
    let mut elements = Vec::new();
    elements.try_reserve_exact(length)?;
    elements.resize(length, element);
    Ok(elements)
}

/// The indices and positions of the games that are not over.
fn select_unfinished(games: &[Game]) -> (Vec<usize>, Vec<&Position>) {
    let unfinished = games.iter().enumerate().filter(|(_, game)| !game.is_over());
    unfinished.map(|(index, game)| (index, game.position())).unzip()
}

/// Each game's result for the side to move: 1 or -1, or 0 if it has no winner yet.
fn collect_results(games: &[Game]) -> Result<Vec<f32>, TryReserveError> {
    let mut results = try_repeat(0.0, games.len())?;
    for (result, game) in results.iter_mut().zip(games) {
        if let Some(winner) = game.outcome().and_then(|outcome| outcome.winner) {
            *result = if winner == game.position().side() { 1.0 } else { -1.0 };
        }
    }
    Ok(results)
}
