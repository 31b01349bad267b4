//! The errors of parsing a notation or pasted referee input.

use crate::game::tile::{GRID, Side};

/// Both players' input for a whole game has under 6,000 tokens.
pub(super) const MAX_TOKENS: usize = 1_000_000;

/// Each `String` that holds the user's text has been through `quote`.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ParseError {
    #[error("line {0}: {1}")]
    AtLine(usize, Box<Self>),
    /// The message of a check in an exported module, which cannot use `thiserror`.
    #[error("{0}")]
    Invalid(String),
    #[error("a notation is ROWS SIDE GOLD GOLD TURNS [COSTS], not {0}")]
    NotANotation(String),
    #[error("expected a number, not {0}")]
    NotANumber(String),
    #[error("the costs are four numbers, joined by commas")]
    CostCount,
    #[error("the row {0} is wider than {GRID} tiles")]
    RowTooWide(String),
    #[error("the input is empty")]
    Empty,
    #[error("a binary file, or UTF-16 without a byte-order mark: it holds a NUL byte")]
    Binary,
    #[error("too large: pasted input has at most {MAX_TOKENS} words")]
    TooManyTokens,
    #[error(
        "no turn here: a turn is the turns left, both players' gold, and rows of S, G, R, T and D"
    )]
    NoTurn,
    #[error("expected the turns left and both players' gold just before this row")]
    MissingTurnNumbers,
    #[error("a turn begins here, but has no field")]
    TurnWithoutField,
    #[error("a game begins here, but has no field")]
    HeaderWithoutField,
    #[error("in the header lines, {0}")]
    InvalidHeader(String),
    #[error("expected the two sides after these costs")]
    MissingSides,
    #[error("without the header lines, the side that was sent this input must be given")]
    SideRequired,
    #[error("this is the input of both players: give the side that was sent the last turn")]
    AmbiguousSide,
    #[error("the header lines say that this input was sent to {}", .0.name())]
    WrongSide(Side),
    #[error("expected a row of {width} tiles, not {row}")]
    RowWidth { width: usize, row: String },
    #[error("the field ends after {row_count} of its {height} rows")]
    TooFewRows { row_count: usize, height: usize },
    #[error("a row too many: the field has {0}")]
    TooManyRows(usize),
}
