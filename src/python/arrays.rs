//! NumPy arrays as the core's slices, and back.

use numpy::{IntoPyArray, PyArray1, PyReadwriteArray2, PyReadwriteArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::errors::HiveError;
use crate::encoding::{ACTIONS, Action, COLUMNS, Observation};
use crate::piece::Piece;

pub fn check_shape(name: &str, actual: &[usize], wanted: &[usize]) -> PyResult<()> {
    if actual == wanted {
        return Ok(());
    }
    let (wanted, actual) = (as_tuple(wanted), as_tuple(actual));
    Err(HiveError::new_err(format!("{name} must have the shape {wanted}, not {actual}")))
}

fn as_tuple(shape: &[usize]) -> String {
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

pub type Sparse<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i16>>);

/// The offsets at which the lists begin and end, and the lists end to end.
pub fn sparse<'a, 'py>(
    py: Python<'py>,
    lists: impl Iterator<Item = &'a [Action]> + Clone,
) -> Sparse<'py> {
    let mut offsets = vec![0];
    let mut actions = Vec::with_capacity(lists.clone().map(<[Action]>::len).sum());
    for list in lists {
        actions.extend_from_slice(bytemuck::cast_slice(list));
        offsets.push(actions.len() as i64);
    }
    (offsets.into_pyarray(py), actions.into_pyarray(py))
}
