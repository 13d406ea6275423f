//! The watch goes by the wall clock, in Unix milliseconds, since that one also runs during a suspend.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

pub fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn timestamp(ms: i64) -> Timestamp {
    Timestamp::from_millisecond(ms).unwrap_or_default()
}

pub fn local(time: Timestamp) -> ZonedDateTime {
    time.to_zoned_datetime(TimeZone::system())
}
