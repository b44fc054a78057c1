//! What a server must do with any input. A seeded test and the fuzzer `uhp_server` both check it.

use std::cell::RefCell;

use super::{EngineOption, EnginePlayer, Player, Server, Value};
use crate::engine::{Engine, Query, SearchResult, Settings};
use crate::error::{Error, Result};
use crate::game::{Game, Options};
use crate::position::Move;

/// A line of this byte and one more plays the legal move of that number, so that games get long.
const PLAY: u8 = 0xFF;

/// The engine, held to short searches, small tables and no files.
struct Frugal(EnginePlayer);

fn shortened(mut query: Query) -> Query {
    query.limits.nodes = Some(query.limits.nodes.unwrap_or(u64::MAX).min(100));
    query.limits.depth = query.limits.depth.map(|depth| depth.min(2));
    query
}

impl Player for Frugal {
    fn name(&self) -> String {
        self.0.name()
    }

    fn choose(&mut self, game: &Game, query: Query) -> Result<Move> {
        self.0.choose(game, shortened(query))
    }

    fn analyse(&mut self, game: &Game, query: Query) -> Result<SearchResult> {
        self.0.analyse(game, shortened(query))
    }

    fn options(&self) -> Vec<EngineOption> {
        self.0.options()
    }

    fn set_option(&mut self, option: EngineOption) -> Result<()> {
        match option.value() {
            Value::Int(3..) | Value::Text(_) => Err(Error::Invalid("too costly".into())),
            _ => self.0.set_option(option),
        }
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}

fn reply(server: &mut Server, line: &[u8]) -> (String, Result<()>) {
    let said = RefCell::new(Vec::new());
    let result = server.answer(line, &|text| said.borrow_mut().push(text.to_owned()));
    (said.into_inner().join("\n"), result)
}

/// The game in the host's names, its rules, and the options.
fn state(server: &mut Server) -> (Option<(String, Options)>, String) {
    let current = server.current().ok();
    let game = current.map(|host| (host.told(&host.game.to_string()), host.game.options()));
    (game, reply(server, b"options").0)
}

/// Sends a new server each line, and panics at a wrong reply. Gives the count of refused lines.
pub fn check_session(input: &[u8]) -> usize {
    let engine = Engine::new(Settings { table_mb: 1, ..Settings::default() }).unwrap();
    let server = &mut Server::new(Frugal(engine.into()), Options::default()).unwrap();
    let (mut refusals, mut before) = (0, state(server));
    for line in input.split(|&byte| byte == b'\n') {
        let (mut line, mut is_listed) = (line.to_vec(), false);
        if let [PLAY, number] = line[..]
            && let (listed, Ok(())) = reply(server, b"validmoves")
        {
            let moves: Vec<_> = listed.trim_end_matches("\nok").split(';').collect();
            line = format!("play {}", moves[usize::from(number) % moves.len()]).into();
            is_listed = true;
        }
        let (text, result) = reply(server, &line);
        if server.has_exited() {
            break;
        }
        let context = format!("{before:?}\n{}\n{text}", line.escape_ascii());
        let after = state(server);
        assert!(text.ends_with("\nok"), "{context}");
        assert_eq!(text.lines().filter(|&line| line == "ok").count(), 1, "{context}");
        assert!(text.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')), "{context}");
        let is_refused = text.starts_with("err ") || text.starts_with("invalidmove ");
        assert_eq!(is_refused, result.is_err(), "{context}");
        if is_refused {
            assert!(!is_listed && text.lines().count() == 2, "{context}");
            assert_eq!(after, before, "{context}");
            refusals += 1;
        }
        before = after;
    }
    refusals
}

/// `HIVE_CORE_SESSIONS` sets how many sessions are tried.
#[test]
fn a_server_answers_any_line_and_a_refusal_changes_nothing() {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};

    const LINES: usize = 100;
    let commands: Vec<_> = "info|extensions|validmoves|pass|undo|undo 3|options|newgame Base+MLP|\
        newgame Base;InProgress;White[3];wA2;bG3 wA2-;wQ -wA2;bS2 bG3/|play wA3 -wQ|play bQ wS1\\|\
        newgame Base+P;;;wQ;bQ wQ-;wP -wQ;bP bQ-|bestmove depth 2|bestmove time 1.00:00:01,5|\
        bestmove clock 0 0.1 nodes 9|analyze seconds 0|options get Level|options set Level 1,5|\
        options set RepetitionDraw False|options set RepetitionDraw True|\
        options set TournamentRule True|options set NumThreads 2|options set TableSizeMiB 2|\
        options set ReportIntermediateBestMoves True|options set MaxHelperThreads None|\
        options set PonderDuringIdle Disabled|options set NetworkFile x"
        .split('|')
        .collect();
    let scraps = [
        "",
        " ",
        ";",
        "-",
        "/",
        "0",
        "2",
        "999999999999999999",
        "é",
        "İ",
        "\0",
        "\r",
        "\u{a0}",
        "wA1",
        "e9",
    ];
    let sessions = std::env::var("HIVE_CORE_SESSIONS").map_or(40, |count| count.parse().unwrap());
    let mut refusals = 0;
    for seed in 0..sessions {
        let random = &mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed as u64);
        let mut input = b"newgame Base+MLP".to_vec();
        for _ in 0..LINES {
            let mut line = commands.choose(random).unwrap().as_bytes().to_vec();
            while random.random_ratio(1, 3) {
                let start = random.random_range(0..=line.len());
                let end = line.len().min(start + random.random_range(0..3));
                let scrap = scraps.choose(random).unwrap().as_bytes().to_vec();
                line.splice(
                    start..end,
                    if random.random_ratio(1, 4) { vec![random.random()] } else { scrap },
                );
            }
            if random.random_ratio(1, 2) {
                line = vec![PLAY, random.random()];
            }
            input.push(b'\n');
            input.extend(line);
        }
        refusals += check_session(&input);
    }
    assert!((sessions * LINES / 10..sessions * LINES / 2).contains(&refusals), "{refusals}");
}
