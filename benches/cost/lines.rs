//! Clients at the rates of real lines, each behind a shaper of its own.
//!
//! Packets are steered so that the first core does all of the server's work, that on timers and ACKs included, and the
//! second does all that of the router and the clients.

use std::fmt::Write;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use speedd_lab::line::Namespace;

use crate::servers::{ADDRESS, Server};
use crate::transfers::{Load, Transfers};

/// How many clients, and the Mbit/s of each.
pub type Crowd = (u8, u32);

/// As in a test.
const CONNECTIONS_EACH: usize = 4;
const LOAD_TIME: Duration = Duration::from_secs(4);
/// A run that carries less of its lines' rate does not show their cost, unless the server's core is what held it.
const MIN_FILLED: f64 = 0.7;
const TRIES: usize = 4;

pub struct Lines {
    crowd: Crowd,
    pub homes: Namespace,
    router: Namespace,
}

impl Lines {
    pub fn connect(server: &Namespace, crowd: Crowd) -> Result<Self> {
        let (router, homes, (clients, mbps)) = (Namespace::new()?, Namespace::new()?, crowd);
        let (server_name, homes_name) = (server.name(), homes.name());
        let mut script = format!(
            "ip link add core up type veth peer name eth0 netns {server_name}; ip address add 10.9.0.254/24 dev core
             ip link add access up type veth peer name eth0 netns {homes_name}; ip address add 100.64.0.254/24 dev access
             echo 2 >/sys/class/net/core/queues/rx-0/rps_cpus
             tc qdisc add dev core root handle 1: htb; tc qdisc add dev access root handle 1: htb\n"
        );
        // The bucket holds 2 ms, and the queue 30 ms.
        let (burst, queue) = (mbps * 250, mbps * 3750);
        for n in 1..=clients {
            writeln!(script, "ip -n {homes_name} address add 100.64.0.{n}/24 dev eth0")?;
            for (device, end) in [("access", "dst"), ("core", "src")] {
                writeln!(
                    script,
                    "tc class add dev {device} parent 1: classid 1:{n} htb rate {mbps}mbit burst {burst} cburst {burst} quantum 65536
                     tc qdisc add dev {device} parent 1:{n} bfifo limit {queue}
                     tc filter add dev {device} parent 1: prio 1 protocol ip u32 match ip {end} 100.64.0.{n} flowid 1:{n}"
                )?;
            }
        }
        router.set("ipv4/ip_forward", "1")?;
        router.shell(&script)?;
        homes.shell("ip link set eth0 up; ip route add default via 100.64.0.254 congctl cubic")?;
        server.shell(&format!(
            "ip address add {ADDRESS}/24 dev eth0; ip link set eth0 up; ip route add default via 10.9.0.254 congctl bbr
             echo 1 >/sys/class/net/eth0/queues/rx-0/rps_cpus"
        ))?;
        Ok(Self { crowd, homes, router })
    }

    /// The seconds for which the server's core works for each GB, from the start of a load as long as a test's.
    pub fn cost(&self, server: &Server, load: Load) -> Result<f64> {
        // The clients' core has little to spare, so a busy neighbour of this machine can spoil a try.
        (1..TRIES).find_map(|_| self.try_cost(server, load).ok()).map_or_else(|| self.try_cost(server, load), Ok)
    }

    fn try_cost(&self, server: &Server, load: Load) -> Result<f64> {
        let (clients, mbps) = self.crowd;
        let sources = (1..=clients).flat_map(|n| [[100, 64, 0, n].into(); CONNECTIONS_EACH]);
        let transfers = self.homes.run(|| Transfers::connect(server, load, sources))?;
        let (idle_s, bytes, seconds) = transfers.beside(|| {
            let (idle_before, bytes_before, began) = (idle_s()?, carried(load)?, std::time::Instant::now());
            std::thread::sleep(LOAD_TIME);
            Ok((idle_s()? - idle_before, carried(load)? - bytes_before, began.elapsed().as_secs_f64()))
        })?;
        let filled = bytes * 8e-6 / seconds / f64::from(u32::from(clients) * mbps);
        let is_core_full = idle_s < 0.1 * seconds;
        ensure!(filled >= MIN_FILLED || is_core_full, "the lines carried only {:.0} % of their rate", filled * 100.0);
        Ok((seconds - idle_s) / (bytes / 1e9))
    }
}

impl Drop for Lines {
    /// A namespace's devices go only some time after it, and the next lines need the name.
    fn drop(&mut self) {
        let _ = self.router.ip("link delete core");
    }
}

/// Of the first core. The kernel times idleness exactly, where it only samples the work.
fn idle_s() -> Result<f64> {
    let stat = std::fs::read_to_string("/proc/stat")?;
    let fields = stat.lines().find_map(|line| line.strip_prefix("cpu0 ")).context("no first core")?;
    Ok(fields.split(' ').skip(3).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
}

/// The bytes that have crossed the server's interface in the load's direction.
fn carried(load: Load) -> Result<f64> {
    let devices = std::fs::read_to_string("/proc/thread-self/net/dev")?;
    let fields = devices.lines().find_map(|line| line.trim().strip_prefix("eth0:")).context("no interface")?;
    Ok(fields.split_whitespace().nth(if load == Load::Upload { 0 } else { 8 }).context("no count")?.parse()?)
}
