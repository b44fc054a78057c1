//! The search of one game: descend to leaves, and take their evaluations back up.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Settings;
use super::root::{RootRule, Verdict};
use super::tree::{Proof, ROOT, Tree};
use crate::encoding::{self, Action, Describe, Observation};
use crate::error::{Error, Result};
use crate::game::Game;
use crate::rules::AnyPosition;
use crate::search::WinningMove;

/// A round of proven leaves needs no evaluation, but must end so that Ctrl-C is seen.
const MAX_DESCENTS: usize = 4096;

/// A position that waits for its evaluation.
pub struct Leaf {
    pub position: AnyPosition,
    pub observation: Observation,
    pub actions: Vec<Action>,
    path: Vec<usize>,
}

pub struct Search {
    game: Game,
    tree: Tree,
    /// `None` until the root is expanded.
    rule: Option<RootRule>,
    /// The first `waiting` are in use. The rest are kept for their buffers.
    leaves: Vec<Leaf>,
    waiting: usize,
    simulations_left: u32,
    priors: Vec<f32>,
    random: Xoshiro256PlusPlus,
}

impl Search {
    pub fn new(game: Game) -> Self {
        let (mut tree, random) = (Tree::default(), Xoshiro256PlusPlus::seed_from_u64(0));
        tree.restart();
        let (leaves, priors) = (Vec::new(), Vec::new());
        Self { game, tree, rule: None, leaves, waiting: 0, simulations_left: 0, priors, random }
    }

    /// Turns to a game that isn't over, and keeps what the tree knows of it.
    pub fn begin(&mut self, game: Game, settings: &Settings, seed: u64) -> Result<()> {
        match self
            .node_of(&game)
            .filter(|&node| settings.reuses_trees && self.tree.nodes[node].is_expanded())
        {
            Some(node) => self.tree.keep_subtree(node),
            None => self.tree.restart(),
        }
        (self.game, self.rule, self.waiting) = (game, None, 0);
        self.simulations_left = settings.simulations;
        self.random = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.open_root(settings)
    }

    fn node_of(&self, later: &Game) -> Option<usize> {
        let (mut position, mut node) = (self.game.position().clone(), ROOT);
        for legal in later.moves_since(&self.game)? {
            let action = encoding::encode(&position, legal);
            let edge = self.tree.edges(node).iter().position(|edge| edge.action == action)?;
            node = self.tree.child_index(node, edge)?;
            position.play(legal);
        }
        Some(node)
    }

    /// Once the root is expanded: takes a win in one, and sets the rule for choosing moves.
    fn open_root(&mut self, settings: &Settings) -> Result<()> {
        if self.rule.is_some() || !self.tree.nodes[ROOT].is_expanded() {
            return Ok(());
        }
        self.rule = Some(RootRule::new(&self.tree, settings, &mut self.random));
        let position = self.game.position();
        if let Some(win) = position.run(WinningMove).map(|win| encoding::encode(position, win))
            && let Some(edge) = self.tree.edges(ROOT).iter().position(|edge| edge.action == win)
            && self.tree.child_index(ROOT, edge).is_none()
        {
            let child = self.tree.add_child(ROOT, edge, 0, Some(Proof::Loss(0)))?;
            self.enter(&[ROOT, child]);
            self.tree.back_up(&[ROOT, child], -1.0);
        }
        Ok(())
    }

    pub fn waiting(&self) -> &[Leaf] {
        &self.leaves[..self.waiting]
    }

    pub fn is_done(&self) -> bool {
        self.waiting == 0 && !self.has_work()
    }

    fn has_work(&self) -> bool {
        self.rule.is_none() || (self.simulations_left > 0 && self.tree.nodes[ROOT].proof.is_none())
    }

    /// Runs simulations until enough leaves wait, or one of them is reached again.
    pub fn gather(&mut self, settings: &Settings) -> Result<()> {
        for _ in 0..MAX_DESCENTS {
            if self.waiting == settings.leaves || !self.has_work() {
                break;
            }
            if self.leaves.len() == self.waiting {
                let (position, observation) =
                    (self.game.position().clone(), Observation::default());
                self.leaves.push(Leaf {
                    position,
                    observation,
                    actions: Vec::new(),
                    path: Vec::new(),
                });
            }
            let mut path = std::mem::take(&mut self.leaves[self.waiting].path);
            let Some(position) = self.descend(settings, &mut path)? else { break };
            if let Some(rule) = &mut self.rule {
                rule.count_simulation();
                self.simulations_left -= 1;
            }
            self.enter(&path);
            let leaf = &mut self.leaves[self.waiting];
            if let Some(proof) = self.tree.nodes[path[path.len() - 1]].proof {
                self.tree.back_up(&path, proof.value());
            } else {
                position.run(Describe {
                    observation: &mut leaf.observation,
                    actions: &mut leaf.actions,
                });
                leaf.position = position;
                self.waiting += 1;
            }
            leaf.path = path;
        }
        Ok(())
    }

    fn enter(&mut self, path: &[usize]) {
        path.iter().for_each(|&node| self.tree.nodes[node].pending += 1);
    }

    /// Follows the best edges to a node that is proven or new. `None` if that must wait.
    fn descend(
        &mut self,
        settings: &Settings,
        path: &mut Vec<usize>,
    ) -> Result<Option<AnyPosition>> {
        let (mut position, mut node) = (self.game.position().clone(), ROOT);
        path.clear();
        path.push(ROOT);
        while self.tree.nodes[node].proof.is_none() && self.tree.nodes[node].is_expanded() {
            let edge = match &mut self.rule {
                Some(rule) if node == ROOT => rule.next_edge(&self.tree, settings),
                _ => Some(self.tree.best_edge(node, settings, |_, edge| edge.prior)),
            };
            let Some(edge) = edge else { return Ok(None) };
            position.play(
                encoding::decode(&position, self.tree.edges(node)[edge].action)
                    .expect("it is legal"),
            );
            node = match self.tree.child_index(node, edge) {
                Some(child) => child,
                None => {
                    let key = position.key();
                    self.tree.add_child(node, edge, key, self.proof(&position, key, path))?
                }
            };
            path.push(node);
        }
        let leaf = &self.tree.nodes[node];
        Ok((leaf.proof.is_some() || leaf.pending == 0).then_some(position))
    }

    /// What is known of a position that `path` leads to, without searching it.
    fn proof(&self, position: &AnyPosition, key: u64, path: &[usize]) -> Option<Proof> {
        if let Some(outcome) = position.outcome() {
            let result =
                |winner| if winner == position.turn() { Proof::Win(0) } else { Proof::Loss(0) };
            return Some(outcome.winner().map_or(Proof::Draw, result));
        }
        if let Some(in_game) = self.game.occurrences() {
            let in_line =
                path[1..].iter().filter(|&&node| self.tree.nodes[node].key == key).count();
            if in_game.get(&key).copied().unwrap_or(0) as usize + in_line >= 2 {
                return Some(Proof::Draw);
            }
        }
        position.run(WinningMove).map(|_| Proof::Win(1))
    }

    /// Ends the simulations that wait. `evaluate` appends a leaf's priors and returns its value.
    pub fn answer(
        &mut self,
        settings: &Settings,
        evaluate: impl Fn(usize, &Leaf, &mut Vec<f32>) -> f32,
    ) -> Result<()> {
        for (index, leaf) in self.leaves[..self.waiting].iter().enumerate() {
            self.priors.clear();
            let value = evaluate(index, leaf, &mut self.priors);
            check_and_normalise(&mut self.priors, value)?;
            self.tree.expand(leaf.path[leaf.path.len() - 1], &leaf.actions, &self.priors)?;
            self.tree.back_up(&leaf.path, value.into());
        }
        self.waiting = 0;
        self.open_root(settings)
    }

    /// `None` until the search is done.
    pub fn verdict(&mut self, settings: &Settings) -> Option<Verdict> {
        let is_done = self.is_done();
        Some(self.rule.as_mut().filter(|_| is_done)?.verdict(
            &self.tree,
            settings,
            &mut self.random,
        ))
    }

    pub fn game(&self) -> &Game {
        &self.game
    }
}

fn check_and_normalise(priors: &mut [f32], value: f32) -> Result<()> {
    let refuse = |what: String| Err(Error::Invalid(format!("evaluate returned {what}")));
    // A network's last rounding may put a value just outside.
    if !(-1.001..=1.001).contains(&value) {
        return refuse(format!("the value {value}: values must be from -1 to 1"));
    }
    let is_probability = |prior: &f32| (0.0..f32::INFINITY).contains(prior);
    // Without an early exit the first pass is vectorised.
    if !priors.iter().fold(true, |all, prior| all & is_probability(prior))
        && let Some(prior) = priors.iter().find(|prior| !is_probability(prior))
    {
        return refuse(format!(
            "the prior {prior} for a legal action: priors are probabilities, not logits"
        ));
    }
    let sum = |priors: &[f32]| priors.iter().copied().map(f64::from).sum::<f64>();
    let (groups, rest) = priors.as_chunks::<4>();
    let total = groups.iter().map(|group| sum(group)).sum::<f64>() + sum(rest);
    if total == 0.0 {
        return refuse("priors that are 0 for every legal action".into());
    }
    let scale = total.recip();
    priors.iter_mut().for_each(|prior| *prior = (f64::from(*prior) * scale) as f32);
    Ok(())
}
