//! A board for a user's own search, in which everything is a number.
//!
//! It is a stack of positions: `push` copies the top one and plays a move on the copy, and `pop`
//! drops it. Every method takes any integer, and refuses one that means nothing. Those that name a
//! back end `K` must be called inside `K::enter`.

mod codes;
mod jobs;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

use crate::bitboard::{Backend, Bitboard, Portable, Window};
use crate::encoding::{Observation, Observe};
use crate::error::Result;
use crate::eval::Network;
use crate::game::Game;
use crate::hex::{Direction, Hex};
use crate::memory;
use crate::piece::{Color, Piece, PieceSet};
use crate::position::{AnyPosition, Move, MoveList, Outcome, PieceSum, Position, WindowMove};
use crate::repetition::Occurrences;
use crate::rules::destinations;
use crate::search::score;
pub use codes::{CODES, PASS};
use codes::{Coder, move_of};
use jobs::*;

/// How many moves can be pushed and not yet popped.
pub const MAX_LINE: usize = 4096;
/// A cell's number holds its two coordinates modulo this. A hive spans less than half as much.
const CELL_SPAN: i32 = 64;
pub const CELLS: i64 = (CELL_SPAN * CELL_SPAN) as i64;
/// Few positions have more moves than this.
pub const USUAL_MOVES: usize = 128;
/// No move, no piece, no cell or no winner.
pub const NONE: i64 = -1;
/// The distance from no cell.
pub const FAR: i64 = 99;

/// Why a call was refused. The board is then as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    IllegalMove,
    GameOver,
    QueenInHand,
    NothingToPop,
    TooDeep,
    NoMemory,
    ReadOnly,
    NoSuchColor,
    NoSuchPiece,
    NoSuchCell,
    NoSuchCode,
    NoSuchDirection,
    OtherThread,
}

pub type Answer<T = i64> = std::result::Result<T, Refusal>;

const BUCKETS: usize = 1024;

struct Ply {
    position: AnyPosition,
    sum: PieceSum,
    outcome: Option<Outcome>,
    /// The code of the move that led here, or `NONE` for a null move.
    played: i64,
    /// The height in the stack of the last null move, or 0.
    last_null: usize,
    listing: Listing,
}

/// A position's legal moves, once they have been asked for. `push` checks a code against them.
struct Listing {
    is_filled: bool,
    /// A search usually pushes the moves in order, so the next one is checked first.
    next: usize,
    moves: MoveList,
}

impl Ply {
    fn of(game: &Game) -> Self {
        let position = game.position().centered();
        let (sum, outcome) = (position.piece_sum(), game.outcome());
        Self { position, sum, outcome, played: NONE, last_null: 0, listing: Listing::new() }
    }

    fn copy(&self) -> Self {
        Self { position: self.position.clone(), listing: Listing::new(), ..*self }
    }

    #[inline(always)]
    fn key(&self) -> u64 {
        self.position.key_from(self.sum)
    }

    #[inline(always)]
    fn bucket(&self) -> usize {
        (self.sum.bits() >> (u64::BITS - BUCKETS.ilog2())) as usize
    }
}

pub struct SearchBoard {
    /// The game up to the bottom of the stack.
    game: Arc<Game>,
    /// The counts of a game that doesn't keep its own, once they are asked for.
    counted: OnceLock<Occurrences>,
    /// For a position that is only shown: the moves that lead to it from `game`.
    shown_line: Vec<Move>,
    /// It never shrinks, so that a search allocates nothing.
    plies: Vec<Ply>,
    top: usize,
    /// How many positions of the stack fall in each bucket, by their pieces. A third occurrence
    /// needs two in one bucket, which spares nearly every key and exact count. If the game has had
    /// a position twice, one is enough, so all buckets start at 1.
    buckets: [u16; BUCKETS],
    random: Xoshiro256PlusPlus,
    /// The seed of the next copy. Copies that played the same random moves would be of little use.
    next_seed: AtomicU64,
    network: Arc<Network>,
    pub is_read_only: bool,
}

impl SearchBoard {
    pub fn new(game: Game, network: Arc<Network>, seed: u64) -> Self {
        let has_repeated =
            game.occurrences().is_some_and(|all| all.values().any(|&count| count > 1));
        Self {
            plies: vec![Ply::of(&game)],
            game: Arc::new(game),
            counted: OnceLock::new(),
            shown_line: Vec::new(),
            top: 0,
            buckets: [has_repeated.into(); BUCKETS],
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            next_seed: first_seed_of_copies(seed),
            network,
            is_read_only: false,
        }
    }

    /// A board with the same line, which may be changed even if this one is read-only.
    pub fn copy(&self, seed: Option<u64>) -> Result<Self> {
        memory::claim(size_of::<Self>())?;
        let seed = seed.unwrap_or_else(|| self.next_seed.fetch_add(1, Relaxed));
        if self.is_read_only {
            return Ok(Self::new(self.game()?, self.network.clone(), seed));
        }
        Ok(Self {
            plies: memory::collect(self.plies[..=self.top].iter().map(Ply::copy))?,
            game: self.game.clone(),
            counted: OnceLock::new(),
            shown_line: Vec::new(),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            next_seed: first_seed_of_copies(seed),
            network: self.network.clone(),
            ..*self
        })
    }

    /// Makes it a read-only view of the position after a line from its game, which isn't over.
    #[inline(always)]
    pub fn show(&mut self, position: AnyPosition, sum: PieceSum, line: &[Move]) {
        (self.top, self.is_read_only) = (0, true);
        line.clone_into(&mut self.shown_line);
        let ply = &mut self.plies[0];
        (ply.position, ply.sum, ply.outcome) = (position, sum, None);
        ply.listing.is_filled = false;
    }

    /// The game with the moves that are on the stack.
    pub fn game(&self) -> Result<Game> {
        let mut game = self.game.try_clone()?;
        self.shown_line.iter().for_each(|&played| game.push_legal(played));
        for [parent, child] in self.plies[..=self.top].windows(2).map(|pair| [&pair[0], &pair[1]]) {
            match parent.position.run_on::<Portable, _>(Decode(child.played)) {
                Some(played) => game.push(played)?,
                None => game.push_null()?,
            }
        }
        Ok(game)
    }

    #[inline(always)]
    fn ply(&self) -> &Ply {
        &self.plies[self.top]
    }

    #[inline(always)]
    pub fn position(&self) -> &AnyPosition {
        &self.ply().position
    }

    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.ply().key()
    }

    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.ply().outcome.is_some()
    }

    #[inline(always)]
    pub fn winner(&self) -> i64 {
        self.ply().outcome.and_then(Outcome::winner).map_or(NONE, |color| color as i64)
    }

    #[inline(always)]
    pub fn legal_moves<K: Backend>(&mut self) -> &[WindowMove] {
        let Ply { position, outcome, listing, .. } = &mut self.plies[self.top];
        if outcome.is_some() {
            return &[];
        }
        if !listing.is_filled {
            position.run_on::<K, _>(&mut *listing);
        }
        listing.moves.as_slice()
    }

    /// Writes the codes of the moves that `legal_moves` has listed. `codes` may have room to spare.
    #[inline(always)]
    pub fn write_codes(&self, codes: &mut [i32]) {
        let (moves, coder) = (&self.ply().listing.moves, self.coder());
        let mut written = 0;
        // A fixed length needs no loop, whose end the processor couldn't predict.
        if let Some(codes) = codes.first_chunk_mut::<USUAL_MOVES>() {
            // Widening in a pass of its own lets the first use vectors of twice as many moves.
            let mut short = [0; USUAL_MOVES];
            for (code, &listed) in short.iter_mut().zip(moves.padded::<USUAL_MOVES>()) {
                *code = coder.piece_move_code(listed);
            }
            codes.iter_mut().zip(&short).for_each(|(code, &short)| *code = short.into());
            written = USUAL_MOVES;
        }
        if written < codes.len() {
            for (code, &listed) in codes[written..].iter_mut().zip(&moves.as_slice()[written..]) {
                *code = coder.piece_move_code(listed).into();
            }
        }
        if let (&[WindowMove::PASS], Some(code)) = (moves.padded(), codes.first_mut()) {
            *code = PASS as i32;
        }
    }

    #[inline(always)]
    fn coder(&self) -> Coder {
        match self.position() {
            AnyPosition::Narrow(position) => Coder::of(position),
            AnyPosition::Wide(position) => Coder::of(position),
        }
    }

    #[inline(always)]
    pub fn legal_move_count<K: Backend>(&self) -> i64 {
        if self.is_over() { 0 } else { self.position().run_on::<K, _>(Count).into() }
    }

    #[inline(always)]
    pub fn is_legal<K: Backend>(&mut self, code: i64) -> bool {
        let Ply { position, outcome, listing, .. } = &mut self.plies[self.top];
        outcome.is_none() && position.run_on::<K, _>(IsLegal(listing, code))
    }

    #[inline(always)]
    pub fn random_move<K: Backend>(&mut self) -> Answer {
        let count = self.legal_moves::<K>().len();
        if count == 0 {
            return Err(Refusal::GameOver);
        }
        let (coder, listing) = (self.coder(), &mut self.plies[self.top].listing);
        listing.next = self.random.random_range(0..count);
        Ok(coder.code(listing.moves.as_slice()[listing.next]))
    }

    #[inline(always)]
    pub fn push<K: Backend>(&mut self, code: i64) -> Answer<()> {
        let [parent, child] = self.room()?;
        (child.sum, child.last_null) = (parent.sum, parent.last_null);
        if !parent.position.run_on::<K, _>(Push { listing: &mut parent.listing, child, code }) {
            return Err(Refusal::IllegalMove);
        }
        let bucket = child.bucket();
        self.top += 1;
        self.buckets[bucket] += 1;
        if self.buckets[bucket] >= 2 && self.game.options().repetition && self.repetitions() >= 3 {
            self.plies[self.top].outcome = Some(Outcome::Repetition);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push_null(&mut self) -> Answer<()> {
        let height = self.top + 1;
        let [parent, child] = self.room()?;
        if !parent.position.placed().contains(parent.position.turn().queen()) {
            return Err(Refusal::QueenInHand);
        }
        child.position = parent.position.clone();
        child.position.play_null();
        (child.sum, child.outcome, child.listing.is_filled) = (parent.sum, None, false);
        (child.played, child.last_null) = (NONE, height);
        self.top = height;
        Ok(())
    }

    /// Returns the code of the move, or `NONE` for a null move.
    #[inline(always)]
    pub fn pop(&mut self) -> Answer {
        if self.is_read_only || self.top == 0 {
            return Err(if self.is_read_only { Refusal::ReadOnly } else { Refusal::NothingToPop });
        }
        let (bucket, played) = (self.ply().bucket(), self.ply().played);
        self.buckets[bucket] -= u16::from(played != NONE);
        self.top -= 1;
        Ok(played)
    }

    /// The top ply and a spare one above it, if a move may be pushed.
    #[inline(always)]
    fn room(&mut self) -> Answer<&mut [Ply; 2]> {
        if self.is_read_only || self.is_over() {
            return Err(if self.is_read_only { Refusal::ReadOnly } else { Refusal::GameOver });
        }
        if self.top + 1 == self.plies.len() {
            self.grow()?;
        }
        self.plies[self.top..].first_chunk_mut().ok_or(Refusal::NoMemory)
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) -> Answer<()> {
        if self.top == MAX_LINE {
            return Err(Refusal::TooDeep);
        }
        self.plies.try_reserve(1).map_err(|_| Refusal::NoMemory)?;
        self.plies.push(Ply::of(&self.game));
        Ok(())
    }

    /// How often the position has occurred, this time included. As in a `Game`, only the positions
    /// since the last null move count.
    #[cold]
    #[inline(never)]
    pub fn repetitions(&self) -> i64 {
        let Ply { position, sum, last_null, .. } = self.ply();
        let key = position.repetition_key_from(*sum);
        let counted = || self.counted.get_or_init(|| self.game.count_occurrences());
        let before = self.game.occurrences().unwrap_or_else(counted);
        let mut count =
            before.get(&key).filter(|_| *last_null == 0).map_or(0, |&count| count.into());
        for ply in &self.plies[last_null + 1..=self.top] {
            let is_alike = ply.sum.bits() == sum.bits();
            count += i64::from(is_alike && ply.position.repetition_key_from(ply.sum) == key);
        }
        if !self.shown_line.is_empty() {
            let mut earlier = self.game.position().clone();
            for &played in &self.shown_line {
                earlier.play(played);
                count += i64::from(earlier.repetition_key() == key);
            }
        }
        count.max(1)
    }

    pub fn stunned(&self) -> i64 {
        self.position().stunned().map_or(NONE, |piece| piece.ordinal() as i64)
    }

    /// The codes of a piece's legal moves, by row and column.
    pub fn moves_of(&self, piece: i64) -> Answer<Vec<i32>> {
        let piece = piece_of(piece)?;
        let moves = if self.is_over() { Vec::new() } else { self.position().moves_of(piece) };
        Ok(moves.into_iter().map(|legal| self.encode(legal) as i32).collect())
    }

    /// The network's logit for each of `legal_moves`.
    #[inline(always)]
    pub fn priors<K: Backend>(&mut self) -> Vec<f32> {
        if self.legal_moves::<K>().is_empty() {
            return Vec::new();
        }
        self.position().run(Priors(&self.network.policy, self.ply().listing.moves.as_slice()))
    }

    pub fn neighbor(&self, cell: i64, direction: i64) -> Answer {
        let direction = *Direction::ALL.get(direction as usize).ok_or(Refusal::NoSuchDirection)?;
        Ok(self.hex(cell)?.map_or(NONE, |hex| cell_of(hex.neighbor(direction))))
    }

    /// The move that a code stands for here, legal or not.
    pub fn decode(&self, code: i64) -> Answer<Move> {
        self.position().run_on::<Portable, _>(Decode(code)).ok_or(Refusal::NoSuchCode)
    }

    /// The code of a legal move.
    pub fn encode(&self, legal: Move) -> i64 {
        self.position().run_on::<Portable, _>(Encode(legal))
    }

    #[inline(always)]
    pub fn pack_move<K: Backend>(&mut self, code: i64) -> Answer {
        if self.is_legal::<K>(code) {
            Ok(self.position().run_on::<Portable, _>(Pack(code)))
        } else {
            Err(Refusal::IllegalMove)
        }
    }

    #[inline(always)]
    pub fn unpack_move<K: Backend>(&mut self, packed: i64) -> i64 {
        let code = u32::try_from(packed)
            .map_or(NONE, |packed| self.position().run_on::<Portable, _>(Unpack(packed)));
        if self.is_legal::<K>(code) { code } else { NONE }
    }

    #[inline(always)]
    pub fn queen_neighbors(&self, color: i64) -> Answer {
        let color = *Color::BOTH.get(color as usize).ok_or(Refusal::NoSuchColor)?;
        Ok(self.position().queen_neighbors(color).into())
    }

    #[inline(always)]
    pub fn pinned<K: Backend>(&self) -> i64 {
        mask(self.position().run_on::<K, _>(Pinned))
    }

    pub fn in_hand(&self) -> i64 {
        mask(self.position().in_hand())
    }

    #[inline(always)]
    pub fn write_mobility<K: Backend>(&self, counts: &mut [i32; Piece::COUNT]) {
        if self.is_over() {
            counts.fill(0)
        } else {
            self.position().run_on::<K, _>(Mobility(counts))
        }
    }

    #[inline(always)]
    pub fn observe<K: Backend>(&self) -> Observation {
        self.position().run_on::<K, _>(Observe)
    }

    pub fn evaluate(&self) -> i64 {
        score::at_a_glance(&self.network, self.position(), self.ply().outcome).into()
    }

    pub fn location(&self, piece: i64) -> Answer {
        Ok(self.position().location(piece_of(piece)?).map_or(NONE, cell_of))
    }

    pub fn level(&self, piece: i64) -> Answer {
        let (piece, position) = (piece_of(piece)?, self.position());
        Ok(if position.placed().contains(piece) { position.level(piece).into() } else { NONE })
    }

    pub fn top_at(&self, cell: i64) -> Answer {
        let top = self.hex(cell)?.and_then(|hex| self.position().top_at(hex));
        Ok(top.map_or(NONE, |piece| piece.ordinal() as i64))
    }

    #[inline(always)]
    pub fn beside<K: Backend>(&self, cell: i64) -> Answer {
        Ok(self.hex(cell)?.map_or(0, |hex| mask(self.position().run_on::<K, _>(Beside(hex)))))
    }

    pub fn distance(&self, from: i64, to: i64) -> Answer {
        Ok(self.hex(from)?.zip(self.hex(to)?).map_or(FAR, |(from, to)| (from - to).length().into()))
    }

    pub fn piece_of(&self, code: i64) -> Answer {
        Ok(if let Move::To(piece, _) = self.decode(code)? { piece.ordinal() as i64 } else { NONE })
    }

    pub fn destination(&self, code: i64) -> Answer {
        Ok(if let Move::To(_, to) = self.decode(code)? { cell_of(to) } else { NONE })
    }

    /// Of the cells that have this number, the one at the hive.
    #[inline(always)]
    pub fn hex(&self, cell: i64) -> Answer<Option<Hex>> {
        if !(0..CELLS).contains(&cell) {
            return if cell == NONE { Ok(None) } else { Err(Refusal::NoSuchCell) };
        }
        let position = self.position();
        let near = position.placed().first().and_then(|piece| position.location(piece));
        let near = near.unwrap_or(Hex::ORIGIN);
        let Hex { q, r } = Hex::new(cell as i32 % CELL_SPAN, cell as i32 / CELL_SPAN) - near;
        let least =
            |axis: i32| axis.wrapping_add(CELL_SPAN / 2).rem_euclid(CELL_SPAN) - CELL_SPAN / 2;
        Ok(Some(near + Hex::new(least(q), least(r))))
    }
}

/// It is a hash, so that the copies of boards with seeds 1, 2 and 3 don't share seeds.
fn first_seed_of_copies(seed: u64) -> AtomicU64 {
    AtomicU64::new(SplitMix64::seed_from_u64(!seed).random())
}

fn cell_of(hex: Hex) -> i64 {
    (hex.r.rem_euclid(CELL_SPAN) * CELL_SPAN + hex.q.rem_euclid(CELL_SPAN)).into()
}

fn piece_of(number: i64) -> Answer<Piece> {
    let (side, slot) = (number as usize / Piece::PER_SIDE, number as usize % Piece::PER_SIDE);
    Ok(Piece::new(*Color::BOTH.get(side).ok_or(Refusal::NoSuchPiece)?, slot as u8))
}

/// A bit for each piece, by its place among the 28.
#[inline(always)]
fn mask(pieces: PieceSet) -> i64 {
    let [white, black] =
        Color::BOTH.map(|color| (pieces & color.pieces()).0 >> color.queen().index());
    (white | black << Piece::PER_SIDE).into()
}

impl Listing {
    fn new() -> Self {
        Self { is_filled: false, next: 0, moves: MoveList::new() }
    }

    /// The legal move of a code, in a game that isn't over.
    #[inline(always)]
    fn legal<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        code: i64,
    ) -> Option<WindowMove> {
        let candidate = move_of(position, code)?;
        if self.is_filled && self.moves.as_slice().get(self.next) == Some(&candidate) {
            self.next += 1;
            return Some(candidate);
        }
        self.search_for::<B>(position, candidate).then_some(candidate)
    }

    #[inline(never)]
    fn search_for<B: Bitboard>(
        &mut self,
        position: &Position<B::Window>,
        candidate: WindowMove,
    ) -> bool {
        B::Backend::enter(
            #[inline(always)]
            move || match candidate.parts() {
                _ if self.is_filled => self
                    .moves
                    .as_slice()
                    .iter()
                    .fold(false, |found, &other| found | (other == candidate)),
                Some((piece, to)) => destinations::<B>(position, piece).contains(to),
                None => AnyPosition::from(position).is_legal(Move::Pass),
            },
        )
    }
}
