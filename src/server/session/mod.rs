//! speedd's own test: ties a client's requests together, samples them, and gives the result.

mod demand;
mod lifecycle;
mod outcome;
mod pulse;
mod received;
mod registry;
mod routes;
mod run;
mod sampler;
mod sent;

pub use registry::Sessions;
#[cfg(test)]
pub use routes::Doc;
pub use routes::routes;
