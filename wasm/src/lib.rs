//! The UHP server and perft, as the plain functions that `hive-core.js` calls.
//!
//! An instance of the module is one server. JavaScript writes text where `input` says, calls a
//! function, and gets text back through `say`.

use std::cell::RefCell;

use hive_core::uhp::{EngineOption, EnginePlayer, Player, Server};
use hive_core::{Engine, Game, Move, Options, Query, Result, SearchResult, Settings};

// SAFETY: WebAssembly checks an import's signature, and `hive-core.js` only reads these bytes.
#[link(wasm_import_module = "hive_core")]
unsafe extern "C" {
    safe fn say(text: *const u8, length: usize);
}

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static SERVER: RefCell<Server> = RefCell::new(server().expect("the defaults are valid"));
}

/// The engine without the options that need threads or files, which WebAssembly lacks.
struct Sandboxed(EnginePlayer);

impl Player for Sandboxed {
    fn name(&self) -> String {
        self.0.name()
    }

    fn choose(&mut self, game: &Game, query: Query) -> Result<Move> {
        self.0.choose(game, query)
    }

    fn analyse(&mut self, game: &Game, query: Query) -> Result<SearchResult> {
        self.0.analyse(game, query)
    }

    fn options(&self) -> Vec<EngineOption> {
        let lacking = ["NumThreads", "BackgroundPondering", "NetworkFile", "BookFile"];
        self.0.options().into_iter().filter(|option| !lacking.contains(&option.name())).collect()
    }

    fn set_option(&mut self, option: EngineOption) -> Result<()> {
        self.0.set_option(option)
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}

fn server() -> Result<Server> {
    let player = Sandboxed(Engine::new(Settings::default())?.into());
    Server::new(player, Options { tournament: true, repetition: true })
}

fn tell(text: &str) {
    say(text.as_ptr(), text.len());
}

/// Makes room for the text of the next call.
// SAFETY: no other symbol of the module has this name.
#[unsafe(no_mangle)]
extern "C" fn input(length: usize) -> *mut u8 {
    INPUT.set(vec![0; length]);
    INPUT.with_borrow_mut(|input| input.as_mut_ptr())
}

/// Says the reply to the line in the input.
// SAFETY: no other symbol of the module has this name.
#[unsafe(no_mangle)]
extern "C" fn answer() {
    // The reply tells of any error.
    _ = SERVER.with_borrow_mut(|server| server.answer(&INPUT.take(), &tell));
}

/// Says the count for the game in the input, or else says why not and returns false.
// SAFETY: no other symbol of the module has this name.
#[unsafe(no_mangle)]
extern "C" fn perft(depth: usize, tournament: bool) -> bool {
    let rules = Options { tournament, ..Options::default() };
    let game = Game::parse_with(&String::from_utf8_lossy(&INPUT.take()), rules);
    let count = game.and_then(|game| hive_core::perft(&game, depth));
    tell(&count.as_ref().map_or_else(ToString::to_string, ToString::to_string));
    count.is_ok()
}
