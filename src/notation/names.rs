//! The names of pieces, sides and game types.

use std::borrow::Cow;

use crate::error::{Error, Result, quoted};
use crate::piece::{Bug, Color, Piece};
use crate::position::GameType;

pub(super) fn unreadable(text: &str, what: &str) -> Error {
    Error::Notation(format!("can't read {} as {what}", quoted(text)))
}

/// Text as it looks. Editors and web pages add characters of no width, such as a byte order mark,
/// and other kinds of space.
pub(super) fn as_it_looks(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let is_visible =
        |c: &char| !matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}');
    let plain = |c: char| if c.is_whitespace() && !c.is_ascii() { ' ' } else { c };
    text.chars().filter(is_visible).map(plain).collect()
}

pub(super) fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// `Base`, or `Base+` and the expansions' letters in any order.
pub fn read_game_type(text: &str) -> Result<GameType> {
    let text = as_it_looks(text);
    let text = text.trim_ascii();
    let read = || match strip_prefix_in_any_case(text, "Base")?.as_bytes() {
        [] => Some(GameType::BASE),
        [b'+', letters @ ..] if !letters.is_empty() => {
            letters.iter().try_fold(GameType::BASE, |so_far, letter| {
                let mut unused =
                    Bug::EXPANSIONS.into_iter().filter(|&bug| !so_far.pieces().has(bug));
                Some(so_far.with(unused.find(|bug| bug.letter().eq_ignore_ascii_case(letter))?))
            })
        }
        _ => None,
    };
    read().ok_or_else(|| unreadable(text, "a game type, such as Base or Base+MLP"))
}

/// A name in any letter case. A bug that a side has one of may be numbered 1.
pub fn read_piece(text: &str) -> Result<Piece> {
    let read = || {
        let (&[color, letter], number) = text.as_bytes().split_first_chunk()?;
        let color =
            Color::BOTH[b"wb".iter().position(|known| known.eq_ignore_ascii_case(&color))?];
        let bug = Bug::ALL.into_iter().find(|bug| bug.letter().eq_ignore_ascii_case(&letter))?;
        let earlier = match number {
            [] if bug.count() == 1 => 0,
            [digit] => digit.checked_sub(b'1').filter(|&earlier| earlier < bug.count())?,
            _ => return None,
        };
        Some(Piece::new(color, bug.first_slot() + earlier))
    };
    read().ok_or_else(|| {
        Error::Notation(format!("can't read {} as a piece, such as wQ or bA2", quoted(text)))
    })
}

pub fn read_color(text: &str) -> Result<Color> {
    match text {
        "white" => Ok(Color::White),
        "black" => Ok(Color::Black),
        _ => Err(unreadable(text, "a color: use 'white' or 'black'")),
    }
}
