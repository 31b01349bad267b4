//! A bot that answers immediately and never runs out of gold, for benchmarks of the referee.

use std::io::{BufRead, Write, stdin, stdout};

fn main() -> std::io::Result<()> {
    let mut lines = stdin().lock().lines().map_while(Result::ok);
    let header: Vec<String> = lines.by_ref().take(3).collect();
    let height: usize =
        header[0].split(' ').nth(1).and_then(|token| token.parse().ok()).expect("a height");
    loop {
        let rows: Vec<String> = lines.by_ref().take(2 + height).skip(2).collect();
        // Both seats fill the top rows, where they harvest often enough to stay solvent.
        let find_tile = |tile: char| {
            rows.iter().enumerate().find_map(|(row, tiles)| Some((row, tiles.find(tile)?)))
        };
        let Some((row, col)) = "SGRTD".chars().find_map(find_tile) else { return Ok(()) };
        writeln!(stdout(), "{row} {col}")?;
    }
}
