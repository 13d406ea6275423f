//! The queue in front of the bottleneck. With one flow it is a plain drop-tail queue.

use std::collections::{HashMap, VecDeque};

use super::codel::Codel;
use super::packet::{self, FlowKey};

/// What a flow may send in one turn.
const QUANTUM: isize = 1500;

pub struct Packet {
    pub data: Vec<u8>,
    pub arrived: f64,
}

struct Flow {
    key: FlowKey,
    packets: VecDeque<Packet>,
    bytes: usize,
    /// What it may still send in this turn.
    credit: isize,
}

/// Deficit round robin that serves a flow which was idle first, as fq_codel and cake do.
pub struct Queue {
    fresh: VecDeque<Flow>,
    busy: VecDeque<Flow>,
    bytes: usize,
    limit: usize,
    fair: bool,
    /// Each flow's state outlives its packets. `None` without CoDel.
    codel: Option<HashMap<FlowKey, Codel>>,
}

impl Queue {
    pub fn new(limit: usize, fair: bool, codel: bool) -> Self {
        Self { fresh: VecDeque::new(), busy: VecDeque::new(), bytes: 0, limit, fair, codel: codel.then(HashMap::new) }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// Returns how many packets had to go, from the end of the longest flow.
    pub fn push(&mut self, packet: Packet) -> u64 {
        let key = if self.fair { packet::flow(&packet.data) } else { FlowKey::default() };
        let length = packet.data.len();
        self.bytes += length;
        let known = self.flows().find(|flow| flow.key == key);
        match known {
            Some(flow) => {
                flow.bytes += length;
                flow.packets.push_back(packet);
            }
            None => {
                let flow = Flow { key, packets: [packet].into(), bytes: length, credit: QUANTUM };
                self.fresh.push_back(flow);
            }
        }
        let mut dropped = 0;
        while self.bytes > self.limit {
            let longest = self.flows().max_by_key(|flow| flow.bytes).expect("bytes are queued");
            let length = longest.packets.pop_back().expect("bytes are queued").data.len();
            longest.bytes -= length;
            self.bytes -= length;
            dropped += 1;
        }
        dropped
    }

    /// The next packet, and whether CoDel wants it dropped or marked. The bottleneck is free from `free_at`.
    pub fn pop(&mut self, free_at: f64) -> Option<(Packet, bool)> {
        loop {
            let is_fresh = !self.fresh.is_empty();
            let list = if is_fresh { &mut self.fresh } else { &mut self.busy };
            let flow = list.front_mut()?;
            if flow.credit > 0
                && let Some(packet) = flow.packets.pop_front()
            {
                flow.credit -= packet.data.len() as isize;
                flow.bytes -= packet.data.len();
                self.bytes -= packet.data.len();
                let (now, has_backlog) = (free_at.max(packet.arrived), flow.bytes > QUANTUM as usize);
                let codel = self.codel.as_mut().map(|flows| flows.entry(flow.key).or_default());
                let is_chosen = codel.is_some_and(|codel| codel.chooses(now - packet.arrived, has_backlog, now));
                return Some((packet, is_chosen));
            }
            let mut flow = list.pop_front()?;
            if flow.credit <= 0 {
                flow.credit += QUANTUM;
            } else if !is_fresh {
                continue;
            }
            // An emptied fresh flow also waits one round, or it could stay fresh for ever.
            self.busy.push_back(flow);
        }
    }

    fn flows(&mut self) -> impl Iterator<Item = &mut Flow> {
        self.fresh.iter_mut().chain(&mut self.busy)
    }
}
