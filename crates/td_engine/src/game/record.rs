//! A game in progress: validated moves, their history and the outcome.

use super::legal_moves::LegalMoves;
use super::position::{Effect, Position, iter_harvest_cells};
use super::termination::Termination;
use super::tile::{Cell, PAYOUT, Side, Tile};
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

/// The data that `Game::undo` needs to reverse one move.
#[derive(Clone, Copy)]
struct UndoRecord {
    cell: Cell,
    previous_tile: Tile,
    /// The flowers harvested before and after the cell on each line, four bits each.
    arms: [u8; 4],
}

/// A position with its move history. Only legal moves change it.
///
/// ```
/// use td_engine::game::{generation::generate_field, record::Game};
///
/// let mut game = Game::new(generate_field(1));
/// let start = game.clone();
/// game.play(0, 0)?;
/// assert!(game.play(0, 16).is_err());
/// game.undo();
/// assert!(game == start && game.outcome().is_none());
/// # Ok::<(), td_engine::game::record::MoveError>(())
/// ```
#[derive(Clone)]
pub struct Game {
    position: Position,
    undo_stack: Vec<UndoRecord>,
    forfeit: Option<Forfeit>,
}

/// An end that the position does not imply: a forfeit, an adjudication or an interruption.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit {
    pub side: Side,
    pub termination: Termination,
    pub reason: Cow<'static, str>,
}

impl Forfeit {
    pub fn new(side: Side, termination: Termination) -> Self {
        Self { side, termination, reason: termination.reason().into() }
    }

    /// A forfeit with the caller's own `reason`, which is kept as given.
    pub fn with_reason(side: Side, reason: String) -> Self {
        Self { side, termination: Termination::from_reason(&reason), reason: reason.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// `None` in a draw and in an unfinished game.
    pub winner: Option<Side>,
    pub termination: Termination,
    pub reason: Cow<'static, str>,
    /// Each side's gold, or -1 for a side that forfeited or lost by adjudication.
    pub scores: [i32; 2],
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [tulips, daisies] = self.scores;
        let Some(side) = self.winner else {
            return match self.termination {
                Termination::Unfinished => {
                    write!(out, "unfinished, tulips have {tulips} gold and daisies {daisies}")
                }
                _ => write!(out, "a draw, {tulips} gold each"),
            };
        };
        let (winner, loser) = (side.name(), side.other().name());
        match self.termination {
            Termination::Resigned => write!(out, "{winner} win: {loser} resigned"),
            Termination::Adjudicated => write!(out, "{winner} win by adjudication"),
            termination if termination.is_forfeit() => {
                write!(out, "{winner} win: {loser} forfeit ({})", self.reason)
            }
            _ => {
                write!(out, "{winner} win, {} gold to {}", tulips.max(daisies), tulips.min(daisies))
            }
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    #[error("the game is over")]
    GameOver,
    #[error("it is off the field, whose rows are 0 to {} and columns 0 to {}", height - 1, width - 1)]
    OffField { width: usize, height: usize },
    #[error("the tile costs {cost} and the mover has {gold} gold")]
    Unaffordable { cost: i32, gold: i32 },
}

impl MoveError {
    /// How a referee ends the game for this move; `None` if it has ended already.
    pub fn termination(&self) -> Option<Termination> {
        match self {
            Self::GameOver => None,
            Self::OffField { .. } => Some(Termination::OffField),
            Self::Unaffordable { .. } => Some(Termination::UnaffordableTile),
        }
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position && self.forfeit == other.forfeit
    }
}

impl Game {
    pub fn new(position: Position) -> Self {
        Self { position, undo_stack: Vec::new(), forfeit: None }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn history(&self) -> impl ExactSizeIterator<Item = Cell> + '_ {
        self.undo_stack.iter().map(|record| record.cell)
    }

    pub fn get_forfeit(&self) -> Option<&Forfeit> {
        self.forfeit.as_ref()
    }

    #[inline(always)]
    pub(crate) fn clone_without_history(&self) -> Self {
        let forfeit = self.forfeit.clone();
        Self { position: self.position.clone(), undo_stack: Vec::new(), forfeit }
    }

    /// A copy with only the first `ply_count` moves, and without any forfeit.
    pub fn rewind(&self, ply_count: usize) -> Self {
        let (position, undo_stack) = (self.position.clone(), self.undo_stack.clone());
        let mut game = Self { position, undo_stack, forfeit: None };
        while game.undo_stack.len() > ply_count {
            game.undo();
        }
        game
    }

    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.forfeit.is_some() || self.position.is_over()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let (termination, loser) = match &self.forfeit {
            Some(forfeit) => (forfeit.termination, Some(forfeit.side)),
            None if self.position.plies_left == 0 => (Termination::LastTurn, None),
            None if self.position.is_out_of_gold() => {
                (Termination::NoAffordableTile, Some(self.position.side()))
            }
            None => return None,
        };
        let reason = match &self.forfeit {
            Some(forfeit) => forfeit.reason.clone(),
            None => termination.reason().into(),
        };
        let mut scores = self.position.gold;
        if termination == Termination::Unfinished {
            return Some(Outcome { winner: None, termination, reason, scores });
        }
        if let Some(loser) = loser {
            scores[loser as usize] = -1;
        }
        let winner = match scores[0].cmp(&scores[1]) {
            Ordering::Greater => Some(Side::Tulips),
            Ordering::Less => Some(Side::Daisies),
            Ordering::Equal => None,
        };
        Some(Outcome { winner, termination, reason, scores })
    }

    /// Empty once the game is over.
    #[inline]
    pub fn legal_moves(&self) -> LegalMoves {
        match self.forfeit.is_none() && self.position.plies_left > 0 {
            true => LegalMoves::new(&self.position),
            false => LegalMoves::default(),
        }
    }

    /// Validates a move. As in the official referee, a mover that can afford no tile gets
    /// `Unaffordable`, not `GameOver`.
    #[inline(always)]
    pub fn check(&self, row: i64, col: i64) -> Result<Cell, MoveError> {
        let position = &self.position;
        let (width, height) = (position.width(), position.height());
        if self.forfeit.is_some() || position.plies_left == 0 {
            return Err(MoveError::GameOver);
        }
        if !(0..height as i64).contains(&row) || !(0..width as i64).contains(&col) {
            return Err(MoveError::OffField { width, height });
        }
        let cell = Cell::at(row as usize, col as usize);
        let (cost, gold) =
            (position.costs().get_cost(position.tile(cell)), position.gold_pair()[0]);
        if cost > gold {
            return Err(MoveError::Unaffordable { cost, gold });
        }
        Ok(cell)
    }

    /// The cells that planting on `cell` would harvest, row by row.
    pub fn harvest(&self, cell: Cell) -> Vec<Cell> {
        let mut cells: Vec<_> =
            iter_harvest_cells(cell, self.position.get_harvest_arms(cell, self.position.side()))
                .collect();
        cells.sort_by_key(|cell| cell.0);
        cells.dedup();
        cells
    }

    pub fn play(&mut self, row: i64, col: i64) -> Result<Effect, MoveError> {
        Ok(self.plant(self.check(row, col)?))
    }

    /// Plays a move that `check` has accepted.
    pub(crate) fn plant(&mut self, cell: Cell) -> Effect {
        let arms = self.position.get_harvest_arms(cell, self.position.side());
        let arms = arms.map(|arm| (arm.0 << 4 | arm.1) as u8);
        self.undo_stack.push(UndoRecord { cell, previous_tile: self.position.tile(cell), arms });
        self.position.plant(cell)
    }

    /// As `plant`, for a game that has no history and is never undone.
    #[inline(always)]
    pub(crate) fn plant_without_history(&mut self, cell: Cell) {
        debug_assert!(self.undo_stack.is_empty());
        self.position.plant(cell);
    }

    /// Ends the game against `forfeit.side`.
    ///
    /// The official referee still queries a mover that can afford no tile. That mover's forfeit
    /// keeps its `reason`, but its termination is `NoAffordableTile`.
    pub fn forfeit(&mut self, mut forfeit: Forfeit) -> Result<(), MoveError> {
        let position = &self.position;
        let is_lost = position.is_over();
        if self.forfeit.is_some()
            || position.plies_left == 0
            || (is_lost && forfeit.side != position.side())
        {
            return Err(MoveError::GameOver);
        }
        forfeit.termination = match forfeit.termination {
            _ if is_lost => Termination::NoAffordableTile,
            // Only the position can imply these two.
            Termination::LastTurn | Termination::NoAffordableTile => Termination::Other,
            termination => termination,
        };
        self.forfeit = Some(forfeit);
        Ok(())
    }

    /// Undoes a forfeit (`Some(None)`) or else the last move.
    pub fn undo(&mut self) -> Option<Option<Cell>> {
        if self.forfeit.take().is_some() {
            return Some(None);
        }
        let UndoRecord { cell, previous_tile, arms } = self.undo_stack.pop()?;
        let arms = arms.map(|arm| (arm as usize >> 4, arm as usize & 15));
        let (position, neighbor_count) =
            (&mut self.position, arms.iter().map(|arm| arm.0 + arm.1).sum::<usize>());
        position.plies_left += 1;
        let side = position.side();
        iter_harvest_cells(cell, arms).for_each(|harvested| position.set(harvested, side.flower()));
        position.set(cell, previous_tile);
        position.gold[side as usize] += position.costs().get_cost(previous_tile)
            - PAYOUT[neighbor_count + usize::from(neighbor_count > 0)];
        Some(Some(cell))
    }
}
