//! When a suite or case ran, from its `timestamp`.

use jiff::civil::DateTime;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// The start of 2001. Runners write an earlier time, such as year 1 or 1970, where they know none.
const EARLIEST: Timestamp = Timestamp::constant(978_307_200, 0);

/// The zone in which any reading of a clock comes last.
const LAST_ZONE: Offset = Offset::constant(-12);

/// The latest moment at which something can have ended, so that no result is taken for older than it is.
///
/// A `timestamp` without a zone may be from any, unless its writer is known to use UTC.
pub fn ended_by(timestamp: &str, seconds: Option<f64>, is_utc: bool) -> Option<Timestamp> {
    let zone = if is_utc { Offset::UTC } else { LAST_ZONE };
    let without_zone = || zone.to_timestamp(timestamp.parse::<DateTime>().ok()?).ok();
    let as_in_mail = || DateTimeParser::new().parse_timestamp(timestamp).ok();
    // A date alone would be read as its midnight.
    let start = timestamp.parse().ok().or_else(without_zone).or_else(as_in_mail).filter(|_| timestamp.contains(':'));
    let start: Timestamp = start.filter(|start| *start >= EARLIEST)?;
    let cut_off = if start.subsec_nanosecond() == 0 { 1.0 } else { 0.001 };
    start.checked_add(SignedDuration::try_from_secs_f64(seconds.unwrap_or(0.0) + cut_off).ok()?).ok()
}
