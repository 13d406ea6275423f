//! What is known of a line during one test, from the emulator's own settings and counters and from an ICMP ping.

use serde::{Deserialize, Serialize};

use crate::line::{Counters, Direction, Line, Spec};

/// The capacity is kept in steps of so many seconds.
const STEP_S: f64 = 0.05;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Truth {
    /// As a `Spec` is written.
    pub line: String,
    /// The median ICMP round trip before the load.
    pub idle_ms: Option<f64>,
    pub directions: [DirectionTruth; 2],
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DirectionTruth {
    /// The payload rate that the line had room for, in each step from the first load packet. Empty if it is steady.
    pub capacity_mbps: Vec<f64>,
    /// The median ICMP round trip under this direction's load.
    pub loaded_ms: Option<f64>,
    pub counters: Counters,
}

impl Truth {
    pub fn of(line: &Line, idle_ms: Option<f64>, loaded_ms: [Option<f64>; 2]) -> Self {
        let directions = [Direction::Down, Direction::Up].map(|direction| {
            let capacity = line.capacity_mbps(direction, STEP_S).filter(|_| !line.spec().is_steady(direction));
            DirectionTruth {
                capacity_mbps: capacity.into_iter().flatten().map(|mbps| (mbps * 100.0).round() / 100.0).collect(),
                loaded_ms: loaded_ms[direction as usize],
                counters: line.counters(direction),
            }
        });
        Self { line: line.spec().to_string(), idle_ms, directions }
    }

    pub fn spec(&self) -> Spec {
        self.line.parse().expect("a line that has run is well written")
    }

    /// What a right test reads for a window, in seconds from the direction's first load packet.
    pub fn mbps(&self, direction: Direction, [from, to]: [f64; 2]) -> f64 {
        let steps = &self.directions[direction as usize].capacity_mbps;
        if steps.is_empty() {
            return self.spec().payload_mbps(direction);
        }
        let overlap = |step: usize| (to.min((step + 1) as f64 * STEP_S) - from.max(step as f64 * STEP_S)).max(0.0);
        let sum = |value: fn(f64) -> f64| {
            steps.iter().enumerate().map(|(step, mbps)| overlap(step) * value(*mbps)).sum::<f64>()
        };
        sum(|mbps| mbps) / sum(|_| 1.0)
    }
}
