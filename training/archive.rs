//! The trainer's working files: one for each round, and in it one line for each game.
//!
//! A line is the game type, White's result or `-`, and for each ply the move played, the best move
//! and the score, all joined by `;`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use hive_core::game::{Game, Options};
use hive_core::notation::{MoveText, read_game_type};

use crate::Result;
use crate::play::{LabelledGame, Ply};

const HEADER: &str = "hive-core model-labelled games 1";

pub fn rounds(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "games"));
    paths.sort();
    Ok(paths)
}

const ANY_OPENING: Options = Options { tournament: false, repetition: false };

pub fn write(folder: &Path, round: usize, games: &[LabelledGame]) -> Result<()> {
    let mut text = format!("{HEADER}\n");
    for labelled in games {
        let mut game = Game::new(labelled.game_type, ANY_OPENING);
        let result = labelled.white_result.map_or("-".into(), |result| result.to_string());
        write!(text, "{};{result}", labelled.game_type)?;
        for &Ply { played, best, score } in &labelled.plies {
            let spell = |legal| MoveText::of(game.position(), legal);
            write!(text, ";{};{};{score}", spell(played), spell(best))?;
            game.push_legal(played);
        }
        text.push('\n');
    }
    let unfinished = folder.join("round.partial");
    fs::write(&unfinished, text)?;
    Ok(fs::rename(unfinished, folder.join(format!("{round:04}.games")))?)
}

/// The latest games, until they hold so many positions.
pub fn read_latest(folder: &Path, positions: usize) -> Result<Vec<LabelledGame>> {
    let (mut games, mut plies) = (Vec::new(), 0);
    for path in rounds(folder)?.iter().rev() {
        let text = fs::read_to_string(path)?;
        let body =
            text.strip_prefix(HEADER).ok_or(format!("{} has another format", path.display()))?;
        for line in body.trim().lines() {
            let game = read_line(line).map_err(|error| format!("{}: {error}", path.display()))?;
            plies += game.plies.len();
            games.push(game);
            if plies >= positions {
                return Ok(games);
            }
        }
    }
    if games.is_empty() { Err("there are no games yet".into()) } else { Ok(games) }
}

fn read_line(line: &str) -> Result<LabelledGame> {
    let fields: Vec<_> = line.split(';').collect();
    let [game_type, result, rest @ ..] = &fields[..] else {
        return Err("a line is cut off".into());
    };
    let game_type = read_game_type(game_type)?;
    let (mut game, mut plies) = (Game::new(game_type, ANY_OPENING), Vec::new());
    for [played, best, score] in rest.as_chunks().0 {
        let read = |text| MoveText::read(text)?.resolve(&game);
        let ply = Ply { played: read(played)?, best: read(best)?, score: score.parse()? };
        game.push(ply.played)?;
        plies.push(ply);
    }
    Ok(LabelledGame { game_type, plies, white_result: result.parse().ok() })
}
