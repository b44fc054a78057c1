//! Intersection, union and difference, for a set that is a newtype of bits.

macro_rules! set_operators {
    ($set:ty) => {
        set_operators!($set, BitAnd, bitand, |left, right| left & right);
        set_operators!($set, BitOr, bitor, |left, right| left | right);
        set_operators!($set, Sub, sub, |left, right| left & !right);
    };
    ($set:ty, $operator:ident, $method:ident, |$left:ident, $right:ident| $bits:expr) => {
        impl std::ops::$operator for $set {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ($left, $right) = (self.0, other.0);
                Self($bits)
            }
        }
    };
}
