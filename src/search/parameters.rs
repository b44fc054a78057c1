//! The margins of the search, under their usual names, and the rules that use them.

use crate::error::{Error, Result, quoted};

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
    reverse_futility_depth = 6 in 0..=12,
    reverse_futility_base = 20 in -100..=200,
    reverse_futility_per_ply = 50 in 0..=200,
    razoring_depth = 3 in 0..=8,
    razoring_per_ply = 70 in 0..=300,
    /// Late-move pruning tries `base + growth * depth²` moves. Both are in sixteenths.
    late_move_base = 48 in 16..=160,
    late_move_growth = 12 in 0..=64,
    /// Late-move reduction is `(base + 256 ln(depth) ln(moves tried)) / divisor` plies.
    reduction_base = 256 in 0..=1024,
    reduction_divisor = 512 in 200..=1200,
    root_reduction_divisor = 640 in 200..=2000,
    /// Added to a move's rating, in which one logit of its prior is 256.
    killer_bonus = 300 in 0..=1500,
    history_bonus_per_ply = 200 in 20..=1000,
}

impl Parameters {
    /// Reverse futility pruning: the evaluation is so far above beta that a shallow search wouldn't
    /// bring it back.
    #[inline(always)]
    pub(super) fn is_reverse_futile(&self, lead: i32, depth: i32) -> bool {
        depth <= self.reverse_futility_depth
            && lead >= (self.reverse_futility_base + self.reverse_futility_per_ply * depth).max(0)
    }

    /// Razoring: the evaluation is so far below alpha that a shallow search wouldn't lift it.
    #[inline(always)]
    pub(super) fn is_razored(&self, deficit: i32, depth: i32) -> bool {
        depth <= self.razoring_depth && deficit > self.razoring_per_ply * depth
    }

    /// Late-move pruning: the learned order is good enough that few moves are tried near the leaves.
    #[inline(always)]
    pub(super) fn late_move_count(&self, depth: i32, is_promising: bool) -> i32 {
        let count = (self.late_move_base + self.late_move_growth * depth * depth) / 16;
        if is_promising { count + count / 2 } else { count }
    }

    /// Late-move reduction: the depth for a first look at a move, after `tried` better-rated ones.
    #[inline(always)]
    pub(super) fn reduced_depth(&self, depth: i32, tried: i32, is_principal: bool) -> i32 {
        let reduction =
            (self.reduction_base + log(depth) * log(tried + 1)) / self.reduction_divisor;
        (depth - 1 - (reduction - i32::from(is_principal)).max(0)).max(0)
    }

    /// The same at the root, where every move gets a reply.
    pub(super) fn reduced_root_depth(&self, depth: i32, tried: i32) -> i32 {
        (depth - 1 - log(depth) * log(tried) / self.root_reduction_divisor).max(1)
    }
}

/// Sixteen times the natural logarithm.
#[inline(always)]
fn log(count: i32) -> i32 {
    static LOGS: [u8; 64] = [
        0, 0, 11, 18, 22, 26, 29, 31, 33, 35, 37, 38, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 49,
        50, 51, 52, 52, 53, 53, 54, 54, 55, 55, 56, 56, 57, 57, 58, 58, 59, 59, 59, 60, 60, 61, 61,
        61, 62, 62, 62, 63, 63, 63, 64, 64, 64, 64, 65, 65, 65, 66, 66, 66, 66,
    ];
    LOGS[count.clamp(0, 63) as usize].into()
}
