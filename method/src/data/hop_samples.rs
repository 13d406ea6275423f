//! Probes of the routers between a client and the server. They hold no address.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::Point;
use crate::limits::{CLOCK_SLACK_S, MAX_PING_MS};

/// As far as traceroute looks.
pub const MAX_HOPS: u8 = 30;
/// Of all hops together. A client spreads them over its test.
pub const MAX_HOP_PROBES: usize = 15_000;

/// Of the IP packet. It fits PPPoE and most tunnels.
pub const LARGE_PROBE_BYTES: usize = 1420;

/// What a gateway is, as far as the routing table shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum HopKind {
    /// A router on the local network.
    Router,
    /// It may be the client's own machine, as seen from a container.
    Bridge,
    /// The far end of a tunnel or of a modem's link, or the provider's own router.
    #[serde(other)]
    Remote,
}

/// What a hop's address says of its owner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum AddressKind {
    /// Of a range that home routers use, and providers do not.
    Household,
    /// Of a range that Docker and Podman give their bridges.
    Container,
    /// Another private one, which a home or a provider may use.
    Private,
    /// The server's own, so this router translates addresses for it.
    Server,
    #[default]
    #[serde(other)]
    Other,
}

impl AddressKind {
    /// `first` is the address from which the first hop answers.
    pub fn of(hop: IpAddr, first: Option<IpAddr>, server: IpAddr) -> Self {
        match (hop, first, server) {
            _ if hop == server => Self::Server,
            (IpAddr::V4(hop), _, IpAddr::V4(server)) => match (hop.octets(), server.octets()) {
                // A network that numbers its servers so numbers its other routers so too.
                ([192, 168, ..], [192, 168, ..]) => Self::Private,
                ([192, 168, ..], _) => Self::Household,
                ([10, 0, 0, _], _) if !server.is_private() => Self::Household,
                ([172, 17..=31, 0, 1] | [10, 88 | 89, _, 1], _) => Self::Container,
                _ if hop.is_private() => Self::Private,
                _ => Self::Other,
            },
            // A home gets a /56 as a rule.
            (IpAddr::V6(hop), Some(IpAddr::V6(first)), IpAddr::V6(server)) => {
                let [hop, first, server] = [hop, first, server].map(|address| address.to_bits() >> 72);
                if hop == first && server != first { Self::Household } else { Self::Other }
            }
            _ => Self::Other,
        }
    }
}

/// The probes of one router.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct HopSamples {
    /// Counted from the end that probes.
    #[cfg_attr(feature = "schemas", schema(maximum = 255))]
    pub ttl: u8,
    pub address_kind: AddressKind,
    /// When a probe left, and how many milliseconds its reply took.
    #[cfg_attr(feature = "schemas", schema(value_type = Vec<Vec<f64>>))]
    pub replies: Vec<Point>,
    /// When each probe left that got no reply.
    pub lost: Vec<f64>,
    /// When each large probe left, and 1 if it got no reply or else 0. They are not among the others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schemas", schema(value_type = Vec<Vec<f64>>))]
    pub large: Vec<Point>,
}

/// A client's probes of its route.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, utoipa::ToSchema))]
#[serde(default)]
pub struct RouteSamples {
    /// Null if the route has none, as on the server's own link or with PPPoE.
    pub gateway: Option<HopKind>,
    /// The first link is a tunnel, which hides the routers that carry it.
    pub is_tunnel: bool,
    /// The least TTL that reaches the server, if it is known.
    #[cfg_attr(feature = "schemas", schema(maximum = 255))]
    pub server_ttl: Option<u8>,
    /// In order of their TTL.
    pub hops: Vec<HopSamples>,
}

impl HopSamples {
    pub fn probes(&self) -> usize {
        self.replies.len() + self.lost.len()
    }

    /// The milliseconds of the replies to the probes sent between two times.
    pub(crate) fn between(&self, from: f64, to: f64) -> Vec<f64> {
        self.replies.iter().filter(|[t, _]| (from..=to).contains(t)).map(|[_, ms]| *ms).collect()
    }
}

impl RouteSamples {
    pub fn hop(&self, ttl: u8) -> Option<&HopSamples> {
        self.hops.iter().find(|hop| hop.ttl == ttl)
    }

    /// Adds the hop if it is new.
    pub fn hop_mut(&mut self, ttl: u8) -> &mut HopSamples {
        let index = self.hops.binary_search_by_key(&ttl, |hop| hop.ttl).unwrap_or_else(|index| {
            self.hops.insert(index, HopSamples { ttl, ..HopSamples::default() });
            index
        });
        &mut self.hops[index]
    }

    pub fn probes(&self) -> usize {
        self.hops.iter().map(|hop| hop.probes() + hop.large.len()).sum()
    }

    /// Takes what is plausible from a report.
    pub(crate) fn hear(&mut self, heard: Self, now: f64) {
        let is_ttl = |ttl: &u8| (1..=MAX_HOPS).contains(ttl);
        let is_past = |t: &f64| (0.0..=now + CLOCK_SLACK_S).contains(t);
        (self.gateway, self.is_tunnel) = (heard.gateway, heard.is_tunnel);
        self.server_ttl = heard.server_ttl.filter(is_ttl).or(self.server_ttl);
        for heard in heard.hops.into_iter().filter(|hop| is_ttl(&hop.ttl)) {
            let room = MAX_HOP_PROBES.saturating_sub(self.probes());
            let hop = self.hop_mut(heard.ttl);
            hop.address_kind = heard.address_kind;
            if heard.probes() + heard.large.len() <= room {
                let is_plausible = |[t, ms]: &Point| is_past(t) && (0.0..=MAX_PING_MS).contains(ms);
                hop.replies.extend(heard.replies.into_iter().filter(is_plausible));
                hop.lost.extend(heard.lost.into_iter().filter(is_past));
                hop.large.extend(heard.large.into_iter().filter(|[t, lost]| is_past(t) && [0.0, 1.0].contains(lost)));
            }
        }
    }
}
