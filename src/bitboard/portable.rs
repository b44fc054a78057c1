//! Bitboards in 64-bit integers: the narrow window on any processor, and the wide one on all.

use std::ops::{BitAnd, BitOr, BitXor};

use super::{Bitboard, Bytes, Cell, Narrow, Portable, Window};

#[derive(Clone, Copy)]
pub struct Words<W>(W);

/// Builds a set word by word.
macro_rules! each_word {
    (|$index:ident| $word:expr) => {{
        let mut cells = W::EMPTY;
        for $index in 0..W::WORDS {
            cells.set_word($index, $word);
        }
        Self(cells)
    }};
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<W: Window> $name for Words<W> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each_word!(|index| self.0.word(index).$method(other.0.word(index)))
            }
        }
    };
}

operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl<W: Window> Bitboard for Words<W> {
    type Window = W;
    type Backend = Portable;
    type Lanes = Bytes;

    #[inline(always)]
    fn shared<R>(work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        fn apart<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        const HAS_VECTORS: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        if const { HAS_VECTORS || W::WORDS > Narrow::WORDS } { apart(work) } else { work() }
    }

    #[inline(always)]
    fn load(cells: &W) -> Self {
        Self(*cells)
    }

    #[inline(always)]
    fn store(self) -> W {
        self.0
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        each_word!(|index| self.0.word(index) & !other.0.word(index))
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        let mut any = 0;
        for index in 0..W::WORDS {
            any |= self.0.word(index);
        }
        any == 0
    }

    #[inline(always)]
    fn east(self) -> Self {
        each_word!(|index| self.0.word(index) << 1)
    }

    #[inline(always)]
    fn west(self) -> Self {
        each_word!(|index| self.0.word(index) >> 1)
    }

    #[inline(always)]
    fn north_west(self) -> Self {
        each_word!(|index| {
            let next = if index + 1 < W::WORDS { self.0.word(index + 1) } else { 0 };
            self.0.word(index) >> W::WIDTH | next << (64 - W::WIDTH)
        })
    }

    #[inline(always)]
    fn south_east(self) -> Self {
        each_word!(|index| {
            let previous = if index > 0 { self.0.word(index - 1) } else { 0 };
            self.0.word(index) << W::WIDTH | previous >> (64 - W::WIDTH)
        })
    }

    /// The shifts here carry a row's end into the next row, so the ends are dropped first.
    #[inline(always)]
    fn neighbors(self) -> Self {
        let row_starts = u64::MAX / ((1 << W::WIDTH) - 1);
        let east = each_word!(|index| self.0.word(index) << 1 & !row_starts);
        let west = each_word!(|index| (self.0.word(index) & !row_starts) >> 1);
        east | west | (self | east).north_west() | (self | west).south_east()
    }

    #[inline(always)]
    fn row_spans(self) -> Self {
        each_word!(|index| {
            let row_starts = u64::MAX / ((1 << W::WIDTH) - 1);
            let (mut from_first, mut to_last) = (self.0.word(index), self.0.word(index));
            for doubling in 0..W::WIDTH.ilog2() {
                let shift = 1 << doubling;
                // The columns that a shift keeps within their row.
                let kept = row_starts * ((1 << (W::WIDTH - shift)) - 1);
                from_first |= (from_first & kept) << shift;
                to_last |= to_last >> shift & kept;
            }
            from_first & to_last
        })
    }

    #[inline(always)]
    fn cell(cell: Cell<W>) -> Self {
        each_word!(|index| u64::from(index == cell.index() / 64) << (cell.index() % 64))
    }
}
