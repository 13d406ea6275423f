//! The help desk's pages. All have the one path `/admin`, so relative links work under any prefix.

mod chart;
mod format;
mod overview;
mod reply;
mod result;
mod search;

pub use overview::overview;
pub use reply::sign_in;
pub use result::result;
pub use search::Search;
