//! What a search matches: the count, the trend, and one page of results.

use futures_util::TryStreamExt;
use jiff::tz::TimeZone;

use super::search::Search;
use super::search_box::{self, Alternative, SearchError};
use crate::desk::deletion;
use crate::desk::settings::DeskOptions;
use crate::model::{ResultFilter, ResultSummary, Tally, TestResult, id_in_link};
use crate::store::{Archive, Cursor, Survey, Trend};

const ROWS: usize = 25;

pub struct Matches {
    pub filter: ResultFilter,
    pub tally: Tally,
    pub may_delete: bool,
    /// The results on the pages before this one.
    pub passed: u64,
    pub alternatives: Vec<Alternative>,
    pub by_id: Option<TestResult>,
    pub trend: Option<Trend>,
    pub rows: Vec<ResultSummary>,
    /// Where the next page begins, if there is one.
    pub next: Option<Cursor>,
}

impl Matches {
    /// The box held no whole reference, and its text was found inside others.
    pub fn is_widened(&self) -> bool {
        self.filter.text.is_some() && self.filter.reference.is_none() && self.tally.results > 0
    }

    pub fn is_filtered(&self) -> bool {
        self.filter != ResultFilter::default()
    }

    /// An old id is a small number, which may as well be meant as a ticket's.
    pub fn is_by_bare_old_id(&self, search: &Search) -> bool {
        let text = search.value("q");
        id_in_link(text) == Some(text) && self.by_id.as_ref().is_some_and(|found| !found.id.eq_ignore_ascii_case(text))
    }
}

pub async fn find(
    options: &DeskOptions,
    archive: &Archive,
    search: &Search,
    zone: TimeZone,
) -> Result<Matches, SearchError> {
    let filter = search_box::filter(options, archive, search).await?;
    let by_id = archive.find(id_in_link(search.value("q")).unwrap_or_default()).await?.map(|stored| stored.result);
    let Survey { tally, trend, archive: matched } = archive.survey(filter.clone(), zone).await?;
    // The charts cover the whole search, so its later pages are spared them.
    let (passed, trend) = match search.after() {
        Some(cursor) => (matched.count_up_to(filter.clone(), cursor).await?, None),
        None => (0, (tally.results > 0).then_some(trend)),
    };
    // The scan ends with the last result, and does not search the rest again.
    let left = if tally.is_estimate { u64::MAX } else { tally.results.saturating_sub(passed) };
    let page = ResultFilter { limit: Some(left.min(ROWS as u64)), ..filter.clone().without_later_results(&tally) };
    let rows: Vec<(Cursor, ResultSummary)> = matched.summaries(page, search.after()).try_concat().await?;
    let last = rows.last().filter(|_| left > ROWS as u64);
    Ok(Matches {
        alternatives: search_box::alternatives(options, archive, search, &filter, tally.results).await?,
        // The box may have widened by itself, as when its reference has just been deleted.
        may_delete: options.allow_delete && filter.text.is_none() && deletion::is_offered(archive, &filter, &tally),
        next: last.map(|(cursor, _)| *cursor),
        rows: rows.into_iter().map(|(_, row)| row).collect(),
        filter,
        tally,
        passed,
        by_id,
        trend,
    })
}
