//! Finds the gate to blame for an illegal move: one that would be legal if there were no gates.
//!
//! This follows routes cell by cell. It serves error messages, where speed doesn't matter.

use std::collections::HashMap;

use super::bugs::Gait;
use crate::hex::{Direction, Hex};
use crate::piece::{Piece, PieceSet};
use crate::position::AnyPosition;

/// The hive with one piece lifted.
pub(super) struct Terrain<'a> {
    pub position: &'a AnyPosition,
    pub lifted: Piece,
}

/// The gates that a route passes through. Routes are ordered by this, and the least is reported.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Gates {
    count: u32,
    /// The top pieces of the first gate's two sides, by `Piece::index`, in order.
    first: Option<[usize; 2]>,
}

#[derive(Clone)]
struct Route {
    cells: Vec<Hex>,
    gates: Gates,
}

impl Route {
    fn at(start: Hex) -> Self {
        Self { cells: vec![start], gates: Gates::default() }
    }

    fn end(&self) -> Hex {
        self.cells[self.cells.len() - 1]
    }
}

impl Terrain<'_> {
    pub fn height(&self, hex: Hex) -> u32 {
        (self.position.pieces_at(hex) - self.lifted.alone()).len()
    }

    /// The gate that keeps a piece with the gaits of `like` from walking to a cell, if one does.
    pub fn gate_in_walk(&self, like: PieceSet, from: Hex, to: Hex) -> Option<[Piece; 2]> {
        let mut routes = Vec::new();
        Gait::for_each(|gait| {
            if !(like & gait.pieces()).is_empty() {
                routes.extend(self.walks(gait, from));
            }
        });
        first_gate(routes, to)
    }

    /// The same for a throw by any of `throwers`.
    pub fn gate_in_throw(&self, throwers: PieceSet, from: Hex, to: Hex) -> Option<[Piece; 2]> {
        let mut up = self.steps(vec![Route::at(from)], true);
        up.retain(|route| !(self.position.pieces_at(route.end()) & throwers).is_empty());
        first_gate(self.steps(up, false), to)
    }

    fn walks(&self, gait: Gait, from: Hex) -> Vec<Route> {
        let path = |climbs: &[bool]| {
            climbs.iter().fold(vec![Route::at(from)], |routes, &climbs| self.steps(routes, climbs))
        };
        match gait {
            Gait::OneSlide => path(&[false]),
            Gait::OneStep => [path(&[false]), path(&[true])].concat(),
            Gait::Jump => Vec::new(),
            Gait::AnySlides => self.any_slides(from),
            Gait::ThreeSlides => path(&[false; 3]),
            Gait::UpAcrossDown => path(&[true, true, false]),
        }
    }

    /// The route along the ground to each cell that passes the fewest gates.
    fn any_slides(&self, from: Hex) -> Vec<Route> {
        let mut best = HashMap::<Hex, Route>::new();
        let mut improved = vec![Route::at(from)];
        while !improved.is_empty() {
            improved = self.steps(improved, false);
            improved.retain(|route| {
                let is_better = best.get(&route.end()).is_none_or(|old| route.gates < old.gates);
                if is_better {
                    best.insert(route.end(), route.clone());
                }
                is_better
            });
        }
        best.into_values().collect()
    }

    /// Extends each route by one step to an unvisited cell, which is occupied if `onto_hive` is
    /// set, and otherwise empty.
    fn steps(&self, routes: Vec<Route>, onto_hive: bool) -> Vec<Route> {
        let step = |route: &Route, direction: Direction| {
            let (from, to) = (route.end(), route.end().neighbor(direction));
            let flanks = direction.flanks().map(|flank| from.neighbor(flank));
            let level = self.height(from).max(self.height(to));
            let walls = flanks.iter().filter(|&&flank| self.height(flank) > level).count();
            let loses_touch = level == 0 && walls == 0;
            if (self.height(to) > 0) != onto_hive || loses_touch || route.cells.contains(&to) {
                return None;
            }
            let mut gates = route.gates;
            if walls == 2 {
                let [left, right] = flanks.map(|flank| self.position.top_at(flank));
                let (left, right) = (left?.index(), right?.index());
                gates.count += 1;
                gates.first.get_or_insert([left.min(right), left.max(right)]);
            }
            Some(Route { cells: [&route.cells[..], &[to]].concat(), gates })
        };
        let longer = |route| Direction::ALL.into_iter().filter_map(move |way| step(route, way));
        routes.iter().flat_map(longer).collect()
    }
}

/// Takes the route to `to` that has the fewest gates, and returns its first gate.
fn first_gate(routes: Vec<Route>, to: Hex) -> Option<[Piece; 2]> {
    let least = routes.iter().filter(|route| route.end() == to).map(|route| route.gates).min()?;
    Some(least.first?.map(Piece::from_index))
}
