//! A user's program, which `fronts.py` builds outside the checkout. For each line `perft DEPTH GAME`
//! or `search NODES GAME`, it prints the nodes counted.

use std::error::Error;
use std::io;

use hive_core::{Engine, Game, Limits, Settings, perft};

fn main() -> Result<(), Box<dyn Error>> {
    let mut engine = Engine::new(Settings::default())?;
    for line in io::stdin().lines() {
        let line = line?;
        let [work, size, game] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            return Err(format!("can't read {line:?}").into());
        };
        let game: Game = game.parse()?;
        if work == "perft" {
            println!("{}", perft(&game, size.parse()?)?);
        } else {
            engine.clear();
            println!("{}", engine.search(&game, Limits::nodes(size.parse()?))?.nodes);
        }
    }
    Ok(())
}
