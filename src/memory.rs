//! Running out of memory as an error, where Rust would abort the process.
//!
//! What grows with a job is allocated by `reserve` or `collect`, which can fail. Small allocations,
//! such as a `Box` or an error message, can't. So every `claim` leaves some memory free for them.

use std::cell::Cell;
use std::hint::black_box;

use crate::error::{Error, Result};

/// What a claim leaves free.
const HEADROOM: usize = 2 << 20;
/// A thread may claim so much of the headroom before it asks the system again.
const ALLOWANCE: usize = HEADROOM / 16;
/// When memory is short, an allocator may take a whole page for the smallest request.
pub const PAGE: usize = 4096;

thread_local! {
    static ALLOWANCE_LEFT: Cell<usize> = const { Cell::new(0) };
}

/// Checks that there is room for so many bytes. Call it before an allocation that can't fail.
#[inline]
pub fn claim(bytes: usize) -> Result<()> {
    match ALLOWANCE_LEFT.get().checked_sub(bytes) {
        Some(left) => ALLOWANCE_LEFT.set(left),
        None => return ask_system(bytes),
    }
    Ok(())
}

#[cold]
fn ask_system(bytes: usize) -> Result<()> {
    ALLOWANCE_LEFT.set(0);
    let mut trial = Vec::<u8>::new();
    trial.try_reserve_exact(bytes.saturating_add(HEADROOM)).map_err(refused)?;
    // Otherwise the compiler removes an allocation that is never used.
    black_box(&mut trial);
    ALLOWANCE_LEFT.set(ALLOWANCE);
    Ok(())
}

/// The error for memory that was refused. It has no message, since that would need memory too:
/// the caller adds one with `Error::within`, once it has freed what it can.
pub fn refused<E>(_: E) -> Error {
    Error::Memory(String::new())
}

/// Makes room for so many more items.
#[inline(always)]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() < more { grow(items, more) } else { Ok(()) }
}

#[cold]
#[inline(never)]
fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    claim(items.capacity().max(more).saturating_mul(size_of::<T>()).max(PAGE))?;
    items.try_reserve(more).map_err(refused)
}

/// The items as a vector.
pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut collected = Vec::new();
    reserve(&mut collected, items.len())?;
    collected.extend(items);
    Ok(collected)
}

/// The items as a vector, or the first error among them.
pub fn try_collect<T>(items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut collected = Vec::new();
    reserve(&mut collected, items.len())?;
    for item in items {
        collected.push(item?);
    }
    Ok(collected)
}
