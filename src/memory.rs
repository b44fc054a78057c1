//! Turns running out of memory into an error, where Rust would abort the process.
//!
//! Anything that grows with a job is allocated by `reserve` or `collect`, which can return an
//! error. Small allocations, such as a `Box` or an error message, can only abort. So every `claim`
//! checks that some headroom is left for them.

use std::cell::Cell;
use std::hint::black_box;

use crate::error::{Error, Result};

/// The bytes that must still be free after a claim.
const HEADROOM: usize = 2 << 20;
/// The bytes that a thread may claim before it checks with the system again.
const ALLOWANCE: usize = HEADROOM / 16;
/// When memory is short, an allocator may take a whole page for the smallest request.
pub const PAGE: usize = 4096;

thread_local! {
    static ALLOWANCE_LEFT: Cell<usize> = const { Cell::new(0) };
}

/// Checks that `bytes` can be allocated. Call it before an allocation that would abort on failure.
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

/// Makes room for `more` further items.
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
