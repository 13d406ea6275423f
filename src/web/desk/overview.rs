//! The help desk's first page: the server's state, the search, and what it finds.

use askama::Template;
use axum::response::Response;
use futures_util::TryStreamExt;
use http::StatusCode;
use jiff::Timestamp;

use super::chart::Charts;
use super::form::{Control, fields};
use super::format::{Shown, counted, finding_name, size};
use super::reading::{self, OtherReading, Unanswered};
use super::reply::respond;
use super::search::{LONGEST_TEXT, Search};
use crate::api::{ResultFilter, ResultSummary, State, Status, Tally, TestResult, Usage, id_in_link};
use crate::store::{Cursor, Store};

const ROWS: usize = 25;

#[derive(Template)]
#[template(path = "desk/overview.html")]
struct Overview<'a> {
    site: &'a str,
    status: &'a Status,
    search: &'a Search,
    may_delete: bool,
    found: Result<Found<'a>, Unanswered>,
}

struct Found<'a> {
    filter: ResultFilter,
    tally: Tally,
    /// The results on the pages before this one.
    passed: u64,
    others: Vec<OtherReading>,
    by_id: Option<TestResult>,
    charts: Option<Charts<'a>>,
    rows: Vec<ResultSummary>,
    next_page: Option<String>,
    why_empty: &'static str,
}

impl Found<'_> {
    /// The box held no whole reference, and its text was found inside others.
    fn is_widened(&self) -> bool {
        self.filter.text.is_some() && self.filter.reference.is_none() && self.tally.results > 0
    }

    fn is_filtered(&self) -> bool {
        self.filter != ResultFilter::default()
    }

    /// An old id is a small number, which may as well be meant as a ticket's.
    fn is_by_bare_old_id(&self, search: &Search) -> bool {
        let text = search.value("q");
        id_in_link(text) == Some(text) && self.by_id.as_ref().is_some_and(|found| !found.id.eq_ignore_ascii_case(text))
    }

    fn position(&self) -> String {
        let [first, last] = [1, self.rows.len() as u64].map(|row| (self.passed + row).shown());
        format!("{first}–{last} of {}", self.tally.results.shown())
    }
}

pub async fn overview(site: &str, store: &Store, status: &Status, search: &Search, may_delete: bool) -> Response {
    let found = find(store, search).await;
    // The state of the server is worth showing even when its results are not to be had.
    let code = if matches!(found, Err(Unanswered::BadValue(_))) { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    respond(code, &Overview { site, status, search, may_delete, found })
}

async fn find<'a>(store: &Store, search: &'a Search) -> Result<Found<'a>, Unanswered> {
    let now = Timestamp::now();
    let filter = reading::filter(store, search, now).await?;
    let by_id = store.find(id_in_link(search.value("q")).unwrap_or_default()).await?;
    let why_empty = match (filter == ResultFilter::default(), store.enabled()) {
        (false, _) => "No result matches this search.",
        (true, true) => "No results are stored yet. They appear here as people run tests.",
        (true, false) => "This server stores no results.",
    };
    // The charts cover the whole search, so its later pages are spared them.
    let (tally, passed, charts) = match search.after() {
        Some(cursor) => {
            let (tally, passed) = store.tally_with_position(filter.clone(), cursor).await?;
            (tally, passed, None)
        }
        None => {
            let (tally, trend) = store.tally_with_trend(filter.clone(), now).await?;
            let charts = (tally.results > 0).then_some(Charts { trend, search });
            (tally, 0, charts)
        }
    };
    // The scan ends with the last result, and does not search the rest again.
    let left = tally.results - passed;
    let page = ResultFilter { limit: Some(left.min(ROWS as u64)), ..filter.clone().without_later_results(&tally) };
    let rows: Vec<(Cursor, ResultSummary)> = store.summaries(page, search.after()).try_concat().await?;
    let last = rows.last().filter(|_| left > ROWS as u64);
    Ok(Found {
        others: reading::others(store, search, &filter, tally.results, now).await?,
        next_page: last.map(|(cursor, _)| search.with("after", &cursor.to_string()).link()),
        rows: rows.into_iter().map(|(_, row)| row).collect(),
        filter,
        tally,
        passed,
        by_id,
        charts,
        why_empty,
    })
}

fn percent_used(usage: &Usage) -> u128 {
    (u128::from(usage.used_bytes) * 100).checked_div(usage.limit_bytes.unwrap_or(0).into()).unwrap_or(100)
}
