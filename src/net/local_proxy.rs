//! The congestion control of a proxy on this host, read from its sockets as `ss` does (sock_diag).

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use netlink_packet_core::Parseable;
use netlink_packet_sock_diag::SockDiagMessage;
use netlink_packet_sock_diag::constants::{AF_INET, AF_INET6, IPPROTO_TCP};
use netlink_packet_sock_diag::inet::nlas::Nla;
use netlink_packet_sock_diag::inet::{ExtensionFlags, InetRequest, InetResponse, SocketId, StateFlags};
use netlink_sys::protocols::NETLINK_SOCK_DIAG;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use super::connection::Connection;
use super::netlink;

/// Listing every socket is costly, so it is done no more often than this, however many clients ask.
const LISTING_INTERVAL: Duration = Duration::from_millis(250);

static LATEST: Mutex<Option<(Instant, Vec<Socket>)>> = Mutex::const_new(None);

struct Socket {
    local: SocketAddr,
    remote: IpAddr,
    user: u32,
    algorithm: String,
}

/// What the proxy that made `connection` sends to `client` with. `None` if the proxy is on another host, or in
/// another network namespace.
pub async fn proxy_congestion_control(connection: &Connection, client: IpAddr) -> Option<String> {
    let peer = connection.socket_peer()?;
    if !peer.ip().is_loopback() && peer.ip() != connection.local.ip() {
        return None;
    }
    let asked = Instant::now();
    let mut latest = LATEST.lock().await;
    if latest.as_ref().is_none_or(|(listed, _)| *listed < asked) {
        sleep_until(latest.as_ref().map_or(asked, |(listed, _)| *listed + LISTING_INTERVAL)).await;
        *latest = Some((Instant::now(), tokio::task::spawn_blocking(list).await.ok()?));
    }
    algorithm(&latest.as_ref()?.1, peer, client)
}

/// That of the proxy's connection to the client, else of one to any other host, else of its connection to speedd.
fn algorithm(sockets: &[Socket], peer: SocketAddr, client: IpAddr) -> Option<String> {
    let inward = sockets.iter().find(|socket| socket.local == peer)?;
    let mut outward =
        sockets.iter().filter(|socket| socket.remote != socket.local.ip() && !socket.remote.is_loopback());
    let to_client = outward.clone().find(|socket| socket.remote == client);
    Some(to_client.or_else(|| outward.find(|socket| socket.user == inward.user)).unwrap_or(inward).algorithm.clone())
}

fn list() -> Vec<Socket> {
    let families = [(AF_INET, SocketId::new_v4()), (AF_INET6, SocketId::new_v6())];
    families.into_iter().flat_map(|(family, any)| established(family, any).unwrap_or_default()).collect()
}

fn established(family: u8, socket_id: SocketId) -> io::Result<Vec<Socket>> {
    let (extensions, states) = (ExtensionFlags::CONG, StateFlags::ESTABLISHED);
    let request = InetRequest { family, protocol: IPPROTO_TCP, extensions, states, socket_id };
    let replies = netlink::dump(NETLINK_SOCK_DIAG, SockDiagMessage::InetRequest(request))?;
    Ok(replies.iter().filter_map(|reply| describe(&InetResponse::parse(reply.as_slice()).ok()?)).collect())
}

fn describe(InetResponse { header, nlas }: &InetResponse) -> Option<Socket> {
    let ends = &header.socket_id;
    Some(Socket {
        local: SocketAddr::new(ends.source_address.to_canonical(), ends.source_port),
        remote: ends.destination_address.to_canonical(),
        user: header.uid,
        algorithm: nlas
            .iter()
            .find_map(|nla| if let Nla::Congestion(name) = nla { Some(name.clone()) } else { None })?,
    })
}
