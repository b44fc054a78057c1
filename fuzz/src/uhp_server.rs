//! Any bytes as a host's side of a UHP session.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    hive_core::internals::check_session(data);
});
