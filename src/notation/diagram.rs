//! The text diagram of a hive: east is to the right, and each row is shifted by half a cell.
//!
//! ```text
//!     .     .     .
//!  .    wQ    bB1*   .
//!     .     .     .
//!
//! * bB1 on bQ
//! ```
//!
//! A diagram typed by hand may have any width of cell. So the reader tries each width, and each
//! way to align a name in its cell, and accepts the diagram if all that fit give the same hive.

use std::collections::BTreeSet;

use super::{read_piece, unreadable};
use crate::error::{Error, Result};
use crate::hex::Hex;
use crate::piece::{Piece, PieceSet};
use crate::position::Layout;

const EMPTY_BOARD: &str = "(empty board)";
/// A printed cell holds a name, its stack mark and a margin.
const HALF_CELL: i32 = 3;

/// A dot marks each empty cell that touches the hive. A stack shows its top piece and a `*`, and a
/// line below the picture lists it.
pub fn write_diagram(layout: &Layout) -> String {
    draw_diagram(layout, |_, text| Ok::<_, ()>(text)).unwrap_or_default()
}

/// The same, where `style` may change or colour each cell's text, keeping its visible width.
pub fn draw_diagram<E>(
    layout: &Layout,
    mut style: impl FnMut(Hex, String) -> std::result::Result<String, E>,
) -> std::result::Result<String, E> {
    let least = layout.least();
    let occupied = layout.tops().into_iter().map(|piece| layout.cell(piece) - least);
    let cells: BTreeSet<(i32, i32)> = occupied
        .flat_map(|hex| hex.neighbors().into_iter().chain([hex]))
        .map(|hex| (hex.r, hex.q))
        .collect();
    let column = |&(r, q): &(i32, i32)| (2 * q + r) * HALF_CELL;
    let Some(margin) = cells.iter().map(column).min() else { return Ok(EMPTY_BOARD.into()) };
    let (mut picture, mut notes) = (String::new(), String::new());
    let (mut row, mut width) = (-1, 0);
    for cell @ &(r, q) in &cells {
        if r != row {
            picture.push('\n');
            (row, width) = (r, 0);
        }
        let hex = least + Hex::new(q, r);
        let stack = layout.stack_at(hex);
        let text = match stack[..] {
            [] => ".".into(),
            [piece] => piece.to_string(),
            [.., top] => {
                let names: Vec<_> = stack.iter().rev().map(Piece::to_string).collect();
                notes += &format!("\n* {}", names.join(" on "));
                format!("{top}*")
            }
        };
        let start = (column(cell) - margin) as usize + usize::from(stack.is_empty());
        picture += &" ".repeat(start - width);
        width = start + text.len();
        picture += &style(hex, text)?;
    }
    Ok(if notes.is_empty() { picture } else { format!("{picture}\n{notes}") })
}

/// Reads a diagram. Its first piece, in reading order, is put on (0, 0).
pub fn read_diagram(text: &str) -> Result<Layout> {
    let text = &super::as_it_looks(text);
    if text.trim().eq_ignore_ascii_case(EMPTY_BOARD) {
        return Ok(Layout::default());
    }
    let mut marks = read_marks(text)?;
    // `str.strip` removes the first line's indent, which misplaces that row. If it holds only dots,
    // try again without it.
    let first_row = marks.iter().take_while(|mark| mark.row == 0).count();
    let may_be_stripped = marks[0].column == 0 && marks[..first_row].iter().all(Mark::is_dot);
    let found = arrange(&marks);
    if found.is_err() && may_be_stripped {
        marks.drain(..first_row);
        return arrange(&marks).or(found);
    }
    found
}

/// A word of the picture: a stack, or a dot with no pieces.
struct Mark {
    row: i32,
    column: i32,
    width: i32,
    /// From the bottom up.
    stack: Vec<Piece>,
    is_starred: bool,
}

impl Mark {
    fn is_dot(&self) -> bool {
        self.stack.is_empty()
    }
}

/// The marks in reading order, with the stacks that the notes list. At least one holds a piece.
fn read_marks(text: &str) -> Result<Vec<Mark>> {
    // These limits leave ample room for the longest hive, drawn with all its dots.
    const MAX_MARKS: usize = 4096;
    const MAX_BYTES: usize = 1 << 20;
    let too_large = || Error::Notation("the diagram is far larger than any hive".into());
    if text.len() > MAX_BYTES {
        return Err(too_large());
    }
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let (notes, rows): (Vec<_>, Vec<_>) =
        lines.partition(|line| line.trim_start().starts_with('*'));
    let mut marks = Vec::new();
    for (row, line) in (0..).zip(rows) {
        for (column, word) in words(line) {
            let names = word.strip_suffix('*').unwrap_or(word);
            let stack = match word {
                "." | "·" => Vec::new(),
                _ => names.split('+').map(read_piece).collect::<Result<_>>()?,
            };
            let (width, is_starred) = (word.chars().count() as i32, names != word);
            marks.push(Mark { row, column, width, stack, is_starred });
        }
        if marks.len() > MAX_MARKS {
            return Err(too_large());
        }
    }
    for note in notes {
        apply_note(note, &mut marks)?;
    }
    let mut seen = Layout::default();
    for mark in &marks {
        if let ([top], true) = (&mark.stack[..], mark.is_starred) {
            return Err(Error::Notation(format!(
                "the diagram doesn't say what is under {top}: add a line such as '* {top} on wQ'"
            )));
        }
        mark.stack.iter().try_for_each(|&piece| seen.add(piece, Hex::ORIGIN))?;
    }
    if seen.placed().is_empty() {
        return Err(Error::Notation(format!(
            "the diagram has no pieces: the start of a game is '{EMPTY_BOARD}'"
        )));
    }
    Ok(marks)
}

/// Each word of a line, with the column in which it starts.
fn words(line: &str) -> Vec<(i32, &str)> {
    const TAB: i32 = 8;
    let (mut words, mut column) = (Vec::new(), 0);
    for part in line.split_inclusive(char::is_whitespace) {
        let word = part.trim_end();
        if !word.is_empty() {
            words.push((column, word));
        }
        column += word.chars().count() as i32;
        column += if part.ends_with('\t') { TAB - column % TAB } else { 1 };
    }
    words
}

/// A note is `* wB1 on bB1 on bQ`.
fn apply_note(note: &str, marks: &mut [Mark]) -> Result<()> {
    let words: Vec<_> = note.trim_start()[1..].split_whitespace().collect();
    let is_joined = words.iter().skip(1).step_by(2).all(|word| word.eq_ignore_ascii_case("on"));
    if words.len() < 3 || words.len() % 2 == 0 || !is_joined {
        return Err(unreadable(note.trim(), "a stack, such as '* wB1 on bQ'"));
    }
    let names = words.into_iter().rev().step_by(2);
    let stack: Vec<Piece> = names.map(read_piece).collect::<Result<_>>()?;
    let top = stack[stack.len() - 1];
    match marks.iter_mut().find(|mark| mark.stack.last() == Some(&top)) {
        Some(mark) if mark.stack.len() == 1 => mark.stack = stack,
        Some(_) => return Err(Error::Notation(format!("the diagram lists {top}'s stack twice"))),
        None => {
            return Err(Error::Notation(format!(
                "the diagram lists a stack under {top}, which tops no cell of the picture"
            )));
        }
    }
    Ok(())
}

/// Distances along a row are in eighths of a character, so that a cell may have an odd width.
const PARTS: i32 = 8;
const MAX_HALF_CELL: i32 = 24;

/// Where a mark's cell is taken to be: as printed, at the mark's left edge, centre or right edge.
const ALIGNMENTS: [fn(&Mark) -> i32; 4] = [
    |mark| PARTS * (mark.column - i32::from(mark.is_dot())),
    |mark| PARTS * mark.column,
    |mark| PARTS * mark.column + PARTS / 2 * mark.width,
    |mark| PARTS * (mark.column + mark.width),
];

/// The only hive that fits the marks' positions. Exact grids are tried before approximate ones.
fn arrange(marks: &[Mark]) -> Result<Layout> {
    check_rows_are_shifted(marks)?;
    let (mut in_parts, mut misfit) = (None, 0);
    for is_exact in [true, false] {
        let mut found: Option<Layout> = None;
        for half_cell in (PARTS..=PARTS * MAX_HALF_CELL).rev() {
            let tolerance = if is_exact { 0 } else { (half_cell - 1) / 2 };
            for place in ALIGNMENTS {
                let cells = match fit(marks, place, half_cell, tolerance) {
                    Ok(cells) => cells,
                    Err(index) => {
                        misfit = misfit.max(index);
                        continue;
                    }
                };
                if !dots_agree(marks, &cells) {
                    continue;
                }
                let layout = lay_out(marks, &cells)?;
                if layout.first_part() != layout.placed() {
                    in_parts.get_or_insert(layout);
                } else if let Some(other) = found.replace(layout).filter(|&other| other != layout) {
                    let moved = layout.tops().into_iter();
                    let moved: PieceSet =
                        moved.filter(|&piece| layout.cell(piece) != other.cell(piece)).collect();
                    return Err(ambiguous(format!("its spacing leaves two places for {moved}")));
                }
            }
        }
        if let Some(layout) = found {
            return Ok(layout);
        }
    }
    if let Some(layout) = in_parts {
        let (part, rest) = (layout.first_part(), layout.placed() - layout.first_part());
        return Err(Error::Invalid(format!(
            "the hive isn't connected, or the diagram's spacing is ambiguous: \
             as it is spaced, nothing joins {part} to {rest}"
        )));
    }
    let pieces = marks.iter().enumerate().filter(|(_, mark)| !mark.is_dot());
    let nearest = pieces.min_by_key(|(index, _)| index.abs_diff(misfit)).map(|(_, mark)| mark);
    let Mark { row, stack, .. } = nearest.expect("a mark holds a piece");
    let (row, top) = (row + 1, stack[stack.len() - 1]);
    Err(ambiguous(format!("its cells aren't evenly spaced near {top}, in row {row}")))
}

fn ambiguous(cause: String) -> Error {
    Error::Notation(format!(
        "the diagram is ambiguous: {cause}. Give each cell the same width, \
         and shift each row by half a cell"
    ))
}

/// A piece straight below another could be to its south-east or its south-west.
fn check_rows_are_shifted(marks: &[Mark]) -> Result<()> {
    let tops = || marks.iter().filter_map(|mark| Some((mark, mark.stack.last()?)));
    for (above, upper) in tops() {
        let is_below = |mark: &Mark| mark.row == above.row + 1 && mark.column == above.column;
        if let Some((_, lower)) = tops().find(|(mark, _)| is_below(mark)) {
            return Err(ambiguous(format!("{lower} is straight below {upper}")));
        }
    }
    Ok(())
}

/// Each mark's cell on a grid of this width, or the index of the first mark that is off the grid.
/// `tolerance` is how much the marks' distances from their cells may differ.
fn fit(
    marks: &[Mark],
    place: fn(&Mark) -> i32,
    half_cell: i32,
    tolerance: i32,
) -> std::result::Result<Vec<Hex>, usize> {
    let (mut cells, mut least, mut most) = (Vec::new(), 0, 0);
    for (index, mark) in marks.iter().enumerate() {
        let r = mark.row - marks[0].row;
        let distance = i64::from(place(mark) - place(&marks[0])) - i64::from(r * half_cell);
        let cell_width = i64::from(2 * half_cell);
        let q = (distance + i64::from(half_cell)).div_euclid(cell_width);
        let (hex, error) = (Hex::new(q as i32, r), distance - q * cell_width);
        (least, most) = (error.min(least), error.max(most));
        if most - least > tolerance.into() || cells.last() == Some(&hex) {
            return Err(index);
        }
        cells.push(hex);
    }
    Ok(cells)
}

/// Where every row begins and ends with a dot, all cells beside the hive must have been drawn.
/// That rules out the grids that a distorted diagram fits by chance.
fn dots_agree(marks: &[Mark], cells: &[Hex]) -> bool {
    let mut rows = marks.chunk_by(|a, b| a.row == b.row);
    if !rows.all(|row| row[0].is_dot() && row[row.len() - 1].is_dot()) {
        return true;
    }
    let drawn_rows = 0..=cells[cells.len() - 1].r;
    let is_drawn = |hex: Hex| {
        !drawn_rows.contains(&hex.r)
            || cells.binary_search_by_key(&(hex.r, hex.q), |cell| (cell.r, cell.q)).is_ok()
    };
    let mut occupied = marks.iter().zip(cells).filter(|(mark, _)| !mark.is_dot());
    occupied.all(|(_, hex)| hex.neighbors().into_iter().all(is_drawn))
}

fn lay_out(marks: &[Mark], cells: &[Hex]) -> Result<Layout> {
    let (mut layout, mut origin) = (Layout::default(), None);
    for (mark, &hex) in marks.iter().zip(cells) {
        for &piece in &mark.stack {
            layout.add(piece, hex - *origin.get_or_insert(hex))?;
        }
    }
    Ok(layout)
}
