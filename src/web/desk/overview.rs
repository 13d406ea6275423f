//! The help desk's first page: the server's state, the search, and what it finds.

use askama::Template;
use axum::response::Response;
use futures_util::TryStreamExt;
use http::StatusCode;
use jiff::Timestamp;

use super::chart::Charts;
use super::format::{Shown, finding_name, size};
use super::reply::respond;
use super::search::{LONGEST_TEXT, Search};
use crate::api::{ResultFilter, ResultSummary, State, Status, TestResult, Usage, id_in_link};
use crate::store::{Cursor, Store, StoreError};

const ROWS: usize = 25;

#[derive(Template)]
#[template(path = "desk/overview.html")]
struct Overview<'a> {
    site: &'a str,
    status: &'a Status,
    search: &'a Search,
    found: Result<Found, StoreError>,
}

struct Found {
    by_id: Option<TestResult>,
    charts: Option<Charts>,
    rows: Vec<ResultSummary>,
    next_page: Option<String>,
    why_empty: &'static str,
}

pub async fn overview(site: &str, store: &Store, status: &Status, search: &Search) -> Response {
    respond(StatusCode::OK, &Overview { site, status, search, found: find(store, search).await })
}

async fn find(store: &Store, search: &Search) -> Result<Found, StoreError> {
    // An old id is a small number, and so may be part of a reference too: both are offered.
    let by_id = store.find(id_in_link(&search.text).unwrap_or_default()).await?;

    let now = Timestamp::now();
    let mut filter = search.filter(now);
    // Whoever asks for TICKET-42 does not want TICKET-421 mixed into its charts.
    let whole = ResultFilter { reference: Some(search.text.clone()), limit: Some(1), ..ResultFilter::default() };
    if store.count(whole.clone()).await? > 0 {
        filter = ResultFilter { reference: whole.reference, text: None, network: None, ..filter };
    }
    let why_empty = match (filter == ResultFilter::default(), store.enabled()) {
        (false, _) => "No result matches this search.",
        (true, true) => "No results are stored yet. They appear here as people run tests.",
        (true, false) => "This server stores no results.",
    };
    let page = ResultFilter { limit: Some(ROWS as u64 + 1), ..filter.clone() };
    let rows: Vec<(Cursor, ResultSummary)> = store.summaries(page, search.after).try_concat().await?;
    // The charts cover the whole search, so its later pages are spared the work.
    let has_charts = !rows.is_empty() && search.after.is_none();
    Ok(Found {
        by_id,
        charts: if has_charts { Some(Charts { trend: store.trend(filter, now).await? }) } else { None },
        next_page: (rows.len() > ROWS).then(|| search.link(Some(rows[ROWS - 1].0))),
        rows: rows.into_iter().take(ROWS).map(|(_, row)| row).collect(),
        why_empty,
    })
}

fn percent_used(usage: &Usage) -> u128 {
    (u128::from(usage.used_bytes) * 100).checked_div(usage.limit_bytes.unwrap_or(0).into()).unwrap_or(100)
}
