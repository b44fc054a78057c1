//! Turns running out of memory into an error, where Rust would abort the process.
//!
//! Anything that grows with a job is allocated by `reserve` or `collect`, which can return an
//! error. Small allocations, such as a `Box` or an error message, can only abort. So every `claim`
//! checks that some headroom is left for them.

use std::cell::Cell;
use std::hint::black_box;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Zeroable;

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

const HUGE_PAGE: usize = 2 << 20;

/// A large table of zeros that is read at random places. It begins at the boundary of a huge page.
/// The system gives zeroed memory page by page, so what is never written costs nothing.
pub struct Pages<T> {
    memory: Box<[T]>,
    used: Range<usize>,
}

impl<T: Zeroable> Pages<T> {
    pub fn zeroed(len: usize) -> Result<Self> {
        let slack = HUGE_PAGE / size_of::<T>();
        let memory: Box<[T]> =
            bytemuck::try_zeroed_slice_box(len.saturating_add(slack)).map_err(refused)?;
        let start = memory.as_ptr().align_offset(HUGE_PAGE).min(slack);
        Ok(Self { memory, used: start..start + len })
    }

    /// Asks Linux for huge pages, where it is first written from now on. They spare the processor
    /// most of its walks through the page tables.
    #[allow(unsafe_code)]
    pub fn prefer_huge_pages(&self) {
        #[cfg(target_os = "linux")]
        // SAFETY: the range lies within `self`, and this advice changes none of its contents. If the
        // kernel refuses, the pages only stay small.
        unsafe {
            let length = size_of_val::<[T]>(self) / HUGE_PAGE * HUGE_PAGE;
            libc::madvise(self.as_ptr().cast_mut().cast(), length, libc::MADV_HUGEPAGE);
        }
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.memory[self.used.clone()]
    }
}

impl<T> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.memory[self.used.clone()]
    }
}
