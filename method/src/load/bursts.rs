//! What a Linux sender puts on the line at once, however it is paced. A queue with less room than that drops packets
//! that the line could have carried, and those drops say nothing of a policer or of the line's own loss.

use super::signals::PACKET_BYTES;
use crate::data::Recording;

/// As in the kernel's `tcp_tso_autosize`, a burst has this size, halved for each such part of the round trip.
const MAX_BURST_BYTES: f64 = 65536.0;
const HALVING_MS: f64 = 0.512;
const MIN_BURST_BYTES: f64 = 2.0 * PACKET_BYTES;

/// For how long one connection's burst occupies a line.
pub fn burst_ms(recording: &Recording, mbps: f64) -> f64 {
    let halvings = (recording.base_rtt_ms() / HALVING_MS).floor();
    (MAX_BURST_BYTES / halvings.exp2()).max(MIN_BURST_BYTES) * 8e-3 / mbps
}
