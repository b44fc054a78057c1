//! Python objects that are made once and kept for good, and lists of them.

use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyList;

/// Room for one such object. It is one pointer, so that a table of them stays in the cache.
pub struct Slot<T>(AtomicPtr<ffi::PyObject>, PhantomData<Py<T>>);

impl<T> Slot<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(null_mut()), PhantomData)
    }

    #[inline(always)]
    pub fn get<'py>(&self, py: Python<'py>) -> Option<Bound<'py, T>> {
        // SAFETY: the pointer is null, or is a `T` whose reference `fill` gave up for good.
        unsafe {
            Some(Bound::from_borrowed_ptr_or_opt(py, self.0.load(Acquire))?.cast_into_unchecked())
        }
    }

    /// Keeps a new object, unless another thread has just filled the slot.
    pub fn fill(&self, object: &Bound<'_, T>) {
        let kept = immortal(object.clone()).into_ptr();
        _ = self.0.compare_exchange(null_mut(), kept, Release, Relaxed);
    }
}

/// `PyList::new`, without its checks for each item, which cost more than finding the moves.
#[inline(always)]
pub fn list_of<'py, I: Copy, T>(
    py: Python<'py>,
    items: &[I],
    object_of: impl Fn(I) -> PyResult<Bound<'py, T>>,
) -> PyResult<Bound<'py, PyList>> {
    #[cfg(not(feature = "abi3"))]
    use ffi::PyList_SET_ITEM as set_item;
    #[cfg(feature = "abi3")]
    use ffi::PyList_SetItem as set_item;

    // SAFETY: the list is new, and each index is within it and is set once. It is returned only when
    // it is full, and Python can free one that isn't.
    unsafe {
        let list = Bound::from_owned_ptr_or_err(py, ffi::PyList_New(items.len() as isize))?;
        for (index, &item) in items.iter().enumerate() {
            set_item(list.as_ptr(), index as isize, object_of(item)?.into_ptr());
        }
        Ok(list.cast_into_unchecked())
    }
}

/// Turns off the reference count of an object that will be kept for good, on free-threaded Python.
/// No other thread may have seen the object yet.
///
/// Threads with a board each still share the interned moves and the enums' members. If they counted
/// references to those, they would keep taking the same cache lines from one another.
pub fn immortal<T>(object: Bound<'_, T>) -> Bound<'_, T> {
    #[cfg(Py_GIL_DISABLED)]
    // SAFETY: the object is alive, and only this thread can reach it. These are the stores by which
    // CPython's `Py_SET_REFCNT`, an inline function that PyO3 lacks, makes an object immortal.
    unsafe {
        let header = object.as_ptr();
        (*header).ob_tid = 0;
        (*header).ob_ref_local.store(u32::MAX, Relaxed);
        (*header).ob_ref_shared.store(0, Relaxed);
    }
    object
}
