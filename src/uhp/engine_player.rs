//! Our own engine behind the protocol, with its settings as options.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::Value::{Bool, Double, Int, Text};
use super::{EngineOption, Player};
use crate::book::Book;
use crate::engine::{Engine, MAX_THREADS, Query, SearchResult, Settings};
use crate::error::Result;
use crate::eval::Network;
use crate::game::Game;
use crate::position::Move;
use crate::search::Level;

const REPORTS: &str = "ReportIntermediateBestMoves";
const PONDERS: &str = "BackgroundPondering";
/// Hosts read an `int` option into 32 bits.
const MAX_SEED: i64 = i32::MAX as i64;

/// An [`Engine`] as a [`Player`]. Its settings are the defaults of the options.
pub struct EnginePlayer {
    /// For the greeting.
    pub name: String,
    engine: Engine,
    /// The one that an empty `NetworkFile` stands for.
    first_network: Option<Arc<Network>>,
    /// The one that an empty `BookFile` stands for.
    first_book: Option<Arc<Book>>,
    options: Vec<EngineOption>,
}

impl From<Engine> for EnginePlayer {
    fn from(engine: Engine) -> Self {
        let Settings { table_mb, threads, level, network, book, seed } = engine.settings().clone();
        let whole = |number: usize| Int(number as i64);
        let options = [
            ("NumThreads", whole(threads), vec![Int(1), whole(MAX_THREADS)]),
            ("TableSizeMiB", whole(table_mb), vec![Int(1), whole(table_mb.max(1 << 16))]),
            (REPORTS, Bool(false), vec![]),
            ("Level", Double(level.unwrap_or(Level::MOST)), vec![Double(1.0), Double(Level::MOST)]),
            ("NetworkFile", Text(String::new()), vec![]),
            (PONDERS, Bool(false), vec![]),
            ("BookFile", Text(String::new()), vec![]),
            ("Seed", Int(seed as i64 & MAX_SEED), vec![Int(0), Int(MAX_SEED)]),
        ];
        let options = options.map(|(name, default, allowed)| {
            EngineOption::new(name, default, &allowed).expect("the engine has checked its settings")
        });
        let name = concat!("hive-core ", env!("CARGO_PKG_VERSION")).into();
        Self { name, engine, first_network: network, first_book: book, options: options.into() }
    }
}

impl EnginePlayer {
    fn is_on(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.name() == name && *option.value() == Bool(true))
    }
}

impl Player for EnginePlayer {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn choose(&mut self, game: &Game, query: Query) -> Result<Move> {
        let Some(on_info) = query.on_info.filter(|_| self.is_on(REPORTS)) else {
            return Ok(self.engine.choose(game, Query { on_info: None, ..query })?.best_move());
        };
        // Hosts take the last report for the score of the move, which may change within a depth.
        let last = RefCell::new(None);
        let report = |results: &[SearchResult]| {
            let SearchResult { pv, score, depth, .. } = &results[0];
            let summary = Some((pv[0], *score, *depth));
            if last.replace(summary) == summary { Ok(()) } else { on_info(results) }
        };
        let results = [self.engine.choose(game, Query { on_info: Some(&report), ..query })?];
        report(&results)?;
        Ok(results[0].best_move())
    }

    fn analyse(&mut self, game: &Game, query: Query) -> Result<SearchResult> {
        Ok(self.engine.analyse(game, Query { on_info: None, ..query })?.swap_remove(0))
    }

    fn options(&self) -> Vec<EngineOption> {
        self.options.clone()
    }

    fn set_option(&mut self, option: EngineOption) -> Result<()> {
        let old = self.engine.settings().clone();
        let settings = match (option.name(), option.value()) {
            ("NumThreads", &Int(threads)) => Some(Settings { threads: threads as usize, ..old }),
            ("TableSizeMiB", &Int(size)) => Some(Settings { table_mb: size as usize, ..old }),
            ("Level", &Double(level)) => Some(Settings { level: Some(level), ..old }),
            ("NetworkFile", Text(path)) if path.is_empty() => {
                Some(Settings { network: self.first_network.clone(), ..old })
            }
            ("NetworkFile", Text(path)) => {
                Some(Settings { network: Some(Arc::new(Network::from_file(path)?)), ..old })
            }
            ("BookFile", Text(path)) if path.is_empty() => {
                Some(Settings { book: self.first_book.clone(), ..old })
            }
            ("BookFile", Text(path)) => {
                Some(Settings { book: Some(Arc::new(Book::from_file(path)?)), ..old })
            }
            ("Seed", &Int(seed)) => Some(Settings { seed: seed as u64, ..old }),
            _ => None,
        };
        if let Some(settings) = settings {
            self.engine = self.engine.with_settings(settings)?;
        }
        if let Some(own) = self.options.iter_mut().find(|own| own.name() == option.name()) {
            *own = option;
        }
        Ok(())
    }

    fn forget(&mut self) {
        self.engine.clear();
    }

    fn ponders(&self) -> bool {
        self.is_on(PONDERS)
    }

    fn ponder(&mut self, game: &Game, stop: &AtomicBool) {
        self.engine.ponder(game, stop);
    }
}
