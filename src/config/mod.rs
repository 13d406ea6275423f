//! The typed configuration. Every key has a default, and an unknown key is an error.

pub mod access;
pub mod admin;
pub mod alerts;
mod args;
pub mod compare;
pub mod dialects;
mod environment;
mod fault;
mod file;
mod language;
pub mod limits;
pub mod metrics;
pub mod packets;
pub mod page;
pub mod plans;
pub mod pool;
pub mod results;
mod root;
pub mod server;
pub mod site;
pub mod tls;
pub mod tuning;
mod values;
pub mod watch;

pub use args::DaemonArgs;
pub use compare::HttpVersion;
use fault::Invalid;
pub use file::DEFAULT_PATH;
pub use language::Language;
pub use root::Config;
pub use values::{Address, ByteSize, Network, Networks, Seconds};
