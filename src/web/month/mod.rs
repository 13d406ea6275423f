//! An ISP's monthly report on its plans and sites.

mod document;
mod figures;

pub use document::{as_csv, as_html};
pub use figures::{Month, MonthReport};
