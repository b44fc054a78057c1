//! `hive-core-uhp`: the engine as a program that needs no Python.

use std::error::Error;
use std::io::{self, IsTerminal};
use std::process::{self, ExitCode};
use std::thread;

use hive_core::uhp::{self, EnginePlayer, Server};
use hive_core::{Engine, Options, Settings};
use lexopt::prelude::*;

const USAGE: &str = "\
usage: hive-core-uhp [flags]

A Hive engine that speaks UHP on standard input and output. Each flag sets one of its options.

  --threads N      NumThreads (default: 1)
  --table-mb N     TableSizeMiB (default: 32)
  --level X        Level, from 1 to 5 (default: 5)
  --network FILE   NetworkFile (default: the built-in one)
  --book FILE      BookFile: an opening book (default: none)
  --seed N         Seed: varies the moves of a book or a weak level (default: 0)
  --ponder         BackgroundPondering: think on the opponent's time
  --no-tournament  TournamentRule: allow the Queen on a side's first turn
  --no-repetition  RepetitionDraw: no draw at the third occurrence of a position";

const INTERRUPTED: i32 = 130;
/// Windows gives the main thread too little for a deep search.
const STACK_BYTES: usize = 16 << 20;

type Failure = Box<dyn Error + Send + Sync>;

fn run() -> Result<(), Failure> {
    let (mut rules, mut options) = (Options { tournament: true, repetition: true }, Vec::new());
    let mut flags = lexopt::Parser::from_env();
    while let Some(flag) = flags.next()? {
        match flag {
            Long("threads") => options.push(("NumThreads", flags.value()?.string()?)),
            Long("table-mb") => options.push(("TableSizeMiB", flags.value()?.string()?)),
            Long("level") => options.push(("Level", flags.value()?.string()?)),
            Long("network") => options.push(("NetworkFile", flags.value()?.string()?)),
            Long("book") => options.push(("BookFile", flags.value()?.string()?)),
            Long("seed") => options.push(("Seed", flags.value()?.string()?)),
            Long("ponder") => options.push(("BackgroundPondering", "True".into())),
            Long(name @ ("tournament" | "no-tournament")) => {
                rules.tournament = name == "tournament"
            }
            Long(name @ ("repetition" | "no-repetition")) => {
                rules.repetition = name == "repetition"
            }
            Short('h') | Long("help") => {
                _ = io::Write::write_all(&mut io::stdout(), format!("{USAGE}\n").as_bytes());
                return Ok(());
            }
            _ => return Err(flag.unexpected().into()),
        }
    }
    hive_core::backend()?;
    let mut server = Server::new(EnginePlayer::from(Engine::new(Settings::default())?), rules)?;
    for (name, value) in options {
        server.preset(name, &value)?;
    }
    let cancel = server.cancel();
    ctrlc::set_handler(move || {
        // At a terminal, Ctrl-C between commands means "quit". From a program, it is only a request
        // to stop a search that has already ended.
        if !cancel.is_busy() && io::stdin().is_terminal() {
            process::exit(INTERRUPTED);
        }
        cancel.signal();
    })?;
    Ok(uhp::serve(&mut server, io::stdin().lock(), io::stdout().lock())?)
}

fn main() -> ExitCode {
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    match worker.map_or_else(|_| Ok(run()), |worker| worker.join()) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => eprintln!("hive-core-uhp: {error}"),
        Err(_) => {}
    }
    ExitCode::FAILURE
}
