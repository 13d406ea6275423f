//! A long reply from the daemon, taken line by line.

use anyhow::{Context, ensure};
use http::{Method, Response};
use http_body_util::BodyExt;
use hyper::body::Incoming;

use crate::api::ResultFilter;
use crate::ctl::control::Control;

const BROKEN_OFF: &str = "speedd broke off, so the output is incomplete; see `speedctl status`";

pub async fn post(daemon: &Control, path: &str, filter: &ResultFilter) -> anyhow::Result<Response<Incoming>> {
    daemon.request(Method::POST, path, serde_json::to_vec(filter)?.into()).await
}

pub async fn for_each(
    reply: Response<Incoming>,
    mut take: impl FnMut(&str) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut body = reply.into_body();
    let mut pending = Vec::new();
    while let Some(frame) = body.frame().await {
        pending.extend_from_slice(&frame.context(BROKEN_OFF)?.into_data().unwrap_or_default());
        let whole = pending.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        str::from_utf8(&pending[..whole])?.lines().try_for_each(&mut take)?;
        pending.drain(..whole);
    }
    ensure!(pending.is_empty(), BROKEN_OFF);
    Ok(())
}
