//! What callers hold: a place in the queue, a place to test, and the meter of one transfer.

use std::sync::Arc;

use tokio::time::Instant;

use super::admitted::{Kind, Test};
use super::{Limits, Refusal, Requester};
use crate::api::Direction;
use crate::net::{Cut, Meter};
use crate::sync::lock;

/// Others' traffic below this, or below a fiftieth of the test's own, cannot have moved its figure
/// by more than the method's own error.
const NEGLIGIBLE_BYTES: u64 = 1_000_000;
const NEGLIGIBLE_SHARE: u64 = 50;

/// A place in the queue, given up on drop or when nobody polls it.
pub struct Ticket {
    limits: Arc<Limits>,
    who: Requester,
    number: u64,
}

pub enum Turn {
    /// Position 1 is next.
    Queued {
        position: usize,
    },
    Admitted(Lease),
    Refused(Refusal),
}

impl Ticket {
    pub(super) fn new(limits: Arc<Limits>, who: Requester, number: u64) -> Self {
        Self { limits, who, number }
    }

    /// Any answer but `Queued` is the ticket's last.
    pub fn poll(&self) -> Turn {
        let (limits, now) = (&self.limits, Instant::now());
        let mut floor = lock(&limits.floor);
        let position = limits.budgets.check(&self.who).and_then(|()| floor.position(self.number, now));
        if let Ok(Some(position)) = position {
            return Turn::Queued { position };
        }
        floor.leave(self.number);
        if let Err(reason) = position {
            return Turn::Refused(limits.refuse(Kind::Native, reason));
        }
        let test = limits.begin(Kind::Native, &self.who, now);
        floor.seat(&test);
        Turn::Admitted(Lease::new(limits.clone(), test))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        lock(&self.limits.floor).leave(self.number);
    }
}

/// An admitted test.
pub struct Lease {
    limits: Arc<Limits>,
    test: Arc<Test>,
}

impl Lease {
    pub(super) fn new(limits: Arc<Limits>, test: Arc<Test>) -> Self {
        Self { limits, test }
    }

    pub fn meter(&self, direction: Direction) -> Tally {
        Tally::new(self.limits.clone(), self.test.clone(), direction)
    }

    /// Keeps the place through a phase that moves no bytes.
    pub fn keep_alive(&self) {
        self.test.touch(Instant::now());
    }

    /// Whether others have moved enough bytes since admission to have affected this test.
    pub fn shared(&self) -> bool {
        self.others_moved().iter().sum::<u64>() > NEGLIGIBLE_BYTES.max(self.test.moved.total() / NEGLIGIBLE_SHARE)
    }

    /// The payload bytes that all other clients have moved since admission: download and upload.
    pub fn others_moved(&self) -> [u64; 2] {
        self.test.others_moved(self.limits.counters.moved())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A foreign test outlives the lease of each of its requests.
        if self.test.kind == Kind::Native {
            lock(&self.limits.floor).unseat(&self.test);
        }
    }
}

/// Counts one transfer towards its test, its client and the server.
pub struct Tally {
    limits: Arc<Limits>,
    test: Arc<Test>,
    direction: Direction,
}

impl Tally {
    pub(super) fn new(limits: Arc<Limits>, test: Arc<Test>, direction: Direction) -> Self {
        test.transfer_began();
        Self { limits, test, direction }
    }
}

impl Meter for Tally {
    fn record(&mut self, bytes: u64) -> Result<(), Cut> {
        let (limits, test) = (&self.limits, &self.test);
        if let Some(account) = &test.account {
            let spent = limits.budgets.spent(account).is_some();
            if spent && !test.overdraw(self.direction, bytes, Instant::now()) {
                limits.counters.transfer_cut();
                return Err(Cut);
            }
            limits.budgets.charge(account, bytes);
        }
        test.add(self.direction, bytes);
        limits.counters.add(&test.traffic, self.direction, bytes);
        Ok(())
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.test.transfer_ended();
        if self.test.kind == Kind::Plain {
            lock(&self.limits.floor).release_plain(&self.test);
        }
    }
}
