//! The margins of the search, under their usual names, and the rules that use them.
//! `benches/tune.py` tunes them.

use std::ops::Range;

use crate::error::{Error, Result, quoted};

/// The search counts depth in sixteenths of a ply.
pub const PLY: i32 = 16;
const MANY_REFUTATIONS: i32 = 5;

/// Declares each number with its default and its range, so that a tuner can set it by name.
macro_rules! parameters {
    ($($(#[$doc:meta])* $name:ident = $default:literal in $range:expr,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub struct Parameters {
            $($(#[$doc])* pub $name: i32,)*
        }

        impl Parameters {
            pub const DEFAULT: Self = Self { $($name: $default,)* };
            /// The name, the default, the least and the most of each.
            pub const ALL: &[(&str, i32, i32, i32)] =
                &[$((stringify!($name), $default, *$range.start(), *$range.end()),)*];

            /// A value outside its range is taken as the nearest inside.
            pub fn set(&mut self, name: &str, value: i32) -> Result<()> {
                match name {
                    $(stringify!($name) => self.$name = value.clamp(*$range.start(), *$range.end()),)*
                    _ => return Err(Error::Invalid(format!("no parameter is called {}", quoted(name)))),
                }
                Ok(())
            }
        }
    };
}

parameters! {
    /// Half the width of the root's first window, round a move's last score.
    aspiration_window = 40 in 5..=200,
    /// How much less deep the search is once that window has failed, in sixteenths of a ply.
    aspiration_reduction = 12 in 0..=32,
    /// How much a root move's prior counts beside its first score, when the moves are first ordered.
    root_prior_weight = 20 in 0..=150,

    reverse_futility_base = 0 in -100..=200,
    reverse_futility_per_ply = 33 in 5..=200,
    razoring_base = 80 in -100..=200,
    razoring_per_ply = 55 in 0..=300,
    razoring_per_square = 4 in 0..=40,

    /// Late-move pruning tries `base + growth * depth²` moves. Both are in sixteenths.
    late_move_base = 56 in 16..=200,
    late_move_growth = 16 in 0..=64,
    /// It also stops at a move whose surprise is above `base + per_ply * depth`.
    surprise_base = 860 in 0..=2000,
    surprise_per_ply = 270 in 0..=800,
    /// That limit falls by a sixteenth of this for each point that the evaluation is below alpha.
    surprise_per_deficit = 40 in -64..=128,
    principal_surprise = 209 in 0..=1024,

    /// The terms of a late-move reduction, in 256ths of a ply.
    reduction_base = 45 in -256..=512,
    reduction_per_move = 45 in 0..=256,
    reduction_per_surprise = 40 in 0..=200,
    reduction_per_surprise_and_depth = 28 in 0..=128,
    reduction_per_deficit = 10 in -32..=64,
    principal_reduction = -170 in -640..=128,
    cut_node_reduction = 43 in -256..=512,
    /// For the moves that are left once many of a node's moves have been refuted.
    refuted_reduction = 150 in 0..=512,
    root_reduction = 40 in -640..=512,

    /// How far an earlier search's score replaces the evaluation in a deficit, in 64ths.
    table_score_weight = 48 in 0..=64,
    /// How far a score that fails high is drawn back to beta, in 64ths.
    fail_high_blend = 28 in 0..=64,

    /// The next four are in sixteenths of a ply. This is for a side that is about to lose its Queen.
    threat_extension = 13 in 0..=15,
    /// For a node that the table has no move for.
    internal_reduction = 16 in 0..=32,
    /// Up to this depth, a node that the margins decide isn't looked up in the table.
    table_depth = 16 in 0..=64,
    /// From this depth on, threads divide a node's moves.
    split_depth = 32 in 1..=160,

    /// Added to a move's rating, in which one logit of its prior is 256.
    killer_bonus = 212 in 0..=1000,
    /// In 256ths.
    history_weight = 20 in 0..=80,
    continuation_weight = 12 in 0..=80,
    destination_weight = 8 in 0..=80,
    gain_weight = 75 in 0..=200,
    continuation_gain_weight = 45 in 0..=200,
    destination_gain_weight = 20 in 0..=200,
    history_bonus_per_ply = 470 in 20..=1000,
    /// In sixteenths of the bonus, for the moves that were tried before the one that cut off.
    history_malus = 8 in 0..=32,

    /// The weights of the correction histories, in 64ths, and how quickly they learn.
    last_move_correction = 56 in 0..=128,
    earlier_move_correction = 30 in 0..=128,
    queens_correction = 24 in 0..=128,
    material_correction = 40 in 0..=128,
    correction_rate = 9 in 0..=64,
}

/// What a late move's treatment depends on.
#[derive(Clone, Copy, Default)]
pub(super) struct Lateness {
    pub depth: i32,
    /// The moves that were searched before it.
    pub tried: i32,
    /// Minus the logarithm of its chance of being the best move, times 256.
    pub surprise: i32,
    /// How far the evaluation is below alpha.
    pub deficit: i32,
    /// How many of the node's children have been searched, and have cut off.
    pub refutations: i32,
    pub is_principal: bool,
    pub expects_cut: bool,
}

impl Parameters {
    /// The evaluations at which a node needs a search. Above them is reverse futility pruning, and
    /// below them razoring: so shallow a search wouldn't bring the score back into the window.
    #[inline(always)]
    pub(super) fn undecided(&self, alpha: i32, beta: i32, depth: i32) -> Range<i32> {
        let lead = self.reverse_futility_base + self.reverse_futility_per_ply * depth / PLY;
        let per_ply = self.razoring_per_ply + self.razoring_per_square * depth / PLY;
        alpha - (self.razoring_base + per_ply * depth / PLY).max(0)..beta + lead.max(0)
    }

    /// An evaluation, moved toward the score of an earlier search.
    #[inline(always)]
    pub(super) fn refined(&self, evaluation: i32, score: i32) -> i32 {
        evaluation + (score - evaluation).clamp(-400, 400) * self.table_score_weight / 64
    }

    /// A score that failed high. The search stopped at the first good move, and proved only beta.
    #[inline(always)]
    pub(super) fn blended(&self, score: i32, beta: i32) -> i32 {
        score - (score - beta) * self.fail_high_blend / 64
    }

    /// Late-move pruning: the learned order is good enough that few moves are tried near the leaves.
    #[inline(always)]
    pub(super) fn is_too_late(&self, late: Lateness) -> bool {
        let depth = late.depth;
        let count = self.late_move_base + self.late_move_growth * depth * depth / (PLY * PLY);
        let limit = self.surprise_base + self.surprise_per_ply * depth / PLY
            - self.surprise_per_deficit * late.deficit / 16
            + self.principal_surprise * i32::from(late.is_principal);
        late.surprise > limit || 16 * late.tried > count + count * i32::from(late.is_principal)
    }

    /// Late-move reduction: how much less deep the first look at a move is.
    #[inline(always)]
    pub(super) fn reduction(&self, late: Lateness) -> i32 {
        let depth = (log(late.depth.max(PLY)) - log(PLY)) / 4;
        let per_surprise =
            self.reduction_per_surprise + self.reduction_per_surprise_and_depth * depth / 64;
        let reduction = self.reduction_base
            + self.reduction_per_move * depth * log(late.tried + 1) / (64 * 256)
            + per_surprise * late.surprise / 256
            + self.reduction_per_deficit * late.deficit / 16
            + self.refuted_reduction * i32::from(late.refutations >= MANY_REFUTATIONS)
            + self.principal_reduction * i32::from(late.is_principal)
            + self.cut_node_reduction * i32::from(late.expects_cut);
        reduction.max(0) / (256 / PLY)
    }
}

/// About 256 times the natural logarithm of a positive number. It is linear between powers of two.
#[inline(always)]
pub(super) fn log(number: i32) -> i32 {
    let power = (number | 1).ilog2();
    let fraction = ((number as u32) << (31 - power) >> 23) % 256;
    ((256 * power + fraction) * 177 / 256) as i32
}
