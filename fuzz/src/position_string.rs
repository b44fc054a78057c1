//! Any text as a position string.

#![no_main]

use hive_core::internals::notation::{read_game, read_position, write_game, write_position};
use hive_core::{Game, Options};
use hive_core_fuzz::{check_layout, check_set_up, check_set_up_refusal};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let set_up = match read_position(&text) {
        Ok(set_up) => set_up,
        Err(error) => return check_set_up_refusal(&error),
    };
    let rows = text.split(':').nth(2).expect("it was read");
    check_layout(&set_up.layout, rows);

    let options = Options::default();
    let game = match Game::set_up(&set_up, options) {
        Ok(game) => game,
        Err(error) => return check_set_up_refusal(&error),
    };
    check_set_up(&set_up, &game);
    let written = write_position(game.position()).expect("a set-up is within the limits");
    assert_eq!(read_game(&written, options).as_ref(), Ok(&game));
    assert_eq!(read_game(&write_game(&game), options).as_ref(), Ok(&game));
});
