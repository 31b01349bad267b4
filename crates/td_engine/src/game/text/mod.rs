//! Positions as text: what the referee sends, and the one-line notation.

mod error;
mod pasted;
mod tokens;

pub use error::ParseError;
pub use pasted::parse_referee_input;

use super::position::Position;
use super::setup::Setup;
use super::tile::{Cell, Costs, GRID, Side, quote};

pub fn rows(position: &Position) -> Vec<String> {
    let row =
        |row| (0..position.width()).map(|col| position.tile(Cell::at(row, col)).letter()).collect();
    (0..position.height()).map(row).collect()
}

/// The referee's input for the mover. A first turn includes the header lines.
pub fn referee_input(position: &Position, first_turn: bool) -> String {
    let (side, [own_gold, opponent_gold]) = (position.side(), position.gold_pair());
    let mut text = String::with_capacity(384);
    if first_turn {
        let [soil, grass, rocks, flower] = position.costs().0;
        text += &format!(
            "{} {}\n{soil} {grass} {rocks} {flower}\n",
            position.width(),
            position.height()
        );
        text += &format!("{} {}\n", side.name(), side.other().name());
    }
    text += &format!("{}\n{own_gold} {opponent_gold}\n", position.turns_left());
    for row in position.tiles().chunks(GRID).take(position.height()) {
        text.extend(row[..position.width()].iter().map(|tile| tile.letter()));
        text.push('\n');
    }
    text
}

/// `ROW/ROW/... SIDE TULIPS_GOLD DAISIES_GOLD TURNS_LEFT [COSTS]`; a number in a row counts soil.
pub fn notation(position: &Position) -> String {
    let compress_row = |row: &String| {
        let compress_run = |run: &[u8]| match run[0] {
            b'S' => run.len().to_string(),
            letter => char::from(letter).to_string().repeat(run.len()),
        };
        row.as_bytes().chunk_by(|a, b| a == b).map(compress_run).collect::<String>()
    };
    let field = rows(position).iter().map(compress_row).collect::<Vec<_>>().join("/");
    let [tulips, daisies] = Side::BOTH.map(|side| position.gold(side));
    let mut text =
        format!("{field} {} {tulips} {daisies} {}", position.side().name(), position.turns_left());
    if position.costs() != Costs::STANDARD {
        text += &format!(" {}", position.costs().0.map(|cost| cost.to_string()).join(","));
    }
    text
}

/// The inverse of `notation`.
///
/// ```
/// use td_engine::game::text::{notation, parse_notation};
///
/// let text = "TTT5/8/8/2R5/8/8/8/7D tulips 100 100 120";
/// assert_eq!(notation(&parse_notation(text)?), text);
/// # Ok::<(), td_engine::game::text::ParseError>(())
/// ```
pub fn parse_notation(text: &str) -> Result<Position, ParseError> {
    const MAX_BYTES: usize = 4096;
    let tokens: Vec<&str> =
        text.trim_start_matches('\u{feff}').split_whitespace().take(7).collect();
    let (&[field, side, tulips, daisies, turns, ref rest @ ..], 5 | 6, ..=MAX_BYTES) =
        (&tokens[..], tokens.len(), text.len())
    else {
        return Err(ParseError::NotANotation(quote(text)));
    };
    let parse_number =
        |token: &str| token.parse::<i64>().map_err(|_| ParseError::NotANumber(quote(token)));
    let costs = match rest.first() {
        Some(costs) => costs.split(',').map(parse_number).collect::<Result<Vec<_>, _>>()?,
        None => Costs::STANDARD.0.map(i64::from).to_vec(),
    };
    Setup {
        rows: field.split('/').map(expand_row).collect::<Result<_, _>>()?,
        gold: [parse_number(tulips)?, parse_number(daisies)?],
        side: Side::from_name(side).map_err(ParseError::Invalid)?,
        turns_left: parse_number(turns)?,
        costs: costs.try_into().map_err(|_| ParseError::CostCount)?,
    }
    .position()
    .map_err(ParseError::Invalid)
}

fn expand_row(row: &str) -> Result<String, ParseError> {
    let (mut letters, mut soil) = (String::with_capacity(GRID), 0);
    for symbol in row.chars() {
        match symbol.to_digit(10) {
            Some(digit) => soil = 10 * soil + digit as usize,
            None => {
                letters.extend(std::iter::repeat_n('S', std::mem::take(&mut soil)).chain([symbol]))
            }
        }
        if soil > GRID {
            return Err(ParseError::RowTooWide(quote(row)));
        }
    }
    letters.extend(std::iter::repeat_n('S', soil));
    Ok(letters)
}
