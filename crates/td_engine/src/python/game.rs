//! `tulips.Game` and its outcome.

use super::moves::{LegalMoves, Move, Planting, create_move_error, to_move_tuple, to_move_tuples};
use super::{AtMost, Integer, Seed, parse_side, value_error};
use crate::game::generation::generate_field;
use crate::game::position::Position;
use crate::game::record::{self, Forfeit};
use crate::game::setup::{STARTING_GOLD, Setup, TURNS};
use crate::game::termination::Termination;
use crate::game::text;
use crate::game::tile::{CELLS, Cell, Costs, Side, quote};
use encoding_rs_io::DecodeReaderBytes;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyString, PyTuple, PyType};
use std::hash::{BuildHasher, RandomState};
use std::io::Read;

/// Far above the size of any field's rows, with indentation, and of any reason for a forfeit.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// The same as the limit for a replay, which holds both bots' logs.
const MAX_PASTE_BYTES: usize = 32 << 20;

fn check_text_size<'a>(name: &str, text: &'a str) -> PyResult<&'a str> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(value_error(format!("too large: {name} is at most {MAX_TEXT_BYTES} bytes")));
    }
    Ok(text)
}

/// Returns the class `tulips.Termination`. It is imported on first use, because `enum` is slow to
/// import.
fn get_termination_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "tulips._termination", "Termination")
}

impl<'py> IntoPyObject<'py> for Termination {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static MEMBERS: PyOnceLock<Vec<Py<PyAny>>> = PyOnceLock::new();
        let get_member = |termination: &Self| {
            get_termination_class(py)?.call1((termination.name(),)).map(Bound::unbind)
        };
        let members = MEMBERS.get_or_try_init(py, || Self::ALL.iter().map(get_member).collect())?;
        Ok(members[self as usize].bind(py).clone())
    }
}

impl FromPyObject<'_, '_> for Termination {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let name: PyBackedStr = object.extract()?;
        Self::from_name(&name)
            .ok_or_else(|| value_error(format!("{} is not a Termination", quote(&name))))
    }
}

/// The default reason of a termination, and whether it is a forfeit.
#[pyfunction]
fn describe_termination(termination: Termination) -> (&'static str, bool) {
    (termination.reason(), termination.is_forfeit())
}

/// How a game ended: the winner, the cause, and the referee's scores.
#[pyclass(module = "tulips", frozen, eq, hash, str = "{0}")]
#[derive(PartialEq, Hash)]
pub struct Outcome(record::Outcome);

#[pymethods]
impl Outcome {
    #[new]
    #[pyo3(signature = (winner, reason, scores, termination=None))]
    fn new(
        winner: Option<&str>,
        reason: &str,
        scores: [i32; 2],
        termination: Option<Termination>,
    ) -> PyResult<Self> {
        Ok(Self(record::Outcome {
            winner: winner.map(parse_side).transpose()?,
            termination: termination.unwrap_or_else(|| Termination::from_reason(reason)),
            reason: check_text_size("a reason", reason)?.to_owned().into(),
            scores,
        }))
    }

    /// The side that won, "tulips" or "daisies"; `None` in a draw or an unfinished game.
    #[getter]
    fn winner(&self) -> Option<&'static str> {
        self.0.winner.map(Side::name)
    }

    /// Why the game ended.
    #[getter]
    fn termination(&self) -> Termination {
        self.0.termination
    }

    /// The official verdict, such as "last turn" or "timeout", or the text given to `forfeit`.
    #[getter]
    fn reason(&self) -> &str {
        &self.0.reason
    }

    /// The referee's scores, tulips' first: gold, or -1 after a forfeit or an adjudicated loss.
    #[getter]
    fn scores(&self) -> (i32, i32) {
        self.0.scores.into()
    }

    fn __getnewargs__(&self) -> (Option<&'static str>, &str, (i32, i32), &'static str) {
        (self.winner(), self.reason(), self.scores(), self.0.termination.name())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Outcome{}", self.__getnewargs__().into_pyobject(py)?.repr()?))
    }
}

/// A game of Tulips and Daisies. A move is a `(row, col)`.
///
/// Args:
///     seed: Any 64-bit integer, for its official field. Without it or `rows`, it is random.
///     rows: A field of your own, in the letters of `Game.rows`.
///     gold: Tulips' gold, then daisies'.
///     side: The side to move.
///     turns_left: The mover's own turns, this one included.
///     costs: For soil, grass, rocks and a flower.
#[pyclass(module = "tulips", eq)]
#[derive(Clone)]
pub struct Game {
    pub record: record::Game,
    pub seed: Option<i64>,
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.record == other.record
    }
}

impl From<Position> for Game {
    fn from(position: Position) -> Self {
        Self { record: record::Game::new(position), seed: None }
    }
}

const MAX_PLIES: usize = 2 * TURNS as usize;

/// The seed, the moves, and any forfeit as the arguments `side` and `reason` of `Game.forfeit`.
type PickleState<'py, Moves = Vec<u8>> =
    (Option<i64>, Moves, Option<(String, Bound<'py, PyString>)>);

fn resolve_costs(costs: Option<[Integer; 4]>) -> [i64; 4] {
    costs.map_or(Costs::STANDARD.0.map(i64::from), |costs| costs.map(|cost| cost.0))
}

fn extract_rows(rows: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    if let Ok(text) = rows.cast::<PyString>() {
        return Ok(check_text_size("a field", text.to_str()?)?
            .split_whitespace()
            .map(String::from)
            .collect());
    }
    let AtMost::<PyBackedStr, CELLS>(rows) = rows.extract()?;
    rows.iter().map(|row| Ok(check_text_size("a row", row)?.into())).collect()
}

/// Accepts a string or bytes. Bytes are UTF-16 if they have its byte-order mark, and otherwise UTF-8.
fn decode_pasted_text(data: &Bound<'_, PyAny>) -> PyResult<String> {
    if data.len()? > MAX_PASTE_BYTES {
        return Err(value_error(format!(
            "too large: pasted input is at most {} MB",
            MAX_PASTE_BYTES >> 20
        )));
    }
    let Ok(bytes) = data.cast::<PyBytes>() else {
        return Ok(data.cast::<PyString>()?.to_string_lossy().into());
    };
    let mut text = Vec::new();
    DecodeReaderBytes::new(bytes.as_bytes()).read_to_end(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into())
}

impl Game {
    fn position(&self) -> &Position {
        self.record.position()
    }

    /// A copy of the position, or a `ValueError` if the game is over.
    pub fn to_move(&self) -> PyResult<Position> {
        match self.record.outcome() {
            Some(outcome) => Err(value_error(format!("the game is over: {outcome}"))),
            None => Ok(self.position().clone()),
        }
    }

    pub fn legal_cell(&self, py: Python<'_>, r#move: Move) -> PyResult<Cell> {
        self.record.check(r#move.0, r#move.1).map_err(|error| r#move.to_error(py, &error))
    }
}

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (seed=None, *, rows=None, gold=None, side="tulips", turns_left=None, costs=None))]
    fn new(
        seed: Option<Seed>,
        rows: Option<&Bound<'_, PyAny>>,
        gold: Option<[Integer; 2]>,
        side: &str,
        turns_left: Option<Integer>,
        costs: Option<[Integer; 4]>,
    ) -> PyResult<Self> {
        let side = parse_side(side)?;
        let (seed, rows) = match (seed, rows) {
            (Some(_), Some(_)) => return Err(value_error("give a seed or rows, not both")),
            (None, Some(rows)) => (None, extract_rows(rows)?),
            (seed, None) => {
                let seed =
                    seed.map_or_else(|| RandomState::new().hash_one(0) >> 33, |seed| seed.0) as i64;
                if gold.is_none() && turns_left.is_none() && costs.is_none() && side == Side::Tulips
                {
                    return Ok(Self { seed: Some(seed), ..generate_field(seed).into() });
                }
                (Some(seed), text::rows(&generate_field(seed)))
            }
        };
        let gold = gold.map_or([STARTING_GOLD as i64; 2], |gold| gold.map(|gold| gold.0));
        let setup = Setup {
            rows,
            gold,
            side,
            turns_left: turns_left.map_or(TURNS, |turns| turns.0),
            costs: resolve_costs(costs),
        };
        Ok(Self { seed, ..setup.position().map_err(value_error)?.into() })
    }

    /// Parses the one-line form that `Game.notation` gives.
    #[classmethod]
    fn from_notation(_class: &Bound<'_, PyType>, text: &str) -> PyResult<Self> {
        Ok(text::parse_notation(text).map_err(value_error)?.into())
    }

    /// The last turn of input that a referee sent, in pasted text or in the bytes of a file.
    /// `side` is required if the text lacks the header lines of the first turn.
    #[classmethod]
    #[pyo3(signature = (text, side=None, *, costs=None))]
    fn from_input(
        _class: &Bound<'_, PyType>,
        text: &Bound<'_, PyAny>,
        side: Option<&str>,
        costs: Option<[Integer; 4]>,
    ) -> PyResult<Self> {
        let side = side.map(parse_side).transpose()?;
        let position =
            text::parse_referee_input(&decode_pasted_text(text)?, side, resolve_costs(costs));
        Ok(position.map_err(value_error)?.into())
    }

    /// The referee's input for the mover, with the header lines unless `opening` is false.
    #[pyo3(signature = (*, opening=true))]
    fn to_input(&self, opening: bool) -> String {
        text::referee_input(self.position(), opening)
    }

    /// The position on one line.
    #[getter]
    fn notation(&self) -> String {
        text::notation(self.position())
    }

    /// The seed of the field, if it came from one.
    #[getter]
    fn seed(&self) -> Option<i64> {
        self.seed
    }

    /// The field from the top: S is soil, G grass, R rocks, T a tulip and D a daisy.
    #[getter]
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, text::rows(self.position()))
    }

    /// The number of columns.
    #[getter]
    fn width(&self) -> usize {
        self.position().width()
    }

    /// The number of rows.
    #[getter]
    fn height(&self) -> usize {
        self.position().height()
    }

    /// Tulips' gold, then daisies'.
    #[getter]
    fn gold(&self) -> (i32, i32) {
        Side::BOTH.map(|side| self.position().gold(side)).into()
    }

    /// What it costs to plant on soil, grass, rocks and a flower.
    #[getter]
    fn costs(&self) -> (i32, i32, i32, i32) {
        self.position().costs().0.into()
    }

    /// The side to move: "tulips" or "daisies".
    #[getter]
    fn side<'py>(&self, py: Python<'py>) -> &'py Bound<'py, PyString> {
        match self.position().side() {
            Side::Tulips => pyo3::intern!(py, "tulips"),
            Side::Daisies => pyo3::intern!(py, "daisies"),
        }
    }

    /// The mover's own turns, this one included.
    #[getter]
    fn turns_left(&self) -> usize {
        self.position().turns_left()
    }

    /// A 64-bit hash of the position, the same on every machine.
    #[getter]
    fn key(&self) -> u64 {
        self.position().key()
    }

    /// The moves played since this game was created.
    #[getter]
    fn history<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        to_move_tuples(py, self.record.history())
    }

    /// How the game ended; `None` while it continues.
    #[getter]
    fn outcome(&self) -> Option<Outcome> {
        self.record.outcome().map(Outcome)
    }

    /// Each `(row, col)` that the mover can afford; none once the game is over.
    fn legal_moves(&self) -> LegalMoves {
        LegalMoves(self.record.legal_moves())
    }

    /// Plants at `(row, col)`. An illegal move raises `IllegalMoveError` and changes nothing.
    #[pyo3(signature = (r#move, /))]
    fn play(slf: &Bound<'_, Self>, r#move: Move) -> PyResult<Py<Planting>> {
        let effect = slf.try_borrow_mut()?.record.play(r#move.0, r#move.1);
        Planting::from_effect(slf.py(), effect.map_err(|error| r#move.to_error(slf.py(), &error))?)
    }

    /// What `play` would return, without playing.
    #[pyo3(signature = (r#move, /))]
    fn preview(&self, py: Python<'_>, r#move: Move) -> PyResult<Py<Planting>> {
        Planting::from_effect(py, self.position().effect(self.legal_cell(py, r#move)?))
    }

    /// The tiles that a move would harvest, its own included.
    #[pyo3(signature = (r#move, /))]
    fn harvest<'py>(&self, py: Python<'py>, r#move: Move) -> PyResult<Bound<'py, PyTuple>> {
        to_move_tuples(py, self.record.harvest(self.legal_cell(py, r#move)?))
    }

    /// Ends the game against `side`, by default the mover. `reason` is a `Termination`, or any text.
    #[pyo3(signature = (reason, side=None))]
    fn forfeit(&mut self, reason: &Bound<'_, PyString>, side: Option<&str>) -> PyResult<()> {
        let py = reason.py();
        let side = side.map_or(Ok(self.position().side()), parse_side)?;
        let forfeit = match reason.is_instance(get_termination_class(py)?)? {
            true => Forfeit::new(side, reason.extract()?),
            false => {
                Forfeit::with_reason(side, check_text_size("a reason", reason.to_str()?)?.into())
            }
        };
        self.record.forfeit(forfeit).map_err(|error| create_move_error(py, "forfeit", &error))
    }

    /// Undoes the last move and returns it, or undoes a forfeit and returns `None`.
    fn undo<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let undone =
            self.record.undo().ok_or_else(|| PyIndexError::new_err("there is no move to undo"))?;
        Ok(undone.map(|cell| to_move_tuple(py, cell)))
    }

    /// An independent game with the same history.
    fn copy(&self) -> Self {
        self.clone()
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (String,), PickleState<'py>)> {
        let forfeit = match self.record.get_forfeit() {
            Some(Forfeit { side, termination, reason }) if reason == termination.reason() => {
                Some((side.name().into(), termination.into_pyobject(py)?.cast_into()?))
            }
            Some(Forfeit { side, reason, .. }) => {
                Some((side.name().into(), PyString::new(py, reason)))
            }
            None => None,
        };
        let state = (self.seed, self.record.history().map(|cell| cell.0).collect(), forfeit);
        Ok((
            py.get_type::<Self>().getattr("from_notation")?,
            (text::notation(self.record.rewind(0).position()),),
            state,
        ))
    }

    fn __setstate__(&mut self, state: PickleState<'_, AtMost<u8, MAX_PLIES>>) -> PyResult<()> {
        let (seed, AtMost(cells), forfeit) = state;
        self.seed = seed;
        for cell in cells.into_iter().map(Cell) {
            self.record.play(cell.row() as i64, cell.col() as i64).map_err(value_error)?;
        }
        forfeit.map_or(Ok(()), |(side, reason)| self.forfeit(&reason, Some(&side)))
    }

    fn __repr__(&self) -> String {
        format!("Game.from_notation('{}')", self.notation())
    }

    fn __str__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("tulips._rendering")?.call_method1("format_game", (self.clone(),))
    }

    fn _repr_svg_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("tulips._rendering")?.call_method1("render_game_svg", (self.clone(),))
    }
}

/// A copy of `game` with only its first `ply_count` moves, and without any forfeit.
#[pyfunction]
fn rewind_game(game: &Game, ply_count: usize) -> Game {
    Game { record: game.record.rewind(ply_count), seed: game.seed }
}

/// The game after `moves` from the position `notation`. A `None` is skipped.
#[pyfunction]
fn play_moves(notation: &str, moves: &Bound<'_, PyAny>) -> PyResult<Game> {
    let mut game = Game::from(text::parse_notation(notation).map_err(value_error)?);
    for item in moves.try_iter()? {
        if let Some(r#move @ Move(row, col)) = item?.extract()? {
            game.record.play(row, col).map_err(|error| r#move.to_error(moves.py(), &error))?;
        }
    }
    Ok(game)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(describe_termination, module)?)?;
    module.add_function(wrap_pyfunction!(rewind_game, module)?)?;
    module.add_function(wrap_pyfunction!(play_moves, module)?)?;
    module.add_class::<Game>()?;
    module.add_class::<Outcome>()
}
