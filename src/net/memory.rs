//! The daemon's one budget for memory that clients can make it hold.
//!
//! A connection has small buffers of a fixed size. All beyond them is in one of three shares:
//!
//! | Share | For | When it is used up |
//! |---|---|---|
//! | A quarter | Buffered bodies, and open HTTP/2 and HTTP/3 requests | The connection that holds most is closed |
//! | Up to half | Large socket buffers, which save CPU | A connection goes on with small ones |
//! | All but the quarter | QUIC windows | A connection whose window would limit its rate is closed |

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};

use super::connection::Connection;
use crate::sync::lock;

/// What hyper, rustls and our own queues keep for a connection that reads and writes in large pieces.
const LARGE_BUFFER_BYTES: usize = 1 << 20;
/// A connection is not charged for this much, so a test's reports and pings never count.
const FREE_BYTES: usize = 16 << 10;

static BUDGET: AtomicUsize = AtomicUsize::new(usize::MAX);
static RESERVED: AtomicUsize = AtomicUsize::new(0);
static CHARGES: LazyLock<Mutex<Charges>> = LazyLock::new(Mutex::default);

pub fn set_memory_budget(bytes: u64) {
    BUDGET.store(bytes.try_into().unwrap_or(usize::MAX), Relaxed);
}

fn quarters(count: usize) -> usize {
    BUDGET.load(Relaxed) / 4 * count
}

/// Memory that a connection may use until this is dropped.
#[derive(Default)]
pub(super) struct Reservation(usize);

impl Reservation {
    pub fn for_large_buffers() -> Option<Self> {
        let with_these = |reserved| Some(reserved + LARGE_BUFFER_BYTES).filter(|sum| *sum <= quarters(2));
        RESERVED.fetch_update(Relaxed, Relaxed, with_these).ok().map(|_| Self(LARGE_BUFFER_BYTES))
    }

    /// Returns as much of `wanted` as there is room for.
    pub fn grow_to(&mut self, wanted: usize) -> usize {
        if wanted > self.0 {
            let more = |reserved: usize| (wanted - self.0).min(quarters(3).saturating_sub(reserved));
            let (Ok(before) | Err(before)) = RESERVED.fetch_update(Relaxed, Relaxed, |sum| Some(sum + more(sum)));
            self.0 += more(before);
        }
        wanted.min(self.0)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        RESERVED.fetch_sub(self.0, Relaxed);
    }
}

/// Memory that a request holds, until this is dropped. A newcomer is never refused for the sake of
/// those who came first, or a few slow clients could keep everyone out.
pub struct Charge {
    connection: Arc<Connection>,
    bytes: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the connection was closed, because limits.buffer_memory is used up and it held the most")]
pub struct Evicted;

#[derive(Default)]
struct Charges {
    total: usize,
    by_connection: HashMap<u64, Holder>,
}

struct Holder {
    connection: Arc<Connection>,
    bytes: usize,
    is_evicted: bool,
}

impl Holder {
    fn counted(&self) -> usize {
        if self.is_evicted { 0 } else { self.bytes.saturating_sub(FREE_BYTES) }
    }
}

impl Charge {
    pub fn new(connection: &Arc<Connection>) -> Self {
        Self { connection: connection.clone(), bytes: 0 }
    }

    pub fn set(&mut self, bytes: usize) -> Result<(), Evicted> {
        if bytes == self.bytes {
            return Ok(());
        }
        let Charges { total, by_connection } = &mut *lock(&CHARGES);
        let new = || Holder { connection: self.connection.clone(), bytes: 0, is_evicted: false };
        let holder = by_connection.entry(self.connection.id).or_insert_with(new);
        *total -= holder.counted();
        holder.bytes = holder.bytes + bytes - std::mem::replace(&mut self.bytes, bytes);
        *total += holder.counted();
        if holder.bytes == 0 {
            by_connection.remove(&self.connection.id);
            return Ok(());
        }
        while *total > quarters(1)
            && let Some(largest) = by_connection.values_mut().max_by_key(|holder| holder.counted())
        {
            *total -= largest.counted();
            largest.is_evicted = true;
            largest.connection.abort();
            tracing::debug!(error = %Evicted, "connection ended");
        }
        if by_connection[&self.connection.id].is_evicted { Err(Evicted) } else { Ok(()) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let _ = self.set(0);
    }
}
