//! The choice of instructions, made at run time so that one wheel runs everywhere.

use std::sync::OnceLock;

use super::{Bitboard, DENSE_INPUTS, DENSE_OUTPUTS, DOT_LANES, DenseWeights, Narrow, Words};
use crate::error::{Error, Result, quoted};

pub trait Backend: Copy + Send + Sync {
    type Narrow: Bitboard<Window = Narrow, Backend = Self>;
    /// Whether `list_bits` costs less than a test for an empty word, which can't be predicted.
    const LISTS_BITS_AT_ONCE: bool = false;

    /// Calls `work`, compiled for this back end. Mark the closure `#[inline(always)]`.
    ///
    /// A function that can't be inlined, such as a recursive one, wraps its body in this.
    #[inline(always)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Writes `first + bit` for each set bit, lowest first. The rest of `items` may be overwritten.
    #[inline(always)]
    fn list_bits(word: u64, first: u16, items: &mut [u16; 64]) {
        super::bits::list_bits(word, first, items);
    }

    /// The set bit that has `skipped` others below it.
    #[inline(always)]
    fn nth_bit(word: u64, skipped: u32) -> usize {
        super::bits::nth_bit(word, skipped)
    }

    /// Each number held within 0 and `most`.
    #[inline(always)]
    fn clipped(sums: &[i16; DENSE_INPUTS], most: i16) -> [i16; DENSE_INPUTS] {
        sums.map(|sum| sum.clamp(0, most))
    }

    #[inline(always)]
    fn dense(inputs: &[i16; DENSE_INPUTS], weights: &DenseWeights) -> [i32; DENSE_OUTPUTS] {
        weights.apply(inputs)
    }

    #[inline(always)]
    fn dot(first: &[i16; DOT_LANES], second: &[i16; DOT_LANES]) -> i32 {
        let products = first.iter().zip(second).map(|(&a, &b)| i32::from(a) * i32::from(b));
        products.fold(0, i32::wrapping_add)
    }

    /// Hints that a value will soon be read.
    #[inline(always)]
    fn prefetch<T>(_value: &T) {}
}

#[derive(Clone, Copy)]
pub struct Portable;

impl Backend for Portable {
    type Narrow = Words<Narrow>;
}

/// Work that is generic over the back end, which a closure can't be.
pub trait BackendJob {
    type Output;
    fn run<K: Backend>(self) -> Self::Output;
}

/// A back end that this processor can run: there is no other way to get one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BackendKind(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon,
    Portable,
}

static ACTIVE: OnceLock<BackendKind> = OnceLock::new();

impl BackendKind {
    /// The fastest first.
    pub fn available() -> Vec<Self> {
        let kinds = [
            #[cfg(target_arch = "x86_64")]
            super::x86::X86::<true>::is_available().then_some(Kind::Avx512),
            #[cfg(target_arch = "x86_64")]
            super::x86::X86::<false>::is_available().then_some(Kind::Avx2),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Some(Kind::Neon),
            Some(Kind::Portable),
        ];
        kinds.into_iter().flatten().map(Self).collect()
    }

    /// The one that `HIVE_CORE_BACKEND` names, or else the fastest.
    pub fn from_environment() -> Result<Self> {
        let wanted = std::env::var_os("HIVE_CORE_BACKEND").unwrap_or_default();
        let wanted = wanted.to_string_lossy();
        let available = Self::available();
        let is_wanted = |kind: &Self| wanted.is_empty() || wanted.eq_ignore_ascii_case(kind.name());
        available.iter().copied().find(is_wanted).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|kind| kind.name()).collect();
            let (wanted, names) = (quoted(&wanted), names.join(" or "));
            Error::Invalid(format!("HIVE_CORE_BACKEND is {wanted}, but this machine runs {names}"))
        })
    }

    /// The process's back end. Python refuses a bad `HIVE_CORE_BACKEND` before it gets here.
    #[inline]
    pub fn active() -> Self {
        *ACTIVE.get_or_init(|| Self::from_environment().unwrap_or(Self(Kind::Portable)))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => "avx2",
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Kind::Neon => "neon",
            Kind::Portable => "portable",
        }
    }

    /// `Backend::enter`, for work that names no bitboard but has loops that can be vectorised.
    #[inline(always)]
    pub fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        struct Enter<F>(F);
        impl<R, F: FnOnce() -> R> BackendJob for Enter<F> {
            type Output = R;
            #[inline(always)]
            fn run<K: Backend>(self) -> R {
                K::enter(self.0)
            }
        }
        self.run(Enter(work))
    }

    #[inline(always)]
    pub fn run<J: BackendJob>(self, job: J) -> J::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => job.run::<super::x86::X86<true>>(),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => job.run::<super::x86::X86<false>>(),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Kind::Neon => job.run::<super::neon::Neon>(),
            Kind::Portable => job.run::<Portable>(),
        }
    }
}
