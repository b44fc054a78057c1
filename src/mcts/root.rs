//! What is special at the root: how simulations are shared out, and which move comes of them.

use rand::Rng;
use rand_distr::Gamma;

use super::Settings;
use super::gumbel::{Halving, is_lost};
use super::tree::{Proof, ROOT, Tree};
use crate::encoding::Action;

pub enum RootRule {
    /// PUCT, with these priors in place of the edges' own.
    Puct(Vec<f32>),
    Gumbel(Halving),
}

/// The result of one game's search. The vectors have an entry for each legal move.
pub struct Verdict {
    pub choice: Action,
    pub actions: Vec<Action>,
    pub visits: Vec<u32>,
    /// What to train a network's priors on.
    pub policy: Vec<f32>,
    pub value: f64,
    pub win_in: Option<i32>,
}

impl RootRule {
    pub fn new(tree: &Tree, settings: &Settings, random: &mut impl Rng) -> Self {
        if let Some(considered) = settings.gumbel {
            return Self::Gumbel(Halving::new(tree, considered, settings, random));
        }
        let mut priors: Vec<_> = tree.edges(ROOT).iter().map(|edge| edge.prior).collect();
        if let Ok(gamma) = Gamma::new(settings.noise_alpha, 1.0)
            && settings.noise > 0.0
        {
            let dirichlet = normalised(priors.iter().map(|_| random.sample(gamma)).collect());
            for (prior, noise) in priors.iter_mut().zip(dirichlet) {
                *prior += (settings.noise * (noise - f64::from(*prior))) as f32;
            }
        }
        Self::Puct(priors)
    }

    pub fn next_edge(&mut self, tree: &Tree, settings: &Settings) -> Option<usize> {
        match self {
            Self::Puct(priors) => Some(tree.best_edge(ROOT, settings, |index, _| priors[index])),
            Self::Gumbel(halving) => halving.next_edge(tree),
        }
    }

    pub fn count_simulation(&mut self) {
        if let Self::Gumbel(halving) = self {
            halving.count_simulation();
        }
    }

    pub fn verdict(&mut self, tree: &Tree, settings: &Settings, random: &mut impl Rng) -> Verdict {
        let (root, edges) = (&tree.nodes[ROOT], tree.edges(ROOT));
        let visits: Vec<_> =
            edges.iter().map(|edge| tree.child(edge).map_or(0, |child| child.visits)).collect();
        let (choice, policy) = match (root.proof, self) {
            (Some(proof), _) => {
                let policy = proven_policy(tree, proof);
                (sample(&policy, 0.0, random), policy)
            }
            (None, Self::Gumbel(halving)) => (halving.choice(tree), halving.policy(tree)),
            (None, Self::Puct(priors)) => {
                // The priors break ties, and decide if every move that was tried has lost.
                let weight =
                    |edge: usize| f64::from(visits[edge]) + 1e-9 * (f64::from(priors[edge]) + 1e-9);
                let policy: Vec<_> = (0..edges.len())
                    .map(|edge| if is_lost(tree, edge) { 0.0 } else { weight(edge) })
                    .collect();
                (sample(&policy, settings.temperature, random), policy)
            }
        };
        Verdict {
            choice: edges[choice].action,
            actions: edges.iter().map(|edge| edge.action).collect(),
            visits,
            policy: normalised(policy).into_iter().map(|share| share as f32).collect(),
            value: root.value(),
            win_in: match root.proof {
                Some(Proof::Win(plies)) => Some(plies.into()),
                Some(Proof::Loss(plies)) => Some(-i32::from(plies)),
                _ => None,
            },
        }
    }
}

/// Equal weight on the quickest wins, the slowest losses, or the draws.
fn proven_policy(tree: &Tree, proof: Proof) -> Vec<f64> {
    let wanted = match proof {
        Proof::Win(plies) => Proof::Loss(plies - 1),
        Proof::Loss(plies) => Proof::Win(plies - 1),
        Proof::Draw => Proof::Draw,
    };
    let is_wanted = |edge| tree.child(edge).is_some_and(|child| child.proof == Some(wanted));
    tree.edges(ROOT).iter().map(|edge| f64::from(is_wanted(edge))).collect()
}

/// Uniform, if there is no weight at all.
fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let (total, uniform) = (weights.iter().sum::<f64>(), 1.0 / weights.len() as f64);
    let is_usable = total > 0.0 && total.is_finite();
    weights
        .iter_mut()
        .for_each(|weight| *weight = if is_usable { *weight / total } else { uniform });
    weights
}

/// An index in proportion to `weight ^ (1 / temperature)`; at 0, the first of the greatest.
fn sample(weights: &[f64], temperature: f64, random: &mut impl Rng) -> usize {
    let best = (0..weights.len())
        .fold(0, |best, index| if weights[index] > weights[best] { index } else { best });
    if temperature == 0.0 {
        return best;
    }
    let tempered = weights.iter().map(|weight| (weight / weights[best]).powf(temperature.recip()));
    let mut rest = random.random::<f64>();
    let is_drawn = |share: &f64| {
        rest -= share;
        rest < 0.0
    };
    normalised(tempered.collect()).iter().position(is_drawn).unwrap_or(best)
}
