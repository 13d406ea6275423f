//! Asks the kernel for the route to an address, as `ip route get` does (rtnetlink).

use std::io;
use std::net::IpAddr;

use netlink_packet_core::{
    Emitable, ErrorBuffer, NLM_F_REQUEST, NLMSG_ERROR, NetlinkBuffer, NetlinkMessage, NlasIterator,
};
use netlink_packet_route::link::{LinkHeader, LinkLayerType, LinkMessage};
use netlink_packet_route::route::{RouteAddress, RouteAttribute, RouteHeader, RouteMessage};
use netlink_packet_route::{AddressFamily, RouteNetlinkMessage as Request};
use netlink_sys::Socket;
use netlink_sys::protocols::NETLINK_ROUTE;

/// A gateway of another address family than the route's: two bytes of family, then the address.
const RTA_VIA: u16 = 18;

pub struct NextHop {
    pub address: IpAddr,
    pub interface: u32,
    /// Wi-Fi counts as Ethernet.
    pub is_ethernet: bool,
    /// The driver of a virtual interface, such as `veth`. Empty for a network card.
    pub driver: String,
}

/// `None` if the destination is this host, or on one of its links.
pub fn next_hop(destination: IpAddr) -> io::Result<Option<NextHop>> {
    let mut request = RouteMessage::default();
    let (family, bits, address) = match destination {
        IpAddr::V4(address) => (AddressFamily::Inet, 32, RouteAddress::Inet(address)),
        IpAddr::V6(address) => (AddressFamily::Inet6, 128, RouteAddress::Inet6(address)),
    };
    (request.header.address_family, request.header.destination_prefix_length) = (family, bits);
    request.attributes.push(RouteAttribute::Destination(address));
    let route = ask(Request::GetRoute(request))?;
    let route = &route[RouteHeader::parse(&route).map_err(io::Error::other)?.buffer_len()..];
    let gateway = attribute(route, libc::RTA_GATEWAY).or_else(|| Some(attribute(route, RTA_VIA)?.get(2..)?.to_vec()));
    let address = gateway.and_then(|bytes| {
        let ipv4 = <[u8; 4]>::try_from(bytes.as_slice()).map(IpAddr::from);
        ipv4.or_else(|_| <[u8; 16]>::try_from(bytes.as_slice()).map(IpAddr::from)).ok()
    });
    let interface = attribute(route, libc::RTA_OIF).and_then(|bytes| bytes.try_into().ok()).map(u32::from_ne_bytes);
    let Some((address, interface)) = address.zip(interface) else { return Ok(None) };

    let mut request = LinkMessage::default();
    request.header.index = interface;
    let link = ask(Request::GetLink(request))?;
    let header = LinkHeader::parse(&link).map_err(io::Error::other)?;
    let driver = attribute(&link[header.buffer_len()..], libc::IFLA_LINKINFO)
        .and_then(|info| attribute(&info, libc::IFLA_INFO_KIND))
        .unwrap_or_default();
    let driver = String::from_utf8_lossy(&driver).trim_end_matches('\0').to_owned();
    Ok(Some(NextHop { address, interface, is_ethernet: header.link_layer_type == LinkLayerType::Ether, driver }))
}

/// Only what is asked for is parsed, so that what a newer kernel adds cannot make a reply unreadable.
fn attribute(attributes: &[u8], kind: u16) -> Option<Vec<u8>> {
    let found = NlasIterator::new(attributes).map_while(Result::ok).find(|attribute| attribute.kind() == kind);
    found.map(|attribute| attribute.value().to_vec())
}

/// Returns the payload of the one reply, which the kernel queues before `send` returns.
fn ask(request: Request) -> io::Result<Vec<u8>> {
    let mut message = NetlinkMessage::from(request);
    message.header.flags = NLM_F_REQUEST;
    message.finalize();
    let mut bytes = vec![0; message.buffer_len()];
    message.serialize(&mut bytes);
    let socket = Socket::new(NETLINK_ROUTE)?;
    socket.send(&bytes, 0)?;
    let (datagram, _) = socket.recv_from_full()?;
    let reply = NetlinkBuffer::new_checked(datagram.as_slice()).map_err(io::Error::other)?;
    if reply.message_type() == NLMSG_ERROR {
        let code = ErrorBuffer::new_checked(reply.payload()).map_err(io::Error::other)?.code();
        return Err(io::Error::from_raw_os_error(code.map_or(libc::EPROTO, |code| -code.get())));
    }
    Ok(reply.payload().to_vec())
}
