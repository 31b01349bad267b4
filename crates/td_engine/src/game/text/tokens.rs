//! Separates the tokens of the protocol from headings, fences and a bot's other output.

use super::error::{MAX_TOKENS, ParseError};
use crate::game::setup::MIN_SIDE;
use crate::game::tile::{Side, Tile};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number(i64),
    Side,
    /// A row of the field, perhaps with a typo.
    Row,
    /// Too few tiles for a row, or the dots of a log that was truncated.
    Fragment,
    Other,
}

pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
    pub kind: Kind,
}

impl Token<'_> {
    pub fn number(&self) -> Option<i64> {
        match self.kind {
            Kind::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn is_tiles(&self) -> bool {
        matches!(self.kind, Kind::Row | Kind::Fragment)
    }

    pub fn tiles(&self) -> impl Iterator<Item = char> + '_ {
        split_line(self.text).flat_map(str::chars).map(|letter| letter.to_ascii_uppercase())
    }

    /// Adds this token's line number to `error`.
    pub fn locate(&self, error: ParseError) -> ParseError {
        ParseError::AtLine(self.line, error.into())
    }
}

/// A line of other text becomes one token, so that no number in it is mistaken for the referee's.
pub fn tokenize(text: &str) -> Result<Vec<Token<'_>>, ParseError> {
    let mut tokens = Vec::new();
    for (text, line) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let contains = |expected| split_line(text).any(|token| classify(token) == expected);
        if split_line(text).all(|token| token.chars().count() == 1)
            && is_row(split_line(text).flat_map(str::chars))
        {
            tokens.push(Token { text, line, kind: Kind::Row });
        } else if contains(Kind::Other) && !contains(Kind::Row) {
            tokens.push(Token { text, line, kind: Kind::Other });
        } else {
            tokens.extend(split_line(text).take(MAX_TOKENS + 1).map(|text| Token {
                text,
                line,
                kind: classify(text),
            }));
        }
        if tokens.len() > MAX_TOKENS {
            return Err(ParseError::TooManyTokens);
        }
    }
    Ok(tokens)
}

/// Splits at white space, and removes the delimiters that Markdown, a quoted mail or a printed list puts around tokens.
fn split_line(line: &str) -> impl Iterator<Item = &str> {
    const DELIMITERS: [char; 8] = ['\u{feff}', '`', '>', '[', ']', ',', '\'', '"'];
    line.split_whitespace()
        .map(|token| token.trim_matches(DELIMITERS))
        .filter(|token| !token.is_empty())
}

fn classify(token: &str) -> Kind {
    if let Ok(number) = token.parse() {
        Kind::Number(number)
    } else if Side::BOTH.iter().any(|side| side.name().eq_ignore_ascii_case(token)) {
        Kind::Side
    } else if is_row(token.chars()) {
        Kind::Row
    } else if token.trim_end_matches(['.', '…']).chars().all(is_tile) {
        Kind::Fragment
    } else {
        Kind::Other
    }
}

fn is_tile(letter: char) -> bool {
    Tile::ON_FIELD.iter().any(|tile| tile.letter().eq_ignore_ascii_case(&letter))
}

/// At least three letters in four must be tiles. In "Standard", five in eight are.
fn is_row(letters: impl Iterator<Item = char>) -> bool {
    let (length, tile_count) = letters.fold((0, 0), |(length, tile_count), letter| {
        (length + 1, tile_count + usize::from(is_tile(letter)))
    });
    length >= MIN_SIDE && 4 * tile_count >= 3 * length
}
