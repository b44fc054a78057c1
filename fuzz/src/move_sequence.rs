//! Moves played and taken back: at each step all back ends, and all ways of asking, agree.
//!
//! The first byte sets the rules. Each later pair is a style, or a step back, and a choice.

#![no_main]

use std::collections::HashSet;

use hive_core::Hex;
use hive_core::internals::bitboard::{BackendKind, Bitboard, Window};
use hive_core::internals::encoding;
use hive_core::internals::eval::Network;
use hive_core::internals::notation::{read_game, write_game};
use hive_core::internals::piece::{Bug, Piece, PieceSet};
use hive_core::internals::position::{GameType, Move, Position, PositionJob};
use hive_core::internals::rules::Hive;
use hive_core::{Game, Options};
use hive_core_fuzz::{Style, View, agreed_view, check_refusal};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&rules, steps)) = data.split_first() else { return };
    let mut game = new_game(rules);
    let mut earlier = Vec::new();
    for &[style, choice] in steps.as_chunks().0 {
        let view = checked_view(&mut game, choice.into());
        let style = Style::ALL.get(usize::from(style) % (Style::ALL.len() + 1));
        if let Some(chosen) = style.and_then(|style| style.choose(&game, choice.into())) {
            earlier.push((view, game.position().key()));
            game.push(chosen).unwrap();
        } else if game.pop().is_some() {
            let now = (agreed_view(game.position(), Network::embedded()), game.position().key());
            assert_eq!(Some(now), earlier.pop());
        }
    }
    assert_eq!(read_game(&write_game(&game), game.options()), Ok(game));
});

fn new_game(rules: u8) -> Game {
    let has = |bit: usize| rules >> bit & 1 == 1;
    let expansions = (0..3).filter(|&bit| has(bit)).map(|bit| Bug::EXPANSIONS[bit]);
    let options = Options { tournament: has(3), repetition: has(4) };
    Game::new(expansions.fold(GameType::BASE, GameType::with), options)
}

fn checked_view(game: &mut Game, choice: usize) -> View {
    let position = game.position();
    let view = agreed_view(position, Network::embedded());
    let moves = position.legal_moves();
    // A new frame finds anew what moves keep up to date.
    let fresh = position.centered();
    assert_eq!((&fresh.legal_moves(), fresh.pinned()), (&moves, position.pinned()));
    assert_eq!((view.count as usize, view.moves.len()), (moves.len(), moves.len()));
    assert_eq!(view.moves.iter().collect::<HashSet<_>>(), moves.iter().collect());
    assert_eq!(view.actions.iter().collect::<HashSet<_>>().len(), moves.len());
    for (&legal, &action) in moves.iter().zip(&view.actions).skip(choice % 8).step_by(8) {
        assert_eq!(encoding::encode(position, legal), action);
        assert_eq!(encoding::decode(position, action), Ok(legal));
    }
    if game.outcome().is_none() {
        check_legality(game, &moves, choice);
    }
    view
}

/// One piece has just its listed destinations, and a move to another cell is refused.
fn check_legality(game: &mut Game, moves: &[Move], choice: usize) {
    let piece = PieceSet::ALL.into_iter().nth(choice % Piece::COUNT).unwrap();
    let listed: Vec<_> = moves
        .iter()
        .copied()
        .filter(|&legal| matches!(legal, Move::To(p, _) if p == piece))
        .collect();
    for backend in BackendKind::available() {
        assert_eq!(game.position().run_with(backend, MovesOf(piece)), listed);
    }
    let near = game.position().location(piece).unwrap_or(Hex::ORIGIN);
    let candidate = Move::To(piece, near.neighbors()[choice % 6]);
    let key = game.position().key();
    match game.push(candidate) {
        Ok(()) => assert!(game.pop() == Some(candidate) && listed.contains(&candidate)),
        Err(error) => {
            check_refusal(&error);
            assert!(!listed.contains(&candidate));
        }
    }
    assert_eq!(game.position().key(), key);
}

struct MovesOf(Piece);

impl PositionJob for MovesOf {
    type Output = Vec<Move>;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Vec<Move> {
        let cells = Hive::<B>::of(position).destinations(self.0).store();
        cells.cells().map(|cell| Move::To(self.0, position.hex(cell))).collect()
    }
}
