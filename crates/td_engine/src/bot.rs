//! The bot's side of the referee's protocol, for the search or any other way to choose a move.

use crate::game::position::Position;
use crate::game::protocol::TurnReader;
use crate::game::tile::Cell;
use crate::search::limits::Budget;
use crate::search::searcher::Searcher;
use std::io::{self, BufRead, Write};
use std::time::Instant;

/// Answers each turn of `input` with the move and comment from `choose_move`, which also gets the
/// time at which the turn arrived. Returns when `input` ends or standard output is closed.
pub fn serve<E>(
    input: impl BufRead,
    make_input_error: impl Fn(String) -> E,
    mut choose_move: impl FnMut(&Position, Instant) -> Result<(Cell, String), E>,
) -> Result<(), E> {
    let mut turns = TurnReader::new(input);
    while let Some((position, arrival_time)) = turns.next_turn().map_err(&make_input_error)? {
        if position.plies_left() == 0 {
            return Err(make_input_error("turns left is 0, so there is no move to make".into()));
        }
        // Without an affordable tile every answer loses, but the referee still waits for one.
        let (cell, comment) = if position.is_out_of_gold() {
            (Cell(0), String::new())
        } else {
            choose_move(&position, arrival_time)?
        };
        let answer = format!("{} {} {comment}", cell.row(), cell.col());
        let mut output = io::stdout().lock();
        if writeln!(output, "{}", answer.trim_end()).and_then(|()| output.flush()).is_err() {
            break;
        }
    }
    Ok(())
}

/// Serves the moves of `searcher`, with the win chance as the comment. If `verbose`, logs each
/// search to standard error.
pub fn serve_search(
    input: impl BufRead,
    searcher: &mut Searcher,
    budget: Budget,
    verbose: bool,
) -> Result<(), String> {
    let mut is_first_turn = true;
    serve(input, String::from, |position, arrival_time| {
        let limits = budget.get_limits(arrival_time, std::mem::take(&mut is_first_turn));
        let best = searcher.search(position, &limits, &mut || false).swap_remove(0);
        if verbose {
            let nodes = searcher.get_simulation_count();
            let ms = arrival_time.elapsed().as_secs_f32() * 1e3;
            let _ = writeln!(io::stderr(), "{nodes} nodes in {ms:.2} ms, value {:.3}", best.value);
        }
        Ok((best.cell, format!("win {:.0}%", 100.0 * best.get_win_chance())))
    })
}
