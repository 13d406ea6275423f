use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Frame, SizeHint};

use super::meter::{Cut, Meter};
use super::pool::{pool, pool_bytes};

/// A meter counts a slice before it is sent, so slices start small and grow with the transfer.
const LEAST_SLICE: u64 = 64 << 10;
const MOST_SLICE: u64 = 1 << 20;

/// Where in the pool `length` bytes begin, so that transfers in a row do not repeat each other.
fn next_offset(length: u64) -> usize {
    static CURSOR: AtomicUsize = AtomicUsize::new(0);
    let step = (length % pool_bytes() as u64) as usize;
    CURSOR.fetch_add(step.next_multiple_of(4096), Relaxed) % pool_bytes()
}

/// Random bytes, up to 1 MiB of them, at no cost in memory.
pub fn payload(length: usize) -> Bytes {
    let start = next_offset(length as u64).min(pool_bytes() - length);
    pool().slice(start..start + length)
}

/// The pool is made on first use, which takes a moment that would show in a test's pings.
pub async fn prepare_payload() {
    // If this fails, the first transfer makes it.
    let _ = tokio::task::spawn_blocking(pool).await;
}

/// A body of exactly so many random bytes.
pub struct Download<M> {
    left: u64,
    sent: u64,
    offset: usize,
    pool: Bytes,
    meter: Box<M>,
}

impl<M: Meter> Download<M> {
    pub fn new(bytes: u64, meter: M) -> Self {
        let pool = if bytes == 0 { Bytes::new() } else { pool() };
        Self { left: bytes, sent: 0, offset: next_offset(bytes), pool, meter: Box::new(meter) }
    }
}

impl<M: Meter> http_body::Body for Download<M> {
    type Data = Bytes;
    type Error = Cut;

    fn poll_frame(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Cut>>> {
        if self.left == 0 {
            return Poll::Ready(None);
        }
        let wanted = (self.sent / 2).clamp(LEAST_SLICE, MOST_SLICE).next_power_of_two().min(self.left);
        let length = (wanted as usize).min(pool_bytes() - self.offset);
        self.meter.record(length as u64)?;
        let slice = self.pool.slice(self.offset..self.offset + length);
        self.offset = (self.offset + length) % pool_bytes();
        self.left -= length as u64;
        self.sent += length as u64;
        Poll::Ready(Some(Ok(Frame::data(slice))))
    }

    fn is_end_stream(&self) -> bool {
        self.left == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.left)
    }
}
