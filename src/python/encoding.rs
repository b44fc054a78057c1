//! The native half of `hive_core.encoding`. The Python half checks the types of arguments.

use std::ops::Range;

use numpy::ndarray::IxDyn;
use numpy::{
    PyArray1, PyArray2, PyArray3, PyArrayDyn, PyReadonlyArray1, PyReadonlyArrayDyn,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::arguments::Integer;
use super::arrays::{self, Sparse};
use super::board::Board;
use super::errors::HiveError;
use super::moves::GivenMove;
use crate::bitboard::BackendKind;
use crate::encoding::views::{self, EDGE_TYPES, Image, PLANES};
use crate::encoding::{
    self, ACTIONS, Action, COLUMNS, ListActions, MOST_ACTIONS, Observation, Observe,
    ObserveChildren,
};
use crate::game::{Game, Options};
use crate::hex::Symmetry;
use crate::memory;
use crate::piece::Piece;
use crate::position::Move;

const MAX_PLANE_SIZE: i64 = 255;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("NUM_ACTIONS", ACTIONS)?;
    module.add("OBSERVATION_SHAPE", (Piece::COUNT, COLUMNS))?;
    module.add_function(wrap_pyfunction!(encode_move, module)?)?;
    module.add_function(wrap_pyfunction!(decode_move, module)?)?;
    module.add_function(wrap_pyfunction!(observe, module)?)?;
    module.add_function(wrap_pyfunction!(observe_many, module)?)?;
    module.add_function(wrap_pyfunction!(legal_actions, module)?)?;
    module.add_function(wrap_pyfunction!(legal_actions_many, module)?)?;
    module.add_function(wrap_pyfunction!(action_mask, module)?)?;
    module.add_function(wrap_pyfunction!(action_mask_many, module)?)?;
    module.add_function(wrap_pyfunction!(children, module)?)?;
    module.add_function(wrap_pyfunction!(children_many, module)?)?;
    module.add_function(wrap_pyfunction!(action_images, module)?)?;
    module.add_function(wrap_pyfunction!(transform_sparse, module)?)?;
    module.add_function(wrap_pyfunction!(gather_sparse, module)?)?;
    module.add_function(wrap_pyfunction!(observed_stacks, module)?)?;
    module.add_function(wrap_pyfunction!(observed_board, module)?)?;
    module.add_function(wrap_pyfunction!(planes, module)?)?;
    module.add_function(wrap_pyfunction!(action_cells, module)?)?;
    module.add_function(wrap_pyfunction!(min_plane_size, module)?)?;
    module.add_function(wrap_pyfunction!(piece_graph, module)?)?;
    module.add_function(wrap_pyfunction!(transform_observation, module)?)
}

#[pyfunction]
fn encode_move(board: &Bound<'_, Board>, r#move: &Bound<'_, PyAny>) -> PyResult<Action> {
    let given = GivenMove::read(r#move)?;
    let game = board.get().game();
    Ok(encoding::encode(game.position(), given.checked(&game)?))
}

#[pyfunction]
fn decode_move(board: &Bound<'_, Board>, action: Integer) -> PyResult<Move> {
    let action = action.within("action", i64::MIN..=i64::MAX)?;
    Ok(encoding::checked(&board.get().game(), action)?)
}

fn observation_of(board: &Bound<'_, Board>) -> Observation {
    board.get().game().position().run(Observe)
}

fn push_actions(game: &Game, actions: &mut Vec<Action>) -> PyResult<()> {
    if game.outcome().is_none() {
        memory::reserve(actions, MOST_ACTIONS)?;
        game.position().run(ListActions(actions));
    }
    Ok(())
}

/// The actions of one game. The list starts at the usual size, which is the quickest to allocate.
fn actions_of(game: &Game) -> Vec<Action> {
    let mut actions = Vec::with_capacity(256);
    if game.outcome().is_none() {
        game.position().run(ListActions(&mut actions));
    }
    actions
}

#[pyfunction]
fn observe<'py>(board: &Bound<'py, Board>) -> PyResult<Bound<'py, PyArray2<i8>>> {
    let table = observation_of(board);
    arrays::filled(board.py(), (Piece::COUNT, COLUMNS), |numbers| {
        numbers.copy_from_slice(table.as_flattened());
        Ok(())
    })
}

#[pyfunction]
fn observe_many<'py>(boards: &Bound<'py, PyList>) -> PyResult<Bound<'py, PyArray3<i8>>> {
    arrays::filled(boards.py(), (boards.len(), Piece::COUNT, COLUMNS), |numbers| {
        for (table, board) in bytemuck::cast_slice_mut(numbers).iter_mut().zip(boards) {
            *table = observation_of(board.cast()?);
        }
        Ok(())
    })
}

#[pyfunction]
fn legal_actions<'py>(board: &Bound<'py, Board>) -> PyResult<Bound<'py, PyArray1<i16>>> {
    let actions = actions_of(&board.get().game());
    arrays::copied(board.py(), bytemuck::cast_slice(&actions))
}

#[pyfunction]
fn legal_actions_many<'py>(boards: &Bound<'py, PyList>) -> PyResult<Sparse<'py>> {
    let mut actions = Vec::new();
    let offsets = arrays::filled(boards.py(), boards.len() + 1, |offsets| {
        for (end, board) in offsets[1..].iter_mut().zip(boards) {
            push_actions(&board.cast::<Board>()?.get().game(), &mut actions)?;
            *end = actions.len() as i64;
        }
        Ok(())
    })?;
    Ok((offsets, arrays::copied(boards.py(), bytemuck::cast_slice(&actions))?))
}

fn mark_legal(board: &Bound<'_, Board>, mask: &mut [bool]) {
    for action in actions_of(&board.get().game()) {
        mask[usize::from(action)] = true;
    }
}

#[pyfunction]
fn action_mask<'py>(board: &Bound<'py, Board>) -> PyResult<Bound<'py, PyArray1<bool>>> {
    let mut mask = [false; ACTIONS];
    mark_legal(board, &mut mask);
    arrays::copied(board.py(), &mask)
}

#[pyfunction]
fn action_mask_many<'py>(boards: &Bound<'py, PyList>) -> PyResult<Bound<'py, PyArray2<bool>>> {
    arrays::filled(boards.py(), (boards.len(), ACTIONS), |masks| {
        for (mask, board) in masks.chunks_mut(ACTIONS).zip(boards) {
            mark_legal(board.cast()?, mask);
        }
        Ok(())
    })
}

type Children<'py> = (Bound<'py, PyArray1<i16>>, Bound<'py, PyArray3<i8>>);

#[pyfunction]
fn children<'py>(board: &Bound<'py, Board>) -> PyResult<Children<'py>> {
    let (py, game) = (board.py(), board.get().game());
    let (position, actions) = (game.position().clone(), actions_of(&game));
    drop(game);
    let observations = arrays::filled(py, (actions.len(), Piece::COUNT, COLUMNS), |numbers| {
        if !actions.is_empty() {
            position.run(ObserveChildren(bytemuck::cast_slice_mut(numbers)));
        }
        Ok(())
    })?;
    Ok((arrays::copied(py, bytemuck::cast_slice(&actions))?, observations))
}

#[pyfunction]
fn children_many<'py>(
    boards: &Bound<'py, PyList>,
) -> PyResult<(Sparse<'py>, Bound<'py, PyArray3<i8>>)> {
    let (py, mut actions, mut parents) = (boards.py(), Vec::new(), Vec::new());
    memory::reserve(&mut parents, boards.len())?;
    let offsets = arrays::filled(py, boards.len() + 1, |offsets| {
        for (end, board) in offsets[1..].iter_mut().zip(boards) {
            let board = board.cast::<Board>()?;
            let (game, start) = (board.get().game(), actions.len());
            push_actions(&game, &mut actions)?;
            *end = actions.len() as i64;
            if actions.len() > start {
                parents.push((game.position().clone(), start..actions.len()));
            }
        }
        Ok(())
    })?;
    let observations = arrays::filled(py, (actions.len(), Piece::COUNT, COLUMNS), |numbers| {
        let tables: &mut [Observation] = bytemuck::cast_slice_mut(numbers);
        for (position, span) in parents {
            position.run(ObserveChildren(&mut tables[span]));
        }
        Ok(())
    })?;
    Ok(((offsets, arrays::copied(py, bytemuck::cast_slice(&actions))?), observations))
}

/// Where a row lies in sparse arrays of `length` entries.
fn span(offsets: &[i64], row: usize, length: usize) -> PyResult<Range<usize>> {
    match offsets.get(row..) {
        Some(&[start, end, ..]) if 0 <= start && start <= end && end as u64 <= length as u64 => {
            Ok(start as usize..end as usize)
        }
        _ => Err(HiveError::new_err(format!("row {row} has no offsets within {length} actions"))),
    }
}

#[pyfunction]
fn action_images(py: Python<'_>) -> PyResult<Bound<'_, PyArray1<i16>>> {
    arrays::copied(py, bytemuck::cast_slice(encoding::action_images().as_flattened()))
}

/// Sparse actions, with each row under its own symmetry.
#[pyfunction]
fn transform_sparse<'py>(
    offsets: PyReadonlyArray1<'py, i64>,
    actions: PyReadonlyArray1<'py, i16>,
    symmetries: PyReadonlyArray1<'py, i64>,
) -> PyResult<Bound<'py, PyArray1<i16>>> {
    let (py, offsets, actions) = (actions.py(), offsets.as_slice()?, actions.as_slice()?);
    arrays::filled(py, actions.len(), |turned| {
        for (row, &symmetry) in symmetries.as_slice()?.iter().enumerate() {
            let symmetry = Integer::new(symmetry).count("symmetry", 0..=Symmetry::COUNT - 1)?;
            let images = &encoding::action_images()[symmetry];
            let span = span(offsets, row, actions.len())?;
            for (image, &action) in turned[span.clone()].iter_mut().zip(&actions[span]) {
                *image = *images.get(action as usize).ok_or_else(|| {
                    let last = encoding::PASS;
                    HiveError::new_err(format!("actions must be from 0 to {last}, not {action}"))
                })? as i16;
            }
        }
        Ok(())
    })
}

/// The chosen rows of sparse actions, and of the policies that go with them.
#[pyfunction]
fn gather_sparse<'py>(
    offsets: PyReadonlyArray1<'py, i64>,
    actions: PyReadonlyArray1<'py, i16>,
    policies: PyReadonlyArray1<'py, f32>,
    rows: PyReadonlyArray1<'py, i64>,
) -> PyResult<(Sparse<'py>, Bound<'py, PyArray1<f32>>)> {
    arrays::check_shape("policies", policies.shape(), actions.shape())?;
    let (py, offsets, rows) = (rows.py(), offsets.as_slice()?, rows.as_slice()?);
    let (actions, policies) = (actions.as_slice()?, policies.as_slice()?);
    let (mut spans, mut total) = (Vec::new(), 0);
    memory::reserve(&mut spans, rows.len())?;
    let ends = arrays::filled(py, rows.len() + 1, |ends| {
        for (end, &row) in ends[1..].iter_mut().zip(rows) {
            let span = span(offsets, row as usize, actions.len())?;
            total += span.len();
            *end = total as i64;
            spans.push(span);
        }
        Ok(())
    })?;
    Ok(((ends, joined(py, actions, &spans, total)?), joined(py, policies, &spans, total)?))
}

fn joined<'py, T: numpy::Element + Copy>(
    py: Python<'py>,
    items: &[T],
    spans: &[Range<usize>],
    total: usize,
) -> PyResult<Bound<'py, PyArray1<T>>> {
    arrays::filled(py, total, |joined| {
        let mut start = 0;
        for span in spans {
            joined[start..][..span.len()].copy_from_slice(&items[span.clone()]);
            start += span.len();
        }
        Ok(())
    })
}

/// A board's observation, or a contiguous array of observations with any leading axes.
#[expect(clippy::large_enum_variant, reason = "one board must not allocate")]
enum Tables<'py> {
    One(Observation),
    Many(PyReadonlyArrayDyn<'py, i8>),
}

impl<'py> FromPyObject<'_, 'py> for Tables<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(board) = value.cast::<Board>() {
            return Ok(Self::One(observation_of(&board)));
        }
        let array: PyReadonlyArrayDyn<i8> = value.extract()?;
        let last_axes = &array.shape()[array.ndim().saturating_sub(2)..];
        arrays::check_shape("an observation", last_axes, &[Piece::COUNT, COLUMNS])?;
        Ok(Self::Many(array))
    }
}

impl Tables<'_> {
    /// Copies of the observations, so that another thread can't change one after it is checked.
    fn each(&self) -> PyResult<impl ExactSizeIterator<Item = Observation>> {
        let tables = match self {
            Self::One(table) => std::slice::from_ref(table),
            Self::Many(array) => bytemuck::cast_slice(array.as_slice()?),
        };
        Ok(tables.iter().copied())
    }

    fn first(&self) -> PyResult<Observation> {
        self.each()?.next().ok_or_else(|| HiveError::new_err("there is no observation"))
    }

    /// The shape of a result that has these axes for each observation.
    fn shape(&self, axes: &[usize]) -> IxDyn {
        match self {
            Self::One(_) => IxDyn(axes),
            Self::Many(array) => IxDyn(&[&array.shape()[..array.ndim() - 2], axes].concat()),
        }
    }
}

#[pyfunction]
fn observed_stacks<'py>(py: Python<'py>, table: Tables<'py>) -> PyResult<Bound<'py, PyDict>> {
    (&views::layout(&table.first()?)).into_pyobject(py)
}

#[pyfunction]
fn observed_board(
    table: Tables<'_>,
    ply: Option<Integer>,
    tournament: bool,
    repetition: bool,
) -> PyResult<Board> {
    let ply = ply.map(|ply| ply.within("ply", 0..=i64::MAX)).transpose()?;
    Ok(views::to_game(&table.first()?, ply, Options { tournament, repetition })?.into())
}

fn plane_size(size: Integer) -> PyResult<usize> {
    match size.within("size", 3..=MAX_PLANE_SIZE)? as usize {
        size if size % 2 == 1 => Ok(size),
        size => Err(HiveError::new_err(format!("size must be odd, not {size}"))),
    }
}

fn fitting_image(index: usize, table: &Observation, size: usize) -> PyResult<Image<'_>> {
    let image = Image::of(table);
    match image.least_size() {
        least if least <= size => Ok(image),
        least => Err(HiveError::new_err(format!(
            "position {index} needs planes of size {least}, not {size}: 31 holds any hive"
        ))),
    }
}

#[pyfunction]
fn planes<'py>(
    py: Python<'py>,
    tables: Tables<'py>,
    size: Integer,
) -> PyResult<Bound<'py, PyArrayDyn<i8>>> {
    let size = plane_size(size)?;
    arrays::filled(py, tables.shape(&[PLANES, size, size]), |numbers| {
        let images = numbers.chunks_mut(PLANES * size * size);
        for (index, (table, planes)) in tables.each()?.zip(images).enumerate() {
            fitting_image(index, &table, size)?.write_planes(size, planes);
        }
        Ok(())
    })
}

#[pyfunction]
fn action_cells<'py>(
    py: Python<'py>,
    tables: Tables<'py>,
    size: Integer,
) -> PyResult<Bound<'py, PyArrayDyn<i64>>> {
    let (size, mut entries) = (plane_size(size)?, Vec::new());
    memory::reserve(&mut entries, tables.each()?.len().saturating_mul(ACTIONS))?;
    for (index, table) in tables.each()?.enumerate() {
        let image = fitting_image(index, &table, size)?;
        BackendKind::active().enter(
            #[inline(always)]
            || image.push_action_cells(size, &mut entries),
        );
    }
    arrays::owning(py, tables.shape(&[ACTIONS]), entries)
}

#[pyfunction]
fn min_plane_size(tables: Tables<'_>) -> PyResult<usize> {
    Ok(tables.each()?.map(|table| Image::of(&table).least_size()).fold(3, usize::max))
}

#[pyfunction]
fn piece_graph<'py>(py: Python<'py>, tables: Tables<'py>) -> PyResult<Bound<'py, PyArrayDyn<i8>>> {
    arrays::filled(py, tables.shape(&[Piece::COUNT, EDGE_TYPES]), |numbers| {
        for (graph, table) in bytemuck::cast_slice_mut(numbers).iter_mut().zip(tables.each()?) {
            *graph = views::neighbors(&table);
        }
        Ok(())
    })
}

/// `symmetry` is one number, or an array with one for each observation.
#[pyfunction]
fn transform_observation<'py>(
    tables: Tables<'py>,
    symmetry: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyArrayDyn<i8>>> {
    let numbers = match symmetry.cast::<PyArray1<i64>>() {
        Ok(_) => {
            let numbers: PyReadonlyArray1<i64> = symmetry.extract()?;
            memory::collect(numbers.as_array().iter().map(|&number| Integer::new(number)))?
        }
        Err(_) => vec![symmetry.extract()?],
    };
    arrays::filled(symmetry.py(), tables.shape(&[Piece::COUNT, COLUMNS]), |images| {
        let inputs = tables.each()?.zip(numbers.iter().cycle());
        for (image, (table, number)) in bytemuck::cast_slice_mut(images).iter_mut().zip(inputs) {
            let number = number.count("symmetry", 0..=Symmetry::COUNT - 1)?;
            *image =
                views::transformed(table, Symmetry::all().nth(number).expect("it is in range"));
        }
        Ok(())
    })
}
