//! The C functions that compiled code calls on a `jit.Board`, and the call back into that code.
//!
//! Numba's cache holds calls of these by name, so a change to any signature or meaning needs a new
//! `ABI`. None of them panics, or runs Python code.

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::encoding::Observation;
use crate::piece::Piece;
use crate::search_board::{Answer, Refusal, SearchBoard};

pub const ABI: u32 = 1;

/// A board that one thread at a time can claim.
pub struct Handle {
    board: RefCell<SearchBoard>,
    /// The thread that has claimed it, or 0.
    owner: AtomicUsize,
    /// How many claims that thread holds. Only it touches this.
    claims: AtomicUsize,
}

// SAFETY: `board` is reached only through `&mut self`, or by the thread that holds the claim.
unsafe impl Sync for Handle {}

impl Handle {
    pub fn new(board: SearchBoard) -> Self {
        Self { board: RefCell::new(board), owner: AtomicUsize::new(0), claims: AtomicUsize::new(0) }
    }

    pub fn get_mut(&mut self) -> &mut SearchBoard {
        self.board.get_mut()
    }

    /// `work` must not run Python code, which could call the C functions meanwhile.
    pub fn with<T>(&self, work: impl FnOnce(&mut SearchBoard) -> T) -> Answer<T> {
        self.claim()?;
        let result = work(&mut self.board.borrow_mut());
        self.release();
        Ok(result)
    }

    fn claim(&self) -> Answer<()> {
        thread_local!(static MARK: u8 = const { 0 });
        let thread = MARK.with(|mark| std::ptr::from_ref(mark).addr());
        match self.owner.compare_exchange(0, thread, Acquire, Relaxed) {
            Err(owner) if owner != thread => return Err(Refusal::OtherThread),
            _ => self.claims.fetch_add(1, Relaxed),
        };
        Ok(())
    }

    fn release(&self) {
        if self.claims.fetch_sub(1, Relaxed) == 1 {
            self.owner.store(0, Release);
        }
    }
}

/// A function that can refuse returns this, minus the refusal's number. No answer is so low.
pub const FIRST_REFUSAL: i64 = -2;

#[inline(always)]
fn status(answer: Answer) -> i64 {
    answer.unwrap_or_else(|refusal| FIRST_REFUSAL - refusal as i64)
}

extern "C" fn claim(handle: &Handle) -> i64 {
    status(handle.claim().map(|()| 0))
}

extern "C" fn release(handle: &Handle) -> i64 {
    handle.release();
    0
}

/// Declares the functions of a board, and lists their names and addresses.
macro_rules! functions {
    ($($name:ident($board:ident $(, $argument:ident: $type:ty)*) $body:block)*) => {
        pub fn addresses() -> Vec<(&'static str, usize)> {
            $(
                extern "C" fn $name(handle: &Handle $(, $argument: $type)*) -> i64 {
                    // SAFETY: compiled code holds a reference to the board and has claimed it, or was
                    // lent it by `Callback::call`. No other borrow is alive, as `with` runs no such code.
                    let $board = unsafe { &mut *handle.board.as_ptr() };
                    $body
                }
            )*
            vec![
                ("claim", claim as *const () as usize),
                ("release", release as *const () as usize),
                $((stringify!($name), $name as *const () as usize),)*
            ]
        }
    };
}

functions! {
    turn(board) { board.position().turn() as i64 }
    ply(board) { board.position().ply().into() }
    key(board) { board.key() as i64 }
    is_over(board) { board.is_over().into() }
    winner(board) { board.winner() }
    list_moves(board) { board.legal_moves().len() as i64 }
    legal_moves(board, codes: *mut i32, length: usize) {
        // SAFETY: the caller has just allocated an array of this length, which nothing else can see.
        board.write_codes(unsafe { std::slice::from_raw_parts_mut(codes, length) });
        0
    }
    legal_move_count(board) { board.legal_move_count() }
    is_legal(board, code: i64) { board.is_legal(code).into() }
    random_move(board) { status(board.random_move()) }
    push(board, code: i64) { status(board.push(code).map(|()| 0)) }
    push_null(board) { status(board.push_null().map(|()| 0)) }
    pop(board) { status(board.pop()) }
    pack_move(board, code: i64) { status(board.pack_move(code)) }
    unpack_move(board, packed: i64) { board.unpack_move(packed) }
    queen_neighbors(board, color: i64) { status(board.queen_neighbors(color)) }
    pinned(board) { board.pinned() }
    in_hand(board) { board.in_hand() }
    mobility(board, counts: &mut [i32; Piece::COUNT], _length: usize) {
        board.write_mobility(counts);
        0
    }
    observe(board, table: &mut Observation, _length: usize) {
        *table = board.observe();
        0
    }
    evaluate(board) { board.evaluate() }
    location(board, piece: i64) { status(board.location(piece)) }
    level(board, piece: i64) { status(board.level(piece)) }
    top_at(board, cell: i64) { status(board.top_at(cell)) }
    beside(board, cell: i64) { status(board.beside(cell)) }
    distance(board, first: i64, second: i64) { status(board.distance(first, second)) }
    piece_of(board, code: i64) { status(board.piece_of(code)) }
    destination(board, code: i64) { status(board.destination(code)) }
}

/// A user's evaluation, as `hive_core.jit` compiles it. It writes the score, and returns 1 if it
/// did, or 0 if the user's function raised.
#[derive(Clone, Copy)]
pub struct Callback(extern "C" fn(&Handle, &mut i64) -> i32);

impl Callback {
    /// The address must be that of such a function, whose owner the caller keeps alive.
    pub fn at(address: std::num::NonZeroUsize) -> Self {
        // SAFETY: the only caller has the address from `jit/_evaluation.py`, which compiles a function
        // of this signature, and holds the object that owns its code for as long as it holds this.
        Self(unsafe {
            std::mem::transmute::<usize, extern "C" fn(&Handle, &mut i64) -> i32>(address.get())
        })
    }

    #[inline(always)]
    pub fn call(self, board: &mut Handle) -> Option<i64> {
        let mut score = 0;
        (self.0(board, &mut score) == 1).then_some(score)
    }
}
