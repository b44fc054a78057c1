//! HOP, hivegame.com's position string: a walk over the hive, which `docs/api.md` describes.
//!
//! `base,QSs+q2=B,b`

use super::unreadable;
use crate::error::{Error, Result, quoted};
use crate::hex::{Direction, Hex};
use crate::piece::{Bug, Color, Piece, PieceSet};
use crate::position::{AnyPosition, GameType, Layout};
use crate::rules::SetUp;

/// The signs of turns, and their sixths of a circle clockwise.
const TURNS: [(char, usize); 2] = [('+', 5), ('-', 1)];

/// Whether text that is no position string is meant as a HOP.
pub fn is_hop(text: &str) -> bool {
    text.contains(',')
}

/// Reads the text. Like pieces are numbered in the order in which they are written.
pub fn read_hop(text: &str) -> Result<SetUp> {
    let refused = |why: String| unreadable(text, &format!("a HOP, such as QA-a,w: {why}"));
    let (game, steps, side) = match text.splitn(4, ',').map(str::trim_ascii).collect::<Vec<_>>()[..]
    {
        [steps, side] => ("", steps, side),
        [game, steps, side] => (game, steps, side),
        _ => return Err(refused("it must have two or three fields".into())),
    };
    let game_type = read_game(game).map_err(refused)?;
    let turn = read_side(side)
        .ok_or_else(|| refused(format!("the side to move is w or b, not {}", quoted(side))))?;
    let Walk { layout, marked, .. } = Walk::along(steps, game_type).map_err(refused)?;
    let set_up = SetUp { layout, game_type, turn, last_moved: None, ply: None };
    // The site also marks a piece that was only placed, so a mark counts only where it stuns.
    // A placed piece touches no enemy, except the second of the game.
    let mut position = set_up.position(false)?;
    position.set_last_moved(marked.filter(|_| layout.placed().len() > 2));
    Ok(SetUp { last_moved: position.stunned(), ..set_up })
}

type Reading<T> = std::result::Result<T, String>;

const DRAGONFLY: &str = "the Dragonfly isn't supported";

/// How many of each bug White and Black have.
type Inventory = [[i64; Bug::ALL.len()]; 2];

fn inventory_of(game_type: GameType) -> Inventory {
    [Bug::ALL.map(|bug| if game_type.pieces().has(bug) { bug.count().into() } else { 0 }); 2]
}

/// The field is a name or a list of pieces, and then lists to add or take away, as in
/// `ultimate-Pp`. The game type is the one with just the pieces that result.
fn read_game(text: &str) -> Reading<GameType> {
    let unknown = || {
        if text.contains(['d', 'D']) {
            return DRAGONFLY.into();
        }
        format!("{} isn't one of the eight game types", quoted(text))
    };
    // An older form, such as `base+ml`, names only Black's additions.
    let is_old = |added: &&str| added.chars().all(|letter| "mlp".contains(letter));
    let implied = text.strip_prefix("base+").filter(is_old).unwrap_or("").to_ascii_uppercase();
    let whole = format!("{text}{implied}");
    let mut lists = whole.split(['+', '-']);
    let mut inventory = Inventory::default();
    match lists.next().unwrap_or("") {
        name if name.eq_ignore_ascii_case("base") => inventory = inventory_of(GameType::BASE),
        name if name.eq_ignore_ascii_case("ultimate") || text.is_empty() => {
            inventory = inventory_of(GameType::FULL);
        }
        list => add_pieces(&mut inventory, 1, list).ok_or_else(unknown)?,
    }
    for (sign, list) in whole.matches(['+', '-']).zip(lists) {
        add_pieces(&mut inventory, if sign == "+" { 1 } else { -1 }, list).ok_or_else(unknown)?;
    }
    let added = Bug::EXPANSIONS.into_iter().filter(|&bug| inventory[0][bug as usize] != 0);
    let game_type = added.fold(GameType::BASE, GameType::with);
    if inventory == inventory_of(game_type) { Ok(game_type) } else { Err(unknown()) }
}

/// Adds a list such as `3AQq`, or gives `None` if it is none.
fn add_pieces(inventory: &mut Inventory, sign: i64, list: &str) -> Option<()> {
    for item in list.split_inclusive(|c: char| !c.is_ascii_digit()) {
        let letter = item.chars().next_back()?;
        let digits = item.strip_suffix(letter)?;
        let count: u32 = if digits.is_empty() { 1 } else { digits.parse().ok()? };
        let total = &mut inventory[color_of(letter) as usize][bug_of(letter)? as usize];
        *total = total.checked_add(sign * i64::from(count))?;
    }
    (!list.is_empty()).then_some(())
}

/// What follows the side only turns and mirrors the site's picture.
fn read_side(text: &str) -> Option<Color> {
    let text = text.strip_suffix(['m', 'M']).unwrap_or(text);
    match text.strip_suffix(|c| ('0'..='5').contains(&c)).unwrap_or(text) {
        "w" | "W" => Some(Color::White),
        "b" | "B" => Some(Color::Black),
        _ => None,
    }
}

fn bug_of(letter: char) -> Option<Bug> {
    Bug::ALL.into_iter().find(|bug| char::from(bug.letter()).eq_ignore_ascii_case(&letter))
}

fn color_of(letter: char) -> Color {
    if letter.is_ascii_uppercase() { Color::White } else { Color::Black }
}

fn turn_of(sign: char) -> Option<usize> {
    TURNS.into_iter().find(|&(known, _)| known == sign).map(|(_, sixths)| sixths)
}

struct Walk {
    game_type: GameType,
    layout: Layout,
    cell: Hex,
    heading: Direction,
    /// The cell and heading of each piece that a number can still name, with the depth of its
    /// parentheses.
    stops: Vec<(usize, Hex, Direction)>,
    depth: usize,
    /// It has gone back and turned, and put no piece since.
    is_branching: bool,
    latest: Option<Piece>,
    marked: Option<Piece>,
}

impl Walk {
    fn along(steps: &str, game_type: GameType) -> Reading<Self> {
        let mut walk = Self {
            game_type,
            layout: Layout::default(),
            cell: Hex::ORIGIN,
            heading: Direction::East,
            stops: Vec::new(),
            depth: 0,
            is_branching: false,
            latest: None,
            marked: None,
        };
        let mut rest = steps;
        while let Some(next) = rest.chars().next() {
            rest = if next.is_ascii_digit() {
                walk.go_back(rest)?
            } else {
                walk.follow(next)?;
                &rest[next.len_utf8()..]
            };
        }
        if walk.depth > 0 {
            return Err("a parenthesis isn't closed".into());
        }
        if walk.is_branching || (walk.latest.is_none() && !steps.is_empty()) {
            return Err("a turn leads to no piece".into());
        }
        Ok(walk)
    }

    fn follow(&mut self, sign: char) -> Reading<()> {
        match (sign, turn_of(sign)) {
            (_, Some(sixths)) => self.heading = self.heading.turned(sixths),
            ('!', _) => self.marked = Some(self.latest.ok_or("! must follow a piece")?),
            ('(', _) => self.depth += 1,
            (')', _) => {
                if self.depth == 0 || self.stops.last().is_none_or(|stop| stop.0 != self.depth) {
                    return Err("a parenthesis closes no pieces".into());
                }
                self.depth -= 1;
                self.stops.retain(|&(depth, ..)| depth <= self.depth);
            }
            _ => {
                if self.latest.is_some() {
                    self.cell = self.cell.neighbor(self.heading);
                }
                self.is_branching = false;
                self.put(sign)?;
            }
        }
        Ok(())
    }

    /// Follows `N=x`, `N+` or `N-` at the start of the text, and returns the rest.
    fn go_back<'a>(&mut self, text: &'a str) -> Reading<&'a str> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        let mut stops = self.stops.iter().filter(|&&(depth, ..)| depth == self.depth);
        let stop = digits.parse::<usize>().ok().and_then(|count| stops.nth(count.checked_sub(1)?));
        let &(_, cell, heading) =
            stop.ok_or_else(|| format!("there is no piece {} to go back to", quoted(digits)))?;
        let unfinished = || "a number must be followed by +, -, or = and a piece".to_string();
        let mut signs = rest.chars();
        self.cell = cell;
        match signs.next().ok_or_else(unfinished)? {
            '=' => self.put(signs.next().ok_or_else(unfinished)?)?,
            sign => {
                self.heading = heading.turned(turn_of(sign).ok_or_else(unfinished)?);
                self.is_branching = true;
            }
        }
        Ok(signs.as_str())
    }

    fn put(&mut self, letter: char) -> Reading<()> {
        let bug = bug_of(letter).ok_or_else(|| match letter {
            'd' | 'D' => DRAGONFLY.into(),
            _ => format!("{} is no piece", quoted(&letter.to_string())),
        })?;
        let like = self.game_type.pieces() & color_of(letter).pieces() & bug.pieces();
        let piece = (like - self.layout.placed())
            .first()
            .ok_or_else(|| format!("{} has no piece left for '{letter}'", self.game_type))?;
        self.layout.add(piece, self.cell).map_err(|error: Error| error.to_string())?;
        self.stops.push((self.depth, self.cell, self.heading));
        self.latest = Some(piece);
        Ok(())
    }
}

/// The HOP of a position, in its own orientation.
pub fn write_hop(position: &AnyPosition) -> String {
    let (mut text, game_type) = (String::new(), position.game_type());
    if game_type != GameType::FULL {
        text.push_str(if game_type == GameType::BASE { "base" } else { "base+" });
        let added = Bug::EXPANSIONS.into_iter().filter(|&bug| game_type.pieces().has(bug));
        let letters: String = added.map(|bug| char::from(bug.letter())).collect();
        text.extend([letters.clone(), letters.to_ascii_lowercase()]);
        text.push(',');
    }
    // All neighbours of the westmost cell are ahead of it, and those behind any later cell touch
    // the one before it. So turns of 60° reach the whole hive.
    let cells = position.placed().into_iter().filter_map(|piece| position.location(piece));
    let westmost = cells.min_by_key(|hex| (2 * i64::from(hex.q) + i64::from(hex.r), hex.r));
    if let Some(start) = westmost {
        text += &Writer { position, left: position.placed() }.branch(start, Direction::East).0;
    }
    text + if position.turn() == Color::White { ",w" } else { ",b" }
}

struct Writer<'a> {
    position: &'a AnyPosition,
    /// The pieces on cells that the walk hasn't reached.
    left: PieceSet,
}

impl Writer<'_> {
    /// A line of cells, then its stacks, then its own branches. Also says whether it has numbers,
    /// which need parentheses.
    fn branch(&mut self, start: Hex, heading: Direction) -> (String, bool) {
        let (mut text, mut line, mut next) =
            (String::new(), Vec::new(), Some((None, start, heading)));
        while let Some((sign, cell, heading)) = next {
            self.left = self.left - self.position.pieces_at(cell);
            text.extend(sign);
            text += &self.letter(self.position.stack_at(cell)[0]);
            line.push((cell, heading));
            let turns = TURNS.map(|(sign, sixths)| (Some(sign), heading.turned(sixths)));
            let ways = [(None, heading)].into_iter().chain(turns);
            next = ways
                .map(|(sign, heading)| (sign, cell.neighbor(heading), heading))
                .find(|&(_, cell, _)| self.is_left(cell));
        }
        let plain_length = text.len();
        for (number, &(cell, _)) in (1..).zip(&line) {
            for &piece in &self.position.stack_at(cell)[1..] {
                text += &format!("{number}={}", self.letter(piece));
            }
        }
        for (number, &(cell, heading)) in (1..).zip(&line) {
            for (sign, sixths) in TURNS {
                let heading = heading.turned(sixths);
                if self.is_left(cell.neighbor(heading)) {
                    text += &match self.branch(cell.neighbor(heading), heading) {
                        (branch, true) => format!("{number}{sign}({branch})"),
                        (branch, false) => format!("{number}{sign}{branch}"),
                    };
                }
            }
        }
        let has_numbers = text.len() > plain_length;
        (text, has_numbers)
    }

    fn is_left(&self, cell: Hex) -> bool {
        !(self.position.pieces_at(cell) & self.left).is_empty()
    }

    fn letter(&self, piece: Piece) -> String {
        let upper = char::from(piece.bug().letter());
        let letter = if piece.color() == Color::White { upper } else { upper.to_ascii_lowercase() };
        format!("{letter}{}", if self.position.stunned() == Some(piece) { "!" } else { "" })
    }
}

#[test]
fn any_text_is_refused_or_read_as_a_position_that_is_written_back() {
    use rand::{Rng, SeedableRng};

    use crate::game::Game;

    let (mut random, mut read) = (rand_xoshiro::SplitMix64::seed_from_u64(1), 0);
    let signs: Vec<char> = "QSBGAMLPqsbgamlpd++--==!()0123456,é ".chars().collect();
    for _ in 0..20_000 {
        let mut text: Vec<char> = "base+MPmp,QP+p-qA-a2=B3=m4+(gG1+s!),w".chars().collect();
        for _ in 0..random.random_range(1..4) {
            let (place, sign) =
                (random.random_range(..text.len()), random.random_range(..signs.len()));
            match random.random_range(0..3) {
                0 => text.insert(place, signs[sign]),
                1 => text[place] = signs[sign],
                _ => _ = text.remove(place),
            }
        }
        let Ok(game) = String::from_iter(text).parse::<Game>() else { continue };
        read += 1;
        let again: Game = game.hop().parse().expect("what is written can be read");
        assert_eq!((again.hop(), again.ply()), (game.hop(), game.ply()));
        assert_eq!(again.key(), game.key());
    }
    assert!(read > 500, "{read}");
}
