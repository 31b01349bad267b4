//! The referee's input, as a bot reads it.

use super::position::Position;
use super::setup::{Setup, check_field_side};
use super::tile::{Side, quote};
use std::io::{BufRead, Bytes};
use std::time::Instant;

/// Far above the length of any token of the protocol. It bounds the memory use on bad input.
const MAX_TOKEN_LENGTH: usize = 64;

/// The lines that precede a game's first turn.
#[derive(Clone, Copy)]
pub struct ProtocolHeader {
    pub width: usize,
    pub height: usize,
    pub costs: [i64; 4],
    pub side: Side,
}

/// Reads token by token, so that line ends, blank lines and extra spaces do not matter.
pub struct TurnReader<R> {
    bytes: Bytes<R>,
    header: Option<ProtocolHeader>,
    /// The first byte of the next token, if it has been read.
    pending: Option<u8>,
    newline_count: usize,
    token_line: usize,
}

impl<R: BufRead> TurnReader<R> {
    pub fn new(input: R) -> Self {
        Self { bytes: input.bytes(), header: None, pending: None, newline_count: 0, token_line: 1 }
    }

    /// The next position and the arrival time of its first byte, or `None` at the end of the input.
    pub fn next_turn(&mut self) -> Result<Option<(Position, Instant)>, String> {
        self.pending = self.skip_whitespace()?;
        if self.pending.is_none() {
            return Ok(None);
        }
        let arrival = Instant::now();
        let position =
            self.read_turn().map_err(|cause| format!("line {}: {cause}", self.token_line))?;
        Ok(Some((position, arrival)))
    }

    fn read_turn(&mut self) -> Result<Position, String> {
        let ProtocolHeader { width, height, costs, side } =
            self.header.map_or_else(|| self.read_header(), Ok)?;
        let turns_left = self.read_number("turns left")?;
        let mut gold = [self.read_number("your gold")?, self.read_number("the opponent's gold")?];
        gold.rotate_left(side as usize);
        let mut rows = Vec::new();
        for _ in 0..height {
            let row = self.read_token("a row of the field")?;
            if row.chars().count() != width {
                return Err(format!("expected a row of {width} tiles, not {}", quote(&row)));
            }
            rows.push(row);
        }
        Setup { rows, gold, side, turns_left, costs }.position()
    }

    pub fn read_header(&mut self) -> Result<ProtocolHeader, String> {
        let width = check_field_side("the width", self.read_number("the width")?)?;
        let height = check_field_side("the height", self.read_number("the height")?)?;
        let mut costs = [0; 4];
        for cost in &mut costs {
            *cost = self.read_number("a cost")?;
        }
        let side = Side::from_name(&self.read_token("your flowers")?)?;
        if Side::from_name(&self.read_token("the opponent's flowers")?)? == side {
            return Err(format!("both players are {}", side.name()));
        }
        Ok(*self.header.insert(ProtocolHeader { width, height, costs, side }))
    }

    fn read_byte(&mut self) -> Result<Option<u8>, String> {
        let byte = self.bytes.next().transpose().map_err(|error| error.to_string())?;
        self.newline_count += usize::from(byte == Some(b'\n'));
        Ok(byte)
    }

    fn skip_whitespace(&mut self) -> Result<Option<u8>, String> {
        loop {
            match self.pending.take().map_or_else(|| self.read_byte(), |byte| Ok(Some(byte)))? {
                Some(byte) if byte.is_ascii_whitespace() => {}
                other => return Ok(other),
            }
        }
    }

    fn read_token(&mut self, name: &str) -> Result<String, String> {
        let mut token =
            vec![self.skip_whitespace()?.ok_or_else(|| format!("the input ends before {name}"))?];
        self.token_line = self.newline_count + 1;
        while let Some(byte) = self
            .read_byte()?
            .filter(|byte| !byte.is_ascii_whitespace() && token.len() < MAX_TOKEN_LENGTH)
        {
            token.push(byte);
        }
        Ok(String::from_utf8_lossy(&token).trim_start_matches('\u{feff}').into())
    }

    fn read_number(&mut self, name: &str) -> Result<i64, String> {
        let token = self.read_token(name)?;
        token.parse().map_err(|_| format!("expected a number for {name}, not {}", quote(&token)))
    }
}
