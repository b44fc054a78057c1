//! Whole games as text: `GameType;State;Turn;move;move;...`.

use std::fmt::Write;

use super::MoveText;
use crate::error::{Error, Result, quoted};
use crate::game::{Game, Options};
use crate::piece::{Bug, Color};
use crate::position::{AnyPosition, GameType, Outcome};

const STATES: [&str; 6] = ["", "NotStarted", "InProgress", "Draw", "WhiteWins", "BlackWins"];
const SIDES: [&str; 2] = ["White", "Black"];

fn unreadable(text: &str, what: &str) -> Error {
    Error::Notation(format!("can't read {} as {what}", quoted(text)))
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// `Base`, or `Base+` and the expansions' letters in any order.
pub fn read_game_type(text: &str) -> Result<GameType> {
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

fn is_turn(text: &str) -> bool {
    let number = |side| strip_prefix_in_any_case(text, side)?.strip_prefix('[')?.strip_suffix(']');
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit());
    SIDES.into_iter().filter_map(number).any(is_number)
}

/// Reads a game type or a game string, and checks every move.
///
/// State and Turn are often stale, so they only have to be readable. A game that plays on after a
/// third occurrence, or says `InProgress` at one, loads with that draw unclaimed.
pub fn read_game(text: &str, options: Options) -> Result<Game> {
    let text = text.trim_end_matches(|c: char| c == ';' || c.is_ascii_whitespace());
    let mut fields = text.split(';').map(str::trim_ascii);
    let [game_type, state, turn] = std::array::from_fn(|_| fields.next().unwrap_or(""));
    let mut game = Game::new(read_game_type(game_type)?, options);
    if !STATES.iter().any(|known| known.eq_ignore_ascii_case(state)) {
        return Err(unreadable(state, "a game state, such as InProgress"));
    }
    if !turn.is_empty() && !is_turn(turn) {
        return Err(unreadable(turn, "a turn, such as White[1]"));
    }
    for (index, text) in fields.enumerate() {
        game.waive_repetition();
        let played = MoveText::read(text).and_then(|text| text.resolve(&game));
        played
            .and_then(|played| game.push(played))
            .map_err(|error| error.within(format!("ply {} ({}): ", index + 1, quoted(text))))?;
    }
    if state.eq_ignore_ascii_case("InProgress") {
        game.waive_repetition();
    }
    Ok(game)
}

pub fn write_game(game: &Game) -> String {
    let now = game.position();
    let state = match game.outcome().map(Outcome::winner) {
        None if now.ply() == 0 => "NotStarted",
        None => "InProgress",
        Some(None) => "Draw",
        Some(Some(Color::White)) => "WhiteWins",
        Some(Some(Color::Black)) => "BlackWins",
    };
    let (side, turn) = (SIDES[now.turn() as usize], now.ply() / 2 + 1);
    let mut text = format!("{};{state};{side}[{turn}]", now.game_type());
    let mut position = AnyPosition::new(now.game_type(), now.tournament());
    for played in game.history() {
        write!(text, ";{}", MoveText::of(&position, played)).expect("a String takes any text");
        position.play(played);
    }
    text
}
