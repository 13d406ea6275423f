//! What speedctl does on the network.

pub mod compare;
pub mod engine;
pub mod http;
pub mod inspect;
pub mod rpm;
pub mod sites;
pub mod variant;
