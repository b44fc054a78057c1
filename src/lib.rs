//! The board game Hive, with Mosquito, Ladybug and Pillbug.
//!
//! This crate is the core of the Python package `hive_core`, whose API is the supported one.
//! `docs/architecture.md` describes the layers.

#[macro_use]
mod set_operators;

#[allow(unsafe_code)]
pub mod bitboard;
pub mod encoding;
pub mod engine;
pub mod env;
pub mod error;
pub mod eval;
pub mod game;
pub mod hex;
pub mod mcts;
pub mod memory;
pub mod notation;
pub mod parallel;
pub mod perft;
pub mod piece;
pub mod position;
#[cfg(feature = "python")]
mod python;
pub mod repetition;
pub mod rules;
pub mod search;
pub mod search_board;
#[cfg(test)]
mod tests;
pub mod training;
pub mod uhp;
