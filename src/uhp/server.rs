//! The protocol's commands, from the side that answers them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::host_game::HostGame;
use super::limit_text::{read_count, read_limits};
use super::{Cancel, EngineOption, Player, Value};
use crate::engine::{Query, SearchResult};
use crate::error::{Error, Result, quoted};
use crate::game::{Game, Options};
use crate::notation::write_game;
use crate::parallel::try_spawn;

/// A line of this length or more is refused.
pub const MAX_LINE_BYTES: usize = 16 << 20;
const MAX_ERROR_CHARACTERS: usize = 400;
const COMMANDS: &str =
    "info, newgame, play, pass, undo, validmoves, bestmove, analyze, options, extensions, exit";
const REPETITION: &str = "RepetitionDraw";
const TOURNAMENT: &str = "TournamentRule";

/// One engine's game and options. A command that fails changes neither.
pub struct Server {
    player: Box<dyn Player>,
    rules: [EngineOption; 2],
    current: Option<HostGame>,
    has_searched_here: bool,
    /// The game after the player's last move, until the host goes elsewhere.
    expected: Option<Game>,
    cancel: Arc<Cancel>,
    poll: Option<fn() -> Result<()>>,
    has_exited: bool,
}

impl Server {
    /// `rules` are the defaults of two options. It fails if two options have one name.
    pub fn new(player: impl Player + 'static, rules: Options) -> Result<Self> {
        let rule = |name, is_on| EngineOption::new(name, Value::Bool(is_on), &[]);
        let server = Self {
            player: Box::new(player),
            rules: [rule(REPETITION, rules.repetition)?, rule(TOURNAMENT, rules.tournament)?],
            current: None,
            has_searched_here: false,
            expected: None,
            cancel: Arc::default(),
            poll: None,
            has_exited: false,
        };
        let options = server.options();
        for (index, option) in options.iter().enumerate() {
            let name = option.name();
            if options[..index].iter().any(|other| other.name().eq_ignore_ascii_case(name)) {
                let message = format!("there are two options named {name}, in any letter case");
                return Err(Error::Invalid(message));
            }
        }
        Ok(server)
    }

    /// Sets the [`Query::poll`] of its searches.
    pub fn with_poll(self, poll: fn() -> Result<()>) -> Self {
        Self { poll: Some(poll), ..self }
    }

    /// What stops its searches.
    pub fn cancel(&self) -> Arc<Cancel> {
        self.cancel.clone()
    }

    /// Whether the host has sent `exit`.
    pub fn has_exited(&self) -> bool {
        self.has_exited
    }

    /// Sends `say` the reply to a line of any bytes, in pieces of one or more whole lines, without
    /// the last line's end. The greeting is the reply to `info`.
    ///
    /// If the command fails, the host is told, and the error is returned too.
    pub fn answer(&mut self, line: &[u8], say: &dyn Fn(&str)) -> Result<()> {
        self.cancel.set_busy(true);
        let reply = if line.len() < MAX_LINE_BYTES {
            self.reply(String::from_utf8_lossy(line).trim_start_matches('\u{feff}').trim(), say)
        } else {
            Err(Error::Invalid("the line is too long".into()))
        };
        self.cancel.set_busy(false);
        match &reply {
            Ok(_) if self.has_exited => {}
            Ok(text) => say(&format!("{text}\nok")),
            Err(error @ Error::IllegalMove { .. }) => {
                say(&format!("invalidmove {}\nok", one_line(&error.to_string())))
            }
            Err(error) => say(&format!("err {}\nok", one_line(&error.to_string()))),
        }
        reply.map(drop)
    }

    /// Calls `wait`, which waits for the host. The player may ponder meanwhile, on another thread.
    pub fn ponder_while<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        let Some(game) = self.expected.as_ref().filter(|_| self.player.ponders()) else {
            return wait();
        };
        let (player, stop) = (&mut self.player, &AtomicBool::new(false));
        thread::scope(|scope| {
            try_spawn(scope, move || player.ponder(game, stop));
            let waited = wait();
            stop.store(true, Relaxed);
            waited
        })
    }

    /// Sets an option before a host speaks. The text's spelling isn't kept, since the host's locale
    /// may misread it.
    pub fn preset(&mut self, name: &str, text: &str) -> Result<()> {
        let value = self.option(name)?.set_to(text)?.value().to_string();
        self.set_option(name, &value).map(drop)
    }

    /// Gives the option's new line.
    fn set_option(&mut self, name: &str, text: &str) -> Result<String> {
        if let Some(line) = self.set_mzinga_option(name, text) {
            return line;
        }
        let option = self.option(name)?.set_to(text)?;
        let line = option.to_string();
        let Some(index) = self.rules.iter().position(|rule| rule.name() == option.name()) else {
            return self.player.set_option(option).map(|()| line);
        };
        let mut rules = self.rules.clone();
        rules[index] = option;
        if let Some(current) = &mut self.current {
            current.game = HostGame::load(&write_game(&current.game), rules_of(&rules))?.game;
        }
        (self.rules, self.expected) = (rules, None);
        self.player.forget();
        Ok(line)
    }

    /// Some hosts set Mzinga's options unasked. They aren't listed, or else a host that sets all
    /// options in turn would undo a change to the ones that they stand for.
    fn set_mzinga_option(&mut self, name: &str, text: &str) -> Option<Result<String>> {
        let (name, ours, value) = match (&*name.to_lowercase(), &*text.to_lowercase()) {
            _ if self.option(name).is_ok() => return None,
            ("ponderduringidle", "disabled") => {
                ("PonderDuringIdle", "BackgroundPondering", "False".into())
            }
            ("ponderduringidle", "singlethreaded" | "multithreaded") => {
                ("PonderDuringIdle", "BackgroundPondering", "True".into())
            }
            ("maxhelperthreads", helpers) => {
                let threads = match helpers {
                    "none" => 1,
                    "auto" => thread::available_parallelism().map_or(1, |cores| cores.get() as u64),
                    count => read_count(count)? + 1,
                };
                ("MaxHelperThreads", "NumThreads", threads.to_string())
            }
            _ => return None,
        };
        self.option(ours).ok()?;
        Some(self.set_option(ours, &value).map(|_| format!("{name};enum;{text};{text};{text}")))
    }

    fn options(&self) -> Vec<EngineOption> {
        [self.player.options(), self.rules.to_vec()].concat()
    }

    fn option(&self, name: &str) -> Result<EngineOption> {
        let found = self.options().into_iter().find(|own| own.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::Invalid(format!("there is no option {}", quoted(name))))
    }

    pub(super) fn current(&self) -> Result<&HostGame> {
        let missing = || Error::Invalid("there is no game: send newgame first".into());
        self.current.as_ref().ok_or_else(missing)
    }

    /// The reply without its closing `ok`.
    fn reply(&mut self, line: &str, say: &dyn Fn(&str)) -> Result<String> {
        let (command, arguments) = first_word(line);
        match (&*command.to_lowercase(), arguments) {
            ("info", "") => {
                Ok(format!("id {}\nMosquito;Ladybug;Pillbug", one_line(&self.player.name())))
            }
            ("extensions", "") => Ok("clock;limits;nodes;setup".into()),
            ("exit", "") => {
                self.has_exited = true;
                Ok(String::new())
            }
            ("newgame", game) => self.new_game(if game.is_empty() { "Base" } else { game }),
            ("play", text) => Ok(self.go_to(self.current()?.after(text)?)),
            ("pass", "") => Ok(self.go_to(self.current()?.after("pass")?)),
            ("undo", count) => self.undo(if count.is_empty() { "1" } else { count }),
            ("validmoves", "") => {
                let current = self.current()?.unfinished()?;
                let moves = current.game.legal_moves().into_iter();
                Ok(moves.map(|legal| current.move_text(legal)).collect::<Vec<_>>().join(";"))
            }
            (command @ ("bestmove" | "analyze"), limits) => self.search(command, limits, say),
            ("options", arguments) => self.list_or_set_options(arguments),
            (command @ ("info" | "extensions" | "exit" | "pass" | "validmoves"), _) => Err(
                Error::Invalid(format!("{command} takes no arguments, not {}", quoted(arguments))),
            ),
            _ => Err(Error::Invalid(format!(
                "unknown command {}: the commands are {COMMANDS}",
                quoted(command)
            ))),
        }
    }

    fn new_game(&mut self, text: &str) -> Result<String> {
        let next = HostGame::load(text, rules_of(&self.rules))?;
        // Some hosts send the whole game before each move, so a game that continues this one keeps
        // the table. But the position that was just searched, sent again, starts a new game: that
        // is the second of a pair in a match.
        if let Some(current) = &self.current {
            let added = next.game.moves_since(&current.game).map(Iterator::count);
            if added.is_none_or(|plies| plies == 0 && self.has_searched_here) {
                self.player.forget();
            }
        }
        Ok(self.go_to(next))
    }

    fn undo(&mut self, count: &str) -> Result<String> {
        let HostGame { mut game, mut names } = self.current()?.going_on()?;
        let played = game.history().len();
        let plies = read_count(count).filter(|plies| (1..=played as u64).contains(plies));
        let plies = plies.ok_or_else(|| {
            let count = read_count(count).map_or_else(|| quoted(count), |count| count.to_string());
            Error::Invalid(format!("can't undo {count} of the {played} moves played"))
        })?;
        (0..plies).for_each(|_| _ = game.pop());
        if let Some(names) = &mut names {
            names.sort(game.position().in_hand());
        }
        Ok(self.go_to(HostGame { game, names }))
    }

    fn go_to(&mut self, next: HostGame) -> String {
        let text = next.told(&write_game(&next.game));
        self.expected = self.expected.take().filter(|expected| *expected == next.game);
        (self.current, self.has_searched_here) = (Some(next), false);
        text
    }

    fn search(&mut self, command: &str, limits: &str, say: &dyn Fn(&str)) -> Result<String> {
        let (mut current, limits) = (self.current()?.unfinished()?, read_limits(command, limits)?);
        let report = |results: &[SearchResult]| {
            for SearchResult { pv, depth, score, .. } in results {
                let line = current.line_text(pv);
                let first = line.split(';').next().unwrap_or("");
                say(&format!("{first};{depth};{score}.00;{line}"));
            }
            Ok(())
        };
        let query = Query {
            stop: Some(&self.cancel.stop),
            on_info: Some(&report),
            poll: self.poll.as_ref().map(|poll| poll as _),
            ..limits.into()
        };
        self.has_searched_here = true;
        let checked = |chosen| {
            let refusal =
                |error| Error::Invalid(format!("the engine chose an illegal move: {error}"));
            current.game.checked(chosen).map_err(refusal)
        };
        if command == "analyze" {
            let found = self.player.analyse(&current.game, query)?;
            let best = current.move_text(checked(found.best_move())?);
            let (chance, line) = (100.0 * found.expected_result(), current.line_text(&found.pv));
            return Ok(format!("cand {best} | winprob {chance:.1} | pv {line}"));
        }
        let chosen = checked(self.player.choose(&current.game, query)?)?;
        let text = current.move_text(chosen);
        current.game.push_legal(chosen);
        self.expected = Some(current.game).filter(|game| game.outcome().is_none());
        Ok(text)
    }

    fn list_or_set_options(&mut self, arguments: &str) -> Result<String> {
        let (verb, rest) = first_word(arguments);
        match (&*verb.to_lowercase(), first_word(rest)) {
            ("", _) => {
                Ok(self.options().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
            }
            ("get", (name, "")) if !name.is_empty() => Ok(self.option(name)?.to_string()),
            ("set", (name, value)) if !value.is_empty() => self.set_option(name, value),
            _ => Err(Error::Invalid(format!(
                "options takes nothing, 'get NAME' or 'set NAME VALUE', not {}",
                quoted(arguments)
            ))),
        }
    }
}

fn rules_of(options: &[EngineOption; 2]) -> Options {
    let [repetition, tournament] =
        options.each_ref().map(|rule| *rule.value() == Value::Bool(true));
    Options { tournament, repetition }
}

/// The first word of trimmed text, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Errors quote the input, which must not break the line or the host's decoder.
fn one_line(text: &str) -> String {
    let mut line = String::new();
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == MAX_ERROR_CHARACTERS => return line + "...",
            ' '..='~' => line.push(character),
            _ => line.extend(character.escape_default()),
        }
    }
    line
}
