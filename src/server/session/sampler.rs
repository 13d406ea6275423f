//! Reads the kernel's counters of a test's connections.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crate::api::Direction;
use crate::measure::Tick;
use crate::net::{Connection, HttpVersion, TcpInfo};
use crate::net::{Cut, Meter};
use crate::processor::processor_time;

/// A test has six at a time. Any beyond this many go unwatched.
const MOST_CONNECTIONS: usize = 16;
/// The headers of a report's packet and of an acknowledgement, which take the place of as much payload.
const REPORT_OVERHEAD: u64 = 100;
/// BBR's gains are scaled by this.
const GAIN_OF_ONE: u32 = 256;

/// What all transfers of one step have moved.
#[derive(Default)]
struct Total {
    bytes: AtomicU64,
    is_over: AtomicBool,
}

/// Counts one transfer, and cuts it when its step is over.
pub struct Count {
    total: Arc<Total>,
    _running: Arc<()>,
}

impl Meter for Count {
    fn record(&mut self, bytes: u64) -> Result<(), Cut> {
        self.total.bytes.fetch_add(bytes, Relaxed);
        if self.total.is_over.load(Relaxed) { Err(Cut) } else { Ok(()) }
    }
}

struct Watched {
    connection: Arc<Connection>,
    last: TcpInfo,
    /// Set if its latest request was load and not a report.
    load: Option<Loaded>,
}

struct Loaded {
    /// Lives as long as the transfer.
    running: Weak<()>,
    first: TcpInfo,
    largest_segment: u32,
}

pub struct Sampler {
    watched: Vec<Watched>,
    total: Arc<Total>,
    last_t: f64,
    last_cpu: Duration,
}

impl Sampler {
    pub fn new() -> Self {
        Self { watched: Vec::new(), total: Arc::default(), last_t: 0.0, last_cpu: processor_time() }
    }

    /// Reports cross the line too. On a slow one they are a few per cent of what it carries.
    pub fn watch_reports(&mut self, connection: &Arc<Connection>) {
        if let Some(watched) = self.watch(connection).filter(|_| connection.http == HttpVersion::H1) {
            watched.load = None;
        }
    }

    pub fn watch_load(&mut self, connection: &Arc<Connection>) -> Count {
        let running = Arc::new(());
        if let Some(watched) = self.watch(connection) {
            let (first, weak) = (watched.last, Arc::downgrade(&running));
            watched.load.get_or_insert(Loaded { running: Weak::new(), first, largest_segment: 0 }).running = weak;
        }
        Count { total: self.total.clone(), _running: running }
    }

    fn watch(&mut self, connection: &Arc<Connection>) -> Option<&mut Watched> {
        let is_known = self.watched.iter().any(|watched| watched.connection.id == connection.id);
        if !is_known && self.watched.len() < MOST_CONNECTIONS {
            self.watched.push(Watched { connection: connection.clone(), last: connection.tcp_info()?, load: None });
        }
        self.watched.iter_mut().find(|watched| watched.connection.id == connection.id)
    }

    pub fn min_rtt_ms(&self) -> Option<f64> {
        let micros = self.watched.iter().map(|watched| watched.last.min_rtt).min();
        micros.filter(|micros| *micros != u32::MAX).map(|micros| f64::from(micros) / 1e3)
    }

    /// Holds the load to so many bytes a second in all, or frees it.
    pub fn pace(&self, bytes_per_second: Option<u64>) {
        let loads = self.loads().max(1) as u64;
        for watched in &self.watched {
            let share = bytes_per_second.filter(|_| watched.load.is_some()).map(|all| (all / loads).max(1500));
            watched.connection.limit_rate(share);
        }
    }

    fn loads(&self) -> usize {
        self.watched.iter().filter(|watched| watched.load.is_some()).count()
    }

    /// Cuts the step's transfers. A reset also drops what the kernels at both ends have yet to send.
    pub fn end_transfers(&mut self, may_reset: bool) {
        std::mem::take(&mut self.total).is_over.store(true, Relaxed);
        self.watched.retain_mut(|watched| {
            let is_running = watched.load.take().is_some_and(|load| load.running.strong_count() > 0);
            let reset = may_reset && is_running && watched.connection.http == HttpVersion::H1;
            if reset {
                watched.connection.abort();
            }
            !reset
        });
    }

    pub fn tick(&mut self, t: f64, direction: Option<Direction>) -> Tick {
        let (seconds, cpu) = ((t - self.last_t).max(1e-3), processor_time());
        let mut tick = Tick { t, bytes: self.total.bytes.swap(0, Relaxed), ..Tick::default() };
        let mut rtts = Vec::new();
        self.watched.retain_mut(|watched| {
            let Some(now) = watched.connection.tcp_info() else { return false };
            let before = std::mem::replace(&mut watched.last, now);
            match (direction, &mut watched.load) {
                (None, _) => {}
                (Some(Direction::Download), None) => {
                    let packets = now.data_segs_out.wrapping_sub(before.data_segs_out);
                    tick.carried +=
                        now.bytes_acked.saturating_sub(before.bytes_acked) + u64::from(packets) * REPORT_OVERHEAD;
                }
                (Some(Direction::Upload), None) => {
                    let packets = now.data_segs_in.wrapping_sub(before.data_segs_in);
                    tick.carried += received_in_order(&before, &now) + u64::from(packets) * REPORT_OVERHEAD;
                }
                (Some(Direction::Download), Some(load)) => {
                    add_sent(&mut tick, load, &before, &now);
                    tick.draining |= watched.connection.bbr_info().is_some_and(|bbr| bbr.cwnd_gain <= GAIN_OF_ONE);
                    rtts.push(now.rtt);
                }
                (Some(Direction::Upload), Some(load)) => {
                    add_received(&mut tick, load, &before, &now);
                    rtts.extend(Some(now.rcv_rtt).filter(|rtt| *rtt > 0 && now.timestamps));
                }
            }
            true
        });

        let loads = self.loads().max(1);
        let workers = tokio::runtime::Handle::current().metrics().num_workers();
        let share = |used: f64, count: usize| ((used / seconds / count as f64).min(1.0) * 100.0).round() / 100.0;
        tick.window_limited = share(tick.window_limited, loads);
        tick.buffer_limited = share(tick.buffer_limited, loads);
        tick.cpu = share(cpu.saturating_sub(self.last_cpu).as_secs_f64(), workers.min(loads));
        // A queue delays all connections alike. What delays only some of them is something else.
        tick.rtt_ms = f64::from(rtts.into_iter().min().unwrap_or(0)) / 1e3;
        (self.last_t, self.last_cpu) = (t, cpu);
        tick
    }
}

/// Counts a packet when the client confirms it, even if an earlier one is still missing.
fn add_sent(tick: &mut Tick, load: &Loaded, before: &TcpInfo, now: &TcpInfo) {
    let sent_bytes = now.bytes_sent.saturating_sub(load.first.bytes_sent);
    let sent_packets = now.data_segs_out.wrapping_sub(load.first.data_segs_out).max(1);
    let delivered = now.delivered.wrapping_sub(before.delivered);
    tick.carried += (f64::from(delivered) * sent_bytes as f64 / f64::from(sent_packets)) as u64;
    tick.packets += now.data_segs_out.wrapping_sub(before.data_segs_out);
    tick.lost += now.total_retrans.wrapping_sub(before.total_retrans);
    tick.spurious += now.dsack_dups.wrapping_sub(before.dsack_dups);
    tick.window_limited += now.rwnd_limited.saturating_sub(before.rwnd_limited) as f64 / 1e6;
    tick.buffer_limited += now.sndbuf_limited.saturating_sub(before.sndbuf_limited) as f64 / 1e6;
}

/// Counts a packet behind a gap when it arrives, and not again when the gap is filled.
fn add_received(tick: &mut Tick, load: &mut Loaded, before: &TcpInfo, now: &TcpInfo) {
    load.largest_segment = load.largest_segment.max(now.rcv_mss);
    let packets = now.data_segs_in.wrapping_sub(before.data_segs_in);
    let early = now.rcv_ooopack.wrapping_sub(before.rcv_ooopack).min(packets);
    let bytes = |packets: u32| u64::from(packets) * u64::from(load.largest_segment);
    let in_order = received_in_order(before, now);
    let has_had_gaps = now.rcv_ooopack != load.first.rcv_ooopack;
    tick.carried += if has_had_gaps { bytes(early) + in_order.min(bytes(packets - early)) } else { in_order };
    tick.packets += packets;
    tick.lost += u32::from(early > 0);
}

fn received_in_order(before: &TcpInfo, now: &TcpInfo) -> u64 {
    now.bytes_received.saturating_sub(before.bytes_received)
}
