//! The engine's own network as a guide, for a search without the user's.

use crate::bitboard::Bitboard;
use crate::eval::{Features, Network, PRIOR_SCALE, SCORE_SCALE, Scratch, Survey};
use crate::position::{Position, PositionJob};

/// Appends the priors of the legal moves, and gives the value from -1 to 1.
pub struct EngineGuide<'a> {
    pub network: &'a Network,
    pub priors: &'a mut Vec<f32>,
}

impl PositionJob for EngineGuide<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<B: Bitboard>(self, position: &Position<B::Window>) -> f32 {
        let (network, survey) = (self.network, Survey::<B>::of(position));
        let features = Features::of(&survey);
        for &(_, prior) in network.policy.priors(&survey, &features, &mut Scratch::default()) {
            self.priors.push((prior as f32 / PRIOR_SCALE as f32).clamp(-60.0, 60.0).exp());
        }
        (network.evaluate::<B::Backend>(&features) as f32 / (2 * SCORE_SCALE) as f32).tanh()
    }
}
