//! A bot that crowds the other Queen, as a UHP engine: `cargo run --release --example greedy_bot`.

use std::error::Error;
use std::io;

use hive_core::uhp::{self, Player, Server};
use hive_core::{Game, Move, Options, Query, Result, solve};

struct Greedy;

impl Player for Greedy {
    fn name(&self) -> String {
        "greedy 1.0".into()
    }

    fn choose(&mut self, game: &Game, _: Query) -> Result<Move> {
        for plies in [1, 3] {
            if let Some(&win) = solve(game, plies)?.first() {
                return Ok(win);
            }
        }
        let (side, mut game) = (game.turn(), game.clone());
        let mut best = (i64::MIN, Move::Pass);
        for candidate in game.legal_moves() {
            game.push(candidate)?;
            let [own, other] = [side, side.other()].map(|color| game.queen_neighbors(color));
            let score = i64::from(other) - i64::from(own);
            game.pop();
            if score > best.0 {
                best = (score, candidate);
            }
        }
        Ok(best.1)
    }
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let mut server = Server::new(Greedy, Options { tournament: true, ..Options::default() })?;
    Ok(uhp::serve(&mut server, io::stdin().lock(), io::stdout().lock())?)
}
