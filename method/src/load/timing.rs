//! The times by which a load of each length goes.

use crate::data::Length;
use crate::limits::LONG_LOAD_S;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// The ramp lasts until the line is first full and has settled, but within these bounds.
    pub min_ramp_s: f64,
    pub max_ramp: Span,
    pub settling_round_trips: f64,
    /// Rates are compared over this long.
    pub span_s: f64,
    /// A window is cut into so many batches, whose standard deviation, as a share of the mean, is its spread.
    pub batches: usize,
    /// The least time for which a queue must have stood to tell the line's rate.
    pub min_full_s: f64,
    /// The window that a flat rate needs, and that any other needs.
    pub flat_window_s: f64,
    pub window_s: f64,
    /// Fewer round trips than these show too little of TCP's behaviour.
    pub window_round_trips: f64,
    pub min_load_s: f64,
    /// A load ends then, whatever is known, but after `MAX_LOAD_S` at the latest.
    pub deadline: Span,
    /// It also ends when it has filled the line, and moved so many seconds' worth of its rate.
    pub max_data_s: f64,
}

/// A time that grows with the path, since TCP's ramp and recovery count in round trips.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub seconds: f64,
    pub round_trips: f64,
}

/// The overshoot of slow start, or a lost packet, takes so many round trips to repair.
pub const REPAIR_ROUND_TRIPS: f64 = 4.0;

pub const FULL: Timing = Timing {
    min_ramp_s: 1.0,
    max_ramp: Span { seconds: 2.9, round_trips: 0.0 },
    settling_round_trips: REPAIR_ROUND_TRIPS,
    span_s: 0.5,
    // For six batches, the 95 % interval of the mean is about as wide as their spread.
    batches: 6,
    min_full_s: 0.6,
    flat_window_s: 3.0,
    // It holds several swings of a radio link.
    window_s: 5.2,
    window_round_trips: 10.0,
    min_load_s: 0.0,
    deadline: Span { seconds: 7.8, round_trips: 24.0 },
    max_data_s: f64::INFINITY,
};

/// A standing queue shows a steady line's rate within a few hundred packets, even while slow start's losses are repaired.
const QUICK: Timing = Timing {
    min_ramp_s: 0.15,
    max_ramp: Span { seconds: 0.3, round_trips: 12.0 },
    settling_round_trips: 1.0,
    span_s: 0.15,
    batches: 3,
    min_full_s: 0.29,
    flat_window_s: 0.44,
    window_s: 0.99,
    window_round_trips: 4.0,
    min_load_s: 0.0,
    deadline: Span { seconds: 1.1, round_trips: 12.0 },
    max_data_s: 1.15,
};

/// Enough to tell that a flat line is as flat and as fast as before.
const CONFIRMING: Timing = Timing {
    min_ramp_s: 0.4,
    max_ramp: Span { seconds: 0.5, round_trips: 14.0 },
    span_s: 0.2,
    batches: 3,
    min_full_s: 0.29,
    flat_window_s: 0.59,
    window_s: 0.59,
    ..FULL
};

impl Length {
    pub(crate) fn timing(self) -> &'static Timing {
        match self {
            Self::Quick => &QUICK,
            Self::Confirming => &CONFIRMING,
            Self::Full => &FULL,
            Self::Long => &Timing { min_load_s: LONG_LOAD_S, ..FULL },
        }
    }
}
