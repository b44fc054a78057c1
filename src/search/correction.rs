//! Correction history: how far searches have lately moved the network's score, in positions that
//! share a recent move, the Queens' surroundings or the pieces in play. Most moves in Hive commute,
//! so one misjudged move comes up in very many lines.

use std::sync::atomic::{AtomicI16, Ordering::Relaxed};

use super::ordering::{faded, hash, move_hash};
use super::parameters::{PLY, Parameters};
use crate::bitboard::Window;
use crate::piece::Color;
use crate::position::{Move, Position};

const ENTRIES: usize = 1 << 15;
/// An entry counts in 64ths of a point, and so does its weight.
const SCALE: i32 = 64 * 64;
const MAX_ERROR: i32 = 200;
const MAX_STEP: i32 = 2048;

/// A hash table, which threads share so that their scores agree. A collision or a lost update costs
/// some accuracy, but no proof: scores of wins are never corrected.
pub struct Corrections(Box<[AtomicI16; ENTRIES]>);

/// A position's hashes: for the last move, the move before it, the Queens, and the material.
#[derive(Clone, Copy, Default)]
pub struct Traits([usize; 4]);

impl Traits {
    /// `line` has the moves from the root.
    #[inline(always)]
    pub fn of<W: Window>(position: &Position<W>, line: &[Move]) -> Self {
        let recent = |age: usize| line.len().checked_sub(age).map_or(Move::Pass, |ply| line[ply]);
        let court = |color: Color| {
            (position.cell_of(color.queen()).index() * 64 + position.queen_ring(color).index())
                as u32
        };
        let courts = court(Color::White) << 16 | court(Color::Black);
        let material = position.placed().0 ^ position.covered().0.wrapping_mul(0xC2B2_AE35);
        let hashes = [move_hash(recent(1)), !move_hash(recent(2)), hash(courts), hash(material)];
        Self(hashes.map(|hash| hash ^ position.turn() as usize))
    }
}

impl Corrections {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(&mut *self.0);
    }

    /// What to add to the network's score.
    #[inline(always)]
    pub fn of(&self, traits: Traits, parameters: &Parameters) -> i32 {
        let [last, earlier, courts, material] =
            traits.0.map(|place| i32::from(self.0[place % ENTRIES].load(Relaxed)));
        let total = last * parameters.last_move_correction
            + earlier * parameters.earlier_move_correction
            + courts * parameters.queens_correction
            + material * parameters.material_correction;
        total / SCALE
    }

    /// Learns from a search whose score was `error` above the corrected evaluation.
    #[inline(always)]
    pub fn learn(&self, traits: Traits, error: i32, depth: i32, parameters: &Parameters) {
        let rate = parameters.correction_rate * (depth + PLY);
        let step =
            (error.clamp(-MAX_ERROR, MAX_ERROR) * rate / (8 * PLY)).clamp(-MAX_STEP, MAX_STEP);
        for place in traits.0 {
            let entry = &self.0[place % ENTRIES];
            entry.store(faded(entry.load(Relaxed), step), Relaxed);
        }
    }
}
