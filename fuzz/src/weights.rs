//! Damaged weights are refused, and any that load can be played with.
//!
//! A file is too large to be an input, so an input is a list of edits to the engine's own.

#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use hive_core::error::Error;
use hive_core::eval::Network;
use hive_core::game::Game;
use hive_core::parallel::Interrupt;
use hive_core::search::{Engine, Limits, Request};
use hive_core_fuzz::{agreed_view, sample_games};

static GAMES: LazyLock<Vec<Game>> = LazyLock::new(sample_games);
static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| Network::embedded().clone().into_bytes());

/// Each edit fills a run with a pair of bytes, or puts that pair in its place.
fn edited(edits: &[u8]) -> Vec<u8> {
    let mut bytes = FILE.clone();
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
    let header = FILE.split_inclusive(|&byte| byte == b'\n').next().unwrap();
    let is_whole = bytes.len() == FILE.len() && bytes.starts_with(header);
    let network = &match Network::from_bytes(&bytes) {
        Ok(network) => network,
        Err(error) => return assert!(!is_whole && matches!(error, Error::Invalid(_))),
    };
    assert!(is_whole && network.clone().into_bytes() == bytes);
    for game in GAMES.iter() {
        agreed_view(game.position(), network);
    }

    let game = &GAMES[edits.len() % GAMES.len()];
    if game.outcome().is_none() {
        let limits = Limits { depth: Some(3), nodes: Some(300), ..Limits::default() };
        let (interrupt, stop) = (&Interrupt::never(), &AtomicBool::new(false));
        let request = Request { game, network, limits, lines: 1, interrupt, stop };
        let lines = Engine::new(1, 1).unwrap().search(&request, |_, _| {}).unwrap().0;
        assert!(game.is_legal(lines[0].moves[0]));
    }
});
