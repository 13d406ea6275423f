//! One end of a relay.

use std::net::IpAddr;

use anyhow::{Context, Result};
use tun_tap::{Iface, Mode};

use super::namespace::Namespace;
use super::spec::Spec;

pub fn plug(namespace: &Namespace, name: &str, address: IpAddr, spec: &Spec) -> Result<Iface> {
    let device = namespace
        .run(|| Iface::without_packet_info(name, Mode::Tun))
        .context("cannot make a TUN device with /dev/net/tun")?;
    device.set_non_blocking()?;
    // No IPv6 chatter to use up random numbers, and a long ring so that only the line drops.
    namespace.ip(&format!("link set {name} addrgenmode none txqueuelen 20000 mtu {}", spec.mtu))?;
    namespace.ip(&format!("link set {name} up"))?;
    let prefix = if address.is_ipv6() { "64 nodad" } else { "24" };
    namespace.ip(&format!("address add {address}/{prefix} dev {name}"))?;
    Ok(device)
}
