//! One search tree: its storage, PUCT, and how values and proofs travel up.

use std::ops::Range;

use super::Settings;
use crate::encoding::Action;
use crate::error::Result;
use crate::memory;
use crate::position::{AnyPosition, PieceSum};

/// Index 0 is the root. No link can point to it, so 0 also means "no node".
pub const ROOT: usize = 0;

/// An exact result for the side to move, with the plies to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Win(u16),
    Loss(u16),
    Draw,
}

impl Proof {
    pub fn after_best_move(self) -> Self {
        match self {
            Self::Win(plies) => Self::Loss(plies.saturating_sub(1)),
            Self::Loss(plies) => Self::Win(plies.saturating_sub(1)),
            Self::Draw => Self::Draw,
        }
    }

    pub fn value(self) -> f64 {
        match self {
            Self::Win(_) => 1.0,
            Self::Loss(_) => -1.0,
            Self::Draw => 0.0,
        }
    }
}

/// One of a node's legal moves: its place among them, and its prior.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub index: u16,
    prior: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// The position's repetition key.
    pub key: u64,
    /// The sum of the values that passed through, for the side to move here.
    pub total: f64,
    pub visits: u32,
    /// Simulations that have passed through and wait for their value. Each counts as a loss.
    pub pending: u32,
    pub proof: Option<Proof>,
    first_edge: u32,
    /// Zero until the node is expanded.
    edge_count: u16,
    /// The move that led here.
    edge: Edge,
    /// The most promising move that has no child yet: PUCT need look at no other.
    untried: Option<Edge>,
    last_child: u32,
    earlier_sibling: u32,
}

impl Node {
    pub fn is_expanded(&self) -> bool {
        self.edge_count > 0
    }

    fn edge_range(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + usize::from(self.edge_count)
    }

    pub fn value(&self) -> f64 {
        self.proof.map_or(self.total / f64::from(self.visits.max(1)), Proof::value)
    }
}

/// A node's position, kept so that a simulation plays one move and not its whole line.
#[derive(Clone)]
pub struct State {
    pub position: AnyPosition,
    pub sum: PieceSum,
    /// The value that the network gave it, once it is expanded.
    pub evaluation: f32,
}

/// Where a simulation goes next.
#[derive(Clone, Copy)]
pub enum Step {
    Child(usize),
    /// The index of a move that has no child yet.
    Untried(usize),
}

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// By node.
    pub states: Vec<State>,
    /// By edge, each node's in the order of its legal moves. A tried move's prior has its sign set.
    priors: Vec<f32>,
    actions: Vec<Action>,
    /// By the root's edge.
    root_children: Vec<u32>,
    /// A random number, which decides between moves of equal priors.
    pub salt: u64,
}

/// The greatest prior whose sign isn't set. Their bits sort as they do. Of equals it is the first
/// from a place that `random` picks.
#[inline(always)]
fn most_promising(priors: &[f32], random: u64) -> Option<Edge> {
    let best = priors.iter().map(|prior| prior.to_bits() as i32).max().filter(|&bits| bits >= 0)?;
    let start = (((random >> 32) * priors.len() as u64) >> 32) as usize;
    let find = |part: &[f32]| part.iter().position(|prior| prior.to_bits() as i32 == best);
    let index = find(&priors[start..]).map(|index| start + index).or_else(|| find(priors))?;
    Some(Edge { index: index as u16, prior: priors[index] })
}

impl Tree {
    pub fn restart(&mut self, position: &AnyPosition) -> Result<()> {
        self.nodes.clear();
        self.states.clear();
        self.priors.clear();
        self.actions.clear();
        memory::reserve(&mut self.nodes, 1)?;
        memory::reserve(&mut self.states, 1)?;
        self.nodes.push(Node::default());
        let (position, sum) = (position.centered(), position.piece_sum());
        self.states.push(State { position, sum, evaluation: 0.0 });
        Ok(())
    }

    pub fn actions(&self, node: usize) -> &[Action] {
        &self.actions[self.nodes[node].edge_range()]
    }

    pub fn root_priors(&self) -> Vec<f32> {
        self.priors[self.nodes[ROOT].edge_range()].iter().map(|prior| prior.abs()).collect()
    }

    pub fn set_root_priors(&mut self, new: &[f32]) {
        let priors = &mut self.priors[self.nodes[ROOT].edge_range()];
        for ((prior, &new), &child) in priors.iter_mut().zip(new).zip(&self.root_children) {
            *prior = new.copysign(*prior);
            if child as usize != ROOT {
                self.nodes[child as usize].edge.prior = new;
            }
        }
        self.nodes[ROOT].untried = most_promising(priors, self.salt);
    }

    pub fn root_step(&self, edge: usize) -> Step {
        match self.root_children[edge] as usize {
            ROOT => Step::Untried(edge),
            child => Step::Child(child),
        }
    }

    /// What each of the root's moves has led to.
    pub fn root_children(&self) -> impl ExactSizeIterator<Item = Option<&Node>> {
        (0..self.root_children.len()).map(|edge| self.root_child(edge))
    }

    pub fn root_child(&self, edge: usize) -> Option<&Node> {
        if let Step::Child(child) = self.root_step(edge) { Some(&self.nodes[child]) } else { None }
    }

    #[inline(always)]
    pub fn children(&self, node: usize) -> impl Iterator<Item = (usize, &Node)> {
        let mut next = self.nodes[node].last_child as usize;
        std::iter::from_fn(move || {
            let (index, child) = (next != ROOT).then(|| (next, &self.nodes[next]))?;
            next = child.earlier_sibling as usize;
            Some((index, child))
        })
    }

    pub fn child_by_action(&self, node: usize, action: Action) -> Option<usize> {
        let is_wanted = |child: &Node| self.actions(node)[usize::from(child.edge.index)] == action;
        self.children(node).find_map(|(index, child)| is_wanted(child).then_some(index))
    }

    /// Gives an untried move a child, whose state is a copy of its parent's for the caller to play on.
    #[inline(always)]
    pub fn add_child(&mut self, node: usize, edge: usize) -> Result<usize> {
        memory::reserve(&mut self.nodes, 1)?;
        memory::reserve(&mut self.states, 1)?;
        if matches!(self.states[node].position, AnyPosition::Wide(_)) {
            memory::claim(memory::PAGE)?; // Such a position is boxed.
        }
        let (child, parent) = (self.nodes.len(), &mut self.nodes[node]);
        let priors = &mut self.priors[parent.edge_range()];
        let new = Node {
            edge: Edge { index: edge as u16, prior: priors[edge] },
            earlier_sibling: std::mem::replace(&mut parent.last_child, child as u32),
            ..Node::default()
        };
        priors[edge] = -priors[edge];
        parent.untried = most_promising(priors, self.salt ^ parent.key);
        self.nodes.push(new);
        self.states.extend_from_within(node..=node);
        if node == ROOT {
            self.root_children[edge] = child as u32;
        }
        Ok(child)
    }

    #[inline(always)]
    pub fn expand(&mut self, node: usize, actions: &[Action], priors: &[f32]) -> Result<()> {
        memory::reserve(&mut self.actions, actions.len())?;
        memory::reserve(&mut self.priors, priors.len())?;
        self.nodes[node].first_edge = self.actions.len().try_into().map_err(memory::refused)?;
        self.nodes[node].edge_count = actions.len() as u16;
        self.nodes[node].untried = most_promising(priors, self.salt ^ self.nodes[node].key);
        self.actions.extend_from_slice(actions);
        self.priors.extend_from_slice(priors);
        if node == ROOT {
            self.index_root_children()?;
        }
        Ok(())
    }

    fn index_root_children(&mut self) -> Result<()> {
        let mut by_edge = memory::collect(self.actions(ROOT).iter().map(|_| ROOT as u32))?;
        for (index, child) in self.children(ROOT) {
            by_edge[usize::from(child.edge.index)] = index as u32;
        }
        self.root_children = by_edge;
        Ok(())
    }

    /// The move with the greatest `Q + c_puct * P * sqrt(N) / (1 + n)`, and of equals the first tried.
    /// Moves that are proven to lose are passed over.
    #[inline(always)]
    pub fn best_step(&self, node: usize, settings: &Settings) -> Step {
        let parent = &self.nodes[node];
        let exploration = settings.c_puct * f64::from(parent.visits + parent.pending).sqrt();
        let bonus = |edge: Edge| exploration * f64::from(edge.prior);
        let unvisited = parent.value() - settings.fpu_reduction;
        let (mut best, mut best_score) = match parent.untried {
            Some(edge) => (Step::Untried(edge.index.into()), unvisited + bonus(edge)),
            None => (Step::Child(parent.last_child as usize), f64::NEG_INFINITY),
        };
        for (index, child) in self.children(node) {
            let (visits, edge) = (f64::from(child.visits + child.pending), child.edge);
            let score = match child.proof {
                Some(Proof::Win(_)) => continue,
                _ if visits == 0.0 => unvisited + bonus(edge),
                _ => {
                    (-child.total - f64::from(child.pending)) / visits
                        + bonus(edge) / (1.0 + visits)
                }
            };
            if score >= best_score {
                (best, best_score) = (Step::Child(index), score);
            }
        }
        best
    }

    /// Ends a simulation. `value` is for the side to move at the end of the path.
    pub fn back_up(&mut self, path: &[usize], mut value: f64) {
        let mut is_proven = false;
        for &index in path.iter().rev() {
            if is_proven {
                self.nodes[index].proof = self.proof_from_children(index);
            }
            let node = &mut self.nodes[index];
            is_proven = node.proof.is_some();
            node.pending -= 1;
            node.visits += 1;
            node.total += value;
            value = -value;
        }
    }

    fn proof_from_children(&self, node: usize) -> Option<Proof> {
        let (mut win, mut loss, mut can_draw) = (None::<u16>, 0, false);
        let mut is_open = self.nodes[node].untried.is_some();
        for (_, child) in self.children(node) {
            match child.proof {
                Some(Proof::Loss(plies)) => win = Some(win.map_or(plies, |other| other.min(plies))),
                Some(Proof::Win(plies)) => loss = loss.max(plies),
                Some(Proof::Draw) => can_draw = true,
                None => is_open = true,
            }
        }
        match win {
            Some(plies) => Some(Proof::Win(plies.saturating_add(1))),
            None if is_open => None,
            None if can_draw => Some(Proof::Draw),
            None => Some(Proof::Loss(loss.saturating_add(1))),
        }
    }

    /// The move that is expected from a node, and its child: the one that keeps to the node's
    /// proof, or else the most visited that doesn't lose.
    pub fn expected(&self, node: usize) -> Option<(Action, usize)> {
        let wanted = self.nodes[node].proof.map(Proof::after_best_move);
        let is_fit = |child: &Node| match wanted {
            Some(_) => child.proof == wanted,
            None => !matches!(child.proof, Some(Proof::Win(_))),
        };
        let fit = self.children(node).filter(|(_, child)| is_fit(child));
        let (index, child) = fit.max_by_key(|(_, child)| child.visits)?;
        Some((self.actions(node)[usize::from(child.edge.index)], index))
    }

    /// Keeps only what lies below a node, which becomes the root. Simulations under way are dropped.
    ///
    /// A node comes after its parent, so each moves toward the front, and no more memory is needed.
    pub fn keep_subtree(&mut self, root: usize) -> Result<()> {
        const DROPPED: u32 = u32::MAX;
        let (mut places, mut expanded) = (Vec::new(), Vec::new());
        memory::reserve(&mut places, self.nodes.len())?;
        memory::reserve(&mut expanded, self.nodes.len())?;
        places.resize(self.nodes.len(), DROPPED);
        places[root] = 0;
        let mut kept = 0;
        for old in root..self.nodes.len() {
            if places[old] == DROPPED {
                continue;
            }
            self.children(old).for_each(|(child, _)| places[child] = 0);
            places[old] = kept as u32;
            self.nodes[kept] = Node { pending: 0, ..self.nodes[old] };
            self.states.swap(kept, old);
            expanded.extend(self.nodes[kept].is_expanded().then_some(kept));
            kept += 1;
        }
        self.nodes.truncate(kept);
        self.states.truncate(kept);
        self.nodes[ROOT].earlier_sibling = ROOT as u32;
        places[ROOT] = ROOT as u32;
        for node in &mut self.nodes {
            node.last_child = places[node.last_child as usize];
            node.earlier_sibling = places[node.earlier_sibling as usize];
        }
        self.pack_edges(expanded);
        // The solver proves a node without its children, but a root's move has to come from them.
        self.nodes[ROOT].proof = self.proof_from_children(ROOT);
        self.index_root_children()
    }

    fn pack_edges(&mut self, mut expanded: Vec<usize>) {
        expanded.sort_unstable_by_key(|&node| self.nodes[node].first_edge);
        let mut len = 0;
        for node in expanded {
            let edges = self.nodes[node].edge_range();
            self.priors.copy_within(edges.clone(), len);
            self.actions.copy_within(edges.clone(), len);
            self.nodes[node].first_edge = len as u32;
            len += edges.len();
        }
        self.priors.truncate(len);
        self.actions.truncate(len);
    }
}
