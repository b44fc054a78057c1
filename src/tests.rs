//! The core as a whole, without Python. The rule-by-rule tests are in `tests/`, where they run on
//! the reference too; these can run under an emulator.

use std::collections::HashSet;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::bitboard::{BackendKind, Bitboard};
use crate::encoding::{self, Describe, Observation};
use crate::eval::{Network, Weights};
use crate::game::{Game, Options};
use crate::hex::Symmetry;
use crate::notation::{read_game, write_game};
use crate::parallel::Interrupt;
use crate::perft::Perft;
use crate::piece::Color;
use crate::position::{
    AnyPosition, GameType, Move, MoveList, MovePicker, Outcome, Position, PositionJob,
};
use crate::rules::Hive;
use crate::search::{Limits, Request, WinningMove, Workspace};

/// Calls `check` on every position of some random games.
fn for_each_position(games: u64, mut check: impl FnMut(&Game)) {
    for seed in 0..games {
        let (mut game, random) =
            (Game::new(GameType::FULL, Options::default()), &mut Random::seed_from_u64(seed));
        while game.outcome().is_none() && game.position().ply() < 200 {
            check(&game);
            game.push(*game.legal_moves().choose(random).unwrap()).unwrap();
        }
    }
}

/// The moves by the list and by their numbers, the evaluation and the priors.
struct Everything;

impl PositionJob for Everything {
    type Output = (Vec<Move>, Vec<Move>, i32, Vec<i32>);

    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Self::Output {
        let hive = Hive::<B>::of(position);
        let mut picker = MovePicker::new();
        (
            MoveList::new()
                .fill::<B>(position)
                .iter()
                .map(|&legal| position.user_move(legal))
                .collect(),
            (0..picker.fill(&hive))
                .map(|number| position.user_move(picker.nth(&hive, number)))
                .collect(),
            Network::embedded().as_ref().run::<B>(position),
            (&Network::embedded().policy).run::<B>(position),
        )
    }
}

#[test]
fn perft_from_the_start_matches_the_published_counts() {
    for (game_type, count) in [("Base", 12_219_480), ("Base+MLP", 192_353_904)] {
        let game = read_game(game_type, Options { tournament: true, repetition: true }).unwrap();
        for (threads, lists_last_ply) in [(1, true), (2, false)] {
            let perft = Perft { threads, lists_last_ply, interrupt: &Interrupt::never() };
            assert_eq!(perft.count(game.position(), 6), count);
        }
    }
}

#[test]
fn all_sinks_and_back_ends_give_the_same_moves() {
    let mut wide = 0;
    for_each_position(60, |game| {
        let (position, moves) = (game.position(), game.legal_moves());
        wide += usize::from(matches!(position, AnyPosition::Wide(_)));
        let expected = position.run(Everything);
        assert_eq!(position.legal_move_count() as usize, moves.len());
        for found in [&expected.0, &expected.1] {
            assert_eq!(found.len(), moves.len(), "{}", write_game(game));
            assert_eq!(found.iter().collect::<HashSet<_>>(), moves.iter().collect());
        }
        for backend in BackendKind::available() {
            assert_eq!(position.run_with(backend, Everything), expected, "{}", write_game(game));
        }
    });
    assert!(wide > 0);
}

#[test]
fn pop_undoes_push_and_text_gives_the_game_back() {
    for_each_position(8, |game| {
        let mut copy = read_game(&write_game(game), Options::default()).unwrap();
        for &legal in game.legal_moves().iter().step_by(7) {
            copy.push(legal).unwrap();
            assert_eq!(copy.pop(), Some(legal));
        }
        assert_eq!((&copy, copy.position().key()), (game, game.position().key()));
        assert_eq!(copy.legal_moves(), game.legal_moves());
    });
}

#[test]
fn the_incremental_key_is_the_key() {
    struct Check;
    impl PositionJob for Check {
        type Output = ();
        fn run<B: Bitboard>(self, position: &Position<B::Window>) {
            for &legal in MoveList::new().fill::<B>(position) {
                let (mut next, mut sum) = (*position, position.piece_sum());
                next.play_with_sum::<B>(legal, &mut sum);
                assert_eq!(next.key_from(sum), next.reframed().key());
            }
        }
    }
    for_each_position(10, |game| game.position().run(Check));
}

#[test]
fn stuns_have_one_repetition_key_exactly_where_they_leave_the_same_moves() {
    let mut twins = 0;
    for_each_position(40, |game| {
        let mut position = game.position().clone();
        let stuns = (position.lone() - position.pinned()).into_iter().map(Some).chain([None]);
        let seen: Vec<_> = stuns
            .map(|stun| {
                position.set_last_moved(stun);
                (position.repetition_key(), position.legal_moves())
            })
            .collect();
        let unstunned = &seen[seen.len() - 1];
        for (index, first) in seen.iter().enumerate() {
            for second in &seen[..index] {
                assert_eq!(first.0 == second.0, first.1 == second.1, "{}", write_game(game));
                twins += usize::from(first == second && first != unstunned);
            }
        }
    });
    assert!(twins > 0, "no two stuns took the same moves away");
}

#[test]
fn what_moves_keep_up_to_date_is_what_a_new_frame_finds() {
    let mut kept = (AnyPosition::new(GameType::FULL, false), None);
    for_each_position(40, |game| {
        let (position, fresh) = (game.position(), game.position().centered());
        let (old, new) = (position.run(Everything), fresh.run(Everything));
        assert_eq!((old.2, old.3), (new.2, new.3));
        assert_eq!(
            (position.pinned(), position.legal_moves()),
            (fresh.pinned(), fresh.legal_moves())
        );
        match (game.history().next_back(), &mut kept) {
            (Some(played), (before, Some(sum))) => {
                before.play_with_sum(played, sum);
                assert_eq!(before.key_from(*sum), fresh.key());
            }
            _ => kept = (position.clone(), Some(position.piece_sum())),
        }
    });
}

#[test]
fn a_win_in_one_is_found_exactly_where_there_is_one() {
    let mut wins = 0;
    for_each_position(60, |game| {
        let (position, won) = (game.position(), Some(Outcome::Won(game.position().turn())));
        let mut winners = position.legal_moves();
        winners.retain(|&legal| {
            let mut next = position.clone();
            next.play(legal);
            next.outcome() == won
        });
        match position.run(WinningMove) {
            Some(found) => assert!(winners.contains(&found), "{}", write_game(game)),
            None => assert_eq!(winners, [], "{}", write_game(game)),
        }
        wins += winners.len();
    });
    assert!(wins > 0);
}

#[test]
fn listed_actions_are_those_of_the_legal_moves() {
    for_each_position(20, |game| {
        let (position, mut actions) = (game.position(), Vec::new());
        position.run(Describe { observation: &mut Observation::default(), actions: &mut actions });
        let expected: Vec<_> =
            game.legal_moves().iter().map(|&legal| encoding::encode(position, legal)).collect();
        assert_eq!(actions, expected, "{}", write_game(game));
    });
}

#[test]
fn the_evaluation_is_the_same_under_each_symmetry() {
    for_each_position(3, |game| {
        for symmetry in Symmetry::all() {
            let mut image = AnyPosition::new(GameType::FULL, false);
            for played in game.history() {
                let Move::To(piece, to) = played else { return };
                image.play(Move::To(piece, symmetry.apply(to)));
            }
            assert_eq!(image.run(Everything).2, game.position().run(Everything).2);
        }
    });
}

#[test]
fn the_engine_beats_a_random_player() {
    let (mut game, random) =
        (Game::new(GameType::FULL, Options::default()), &mut Random::seed_from_u64(0));
    let (mut engine, limits) =
        (Workspace::new(1, 1).unwrap(), Limits { depth: Some(2), ..Limits::default() });
    let interrupt = &Interrupt::never();
    while game.outcome().is_none() && game.position().ply() < 100 {
        let request = Request::new(&game, Network::embedded(), limits, interrupt);
        let chosen = match game.position().turn() {
            Color::White => *game.legal_moves().choose(random).unwrap(),
            Color::Black => engine.search(&request, |_, _| {}).unwrap().lines[0].moves[0],
        };
        game.push(chosen).unwrap();
    }
    assert_eq!(game.outcome(), Some(Outcome::Won(Color::Black)));
}

#[test]
fn weights_survive_a_round_trip_and_damaged_ones_are_refused() {
    let weights = Weights::from_bytes(Network::BUILT_IN_FILE).unwrap();
    let mut bytes = weights.to_bytes();
    assert_eq!(Weights::from_bytes(&bytes), Ok(weights));
    assert!(Network::from_bytes(&bytes[..bytes.len() - 1]).is_err());
    *bytes.last_mut().unwrap() ^= 1;
    assert!(Network::from_bytes(&bytes).is_err());
}
