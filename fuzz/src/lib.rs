//! What the fuzzers share: games that are steered by bytes, and each back end's view of them.

use hive_core::Error;
use hive_core::Hex;
use hive_core::internals::bitboard::{BackendKind, Bitboard};
use hive_core::internals::encoding::{Action, Describe, Observation};
use hive_core::internals::eval::Network;
use hive_core::internals::notation::read_piece;
use hive_core::internals::piece::PieceSet;
use hive_core::internals::position::{
    AnyPosition, GameType, Layout, Move, MoveCount, MoveList, MovePicker, Position, PositionJob,
    WindowMove,
};
use hive_core::internals::rules::{Hive, SetUp};
use hive_core::{Game, Options};

/// Random play seldom leaves a small, flat hive, so a move is chosen among those of a style.
#[derive(Clone, Copy)]
pub enum Style {
    Any,
    Place,
    Stack,
    Stretch,
    Huddle,
}

impl Style {
    pub const ALL: [Self; 5] = [Self::Any, Self::Place, Self::Stack, Self::Stretch, Self::Huddle];

    /// One of the legal moves that suit the style best, unless the game is over.
    pub fn choose(self, game: &Game, choice: usize) -> Option<Move> {
        let mut moves = game.legal_moves();
        let best = moves.iter().map(|&legal| self.merit(game.position(), legal)).max()?;
        moves.retain(|&legal| self.merit(game.position(), legal) == best);
        Some(moves[choice % moves.len()])
    }

    fn merit(self, position: &AnyPosition, legal: Move) -> i64 {
        let Move::To(piece, to) = legal else { return 0 };
        let from = position.location(piece);
        let distance = |hex: Hex| i64::from(hex.length());
        match self {
            Self::Any => 0,
            Self::Place => from.is_none().into(),
            Self::Stack => position.pieces_at(to).len().into(),
            Self::Stretch if from.is_none() => distance(to),
            Self::Stretch => -1,
            Self::Huddle => from.map_or(0, distance) - distance(to),
        }
    }
}

/// Games from the empty board to a wide one, with stacks between.
pub fn sample_games() -> Vec<Game> {
    let game = |style: Style, plies| {
        let mut game = Game::new(GameType::FULL, Options::default());
        for ply in 0..plies {
            if let Some(chosen) = style.choose(&game, 7 * ply) {
                game.push_legal(chosen);
            }
        }
        game
    };
    let mut games = vec![game(Style::Any, 0), game(Style::Any, 1), game(Style::Any, 6)];
    games.extend(Style::ALL.map(|style| game(style, 40)));
    assert!(games.iter().any(|game| matches!(game.position(), AnyPosition::Wide(_))));
    games
}

#[derive(Debug, PartialEq)]
pub struct View {
    pub moves: Vec<Move>,
    pub count: u32,
    pub score: i32,
    pub observation: Observation,
    pub actions: Vec<Action>,
}

/// What every back end makes of a position. Panics if two differ.
pub fn agreed_view(position: &AnyPosition, network: &Network) -> View {
    let view = |backend| {
        let (moves, count, score) = position.run_with(backend, Look(network));
        let (mut observation, mut actions) = (Observation::default(), Vec::new());
        position
            .run_with(backend, Describe { observation: &mut observation, actions: &mut actions });
        View { moves, count, score, observation, actions }
    };
    let mut views = BackendKind::available().into_iter().map(view);
    let first = views.next().expect("the portable back end runs anywhere");
    views.for_each(|other| assert_eq!(other, first));
    first
}

struct Look<'a>(&'a Network);

impl PositionJob for Look<'_> {
    type Output = (Vec<Move>, u32, i32);

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> Self::Output {
        let (mut list, mut picker, mut score) = (MoveList::new(), MovePicker::new(), 0);
        let listed = list.fill::<B>(position);
        if position.outcome().is_none() {
            let hive = Hive::<B>::of(position);
            score = self.0.run::<B>(position);
            let picked = (0..picker.fill(&hive)).map(|number| picker.nth(&hive, number));
            assert_eq!(sorted(picked), sorted(listed.iter().copied()));
        }
        let moves = listed.iter().map(|&legal| position.user_move(legal)).collect();
        (moves, MoveCount::of::<B>(position), score)
    }
}

fn sorted(moves: impl Iterator<Item = WindowMove>) -> Vec<u16> {
    let mut numbers: Vec<_> = moves.map(|legal| legal.0).collect();
    numbers.sort_unstable();
    numbers
}

/// A refusal of text blames the notation or a rule, in one short line.
pub fn check_refusal(error: &Error) {
    assert!(matches!(error, Error::Notation(_) | Error::IllegalMove { .. }), "{error:?}");
    check_message(error);
}

/// A refusal of a position blames its text or its pieces, in one short line.
pub fn check_set_up_refusal(error: &Error) {
    assert!(matches!(error, Error::Notation(_) | Error::Invalid(_)), "{error:?}");
    check_message(error);
}

fn check_message(error: &Error) {
    let message = error.to_string();
    assert!((1..2000).contains(&message.len()), "{message}");
    assert!(!message.contains(char::is_control), "{message:?}");
}

/// The layout has just the pieces that the text names: none is lost, and none is made up.
pub fn check_layout(layout: &Layout, text: &str) {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let named: PieceSet = words.filter_map(|word| read_piece(word).ok()).collect();
    assert_eq!(layout.placed(), named);
}

/// The game stands as it was set up, the back ends agree on it, and moves can be played and undone.
pub fn check_set_up(set_up: &SetUp, game: &Game) {
    let position = game.position();
    assert_eq!(position.layout(), set_up.layout);
    assert_eq!((position.turn(), position.game_type()), (set_up.turn, set_up.game_type));
    assert!(set_up.ply.is_none_or(|ply| ply == i64::from(position.ply())));
    assert!(position.stunned().is_none() || position.stunned() == set_up.last_moved);
    let moves = agreed_view(position, Network::embedded()).moves;
    let mut played = game.clone();
    for &legal in moves.first().into_iter().chain(moves.last()) {
        played.push(legal).expect("a listed move is legal");
        assert_eq!(played.pop(), Some(legal));
        assert_eq!(played.position().key(), position.key());
    }
}
