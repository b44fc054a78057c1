//! Damaged weights are refused, and any that load can be played with.
//!
//! A file is too large to be an input, so an input is a list of edits to a stored one.

#![no_main]

use std::sync::{Arc, LazyLock};

use hive_core::Error;
use hive_core::Game;
use hive_core::internals::eval::{Network, Weights};
use hive_core::{Engine, Limits, Settings};
use hive_core_fuzz::{agreed_view, sample_games};

static GAMES: LazyLock<Vec<Game>> = LazyLock::new(sample_games);
/// The present format, whose checksum refuses most edits, and the first, which has none.
static FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let first = include_bytes!("../../tests/stored/network-1.bin");
    [Weights::from_bytes(first).unwrap().to_bytes(), first.to_vec()]
});

/// Each edit fills a run with a pair of bytes, or puts that pair in its place.
fn edited(edits: &[u8]) -> Vec<u8> {
    let mut bytes = FILES[1 - edits.len() % 2].clone();
    for &[kind, place, scale, length, low, high] in edits.as_chunks().0 {
        // The header and the small layers are at the ends, so places crowd there.
        let offset = (usize::from(place) << (scale % 13)).min(bytes.len());
        let start = if kind % 2 == 0 { offset } else { bytes.len() - offset };
        let run = start..(start + (1 << (length % 21))).min(bytes.len());
        if kind < 240 {
            bytes[run].as_chunks_mut().0.fill([low, high]);
        } else {
            bytes.splice(run, [low, high]);
        }
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    let bytes = edited(edits);
    let network = &match Network::from_bytes(&bytes) {
        Ok(network) => Arc::new(network),
        Err(error) => {
            return assert!(!FILES.contains(&bytes) && matches!(error, Error::Invalid(_)));
        }
    };
    let weights = Weights::from_bytes(&bytes).unwrap();
    assert_eq!(Weights::from_bytes(&weights.to_bytes()), Ok(weights));
    for game in GAMES.iter() {
        agreed_view(game.position(), network);
    }

    let game = &GAMES[edits.len() % GAMES.len()];
    if game.outcome().is_none() {
        let limits = Limits { depth: Some(3), nodes: Some(300), ..Limits::default() };
        let settings =
            Settings { table_mb: 1, network: Some(network.clone()), ..Settings::default() };
        let found = Engine::new(settings).unwrap().search(game, limits).unwrap();
        assert!(game.is_legal(found.best_move()));
    }
});
