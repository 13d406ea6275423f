//! The page that says what a deletion would take, and asks.

use askama::Template;
use axum::response::Response;
use http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::format::counted;
use super::reading::{self, Unanswered};
use super::reply::{message, respond};
use super::search::Search;
use crate::api::{Operand, ResultFilter, StoredResult, Tally};
use crate::config::Config;
use crate::store::Archive;

/// What is confirmed. It holds the filter and not the search, whose box may mean something else a moment later.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Deletion {
    One { id: String },
    Search { filter: Box<ResultFilter>, results: u64, is_pooled: bool },
}

#[derive(Template)]
#[template(path = "desk/deletion.html")]
struct Question<'a> {
    site: &'a str,
    search: &'a Search,
    conditions: Vec<(&'static str, Operand)>,
    tally: Tally,
    warning: Option<String>,
    json: String,
    signature: String,
}

/// `sign` binds the deletion, as JSON, to the session.
pub async fn confirm_deletion(
    config: &Config,
    archive: &Archive,
    search: &Search,
    sign: impl Fn(&str) -> String,
) -> Response {
    let (site, warning) = (&config.page.title, archive.warning());
    match proposal(config, archive, search).await {
        Ok(Some(Proposal { deletion, conditions, tally })) => {
            let json = serde_json::to_string(&deletion).unwrap_or_default();
            respond(
                StatusCode::OK,
                &Question { site, search, conditions, tally, warning, signature: sign(&json), json },
            )
        }
        Ok(None) => message(site, StatusCode::NOT_FOUND, "There is no such result to delete.", search),
        Err(error) => message(site, error.status(), &error.to_string(), search),
    }
}

struct Proposal {
    deletion: Deletion,
    conditions: Vec<(&'static str, Operand)>,
    tally: Tally,
}

async fn proposal(config: &Config, archive: &Archive, search: &Search) -> Result<Option<Proposal>, Unanswered> {
    if let Some(id) = search.get("id") {
        return Ok(archive.find(id).await?.map(|StoredResult { result, .. }| {
            let mut conditions = ResultFilter { reference: result.reference, ..ResultFilter::default() }.conditions();
            conditions
                .extend([("the time is", Operand::Time(result.time)), ("the id is", Operand::Text(result.id.clone()))]);
            let tally = Tally { results: 1, ..Tally::default() };
            Proposal { deletion: Deletion::One { id: result.id }, conditions, tally }
        }));
    }
    let filter = reading::filter(config, archive, search, Timestamp::now()).await?;
    if filter == ResultFilter::default() {
        return Err(Unanswered::BadValue("Search for the results to delete first.".to_owned()));
    }
    let (conditions, tally) = (filter.conditions(), archive.tally(filter.clone()).await?);
    let deletion = Deletion::Search {
        filter: Box::new(filter.without_later_results(&tally)),
        results: tally.results,
        is_pooled: archive.is_pooled(),
    };
    Ok((tally.results > 0).then_some(Proposal { deletion, conditions, tally }))
}
