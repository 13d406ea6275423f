//! Reads and changes qdiscs over rtnetlink.
//!
//! Of each reply only the header and one attribute are parsed, so that an attribute which a newer
//! kernel adds or widens cannot make an interface unreadable.

use std::collections::BTreeMap;
use std::io;

use netlink_packet_core::{
    Emitable, ErrorBuffer, NLM_F_ACK, NLM_F_CREATE, NLM_F_DUMP, NLM_F_DUMP_INTR, NLM_F_EXCL, NLM_F_REQUEST, NLMSG_DONE,
    NLMSG_ERROR, NetlinkBuffer, NetlinkMessage, NlasIterator,
};
use netlink_packet_route::RouteNetlinkMessage as Request;
use netlink_packet_route::link::{LinkHeader, LinkLayerType, LinkMessage};
use netlink_packet_route::tc::{TcAttribute, TcHandle, TcHeader, TcMessage};
use netlink_sys::protocols::NETLINK_ROUTE;
use netlink_sys::{Socket, SocketAddr};

use super::interface::{Interface, MARKER, Qdisc, SetBy};

/// A dump is cut short when an interface comes or goes meanwhile.
const DUMP_ATTEMPTS: usize = 5;

pub fn interfaces() -> io::Result<Vec<Interface>> {
    let mut qdiscs = BTreeMap::<u32, Vec<Qdisc>>::new();
    for reply in dump(&Request::GetQueueDiscipline(TcMessage::default()))? {
        let header = TcHeader::parse(&reply).map_err(io::Error::other)?;
        // ingress and clsact stand apart from the root, and outlive a change of it.
        if header.parent != TcHandle::INGRESS {
            qdiscs.entry(header.index.cast_unsigned()).or_default().push(Qdisc {
                is_root: header.parent == TcHandle::ROOT,
                handle: header.handle.major,
                kind: text_attribute(&reply[header.buffer_len()..], libc::TCA_KIND),
            });
        }
    }

    let mut interfaces = Vec::new();
    for reply in dump(&Request::GetLink(LinkMessage::default()))? {
        let link = LinkHeader::parse(&reply).map_err(io::Error::other)?;
        let name = text_attribute(&reply[link.buffer_len()..], libc::IFLA_IFNAME);
        let tree = qdiscs.remove(&link.index).unwrap_or_default();
        // A CAN bus carries no TCP, and gets pfifo_fast whatever the default is.
        if link.link_layer_type != LinkLayerType::Can
            && let Some(mut interface) = Interface::from_qdiscs(link.index, name, &tree)
        {
            if interface.set_by == SetBy::Kernel && has_filters(link.index)? {
                interface.set_by = SetBy::Administrator;
            }
            interfaces.push(interface);
        }
    }
    Ok(interfaces)
}

/// Filters on the root would be lost with it.
fn has_filters(index: u32) -> io::Result<bool> {
    let of_root = TcMessage::with_index(index.cast_signed());
    Ok(!dump(&Request::GetTrafficFilter(of_root))?.is_empty())
}

/// With a handle of its own and `NLM_F_EXCL`, this fails rather than replace a qdisc that someone
/// has set since we looked.
pub fn add_marker(interface: &Interface, kind: &str) -> io::Result<()> {
    let mut message = marker(interface);
    let kind = if interface.multi_queue { "mq" } else { kind };
    message.attributes.push(TcAttribute::Kind(kind.to_owned()));
    exchange(Request::NewQueueDiscipline(message), NLM_F_ACK | NLM_F_CREATE | NLM_F_EXCL).map(drop)
}

/// The kernel then attaches its current default, with handle 0.
pub fn delete_marker(interface: &Interface) -> io::Result<()> {
    exchange(Request::DelQueueDiscipline(marker(interface)), NLM_F_ACK).map(drop)
}

fn marker(interface: &Interface) -> TcMessage {
    let mut message = TcMessage::with_index(interface.index.cast_signed());
    message.header.parent = TcHandle::ROOT;
    message.header.handle = TcHandle { major: MARKER, minor: 0 };
    message
}

fn text_attribute(attributes: &[u8], kind: u16) -> String {
    NlasIterator::new(attributes)
        .map_while(Result::ok)
        .find(|attribute| attribute.kind() == kind)
        .map(|found| String::from_utf8_lossy(found.value()).trim_end_matches('\0').to_owned())
        .unwrap_or_default()
}

fn dump(request: &Request) -> io::Result<Vec<Vec<u8>>> {
    for _ in 1..DUMP_ATTEMPTS {
        match exchange(request.clone(), NLM_F_DUMP) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
    exchange(request.clone(), NLM_F_DUMP)
}

/// Sends one request and returns the payload of each reply.
fn exchange(request: Request, flags: u16) -> io::Result<Vec<Vec<u8>>> {
    let mut message = NetlinkMessage::from(request);
    message.header.flags = NLM_F_REQUEST | flags;
    message.finalize();
    let mut bytes = vec![0; message.buffer_len()];
    message.serialize(&mut bytes);

    let socket = Socket::new(NETLINK_ROUTE)?;
    socket.connect(&SocketAddr::new(0, 0))?;
    socket.send(&bytes, 0)?;

    let mut payloads = Vec::new();
    loop {
        let (datagram, _) = socket.recv_from_full()?;
        let mut rest = datagram.as_slice();
        while !rest.is_empty() {
            let reply = NetlinkBuffer::new_checked(rest).map_err(io::Error::other)?;
            if reply.flags() & NLM_F_DUMP_INTR != 0 {
                return Err(io::ErrorKind::Interrupted.into());
            }
            // Both kinds of last message begin with a negative errno, or 0.
            if matches!(reply.message_type(), NLMSG_DONE | NLMSG_ERROR) {
                let end = ErrorBuffer::new_checked(reply.payload()).map_err(io::Error::other)?;
                return match end.code() {
                    Some(code) if code.is_negative() => Err(io::Error::from_raw_os_error(-code.get())),
                    _ => Ok(payloads),
                };
            }
            payloads.push(reply.payload().to_vec());
            let padded = (reply.length() as usize).next_multiple_of(4);
            rest = rest.get(padded..).unwrap_or_default();
        }
    }
}
