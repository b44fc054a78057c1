//! Sides, bugs, pieces and sets of pieces.

use std::fmt;

/// A side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// Moves first.
    White,
    /// Moves second.
    Black,
}

impl Color {
    /// White and Black.
    pub const BOTH: [Self; 2] = [Self::White, Self::Black];

    /// The opponent.
    #[inline(always)]
    pub const fn other(self) -> Self {
        if matches!(self, Self::White) { Self::Black } else { Self::White }
    }

    #[inline(always)]
    pub(crate) const fn pieces(self) -> PieceSet {
        PieceSet(((1 << Piece::PER_SIDE) - 1) << (BLACK_SHIFT * self as u8))
    }

    /// This side's Queen.
    #[inline(always)]
    pub const fn queen(self) -> Piece {
        Piece::new(self, 0)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["white", "black"][*self as usize])
    }
}

/// A kind of piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bug {
    /// Slides one step. A side loses when its Queen is surrounded.
    Queen,
    /// Slides exactly three steps.
    Spider,
    /// Takes one step, and may climb.
    Beetle,
    /// Jumps over a line of pieces.
    Grasshopper,
    /// Slides any distance.
    Ant,
    /// Moves as any bug that it touches.
    Mosquito,
    /// Takes two steps on top of the hive, and one down.
    Ladybug,
    /// Slides one step, or moves a neighbour.
    Pillbug,
}

impl Bug {
    /// The five of the base game, and then the three expansions.
    pub const ALL: [Self; 8] = {
        use Bug::*;
        [Queen, Spider, Beetle, Grasshopper, Ant, Mosquito, Ladybug, Pillbug]
    };
    #[cfg_attr(feature = "internals", visibility::make(pub))]
    pub(crate) const EXPANSIONS: [Self; 3] = [Self::Mosquito, Self::Ladybug, Self::Pillbug];

    pub(crate) const fn letter(self) -> u8 {
        b"QSBGAMLP"[self as usize]
    }

    /// How many of this bug each side has.
    pub const fn count(self) -> u8 {
        [1, 2, 2, 3, 3, 1, 1, 1][self as usize]
    }

    /// The slot of the first piece of this kind, among a side's 14.
    pub(crate) const fn first_slot(self) -> u8 {
        [0, 1, 3, 5, 8, 11, 12, 13][self as usize]
    }

    /// This bug's pieces, of both sides.
    #[inline(always)]
    pub(crate) const fn pieces(self) -> PieceSet {
        PieceSet::of_both_sides(((1 << self.count()) - 1) << self.first_slot())
    }
}

/// Black's pieces start at a power of two, so that colour and slot are bit fields.
const BLACK_SHIFT: u8 = 16;

/// One of the 28 pieces. It parses from, and displays as, its UHP name.
///
/// ```
/// use hive_core::{Bug, Color, Piece};
///
/// let piece: Piece = "bA2".parse()?;
/// assert_eq!((piece.color(), piece.bug()), (Color::Black, Bug::Ant));
/// # Ok::<(), hive_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Piece(u8);

impl Piece {
    pub(crate) const PER_SIDE: usize = 14;
    #[cfg_attr(feature = "internals", visibility::make(pub))]
    pub(crate) const COUNT: usize = 28;
    /// The length of an array that `index` can address.
    pub(crate) const INDICES: usize = 32;
    /// White's and then Black's, each in the order of [`Bug::ALL`].
    pub const ALL: [Self; Self::COUNT] = {
        let (mut all, mut ordinal) = ([Self(0); Self::COUNT], 0);
        while ordinal < Self::COUNT {
            all[ordinal] =
                Self::new(Color::BOTH[ordinal / Self::PER_SIDE], (ordinal % Self::PER_SIDE) as u8);
            ordinal += 1;
        }
        all
    };

    /// A side's slots are Q, S1, S2, B1, B2, G1, G2, G3, A1, A2, A3, M, L, P.
    #[inline(always)]
    pub(crate) const fn new(color: Color, slot: u8) -> Self {
        Self(BLACK_SHIFT * color as u8 + slot)
    }

    #[inline(always)]
    pub(crate) const fn from_index(index: usize) -> Self {
        Self(index as u8)
    }

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize % Self::INDICES
    }

    /// The piece's place among the 28, White's first.
    #[inline(always)]
    pub(crate) const fn ordinal(self) -> usize {
        self.color() as usize * Self::PER_SIDE + self.slot()
    }

    #[inline(always)]
    pub(crate) const fn slot(self) -> usize {
        (self.0 % BLACK_SHIFT) as usize
    }

    /// Its side.
    #[inline(always)]
    pub const fn color(self) -> Color {
        if self.0 & BLACK_SHIFT == 0 { Color::White } else { Color::Black }
    }

    /// Its kind.
    #[inline(always)]
    pub const fn bug(self) -> Bug {
        const BY_SLOT: [u8; BLACK_SHIFT as usize] =
            [0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 7, 7, 7];
        Bug::ALL[BY_SLOT[self.slot()] as usize % Bug::ALL.len()]
    }

    #[inline(always)]
    pub(crate) const fn alone(self) -> PieceSet {
        PieceSet(1 << self.index())
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bug = self.bug();
        let number = self.slot() as u8 - bug.first_slot() + b'1';
        let name = [b"wb"[self.color() as usize], bug.letter(), number];
        let length = if bug.count() > 1 { 3 } else { 2 };
        f.write_str(str::from_utf8(&name[..length]).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of pieces, by `Piece::index`. It iterates White's first, in slot order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PieceSet(pub u32);

impl PieceSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self::of_both_sides((1 << Piece::PER_SIDE) - 1);

    pub const fn of_both_sides(slots: u32) -> Self {
        Self(slots | slots << BLACK_SHIFT)
    }

    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub const fn contains(self, piece: Piece) -> bool {
        self.0 & piece.alone().0 != 0
    }

    #[inline(always)]
    pub const fn has(self, bug: Bug) -> bool {
        self.0 & bug.pieces().0 != 0
    }

    #[inline(always)]
    pub const fn first(self) -> Option<Piece> {
        if self.is_empty() { None } else { Some(Piece(self.0.trailing_zeros() as u8)) }
    }

    #[inline(always)]
    pub const fn last(self) -> Option<Piece> {
        if self.is_empty() { None } else { Some(Piece(self.0.ilog2() as u8)) }
    }

    /// The piece of lowest number of each bug and colour in the set.
    #[inline(always)]
    pub const fn first_of_each_bug(self) -> Self {
        // Subtracting 1 from each bug's field of bits clears its lowest set bit. The field's top
        // bit is set first, so that no subtraction borrows from the next field.
        const FIRSTS: PieceSet = PieceSet::of_both_sides(0b11_1001_0010_1011);
        const LASTS: PieceSet = PieceSet::of_both_sides(0b11_1100_1001_0101);
        Self(self.0 & !((self.0 | LASTS.0) - FIRSTS.0))
    }
}

impl From<Option<Piece>> for PieceSet {
    #[inline(always)]
    fn from(piece: Option<Piece>) -> Self {
        piece.map_or(Self::EMPTY, Piece::alone)
    }
}

impl FromIterator<Piece> for PieceSet {
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Self {
        pieces.into_iter().fold(Self::EMPTY, |set, piece| set | piece.alone())
    }
}

/// The names, with commas between them.
impl fmt::Display for PieceSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.into_iter().map(|piece| piece.to_string()).collect();
        f.write_str(&names.join(", "))
    }
}

set_operators!(PieceSet);

impl IntoIterator for PieceSet {
    type Item = Piece;
    type IntoIter = Pieces;
    #[inline(always)]
    fn into_iter(self) -> Pieces {
        Pieces(self)
    }
}

pub struct Pieces(PieceSet);

impl Iterator for Pieces {
    type Item = Piece;
    #[inline(always)]
    fn next(&mut self) -> Option<Piece> {
        let piece = self.0.first()?;
        self.0.0 &= self.0.0 - 1;
        Some(piece)
    }
}

#[test]
fn the_first_of_each_bug_is_found_in_every_hand() {
    for slots in 0..1 << Piece::PER_SIDE {
        let hand = PieceSet::of_both_sides(slots);
        let groups = Color::BOTH.map(|color| Bug::ALL.map(|bug| color.pieces() & bug.pieces()));
        let firsts = groups.as_flattened().iter().filter_map(|&group| (hand & group).first());
        assert_eq!(hand.first_of_each_bug(), firsts.collect());
    }
}
