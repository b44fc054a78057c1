//! Games in which the engine's search has labelled each position, and their file. Users store it:
//! this is version 1.
//!
//! After the header, each line is a game: its start, White's result or `-`, and for each ply the
//! move played, the best move and the score, all joined by `;`. It holds no features, so that a
//! new layout can learn from old games.

use std::fmt::Write;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_distr::Gumbel;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::{Error, Result, quoted};
use crate::eval::{Network, PRIOR_SCALE};
use crate::game::{Game, Options};
use crate::notation::{MoveText, read_game, write_start};
use crate::parallel::Interrupt;
use crate::piece::{Bug, Color};
use crate::position::{AnyPosition, GameType, Move};
use crate::search::{Limits, Line, Request, Workspace};

const HEADER: &str = "hive-core model-labelled games 1";
const MAX_PLIES: u32 = 160;
/// The shares of moves that are drawn from the policy, and from all legal moves alike. A search
/// spends most of its time after such moves, so the positions that they lead to need labels too.
const PLAUSIBLE_MOVES: f64 = 0.12;
const ARBITRARY_MOVES: f64 = 0.015;
/// Under these, every game that was legal under any rule options can be replayed.
const LENIENT: Options = Options { tournament: false, repetition: false };

pub struct Ply {
    /// Before the move.
    pub position: AnyPosition,
    pub played: Move,
    pub best: Move,
    pub score: i32,
}

pub struct LabelledGame {
    start: String,
    pub plies: Vec<Ply>,
    /// 1, 0.5 or 0; `None` for a game that was cut off.
    pub white_result: Option<f32>,
}

impl LabelledGame {
    /// Whether it was cut off for its length. A shorter game without a result may have been resigned.
    pub fn has_stalled(&self) -> bool {
        self.white_result.is_none() && self.plies.len() >= MAX_PLIES as usize
    }
}

/// The search that gives labels.
pub struct Labeller<'a> {
    pub network: &'a Arc<Network>,
    pub nodes: u64,
    pub interrupt: &'a Interrupt<'a>,
}

impl Labeller<'_> {
    fn label(&self, engine: &mut Workspace, game: &Game) -> Result<Ply> {
        let request = Request::new(game, self.network, Limits::nodes(self.nodes), self.interrupt);
        let Line { moves, score, .. } = engine.search(&request, |_, _| {})?.lines.swap_remove(0);
        Ok(Ply { position: game.position().clone(), played: moves[0], best: moves[0], score })
    }

    /// Labels a game that someone else has played.
    pub fn annotate(&self, engine: &mut Workspace, played: &Game) -> Result<LabelledGame> {
        played.check_no_null_move()?;
        let start = write_start(played);
        let (mut game, mut plies) = (read_game(&start, played.options())?, Vec::new());
        for played in played.history().take_while(|_| !self.interrupt.is_raised()) {
            game.waive_repetition();
            plies.push(Ply { played, ..self.label(engine, &game)? });
            game.push(played)?;
        }
        Ok(LabelledGame { start, plies, white_result: white_result(played) })
    }
}

pub struct SelfPlay<'a> {
    pub labeller: Labeller<'a>,
    /// The network knows nothing, so it would play its first move for ever. Random moves stand in
    /// wherever the search has found no end.
    pub is_blind: bool,
    pub seed: u64,
}

impl SelfPlay<'_> {
    /// The game depends only on the seed and its number. It opens with 2 to 7 random moves.
    pub fn play(&self, engine: &mut Workspace, number: u64) -> Result<LabelledGame> {
        let stream = Xoshiro256PlusPlus::seed_from_u64(self.seed).random::<u64>() ^ number;
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(stream);
        let (mut game, mut plies) = (new_game(random), Vec::new());
        let opening = random.random_range(2..8);
        while game.outcome().is_none()
            && game.position().ply() < MAX_PLIES
            && !self.labeller.interrupt.is_raised()
        {
            let mut ply = self.labeller.label(engine, &game)?;
            let has_no_idea = self.is_blind && ply.score == 0;
            if has_no_idea || game.position().ply() < opening || random.random_bool(ARBITRARY_MOVES)
            {
                ply.played = *game.legal_moves().choose(random).expect("the game isn't over");
            } else if random.random_bool(PLAUSIBLE_MOVES) {
                ply.played = plausible_move(&game, self.labeller.network, random);
            }
            if has_no_idea {
                ply.best = ply.played;
            }
            game.push_legal(ply.played);
            plies.push(ply);
        }
        Ok(LabelledGame { start: write_start(&game), plies, white_result: white_result(&game) })
    }
}

/// A draw from the softmax of the priors, by the Gumbel-max trick.
fn plausible_move(game: &Game, network: &Network, random: &mut impl Rng) -> Move {
    let gumbel = Gumbel::new(0.0, f64::from(PRIOR_SCALE)).expect("the scale is positive");
    let moves = game.legal_moves().into_iter().zip(game.position().run(&network.policy));
    let noisy = moves.map(|(legal, prior)| (legal, prior + random.sample(gumbel) as i32));
    noisy.max_by_key(|&(_, rating)| rating).expect("the game isn't over").0
}

/// The full game half of the time, Base a third, and else any of the eight.
fn new_game(random: &mut impl Rng) -> Game {
    let game_type = match random.random_range(0..6) {
        0..3 => GameType::FULL,
        3..5 => GameType::BASE,
        _ => Bug::EXPANSIONS
            .into_iter()
            .filter(|_| random.random())
            .fold(GameType::BASE, GameType::with),
    };
    Game::new(game_type, Options { tournament: random.random_bool(0.9), repetition: true })
}

fn white_result(game: &Game) -> Option<f32> {
    Some(game.outcome()?.winner().map_or(0.5, |winner| f32::from(winner == Color::White)))
}

pub fn write_games(games: &[LabelledGame]) -> String {
    let mut text = format!("{HEADER}\n");
    for game in games {
        let result = game.white_result.map_or("-".into(), |result| result.to_string());
        _ = write!(text, "{};{result}", game.start);
        for Ply { position, played, best, score } in &game.plies {
            let [played, best] = [played, best].map(|&legal| MoveText::of(position, legal));
            _ = write!(text, ";{played};{best};{score}");
        }
        text.push('\n');
    }
    text
}

/// Visits each game of a file. Every move is checked.
pub fn read_games(text: &str, mut visit: impl FnMut(LabelledGame) -> Result<()>) -> Result<()> {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    if lines.next().map(str::trim) != Some(HEADER) {
        return Err(Error::Invalid(format!("it doesn't begin with '{HEADER}'")));
    }
    if !text.ends_with('\n') {
        return Err(Error::Invalid("its last line is cut short".into()));
    }
    for (index, line) in lines.enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        visit(
            read_line(line.trim())
                .map_err(|error| error.within(format!("line {}: ", index + 2)))?,
        )?;
    }
    Ok(())
}

fn read_line(line: &str) -> Result<LabelledGame> {
    let fields: Vec<_> = line.split(';').collect();
    let Some((&[start, result], (labels, []))) =
        fields.split_first_chunk().map(|(first, rest)| (first, rest.as_chunks()))
    else {
        return Err(Error::Invalid("it is cut short".into()));
    };
    let unreadable = |text, what| Error::Notation(format!("can't read {} as {what}", quoted(text)));
    let white_result = match result {
        "-" => None,
        "0" | "0.5" | "1" => result.parse().ok(),
        _ => return Err(unreadable(result, "a result")),
    };
    let (mut game, mut plies) = (read_game(start, LENIENT)?, Vec::with_capacity(labels.len()));
    for &[played_text, best_text, score] in labels {
        let read = |text| game.checked(MoveText::read(text)?.resolve(&game)?);
        let played = read(played_text)?;
        let best = if best_text == played_text { played } else { read(best_text)? };
        let score = score.parse().map_err(|_| unreadable(score, "a score"))?;
        plies.push(Ply { position: game.position().clone(), played, best, score });
        game.push_legal(played);
    }
    Ok(LabelledGame { start: start.into(), plies, white_result })
}
