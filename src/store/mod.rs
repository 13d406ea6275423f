//! Stored results, in an SQLite database that one thread owns, and in the pool that sites may share.

mod archive;
mod backup;
mod bulk;
pub mod clock;
mod columns;
pub mod database;
mod deletion;
mod error;
mod figures;
mod handle;
mod histogram;
mod matching;
mod outbox;
mod pool;
mod prepared;
mod privacy;
mod provider;
pub mod queue;
mod read;
mod reserve;
mod scan;
mod schema;
mod search_keys;
mod settings;
mod survey;
#[cfg(test)]
mod tests;
mod trend;
pub mod worker;
mod write;

pub use archive::Archive;
pub use bulk::Import;
pub use error::StoreError;
pub use figures::{Figures, JudgedRate};
pub use handle::Store;
pub use histogram::Histogram;
pub use pool::PoolSettings;
pub use prepared::{NewResult, new_id};
pub use scan::{Cursor, Pages};
pub use settings::{AddressPrivacy, ResultSettings, Retention};
pub use survey::Survey;
pub use trend::{PeriodStats, Trend};
