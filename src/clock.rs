//! The time. Bare WebAssembly has no clock, and the standard `Instant` panics there.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub use std::time::Instant;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use imported::Instant;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod imported {
    use std::time::Duration;

    // SAFETY: WebAssembly checks an import's signature, and this one is given no memory.
    #[allow(unsafe_code)]
    #[link(wasm_import_module = "hive_core")]
    unsafe extern "C" {
        /// Milliseconds, as from JavaScript's `performance.now`.
        safe fn now() -> f64;
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    pub struct Instant(Duration);

    impl Instant {
        pub fn now() -> Self {
            Self(Duration::from_nanos((now() * 1e6) as u64))
        }

        pub fn elapsed(&self) -> Duration {
            Self::now().0.saturating_sub(self.0)
        }

        pub fn checked_add(&self, time: Duration) -> Option<Self> {
            self.0.checked_add(time).map(Self)
        }
    }
}
