//! Any text as a game string, under each pair of rule options.

#![no_main]

use hive_core::Error;
use hive_core::internals::notation::{read_game, write_game, write_start};
use hive_core::{Game, Options};
use hive_core_fuzz::{check_refusal, check_set_up_refusal};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    for (tournament, repetition) in [(false, false), (false, true), (true, false), (true, true)] {
        let options = Options { tournament, repetition };
        match read_game(&text, options) {
            Ok(game) => check(&text, &game),
            // Only a position string has a colon.
            Err(error @ Error::Invalid(_)) if text.contains(':') => check_set_up_refusal(&error),
            Err(error) => check_refusal(&error),
        }
    }
});

fn check(text: &str, game: &Game) {
    let written_moves = text.split(';').skip(3).filter(|field| !field.trim_ascii().is_empty());
    assert_eq!(game.history().len(), written_moves.count());
    assert_eq!(read_game(&write_game(game), game.options()).as_ref(), Ok(game));

    let options = Options { repetition: false, ..game.options() };
    let mut replay = read_game(&write_start(game), options).expect("a start reads back");
    for played in game.history() {
        assert!(replay.legal_moves().contains(&played));
        replay.push_legal(played);
    }
    assert_eq!(replay.position().key(), game.position().key());
}
