//! Games of a bot against itself, as training samples.

mod game;

use super::sample::Sample;
use crate::game::position::Position;
use crate::players::config::Config;
use crate::players::error::EngineError;
use crate::search::external::Job;
use crate::search::searcher::Searcher;
use crate::thread_pool::{InterruptCheck, SpinningThreadPool};
use game::SelfPlayGame;
pub use game::SelfPlayOptions;
use std::sync::Mutex;

/// The most games whose leaves are batched for an external evaluator. Each has its own graph.
const MAX_CONCURRENT_GAMES: usize = 512;
/// The root's visits are the policy target, so they follow the prior more closely than in play.
const ROOT_POLICY_TEMPERATURE: f32 = 1.6;
const ROOT_BATCH: f32 = 0.1;

/// A game's id, which seeds it, and its start. See `SelfPlayGame::new`.
pub type GameRequest = (u64, Option<Position>);

fn create_searcher(config: &Config) -> Result<Searcher, EngineError> {
    let mut searcher = config.create_searcher()?;
    let settings = searcher.get_settings_mut();
    settings.root_temperature = ROOT_POLICY_TEMPERATURE / settings.policy_temperature;
    (settings.root_cpuct, settings.root_batch) = (1.0, ROOT_BATCH);
    Ok(searcher)
}

/// Returns the samples of each requested game. A game that `is_interrupted` cut short has none.
///
/// ```
/// use td_engine::players::config::Options;
/// use td_engine::train::selfplay::{SelfPlayOptions, play_games};
///
/// let config = Options { nodes: Some(20), ..Options::default() }.validate().unwrap();
/// let options = SelfPlayOptions { full_fraction: 1.0, leaf_count: 0, leaf_nodes: 1 };
/// let games = play_games(&config, options, &[(7, None)], &mut || false).unwrap();
/// assert!(games[0].iter().all(|sample| sample.game_id == 7 && sample.is_played));
/// ```
pub fn play_games(
    config: &Config,
    options: SelfPlayOptions,
    requests: &[GameRequest],
    is_interrupted: InterruptCheck,
) -> Result<Vec<Vec<Sample>>, EngineError> {
    let (thread_count, slot_count) = match config.external_evaluator {
        Some(_) => (1, MAX_CONCURRENT_GAMES.min(requests.len())),
        None => (config.threads.min(requests.len()), 1),
    };
    let mut results: Vec<Vec<Sample>> = requests.iter().map(|_| Vec::new()).collect();
    let queue = Mutex::new(requests.iter().zip(&mut results));
    let take_next = || queue.lock().ok()?.next();
    let mut statuses: Vec<_> = (0..thread_count).map(|_| Ok(())).collect();
    let mut pool = SpinningThreadPool::new(thread_count.saturating_sub(1));
    pool.run(&mut statuses, is_interrupted, |_, status, is_interrupted| {
        *status = play_in_slots(config, options, slot_count, take_next, is_interrupted);
    });
    statuses.into_iter().collect::<Result<(), _>>().map(|()| results)
}

/// Plays `slot_count` games at a time, until `take_next` has no more requests and outputs.
fn play_in_slots<'a>(
    config: &Config,
    options: SelfPlayOptions,
    slot_count: usize,
    take_next: impl Fn() -> Option<(&'a GameRequest, &'a mut Vec<Sample>)>,
    is_interrupted: InterruptCheck,
) -> Result<(), EngineError> {
    let mut slots = (0..slot_count)
        .map(|_| Ok((create_searcher(config)?, None::<(SelfPlayGame, &mut Vec<Sample>)>)))
        .collect::<Result<Vec<_>, EngineError>>()?;
    loop {
        // Each slot continues its game or starts the next one. A slot with no search is dropped.
        let mut searches = Vec::new();
        slots.retain_mut(|(searcher, current)| {
            loop {
                if let Some((game, _)) = current
                    && let Some(search) = game.prepare_search(searcher, config.budget)
                {
                    searches.push(search);
                    return true;
                }
                if let Some((game, output)) = current.take() {
                    *output = game.into_samples();
                }
                let Some(((id, start), output)) = take_next() else { return false };
                *current =
                    Some((SelfPlayGame::new(*id, start.as_ref(), options, searcher), output));
            }
        });
        let mut jobs: Vec<Job> = (slots.iter_mut().zip(&searches))
            .map(|((searcher, _), (position, limits))| Job { searcher, position, limits: *limits })
            .collect();
        let candidates = match (&config.external_evaluator, &mut jobs[..]) {
            (_, []) => return Ok(()),
            (Some(evaluator), jobs) => evaluator.search(jobs, is_interrupted)?,
            (None, [job, ..]) => {
                vec![job.searcher.search(job.position, &job.limits, is_interrupted)]
            }
        };
        if is_interrupted() {
            return Ok(());
        }
        for ((searcher, current), candidates) in slots.iter_mut().zip(&candidates) {
            current.iter_mut().for_each(|(game, _)| game.record_search(searcher, candidates));
        }
    }
}
