//! Deleting from the help desk: only if it is turned on, only what was confirmed, and only by the desk's own form.

use std::net::IpAddr;
use std::sync::Arc;

use aws_lc_rs::hmac;
use axum::response::Response;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::StatusCode;
use subtle::ConstantTimeEq;

use crate::server::App;
use crate::store::{Archive, Store, StoreError};
use crate::text::safe_json;
use crate::web::desk::{self, Deletion, Search};

const OFF: &str = "Deleting is turned off. The key allow_delete under [admin] turns it on.";

/// The form that confirms a deletion.
pub struct Confirmation {
    /// A [`Deletion`] as JSON.
    deletion: String,
    signature: String,
}

impl Confirmation {
    pub fn parse(form: &[u8]) -> Option<Self> {
        let field = |wanted| form_urlencoded::parse(form).find(|(name, _)| name == wanted).map(|(_, value)| value);
        Some(Self { deletion: field("delete")?.into(), signature: field("signature").unwrap_or_default().into() })
    }
}

/// No other site can make this, as none can read the session's cookie.
fn signature(session: &str, deletion: &str) -> String {
    BASE64_URL_SAFE_NO_PAD
        .encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, session.as_bytes()), deletion.as_bytes()))
}

pub async fn ask(app: &App, archive: &Archive, session: &str, search: &Search) -> Response {
    let site = &app.config.page.title;
    if !app.config.admin.allow_delete {
        return desk::message(site, StatusCode::FORBIDDEN, OFF, search);
    }
    desk::confirm_deletion(&app.config, archive, search, |deletion| signature(session, deletion)).await
}

pub async fn carry_out(app: Arc<App>, session: &str, client: IpAddr, search: Search, form: Confirmation) -> Response {
    let answer = |status, text: &str| desk::message(&app.config.page.title, status, text, &search);
    if !app.config.admin.allow_delete {
        return answer(StatusCode::FORBIDDEN, OFF);
    }
    let is_signed = bool::from(signature(session, &form.deletion).as_bytes().ct_eq(form.signature.as_bytes()));
    let Some(deletion) = serde_json::from_str(&form.deletion).ok().filter(|_| is_signed) else {
        return answer(StatusCode::FORBIDDEN, "Nothing was deleted, as the confirmation is not from this session.");
    };
    // In a task of its own, so that a closed tab cannot leave it half done and unlogged.
    let store = app.store.clone();
    let task = tokio::spawn(async move {
        let (outcome, what) = (delete(&store, deletion).await, safe_json(&form.deletion));
        match &outcome {
            Ok(Some(results)) => tracing::info!(%client, results, %what, "deleted results in /admin"),
            Ok(None) => {}
            Err(error) => tracing::warn!(%client, %what, %error, "a deletion in /admin failed"),
        }
        outcome
    });
    match task.await.unwrap_or(Err(StoreError::Busy)) {
        Ok(Some(results)) => answer(StatusCode::OK, &format!("Deleted {}.", desk::counted(results))),
        Ok(None) => answer(StatusCode::CONFLICT, "Nothing was deleted, as more results match now than you confirmed."),
        Err(error) => answer(StatusCode::SERVICE_UNAVAILABLE, &format!("The deletion did not finish: {error}.")),
    }
}

/// `None` if results have joined the search since it was confirmed, as by an import.
async fn delete(store: &Store, deletion: Deletion) -> Result<Option<u64>, StoreError> {
    match deletion {
        Deletion::One { id } => Ok(Some(store.delete(&id).await?.into())),
        Deletion::Search { filter, results, is_pooled } => {
            let archive = if is_pooled { Archive::of_all_sites(store).await } else { Archive::of_this_site(store) };
            if archive.is_pooled() != is_pooled {
                return Err(StoreError::Pool("it has gone away since the confirmation".to_owned()));
            }
            match archive.count((*filter).clone()).await? <= results {
                true => archive.delete_matching(*filter).await.map(Some),
                false => Ok(None),
            }
        }
    }
}
