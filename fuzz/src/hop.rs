//! Any text as a HOP.

#![no_main]

use hive_core::internals::notation::read_hop;
use hive_core::{Game, Options};
use hive_core_fuzz::{check_set_up, check_set_up_refusal};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let read = read_hop(&String::from_utf8_lossy(data))
        .and_then(|set_up| Ok((set_up, Game::set_up(&set_up, Options::default())?)));
    let (set_up, game) = match read {
        Ok(read) => read,
        Err(error) => return check_set_up_refusal(&error),
    };
    check_set_up(&set_up, &game);
    let again: Game = game.hop().parse().expect("what is written can be read");
    assert_eq!((again.key(), again.game_type()), (game.key(), game.game_type()));
    assert_eq!(again.hop(), game.hop());
});
