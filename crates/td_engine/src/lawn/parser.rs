//! Finds the rows among the lines of a lawn file as people save it.

use super::error::{Cause, MAX_LINES, SyntaxError};
use super::grid::MAX_SIZE;
use super::lines::MAX_LINE_BYTES;
use super::stages::{count_final_flowers, to_stage};
use super::text::{
    find_tile_column, is_fence, is_padding, is_prose, is_rule, is_symbol, remove_spacing,
};
use crate::simd::SimdBackend;
use std::mem;

const MAX_TITLE_CHARS: usize = 80;

type Result<T = ()> = std::result::Result<T, SyntaxError>;

/// The rows of one lawn that have been read.
#[derive(Default)]
pub struct ParsedLawn {
    pub title: String,
    pub first_line: usize,
    pub width: usize,
    pub final_flowers: u64,
    /// `None` if they are not stored, or if memory ran out. Parsing then continues, because a
    /// syntax error is the more useful one.
    pub stages: Option<Vec<u8>>,
    last_line: usize,
    row_count: usize,
    /// The number of rows with spaces between their tiles: all or none.
    spaced_row_count: usize,
}

impl ParsedLawn {
    fn is_complete(&self) -> bool {
        self.row_count != 0 && self.row_count == self.width
    }

    /// The capacity doubles as rows arrive, but never exceeds the whole lawn.
    fn store_row(&mut self, row: &[u8]) {
        let Some(stages) = &mut self.stages else { return };
        if stages.len() + row.len() > stages.capacity() {
            let missing = row.len() * row.len() - stages.len();
            if stages.try_reserve_exact(stages.len().max(row.len()).min(missing)).is_err() {
                self.stages = None;
                return;
            }
        }
        stages.extend(row.iter().map(|&symbol| to_stage(symbol)));
    }
}

pub struct Parser {
    backend: SimdBackend,
    stores_stages: bool,
    line_number: usize,
    complete_lawns: Vec<ParsedLawn>,
    lawn: ParsedLawn,
    /// The number of lines that hold only `|`, which a web page's table leaves between rows.
    lone_bar_count: usize,
    /// The tile count of the title, and its error in case it is a mistyped row or no rows follow.
    title_error: Option<(usize, SyntaxError)>,
    /// The error of the last row's ` |` or spacing, in case a plain row follows.
    pending_error: Option<SyntaxError>,
    /// The only row so far is one tile and ` |`, which is a whole lawn if no other row follows.
    is_one_cell_table: bool,
}

impl Parser {
    pub fn new(stores_stages: bool) -> Self {
        Self {
            backend: SimdBackend::best(),
            stores_stages,
            line_number: 0,
            complete_lawns: Vec::new(),
            lawn: ParsedLawn { stages: stores_stages.then(Vec::new), ..ParsedLawn::default() },
            lone_bar_count: 0,
            title_error: None,
            pending_error: None,
            is_one_cell_table: false,
        }
    }

    pub fn push_line(&mut self, line: &[u8]) -> Result {
        self.line_number += 1;
        if self.line_number > MAX_LINES {
            return Err(self.create_error(1, Cause::TooManyLines));
        }
        let (row, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        match count_final_flowers(row, self.backend) {
            Some(flowers) if line.len() < MAX_LINE_BYTES => self.push_row(row, indent, flowers),
            _ => self.push_irregular_line(line),
        }
    }

    /// Handles a line that is not just symbols with ASCII white space around them.
    fn push_irregular_line(&mut self, bytes: &[u8]) -> Result {
        if let Some(index) = memchr::memchr(0, bytes) {
            return Err(self.create_error(index + 1, Cause::Binary));
        }
        if bytes.len() >= MAX_LINE_BYTES {
            return Err(self.create_error(MAX_SIZE + 1, Cause::TooWide));
        }
        let line = String::from_utf8_lossy(bytes);
        let text = line.trim_matches(is_padding);
        let indent = line.chars().take_while(|&character| is_padding(character)).count();
        let ParsedLawn { row_count, width, spaced_row_count, .. } = self.lawn;
        // Below rows without spacing, `| |` is the end of a table and not a row.
        let latest_lawn = self.complete_lawns.last().filter(|_| row_count == 0);
        let is_spaced =
            latest_lawn.map_or(spaced_row_count == row_count, |lawn| lawn.spaced_row_count > 0);
        let tiles = remove_spacing(text);
        if let Some(tiles) = tiles.as_ref().filter(|&tiles| tiles != "||" || is_spaced)
            && (tiles.chars().all(is_symbol) || !is_prose(text))
        {
            return self.push_spaced_row(&line, tiles);
        }
        let (row, rest) =
            text.split_at(text.find(|character| !is_symbol(character)).unwrap_or(text.len()));
        let flowers = count_final_flowers(row.as_bytes(), self.backend).unwrap_or(0);
        let Some(character) = rest.chars().next() else {
            return self.push_row(row.as_bytes(), indent, flowers);
        };
        let error = self.create_character_error(indent + row.len() + 1, character);
        let is_among_rows = row_count != 0 && row_count != width;
        if rest.trim_start_matches(is_padding) == "|" {
            self.push_row(row.as_bytes(), indent, flowers)?;
            if self.lawn.last_line == self.line_number {
                self.pending_error = Some(error);
            }
        } else if is_fence(text) || is_rule(text) && !is_among_rows {
            // These lines are ignored.
        } else if !is_prose(text) {
            return Err(error);
        } else if is_among_rows {
            let cause = Cause::TextAmongRows { cause: error.cause.into(), row_count, width };
            return Err(SyntaxError { cause, ..error });
        } else {
            self.push_title(text);
            self.title_error = Some((tiles.as_deref().unwrap_or(text).chars().count(), error));
        }
        Ok(())
    }

    /// Text after a complete lawn starts the next lawn.
    fn push_title(&mut self, text: &str) {
        if self.lawn.is_complete() {
            let stages = self.stores_stages.then(Vec::new);
            let next_lawn = ParsedLawn { stages, ..ParsedLawn::default() };
            self.complete_lawns.push(mem::replace(&mut self.lawn, next_lawn));
            self.pending_error = None;
        }
        let title =
            text.trim_start_matches(['#', '*', '=', ' ']).trim_end_matches([':', '*', '=', ' ']);
        self.lawn.title = title.chars().take(MAX_TITLE_CHARS).collect();
    }

    /// Handles a `line` that holds `tiles` with white space between them.
    fn push_spaced_row(&mut self, line: &str, tiles: &str) -> Result {
        if let Some((index, character)) = tiles.char_indices().find(|&(_, tile)| !is_symbol(tile)) {
            return Err(self.create_character_error(find_tile_column(line, index), character));
        }
        let ParsedLawn { row_count, width, spaced_row_count, .. } = self.lawn;
        let first_space_column = find_tile_column(line, 0) + 1;
        if spaced_row_count != row_count {
            return Err(self.create_character_error(first_space_column, ' '));
        }
        let mut row = tiles.as_bytes();
        self.is_one_cell_table = row_count == 0 && matches!(row, [_, b'|']);
        if row_count + 1 == width && row.len() == width + 1 && row.ends_with(b"|") {
            // The last `|` is the end of a table.
            row = &row[..width];
        }
        self.lawn.spaced_row_count += 1;
        self.pending_error = None;
        let flowers = count_final_flowers(row, self.backend).unwrap_or(0);
        self.push_row(row, 0, flowers).map_err(|error| SyntaxError {
            column: find_tile_column(line, error.column - 1),
            ..error
        })?;
        self.pending_error = Some(self.create_error(first_space_column, Cause::MixedSpacing));
        Ok(())
    }

    /// `row` holds only symbols, and ends with that many `flowers`.
    fn push_row(&mut self, row: &[u8], indent: usize, flowers: u64) -> Result {
        match row {
            b"" => return Ok(()),
            b"|" => {
                self.lone_bar_count += 1;
                return Ok(());
            }
            _ if row.len() > MAX_SIZE => {
                return Err(self.create_error(indent + MAX_SIZE + 1, Cause::TooWide));
            }
            _ if self.lawn.row_count == 0 => {
                (self.lawn.width, self.lawn.first_line) = (row.len(), self.line_number);
            }
            _ => self.validate_next_row(row.len(), indent)?,
        }
        self.lawn.store_row(row);
        self.lawn.row_count += 1;
        self.lawn.final_flowers += flowers;
        self.lawn.last_line = self.line_number;
        Ok(())
    }

    fn validate_next_row(&mut self, length: usize, indent: usize) -> Result {
        let ParsedLawn { width, first_line, last_line, .. } = self.lawn;
        let (offset, cause) = match self.lawn.is_complete() {
            true if self.line_number > last_line + 1 => {
                (0, Cause::UntitledLawn { width, first_line })
            }
            _ if length != width => {
                (length.min(width), Cause::RaggedRow { length, width, first_line })
            }
            true => (0, Cause::TooManyRows(width)),
            false => return self.pending_error.take().map_or(Ok(()), Err),
        };
        Err(self.create_error(indent + offset + 1, cause))
    }

    fn create_error(&self, column: usize, cause: Cause) -> SyntaxError {
        SyntaxError { line: self.line_number, column, cause }
    }

    fn create_character_error(&self, column: usize, character: char) -> SyntaxError {
        match is_padding(character) {
            true => self.create_error(column, Cause::UnexpectedSpace(character)),
            false => self.create_error(column, Cause::UnknownCharacter(character)),
        }
    }

    /// Returns at least one lawn.
    pub fn finish(self) -> Result<Vec<ParsedLawn>> {
        let Self { mut lawn, mut complete_lawns, .. } = self;
        let ParsedLawn { row_count, width, .. } = lawn;
        if row_count == 0 && !complete_lawns.is_empty() {
            return Ok(complete_lawns);
        }
        if self.is_one_cell_table {
            // Its tile is mown at the last step, so it does not end as a flower.
            (lawn.width, lawn.final_flowers) = (1, 0);
            lawn.stages.iter_mut().for_each(|stages| stages.truncate(1));
        } else if row_count == 0 && self.lone_bar_count == 1 {
            // With no other row, a lone bar is a lawn of one tile.
            lawn.width = 1;
            lawn.store_row(b"|");
        } else if !lawn.is_complete() {
            return Err(match self.title_error {
                Some((_, error)) if row_count == 0 => {
                    SyntaxError { cause: Cause::OnlyText(error.cause.into()), ..error }
                }
                Some((length, error)) if row_count + 1 == width && length == width => error,
                _ if row_count == 0 => SyntaxError { line: 1, column: 1, cause: Cause::Empty },
                _ => SyntaxError {
                    line: lawn.last_line,
                    column: 1,
                    cause: Cause::TooFewRows { row_count, width },
                },
            });
        }
        complete_lawns.push(lawn);
        Ok(complete_lawns)
    }
}
