//! Perft: the number of move sequences of a given length. It ignores repetition, and uses no table.

use crate::bitboard::{Backend, Bitboard};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::parallel::{Interrupt, share_out, with_stack_for};
use crate::position::{AnyPosition, Move, MoveCount, MoveList, Position, PositionJob};

pub const MAX_DEPTH: usize = 64;

/// The number of move sequences of `depth` plies, of which there may be 64. It ignores repetition.
///
/// ```
/// assert_eq!(hive_core::perft(&"Base".parse()?, 2)?, 150);
/// # Ok::<(), hive_core::Error>(())
/// ```
pub fn perft(game: &Game, depth: usize) -> Result<u64> {
    if depth > MAX_DEPTH {
        return Err(Error::Invalid(format!("depth must be {MAX_DEPTH} at most, not {depth}")));
    }
    let interrupt = &Interrupt::never();
    let perft = Perft { threads: 1, lists_last_ply: false, interrupt };
    Ok(with_stack_for(depth, interrupt, || perft.count(game.position(), depth)))
}

#[derive(Clone, Copy)]
pub struct Perft<'a> {
    pub threads: usize,
    /// Write the last ply's moves to a list, as a search would, rather than only count them.
    pub lists_last_ply: bool,
    /// If this is raised, the counts are incomplete and must be discarded.
    pub interrupt: &'a Interrupt<'a>,
}

impl Perft<'_> {
    pub fn count(&self, position: &AnyPosition, depth: usize) -> u64 {
        if self.threads > 1 && depth > 3 {
            return self.divide(position, depth).iter().map(|(_, count)| count).sum();
        }
        self.subtree(position, depth, &mut Vec::new())
    }

    /// The count under each first move. `depth` is 1 or more.
    pub fn divide(&self, position: &AnyPosition, depth: usize) -> Vec<(Move, u64)> {
        let moves = position.legal_moves();
        let after = |position: &AnyPosition, legal| {
            let mut next = position.clone();
            next.play(legal);
            next
        };
        let firsts = moves.iter().enumerate();
        let mut tasks: Vec<_> =
            firsts.map(|(first, &legal)| (first, after(position, legal))).collect();
        let mut rest = depth - 1;
        // Many small tasks keep all threads busy to the end.
        while rest > 3 && tasks.len() < 128 * (self.threads - 1) {
            let children = |(first, parent): (usize, AnyPosition)| {
                parent.legal_moves().into_iter().map(move |legal| (first, after(&parent, legal)))
            };
            tasks = tasks.into_iter().flat_map(children).collect();
            rest -= 1;
        }
        type Worker = (Vec<MoveList>, Vec<(usize, u64)>);
        let count = |(lists, counts): &mut Worker, task: usize| {
            counts.push((tasks[task].0, self.subtree(&tasks[task].1, rest, lists)));
        };
        let workers = share_out(tasks.len(), self.threads, self.interrupt, count);
        let mut totals: Vec<_> = moves.into_iter().map(|legal| (legal, 0)).collect();
        for (first, count) in workers.into_iter().flat_map(|(_, counts)| counts) {
            totals[first].1 += count;
        }
        totals
    }

    fn subtree(&self, position: &AnyPosition, depth: usize, lists: &mut Vec<MoveList>) -> u64 {
        lists.resize_with(depth, MoveList::new);
        let (position, interrupt) = (position.centered(), self.interrupt);
        if self.lists_last_ply {
            position.run(Subtree::<true> { lists, interrupt })
        } else {
            position.run(Subtree::<false> { lists, interrupt })
        }
    }
}

struct Subtree<'a, const LISTS_LAST_PLY: bool> {
    /// One move list for each remaining ply.
    lists: &'a mut [MoveList],
    interrupt: &'a Interrupt<'a>,
}

impl<const LISTS_LAST_PLY: bool> PositionJob for Subtree<'_, LISTS_LAST_PLY> {
    type Output = u64;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> u64 {
        self.branch::<B>(position)
    }
}

/// Counts the moves of the last ply. Nearly all positions are at that ply, so this is inlined into
/// the loop over the previous one.
struct LastPly<'a, const LISTS: bool>(&'a mut MoveList);

impl<const LISTS: bool> PositionJob for LastPly<'_, LISTS> {
    type Output = u64;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> u64 {
        if LISTS {
            std::hint::black_box(self.0.fill::<B>(position)).len() as u64
        } else {
            MoveCount::of::<B>(position).into()
        }
    }
}

impl<const LISTS_LAST_PLY: bool> Subtree<'_, LISTS_LAST_PLY> {
    #[inline(never)]
    fn branch<B: Bitboard>(self, position: &Position<B::Window>) -> u64 {
        B::Backend::enter(
            #[inline(always)]
            move || {
                let Self { lists: [list, deeper @ ..], interrupt } = self else { return 1 };
                if deeper.len() >= 2 && interrupt.is_raised() {
                    return 0;
                }
                let (moves, mut total) = (list.fill::<B>(position), 0);
                if let [last] = deeper {
                    for &legal in moves {
                        total += position.run_after::<B, _>(legal, LastPly::<LISTS_LAST_PLY>(last));
                    }
                    return total;
                }
                for &legal in moves {
                    let subtree = Subtree::<LISTS_LAST_PLY> { lists: deeper, interrupt };
                    total += position.run_after::<B, _>(legal, subtree);
                }
                total
            },
        )
    }
}
