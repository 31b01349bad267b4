//! Finds the last turn of referee input in whatever was copied along with it.

use super::error::ParseError;
use super::tokens::{Kind, Token, tokenize};
use crate::game::position::Position;
use crate::game::protocol::{ProtocolHeader, TurnReader};
use crate::game::setup::{Setup, check_field_side};
use crate::game::tile::{Side, quote};
use std::ops::Range;

/// The width and height, four costs and two sides.
const HEADER_TOKEN_COUNT: usize = 8;

type Result<T> = std::result::Result<T, ParseError>;

/// The last turn in `text`. `side` and `costs` replace the header lines if `text` has none.
pub fn parse_referee_input(text: &str, side: Option<Side>, costs: [i64; 4]) -> Result<Position> {
    let tokens = tokenize(text)?;
    let fields = find_fields(&tokens);
    let field = match fields.last() {
        Some(field) => field.clone(),
        None if text.trim().is_empty() => return Err(ParseError::Empty),
        None if text.contains('\0') => return Err(ParseError::Binary),
        None => return Err(ParseError::NoTurn),
    };
    let first_row = &tokens[field.start];
    let [turns_left, own_gold, opponent_gold] = parse_turn_numbers(&tokens[..field.start])
        .ok_or_else(|| first_row.locate(ParseError::MissingTurnNumbers))?;
    reject_truncated_turn(&tokens[field.end..], turns_left)?;
    let header = match find_last_header(&tokens, &fields, side)? {
        Some(header) => header,
        None => infer_header(&tokens, &fields, side, costs)?,
    };
    let rows = parse_rows(&tokens[field], &header)?;
    let mut gold = [own_gold, opponent_gold];
    gold.rotate_left(header.side as usize);
    let setup = Setup { rows, gold, side: header.side, turns_left, costs: header.costs };
    setup.position().map_err(|message| first_row.locate(ParseError::Invalid(message)))
}

/// Each run of rows. Fragments of rows count, so that damage is an error and not a smaller field.
fn find_fields(tokens: &[Token]) -> Vec<Range<usize>> {
    let (mut fields, mut start) = (Vec::new(), 0);
    for run in tokens.chunk_by(|a, b| a.is_tiles() == b.is_tiles()) {
        if run.iter().any(|token| token.kind == Kind::Row) {
            fields.push(start..start + run.len());
        }
        start += run.len();
    }
    fields
}

/// The three numbers that end `tokens`. Their lines must show that none is a bot's own output.
fn parse_turn_numbers(tokens: &[Token]) -> Option<[i64; 3]> {
    let (earlier, [turns, own_gold, opponent_gold]) = tokens.split_last_chunk()?;
    let previous_number = earlier.last().filter(|token| token.number().is_some());
    let is_delimited = match (turns.line == own_gold.line, own_gold.line == opponent_gold.line) {
        (false, true) => previous_number.is_none_or(|token| token.line != turns.line),
        (true, false) => false,
        _ => previous_number.is_none(),
    };
    is_delimited.then_some([turns.number()?, own_gold.number()?, opponent_gold.number()?])
}

/// Fails if the next turn begins in `tokens`: the user meant that turn, not the one before it.
fn reject_truncated_turn(tokens: &[Token], turns_left: i64) -> Result<()> {
    let begins_turn = |window: &&[Token]| {
        window[0].number().is_some_and(|turns| turns.checked_add(1) == Some(turns_left))
            && window[0].line < window[1].line
            && window[1].line == window[2].line
            && window.iter().all(|token| token.number().is_some())
    };
    let turn = tokens.windows(3).find(begins_turn);
    turn.map_or(Ok(()), |window| Err(window[0].locate(ParseError::TurnWithoutField)))
}

/// The header that applies to the last field, if there is one.
fn find_last_header(
    tokens: &[Token],
    fields: &[Range<usize>],
    side: Option<Side>,
) -> Result<Option<ProtocolHeader>> {
    let mut headers = Vec::new();
    for (index, pair) in tokens.windows(2).enumerate() {
        if pair.iter().all(|token| token.kind == Kind::Side) {
            headers.push((index, parse_header(&tokens[..index + 2])?));
        }
    }
    let Some(&(index, header)) = headers.last() else { return Ok(None) };
    let turn_count = fields.iter().filter(|field| field.start > index).count();
    if turn_count == 0 {
        return Err(tokens[index].locate(ParseError::HeaderWithoutField));
    }
    // A console interleaves the logs of both players, if both are the author's.
    let is_interleaved = turn_count > 1 && headers.iter().any(|other| other.1.side != header.side);
    match side {
        None if is_interleaved => Err(ParseError::AmbiguousSide),
        Some(side) if side != header.side && !is_interleaved => {
            Err(ParseError::WrongSide(header.side))
        }
        _ => Ok(Some(ProtocolHeader { side: side.unwrap_or(header.side), ..header })),
    }
}

/// The header that ends `tokens`.
fn parse_header(tokens: &[Token]) -> Result<ProtocolHeader> {
    let tokens = &tokens[tokens.len().saturating_sub(HEADER_TOKEN_COUNT)..];
    let text = tokens.iter().map(|token| token.text).collect::<Vec<_>>().join(" ").to_lowercase();
    let header = TurnReader::new(text.as_bytes()).read_header();
    header.map_err(|message| tokens[tokens.len() - 1].locate(ParseError::InvalidHeader(message)))
}

/// A header for input that has none. The tallest field gives the size, in case the last is cut off.
fn infer_header(
    tokens: &[Token],
    fields: &[Range<usize>],
    side: Option<Side>,
    costs: [i64; 4],
) -> Result<ProtocolHeader> {
    let mut lines = tokens[..fields[0].start].chunk_by(|a, b| a.line == b.line).peekable();
    let has_numbers = |line: &[Token], count| {
        line.len() == count && line.iter().all(|token| token.number().is_some())
    };
    while let (Some(size), Some(costs)) = (lines.next(), lines.peek()) {
        if has_numbers(size, 2) && has_numbers(costs, 4) {
            return Err(costs[0].locate(ParseError::MissingSides));
        }
    }
    let side = side.ok_or(ParseError::SideRequired)?;
    let tallest = fields.iter().rev().max_by_key(|field| field.len()).unwrap_or(&fields[0]);
    let first_row = &tokens[tallest.start];
    let check = |name, length: usize| {
        check_field_side(name, length as i64)
            .map_err(|message| first_row.locate(ParseError::Invalid(message)))
    };
    let width = check("the field's width", first_row.tiles().count())?;
    Ok(ProtocolHeader { width, height: check("the field's height", tallest.len())?, costs, side })
}

fn parse_rows(field: &[Token], header: &ProtocolHeader) -> Result<Vec<String>> {
    let ProtocolHeader { width, height, .. } = *header;
    let (rows, surplus) = field.split_at(height.min(field.len()));
    if let Some(row) = rows.iter().find(|row| row.tiles().count() != width) {
        return Err(row.locate(ParseError::RowWidth { width, row: quote(row.text) }));
    }
    let row_count = rows.len();
    if row_count < height {
        return Err(rows[row_count - 1].locate(ParseError::TooFewRows { row_count, height }));
    }
    if let Some(row) = surplus.iter().find(|token| token.kind == Kind::Row) {
        return Err(row.locate(ParseError::TooManyRows(height)));
    }
    Ok(rows.iter().map(|row| row.tiles().collect()).collect())
}
