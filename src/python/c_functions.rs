//! The C functions that compiled code calls on a `jit.Board`, and the call back into that code.
//!
//! Numba's cache holds calls of these by name, so a change to any signature or meaning needs a new
//! `ABI`. None of them panics, and only `to_python` needs the GIL.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use pyo3::{Bound, Python, ffi};

use super::claims::{self, Access, Claims, Frame};
use super::jit::JitBoard;
use crate::bitboard::{Backend, BackendJob};
use crate::encoding::Observation;
use crate::piece::Piece;
use crate::search_board::{Answer, Refusal, SearchBoard, USUAL_MOVES};

pub const ABI: u32 = 3;

/// A board that threads can share, as `claims` describes.
pub struct Handle {
    claims: Claims,
    board: UnsafeCell<SearchBoard>,
    spares: UnsafeCell<Spares>,
}

// SAFETY: `board` and `spares` are reached only through `&mut self`, or under a claim. A claim for
// writing excludes every other thread that isn't waiting for this one.
unsafe impl Sync for Handle {}

impl Handle {
    pub fn new(board: SearchBoard) -> Self {
        let spares = UnsafeCell::new(Spares(std::array::from_fn(|_| None)));
        Self { claims: Claims::new(), board: UnsafeCell::new(board), spares }
    }

    pub fn get_mut(&mut self) -> &mut SearchBoard {
        self.board.get_mut()
    }

    /// `work` must not run Python code, which could use the board meanwhile.
    pub fn read<T>(&self, work: impl FnOnce(&SearchBoard) -> T) -> Answer<T> {
        let _claim = self.claims.claim(Access::Read)?;
        // SAFETY: the board is claimed for reading.
        Ok(work(unsafe { &*self.board.get() }))
    }

    /// `work` must not run Python code, which could use the board meanwhile.
    pub fn write<T>(&self, work: impl FnOnce(&mut SearchBoard) -> T) -> Answer<T> {
        let _claim = self.claims.claim(Access::Write)?;
        // SAFETY: the board is claimed for writing.
        Ok(work(unsafe { &mut *self.board.get() }))
    }
}

/// A function that refuses returns this, minus the refusal's number. No real result is this low.
pub const FIRST_REFUSAL: i64 = -(1 << 30);

#[inline(always)]
fn status(answer: Answer) -> i64 {
    answer.unwrap_or_else(|refusal| FIRST_REFUSAL - refusal as i64)
}

extern "C" fn token() -> u64 {
    claims::token()
}

/// Starts a call on this thread, or joins that of another frame.
extern "C" fn enter(joined: Option<&Frame>) -> Box<Frame> {
    let mut frame = Box::new(Frame::new(joined));
    frame.swap();
    frame
}

extern "C" fn leave(mut frame: Box<Frame>) -> i64 {
    frame.swap();
    0
}

/// A board that compiled code has made, and one reference to the `MemInfo` that owns it.
#[repr(C)]
struct OwnedBoard {
    handle: *const Handle,
    owner: NonNull<MemInfo>,
}

impl OwnedBoard {
    fn new(board: SearchBoard, runtime: &Runtime) -> Answer<Self> {
        extern "C" fn free(handle: *const Handle) {
            // SAFETY: this is the reference that is given up below, and it is freed once.
            drop(unsafe { Arc::from_raw(handle) });
        }
        let handle = Arc::into_raw(Arc::new(Handle::new(board)));
        let Some(owner) = (runtime.manage_memory)(handle, free) else {
            free(handle);
            return Err(Refusal::NoMemory);
        };
        Ok(Self { handle, owner })
    }
}

/// A new Python object for an `OwnedBoard`, or null with an exception set.
extern "C" fn to_python(handle: *const Handle) -> *mut ffi::PyObject {
    // SAFETY: the pointer is from `Arc::into_raw`, and the caller's `MemInfo` keeps it alive.
    let handle = unsafe {
        Arc::increment_strong_count(handle);
        Arc::from_raw(handle)
    };
    // SAFETY: Numba boxes a value only while it holds the GIL.
    let py = unsafe { Python::assume_attached() };
    Bound::new(py, JitBoard(handle)).map(Bound::into_ptr).unwrap_or_else(|error| {
        error.restore(py);
        std::ptr::null_mut()
    })
}

/// The start of Numba's `NRT_MemInfo`, which owns an array's memory.
#[repr(C)]
struct MemInfo {
    references: AtomicUsize,
}

/// The start of `NRT_api_functions`, from Numba's `nrt_external.h`.
#[repr(C)]
struct Runtime {
    allocate: extern "C" fn(usize) -> Option<NonNull<MemInfo>>,
    _allocate_external: usize,
    manage_memory:
        extern "C" fn(*const Handle, extern "C" fn(*const Handle)) -> Option<NonNull<MemInfo>>,
    _acquire: usize,
    release: extern "C" fn(NonNull<MemInfo>),
    get_data: extern "C" fn(NonNull<MemInfo>) -> NonNull<i32>,
}

/// The memory of an array, with one reference to it.
#[derive(Clone, Copy)]
#[repr(C)]
struct Memory {
    owner: NonNull<MemInfo>,
    data: NonNull<i32>,
}

impl Memory {
    #[inline(never)]
    fn new(runtime: &Runtime, length: usize) -> Answer<Self> {
        let owner = (runtime.allocate)(length * size_of::<i32>()).ok_or(Refusal::NoMemory)?;
        let data = (runtime.get_data)(owner);
        // SAFETY: the allocation is new, and has this length.
        unsafe { data.write_bytes(0, length) };
        Ok(Self { owner, data })
    }

    /// Gives compiled code a new array of these numbers.
    fn lend(numbers: &[i32], (runtime, array): Destination) -> Answer {
        let memory = array.write(Self::new(runtime, numbers.len())?);
        // SAFETY: the allocation is new, and has this length.
        unsafe { memory.data.as_ptr().copy_from_nonoverlapping(numbers.as_ptr(), numbers.len()) };
        Ok(numbers.len() as i64)
    }
}

/// Memory for `USUAL_MOVES` numbers, which is used again once compiled code has let go of it.
struct Spare(Memory, &'static Runtime);

// SAFETY: Numba's memory belongs to no thread, and its count of references is atomic.
unsafe impl Send for Spare {}

impl Drop for Spare {
    fn drop(&mut self) {
        (self.1.release)(self.0.owner);
    }
}

/// Reusable buffers: one for the moves at each ply, and one for other arrays. Allocating and
/// freeing each time would add a fifth to the time that it takes to find the moves.
struct Spares([Option<Spare>; 33]);

impl Spares {
    const FOR_OTHERS: usize = 32;

    /// Gives compiled code the memory for an array of `length` numbers or more, once it is filled.
    #[inline(always)]
    fn lend(
        &mut self,
        slot: usize,
        length: usize,
        (runtime, array): Destination,
        fill: impl FnOnce(&mut [i32]),
    ) -> Answer {
        let memory = if length > USUAL_MOVES {
            Memory::new(runtime, length)?
        } else {
            self.share(slot, runtime)?
        };
        // SAFETY: it has this length and is initialised, and no array sees it until this returns.
        fill(unsafe {
            std::slice::from_raw_parts_mut(memory.data.as_ptr(), length.max(USUAL_MOVES))
        });
        array.write(memory);
        Ok(length as i64)
    }

    /// Returns a new reference to a spare buffer that compiled code is no longer using.
    #[inline(always)]
    fn share(&mut self, slot: usize, runtime: &'static Runtime) -> Answer<Memory> {
        // SAFETY: each use of this is on a spare that holds a reference, so its `MemInfo` is alive.
        let references = |spare: &Spare| unsafe { &spare.0.owner.as_ref().references };
        let spare = match &mut self.0[slot] {
            Some(spare) if references(spare).load(Acquire) == 1 => spare,
            taken => taken.insert(Spare(Memory::new(runtime, USUAL_MOVES)?, runtime)),
        };
        references(spare).store(2, Relaxed);
        Ok(spare.0)
    }
}

/// Numba's allocator, and where compiled code wants the memory of an array.
type Destination<'a> = (&'static Runtime, &'a mut MaybeUninit<Memory>);

/// Lists the functions' names and addresses, each compiled for one back end.
pub struct Addresses;

macro_rules! borrow {
    (Read, $cell:expr) => {
        &*$cell.get()
    };
    (Write, $cell:expr) => {
        &mut *$cell.get()
    };
}

macro_rules! functions {
    ($K:ident; $($access:ident $name:ident($board:ident $(| $spares:ident)? $(, $argument:ident: $type:ty)*) $body:block)*) => {
        impl BackendJob for Addresses {
            type Output = Vec<(&'static str, usize)>;

            fn run<K: Backend>(self) -> Self::Output {
                $(
                    #[allow(clippy::extra_unused_type_parameters)]
                    extern "C" fn $name<$K: Backend>(handle: &Handle $(, $argument: $type)*, token: u64) -> i64 {
                        fn claimed<$K: Backend>(handle: &Handle $(, $argument: $type)*) -> i64 {
                            $K::enter(#[inline(always)] move || {
                                // SAFETY: both callers have claimed the board for this access. This
                                // thread has no other borrow, as no member runs compiled code.
                                let $board = unsafe { borrow!($access, handle.board) };
                                // SAFETY: as for the board.
                                $(let $spares = unsafe { borrow!($access, handle.spares) };)?
                                $body
                            })
                        }
                        // A function of its own, so that the usual path needs no stack frame.
                        #[cold]
                        #[inline(never)]
                        extern "C" fn unclaimed<$K: Backend>(handle: &Handle $(, $argument: $type)*) -> i64 {
                            let claim = handle.claims.claim(Access::$access);
                            status(claim.map(|_claim| claimed::<$K>(handle $(, $argument)*)))
                        }
                        if handle.claims.allow(Access::$access, token) {
                            claimed::<$K>(handle $(, $argument)*)
                        } else {
                            unclaimed::<$K>(handle $(, $argument)*)
                        }
                    }
                )*
                vec![
                    ("token", token as *const () as usize),
                    ("enter", enter as *const () as usize),
                    ("leave", leave as *const () as usize),
                    ("to_python", to_python as *const () as usize),
                    $((stringify!($name), $name::<K> as *const () as usize),)*
                ]
            }
        }
    };
}

functions! { K;
    Read turn(board) { board.position().turn() as i64 }
    Read ply(board) { board.position().ply().into() }
    Read key(board, key: &mut MaybeUninit<u64>) {
        key.write(board.key());
        0
    }
    Read canonical_key(board, key: &mut MaybeUninit<u64>) {
        key.write(board.position().canonical_key());
        0
    }
    Read stunned(board) { board.stunned() }
    Read repetitions(board) { board.repetitions() }
    Read copy(board, seed: Option<&u64>, runtime: &Runtime, copy: &mut MaybeUninit<OwnedBoard>) {
        let made = board.copy(seed.copied()).map_err(|_| Refusal::NoMemory);
        status(made.and_then(|board| OwnedBoard::new(board, runtime)).map(|owned| {
            copy.write(owned);
            0
        }))
    }
    Read is_over(board) { board.is_over().into() }
    Read winner(board) { board.winner() }
    Write legal_moves(board | spares, runtime: &'static Runtime, array: &mut MaybeUninit<Memory>) {
        let (length, slot) = (board.legal_moves::<K>().len(), board.position().ply() as usize % Spares::FOR_OTHERS);
        status(spares.lend(slot, length, (runtime, array), #[inline(always)] |codes| board.write_codes(codes)))
    }
    Read moves_of(board, piece: i64, runtime: &'static Runtime, array: &mut MaybeUninit<Memory>) {
        status(board.moves_of(piece).and_then(|codes| Memory::lend(&codes, (runtime, array))))
    }
    Write priors(board, runtime: &'static Runtime, array: &mut MaybeUninit<Memory>) {
        status(Memory::lend(bytemuck::cast_slice(&board.priors::<K>()), (runtime, array)))
    }
    Read legal_move_count(board) { board.legal_move_count::<K>() }
    Write is_legal(board, code: i64) { board.is_legal::<K>(code).into() }
    Write random_move(board) { status(board.random_move::<K>()) }
    Write push(board, code: i64) { status(board.push::<K>(code).map(|()| 0)) }
    Write push_null(board) { status(board.push_null().map(|()| 0)) }
    Write pop(board) { status(board.pop()) }
    Write pack_move(board, code: i64) { status(board.pack_move::<K>(code)) }
    Write unpack_move(board, packed: i64) { board.unpack_move::<K>(packed) }
    Read queen_neighbors(board, color: i64) { status(board.queen_neighbors(color)) }
    Read pinned(board) { board.pinned::<K>() }
    Read in_hand(board) { board.in_hand() }
    Write mobility(board | spares, runtime: &'static Runtime, array: &mut MaybeUninit<Memory>) {
        status(spares.lend(Spares::FOR_OTHERS, Piece::COUNT, (runtime, array), #[inline(always)] |counts| {
            board.write_mobility::<K>(&mut counts.as_chunks_mut().0[0]);
        }))
    }
    Write observe(board | spares, runtime: &'static Runtime, array: &mut MaybeUninit<Memory>) {
        const LENGTH: usize = size_of::<Observation>() / size_of::<i32>();
        let table = board.observe::<K>();
        status(spares.lend(Spares::FOR_OTHERS, LENGTH, (runtime, array), |numbers| {
            *bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut numbers[..LENGTH])) = table;
        }))
    }
    Read evaluate(board) { board.evaluate() }
    Read location(board, piece: i64) { status(board.location(piece)) }
    Read level(board, piece: i64) { status(board.level(piece)) }
    Read top_at(board, cell: i64) { status(board.top_at(cell)) }
    Read beside(board, cell: i64) { status(board.beside::<K>(cell)) }
    Read distance(board, first: i64, second: i64) { status(board.distance(first, second)) }
    Read neighbor(board, cell: i64, direction: i64) { status(board.neighbor(cell, direction)) }
    Read piece_of(board, code: i64) { status(board.piece_of(code)) }
    Read destination(board, code: i64) { status(board.destination(code)) }
}

/// A user's evaluation, as `hive_core.jit` compiles it. It writes the score, and returns 1 if it
/// did, or 0 if the user's function raised.
#[derive(Clone, Copy)]
pub struct Callback {
    function: CompiledEvaluation,
    /// The address of the function's other arguments.
    arguments: usize,
}

type CompiledEvaluation = extern "C" fn(&Handle, usize, &mut i64) -> i32;

impl Callback {
    /// The addresses must be those of such a function and of its arguments, whose owner the caller
    /// keeps alive.
    pub fn at(address: std::num::NonZeroUsize, arguments: usize) -> Self {
        // SAFETY: the only caller has the address from `jit/_evaluation.py`, which compiles a function
        // of this signature, and holds the object that owns its code for as long as it holds this.
        let function = unsafe { std::mem::transmute::<usize, CompiledEvaluation>(address.get()) };
        Self { function, arguments }
    }

    #[inline(always)]
    pub fn call(self, board: &Handle, frame: &mut Frame) -> Option<i64> {
        let mut score = 0;
        frame.swap();
        let has_score = (self.function)(board, self.arguments, &mut score) == 1;
        frame.swap();
        has_score.then_some(score)
    }
}
