//! The protocols of other speed tests, each a thin module over the same transfer code.

mod admission;
mod cloudflare;
mod librespeed;
mod ndt7;
mod openspeedtest;
mod query;
mod rpm;

use std::sync::Arc;

use axum::Router;

pub use self::librespeed::{control_routes, front_end};
use super::{App, cors};

pub fn routes(app: &Arc<App>) -> anyhow::Result<Router<Arc<App>>> {
    let config = &app.config.dialects;
    let dialects = [
        (config.librespeed, librespeed::routes()),
        (config.cloudflare, cloudflare::routes()),
        (config.ndt7, ndt7::routes()),
        (config.rpm, rpm::routes()),
        (config.openspeedtest, openspeedtest::routes()),
    ];
    let enabled = dialects.into_iter().filter(|(enabled, _)| *enabled);
    Ok(enabled.fold(Router::new(), |all, (_, routes)| all.merge(cors::for_dialect(routes, &app.config))))
}
