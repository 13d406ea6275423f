//! Who is asking: the address that a request is counted against, and whether it is exempt.

mod forwarded;
mod identity;
mod request;

pub use identity::Client;
#[cfg(test)]
pub use request::Doc;
pub use request::routes;
