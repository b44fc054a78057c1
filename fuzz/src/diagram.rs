//! Any text as a diagram.

#![no_main]

use hive_core::Hex;
use hive_core::internals::notation::{read_diagram, write_diagram};
use hive_core::internals::piece::Color;
use hive_core::internals::position::GameType;
use hive_core::internals::rules::SetUp;
use hive_core::{Game, Options};
use hive_core_fuzz::{check_layout, check_set_up, check_set_up_refusal};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let layout = match read_diagram(&text) {
        Ok(layout) => layout,
        Err(error) => return check_set_up_refusal(&error),
    };
    if !layout.placed().is_empty() {
        assert!(!layout.pieces_at(Hex::ORIGIN).is_empty());
        check_layout(&layout, &text);
    }
    let written = write_diagram(&layout);
    for again in [written.as_str(), &written.to_uppercase(), &written.replace('\n', " \r\n")] {
        assert_eq!(read_diagram(again), Ok(layout), "{again}");
    }
    let (game_type, turn) = (GameType::FULL, Color::White);
    let set_up = SetUp { layout, game_type, turn, last_moved: None, ply: None };
    match Game::set_up(&set_up, Options::default()) {
        Ok(game) => check_set_up(&set_up, &game),
        Err(error) => check_set_up_refusal(&error),
    }
});
