//! Whole games as text: `Start;State;Turn;move;move;...`. The start is a game type, or for a game
//! that was set up, a position string. A HOP is read there too.

use std::fmt::Write;

use super::hop::is_hop;
use super::position_string::is_position_string;
use super::{
    MoveText, as_it_looks, read_game_type, read_hop, read_position, strip_prefix_in_any_case,
    unreadable, write_any_position,
};
use crate::error::{Result, quoted};
use crate::game::{Game, Options};
use crate::piece::Color;
use crate::position::Outcome;

const STATES: [&str; 6] = ["", "NotStarted", "InProgress", "Draw", "WhiteWins", "BlackWins"];
const SIDES: [&str; 2] = ["White", "Black"];

fn is_turn(text: &str) -> bool {
    let number = |side| strip_prefix_in_any_case(text, side)?.strip_prefix('[')?.strip_suffix(']');
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit());
    SIDES.into_iter().filter_map(number).any(is_number)
}

/// Reads a game type, a position string, a HOP or a game string, and checks every move.
///
/// State and Turn are often stale, so they only have to be readable. A game that plays on after a
/// third occurrence, or says `InProgress` at one, loads with that draw unclaimed.
pub fn read_game(text: &str, options: Options) -> Result<Game> {
    let text = as_it_looks(text);
    let text = text.trim_end_matches(|c: char| c == ';' || c.is_ascii_whitespace());
    let mut fields = text.split(';').map(str::trim_ascii);
    let [start, state, turn] = std::array::from_fn(|_| fields.next().unwrap_or(""));
    let mut game = if is_position_string(start) {
        Game::set_up(&read_position(start)?, options)?
    } else if is_hop(start) {
        Game::set_up(&read_hop(start)?, options)?
    } else {
        Game::new(read_game_type(start)?, options)
    };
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

/// The first field of the game's string.
pub fn write_start(game: &Game) -> String {
    if game.is_set_up() {
        write_any_position(&game.start())
    } else {
        game.position().game_type().to_string()
    }
}

/// For a game without a null move, which no text stands for.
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
    let mut text = format!("{};{state};{side}[{turn}]", write_start(game));
    let mut position = game.start();
    for played in game.history() {
        write!(text, ";{}", MoveText::of(&position, played)).expect("a String takes any text");
        position.play(played);
    }
    text
}
