//! Bitboards in 64-bit integers: the narrow window on any processor, and the wide one on all.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{Backend, Bitboard, Cell, Portable, Window};

/// `K` only says which instructions the compiler may choose from.
#[derive(Clone, Copy)]
pub struct Words<W, K = Portable>(W, PhantomData<K>);

macro_rules! each_word {
    (|$index:ident| $word:expr) => {{
        let mut cells = W::EMPTY;
        for $index in 0..W::WORDS {
            cells.set_word($index, $word);
        }
        Self(cells, PhantomData)
    }};
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<W: Window, K> $name for Words<W, K> {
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

impl<W: Window, K: Backend> Bitboard for Words<W, K> {
    type Window = W;
    type Backend = K;

    #[inline(always)]
    fn load(cells: &W) -> Self {
        Self(*cells, PhantomData)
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

    #[inline(always)]
    fn cell(cell: Cell<W>) -> Self {
        each_word!(|index| u64::from(index == cell.index() / 64) << (cell.index() % 64))
    }
}
