//! CoDel's choice of packets to drop or mark, after RFC 8289. Times are seconds.

const TARGET: f64 = 0.005;
const INTERVAL: f64 = 0.1;

#[derive(Default)]
pub struct Codel {
    /// When the delay will have been over the target for a whole interval.
    too_long_from: Option<f64>,
    is_dropping: bool,
    next_drop: f64,
    count: u32,
    count_at_entry: u32,
}

impl Codel {
    pub fn chooses(&mut self, waited: f64, has_backlog: bool, now: f64) -> bool {
        if waited < TARGET || !has_backlog {
            (self.too_long_from, self.is_dropping) = (None, false);
            return false;
        }
        if now < *self.too_long_from.get_or_insert(now + INTERVAL) || self.is_dropping && now < self.next_drop {
            return false;
        }
        if self.is_dropping {
            self.count += 1;
        } else {
            // Soon after the last episode, its drop rate is the best guess.
            let is_recent = now - self.next_drop < 16.0 * INTERVAL;
            self.count = if is_recent { (self.count - self.count_at_entry).max(1) } else { 1 };
            (self.count_at_entry, self.next_drop, self.is_dropping) = (self.count, now, true);
        }
        self.next_drop += INTERVAL / f64::from(self.count).sqrt();
        true
    }
}
