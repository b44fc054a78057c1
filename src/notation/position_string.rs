//! A position as one line. Users store it: this is version 1, which `docs/api.md` describes.
//!
//! `hive1:Base+MLP:1,wA1/wQ,wS1+bB1,bQ:white:ply=8:stunned=bB1:at=-1,-1`

use std::fmt::Write;

use super::{read_color, read_game_type, read_piece, strip_prefix_in_any_case, unreadable};
use crate::error::{Error, Result, quoted};
use crate::hex::Hex;
use crate::piece::Piece;
use crate::position::{AnyPosition, Layout};
use crate::rules::SetUp;

const NAME: &str = "hive";
const VERSION: &str = "1";
const NO_PIECES: &str = "-";

/// Whether text is meant as a position string, of any version.
pub fn is_position_string(text: &str) -> bool {
    strip_prefix_in_any_case(text.trim_ascii_start(), NAME).is_some() && text.contains(':')
}

/// Reads the text. Whether the position is possible is for `SetUp::position` to say.
pub fn read_position(text: &str) -> Result<SetUp> {
    let mut fields = text.split(':').map(str::trim_ascii);
    let malformed = || unreadable(text, "a position string, such as hive1:Base:wQ,bQ:white");
    let version = fields.next().and_then(|first| strip_prefix_in_any_case(first, NAME));
    match version.filter(|version| is_digits(version)).ok_or_else(malformed)? {
        VERSION => {}
        other => {
            return Err(Error::Notation(format!(
                "the position string has version {}: it is damaged, or from a later release",
                quoted(other)
            )));
        }
    }
    let [Some(game_type), Some(rows), Some(turn)] = std::array::from_fn(|_| fields.next()) else {
        return Err(malformed());
    };
    let (game_type, turn) = (read_game_type(game_type)?, read_color(&turn.to_ascii_lowercase())?);
    let (mut ply, mut last_moved, mut corner) = (None, None, None);
    for field in fields {
        let unknown = || unreadable(field, "a field, such as ply=8, stunned=wA1 or at=-1,0");
        let (name, value) = field.split_once('=').ok_or_else(unknown)?;
        let (name, value) = (name.trim_ascii().to_ascii_lowercase(), value.trim_ascii());
        let was_given = match &*name {
            "ply" => ply.replace(read_integer(value).ok_or_else(unknown)?).is_some(),
            "stunned" => last_moved.replace(read_piece(value)?).is_some(),
            "at" => corner.replace(read_pair(value).ok_or_else(unknown)?).is_some(),
            _ => return Err(unknown()),
        };
        if was_given {
            return Err(Error::Notation(format!("the position string gives {name} twice")));
        }
    }
    let layout = read_rows(rows, corner.unwrap_or_default())?;
    Ok(SetUp { layout, game_type, turn, last_moved, ply })
}

fn read_rows(rows: &str, (first_q, mut r): (i64, i64)) -> Result<Layout> {
    let mut layout = Layout::default();
    if rows == NO_PIECES {
        return Ok(layout);
    }
    for row in rows.split('/') {
        let mut q = first_q;
        for cell in row.split(',').map(str::trim_ascii) {
            let width = if is_digits(cell) {
                let count = read_integer(cell).filter(|&count| count > 0);
                count.ok_or_else(|| unreadable(cell, "a number of empty cells, from 1"))?
            } else {
                for name in cell.split('+') {
                    layout.add(read_piece(name.trim_ascii())?, Hex::clamped(q, r))?;
                }
                1
            };
            q = q.saturating_add(width);
        }
        r = r.saturating_add(1);
    }
    if layout.placed().is_empty() {
        return Err(unreadable(rows, "rows of pieces, or - for the empty board"));
    }
    Ok(layout)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number too large for 64 bits is taken as the nearest that fits, which no limit allows.
fn read_integer(text: &str) -> Option<i64> {
    let (digits, sign) = text.strip_prefix('-').map_or((text, 1), |digits| (digits, -1));
    is_digits(digits).then(|| sign * digits.parse().unwrap_or(i64::MAX))
}

fn read_pair(text: &str) -> Option<(i64, i64)> {
    let (q, r) = text.split_once(',')?;
    Some((read_integer(q.trim_ascii())?, read_integer(r.trim_ascii())?))
}

/// The position string. It is an error if play has gone past the limits of a set-up, because the
/// string couldn't be read back.
pub fn write_position(position: &AnyPosition) -> Result<String> {
    let is_too_far = !SetUp::too_far(&position.layout()).is_empty();
    if is_too_far || i64::from(position.ply()) > SetUp::MAX_PLY {
        return Err(Error::Invalid(format!(
            "a position string holds coordinates up to {} and plies up to {}: \
             this game has gone further",
            SetUp::MAX_COORDINATE,
            SetUp::MAX_PLY
        )));
    }
    Ok(write_any_position(position))
}

/// Like `write_position`, without checking the limits.
pub fn write_any_position(position: &AnyPosition) -> String {
    let mut text = String::with_capacity(192);
    write_fields(&mut text, position).expect("a String takes any text");
    text
}

fn write_fields(text: &mut String, position: &AnyPosition) -> std::fmt::Result {
    let layout = position.layout();
    write!(text, "{NAME}{VERSION}:{}:", position.game_type())?;
    write_rows(text, &layout)?;
    write!(text, ":{}:ply={}", position.turn(), position.ply())?;
    if let Some(piece) = position.stunned() {
        write!(text, ":stunned={piece}")?;
    }
    match layout.least() {
        Hex::ORIGIN => Ok(()),
        Hex { q, r } => write!(text, ":at={q},{r}"),
    }
}

fn write_rows(text: &mut String, layout: &Layout) -> std::fmt::Result {
    let mut pieces: Vec<Piece> = layout.placed().into_iter().collect();
    if pieces.is_empty() {
        return text.write_str(NO_PIECES);
    }
    pieces.sort_unstable_by_key(|&piece| {
        (layout.cell(piece).r, layout.cell(piece).q, layout.level(piece))
    });
    let (first_q, mut previous) = (layout.least().q, None::<Hex>);
    for piece in pieces {
        let hex = layout.cell(piece);
        let (separator, empty_cells) = match previous.replace(hex) {
            None => ("", hex.q - first_q),
            Some(previous) if previous == hex => ("+", 0),
            Some(previous) if previous.r == hex.r => (",", hex.q - previous.q - 1),
            Some(_) => ("/", hex.q - first_q),
        };
        text.push_str(separator);
        if empty_cells > 0 {
            write!(text, "{empty_cells},")?;
        }
        write!(text, "{piece}")?;
    }
    Ok(())
}
