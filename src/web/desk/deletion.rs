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
use crate::api::{Operand, ResultFilter, Tally};
use crate::store::Store;

/// What is confirmed. It holds the filter and not the search, whose box may mean something else a moment later.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Deletion {
    One { id: String },
    Search { filter: Box<ResultFilter>, results: u64 },
}

#[derive(Template)]
#[template(path = "desk/deletion.html")]
struct Question<'a> {
    site: &'a str,
    search: &'a Search,
    conditions: Vec<(&'static str, Operand)>,
    tally: Tally,
    json: String,
    signature: String,
}

/// `sign` binds the deletion, as JSON, to the session.
pub async fn confirm_deletion(site: &str, store: &Store, search: &Search, sign: impl Fn(&str) -> String) -> Response {
    match proposal(store, search).await {
        Ok(Some(Proposal { deletion, conditions, tally })) => {
            let json = serde_json::to_string(&deletion).unwrap_or_default();
            respond(StatusCode::OK, &Question { site, search, conditions, tally, signature: sign(&json), json })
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

async fn proposal(store: &Store, search: &Search) -> Result<Option<Proposal>, Unanswered> {
    if let Some(id) = search.get("id") {
        return Ok(store.find(id).await?.map(|result| {
            let mut conditions = ResultFilter { reference: result.reference, ..ResultFilter::default() }.conditions();
            conditions
                .extend([("the time is", Operand::Time(result.time)), ("the id is", Operand::Text(result.id.clone()))]);
            let tally = Tally { results: 1, ..Tally::default() };
            Proposal { deletion: Deletion::One { id: result.id }, conditions, tally }
        }));
    }
    let filter = reading::filter(store, search, Timestamp::now()).await?;
    if filter == ResultFilter::default() {
        return Err(Unanswered::BadValue("Search for the results to delete first.".to_owned()));
    }
    let (conditions, tally) = (filter.conditions(), store.tally(filter.clone()).await?);
    let deletion = Deletion::Search { filter: Box::new(filter.without_later_results(&tally)), results: tally.results };
    Ok((tally.results > 0).then_some(Proposal { deletion, conditions, tally }))
}
