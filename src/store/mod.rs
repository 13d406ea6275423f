//! Stored results, in an SQLite database that one thread owns.

mod backup;
mod bulk;
mod clock;
mod database;
mod error;
mod handle;
mod matching;
mod prepared;
mod privacy;
mod provider;
mod queue;
mod read;
mod reserve;
mod scan;
mod schema;
mod survey;
#[cfg(test)]
mod tests;
mod trend;
pub mod watch;
mod worker;
mod write;

pub use bulk::Import;
pub use error::StoreError;
pub use handle::Store;
pub use prepared::{NewResult, new_id};
pub use scan::Cursor;
pub use trend::{Histogram, PeriodStats, Trend};
