//! `TCP_NOTSENT_LOWAT` for plain HTTP/1.1, which follows the connection's rate.
//!
//! The kernel wakes the sender whenever half of the limit has left, and at the rates of real lines those
//! wake-ups are half or more of a download's CPU time. A higher limit is memory that a stalled client pins, so
//! only a client that has read much, and fast, gets one.

use std::time::{Duration, Instant};

use crate::net::MAX_UNSENT_BYTES;

/// The rate is measured over so many bytes.
const STEP_BYTES: usize = 2 << 20;
/// The kernel holds what the connection sends in this time.
const UNSENT_TIME: Duration = Duration::from_millis(128);
/// From 131 Mbit/s. More saves little.
const HIGHEST_LIMIT: usize = 2 << 20;

pub struct UnsentLimit {
    sent: usize,
    since: Instant,
}

impl UnsentLimit {
    pub fn new() -> Self {
        Self { sent: 0, since: Instant::now() }
    }

    /// Counts a write, and now and then gives a new limit.
    pub fn after_sending(&mut self, bytes: usize) -> Option<usize> {
        self.sent += bytes;
        (self.sent >= STEP_BYTES).then(|| {
            let Self { sent, since } = std::mem::replace(self, Self::new());
            limit(sent, since.elapsed())
        })
    }
}

fn limit(sent: usize, elapsed: Duration) -> usize {
    ((sent as f64 * UNSENT_TIME.div_duration_f64(elapsed)) as usize).clamp(MAX_UNSENT_BYTES as usize, HIGHEST_LIMIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_follows_the_rate_between_its_bounds() {
        let limits = [0, 16, 512, 60_000].map(|ms| limit(STEP_BYTES, Duration::from_millis(ms)) >> 10);
        assert_eq!(limits, [2048, 2048, 512, 128]);
    }
}
