//! The order in which moves are tried: the learned prior, plus what the search has seen work.

use super::parameters::{Parameters, log};
use crate::piece::Color;
use crate::position::{Move, WindowMove};

const ENTRIES: usize = 1 << 15;
const MAX_HISTORY: i32 = 1 << 13;
/// A gain counts up to so many points, and is kept in sixteenths of one.
const MAX_GAIN: i32 = 200;
const GAIN_SCALE: i32 = 16;
/// In a narrow window, a move's number is its cell plus 1024 times its piece. The numbers between
/// hold the other side's moves, and then both sides' destinations.
const NARROW_CELLS: usize = 256;
const FIRST_DESTINATION: usize = 2 * NARROW_CELLS;

/// How well each move has done lately: for its side, with any piece to its destination, and as a
/// reply to the move before it. The last is the continuation history, which has the second table.
/// Collisions only cost some order.
#[derive(Clone)]
pub struct History(Box<[[Record; ENTRIES]; 2]>);

/// Two measures of a move, side by side so that one read finds both: how often it has cut off, and
/// its *gain*, which is how far it has raised the evaluation. A gain is known after a single leaf.
type Record = [i16; 2];

/// Where the moves of one node begin in each of the two tables.
#[derive(Clone, Copy)]
pub struct Context([usize; 2]);

impl Context {
    #[inline(always)]
    pub fn new(color: Color, previous: Move) -> Self {
        Self([color as usize * NARROW_CELLS, move_hash(previous)])
    }

    /// The table and the place of each of a move's three entries.
    #[inline(always)]
    fn places(self, candidate: WindowMove) -> [(usize, usize); 3] {
        let number = usize::from(candidate.0);
        let place = |table: usize, number: usize| (table, (self.0[table] + number) % ENTRIES);
        [place(0, number), place(0, FIRST_DESTINATION + number % NARROW_CELLS), place(1, number)]
    }
}

/// A number below `ENTRIES`.
#[inline(always)]
pub fn hash(number: u32) -> usize {
    (number.wrapping_mul(0x9E37_79B9) >> (32 - ENTRIES.ilog2())) as usize
}

#[inline(always)]
pub fn move_hash(played: Move) -> usize {
    hash(match played {
        Move::Pass => u32::MAX,
        Move::To(piece, to) => piece.index() as u32 ^ (to.q as u32) << 5 ^ (to.r as u32) << 16,
    })
}

/// An entry after a bonus. Old results fade as new ones come in, which keeps it within bounds.
#[inline(always)]
pub fn faded(entry: i16, bonus: i32) -> i16 {
    let old = i32::from(entry);
    (old + bonus - old * bonus.abs() / MAX_HISTORY) as i16
}

impl History {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(&mut *self.0);
    }

    /// Adds the histories and the killer's bonus to each prior.
    #[inline(always)]
    pub fn rate(
        &self,
        priors: &mut [Rated],
        context: Context,
        killer: WindowMove,
        parameters: &Parameters,
    ) {
        let weights = [
            [parameters.history_weight, parameters.gain_weight],
            [parameters.destination_weight, parameters.destination_gain_weight],
            [parameters.continuation_weight, parameters.continuation_gain_weight],
        ];
        for prior in priors {
            let candidate = prior.candidate();
            let mut history = 0;
            for ((table, place), weights) in context.places(candidate).into_iter().zip(weights) {
                let [cutoffs, gain] = self.0[table][place];
                history += i32::from(cutoffs) * weights[0] + i32::from(gain) * weights[1];
            }
            let bonus = if candidate == killer { parameters.killer_bonus } else { 0 };
            *prior = Rated::new(candidate, prior.rating() + (history >> 8) + bonus);
        }
    }

    #[inline(always)]
    pub fn reward(&mut self, context: Context, candidate: WindowMove, bonus: i32) {
        for (table, place) in context.places(candidate) {
            let [cutoffs, _] = &mut self.0[table][place];
            *cutoffs = faded(*cutoffs, bonus);
        }
    }

    /// Moves each mean gain toward a new one. As a reply, a move keeps only how it differed from its
    /// usual gain.
    #[inline(always)]
    pub fn note_gain(&mut self, context: Context, candidate: WindowMove, gain: i32) {
        let (places, gain) =
            (context.places(candidate), GAIN_SCALE * gain.clamp(-MAX_GAIN, MAX_GAIN));
        let usual = i32::from(self.0[0][places[0].1][1]);
        for ((table, place), gain) in places.into_iter().zip([gain, gain, gain - usual]) {
            let [_, mean] = &mut self.0[table][place];
            *mean += ((gain - i32::from(*mean)) / 4) as i16;
        }
    }
}

/// A move under its rating, in one number, so that finding the best is a vector maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rated(i32);

impl Rated {
    pub const ABOVE_ALL: Self = Self(i32::MAX);

    #[inline(always)]
    pub fn new(candidate: WindowMove, rating: i32) -> Self {
        Self(rating.clamp(-30_000, 30_000) << 16 | i32::from(candidate.0))
    }

    #[inline(always)]
    pub fn candidate(self) -> WindowMove {
        WindowMove(self.0 as u16)
    }

    #[inline(always)]
    pub fn rating(self) -> i32 {
        self.0 >> 16
    }

    /// Fills a list up to whole vectors with entries that are below all moves. A loop over it then has
    /// no tail of unpredictable length.
    #[inline(always)]
    pub fn pad(moves: &mut Vec<Self>) {
        let padded = moves.len().next_multiple_of(32);
        moves.extend_from_slice(&[Self(i32::MIN); 32]);
        moves.truncate(padded);
    }

    /// The best of `moves` below this one. Most nodes need only a few, so sorting would be waste.
    #[inline(always)]
    pub fn next_in(self, moves: &[Self]) -> Option<Self> {
        let mut best = i32::MIN;
        for other in moves {
            best = best.max(if other.0 < self.0 { other.0 } else { i32::MIN });
        }
        (best != i32::MIN).then_some(Self(best))
    }
}

/// The rating of a move that is sure to be the best: the log-sum-exp of all ratings. A move's
/// *surprise* is how far its own rating is below that.
#[inline(always)]
pub fn certainty(moves: &[Rated]) -> i32 {
    const ONE: i32 = 1 << 20;
    let best = Rated::ABOVE_ALL.next_in(moves).map_or(0, Rated::rating);
    let mut total = 0;
    for rated in moves {
        // As in `log`, the curve is linear between powers of two.
        let halvings = ((best - rated.rating()) * 369) >> 8;
        total += (ONE - (halvings & 255) * (ONE / 512)) >> (halvings >> 8).min(31);
    }
    best + log(total) - log(ONE)
}

#[test]
fn certainty_is_near_the_true_log_sum_exp() {
    for ratings in [&[0][..], &[700; 90], &[-300, 100, 90, -2000, 250], &[30_000, -30_000]] {
        let moves: Vec<_> =
            ratings.iter().map(|&rating| Rated::new(WindowMove(0), rating)).collect();
        let total: f64 = ratings.iter().map(|&rating| (f64::from(rating) / 256.0).exp()).sum();
        assert!((f64::from(certainty(&moves)) - 256.0 * total.ln()).abs() < 20.0, "{ratings:?}");
    }
}
