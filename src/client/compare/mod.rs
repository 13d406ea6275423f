//! The same download over each of a server's listeners, repeated in rounds.

mod case;
mod conclusion;
mod interval;
mod row;
mod run;
mod timed;

pub use case::{cases, reachable};
pub use conclusion::conclude;
pub use interval::{Interval, MOST_ROUNDS};
pub use row::{Row, rows};
