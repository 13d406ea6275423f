//! How fast a client is to send packets.

use serde::{Deserialize, Serialize};

use crate::packet_figures::LivePackets;
use crate::protocol::{Kind, Live, Phase, Step};
use crate::recording::Recording;
use crate::thresholds::packets::*;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct PacketPlan {
    /// The time from one packet to the next. With 0, send none.
    pub interval_ms: u32,
    /// How many replies the server has been told of.
    pub heard: u32,
    /// Only in a stability test whose packets get through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<LivePackets>,
}

impl PacketPlan {
    pub fn of(recording: &Recording, step: Step, live: Option<Live>, now: f64) -> Self {
        let (raw, is_stability) = (&recording.packets.raw, recording.choices.kind == Kind::Stability);
        let client = if recording.choices.browser { BROWSER } else { PROGRAM };
        let is_blocked = !raw.is_contacted && now >= LONGEST_ATTEMPT_S;
        let interval_ms = match step.phase {
            _ if is_blocked || recording.packets.reason.is_some() => 0,
            Phase::Done => 0,
            _ if is_stability => client.stability_ms,
            Phase::Inspect | Phase::Idle | Phase::Loss => client.shortest_ms,
            _ => live.map_or(OPENING_MS, |live| {
                let ms = client.wire_bytes * 8e-3
                    / (SHARE_OF_LOAD * live.estimate.min(live.upload_mbps.unwrap_or(f64::MAX)));
                (ms.ceil() as u32)
                    .clamp(client.shortest_ms, if live.ramp_end_s.is_some() { LONGEST_MS } else { OPENING_MS })
            }),
        };
        Self { interval_ms, heard: raw.heard, live: (is_stability && raw.heard > 0).then_some(raw.live) }
    }
}

/// Whether the idle phase should wait for a WebRTC handshake. Where UDP is blocked, it never does.
pub fn are_awaited(recording: &Recording, waited: f64) -> bool {
    let raw = &recording.packets.raw;
    raw.is_contacted && raw.stamps.len() < IDLE_PACKETS && waited < LONGEST_WAIT_S && recording.choices.kind.is_full()
}

/// The length of a stability test, with the time that a WebRTC handshake took from it.
pub fn stability_s(recording: &Recording) -> f64 {
    let first = recording.packets.raw.stamps.iter().flatten().next();
    let began = first.map_or(0.0, |stamps| f64::from(stamps.arrival.arrived_us) / 1e6);
    f64::from(recording.choices.seconds) + (began - recording.idle[0]).clamp(0.0, LONGEST_ATTEMPT_S)
}

/// The time between the reports of a stability test. Without packets they are its samples.
pub fn stability_pause_ms(recording: &Recording) -> u32 {
    let for_pings = (recording.choices.seconds * 1000).div_ceil(STABILITY_PINGS).max(STABILITY_PING_PAUSE_MS);
    if recording.packets.raw.heard > 0 { STABILITY_PAUSE_MS } else { for_pings }
}
