//! The routes: public ones, the control socket's, and the metrics listener's.

mod admin;
mod app;
mod basics;
mod body;
mod card;
pub mod client;
pub mod control;
mod cors;
mod dialects;
mod error;
mod front;
mod gate;
mod inspect;
mod language;
mod line;
pub mod metrics;
mod openapi;
mod packets;
mod page;
mod refusal;
mod replies;
mod result_metrics;
mod results;
mod router;
pub mod session;
mod size_url;
mod status;
mod transfers;

pub use app::{App, DaemonState, Watching};
pub use error::ApiError;
pub use front::{MetricsSite, PublicSite};
pub use packets::PacketPort;
pub use replies::{payload_headers, payload_response, public_base};
