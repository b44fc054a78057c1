//! Arithmetic on 32 small numbers at once: one for each piece, or for each of 32 cells.

pub const LANE_COUNT: usize = 32;

/// A byte in each lane. Sums and differences wrap.
pub trait Lanes: Copy {
    fn load(bytes: &[u8; LANE_COUNT]) -> Self;
    fn store(self) -> [u8; LANE_COUNT];
    fn splat(byte: u8) -> Self;
    /// `byte` in the lanes whose bits are set, and zero in the others.
    fn marked(bits: u32, byte: u8) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// Each lane's entry of a table, whose length is a multiple of 16. No lane may be past its end.
    fn look_up<const N: usize>(self, table: &[u8; N]) -> Self;

    /// For each lane, its byte of each of eight columns.
    fn interleaved(columns: [Self; 8]) -> [[u8; 8]; LANE_COUNT] {
        let columns = columns.map(Self::store);
        std::array::from_fn(|lane| std::array::from_fn(|column| columns[column][lane]))
    }

    /// The size of each lane, as a signed number.
    #[inline(always)]
    fn abs(self) -> Self {
        self.min(Self::splat(0).minus(self))
    }

    /// Each lane, which is below 16, times a constant.
    #[inline(always)]
    fn times(self, factor: u8) -> Self {
        let mut products = [0; 16];
        for (index, product) in products.iter_mut().enumerate() {
            *product = factor.wrapping_mul(index as u8);
        }
        self.look_up(&products)
    }
}

/// Lanes on any processor. Compilers vectorise most of these loops.
#[derive(Clone, Copy)]
pub struct Bytes([u8; LANE_COUNT]);

impl Bytes {
    #[inline(never)]
    fn each(lane: impl Fn(usize) -> u8) -> Self {
        let mut bytes = [0; LANE_COUNT];
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = lane(index);
        }
        Self(bytes)
    }
}

impl Lanes for Bytes {
    fn load(bytes: &[u8; LANE_COUNT]) -> Self {
        Self(*bytes)
    }

    fn store(self) -> [u8; LANE_COUNT] {
        self.0
    }

    fn splat(byte: u8) -> Self {
        Self([byte; LANE_COUNT])
    }

    fn marked(bits: u32, byte: u8) -> Self {
        Self::each(|lane| (bits >> lane & 1) as u8 * byte)
    }

    fn plus(self, other: Self) -> Self {
        Self::each(|lane| self.0[lane].wrapping_add(other.0[lane]))
    }

    fn minus(self, other: Self) -> Self {
        Self::each(|lane| self.0[lane].wrapping_sub(other.0[lane]))
    }

    fn min(self, other: Self) -> Self {
        Self::each(|lane| self.0[lane].min(other.0[lane]))
    }

    fn max(self, other: Self) -> Self {
        Self::each(|lane| self.0[lane].max(other.0[lane]))
    }

    fn look_up<const N: usize>(self, table: &[u8; N]) -> Self {
        Self::each(|lane| table[usize::from(self.0[lane]) % N])
    }
}
