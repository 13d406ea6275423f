//! Every number that the method decides with, each with its unit and its reason. Shares run from 0 to 1.

use std::time::Duration;

/// The times by which one kind of test goes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// Enough to see the line's jitter. A far line makes do with half as many after `USUAL_IDLE_S`.
    pub idle_pings: usize,
    pub report_pause_ms: u32,
    /// The ramp lasts until the line is first full and has settled, but within these bounds.
    pub shortest_ramp_s: f64,
    pub longest_ramp: Span,
    pub settling_round_trips: f64,
    /// Rates are compared over this long.
    pub span_s: f64,
    /// A window is cut into so many batches, whose standard deviation, as a share of the mean, is its spread.
    pub batches: usize,
    /// The least time for which a queue must have stood to tell the line's rate.
    pub least_full_s: f64,
    /// The window that a flat rate needs, and that any other needs.
    pub flat_window_s: f64,
    pub window_s: f64,
    /// Fewer round trips than these show too little of TCP's behaviour.
    pub window_round_trips: f64,
    pub shortest_load_s: f64,
    /// A load ends then, whatever is known, but after `LONGEST_LOAD_S` at the latest.
    pub deadline: Span,
    /// It also ends when it has filled the line, and moved so many seconds' worth of its rate.
    pub most_data_s: f64,
    /// It is too short to see a line vary, to probe for loss, or to let cubic fill a deep queue.
    pub is_brief: bool,
}

/// A time that grows with the path, since TCP's ramp and recovery count in round trips.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub seconds: f64,
    pub round_trips: f64,
}

pub const FULL: Timing = Timing {
    idle_pings: 16,
    report_pause_ms: 100,
    shortest_ramp_s: 1.0,
    longest_ramp: Span { seconds: 2.9, round_trips: 0.0 },
    settling_round_trips: REPAIR_ROUND_TRIPS,
    span_s: 0.5,
    // For six batches, the 95 % interval of the mean is about as wide as their spread.
    batches: 6,
    least_full_s: 0.6,
    flat_window_s: 3.0,
    // It holds several swings of a radio link.
    window_s: 5.2,
    window_round_trips: 10.0,
    shortest_load_s: 0.0,
    deadline: Span { seconds: 7.8, round_trips: 24.0 },
    most_data_s: f64::INFINITY,
    is_brief: false,
};

pub const LONG: Timing = Timing { shortest_load_s: LONG_LOAD_S, ..FULL };

/// A standing queue shows a steady line's rate within a few hundred packets, even while slow start's losses are repaired.
pub const QUICK: Timing = Timing {
    idle_pings: 8,
    report_pause_ms: 50,
    shortest_ramp_s: 0.15,
    longest_ramp: Span { seconds: 0.3, round_trips: 12.0 },
    settling_round_trips: 1.0,
    span_s: 0.15,
    batches: 3,
    least_full_s: 0.29,
    flat_window_s: 0.44,
    window_s: 0.99,
    window_round_trips: 4.0,
    shortest_load_s: 0.0,
    deadline: Span { seconds: 1.1, round_trips: 12.0 },
    most_data_s: 1.15,
    is_brief: true,
};

// Steering a test.

/// How often both ends take a sample.
pub const TICK: Duration = Duration::from_millis(50);
/// The inspection, the idle phase and two loads with their waits and probes, each at its longest. A client then gives up.
pub const LONGEST_TEST: Duration = Duration::from_secs(100);
/// The same for a test with longer loads, or with a third.
pub const LONGEST_LONG_TEST: Duration = Duration::from_secs(130);
/// The client's own inspection gives up after 20 s.
pub const LONGEST_INSPECTION_S: f64 = 25.0;
pub const IDLE_PAUSE_MS: u32 = 25;
pub const USUAL_IDLE_S: f64 = 1.5;
pub const LONGEST_IDLE_S: f64 = 8.0;
/// Below this the reports would be a load of their own, so they come half as often.
pub const SLOW_LINE_MBPS: f64 = 10.0;
/// A direction in which nothing arrives for this long has failed.
pub const LONGEST_SILENCE_S: f64 = 8.0;
/// The longest that an ordinary test loads one direction.
pub const LONGEST_LOAD_S: f64 = 15.0;
/// How long a long test loads each direction.
pub const LONG_LOAD_S: f64 = 30.0;
/// A shorter window gives a figure that jumps about on the page.
pub const SHORTEST_LIVE_WINDOW_S: f64 = 0.3;
/// Ten ticks are missing.
pub const SHORTEST_CHART_GAP_S: f64 = 0.5;

// What a client may report.

/// For each series: twice what the longest test needs.
pub const MOST_POINTS: usize = 2000;
pub const LONGEST_PING_MS: f64 = 60_000.0;
/// The client's clock starts later than the server's, so only rounding puts a sample ahead.
pub const CLOCK_SLACK_S: f64 = 0.5;
/// A client's rate may exceed the server's by this share, as a proxy's buffers fill and drain.
pub const COUNT_TOLERANCE: f64 = 0.05;

// Sizes of transfers.

/// More than a load moves on one connection.
pub const DOWNLOAD_BYTES: u64 = 4_000_000_000;
/// A browser must describe the whole body beforehand.
pub const UPLOAD_BYTES: u64 = 256 << 20;
/// To fall back on when a proxy refuses uploads: under nginx's default cap, and under any.
pub const SMALLER_UPLOADS: [u64; 2] = [1_000_000, 60_000];
/// Through a proxy that holds whole bodies, a transfer lasts this long, or else so many round trips.
pub const BUFFERED_DOWNLOAD_S: f64 = 4.0;
pub const BUFFERED_UPLOAD_S: f64 = 0.5;
pub const BUFFERED_ROUND_TRIPS: f64 = 4.0;
pub const SMALLEST_BUFFERED_DOWNLOAD: u64 = 1 << 20;
pub const SMALLEST_BUFFERED_UPLOAD: u64 = 16 << 10;
/// What a proxy can hold on its disk without harm.
pub const LARGEST_BUFFERED_DOWNLOAD: u64 = 64 << 20;

// Signals.

pub const PACKET_BYTES: f64 = 1448.0;
/// Less than any packet of load. Replies to reports are counted even while no load gets through.
pub const NEXT_TO_NOTHING_BYTES: f64 = 700.0;
/// The idle pings up to this quantile show the line's jitter. The rest may have been sent twice.
pub const JITTER_QUANTILE: f64 = 0.8;
/// Under load a packet also waits for the slower ones ahead of it, which adds half as much again.
pub const JITTER_UNDER_LOAD: f64 = 1.5;
/// Less delay than this, plus this share of the round trip, may be that of timers and the scheduler.
pub const LEAST_QUEUE_MS: f64 = 2.5;
pub const LEAST_QUEUE_SHARE: f64 = 0.01;
/// A ping passes through programs at both ends, which load keeps waiting for longer.
pub const LEAST_PING_QUEUE_MS: f64 = 7.5;
/// ProbeRTT holds a connection back for this long and two round trips after the kernel last showed it.
pub const PROBE_RTT_TAIL_S: f64 = 0.15;

// Segments.

/// The overshoot of slow start, or a lost packet, takes so many round trips to repair.
pub const REPAIR_ROUND_TRIPS: f64 = 4.0;
/// Only a line of a fixed rate is this even; a processor or a radio is not.
pub const FLAT_SPREAD: f64 = 0.005;
/// The spread that jitter and batching give a line of a fixed rate.
pub const STEADY_SPREAD: f64 = 0.02;
/// Counts that wait for lost packets are even only over so many spans.
pub const IN_ORDER_SPANS: f64 = 3.0;
/// A start that was this much faster than the steady rate after it is a burst allowance.
pub const BURST_RATIO: f64 = 1.15;
/// A lower rate that has been steady for this long may be the one that lasts.
pub const SETTLING_S: f64 = 1.5;
/// With this spread between its spans, a full line counts as varying.
pub const VARYING_SPREAD: f64 = 0.07;
/// Silence for this long, plus the time for a repair, is more than a retransmission timeout explains.
pub const STALL_S: f64 = 0.9;

// The estimate.

/// What no spread shows: headers, pings, and the clocks.
pub const LEAST_UNCERTAINTY: f64 = 0.01;
/// A figure is the line's if its uncertainty is at most this, which keeps the error under 5 %.
pub const MOST_UNCERTAINTY: f64 = 0.04;
/// What cubic leaves unused, at any rate, while it recovers from its drops with no queue to keep the line busy.
pub const IDLE_PACKETS_PER_S: f64 = 6.0;
/// What a line may have had room for while no queue showed it. That error has one sign, and reaches 1.5 times this.
pub const MOST_UNSEEN: f64 = 0.03;
/// While a varying line is empty, it may have room for this many standard deviations more than it delivers, up to a cap.
pub const HIDDEN_PER_VARIATION: f64 = 4.0;
pub const MOST_HIDDEN: f64 = 0.45;
/// The smoothed round trip follows within eight ACKs, of two packets each, on each of four connections.
pub const SMOOTHING_PACKETS: f64 = 64.0;
pub const MOST_SMOOTHING_TICKS: f64 = 4.0;
/// If a queue stood for less than this share of the window, the line must have been faster then than otherwise.
pub const MOSTLY_FULL: f64 = 0.5;
/// The most that may be added for the moments when the sender left the line partly empty. Cubic's sawtooth leaves 15 %.
pub const MOST_ADDED: f64 = 0.15;
/// A policer's rate is put at most this far above the mean of cubic's sawtooth, so that it cannot be 5 % too high.
pub const MOST_SPILLED: f64 = 0.045;
/// The spans above this quantile are the sawtooth's peaks.
pub const PEAK_QUANTILE: f64 = 0.8;
/// On a LAN, a flat rate with this share of the round trip as delay has a queue.
pub const LAN_QUEUE_SHARE: f64 = 0.25;
/// A queue of this length, for this long, shows the line's rate even in the ramp.
pub const PLAIN_QUEUE_MS: f64 = 15.0;
pub const PLAIN_QUEUE_S: f64 = 0.15;

/// A brief window's interval is at least this wide, as slow start's losses may still be under repair.
pub const LEAST_BRIEF_UNCERTAINTY: f64 = 0.03;
/// The packets that may fall on the wrong side of a window's ends: one delayed ACK's on each connection.
pub const EDGE_PACKETS: f64 = 8.0;
/// A wire's idle round trips stay closer together than this.
pub const RADIO_JITTER_MS: f64 = 1.5;
/// A radio link's rate in one second is mostly within this share of its mean.
pub const RADIO_SWING: f64 = 0.4;
/// A line that is uneven within a second swings by so many times that spread over the seconds around it.
pub const SWING_PER_SPREAD: f64 = 3.0;

// Both directions at once.

/// The two loads share a browser's six connections with the pings.
pub const STREAMS_EACH_WAY: u32 = 2;
/// Each load slows the other's acknowledgements, so they settle later than one does.
pub const BOTH_RAMP: Span = Span { seconds: 1.5, round_trips: 8.0 };
/// It holds several of the turns that the two loads take in filling their queues.
pub const BOTH_WINDOW_S: f64 = 6.0;
/// A direction is starved under this share of the rate that it mostly has alone. Acknowledgements take less.
pub const STARVED_SHARE: f64 = 0.5;

// Loss.

/// Half of the last packet stays empty for the request's headers. Four packets at a time fit any queue.
pub const PROBE_SEGMENTS: f64 = 3.5;
/// A gap shows only if a packet follows it, so the last of the four tells nothing.
pub const PROBE_SHARE_SEEN: f64 = 0.75;
/// A probe ends with these packets if it lost none or clearly many, else with the larger number.
pub const ENOUGH_PACKETS: f64 = 2000.0;
pub const MOST_PACKETS: f64 = 8000.0;
pub const CLEAR_LOSSES: f64 = 12.0;
pub const ENOUGH_LOSSES: f64 = 40.0;
pub const LEAST_PACKETS: f64 = 30.0;
pub const LONGEST_PROBE_S: f64 = 3.0;
/// The longest wait for the queue to drain and for the full load's losses to be repaired.
pub const LONGEST_SETTLING_S: f64 = 3.0;
/// More retransmissions than this share, over so many ticks, are left over from the full load, for at most so long.
pub const BACKLOG_SHARE: f64 = 0.14;
pub const BACKLOG_TICKS: usize = 4;
pub const LONGEST_BACKLOG_S: f64 = 2.0;
/// A probe that delivers nothing for so many ticks plus so many packets' time has met a dropout, and ends there.
pub const DROPOUT_TICKS: f64 = 2.0;
pub const DROPOUT_PACKETS: f64 = 8.0;
/// Loss is worth naming from this share, and is no chance from this count.
pub const LEAST_LOSS: f64 = 0.0025;
pub const LEAST_LOST: f64 = 3.0;
/// Where so many losses are to be expected, chance leaves none in under 1 % of tests.
pub const SURE_LOSSES: f64 = 5.0;
/// Below this share of retransmissions at full load, a probe could find no loss worth naming.
pub const RESENT_WORTH_PROBING: f64 = 0.001;
/// Full load itself causes drops if it resends this share beyond the line's loss times the margin.
pub const LOAD_DROP_SHARE: f64 = 0.015;
pub const LINE_LOSS_MARGIN: f64 = 1.5;
/// The delay that a queue reaches again and again, and a lone spike does not.
pub const QUEUE_QUANTILE: f64 = 0.85;
/// A queue that is under this share of its peak is not overflowing, and so many of the losses must find it there.
pub const BELOW_PEAK: f64 = 0.8;
pub const BELOW_PEAK_SHARE: f64 = 0.25;
/// Queue management keeps at least this much delay. Behind a policer there is only that of delayed ACKs.
pub const MANAGED_QUEUE_MS: f64 = 2.0;
/// A token bucket still has tokens for part of this time after a queue first forms.
pub const FIRST_QUEUE_S: f64 = 0.31;
/// An opening burst that exceeds the jitter by this much, and by so many packets, came out of a token bucket.
pub const LEAST_BUCKET_MS: f64 = 4.0;
pub const LEAST_BUCKET_PACKETS: f64 = 2.0;
/// Losses are synchronised if this share of those that chance would leave alone have company.
pub const BEYOND_CHANCE: f64 = 0.6;
/// A queue that never grows beyond this drops as a policer does.
pub const TINY_QUEUE_MS: f64 = 6.5;
/// With a shorter round trip, a sender makes up for a few lost packets at once.
pub const INSTANT_RECOVERY_MS: f64 = 1.0;

// The two ends.

/// A window or buffer that holds the sender back for this share of the time sets the rate.
pub const HELD_SHARE: f64 = 0.2;
/// A device that keeps up with a download closes its receive window for less than this share of the time.
pub const KEPT_UP_SHARE: f64 = 0.05;
/// The share of its processors at which the server, and the client, are at their limit.
pub const BUSY_SERVER: f64 = 0.85;
pub const BUSY_CLIENT: f64 = 0.6;
/// Somewhat under half of what each client reaches on loopback, on two shared cores.
pub const BROWSER_NEAR_CEILING_MBPS: f64 = 1500.0;
pub const PROGRAM_NEAR_CEILING_MBPS: f64 = 15_000.0;
/// What a socket holds at the least, and so moves while its program stands still.
pub const BRIDGING_BYTES: f64 = 65_536.0;
/// Pauses that no buffer bridges lower the rate from this share of the time; a flat rate is given more credit.
pub const UNBRIDGED_PAUSES: f64 = 0.03;
pub const UNBRIDGED_PAUSES_IF_FLAT: f64 = 0.1;
/// Standing still for this share of the time spoils the pings, even where buffers keep the line full.
pub const MOST_PAUSED: f64 = 0.4;
/// Payload fills at most 96 % of a link, and several senders leave a little more unused.
pub const FULL_LINK: f64 = 0.88;
/// Lines whose gross rates add up to this share of the server's link keep its payload under `FULL_LINK`.
pub const BOOKABLE_LINK: f64 = 0.9;
/// The rates at which Ethernet ports run, in Mbit/s.
pub const ETHERNET_MBPS: [f64; 5] = [10.0, 100.0, 1000.0, 2500.0, 5000.0];
/// TCP's payload as a share of such a rate: from IPv6 over PPPoE, up to a shaper that counts only IP packets.
pub const ETHERNET_PAYLOAD: std::ops::Range<f64> = 0.91..0.975;
/// A link that carries this share of its stated rate does not have that rate.
pub const IMPLAUSIBLE_LINK: f64 = 1.2;
/// Others' traffic under this share of the test's own moves its figure by less than the method's error.
pub const NEGLIGIBLE_TRAFFIC: f64 = 0.02;

// Latency.

/// The most that a request's headers and body add to a bare packet, and that the programs at both ends add.
pub const REQUEST_BYTES: f64 = 1200.0;
pub const HANDLING_MS: f64 = 1.5;
/// The median of fewer pings is too much chance for a grade.
pub const LEAST_LOADED_PINGS: usize = 8;
/// The added latency under which the grade is A+, A, B, C and D, as in common use.
pub const GRADES_MS: [f64; 5] = [5.0, 30.0, 60.0, 200.0, 400.0];
/// A queue this short is no bufferbloat, even if the kernel's figure for it is a fifth too low.
pub const SHORT_QUEUE_MS: f64 = 0.8 * BUFFERBLOAT_MS;
/// Bufferbloat begins with grade B.
pub const BUFFERBLOAT_MS: f64 = GRADES_MS[1];

/// The UDP packets beside a test.
pub mod packets {
    /// What a kind of client can do. Times are from one packet to the next.
    pub struct Sender {
        pub shortest_ms: u32,
        /// At least 100 packets a second, in at most 0.2 Mbit/s with the reports.
        pub stability_ms: u32,
        /// The IP bytes of a packet; for WebRTC, with DTLS and SCTP's acknowledgements.
        pub wire_bytes: f64,
    }

    pub const PROGRAM: Sender = Sender { shortest_ms: 4, stability_ms: 5, wire_bytes: 53.0 };
    pub const BROWSER: Sender = Sender { shortest_ms: 8, stability_ms: 9, wire_bytes: 140.0 };
    /// Under load the packets take at most this share of the line, which is less than the method's error.
    pub const SHARE_OF_LOAD: f64 = 0.003;
    /// The interval until the line's rate is known, and on the slowest lines.
    pub const OPENING_MS: u32 = 50;
    pub const LONGEST_MS: u32 = 250;
    /// The server takes no more packets than these, which is a third more than it asks for.
    pub const EARLY_PACKETS: f64 = 100.0;
    pub const MOST_PER_SECOND: f64 = 334.0;
    /// If nothing has reached the port by then, UDP is blocked, and the client may stop trying.
    pub const LONGEST_ATTEMPT_S: f64 = 4.0;
    /// The idle phase waits for enough packets to give a jitter, for as long as a handshake takes on a far line.
    pub const IDLE_PACKETS: usize = 30;
    pub const LONGEST_WAIT_S: f64 = 1.5;
    /// A packet that nothing has overtaken counts as lost only if it was sent this long before the last.
    pub const OVERDUE_MS: f64 = 1000.0;
    /// The delay of the empty line, where the idle phase does not give it.
    pub const EMPTY_QUANTILE: f64 = 0.05;
    /// A line that loses 0.5 % passes so many packets whole in under 1 % of tests.
    pub const CLEAN_PACKETS: u32 = 1000;
    /// With fewer, each lost packet would be over 0.5 %.
    pub const LEAST_PACKETS: u32 = 200;
    /// More losses in a row than these are a dropout.
    pub const LONGEST_RANDOM_RUN: u32 = 4;
    /// A direction with less than this share of the other's rate may be filled by the other's acknowledgements.
    pub const ACKNOWLEDGEMENT_SHARE: f64 = 0.05;
    /// The queue of the load before has drained by then, or else shows in the delay.
    pub const DRAINING_S: f64 = 0.3;
    /// A gap that a caller hears. A ping may wait as long for one lost packet, so of pings it takes a longer one.
    pub const DROPOUT_MS: f64 = 300.0;
    pub const PING_DROPOUT_MS: f64 = 1500.0;
    /// Packets that end so long before the test have not seen all of it, as when a browser gave its channel up.
    pub const UNCOVERED_S: f64 = 3.0;
    pub const USUAL_STABILITY_S: u32 = 60;
    pub const LONGEST_STABILITY_S: u32 = 600;
    /// Often enough for a live chart.
    pub const STABILITY_PAUSE_MS: u32 = 500;
    /// Without packets, a stability test takes ten pings a second, or as many as a recording holds.
    pub const STABILITY_PING_PAUSE_MS: u32 = 100;
    pub const STABILITY_PINGS: u32 = 1800;
    /// The marks of loss that a chart can tell apart.
    pub const MOST_LOSS_MARKS: usize = 200;
}

/// The limits of the ratings `great`, `good` and `fair`.
pub type Limits = [f64; 3];

/// What each use asks of a line.
pub mod needs {
    use super::Limits;

    pub const STREAMING_MBPS: Limits = [25.0, 7.0, 3.0];
    pub const STREAMING_LOSS_PERCENT: Limits = [1.0, 4.0, 10.0];
    pub const GAMING_IDLE_MS: Limits = [30.0, 60.0, 120.0];
    pub const GAMING_LOADED_MS: Limits = [60.0, 120.0, 250.0];
    pub const GAMING_JITTER_MS: Limits = [10.0, 20.0, 40.0];
    pub const GAMING_LOSS_PERCENT: Limits = [0.25, 1.0, 2.5];
    pub const GAMING_MBPS: Limits = [3.0, 1.0, 0.5];
    pub const GAMING_GAP_MS: Limits = [150.0, 300.0, 1000.0];
    pub const CALLS_IDLE_MS: Limits = [100.0, 200.0, 400.0];
    pub const CALLS_LOADED_MS: Limits = [150.0, 300.0, 600.0];
    pub const CALLS_LOSS_PERCENT: Limits = [0.5, 2.0, 5.0];
    pub const CALLS_MBPS: Limits = [4.0, 1.5, 0.5];
    pub const CALLS_JITTER_MS: Limits = [30.0, 50.0, 100.0];
    pub const CALLS_GAP_MS: Limits = [250.0, 500.0, 1500.0];
}

/// Whether a fault lies before the client's router or beyond it.
pub mod first_hop {
    use std::time::Duration;

    /// Of a test's 500 probes or so, 1 % of loss takes enough to count.
    pub const HOP_PROBE_INTERVAL: Duration = Duration::from_millis(20);
    /// Those of a long test fit.
    pub const MOST_PROBES: usize = 5000;
    /// So many replies fit in a load even at one a second, and their median outvotes a late one.
    pub const LEAST_REPLIES: usize = 3;
    /// A bridge on the client's own host answers in microseconds. A slower first hop lies beyond the host.
    pub const SLOWEST_BRIDGE_MS: f64 = 0.5;
    /// Busy Wi-Fi adds a few milliseconds even where it is not the bottleneck.
    pub const LOCAL_QUEUE_MS: f64 = 10.0;
    /// The first hop's share of the path's added delay from which the queue is local, and up to which it is not.
    pub const LOCAL_SHARE: f64 = 0.5;
    pub const CLEAN_SHARE: f64 = 0.25;
    /// Two medians of a varying queue differ by less. With more, the router is only slow to answer.
    pub const MOST_SHARE: f64 = 2.0;
    /// Sound Wi-Fi answers within a few milliseconds, and a cable within one.
    pub const SLOW_AT_REST_MS: f64 = 20.0;
    /// A first hop that should lose so many probes loses none in under 2 % of tests.
    pub const LEAST_EXPECTED: f64 = 4.0;
    /// Lost probes, as a share of those that the path's loss would take: from here the loss is local, and up to here it
    /// is not. Both counts are small, so chance moves their ratio widely.
    pub const LOCAL_LOSS_SHARE: f64 = 0.35;
    pub const CLEAN_LOSS_SHARE: f64 = 0.2;
    /// A first hop that loses so many times the path's loss, and what a full local queue drops, limits its replies.
    pub const MOST_LOSS_FACTOR: f64 = 3.0;
    pub const OVERFLOW_LOSS: f64 = 0.03;
}
