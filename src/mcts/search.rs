//! The search of one game: descend to leaves, and take their evaluations back up.

use std::ops::Range;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Settings;
use super::root::{ROOT_BYTES, RootRule, Verdict};
use super::tree::{Proof, ROOT, State, Step, Tree};
use crate::bitboard::BackendKind;
use crate::encoding::{self, Action, Describe, MOST_ACTIONS, Observation};
use crate::error::{Error, Result};
use crate::game::{Game, Options};
use crate::memory;
use crate::position::{AnyPosition, GameType};
use crate::search::WinningMove;

/// A round of proven leaves needs no evaluation, but must end so that Ctrl-C is seen.
const MAX_DESCENTS: usize = 4096;

/// A position that waits for its evaluation.
#[derive(Default)]
pub struct Leaf {
    pub observation: Observation,
    /// Where its legal actions lie among the search's.
    pub actions: Range<usize>,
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
    /// The legal actions of the leaves that wait, end to end.
    actions: Vec<Action>,
    simulations_left: u32,
    priors: Vec<f32>,
    random: Xoshiro256PlusPlus,
}

impl Search {
    /// It knows nothing until `begin`.
    pub fn new() -> Self {
        Self {
            game: Game::new(GameType::FULL, Options::default()),
            tree: Tree::default(),
            rule: None,
            leaves: Vec::new(),
            waiting: 0,
            actions: Vec::new(),
            simulations_left: 0,
            priors: Vec::new(),
            random: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// Turns to a game that isn't over, keeps what the tree knows of it, and gathers leaves.
    pub fn begin(&mut self, game: Game, settings: &Settings, seed: u64) -> Result<()> {
        if let Some(rule) = self.rule.take() {
            rule.remove_noise(&mut self.tree);
        }
        match self.node_of(&game).filter(|_| settings.reuses_trees) {
            Some(node) => self.tree.keep_subtree(node)?,
            None => self.tree.restart(game.position())?,
        }
        (self.game, self.waiting) = (game, 0);
        self.actions.clear();
        self.simulations_left = settings.simulations;
        self.random = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.open_root(settings)?;
        self.gather(settings)
    }

    /// Ends the simulations that wait, and begins the next. `evaluate` gets a leaf's legal actions
    /// and position, appends its priors, and returns its value.
    pub fn advance(
        &mut self,
        settings: &Settings,
        evaluate: impl FnMut(&[Action], &AnyPosition, &mut Vec<f32>) -> f32,
    ) -> Result<()> {
        BackendKind::active().enter(
            #[inline(always)]
            || {
                self.answer(settings, evaluate)?;
                self.gather(settings)
            },
        )
    }

    /// The expanded node for a later moment of this game, if the tree has one.
    fn node_of(&self, later: &Game) -> Option<usize> {
        let moves = later.moves_since(&self.game).filter(|_| !self.tree.nodes.is_empty());
        let node = moves?.try_fold(ROOT, |node, legal| {
            let action = encoding::encode(&self.tree.states[node].position, legal);
            self.tree.child_by_action(node, action)
        })?;
        self.tree.nodes[node].is_expanded().then_some(node)
    }

    /// Once the root is expanded: takes a win in one, and sets the rule for choosing moves.
    fn open_root(&mut self, settings: &Settings) -> Result<()> {
        if self.rule.is_some() || !self.tree.nodes[ROOT].is_expanded() {
            return Ok(());
        }
        memory::claim(ROOT_BYTES)?;
        self.rule = Some(RootRule::new(&mut self.tree, settings, &mut self.random));
        let position = self.game.position();
        if let Some(win) = position.run(WinningMove).map(|win| encoding::encode(position, win))
            && let Some(edge) = self.tree.actions(ROOT).iter().position(|&action| action == win)
            && self.tree.root_child(edge).is_none()
        {
            let child = self.grow(&[ROOT], edge)?;
            self.enter(&[ROOT, child]);
            self.tree.back_up(&[ROOT, child], -1.0);
        }
        Ok(())
    }

    pub fn waiting(&self) -> &[Leaf] {
        &self.leaves[..self.waiting]
    }

    pub fn waiting_actions(&self) -> &[Action] {
        &self.actions
    }

    pub fn is_done(&self) -> bool {
        self.waiting == 0 && !self.has_work()
    }

    fn has_work(&self) -> bool {
        self.rule.is_none() || (self.simulations_left > 0 && self.tree.nodes[ROOT].proof.is_none())
    }

    /// Runs simulations until enough leaves wait, or one of them is reached again.
    #[inline(always)]
    fn gather(&mut self, settings: &Settings) -> Result<()> {
        for _ in 0..MAX_DESCENTS {
            if self.waiting == settings.leaves || !self.has_work() {
                break;
            }
            if self.leaves.len() == self.waiting {
                memory::reserve(&mut self.leaves, 1)?;
                self.leaves.push(Leaf::default());
            }
            let mut path = std::mem::take(&mut self.leaves[self.waiting].path);
            let Some(node) = self.descend(settings, &mut path)? else { break };
            if let Some(rule) = &mut self.rule {
                rule.count_simulation();
                self.simulations_left -= 1;
            }
            self.enter(&path);
            let Leaf { observation, actions, path: kept_path } = &mut self.leaves[self.waiting];
            if let Some(proof) = self.tree.nodes[node].proof {
                self.tree.back_up(&path, proof.value());
            } else {
                memory::reserve(&mut self.actions, MOST_ACTIONS)?;
                let (first, position) = (self.actions.len(), &self.tree.states[node].position);
                position.run(Describe { observation, actions: &mut self.actions });
                *actions = first..self.actions.len();
                self.waiting += 1;
            }
            *kept_path = path;
        }
        Ok(())
    }

    fn enter(&mut self, path: &[usize]) {
        path.iter().for_each(|&node| self.tree.nodes[node].pending += 1);
    }

    /// Follows the best moves to a node that is proven or new. `None` if that must wait.
    #[inline(always)]
    fn descend(&mut self, settings: &Settings, path: &mut Vec<usize>) -> Result<Option<usize>> {
        let mut node = ROOT;
        path.clear();
        memory::reserve(path, 1)?;
        path.push(ROOT);
        while self.tree.nodes[node].proof.is_none() && self.tree.nodes[node].is_expanded() {
            let step = match &mut self.rule {
                Some(RootRule::Gumbel(halving)) if node == ROOT => {
                    let Some(edge) = halving.next_edge(&self.tree) else { return Ok(None) };
                    self.tree.root_step(edge)
                }
                _ => self.tree.best_step(node, settings),
            };
            node = match step {
                Step::Child(child) => child,
                Step::Untried(edge) => self.grow(path, edge)?,
            };
            memory::reserve(path, 1)?;
            path.push(node);
        }
        let leaf = &self.tree.nodes[node];
        Ok((leaf.proof.is_some() || leaf.pending == 0).then_some(node))
    }

    /// Adds the child for an untried move of the node at the end of `path`.
    #[inline(always)]
    fn grow(&mut self, path: &[usize], edge: usize) -> Result<usize> {
        let parent = path[path.len() - 1];
        let (action, child) = (self.tree.actions(parent)[edge], self.tree.add_child(parent, edge)?);
        let State { position, sum } = &mut self.tree.states[child];
        position.play_with_sum(encoding::decode(position, action).expect("it is legal"), sum);
        let key = position.repetition_key_from(*sum);
        let proof = self.proof(&self.tree.states[child].position, key, path);
        (self.tree.nodes[child].key, self.tree.nodes[child].proof) = (key, proof);
        Ok(child)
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

    #[inline(always)]
    fn answer(
        &mut self,
        settings: &Settings,
        mut evaluate: impl FnMut(&[Action], &AnyPosition, &mut Vec<f32>) -> f32,
    ) -> Result<()> {
        for leaf in &self.leaves[..self.waiting] {
            let actions = &self.actions[leaf.actions.clone()];
            self.priors.clear();
            memory::reserve(&mut self.priors, actions.len())?;
            let node = leaf.path[leaf.path.len() - 1];
            let value = evaluate(actions, &self.tree.states[node].position, &mut self.priors);
            check_and_normalise(&mut self.priors, value)?;
            self.tree.expand(node, actions, &self.priors)?;
            self.tree.back_up(&leaf.path, value.into());
        }
        self.waiting = 0;
        self.actions.clear();
        self.open_root(settings)
    }

    pub fn verdict(&mut self, settings: &Settings) -> Result<Verdict> {
        memory::claim(ROOT_BYTES)?;
        let is_done = self.is_done();
        let rule = self.rule.as_mut().filter(|_| is_done);
        let rule = rule.ok_or_else(|| Error::Invalid("the search hasn't ended".into()))?;
        Ok(rule.verdict(&self.tree, settings, &mut self.random))
    }

    pub fn game(&self) -> &Game {
        &self.game
    }
}

#[inline(always)]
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
    // Each lane has its own sum, so the additions are vectorised in one order on every back end.
    let (groups, rest) = priors.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for group in groups {
        lanes = std::array::from_fn(|lane| lanes[lane] + f64::from(group[lane]));
    }
    let total = lanes.into_iter().chain(rest.iter().copied().map(f64::from)).sum::<f64>();
    if total == 0.0 {
        return refuse("priors that are 0 for every legal action".into());
    }
    let scale = total.recip();
    // The tree reads the sign, which a zero may have.
    priors.iter_mut().for_each(|prior| *prior = ((f64::from(*prior) * scale) as f32).abs());
    Ok(())
}
