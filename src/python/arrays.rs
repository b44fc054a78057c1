//! NumPy arrays as the core's slices, and back.

use numpy::ndarray::{Array, Dimension, IntoDimension};
use numpy::{
    Element, IntoPyArray, PyArray, PyArray1, PyArrayMethods, PyReadwriteArray2, PyReadwriteArray3,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::board::Board;
use super::errors::HiveError;
use crate::encoding::{ACTIONS, Action, COLUMNS, Observation};
use crate::game::Game;
use crate::memory;
use crate::piece::Piece;

pub fn check_shape(name: &str, actual: &[usize], wanted: &[usize]) -> PyResult<()> {
    if actual == wanted {
        return Ok(());
    }
    let (wanted, actual) = (as_tuple(wanted), as_tuple(actual));
    Err(HiveError::new_err(format!("{name} must have the shape {wanted}, not {actual}")))
}

pub fn as_tuple(shape: &[usize]) -> String {
    match shape {
        [length] => format!("({length},)"),
        _ => format!("{shape:?}").replace('[', "(").replace(']', ")"),
    }
}

pub fn observations<'a>(
    array: &'a mut PyReadwriteArray3<'_, i8>,
    rows: usize,
) -> PyResult<&'a mut [Observation]> {
    check_shape("observations", array.shape(), &[rows, Piece::COUNT, COLUMNS])?;
    Ok(bytemuck::cast_slice_mut(array.as_slice_mut()?))
}

/// Masks are written as bytes, because a new array may hold bytes that are no `bool`.
pub fn masks<'a>(
    array: &'a mut PyReadwriteArray2<'_, u8>,
    rows: usize,
) -> PyResult<&'a mut [[u8; ACTIONS]]> {
    check_shape("masks", array.shape(), &[rows, ACTIONS])?;
    Ok(array.as_slice_mut()?.as_chunks_mut().0)
}

/// The memory for an array's object and shape, besides its data.
const ARRAY_BYTES: usize = 256;

/// A new array of zeros, which `fill` then writes to. The `numpy` crate panics when memory is
/// refused, so this and the other constructors here claim it first.
pub fn filled<'py, T: Element, D: IntoDimension>(
    py: Python<'py>,
    shape: D,
    fill: impl FnOnce(&mut [T]) -> PyResult<()>,
) -> PyResult<Bound<'py, PyArray<T, D::Dim>>> {
    let shape = shape.into_dimension();
    let items = shape.size_checked().unwrap_or(usize::MAX);
    memory::claim(items.saturating_mul(size_of::<T>()).saturating_add(ARRAY_BYTES))?;
    let array = PyArray::zeros(py, shape, false);
    fill(array.readwrite().as_slice_mut()?)?;
    Ok(array)
}

pub fn copied<'py, T: Element>(py: Python<'py>, items: &[T]) -> PyResult<Bound<'py, PyArray1<T>>> {
    memory::claim(size_of_val(items) + ARRAY_BYTES)?;
    Ok(PyArray1::from_slice(py, items))
}

/// An array that takes over a vector's memory.
pub fn owning<T: Element, D: IntoDimension>(
    py: Python<'_>,
    shape: D,
    items: Vec<T>,
) -> PyResult<Bound<'_, PyArray<T, D::Dim>>> {
    memory::claim(ARRAY_BYTES)?;
    Ok(Array::from_shape_vec(shape.into_dimension(), items).expect("it fits").into_pyarray(py))
}

pub type Sparse<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i16>>);

/// The arrays of a `SparseActions`. `fill` gets the offset at which each row ends, and the actions.
pub fn sparse<'py>(
    py: Python<'py>,
    rows: usize,
    actions: usize,
    fill: impl FnOnce(&mut [i64], &mut [Action]) -> crate::error::Result<()> + Send,
) -> PyResult<Sparse<'py>> {
    let mut offsets = None;
    let actions = filled(py, actions, |actions: &mut [i16]| {
        let fill_both = |offsets: &mut [i64]| {
            Ok(py.detach(|| fill(&mut offsets[1..], bytemuck::cast_slice_mut(actions)))?)
        };
        offsets = Some(filled(py, rows + 1, fill_both)?);
        Ok(())
    })?;
    Ok((offsets.expect("they were filled"), actions))
}

/// A copy of the game of each board in a list.
pub fn games(boards: &Bound<'_, PyList>) -> PyResult<Vec<Game>> {
    /// The most that `Game::try_clone` allocates with calls that would abort on failure.
    const SMALL_PARTS: usize = 40 << 10;
    let mut games = Vec::new();
    memory::reserve(&mut games, boards.len())?;
    for board in boards {
        memory::claim(SMALL_PARTS)?;
        games.push(board.cast::<Board>()?.get().snapshot()?);
    }
    Ok(games)
}
