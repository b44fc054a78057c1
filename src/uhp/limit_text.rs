//! The limits that follow `bestmove` and `analyze`.

use std::time::Duration;

use crate::error::{Error, Result, quoted};
use crate::search::{Clock, Limits};

/// Plain digits, and few enough that they can't overflow.
pub fn read_count(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| text.len() <= 18 && !text.starts_with('+'))
}

fn read_seconds(text: &str) -> Option<Duration> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    let seconds: f64 = text.replace(',', ".").parse().ok().filter(|_| is_plain)?;
    (seconds < 1e9).then(|| Duration::from_secs_f64(seconds))
}

/// `[days.]hours:minutes:seconds`, as .NET writes a span of time.
fn read_span(text: &str) -> Option<Duration> {
    let (first, rest) = text.split_once(':')?;
    let ((days, hours), (minutes, seconds)) =
        (first.split_once('.').unwrap_or(("0", first)), rest.split_once(':')?);
    let part = |text: &str, unit: u64| {
        Some(Duration::from_secs(read_count(text).filter(|&n| n < 1 << 30)? * unit))
    };
    Some(part(days, 86_400)? + part(hours, 3_600)? + part(minutes, 60)? + read_seconds(seconds)?)
}

/// One or more limits, each of another kind.
pub fn read_limits(command: &str, text: &str) -> Result<Limits> {
    let read = || {
        let (mut limits, mut words) = (Limits::default(), text.split_whitespace());
        while let Some(kind) = words.next() {
            let value = words.next()?;
            let is_repeated = match &*kind.to_lowercase() {
                "time" => limits.time.replace(read_span(value)?).is_some(),
                "seconds" => limits.time.replace(read_seconds(value)?).is_some(),
                // Mzinga.Viewer may ask for depth 0, and still wants a move.
                "depth" => limits
                    .depth
                    .replace(read_count(value)?.clamp(1, u32::MAX.into()) as usize)
                    .is_some(),
                "nodes" => limits.nodes.replace(read_count(value).filter(|&n| n > 0)?).is_some(),
                "clock" => {
                    let (left, increment) = (read_seconds(value)?, read_seconds(words.next()?)?);
                    limits.clock.replace(Clock { left, increment }).is_some()
                }
                _ => return None,
            };
            if is_repeated {
                return None;
            }
        }
        Some(limits).filter(|limits| !limits.is_unlimited())
    };
    read().ok_or_else(|| {
        Error::Invalid(format!(
            "{command} takes 'time hh:mm:ss', 'seconds S', 'depth N', 'nodes N' or \
             'clock SECONDS INCREMENT', not {}",
            quoted(text)
        ))
    })
}
