//! Watching a line: real daemons in network namespaces, whose links are cut, and a mock webhook.

mod alerts;
mod outages;
mod report;
mod schedule;
mod support;
