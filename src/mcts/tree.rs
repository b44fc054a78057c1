//! One search tree: its storage, PUCT, and how values and proofs travel up.

use std::ops::Range;

use super::Settings;
use crate::encoding::Action;
use crate::error::{Error, Result};

pub const ROOT: usize = 0;
pub const NODE_BYTES: usize = size_of::<Node>();
pub const EDGE_BYTES: usize = size_of::<Edge>();

/// An exact result for the side to move, with the plies to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Win(u16),
    Loss(u16),
    Draw,
}

impl Proof {
    pub fn value(self) -> f64 {
        match self {
            Self::Win(_) => 1.0,
            Self::Loss(_) => -1.0,
            Self::Draw => 0.0,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub key: u64,
    /// The sum of the values that passed through, for the side to move here.
    pub total: f64,
    pub visits: u32,
    /// Simulations that have passed through and wait for their value. Each counts as a loss.
    pub pending: u32,
    first_edge: u32,
    /// Zero until the node is expanded.
    edge_count: u16,
    pub proof: Option<Proof>,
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

#[derive(Clone, Copy)]
pub struct Edge {
    pub prior: f32,
    /// `ROOT` for a move that hasn't been tried.
    child: u32,
    pub action: Action,
    /// Its place among the legal moves.
    rank: u16,
}

impl Edge {
    /// Greater for the greater prior, and then for the earlier move. Priors aren't negative, so
    /// their bits sort as they do.
    fn promise(&self) -> u64 {
        u64::from(self.prior.abs().to_bits()) << 16 | u64::from(!self.rank)
    }
}

/// The root's edges are in the order of the legal moves. Any other node has first the edges that
/// were tried, and then the most promising of the rest, so PUCT need look no further.
#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
}

fn out_of_memory() -> Error {
    Error::Memory("the search tree doesn't fit in memory: use fewer simulations".into())
}

impl Tree {
    pub fn restart(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.nodes.push(Node::default());
    }

    pub fn edges(&self, node: usize) -> &[Edge] {
        &self.edges[self.nodes[node].edge_range()]
    }

    pub fn child_index(&self, node: usize, edge: usize) -> Option<usize> {
        Some(self.edges(node)[edge].child as usize).filter(|&child| child != ROOT)
    }

    pub fn child(&self, edge: &Edge) -> Option<&Node> {
        (edge.child as usize != ROOT).then(|| &self.nodes[edge.child as usize])
    }

    pub fn add_child(
        &mut self,
        node: usize,
        edge: usize,
        key: u64,
        proof: Option<Proof>,
    ) -> Result<usize> {
        self.nodes.try_reserve(1).map_err(|_| out_of_memory())?;
        self.edges[self.nodes[node].first_edge as usize + edge].child = self.nodes.len() as u32;
        self.nodes.push(Node { key, proof, ..Node::default() });
        self.line_up(node, edge + 1);
        Ok(self.nodes.len() - 1)
    }

    /// Brings the most promising of the edges from `place` on to that place.
    fn line_up(&mut self, node: usize, place: usize) {
        if node == ROOT {
            return;
        }
        let untried = &mut self.edges[self.nodes[node].edge_range()][place..];
        let keyed =
            untried.iter().enumerate().map(|(index, edge)| edge.promise() << 16 | index as u64);
        if let Some(best) = keyed.max() {
            untried.swap(0, usize::from(best as u16));
        }
    }

    pub fn expand(&mut self, node: usize, actions: &[Action], priors: &[f32]) -> Result<()> {
        self.edges.try_reserve(actions.len()).map_err(|_| out_of_memory())?;
        self.nodes[node].first_edge = self.edges.len().try_into().map_err(|_| out_of_memory())?;
        self.nodes[node].edge_count = actions.len() as u16;
        let edge = |(rank, (&action, &prior))| Edge {
            prior,
            child: ROOT as u32,
            action,
            rank: rank as u16,
        };
        self.edges.extend(actions.iter().zip(priors).enumerate().map(edge));
        self.line_up(node, 0);
        Ok(())
    }

    /// The edge with the greatest `Q + c_puct * P * sqrt(N) / (1 + n)`, and the first of equals.
    /// Moves that are proven to lose are passed over.
    #[inline]
    pub fn best_edge(
        &self,
        node: usize,
        settings: &Settings,
        prior: impl Fn(usize, &Edge) -> f32,
    ) -> usize {
        let parent = &self.nodes[node];
        let exploration = settings.c_puct * f64::from(parent.visits + parent.pending).sqrt();
        let untried = parent.value() - settings.fpu_reduction;
        let (mut best, mut best_rank, mut best_score) = (0, 0, f64::NEG_INFINITY);
        for (index, edge) in self.edges(node).iter().enumerate() {
            let bonus = exploration * f64::from(prior(index, edge));
            let score = match self.child(edge) {
                Some(Node { proof: Some(Proof::Win(_)), .. }) => continue,
                Some(child) if child.visits + child.pending > 0 => {
                    let visits = f64::from(child.visits + child.pending);
                    (-child.total - f64::from(child.pending)) / visits + bonus / (1.0 + visits)
                }
                _ => untried + bonus,
            };
            if score > best_score || (score == best_score && edge.rank < best_rank) {
                (best, best_rank, best_score) = (index, edge.rank, score);
            }
            if node != ROOT && edge.child as usize == ROOT {
                break;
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
        let (mut win, mut loss, mut can_draw, mut is_open) = (None::<u16>, 0, false, false);
        for edge in self.edges(node) {
            match self.child(edge).and_then(|child| child.proof) {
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

    /// Keeps only what lies below a node, which becomes the root. Simulations under way are dropped.
    pub fn keep_subtree(&mut self, root: usize) {
        let mut kept = Self { nodes: vec![self.nodes[root]], edges: Vec::new() };
        let mut next = 0;
        while let Some(node) = kept.nodes.get_mut(next) {
            let edges = &self.edges[node.edge_range()];
            (node.first_edge, node.pending) = (kept.edges.len() as u32, 0);
            kept.edges.extend(edges.iter().map(|edge| match self.child(edge) {
                Some(child) => {
                    kept.nodes.push(*child);
                    Edge { child: kept.nodes.len() as u32 - 1, ..*edge }
                }
                None => *edge,
            }));
            next += 1;
        }
        // The old buffers are the larger, and the next search will fill them again.
        self.nodes.clone_from(&kept.nodes);
        self.edges.clone_from(&kept.edges);
        self.edges[self.nodes[ROOT].edge_range()].sort_unstable_by_key(|edge| edge.rank);
    }
}
