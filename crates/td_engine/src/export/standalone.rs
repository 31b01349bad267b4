//! The entry point of the exported bot.

use super::packing::unpack;
use crate::bot::serve_search;
use crate::eval::evaluator::Evaluator;
use crate::eval::network::Network;
use crate::search::limits::Budget;
use crate::search::searcher::{DEFAULT_MEMORY_MB, Searcher};
use crate::search::settings::Settings;
use crate::simd::SimdBackend;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

/// Of the 50 ms limit, this leaves 20 for the platform's stalls and 1 to stop and answer.
const DEFAULT_TIME_MS: u64 = 29;

/// The exported file's `main` calls this by name.
pub fn play(packed_weights: &str, checksum: u64, time_ms: Option<f64>) -> ExitCode {
    match run_bot(packed_weights, checksum, time_ms) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run_bot(packed_weights: &str, checksum: u64, mut time_ms: Option<f64>) -> Result<(), String> {
    const USAGE: &str = "the options are --time-ms N, --nodes N, --seed N and --verbose";
    let (mut nodes, mut seed, mut verbose) = (None, 0, false);
    let mut arguments = std::env::args().skip(1);
    while let Some(option) = arguments.next() {
        let mut parse_value =
            || arguments.next().and_then(|text| text.parse::<u64>().ok()).ok_or(USAGE);
        match option.as_str() {
            "--time-ms" => time_ms = Some(parse_value()? as f64),
            "--nodes" => (nodes, time_ms) = (Some(parse_value()?), None),
            "--seed" => seed = parse_value()?,
            "--verbose" => verbose = true,
            _ => return Err(USAGE.into()),
        }
    }
    let weights = unpack(packed_weights, checksum)
        .ok_or("the weights do not match their checksum: paste the whole file again, as UTF-8")?;
    let evaluator = Evaluator::new(Arc::new(Network::new(&weights)), SimdBackend::best());
    let mut searcher = Searcher::try_new(evaluator, Settings::STANDARD, seed, DEFAULT_MEMORY_MB)
        .map_err(|error| error.to_string())?;
    let time = time_ms.map(|ms| Duration::from_secs_f64(ms / 1e3));
    let budget = Budget::new(time, nodes, DEFAULT_TIME_MS);
    serve_search(std::io::stdin().lock(), &mut searcher, budget, verbose)
}
