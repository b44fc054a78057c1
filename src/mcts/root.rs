//! What is special at the root: how simulations are shared out, and which move comes of them.

use rand::Rng;
use rand_distr::Gamma;

use super::Settings;
use super::gumbel::{Halving, is_lost, tried_children};
use super::tree::{Node, Proof, ROOT, Tree};
use crate::encoding::Action;

/// More than a root's rule, or its verdict, allocates: a few numbers for each legal move.
pub const ROOT_BYTES: usize = 16 << 10;

pub enum RootRule {
    /// PUCT, with the priors as they were before any noise.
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
    /// Each move's value for the side that makes it. An untried move has the position's.
    pub q: Vec<f32>,
    /// Without noise.
    pub priors: Vec<f32>,
    pub win_in: Option<i32>,
}

impl RootRule {
    pub fn new(tree: &mut Tree, settings: &Settings, random: &mut impl Rng) -> Self {
        if let Some(considered) = settings.gumbel {
            return Self::Gumbel(Halving::new(tree, considered, settings, random));
        }
        let priors = tree.root_priors();
        if let Ok(gamma) = Gamma::new(settings.noise_alpha, 1.0)
            && settings.noise > 0.0
        {
            let dirichlet = normalised(priors.iter().map(|_| random.sample(gamma)).collect());
            let mixed = |(&prior, noise)| {
                ((1.0 - settings.noise) * f64::from(prior) + settings.noise * noise) as f32
            };
            tree.set_root_priors(&priors.iter().zip(dirichlet).map(mixed).collect::<Vec<_>>());
        }
        Self::Puct(priors)
    }

    /// For a tree whose root may be searched again.
    pub fn remove_noise(self, tree: &mut Tree) {
        if let Self::Puct(priors) = self {
            tree.set_root_priors(&priors);
        }
    }

    pub fn count_simulation(&mut self) {
        if let Self::Gumbel(halving) = self {
            halving.count_simulation();
        }
    }

    pub fn verdict(&mut self, tree: &Tree, settings: &Settings, random: &mut impl Rng) -> Verdict {
        let (root, actions) = (&tree.nodes[ROOT], tree.actions(ROOT));
        let visits: Vec<_> =
            tree.root_children().map(|child| child.map_or(0, |child| child.visits)).collect();
        let (choice, policy, value) = match (root.proof, &mut *self) {
            (Some(proof), _) => {
                let policy = proven_policy(tree, proof);
                (greatest(policy.iter(), random), policy, proof.value())
            }
            (None, Self::Gumbel(halving)) => {
                let policy = halving.policy(tree);
                let value = halving.value(tree, &policy);
                (halving.choice(tree), policy, value)
            }
            (None, Self::Puct(_)) => {
                let priors = tree.root_priors();
                let policy = visit_policy(tree, &visits, &priors);
                let best = greatest(policy.iter().zip(&priors), random);
                (sample(&policy, best, settings.temperature, random), policy, root.value())
            }
        };
        let q = |child: Option<&Node>| child.map_or(value, |child| -child.value()) as f32;
        Verdict {
            choice: actions[choice],
            actions: actions.to_vec(),
            visits,
            policy: normalised(policy).into_iter().map(|share| share as f32).collect(),
            value,
            q: tried_children(tree).map(q).collect(),
            priors: match self {
                Self::Puct(priors) => priors.clone(),
                Self::Gumbel(_) => tree.root_priors(),
            },
            win_in: match root.proof {
                Some(Proof::Win(plies)) => Some(plies.into()),
                Some(Proof::Loss(plies)) => Some(-i32::from(plies)),
                _ => None,
            },
        }
    }
}

/// The index of the greatest item, drawn at random among equals.
fn greatest<T: PartialOrd + Copy>(
    items: impl Iterator<Item = T> + Clone,
    random: &mut impl Rng,
) -> usize {
    let best = items.clone().reduce(|best, item| if item > best { item } else { best });
    let mut equals = items.enumerate().filter(|&(_, item)| Some(item) == best);
    let drawn = random.random_range(0..equals.clone().count().max(1) as u32);
    equals.nth(drawn as usize).map_or(0, |(index, _)| index)
}

/// The visits of the moves that aren't lost, or their priors if none of them has a visit.
fn visit_policy(tree: &Tree, visits: &[u32], priors: &[f32]) -> Vec<f64> {
    let is_open = |edge: usize| !is_lost(tree, edge);
    let has_visits = (0..visits.len()).any(|edge| is_open(edge) && visits[edge] > 0);
    let weight = |edge: usize| match (is_open(edge), has_visits) {
        (false, _) => 0.0,
        (true, true) => f64::from(visits[edge]),
        (true, false) => f64::from(priors[edge]).max(1e-30),
    };
    (0..visits.len()).map(weight).collect()
}

/// Equal weight on the quickest wins, the slowest losses, or the draws.
fn proven_policy(tree: &Tree, proof: Proof) -> Vec<f64> {
    let is_wanted = |child: &Node| child.proof == Some(proof.after_best_move());
    tree.root_children().map(|child| f64::from(child.is_some_and(is_wanted))).collect()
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

/// An index in proportion to `weight ^ (1 / temperature)`; at 0, `best`, which has the most weight.
fn sample(weights: &[f64], best: usize, temperature: f64, random: &mut impl Rng) -> usize {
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
