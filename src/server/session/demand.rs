//! What else asked for the server during a test: other clients' traffic, and its share of processor and link.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use speedd_method::Tick;

use crate::api::Direction;
use crate::processor::processor_time;

/// The payload that all tests of one address have moved, down and up.
pub type AddressTraffic = [AtomicU64; 2];

pub struct Demand {
    link_mbps: Option<f64>,
    of_address: Arc<AddressTraffic>,
    last: Totals,
}

struct Totals {
    t: f64,
    cpu: Duration,
    others: [u64; 2],
    address: [u64; 2],
}

impl Demand {
    pub fn new(link_mbps: Option<f64>, of_address: Arc<AddressTraffic>) -> Self {
        let address = of_address.each_ref().map(|bytes| bytes.load(Relaxed));
        Self { link_mbps, of_address, last: Totals { t: 0.0, cpu: processor_time(), others: [0; 2], address } }
    }

    /// `others` is what other clients have moved so far, down and up.
    pub fn add_to(&mut self, tick: &mut Tick, direction: Option<Direction>, streams: usize, others: [u64; 2]) {
        let way = usize::from(direction == Some(Direction::Upload));
        self.of_address[way].fetch_add(tick.bytes, Relaxed);
        let address = self.of_address.each_ref().map(|bytes| bytes.load(Relaxed));
        let cpu = processor_time();
        let last = std::mem::replace(&mut self.last, Totals { t: tick.t, cpu, others, address });
        let seconds = (tick.t - last.t).max(1e-3);
        let others = [0, 1].map(|way| others[way].saturating_sub(last.others[way]));
        tick.others = others.iter().sum();
        tick.neighbours = (address[way] - last.address[way]).saturating_sub(tick.bytes);

        // Either all processors are busy, or those that this test's own streams can occupy are busy with them.
        let workers = tokio::runtime::Handle::current().metrics().num_workers();
        let used = cpu.saturating_sub(last.cpu).as_secs_f64() / seconds;
        let own_part = tick.bytes as f64 / (tick.bytes + tick.others).max(1) as f64;
        tick.cpu = hundredths((used / workers as f64).max(used * own_part / streams.clamp(1, workers) as f64).min(1.0));
        let mbps = (tick.bytes + others[way]) as f64 * 8e-6 / seconds;
        tick.link = self.link_mbps.map_or(0.0, |link_mbps| hundredths(mbps / link_mbps));
    }
}

fn hundredths(share: f64) -> f64 {
    (share * 100.0).round() / 100.0
}
