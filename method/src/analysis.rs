//! One direction, taken through the stages, and the two decisions that steer its load.

use crate::causes::{Case, Effect};
use crate::drops::Drops;
use crate::estimate::Estimate;
use crate::evidence::{Evidence, Fact};
use crate::figures::Direction;
use crate::finding::Cause;
use crate::loss;
use crate::recording::Recording;
use crate::segments::{Evenness, Segments};
use crate::signals::Signals;
use crate::stats;
use crate::thresholds::*;

/// Print it with `{:#?}` to see how a figure came about.
#[derive(Debug)]
pub struct Analysis<'a> {
    pub signals: Signals<'a>,
    pub segments: Segments,
    pub drops: Option<Drops>,
    /// This and the later stages are empty until the ramp is over.
    pub estimate: Option<Estimate>,
    pub evidence: Option<Evidence>,
    pub causes: Vec<(Cause, Effect)>,
}

impl<'a> Analysis<'a> {
    /// `None` if the direction has not begun.
    pub fn of(recording: &'a Recording, direction: Direction) -> Option<Self> {
        let signals = Signals::of(recording, direction)?;
        let segments = Segments::of(&signals);
        let drops = Drops::of(&signals, &segments);
        let estimate = Estimate::of(&signals, &segments, drops.as_ref());
        let evidence = estimate.as_ref().map(|estimate| Evidence::of(&signals, &segments, drops.as_ref(), estimate));
        let case = estimate.as_ref().zip(evidence.as_ref());
        let causes = case.map(|(estimate, evidence)| {
            Case { signals: &signals, segments: &segments, drops: drops.as_ref(), estimate, evidence }.causes()
        });
        Some(Self { signals, segments, drops, estimate, evidence, causes: causes.unwrap_or_default() })
    }

    pub(crate) fn shows(&self, fact: Fact) -> bool {
        self.evidence.as_ref().is_some_and(|evidence| evidence.shows(fact))
    }

    pub(crate) fn has(&self, effect: Effect) -> bool {
        self.causes.iter().any(|(_, its)| *its == effect)
    }

    pub fn is_lower_bound(&self) -> bool {
        !self.shows(Fact::Filled) || self.has(Effect::Limits)
    }

    /// Whether the load may end: the line was full for a whole window, or the time is up.
    pub fn is_finished(&self) -> bool {
        let (signals, segments, timing) = (&self.signals, &self.segments, self.signals.timing);
        let (start, end) = (signals.load.start, signals.load.end());
        // After a burst, the rate has already changed once.
        let is_plain = segments.evenness() == Evenness::Flat && segments.burst_mbps.is_none();
        // A radio link can keep one rate for all of a brief window.
        let is_plain = is_plain && !(timing.is_brief && signals.may_be_radio());
        let window_s = if is_plain { timing.flat_window_s } else { timing.window_s };
        let window_s = window_s.max(signals.round_trips(timing.window_round_trips));
        let is_known = self.estimate.is_some_and(|estimate| estimate.is_sure(timing) && estimate.seconds() >= window_s);
        let deadline = signals.end_of(timing.deadline).max(signals.end_of(timing.longest_ramp) + timing.window_s);
        let has_spent = |estimate: Estimate| stats::bytes(&signals.slices) * 8e-6 >= timing.most_data_s * estimate.mbps;
        let is_over = end >= deadline.min(start + LONGEST_LOAD_S)
            || self.estimate.is_some_and(|estimate| estimate.is_capacity && has_spent(estimate));
        end >= start + timing.shortest_load_s && (is_known && !segments.may_be_settling(signals) || is_over)
    }

    pub fn needs_probe(&self) -> bool {
        !self.signals.timing.is_brief && self.may_be_lossy()
    }

    /// Whether the losses at full load may be the line's own. Every full queue drops a few of cubic's packets.
    pub(crate) fn may_be_lossy(&self) -> bool {
        let (Some(estimate), Some(drops)) = (self.estimate, self.drops) else { return false };
        match self.signals.direction {
            Direction::Download => self.shows(Fact::Policed) || drops.in_window.share() >= RESENT_WORTH_PROBING,
            Direction::Upload => {
                let has_gaps = self.signals.ticks_after(estimate.from).iter().any(|tick| tick.out_of_order > 0);
                let at_full_load = drops.in_window;
                let is_countable =
                    at_full_load.share() * loss::most_probed_packets(self.signals.recording) >= LEAST_LOST;
                has_gaps && !self.shows(Fact::Filled)
                    || self.shows(Fact::Policed)
                    || at_full_load.is_notable() && is_countable
            }
        }
    }
}
