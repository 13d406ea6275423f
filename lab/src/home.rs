//! A home: a client, an emulated local link to its router, and the router's emulated line to the server.
//!
//! A relay carries bare IP packets, while the client must see Ethernet. So an access point, which no packet's TTL
//! gives away, stands between the two.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::Result;

use crate::line::{DEVICE, Line, Namespace, Relay, Spec, plug};

const CLIENT_MAC: &str = "02:00:00:00:00:02";
const ACCESS_POINT_MAC: &str = "02:00:00:00:00:03";

pub struct Home {
    _local_link: Relay,
    _access_point: Namespace,
    pub client: Namespace,
    pub router: Arc<Namespace>,
    /// Its client is the router.
    pub line: Line,
}

impl Home {
    /// `line` decides the IP version. The client may open ICMP sockets, and sends with cubic.
    pub fn start(local_link: &Spec, line: &Spec) -> Result<Self> {
        let (client, access_point, router) = (Namespace::new()?, Namespace::new()?, Arc::new(Namespace::new()?));
        let (network, prefix, family, ttl) = match line.ipv6 {
            true => ("fd07::", "64 nodad", "ip6", "hoplimit"),
            false => ("192.168.7.", "24", "ip", "ttl"),
        };
        let [gateway, own, between] = [1, 2, 3].map(|host| format!("{network}{host}").parse::<IpAddr>());
        let (gateway, own) = (gateway?, own?);
        let ends = (plug(&router, "local", gateway, local_link)?, plug(&access_point, "local", between?, local_link)?);
        let (line, relay) = (Line::start_for(router.clone(), line)?, Relay::start(local_link, ends.0, ends.1)?);
        let (server, client_ns) = (line.server_ip(), client.name());
        line.server().ip(&format!("route add {own} dev {DEVICE}"))?;
        for forwarder in [&*router, &access_point] {
            forwarder.set("ipv4/ip_forward", "1")?;
            forwarder.set("ipv6/conf/all/forwarding", "1")?;
        }
        access_point.shell(&format!(
            "ip link add air address {ACCESS_POINT_MAC} type veth peer name air netns {client_ns}
             ip link set air up
             ip route add {own} dev air
             ip neighbour add {own} lladdr {CLIENT_MAC} dev air
             ip route add {server} dev local
             nft 'add table {family} hide; add chain {family} hide pre {{ type filter hook prerouting priority 0; }}'
             nft add rule {family} hide pre {family} {ttl} 1 {family} {ttl} set 2"
        ))?;
        // On a bare veth, the router would look like a container's bridge.
        client.shell(&format!(
            "ip link set air up
             ip link add wifi link air address {CLIENT_MAC} type macvlan
             ip link set wifi up
             ip address add {own}/{prefix} dev wifi
             ip neighbour add {gateway} lladdr {ACCESS_POINT_MAC} dev wifi
             ip route add {server} via {gateway} congctl cubic"
        ))?;
        client.set("ipv4/ping_group_range", "0 2147483647")?;
        Ok(Self { _local_link: relay, _access_point: access_point, client, router, line })
    }
}
