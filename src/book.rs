//! Opening books. Users store them: this is version 1, which `docs/search.md` describes.

use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::error::{Error, Result};
use crate::file;
use crate::game::Game;
use crate::memory;
use crate::piece::Bug;
use crate::position::{GameType, Move, Orientations};

const MAGIC: &[u8; 8] = b"HIVEBOOK";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = MAGIC.len() + 8;
const ENTRY_BYTES: usize = 17;
const CHECKSUM_BYTES: usize = 4;
const MAX_ENTRIES: usize = 10_000_000;
/// Enough to read the largest book, and to see that a file is longer.
pub const MAX_FILE_BYTES: usize = HEADER_BYTES + MAX_ENTRIES * ENTRY_BYTES + CHECKSUM_BYTES + 1;
pub const MAX_PACKED_MOVE: u32 = (1 << 29) - 1;

/// A move of a book. The order of the fields is the order of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    expansions: u8,
    key: u64,
    packed_move: u32,
    weight: u32,
}

/// A bit for each expansion: Mosquito 1, Ladybug 2, Pillbug 4.
fn expansion_bits(game_type: GameType) -> u8 {
    let bits = Bug::EXPANSIONS.into_iter().zip([1, 2, 4]);
    bits.filter(|&(bug, _)| game_type.pieces().has(bug)).map(|(_, bit)| bit).sum()
}

impl Entry {
    /// The key and the move are the canonical ones.
    pub fn new(game_type: GameType, key: u64, packed_move: u32, weight: u32) -> Self {
        Self { expansions: expansion_bits(game_type), key, packed_move, weight }
    }

    fn read(bytes: &[u8; ENTRY_BYTES]) -> Self {
        let &[expansions, key @ .., a, b, c, d, e, f, g, h] = bytes;
        Self {
            expansions,
            key: u64::from_le_bytes(key),
            packed_move: u32::from_le_bytes([a, b, c, d]),
            weight: u32::from_le_bytes([e, f, g, h]),
        }
    }

    fn position(self) -> (u8, u64) {
        (self.expansions, self.key)
    }

    fn identity(self) -> ((u8, u64), u32) {
        (self.position(), self.packed_move)
    }

    fn is_valid(self) -> bool {
        self.expansions < 8 && (1..=MAX_PACKED_MOVE).contains(&self.packed_move) && self.weight > 0
    }
}

/// The file of a book. Entries for one move are added up, and those without weight are left out.
pub fn write(mut entries: Vec<Entry>) -> Result<Vec<u8>> {
    entries.retain(|entry| entry.weight > 0);
    entries.sort_unstable();
    let moves = || entries.chunk_by(|a, b| a.identity() == b.identity());
    let count = moves().count();
    if count > MAX_ENTRIES {
        return Err(Error::Invalid(format!(
            "a book holds {MAX_ENTRIES} moves at most, not {count}"
        )));
    }
    let mut bytes = Vec::new();
    memory::reserve(&mut bytes, HEADER_BYTES + count * ENTRY_BYTES + CHECKSUM_BYTES)?;
    bytes.extend(MAGIC);
    bytes.extend(VERSION.to_le_bytes());
    bytes.extend((count as u32).to_le_bytes());
    for same in moves() {
        let weight = same.iter().try_fold(0_u32, |sum, entry| sum.checked_add(entry.weight));
        let weight = weight.ok_or_else(|| {
            Error::Invalid(format!("the weights of one move add up to more than {}", u32::MAX))
        })?;
        bytes.push(same[0].expansions);
        bytes.extend(same[0].key.to_le_bytes());
        bytes.extend(same[0].packed_move.to_le_bytes());
        bytes.extend(weight.to_le_bytes());
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// An opening book, for [`Settings::book`](crate::Settings::book): weighted moves for positions,
/// in any rotation or mirror image.
pub struct Book {
    /// As they are in the file, so that a process that plays one move loads them quickly.
    entries: Vec<[u8; ENTRY_BYTES]>,
    pub(crate) checksum: u32,
}

impl Book {
    /// Reads a book's file. An error names the file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        file::read_as("book", MAX_FILE_BYTES, path.as_ref(), Self::from_bytes)
    }

    /// Reads the contents of a book's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = |why: &str| Error::Invalid(format!("it is damaged: {why}"));
        let cut_short = || damaged("it is cut short");
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            return Err(Error::Invalid("it isn't a hive-core opening book".into()));
        };
        let (&version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let version = u32::from_le_bytes(version);
        if version != VERSION {
            return Err(Error::Invalid(format!(
                "it has version {version}: it is damaged, or from a later release"
            )));
        }
        let (&count, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let (body, &checksum) = rest.split_last_chunk().ok_or_else(cut_short)?;
        let (count, checksum) = (u32::from_le_bytes(count) as usize, u32::from_le_bytes(checksum));
        if count > MAX_ENTRIES || body.len() > count * ENTRY_BYTES {
            return Err(damaged("its length doesn't match its header"));
        }
        if body.len() < count * ENTRY_BYTES {
            return Err(cut_short());
        }
        if crc32fast::hash(&bytes[..bytes.len() - CHECKSUM_BYTES]) != checksum {
            return Err(damaged("its checksum doesn't match"));
        }
        let stored = body.as_chunks().0;
        let read = || stored.iter().map(Entry::read);
        if !read().all(Entry::is_valid) {
            return Err(damaged("an entry is out of range"));
        }
        if !read().map(Entry::identity).is_sorted_by(|a, b| a < b) {
            return Err(damaged("its entries are out of order"));
        }
        let mut entries = Vec::new();
        memory::reserve(&mut entries, count)?;
        entries.extend_from_slice(stored);
        Ok(Self { entries, checksum })
    }

    /// The book's legal moves for a game's position, with their weights. Of symmetric twins, it
    /// gives one.
    pub fn moves(&self, game: &Game) -> Vec<(Move, u32)> {
        self.among(game, &game.legal_moves())
    }

    /// A key leaves out the ply and the tournament rule, so an entry may be illegal here. It is
    /// therefore looked for among legal moves.
    fn among(&self, game: &Game, legal: &[Move]) -> Vec<(Move, u32)> {
        let orientations = Orientations::of(game.position());
        let here = (expansion_bits(game.game_type()), orientations.key());
        let first = self.entries.partition_point(|entry| Entry::read(entry).position() < here);
        let entries = self.entries[first..].iter().map(Entry::read);
        let found = entries.take_while(|entry| entry.position() == here).filter_map(|entry| {
            Some((orientations.find(game.position(), legal, entry.packed_move)?, entry.weight))
        });
        found.collect()
    }

    /// Draws one of some legal moves by weight. The draw depends only on the seed and the position,
    /// so a process that is started for one move plays as one that has played the whole game.
    pub(crate) fn choose(&self, game: &Game, legal: &[Move], seed: u64) -> Option<Move> {
        let moves = self.among(game, legal);
        let total: u64 = moves.iter().map(|&(_, weight)| u64::from(weight)).sum();
        let mixed = SplitMix64::seed_from_u64(seed).random::<u64>();
        let mut random = SplitMix64::seed_from_u64(mixed ^ game.position().canonical_key());
        let mut ticket = random.random::<u64>().checked_rem(total)?;
        let drawn = moves.into_iter().find(|&(_, weight)| {
            ticket.checked_sub(weight.into()).map(|rest| ticket = rest).is_none()
        });
        drawn.map(|(chosen, _)| chosen)
    }
}

#[test]
fn a_damaged_book_is_refused_and_a_forged_one_gives_only_legal_moves() -> Result<()> {
    let mut random = SplitMix64::seed_from_u64(1);
    let (mut game, mut games, mut entries) = (Game::default(), Vec::new(), Vec::new());
    for _ in 0..12 {
        let (legal, orientations) = (game.legal_moves(), Orientations::of(game.position()));
        let played = legal[random.random_range(..legal.len())];
        let packed = orientations.pack(game.position(), played);
        entries.push(Entry::new(game.game_type(), orientations.key(), packed, 3));
        games.push(game.clone());
        game.push(played)?;
    }
    let whole = write(entries)?;
    let book = Book::from_bytes(&whole)?;
    assert!(games.iter().all(|game| book.moves(game).len() == 1));
    assert!((0..whole.len()).all(|length| Book::from_bytes(&whole[..length]).is_err()));

    let (end, mut loaded) = (whole.len() - CHECKSUM_BYTES, 0);
    for seed in 0..2000 {
        let mut bytes = whole.clone();
        bytes[random.random_range(..end)] ^= 1 << random.random_range(0..8);
        assert!(Book::from_bytes(&bytes).is_err());
        let checksum = crc32fast::hash(&bytes[..end]);
        bytes[end..].copy_from_slice(&checksum.to_le_bytes());
        let Ok(forged) = Book::from_bytes(&bytes) else { continue };
        loaded += 1;
        for game in &games {
            let chosen = forged.choose(game, &game.legal_moves(), seed);
            assert!(chosen.is_none_or(|chosen| game.is_legal(chosen)));
        }
    }
    assert!(loaded > 500);
    Ok(())
}
