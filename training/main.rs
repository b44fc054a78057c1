//! Trains the engine's weights from its own games, beginning with none: see docs/search.md.

mod archive;
mod duel;
mod factors;
mod play;
mod prior;
mod value;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;
use hive_core::eval::Network;
use rand_xoshiro::Xoshiro256PlusPlus;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Random = Xoshiro256PlusPlus;

#[derive(Parser)]
enum Command {
    /// Play games with the folder's weights, or with none if it has none, and add them to it.
    Play {
        folder: PathBuf,
        #[arg(long)]
        games: usize,
        /// Nodes a move.
        #[arg(long)]
        nodes: u64,
        #[arg(long, default_value_t = 2)]
        threads: usize,
    },
    /// Fit new weights to the folder's latest games, and write them to its weights.bin.
    Fit {
        folder: PathBuf,
        /// How many of the latest positions to use.
        #[arg(long)]
        positions: usize,
        /// Weights to refine, in place of beginning with none.
        #[arg(long)]
        from: Option<PathBuf>,
    },
    /// Play two sets of weights against each other, and print the first one's Elo.
    Duel {
        first: PathBuf,
        second: PathBuf,
        #[arg(long, default_value_t = 200)]
        pairs: usize,
        /// Nodes a move.
        #[arg(long, default_value_t = 5000)]
        nodes: u64,
        #[arg(long, default_value_t = 2)]
        threads: usize,
    },
}

fn read_weights(path: &Path) -> Result<Network> {
    let describe = |error: &dyn Error| format!("{}: {error}", path.display());
    let bytes = fs::read(path).map_err(|error| describe(&error))?;
    Ok(Network::from_bytes(&bytes).map_err(|error| describe(&error))?)
}

fn main() -> Result<()> {
    let started = Instant::now();
    match Command::parse() {
        Command::Play { folder, games, nodes, threads } => {
            fs::create_dir_all(&folder)?;
            let weights = folder.join("weights.bin");
            let network =
                if weights.exists() { read_weights(&weights)? } else { Network::zeroed() };
            let round = archive::rounds(&folder)?.len();
            let games = play::self_play(&network, games, nodes, round as u64, threads);
            let plies: usize = games.iter().map(|game| game.plies.len()).sum();
            let decided =
                games.iter().filter(|game| game.white_result.is_some_and(|r| r != 0.5)).count();
            print!("round {round}: {} games, {decided} won, {plies} plies", games.len());
            archive::write(&folder, round, &games)?;
        }
        Command::Fit { folder, positions, from } => {
            let games = archive::read_latest(&folder, positions)?;
            let mut network = from.map_or(Ok(Network::zeroed()), |path| read_weights(&path))?;
            let mut priors = network.clone();
            let (value_loss, prior_loss) = std::thread::scope(|scope| {
                let prior_loss = scope.spawn(|| prior::fit(&games, &mut priors));
                (value::fit(&games, &mut network), prior_loss.join())
            });
            network.priors = priors.priors;
            let prior_loss = prior_loss.map_err(|_| "fitting the priors failed")?;
            print!("loss on unseen games: value {value_loss:.5}, prior {prior_loss:.3}");
            fs::write(folder.join("weights.bin"), network.into_bytes())?;
        }
        Command::Duel { first, second, pairs, nodes, threads } => {
            let networks = [read_weights(&first)?, read_weights(&second)?];
            print!("{}", duel::duel(&networks, pairs, nodes, threads));
        }
    }
    println!(" ({:.0} s)", started.elapsed().as_secs_f32());
    Ok(())
}
