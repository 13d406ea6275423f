//! Watches this host's own lines: probes each second, tests on a schedule, outages, alerts, and the report.

mod alerts;
pub mod api;
pub mod commands;
mod desk;
mod expectation;
mod failure;
mod import;
mod known;
mod line;
pub mod metrics;
mod monitor;
mod outcome;
mod overview;
mod place;
mod probes;
mod report;
mod requests;
mod routes;
mod row;
mod schedule;
mod service;
mod settings;
mod state;
mod status;
mod store;
mod test_run;
mod tester;
mod uplink;
mod uptime;
mod views;
mod visits;

pub use alerts::settings::AlertSettings;
pub use desk::desk_pages;
pub use routes::control_routes;
pub use service::Watch;
pub use settings::WatchSettings;
