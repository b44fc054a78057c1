//! Any text as a move, in each of some games.

#![no_main]

use std::sync::LazyLock;

use hive_core::Game;
use hive_core::internals::notation::MoveText;
use hive_core_fuzz::{check_refusal, sample_games};

static GAMES: LazyLock<Vec<Game>> = LazyLock::new(sample_games);

/// The text without what readers overlook: spaces, letter case, and a 1 after a name.
fn essence(text: &str) -> String {
    text.to_ascii_lowercase().replace(|c: char| c == '1' || c.is_ascii_whitespace(), "")
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let read = match MoveText::read(&text) {
        Ok(read) => read,
        Err(error) => return check_refusal(&error),
    };
    assert_eq!(essence(&read.to_string()), essence(&text));
    assert_eq!(MoveText::read(&read.to_string()), Ok(read));
    for before in GAMES.iter() {
        let mut game = before.clone();
        match read.resolve(&game).and_then(|meant| game.push(meant)) {
            Ok(()) => {
                let played = game.pop().unwrap();
                assert!(before.legal_moves().contains(&played));
                assert_eq!(MoveText::of(before.position(), played).resolve(before), Ok(played));
            }
            Err(error) => {
                check_refusal(&error);
                assert!(
                    !read.resolve(&game).is_ok_and(|meant| game.legal_moves().contains(&meant))
                );
            }
        }
        assert_eq!((&game, game.position().key()), (before, before.position().key()));
    }
});
