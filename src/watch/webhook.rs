//! Sends alerts to the webhook, and tries again until each has arrived.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use http_body_util::{BodyExt, Limited};
use percent_encoding::percent_decode_str;
use serde_json::json;
use tokio::time::timeout;

use super::alert::{Alert, Event};
use super::clock::now_ms;
use super::state::Shared;
use crate::client::http::{Target, full};
use crate::config::alerts::{Alerts, Format};

const PATIENCE: Duration = Duration::from_secs(10);
/// The pause after a failure doubles from the first of these to the second.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

pub async fn deliver(shared: Arc<Shared>) {
    if shared.alerts.webhook.0.is_none() {
        return;
    }
    let mut pause = SHORTEST_PAUSE;
    loop {
        let next = shared.state().alerter.next(now_ms());
        let Some(alert) = next else {
            let _ = timeout(Duration::from_secs(60), shared.alert_raised.notified()).await;
            continue;
        };
        match send(&shared.alerts, &alert).await {
            Ok(()) => {
                tracing::info!(title = alert.title, "sent an alert");
                shared.state().alerter.sent(&alert);
                (shared.state().alerts_problem, pause) = (None, SHORTEST_PAUSE);
                shared.save().await;
            }
            Err(error) => {
                let problem = format!("{error:#}");
                if shared.state().alerts_problem.replace(problem.clone()).is_none() {
                    tracing::warn!(problem, "cannot send an alert yet");
                }
                // A new alert may be the line's recovery, after which the old pause is too long.
                let is_new = timeout(pause, shared.alert_raised.notified()).await.is_ok();
                pause = if is_new { SHORTEST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            }
        }
    }
}

/// One attempt. The error names only the webhook's host, as the rest of its URL is a secret.
pub async fn send(config: &Alerts, alert: &Alert) -> anyhow::Result<()> {
    let url =
        config.webhook.0.as_ref().context("no webhook is set; add `webhook` under [alerts], and restart speedd")?;
    let path = url.query.as_ref().map_or(url.path.clone(), |query| format!("{}?{query}", url.path));
    let (mut headers, body) = encode(config.format, alert);
    let credentials = url.user.as_ref().map(|user| percent_decode_str(user).collect::<Vec<u8>>());
    let authorization = credentials.map(|pair| format!("Basic {}", BASE64_STANDARD.encode(pair)));
    headers.extend(authorization.as_deref().map(|value| ("authorization", value)));
    let post = async {
        let mut conn = Target::parse(&url.origin)?.connect().await?;
        let reply = conn.send(Method::POST, &path, &headers, full(body)).await;
        reply.with_context(|| format!("{} closed the connection", url.origin))
    };
    let silent = || format!("{} did not answer in {} s", url.origin, PATIENCE.as_secs());
    let (head, body) = timeout(PATIENCE, post).await.ok().with_context(silent)??.into_parts();
    // Closing at once would reset the connection while the receiver still writes.
    let _ = timeout(Duration::from_secs(1), Limited::new(body, 64 << 10).collect()).await;
    ensure!(head.status.is_success(), "{} answered {}", url.origin, head.status);
    Ok(())
}

fn encode(format: Format, alert: &Alert) -> (Vec<(&'static str, &str)>, String) {
    let Alert { title, message, .. } = alert;
    let body = match format {
        Format::Ntfy => {
            let (priority, tag) = match alert.event {
                Event::Outage | Event::Slow => ("high", "warning"),
                Event::Summary => ("default", "warning"),
                Event::Recovery | Event::SpeedRecovery | Event::Trial => ("default", "white_check_mark"),
            };
            let text = ("content-type", "text/plain; charset=utf-8");
            return (vec![text, ("title", title), ("priority", priority), ("tags", tag)], message.clone());
        }
        Format::Json => json!(alert),
        Format::Slack => {
            let escaped = message.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            json!({"text": format!("*{title}*\n{escaped}")})
        }
        Format::Discord => {
            let content: String = format!("**{title}**\n{message}").chars().take(2000).collect();
            json!({"content": content, "allowed_mentions": {"parse": []}})
        }
    };
    (vec![("content-type", "application/json")], body.to_string())
}
