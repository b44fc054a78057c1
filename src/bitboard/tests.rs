//! Each back end against plain sets of cells, on random shapes.

use std::collections::HashSet;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::*;
use crate::hex::{Direction, Hex};

type Cells = HashSet<Hex>;

fn board<B: Bitboard>(cells: &Cells) -> B {
    cells.iter().fold(B::empty(), |board, &hex| board | B::cell(Cell::at(hex).unwrap()))
}

fn cells<B: Bitboard>(board: B) -> Cells {
    board.store().cells().map(Cell::offset).collect()
}

/// A connected shape off the border. Thin growth makes rings and bays; thick growth, pockets.
fn random_hive<W: Window>(random: &mut Random) -> Cells {
    let inside = 1..W::WIDTH as i32 - 1;
    let mut hive =
        vec![Hex::new(random.random_range(inside.clone()), random.random_range(inside.clone()))];
    let (size, crowding) = (random.random_range(2..=40), random.random_range(0.02..1.0));
    while hive.len() < size {
        let hex = hive.choose(random).unwrap().neighbor(*Direction::ALL.choose(random).unwrap());
        let touching = hex.neighbors().iter().filter(|near| hive.contains(near)).count();
        let fits = inside.contains(&hex.q) && inside.contains(&hex.r) && !hive.contains(&hex);
        if fits && (touching == 1 || random.random_bool(crowding)) {
            hive.push(hex);
        }
    }
    hive.into_iter().collect()
}

fn reachable(start: Hex, can_step: impl Fn(Hex, Direction) -> bool) -> Cells {
    let (mut seen, mut open) = (Cells::from([start]), vec![start]);
    while let Some(hex) = open.pop() {
        let steps = Direction::ALL.into_iter().filter(|&direction| can_step(hex, direction));
        open.extend(
            steps.map(|direction| hex.neighbor(direction)).filter(|&next| seen.insert(next)),
        );
    }
    seen
}

fn without(hive: &Cells, lifted: Hex) -> Cells {
    hive.iter().copied().filter(|&hex| hex != lifted).collect()
}

fn splits(hive: &Cells, lifted: Hex) -> bool {
    let rest = without(hive, lifted);
    let start = *rest.iter().next().unwrap();
    reachable(start, |hex, direction| rest.contains(&hex.neighbor(direction))) != rest
}

fn check_operations<B: Bitboard>(hive: &Cells, random: &mut Random) {
    let set = board::<B>(hive);
    assert_eq!((&cells(set), set.len() as usize, set.is_empty()), (hive, hive.len(), false));
    let shifted = |direction| hive.iter().map(|hex| hex.neighbor(direction)).collect::<Cells>();
    assert_eq!(cells(set.east()), shifted(Direction::East));
    assert_eq!(cells(set.west()), shifted(Direction::West));
    assert_eq!(cells(set.north_west()), shifted(Direction::NorthWest));
    assert_eq!(cells(set.south_east()), shifted(Direction::SouthEast));
    assert_eq!(cells(set.neighbors()), Direction::ALL.into_iter().flat_map(shifted).collect());
    let near: Cells = cells(set.neighbors()).iter().flat_map(|hex| hex.neighbors()).collect();
    let in_window = near.into_iter().filter(|&hex| Cell::<B::Window>::at(hex).is_some());
    assert_eq!(cells(set.neighbors().neighbors()), in_window.collect());
    let pairs = hive.iter().flat_map(|a| hive.iter().filter(|b| b.r == a.r).map(move |b| (a, b)));
    let spans = pairs.flat_map(|(a, b)| (a.q..=b.q).map(|q| Hex::new(q, a.r)));
    assert_eq!(cells(set.row_spans()), spans.collect());

    let members: Vec<_> = set.store().cells().collect();
    for (number, &cell) in members.iter().enumerate() {
        assert_eq!(set.store().nth::<B::Backend>(number as u32), cell);
        let beside = cell.offset().neighbors().into_iter().filter(|near| hive.contains(near));
        assert_eq!(cells(B::toward(cell, set.store().ring(cell))), beside.collect());
        let end = |direction| {
            let line =
                std::iter::successors(Some(cell.offset()), |hex| Some(hex.neighbor(direction)));
            line.into_iter().find(|hex| !hive.contains(hex)).unwrap()
        };
        let ring = set.store().ring(cell);
        assert_eq!(cells(set.line_ends(cell, ring)), ring.into_iter().map(end).collect());
    }
    let mut locations = Locations::nowhere();
    for piece in PieceSet::ALL {
        let direction = *Direction::ALL.choose(random).unwrap();
        let cell = members.choose(random).unwrap().neighbor(direction);
        locations = B::relocated(&locations, piece, cell);
        assert_eq!(locations.of(piece), cell);
    }
    for piece in PieceSet::ALL {
        let cell = locations.of(piece);
        assert_eq!(set.pieces(&locations).contains(piece), hive.contains(&cell.offset()));
        for other in PieceSet::ALL {
            assert_eq!(B::pieces_at(cell, &locations).contains(other), locations.of(other) == cell);
        }
    }
}

/// Builds the hive cell by cell, with a piece on each of the first cells.
fn check_rings<B: Bitboard>(hive: &Cells) {
    let (mut locations, mut rings) = (Locations::nowhere(), Rings::default());
    let (mut set, mut placed, mut holes) = (B::empty(), PieceSet::EMPTY, 1);
    let mut pieces = PieceSet::ALL.into_iter();
    for cell in board::<B>(hive).store().cells() {
        let ring = set.store().ring(cell);
        (set, holes) = (set | B::cell(cell), holes + ring.runs() as i8 - 1);
        rings = B::toggled(&rings, &locations, cell);
        if let Some(piece) = pieces.next() {
            locations = B::relocated(&locations, piece, cell);
            (rings, placed) = (B::with_ring(&rings, piece, ring), placed | piece.alone());
        }
    }
    assert_eq!(holes, hole_count(set));
    let between_gaps = Around::of(set).several_runs().pieces(&locations);
    assert_eq!(B::with_several_runs(&rings), between_gaps & placed);
    for piece in placed {
        assert_eq!(rings.of(piece), set.store().ring(locations.of(piece)));
    }
    for cell in set.neighbors().store().cells() {
        let beside = B::pieces_beside(cell, &locations);
        for piece in placed {
            let is_beside = (locations.of(piece).offset() - cell.offset()).length() == 1;
            assert_eq!(
                (beside.contains(piece), cell.is_beside(locations.of(piece))),
                (is_beside, is_beside)
            );
        }
    }
}

/// Returns whether the hive has a large hole.
fn check_pins_and_slides<B: Bitboard>(hive: &Cells) -> bool {
    let set = board::<B>(hive);
    let (cut_vertices, has_large_hole) = topology::cut_vertices(set, hole_count(set));
    let pinned: Cells = hive.iter().copied().filter(|&hex| splits(hive, hex)).collect();
    assert_eq!(cells(cut_vertices), pinned, "{hive:?}");
    let window = set.store();
    let coast = Coast::<B>::of(&window, has_large_hole);
    for &start in hive.difference(&pinned) {
        let rest = without(hive, start);
        let can_slide = |hex: Hex, direction: Direction| {
            let [left, right] = direction.flanks().map(|flank| rest.contains(&hex.neighbor(flank)));
            left != right && !rest.contains(&hex.neighbor(direction))
        };
        let cell = Cell::at(start).unwrap();
        let reach = cells(coast.reach(cell, set.store().ring(cell)));
        assert_eq!(reach, without(&reachable(start, can_slide), start), "{start:?} in {hive:?}");
    }
    has_large_hole
}

fn check<B: Bitboard>(hives: usize) {
    let random = &mut Random::seed_from_u64(1);
    let mut rings = 0;
    for _ in 0..hives {
        let hive = random_hive::<B::Window>(random);
        check_operations::<B>(&hive, random);
        check_rings::<B>(&hive);
        rings += usize::from(check_pins_and_slides::<B>(&hive));
    }
    assert!(rings > hives / 50, "only {rings} hives had a large hole");
}

#[test]
fn each_narrow_back_end_agrees_with_plain_sets() {
    struct Check;
    impl BackendJob for Check {
        type Output = ();
        fn run<K: Backend>(self) {
            check::<K::Narrow>(1500);
        }
    }
    BackendKind::available().into_iter().for_each(|backend| backend.run(Check));
}

#[test]
fn the_wide_window_agrees_with_plain_sets() {
    check::<Words<Wide>>(500);
}

#[test]
fn each_back_end_has_the_same_dense_layer() {
    struct Apply<'a>(&'a [i16; DENSE_INPUTS], &'a DenseWeights);
    impl BackendJob for Apply<'_> {
        type Output = [i32; DENSE_OUTPUTS];
        fn run<K: Backend>(self) -> Self::Output {
            K::dense(self.0, self.1)
        }
    }
    let random = &mut Random::seed_from_u64(2);
    let (inputs, weights): ([i16; DENSE_INPUTS], _) =
        (random.random(), DenseWeights(random.random()));
    let output = |unit: usize| {
        let product = |input: usize| {
            i64::from(inputs[input]) * i64::from(weights.0[input / 2][unit][input % 2])
        };
        (0..DENSE_INPUTS).map(product).sum::<i64>() as i32
    };
    for backend in BackendKind::available() {
        assert_eq!(backend.run(Apply(&inputs, &weights)), std::array::from_fn(output));
    }
}

#[test]
fn each_back_end_has_the_same_dot_product() {
    struct Multiply([[i16; DOT_LANES]; 2]);
    impl BackendJob for Multiply {
        type Output = i32;
        fn run<K: Backend>(self) -> i32 {
            K::dot(&self.0[0], &self.0[1])
        }
    }
    let vectors: [[i16; DOT_LANES]; 2] = Random::seed_from_u64(3).random();
    let product = |lane: usize| i64::from(vectors[0][lane]) * i64::from(vectors[1][lane]);
    for backend in BackendKind::available() {
        assert_eq!(backend.run(Multiply(vectors)), (0..DOT_LANES).map(product).sum::<i64>() as i32);
    }
}
