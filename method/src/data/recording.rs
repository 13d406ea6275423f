//! The raw samples of one test. Times are seconds since it left the queue.

use serde::{Deserialize, Serialize};

use super::{Choices, Direction, Fault, PacketLog, PathEvidence, Point, RouteSamples, ServerSamples, TrafficSamples};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recording {
    pub choices: Choices,
    pub path: PathEvidence,
    pub client_http: Option<String>,
    pub route: Route,
    /// When each ping left, and its milliseconds, in order of time.
    pub pings: Vec<Point>,
    /// Pings sent between these times met a line at rest.
    pub idle: [f64; 2],
    pub download: Option<Load>,
    pub upload: Option<Load>,
    /// The download and the upload while they ran side by side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub both: Option<[Load; 2]>,
    pub hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<TrafficSamples>,
    /// From when to when the server stood still.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub server_pauses: Vec<[f64; 2]>,
    pub packets: PacketLog,
    /// `None` if the client probed nothing, as a browser cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hops: Option<RouteSamples>,
    pub server: ServerSamples,
    pub end: f64,
}

/// What the server saw of the test's connections.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Route {
    pub via_proxy: bool,
    /// The server is another project's, so it was the client that saw all this, and took the ticks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_strangers: bool,
    /// HTTP/2 or HTTP/3: load and pings share a connection.
    pub multiplexed: bool,
    pub congestion_control: Option<String>,
    /// What a proxy on the server's own host sends with.
    pub proxy_congestion_control: Option<String>,
    /// The payload of a full packet from the client.
    pub segment_bytes: Option<u32>,
    /// Its Ethernet, IP and TCP headers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_bytes: Option<u32>,
    /// The kernel is older than 5.4, and does not count packets that arrive out of order.
    pub hides_gaps: bool,
    /// The kernel's least round trip. QUIC has none.
    pub min_rtt_ms: Option<f64>,
}

/// The end of a load whose kernel gives its samples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Observer {
    /// It counts acknowledgements and retransmissions, and can pace the load.
    Sender,
    /// It counts arrivals and the gaps between them.
    #[default]
    Receiver,
}

/// What a sender's rate follows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reaction {
    /// It slows down for each lost packet, as cubic does.
    #[default]
    Loss,
    /// It follows a model of the line and ignores drops, as BBR does.
    Model,
}

/// How well a load is to know its rate before it ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Length {
    Quick,
    /// A full load that ended early, as it showed what was expected.
    Confirming,
    #[default]
    Full,
    Long,
}

/// One direction, under full load and then perhaps in a loss probe.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Load {
    pub observer: Observer,
    pub reaction: Reaction,
    pub length: Length,
    /// When the first transfer reached the server.
    pub start: f64,
    pub ticks: Vec<Tick>,
    /// The receiver's own count, if the sender observes the load: a time, and the bytes by then.
    pub received: Vec<Point>,
    /// A time, and how busy the client was.
    pub busy: Vec<Point>,
    /// A time, and the milliseconds for which the client had stood still.
    pub pauses: Vec<Point>,
    /// The full load, while it went on for the large probes that place a policer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub locating: Vec<Tick>,
    /// The loss probe, at half the rate or less.
    pub probe: Vec<Tick>,
    /// After that, a sender that backs off for each loss fills the queue.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub queue: Vec<Tick>,
    /// Last, if the test is for a shaper.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<PacedStep>,
    pub fault: Option<Fault>,
}

/// A stretch in which the sender was held to one rate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PacedStep {
    pub mbps: f64,
    /// From when the pace had settled.
    pub from: f64,
    pub to: f64,
    /// Payload that arrived between those times, and in all.
    pub counted: u64,
    pub bytes: u64,
}

/// What the server saw since the tick before, over all of the test's connections.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tick {
    pub t: f64,
    /// Payload that the server wrote or read. Buffers and lost packets make it lumpy.
    pub bytes: u64,
    /// Payload that crossed the line, in or out of order, as the kernel counts it.
    pub carried: u64,
    pub packets: u32,
    /// At the sender: packets sent again. At the receiver: gaps in the data that lasted a round trip, which reordering does not.
    pub lost: u32,
    /// At the sender: packets sent again that had not been lost after all.
    pub spurious: u32,
    /// At the receiver: packets that arrived behind a gap.
    pub out_of_order: u32,
    /// The round trip of the load's own packets, or 0 if unknown.
    pub rtt_ms: f64,
    /// The share of the time in which the receive window held the sender back.
    pub window_limited: f64,
    /// The share of the time in which the send buffer did.
    pub buffer_limited: f64,
    /// A connection is in BBR's ProbeRTT, which all but stops it every 10 s.
    pub probes_rtt: bool,
    /// The share that speedd used of the processors that the test can occupy.
    pub cpu: f64,
    /// How long speedd was kept from running.
    pub paused_ms: u32,
    /// The share of the server's own link that all clients used in this direction, or 0 if its rate is unknown.
    pub link: f64,
    /// Payload that other clients moved, in either direction.
    pub others: u64,
    /// The part of that which other tests from this client's address moved in this direction.
    pub neighbours: u64,
}

impl Recording {
    pub fn load(&self, direction: Direction) -> Option<&Load> {
        [&self.download, &self.upload][direction as usize].as_ref()
    }

    pub(crate) fn load_mut(&mut self, direction: Direction) -> &mut Load {
        if direction == Direction::Download { &mut self.download } else { &mut self.upload }.get_or_insert_default()
    }

    pub fn is_proxied(&self) -> bool {
        self.path.proxy || self.route.via_proxy
    }

    /// Whether load and pings share a connection.
    pub(crate) fn is_multiplexed(&self) -> bool {
        let says_so = self.client_http.as_ref().is_some_and(|http| http != "1.1");
        if self.is_proxied() { says_so } else { self.route.multiplexed }
    }

    /// Whether the server's kernel sees the line itself.
    pub(crate) fn is_direct(&self) -> bool {
        !self.is_proxied() && self.route.min_rtt_ms.is_some()
    }

    /// The milliseconds of the pings sent between two times.
    pub(crate) fn pings_between(&self, from: f64, to: f64) -> Vec<f64> {
        self.pings.iter().filter(|[t, _]| (from..=to).contains(t)).map(|[_, ms]| *ms).collect()
    }

    pub(crate) fn idle_pings(&self) -> Vec<f64> {
        let rests = |[t, ms]: &&Point| {
            (self.idle[0]..=self.idle[1]).contains(t) && self.server_paused_s(*t, t + ms / 1e3) == 0.0
        };
        self.pings.iter().filter(rests).map(|[_, ms]| *ms).collect()
    }

    /// Packets sent in this time met a line at rest. Only behind a proxy does the inspection load it.
    pub(crate) fn packets_idle(&self) -> std::ops::RangeInclusive<f64> {
        (if self.is_proxied() { self.idle[0] } else { 0.0 })..=self.idle[1]
    }

    /// The round trip of the empty line.
    pub(crate) fn base_rtt_ms(&self) -> f64 {
        let min_ping = || self.idle_pings().into_iter().reduce(f64::min);
        self.route.min_rtt_ms.filter(|_| self.is_direct()).or_else(min_ping).unwrap_or(0.0)
    }
}

impl Load {
    pub fn end(&self) -> f64 {
        self.ticks.last().map_or(self.start, |tick| tick.t)
    }

    /// When the sender first slowed down.
    pub(crate) fn full_load_end(&self) -> f64 {
        self.locating.last().map_or(self.end(), |tick| tick.t)
    }

    /// A client that counted more than the server sent is at fault too.
    pub(crate) fn fault(&self) -> Option<Fault> {
        let is_overcounted = self.received.last().is_some_and(|[_, count]| *count > self.bytes() as f64);
        self.fault.or(is_overcounted.then_some(Fault::Overcounted))
    }

    /// Payload that the server wrote or read.
    pub fn bytes(&self) -> u64 {
        self.ticks.iter().chain(&self.locating).chain(&self.probe).chain(&self.queue).map(|tick| tick.bytes).sum()
    }
}
