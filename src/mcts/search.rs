//! The search of one game: descend to leaves, and take their evaluations back up.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::cache::Cache;
use super::engine_guide::EngineGuide;
use super::root::{ROOT_BYTES, RootRule, Verdict};
use super::trail::Trail;
use super::tree::{Proof, ROOT, State, Step, Tree};
use super::{MAX_SIMULATIONS, Settings};
use crate::bitboard::BackendKind;
use crate::clock::Instant;
use crate::encoding::{self, Action, Describe, MOST_ACTIONS, Observation};
use crate::error::{Error, Result};
use crate::eval::Network;
use crate::game::{Game, Options};
use crate::memory;
use crate::position::{AnyPosition, GameType, Move};
use crate::search::{WinningMove, winning_lines};

/// The solver looks this far from the root, which takes about as long as a few simulations.
const SOLVED_PLIES: usize = 3;
/// How far a network's answers may differ by rounding, which can depend on the size of the batch.
const ROUNDING: f32 = 2e-6;
/// A round of proven leaves needs no evaluation, but must end so that Ctrl-C is seen.
const MAX_DESCENTS: usize = 4096;
/// So must a run of rounds that the cache answers.
const MAX_CACHED_ROUNDS: usize = 64;

/// What becomes of the tree of an earlier search of the same game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Never,
    /// The network may have been trained since. The root is evaluated again, to find out.
    IfUnchanged,
    Always,
}

/// A position that waits for its evaluation.
#[derive(Default)]
pub struct Leaf {
    pub observation: Observation,
    /// Where its legal actions lie among the search's.
    pub actions: Range<usize>,
    /// A hash of all that the network sees of it.
    pub key: u64,
    /// The number of its answer in the cache.
    pub answer: usize,
    /// Whether it has a row in the batch. Otherwise its answer is known, or another leaf's.
    pub is_sent: bool,
    path: Vec<usize>,
}

impl Leaf {
    fn node(&self) -> usize {
        self.path[self.path.len() - 1]
    }
}

pub struct Search {
    game: Game,
    settings: Settings,
    /// In self-play, the record of the game. The search then plays its move and goes on.
    pub trail: Option<Trail>,
    tree: Tree,
    /// The quickest wins that the solver found.
    wins: Vec<Vec<Move>>,
    /// `None` until the root is evaluated.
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
    pub fn new(settings: Settings) -> Self {
        Self {
            game: Game::new(GameType::FULL, Options::default()),
            settings,
            trail: None,
            tree: Tree::default(),
            wins: Vec::new(),
            rule: None,
            leaves: Vec::new(),
            waiting: 0,
            actions: Vec::new(),
            simulations_left: 0,
            priors: Vec::new(),
            random: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// Turns to a game that isn't over, and gathers leaves.
    pub fn begin(&mut self, game: Game, settings: Settings, seed: u64, reuse: Reuse) -> Result<()> {
        let node = self.node_of(&game).filter(|_| reuse != Reuse::Never);
        (self.game, self.settings) = (game, settings);
        self.start_from(node, seed)?;
        if reuse == Reuse::Always {
            self.open_root()?;
        }
        self.gather()
    }

    pub fn begin_self_play(
        &mut self,
        game: Game,
        mut settings: Settings,
        mut trail: Trail,
    ) -> Result<()> {
        let seed = trail.prepare(&mut settings.temperature);
        self.trail = Some(trail);
        self.begin(game, settings, seed, Reuse::Never)
    }

    /// Starts a search of the game as it stands, whose node the tree may have.
    fn start_from(&mut self, node: Option<usize>, seed: u64) -> Result<()> {
        self.random = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.tree.salt = self.random.random();
        if let Some(rule) = self.rule.take() {
            rule.remove_noise(&mut self.tree);
        }
        self.waiting = 0;
        self.actions.clear();
        let Settings { simulations, is_open_ended, reuses_trees, .. } = self.settings;
        self.simulations_left = if is_open_ended { MAX_SIMULATIONS } else { simulations };
        match node.filter(|&node| reuses_trees && self.tree.nodes[node].is_expanded()) {
            // A tree that is left as it was would be taken for this game's.
            Some(node) => self.tree.keep_subtree(node).inspect_err(|_| self.tree.nodes.clear()),
            None => self.tree.restart(self.game.position()),
        }
    }

    /// Whether the root has just been evaluated again, and differently.
    pub fn is_outdated(&self, cache: &Cache) -> bool {
        self.is_checking_root() && {
            let (priors, value) = cache.answer(self.leaves[0].answer);
            let differs = |old: f32, new: f32| (old - new).abs() > ROUNDING;
            differs(self.tree.states[ROOT].evaluation, value)
                || self.tree.root_priors().iter().zip(priors).any(|(&old, &new)| differs(old, new))
        }
    }

    /// Drops a reused tree whose root waits for its second evaluation.
    pub fn drop_reused_tree(&mut self) -> Result<()> {
        if self.is_checking_root() {
            self.tree.restart(self.game.position())?;
            self.enter(&[ROOT]);
        }
        Ok(())
    }

    fn is_checking_root(&self) -> bool {
        self.rule.is_none() && self.waiting > 0 && self.tree.nodes[ROOT].is_expanded()
    }

    /// Ends the simulations that wait, whose answers the cache has, and goes on until it lacks one.
    ///
    /// A leaf that is in the cache waits for the end of its round like any other. So the search is
    /// the same whatever the cache holds.
    pub fn advance(&mut self, cache: &Cache) -> Result<()> {
        BackendKind::active().enter(
            #[inline(always)]
            || {
                for _ in 0..MAX_CACHED_ROUNDS {
                    for index in 0..self.waiting {
                        let (priors, value) = cache.answer(self.leaves[index].answer);
                        self.answer(index, priors, value)?;
                    }
                    self.next_round()?;
                    let is_known = |leaf: &mut Leaf| {
                        cache.find(leaf.key).map(|number| leaf.answer = number).is_some()
                    };
                    if self.waiting == 0 || !self.waiting_mut().iter_mut().all(is_known) {
                        break;
                    }
                }
                Ok(())
            },
        )
    }

    /// Runs a round with the engine's network. `floor` is the share of the priors that is spread
    /// evenly, so that no move is ruled out.
    pub fn advance_alone(&mut self, network: &Network, floor: f32) -> Result<()> {
        BackendKind::active().enter(
            #[inline(always)]
            || {
                let mut priors = std::mem::take(&mut self.priors);
                for index in 0..self.waiting {
                    let leaf = &self.leaves[index];
                    priors.clear();
                    memory::reserve(&mut priors, leaf.actions.len())?;
                    let position = &self.tree.states[leaf.node()].position;
                    let value = position.run(EngineGuide { network, priors: &mut priors });
                    check_and_normalise(&mut priors, value)?;
                    let least = floor / priors.len() as f32;
                    priors.iter_mut().for_each(|prior| *prior = least + (1.0 - floor) * *prior);
                    self.answer(index, &priors, value)?;
                }
                self.priors = priors;
                self.next_round()
            },
        )
    }

    #[inline(always)]
    fn next_round(&mut self) -> Result<()> {
        self.waiting = 0;
        self.actions.clear();
        self.open_root()?;
        if self.settings.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.simulations_left = 0;
        }
        loop {
            self.gather()?;
            if !self.is_done() || self.trail.as_ref().is_none_or(|trail| trail.ending.is_some()) {
                return Ok(());
            }
            self.play_move()?;
        }
    }

    /// In self-play: plays the search's move, and starts the next search unless the game ends.
    fn play_move(&mut self) -> Result<()> {
        let verdict = self.verdict()?;
        let trail = self.trail.as_mut().expect("it is self-play");
        trail.play(&mut self.game, &verdict)?;
        if trail.ending.is_none() {
            let seed = trail.prepare(&mut self.settings.temperature);
            self.start_from(self.tree.child_by_action(ROOT, verdict.choice), seed)?;
            self.open_root()?;
        }
        Ok(())
    }

    /// The node for a later moment of this game, if the tree has one.
    fn node_of(&self, later: &Game) -> Option<usize> {
        let moves = later.moves_since(&self.game).filter(|_| !self.tree.nodes.is_empty());
        moves?.try_fold(ROOT, |node, legal| {
            let action = encoding::encode(&self.tree.states[node].position, legal);
            self.tree.child_by_action(node, action)
        })
    }

    /// Once the root is expanded: sets the rule for choosing moves, and takes any short win.
    #[inline(always)]
    fn open_root(&mut self) -> Result<()> {
        if self.rule.is_some() || !self.tree.nodes[ROOT].is_expanded() {
            return Ok(());
        }
        memory::claim(ROOT_BYTES)?;
        self.rule = Some(RootRule::new(&mut self.tree, &self.settings, &mut self.random));
        self.take_short_wins()
    }

    fn take_short_wins(&mut self) -> Result<()> {
        self.wins = winning_lines(&self.game, SOLVED_PLIES, &|| false);
        let Some(plies) = self.wins.iter().map(Vec::len).min() else { return Ok(()) };
        self.wins.retain(|line| line.len() == plies);
        let proof = Some(Proof::Loss(plies as u16 - 1));
        for index in 0..self.wins.len() {
            let win = encoding::encode(self.game.position(), self.wins[index][0]);
            let edge = self.tree.actions(ROOT).iter().position(|&action| action == win);
            let child = match self.tree.root_step(edge.expect("it is legal")) {
                Step::Child(child) if self.tree.nodes[child].proof == proof => continue,
                Step::Child(child) => child,
                Step::Untried(edge) => self.grow(&[ROOT], edge)?,
            };
            self.tree.nodes[child].proof = proof;
            self.enter(&[ROOT, child]);
            self.tree.back_up(&[ROOT, child], -1.0);
        }
        Ok(())
    }

    pub fn waiting_mut(&mut self) -> &mut [Leaf] {
        &mut self.leaves[..self.waiting]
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
    fn gather(&mut self) -> Result<()> {
        for _ in 0..MAX_DESCENTS {
            if self.waiting == self.settings.leaves || !self.has_work() {
                break;
            }
            if self.leaves.len() == self.waiting {
                memory::reserve(&mut self.leaves, 1)?;
                self.leaves.push(Leaf::default());
            }
            let mut path = std::mem::take(&mut self.leaves[self.waiting].path);
            let Some(node) = self.descend(&mut path)? else { break };
            if let Some(rule) = &mut self.rule {
                rule.count_simulation();
                self.simulations_left -= 1;
            }
            self.enter(&path);
            let Leaf { observation, actions, key, path: kept_path, .. } =
                &mut self.leaves[self.waiting];
            if let Some(proof) = self.tree.nodes[node].proof.filter(|_| node != ROOT) {
                self.tree.back_up(&path, proof.value());
            } else {
                memory::reserve(&mut self.actions, MOST_ACTIONS)?;
                let (first, position) = (self.actions.len(), &self.tree.states[node].position);
                position.run(Describe { observation, actions: &mut self.actions });
                *actions = first..self.actions.len();
                let seen = (observation.as_flattened(), &self.actions[first..]);
                *key = FixedState::default().hash_one(seen);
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
    fn descend(&mut self, path: &mut Vec<usize>) -> Result<Option<usize>> {
        let mut node = ROOT;
        path.clear();
        memory::reserve(path, 1)?;
        path.push(ROOT);
        if self.rule.is_none() {
            return Ok((self.waiting == 0).then_some(ROOT));
        }
        while self.tree.nodes[node].proof.is_none() && self.tree.nodes[node].is_expanded() {
            let step = match &mut self.rule {
                Some(RootRule::Gumbel(halving)) if node == ROOT => {
                    let Some(edge) = halving.next_edge(&self.tree) else { return Ok(None) };
                    self.tree.root_step(edge)
                }
                _ => self.tree.best_step(node, &self.settings),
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
        let State { position, sum, .. } = &mut self.tree.states[child];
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

    /// Ends the simulation of one of the leaves that wait.
    #[inline(always)]
    fn answer(&mut self, index: usize, priors: &[f32], value: f32) -> Result<()> {
        if self.is_checking_root() {
            self.tree.nodes[ROOT].pending -= 1;
            return Ok(());
        }
        let leaf = &self.leaves[index];
        self.tree.expand(leaf.node(), &self.actions[leaf.actions.clone()], priors)?;
        self.tree.states[leaf.node()].evaluation = value;
        self.tree.back_up(&leaf.path, value.into());
        Ok(())
    }

    pub fn verdict(&mut self) -> Result<Verdict> {
        memory::claim(ROOT_BYTES)?;
        let is_done = self.is_done();
        let rule = self.rule.as_mut().filter(|_| is_done);
        let rule = rule.ok_or_else(|| Error::Invalid("the search hasn't ended".into()))?;
        Ok(rule.verdict(&self.tree, &self.settings, &mut self.random))
    }

    /// The moves that are expected, beginning with one of the root's.
    pub fn line(&self, first: Action) -> Vec<Move> {
        let (mut position, mut line) = (self.game.position().clone(), Vec::new());
        let mut next = Some((first, self.tree.child_by_action(ROOT, first)));
        let mut last = None;
        while let Some((action, node)) = next {
            let legal = encoding::decode(&position, action).expect("it is legal");
            position.play(legal);
            line.push(legal);
            last = node;
            let expected = node.and_then(|node| self.tree.expected(node));
            next = expected.map(|(action, child)| (action, Some(child)));
        }
        // A win in one is proven without a child.
        if last.is_some_and(|node| self.tree.nodes[node].proof == Some(Proof::Win(1))) {
            line.extend(position.run(WinningMove));
        }
        self.wins.iter().find(|win| win[0] == line[0]).cloned().unwrap_or(line)
    }

    pub fn game(&self) -> &Game {
        &self.game
    }
}

#[inline(always)]
pub fn check_and_normalise(priors: &mut [f32], value: f32) -> Result<()> {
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
