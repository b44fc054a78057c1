//! Where the search spends less. The numbers were chosen by matches at fixed nodes: see docs/search.md.

/// Whether an evaluation is so far above beta that a shallow search wouldn't bring it back.
#[inline(always)]
pub fn is_hopeless_for_opponent(lead: i32, depth: i32) -> bool {
    depth <= 6 && lead >= 20 + 50 * depth
}

/// Whether an evaluation is so far below alpha that a shallow search wouldn't lift it.
#[inline(always)]
pub fn is_hopeless_for_mover(deficit: i32, depth: i32) -> bool {
    depth <= 3 && deficit > 70 * depth
}

/// The learned order is good enough that most moves needn't be tried near the leaves.
#[inline(always)]
pub fn moves_worth_trying(depth: i32, is_promising: bool) -> i32 {
    let count = 3 + 3 * depth * depth / 4;
    if is_promising { count + count / 2 } else { count }
}

/// The depth for a first look at a move, after `tried` better-rated ones.
#[inline(always)]
pub fn reduced_depth(depth: i32, tried: i32, is_principal: bool) -> i32 {
    let reduction = (256 + log(depth) * log(tried + 1)) / 512 - i32::from(is_principal);
    (depth - 1 - reduction.max(0)).max(0)
}

/// The same at the root, where every move gets a reply.
pub fn reduced_root_depth(depth: i32, tried: i32) -> i32 {
    (depth - 1 - log(depth) * log(tried) / 640).max(1)
}

/// Sixteen times the natural logarithm.
#[inline(always)]
fn log(count: i32) -> i32 {
    static LOGS: [u8; 64] = [
        0, 0, 11, 18, 22, 26, 29, 31, 33, 35, 37, 38, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 49,
        50, 51, 52, 52, 53, 53, 54, 54, 55, 55, 56, 56, 57, 57, 58, 58, 59, 59, 59, 60, 60, 61, 61,
        61, 62, 62, 62, 63, 63, 63, 64, 64, 64, 64, 65, 65, 65, 66, 66, 66, 66,
    ];
    LOGS[count.clamp(0, 63) as usize].into()
}
