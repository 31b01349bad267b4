//! Times the work of `Bot.evaluate` in plain Rust. It reads one notation per line, and prints the
//! seconds for all of them in the fastest of 20 runs.

use std::hint::black_box;
use std::time::Instant;
use td_engine::game::text::parse_notation;
use td_engine::players::config::Options;
use td_engine::search::analysis::evaluation::evaluate_position;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::io::read_to_string(std::io::stdin())?;
    let positions = text.lines().map(parse_notation).collect::<Result<Vec<_>, _>>()?;
    let mut evaluator = Options::default().validate()?.create_evaluator();
    let time_run = |_| {
        let start = Instant::now();
        let outputs = positions.iter().map(|position| evaluate_position(&mut evaluator, position));
        black_box(outputs.collect::<(Vec<_>, Vec<_>)>());
        start.elapsed().as_secs_f64()
    };
    println!("{}", (0..20).map(time_run).fold(f64::INFINITY, f64::min));
    Ok(())
}
