//! A client, as the server judges it.

use std::net::IpAddr;

use crate::limits::Requester;

#[derive(Debug, Clone, Copy)]
pub struct Client {
    pub ip: IpAddr,
    /// Skips the budgets and the per-client caps.
    pub exempt: bool,
    pub via_proxy: bool,
    /// `ip` is a proxy's, and anyone may be behind it.
    pub is_hidden: bool,
}

impl Client {
    pub fn requester(&self) -> Requester {
        Requester { ip: self.ip, exempt: self.exempt }
    }
}
