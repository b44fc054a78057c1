//! Any bytes as a book. They are also tried with the right checksum, to get past that check.

#![no_main]

use std::sync::LazyLock;

use hive_core::{Book, Error, Game};

/// The positions of the stored book, which is the seed.
static GAMES: LazyLock<Vec<Game>> = LazyLock::new(|| {
    let mut game: Game = r"Base+MLP;;;wP;bS1 wP-;wQ -wP;bQ bS1-;wB1 \wQ".parse().unwrap();
    std::iter::from_fn(|| game.pop().map(|_| game.clone())).collect()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let body = &data[..data.len().saturating_sub(4)];
    let sealed = [body, &crc32fast::hash(body).to_le_bytes()].concat();
    assert!(data == sealed || Book::from_bytes(data).is_err());
    match Book::from_bytes(&sealed) {
        Err(error) => assert!(matches!(error, Error::Invalid(_))),
        Ok(book) => {
            for game in GAMES.iter() {
                assert!(
                    book.moves(game).iter().all(|&(one, weight)| game.is_legal(one) && weight > 0)
                );
            }
        }
    }
});
