//! The routes: public ones, the control socket's, and the metrics listener's.

mod admin;
mod basics;
mod body;
mod card;
pub mod client;
pub mod control;
mod cors;
mod dialects;
mod error;
mod front;
mod gate;
mod inspect;
pub mod metrics;
mod openapi;
mod page;
mod replies;
mod results;
pub mod session;
mod size_url;
mod status;
mod transfers;

use std::sync::Arc;

use axum::Router;

pub use error::ApiError;
pub use front::{MetricsSite, PublicSite};
pub use replies::{payload_headers, payload_response, public_base};
pub use status::DaemonState;

use crate::api;
use crate::config::Config;
use crate::limits::Limits;
use crate::store::Store;

/// What every route may use.
pub struct App {
    pub config: Config,
    pub limits: Arc<Limits>,
    pub store: Store,
    pub metrics: metrics::Metrics,
    pub tests: session::Sessions,
    /// Every port that serves the test, the main ones first.
    pub listeners: Vec<api::Listener>,
    pub daemon_state: DaemonState,
}

impl App {
    /// Opens the state directory's files. Call it inside the runtime.
    pub fn open(config: Config, listeners: Vec<api::Listener>, daemon_state: DaemonState) -> Arc<Self> {
        Arc::new(Self {
            limits: Limits::open(&config),
            store: Store::open(&config.results, &config.server.state_dir),
            metrics: metrics::Metrics::new(),
            tests: session::Sessions::default(),
            config,
            listeners,
            daemon_state,
        })
    }

    /// Writes out what is still in memory.
    pub fn close(&self) {
        self.limits.save();
        self.store.close();
    }
}

fn public_router(app: &Arc<App>) -> anyhow::Result<Router> {
    let areas = [
        basics::routes,
        transfers::routes,
        session::routes,
        client::routes,
        inspect::routes,
        results::routes,
        admin::routes,
        metrics::routes,
        openapi::routes,
        dialects::routes,
        page::routes,
    ];
    let mut router = Router::new().fallback(size_url::download);
    for routes in areas {
        router = router.merge(routes(app)?);
    }
    let router = dialects::front_end(app, router)?;
    Ok(cors::for_api(gate::guard(router, app), &app.config).with_state(app.clone()))
}
