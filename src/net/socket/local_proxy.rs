//! What the kernel shows of a peer on this host: whether it relays for another host, and what it sends with.

use std::net::IpAddr;
use std::time::Duration;

use tokio::time::Instant;

use super::connection::Connection;
use super::table::{Socket, SocketTable};
use super::tcp_info::TcpInfo;

/// A tunnel passes on what it has received within this time.
const FORWARDING_TIME: Duration = Duration::from_millis(50);

/// Whether the peer is a program on this host that passes on another host's bytes. Call it once it has sent some.
///
/// It goes by the kernel's counters alone, which the other host cannot forge. If they cannot be read, the answer is
/// yes. Each connection is judged once.
pub async fn is_local_relay(connection: &Connection) -> bool {
    if connection.relayed || !is_on_this_host(connection.peer.ip(), connection) || connection.socket().is_none() {
        return false;
    }
    *connection.is_local_relay.get_or_init(|| async { has_source(connection).await.unwrap_or(true) }).await
}

/// Whether the peer's user, or root on its behalf, has a connection with another host from which the request may have come.
async fn has_source(connection: &Connection) -> Option<bool> {
    // Data may flow meanwhile. So what came in is read before the listing, and what went out after it.
    let (asked, before) = (Instant::now(), connection.tcp_info()?);
    let table = SocketTable::current().await.ok()?;
    if table.external.is_empty() {
        return Some(false);
    }
    let replied = sent_once(&connection.tcp_info()?);
    let request_age = table.ended - asked + Duration::from_millis(before.last_data_recv.into());
    let peer = table.internal.get(&(connection.peer, connection.local))?;
    let own_listener = table.listener_of(connection.socket()?.local_addr().ok()?);
    // The peer's FIN counts as a byte.
    let request_bytes = before.bytes_received.saturating_sub(1);

    let is_source = |other: &Socket| {
        let listener = table.listener_of(other.local);
        // Such as socat's: it was accepted, brought the whole request, and has been sent no more than speedd has sent.
        let is_forwarded =
            listener.is_some() && other.info.bytes_received >= request_bytes && sent_once(&other.info) <= replied;
        let is_recent = Duration::from_millis(other.info.last_data_recv.into()) <= request_age + FORWARDING_TIME;
        // Such as ssh's or stunnel's, which has traffic of its own and may compress.
        let is_tunnel = is_recent && other.cgroup == peer.cgroup;
        // inetd, and socat with `su`, accept as root and connect as another user.
        let is_handed_down = is_recent && is_forwarded && other.user == 0;
        (other.user == peer.user && (is_forwarded || is_tunnel) || is_handed_down)
            && (listener.is_none() || listener != own_listener)
    };
    Some(table.external.iter().any(|other| other.info.bytes_received > 1 && is_source(other)))
}

fn sent_once(info: &TcpInfo) -> u64 {
    info.bytes_sent.saturating_sub(info.bytes_retrans)
}

pub fn is_on_this_host(peer: IpAddr, connection: &Connection) -> bool {
    peer.is_loopback() || peer == connection.local.ip()
}

/// What the proxy that made `connection` sends with: to `client`, else to any other host, else to speedd. `None` if
/// the proxy is on another host, or in another network namespace.
pub async fn proxy_congestion_control(connection: &Connection, client: IpAddr) -> Option<String> {
    let peer = connection.socket_peer().filter(|peer| is_on_this_host(peer.ip(), connection))?;
    let table = SocketTable::current().await.ok()?;
    let inward = table.internal.get(&(peer, connection.local))?;
    let to_client = table.external.iter().find(|socket| socket.remote.ip() == client);
    let to_any = || table.external.iter().find(|socket| socket.user == inward.user);
    Some(to_client.or_else(to_any).unwrap_or(inward).algorithm.clone())
}

impl Connection {
    /// Whether a program on this host names a client that has no connection with this host, as a tunnel does.
    pub async fn is_only_named(&self, client: IpAddr) -> bool {
        if client.is_loopback() || !self.socket_peer().is_none_or(|peer| is_on_this_host(peer.ip(), self)) {
            return false;
        }
        !SocketTable::current().await.is_ok_and(|table| table.external.iter().any(|it| it.remote.ip() == client))
    }

    /// How many routers the peer's SYN passed. Systems start at a TTL of 64, 128 or 255, and Linux keeps the one that
    /// arrived as the socket's TTL for multicast.
    pub fn routers_passed(&self) -> Option<u8> {
        const LONGEST_ROUTE: u8 = 31;
        let (socket, is_ipv4) = (self.socket()?, self.socket_peer()?.is_ipv4());
        let socket = socket2::SockRef::from(&socket);
        let ttl =
            u8::try_from(if is_ipv4 { socket.multicast_ttl_v4() } else { socket.multicast_hops_v6() }.ok()?).ok()?;
        [64u8, 128, 255]
            .into_iter()
            .find_map(|first| first.checked_sub(ttl))
            .filter(|routers| *routers <= LONGEST_ROUTE)
    }
}
