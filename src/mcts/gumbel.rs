//! Root selection by sequential halving with Gumbel noise, from Danihelka, Guez, Schrittwieser and
//! Silver, "Policy improvement by planning with Gumbel" (2022). It improves on the priors even
//! with fewer simulations than moves.

use rand::Rng;
use rand::seq::SliceRandom;

use super::Settings;
use super::tree::{Node, Proof, ROOT, Tree};

/// The paper's `c_visit` and `c_scale`, for values that are rescaled to run from 0 to 1.
const VISIT_OFFSET: f64 = 50.0;
const VALUE_SCALE: f64 = 0.1;
/// Values that differ by less than this aren't stretched to that range.
const LEAST_SPREAD: f64 = 1e-8;

pub struct Halving {
    logits: Vec<f64>,
    noise: Vec<f64>,
    /// The edges that are still in the running.
    contenders: Vec<usize>,
    /// For a search that is limited only by time, the edges that it began with. It halves them
    /// again and again, with twice the simulations each time.
    entrants: Option<Vec<usize>>,
    /// The simulations of one phase, and those that the present phase has had.
    phase_budget: usize,
    spent: usize,
}

impl Halving {
    pub fn new(tree: &Tree, considered: usize, settings: &Settings, random: &mut impl Rng) -> Self {
        let logits: Vec<_> =
            tree.root_priors().into_iter().map(|prior| f64::from(prior).max(1e-30).ln()).collect();
        let mut gumbel = || -(-random.random::<f64>().max(f64::MIN_POSITIVE).ln()).ln();
        let noise: Vec<_> = logits.iter().map(|_| settings.temperature * gumbel()).collect();
        let mut contenders: Vec<_> =
            (0..logits.len()).filter(|&edge| !is_lost(tree, edge)).collect();
        contenders.shuffle(random);
        contenders.sort_by(|&a, &b| (logits[b] + noise[b]).total_cmp(&(logits[a] + noise[a])));
        contenders.truncate(considered.min(settings.simulations as usize));
        let phases = contenders.len().max(2).next_power_of_two().ilog2();
        Self {
            logits,
            noise,
            entrants: settings.is_open_ended.then(|| contenders.clone()),
            contenders,
            phase_budget: (settings.simulations / phases) as usize,
            spent: 0,
        }
    }

    /// The edge for the next simulation, or `None` until those under way have ended.
    pub fn next_edge(&mut self, tree: &Tree) -> Option<usize> {
        self.drop_lost(tree);
        let count = self.contenders.len();
        if self.spent >= (self.phase_budget / count).max(1) * count {
            if tree.nodes[ROOT].pending > 0 {
                return None;
            }
            self.rank(tree);
            self.contenders.truncate(count.div_ceil(2).max(2));
            self.spent = 0;
            if let Some(entrants) = self.entrants.as_ref().filter(|_| count <= 2) {
                self.contenders.clone_from(entrants);
                self.phase_budget = self.phase_budget.saturating_mul(2);
                self.drop_lost(tree);
            }
        }
        Some(self.contenders[self.spent % self.contenders.len()])
    }

    pub fn count_simulation(&mut self) {
        self.spent += 1;
    }

    pub fn choice(&mut self, tree: &Tree) -> usize {
        self.drop_lost(tree);
        self.rank(tree);
        self.contenders[0]
    }

    /// The improved policy, not yet normalised.
    pub fn policy(&self, tree: &Tree) -> Vec<f64> {
        let scores = self.scores(tree);
        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        scores.iter().map(|score| (score - best).exp()).collect()
    }

    /// The value of following `policy`. The root's own mean would be too low, as it includes the
    /// bad moves that halving has to try.
    pub fn value(&self, tree: &Tree, policy: &[f64]) -> f64 {
        let weighted =
            self.values(tree).into_iter().zip(policy).map(|(value, weight)| value * weight);
        weighted.sum::<f64>() / policy.iter().sum::<f64>()
    }

    /// The root isn't proven, so some move isn't lost: the best of those steps in if none is left.
    fn drop_lost(&mut self, tree: &Tree) {
        self.contenders.retain(|&edge| !is_lost(tree, edge));
        if self.contenders.is_empty() {
            self.contenders.extend(0..self.logits.len());
            self.rank(tree);
            self.contenders.truncate(1);
        }
    }

    fn rank(&mut self, tree: &Tree) {
        let (scores, noise) = (self.scores(tree), &self.noise);
        self.contenders.sort_by(|&a, &b| (scores[b] + noise[b]).total_cmp(&(scores[a] + noise[a])));
    }

    /// Each move's value. An untried move gets the mixed value.
    fn values(&self, tree: &Tree) -> Vec<f64> {
        let mixed = self.mixed_value(tree);
        tried_children(tree).map(|child| child.map_or(mixed, |child| -child.value())).collect()
    }

    /// Each logit plus its move's scaled value.
    fn scores(&self, tree: &Tree) -> Vec<f64> {
        let values = self.values(tree);
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let spread = values.iter().map(|value| value - low).fold(LEAST_SPREAD, f64::max);
        let most_visits = tried_children(tree).flatten().map(|child| child.visits).max();
        let scale = (VISIT_OFFSET + f64::from(most_visits.unwrap_or(0))) * VALUE_SCALE / spread;
        let score = |edge: usize| match is_lost(tree, edge) {
            true => f64::NEG_INFINITY,
            false => self.logits[edge] + scale * (values[edge] - low),
        };
        (0..values.len()).map(score).collect()
    }

    /// The paper's `v_mix`: the network's value of the root, counted once, and the mean of the
    /// tried moves' values by their priors, counted once for each visit.
    fn mixed_value(&self, tree: &Tree) -> f64 {
        let (mut visits, mut weight, mut sum) = (0.0, 0.0, 0.0);
        for (child, logit) in tried_children(tree).zip(&self.logits) {
            if let Some(child) = child {
                let prior = logit.exp();
                visits += f64::from(child.visits);
                (weight, sum) = (weight + prior, sum - prior * child.value());
            }
        }
        let tried = if visits > 0.0 { visits * sum / weight } else { 0.0 };
        (f64::from(tree.states[ROOT].evaluation) + tried) / (1.0 + visits)
    }
}

/// For each of the root's moves, its child if that has been visited.
pub fn tried_children(tree: &Tree) -> impl Iterator<Item = Option<&Node>> {
    tree.root_children().map(|child| child.filter(|child| child.visits > 0))
}

pub fn is_lost(tree: &Tree, edge: usize) -> bool {
    matches!(tree.root_child(edge).and_then(|child| child.proof), Some(Proof::Win(_)))
}
