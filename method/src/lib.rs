//! speedd's method: when a phase is over, what its samples come to, and why. It has no I/O, clock or sentences.
//!
//! A [`Controller`] carries out a list of phases and fills a [`Recording`]. [`assess`] takes each load through
//! these stages, each of which is a module and a value that can be printed:
//!
//! `signals` → `segments` and `drops` → `estimate` → `facts` → the table of `causes`
//!
//! A number that was fitted to recordings stands beside its use. The others are in `limits` and `result::ratings`.

mod data;

/// From evidence to findings and trust.
mod causes {
    pub mod evidence;
    pub mod table;
}

/// From the samples of one load to its rate and its evidence.
mod load {
    pub mod analysis;
    pub mod both;
    pub mod bursts;
    pub mod dispersion;
    pub mod drops;
    pub mod estimate;
    pub mod facts;
    pub mod loss;
    pub mod other_traffic;
    pub mod queue_fill;
    pub mod resent;
    pub mod segments;
    pub mod server_side;
    pub mod signals;
    pub mod timing;
    pub mod token_bucket;
}

/// The UDP packets beside a test.
mod packets {
    pub mod condense;
    pub mod loss;
    pub mod plan;
    pub mod trips;
}

/// What a whole test comes to.
mod result {
    pub mod assessment;
    pub mod capacity;
    pub mod chart;
    pub mod counting;
    pub mod latency;
    pub mod pauses;
    pub mod plan;
    pub mod ratings;
    pub mod stability;
}

/// Where on the route a queue stands or packets are lost.
mod route {
    pub mod delay;
    pub mod ethernet;
    pub mod figures;
    pub mod first_hop;
    pub mod layout;
    pub mod loss;
    pub mod placing;
    pub mod policer;
}

/// The rates for a router's shaper.
mod shaping {
    pub mod advice;
    pub mod line;
    pub mod steps;
}

/// What a test does, and when.
mod steering {
    pub mod at_client;
    pub mod confirming;
    pub mod controller;
    pub mod phases;
    pub mod sizes;
}

mod limits;
mod stats;

pub use causes::table::path_findings;
pub use data::*;
pub use limits::{BOOKABLE_LINK, LONG_LOAD_S, MAX_LOAD_S, MAX_STABILITY_S, TICK, USUAL_STABILITY_S};
pub use load::analysis::Analysis;
pub use load::dispersion::TrainPlan;
pub use packets::condense::condense_packets;
pub use packets::plan::PacketPlan;
pub use result::assessment::{Assessment, assess};
pub use result::capacity::{Capacity, Tester, UplinkHistory};
pub use result::counting::RateStatus;
pub use result::stability::assess_stability;
pub use route::first_hop::{FirstHop, HopVerdict};
pub use shaping::advice::advise;
pub use steering::confirming::Confirmation;
pub use steering::controller::Controller;
pub use steering::phases::{Flow, PhasePlan, Until};

/// Raised whenever the same samples would give another result.
pub const METHOD_VERSION: u32 = 3;
