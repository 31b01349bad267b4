//! Conversions of moves: `(row, col)` pairs, `LegalMoves` and `Planting`.

use super::{Integer, value_error};
use crate::game::legal_moves;
use crate::game::position::Effect;
use crate::game::record::MoveError;
use crate::game::termination::Termination;
use crate::game::tile::{CELLS, Cell, GRID, PAYOUT};
use numpy::ToPyArray;
use numpy::ndarray::ArrayView2;
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyIterator, PySlice, PyTuple, PyType};
use std::sync::Mutex;

pyo3::create_exception!(
    tulips,
    IllegalMoveError,
    PyValueError,
    "An illegal move. `verdict` is the referee's verdict, and `termination` its `Termination`."
);

pub fn create_move_error(py: Python<'_>, action: &str, cause: &MoveError) -> PyErr {
    let error = IllegalMoveError::new_err(format!("cannot {action}: {cause}"));
    let (value, termination) = (error.value(py), cause.termination());
    let verdict = termination.map_or("game over", Termination::reason);
    let result =
        value.setattr("verdict", verdict).and_then(|()| value.setattr("termination", termination));
    result.err().unwrap_or(error)
}

/// Converts a Python index, which may be negative, to an index below `length`.
#[inline]
pub fn resolve_index(index: &Bound<'_, PyAny>, length: usize) -> PyResult<usize> {
    let (Integer(index), length) = (index.extract()?, length as i64);
    match index {
        _ if !(-length..length).contains(&index) => {
            Err(PyIndexError::new_err("index out of range"))
        }
        ..0 => Ok((index + length) as usize),
        _ => Ok(index as usize),
    }
}

/// A row and a column that have not been checked against a field.
#[derive(Clone, Copy)]
pub struct Move(pub i64, pub i64);

impl Move {
    pub fn to_error(self, py: Python<'_>, cause: &MoveError) -> PyErr {
        create_move_error(py, &format!("play ({}, {})", self.0, self.1), cause)
    }
}

impl FromPyObject<'_, '_> for Move {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let pair = match object.is_exact_instance_of::<PyTuple>() {
            true => object.extract::<(Integer, Integer)>().map(<[Integer; 2]>::from),
            false => object.extract::<[Integer; 2]>(),
        };
        pair.map(|[row, col]| Self(row.0, col.0))
            .map_err(|_| PyTypeError::new_err("a move is a pair of integers, (row, col)"))
    }
}

/// The tuples are cached, because allocating one costs as much as the move itself.
#[inline]
pub fn to_move_tuple(py: Python<'_>, cell: Cell) -> Bound<'_, PyTuple> {
    static TUPLES: PyOnceLock<Vec<Py<PyTuple>>> = PyOnceLock::new();
    let tuple = |cell: usize| {
        PyTuple::new(py, [cell / GRID, cell % GRID]).expect("memory for a tuple").unbind()
    };
    TUPLES.get_or_init(py, || (0..CELLS).map(tuple).collect())[cell.index()].bind(py).clone()
}

pub fn to_move_tuples(
    py: Python<'_>,
    cells: impl IntoIterator<Item = Cell>,
) -> PyResult<Bound<'_, PyTuple>> {
    PyTuple::new(py, cells.into_iter().map(|cell| to_move_tuple(py, cell)).collect::<Vec<_>>())
}

/// What a move costs, how many flowers it harvests, and the gold that they earn.
#[pyclass(module = "tulips", frozen, eq, hash, get_all)]
#[derive(PartialEq, Hash)]
pub struct Planting {
    /// The gold paid for the tile.
    cost: i32,
    /// The flowers harvested, the planted one included; 0 without a harvest.
    harvested: usize,
    /// The gold that the harvest earns, before the cost.
    earned: i32,
}

impl Planting {
    /// The instances for the standard costs are cached.
    #[inline]
    pub fn from_effect(py: Python<'_>, effect: Effect) -> PyResult<Py<Self>> {
        const CACHED_COSTS: usize = 11;
        static CACHE: PyOnceLock<Vec<Py<Planting>>> = PyOnceLock::new();
        let create = |cost: i32, harvested: usize| {
            Py::new(py, Self::new(cost, harvested, PAYOUT[harvested]))
        };
        if effect.cost as usize >= CACHED_COSTS {
            return create(effect.cost, effect.flowers);
        }
        let cache = CACHE.get_or_try_init(py, || {
            (0..CACHED_COSTS * PAYOUT.len())
                .map(|index| create((index % CACHED_COSTS) as i32, index / CACHED_COSTS))
                .collect()
        })?;
        Ok(cache[effect.flowers * CACHED_COSTS + effect.cost as usize].clone_ref(py))
    }
}

#[pymethods]
impl Planting {
    #[new]
    fn new(cost: i32, harvested: usize, earned: i32) -> Self {
        Self { cost, harvested, earned }
    }

    fn __getnewargs__(&self) -> (i32, usize, i32) {
        (self.cost, self.harvested, self.earned)
    }

    fn __repr__(&self) -> String {
        format!(
            "Planting(cost={}, harvested={}, earned={})",
            self.cost, self.harvested, self.earned
        )
    }
}

/// The tuple for the last set of legal moves. While a mover can afford every tile, the set is the
/// same in each turn, and building the tuple takes far longer than the move.
pub struct MoveTupleCache(Mutex<Option<(legal_moves::LegalMoves, Py<PyTuple>)>>);

impl MoveTupleCache {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// A tuple with the result of `convert` for each of `moves`.
    pub fn get_tuple<'py, T: IntoPyObject<'py>>(
        &self,
        py: Python<'py>,
        moves: &legal_moves::LegalMoves,
        convert: impl Fn(Cell) -> T,
    ) -> PyResult<Bound<'py, PyTuple>> {
        if let Ok(Some((key, tuple))) = self.0.try_lock().as_deref()
            && key == moves
        {
            return Ok(tuple.bind(py).clone());
        }
        let tuple = PyTuple::new(py, moves.iter().map(convert))?;
        if let Ok(mut entry) = self.0.try_lock() {
            *entry = Some((moves.clone(), tuple.clone().unbind()));
        }
        Ok(tuple)
    }
}

/// An immutable sequence of the moves that were legal when it was created, row by row.
#[pyclass(module = "tulips", frozen, sequence, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct LegalMoves(pub legal_moves::LegalMoves);

impl LegalMoves {
    fn to_tuple<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        static CACHE: MoveTupleCache = MoveTupleCache::new();
        CACHE.get_tuple(py, &self.0, |cell| to_move_tuple(py, cell))
    }

    fn find(&self, value: &Bound<'_, PyAny>) -> Option<usize> {
        value.extract().ok().and_then(|Move(row, col)| self.0.find(row, col))
    }
}

#[pymethods]
impl LegalMoves {
    fn __len__(&self) -> usize {
        self.0.count()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        if index.is_exact_instance_of::<PySlice>() {
            return self.to_tuple(index.py())?.as_any().get_item(index);
        }
        let cell = self.0.get(resolve_index(index, self.0.count())?);
        Ok(to_move_tuple(index.py(), cell).into_any())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.to_tuple(py)?.try_iter()
    }

    fn __contains__(&self, value: &Bound<'_, PyAny>) -> bool {
        self.find(value).is_some()
    }

    /// A new `int64` array with one `(row, col)` per row.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if copy == Some(false) {
            return Err(value_error("LegalMoves cannot be converted to an array without a copy"));
        }
        let pairs: Vec<_> =
            self.0.iter().map(|cell| [cell.row() as i64, cell.col() as i64]).collect();
        let array = ArrayView2::from(&pairs[..]).to_pyarray(py).into_any();
        dtype.map_or(Ok(array.clone()), |dtype| array.call_method1("astype", (dtype,)))
    }

    /// 1 if the move is legal, and otherwise 0.
    #[pyo3(signature = (value, /))]
    fn count(&self, value: &Bound<'_, PyAny>) -> usize {
        usize::from(self.__contains__(value))
    }

    /// The index of a move. A move that is not in the sequence raises `ValueError`.
    #[pyo3(signature = (value, start=0, stop=CELLS as isize, /))]
    fn index(&self, value: &Bound<'_, PyAny>, start: isize, stop: isize) -> PyResult<usize> {
        let range = PySlice::new(value.py(), start, stop, 1).indices(self.0.count() as isize)?;
        self.find(value)
            .filter(|&index| (range.start..range.stop).contains(&(index as isize)))
            .ok_or_else(|| value_error("the move is not among these legal moves"))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyTuple>,))> {
        Ok((py.get_type::<PyTuple>(), (self.to_tuple(py)?,)))
    }

    fn __repr__(&self) -> String {
        format!("<LegalMoves: {} moves>", self.__len__())
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Planting>()?;
    module.add_class::<LegalMoves>()?;
    pyo3::types::PySequence::register::<LegalMoves>(module.py())?;
    module.add("IllegalMoveError", module.py().get_type::<IllegalMoveError>())
}
