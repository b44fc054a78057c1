//! The engine's games against itself. Its search labels each position.

use hive_core::eval::Network;
use hive_core::game::{Game, Options};
use hive_core::parallel::{Interrupt, share_out};
use hive_core::piece::{Bug, Color};
use hive_core::position::{GameType, Move};
use hive_core::search::{Engine, Limits, Line, Request};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::Random;

pub const MAX_PLIES: u32 = 160;
/// The share of moves that are random, so that bad positions get labels too.
const EXPLORATION: f64 = 0.04;

pub struct Ply {
    pub played: Move,
    pub best: Move,
    pub score: i32,
}

pub struct LabelledGame {
    pub game_type: GameType,
    pub plies: Vec<Ply>,
    /// `None` for a game that was cut off.
    pub white_result: Option<f32>,
}

/// The full game half of the time, Base a third, and else any of the eight.
pub fn new_game(random: &mut Random) -> Game {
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

pub fn random_move(game: &Game, random: &mut Random) -> Move {
    *game.legal_moves().choose(random).expect("the game isn't over")
}

pub fn new_engine() -> Engine {
    Engine::new(2, 1).expect("the table is small")
}

pub fn best_line(engine: &mut Engine, network: &Network, game: &Game, nodes: u64) -> Line {
    let interrupt = &Interrupt::never();
    let request = Request::new(game, network, Limits::nodes(nodes), interrupt);
    engine.search(&request, |_, _| {}).expect("the game isn't over").0.remove(0)
}

pub fn white_result(game: &Game) -> Option<f32> {
    let winner = game.outcome()?.winner();
    Some(winner.map_or(0.5, |winner| f32::from(winner == Color::White)))
}

pub fn self_play(
    network: &Network,
    games: usize,
    nodes: u64,
    round: u64,
    threads: usize,
) -> Vec<LabelledGame> {
    let play = |done: &mut Vec<_>, number: usize| {
        let random = &mut Random::seed_from_u64(round << 32 | number as u64);
        let (mut game, mut engine, mut plies) = (new_game(random), new_engine(), Vec::new());
        let opening = random.random_range(2..10);
        // Without weights every move looks alike, and the first one would be played for ever.
        let is_blind = network.is_untrained();
        while game.outcome().is_none() && game.position().ply() < MAX_PLIES {
            let Line { moves, score, .. } = best_line(&mut engine, network, &game, nodes);
            let explores = game.position().ply() < opening || random.random_bool(EXPLORATION);
            let played = if explores || (is_blind && score == 0) {
                random_move(&game, random)
            } else {
                moves[0]
            };
            plies.push(Ply {
                played,
                best: if is_blind && score == 0 { played } else { moves[0] },
                score,
            });
            game.push_legal(played);
        }
        let (game_type, white_result) = (game.position().game_type(), white_result(&game));
        done.push((number, LabelledGame { game_type, plies, white_result }));
    };
    let mut games: Vec<_> =
        share_out(games, threads, &Interrupt::never(), play).into_iter().flatten().collect();
    games.sort_by_key(|&(number, _)| number);
    games.into_iter().map(|(_, game)| game).collect()
}
