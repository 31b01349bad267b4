//! The errors of reading a lawn file.

use super::grid::MAX_SIZE;
use std::io;

/// Twenty lines for each row of the largest lawn. It ends an endless stream of blank lines.
pub(super) const MAX_LINES: usize = 20 * MAX_SIZE;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("there is not enough memory for a lawn of {size} by {size}")]
    OutOfMemory { size: usize },
}

/// `line` and `column` count from 1.
#[derive(Debug, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct SyntaxError {
    pub line: usize,
    pub column: usize,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("unknown character {0:?}: a lawn is made of . _ \\ - / | *")]
    UnknownCharacter(char),
    #[error("unknown character {0:?}: a lawn has spaces between all of its tiles, or between none")]
    UnexpectedSpace(char),
    #[error("this row has spaces between its tiles, but the next has none")]
    MixedSpacing,
    #[error("{cause}, and this one has {row_count} of its {width} rows so far")]
    TextAmongRows { cause: Box<Self>, row_count: usize, width: usize },
    #[error("ragged row: it has {length} tiles, but the row on line {first_line} has {width}")]
    RaggedRow { length: usize, width: usize, first_line: usize },
    #[error("the lawn is not square: it is {0} wide and has more than {0} rows")]
    TooManyRows(usize),
    #[error(
        "the lawn is not square: it is {width} wide and {row_count} high, so its growth speed is undefined"
    )]
    TooFewRows { row_count: usize, width: usize },
    #[error(
        "a second lawn without a title line above it, or a row too many: the {width} by {width} lawn from line {first_line} is complete"
    )]
    UntitledLawn { width: usize, first_line: usize },
    #[error("a second lawn: use Lawn.read_all or Lawn.parse_all for several")]
    SecondLawn,
    #[error("no lawn here: {0}")]
    OnlyText(Box<Self>),
    #[error("no lawn here: the input is empty or has no rows")]
    Empty,
    #[error("a binary file, or UTF-16 without a byte-order mark: it holds a NUL byte")]
    Binary,
    #[error("too large: a lawn is at most {MAX_SIZE} tiles wide")]
    TooWide,
    #[error("too large: a lawn file has at most {MAX_LINES} lines")]
    TooManyLines,
}
