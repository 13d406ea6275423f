//! Subscribers who all test at once, each behind a shaper of their own at one router.

use std::fmt::Write;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use speedd_lab::line::Namespace;
use speedd_lab::process::{cpu_time, kib};
use speedd_lab::{Daemon, speedctl};

use crate::judge;

const MBPS: f64 = 10.0;
/// The shapers count Ethernet's header too.
const PAYLOAD_MBPS: f64 = MBPS * 1448.0 / 1514.0;
/// 30 ms at that rate.
const QUEUE_BYTES: u32 = 37_500;

/// A home for each subscriber, behind the router. Both directions are shaped there. A veth passes the server's bursts
/// of 64 KiB on whole, and htb would drop each as one packet. tbf splits them first, as a wire does.
fn connect(server: &Namespace, router: &Namespace, subscribers: u8) -> Result<Vec<Namespace>> {
    let mut script = format!(
        "ip link add core type veth peer name eth0 netns {}; ip link set core up; ip address add 10.9.0.254/24 dev core
         tc qdisc add dev core root handle 1: htb\n",
        server.name()
    );
    let homes: Vec<_> = (0..subscribers).map(|_| Namespace::new()).collect::<Result<_>>()?;
    for (n, home) in (1..).zip(&homes) {
        let name = home.name();
        writeln!(
            script,
            "ip link add h{n} type veth peer name eth0 netns {name}; ip link set h{n} up; ip address add 100.64.{n}.1/24 dev h{n}
             tc qdisc add dev h{n} root tbf rate {MBPS}mbit burst 6250 limit {QUEUE_BYTES}
             tc class add dev core parent 1: classid 1:{n} htb rate {MBPS}mbit burst 6250 cburst 6250 quantum 1514
             tc qdisc add dev core parent 1:{n} bfifo limit {QUEUE_BYTES}
             tc filter add dev core parent 1: protocol ip u32 match ip src 100.64.{n}.2 flowid 1:{n}
             ip -n {name} address add 100.64.{n}.2/24 dev eth0; ip -n {name} link set eth0 up
             ip -n {name} route add default via 100.64.{n}.1 congctl cubic"
        )?;
    }
    router.set("ipv4/ip_forward", "1")?;
    router.shell(&script)?;
    server.shell("ip address add 10.9.0.1/24 dev eth0; ip link set eth0 up; ip route add default via 10.9.0.254")?;
    Ok(homes)
}

/// The KiB in the buffers of a namespace's TCP sockets.
fn socket_kib(server: &Namespace) -> Result<f64> {
    let sockets = String::from_utf8(server.command("ss").arg("-Htm").output()?.stdout)?;
    let held = sockets.split(['(', ',']).filter_map(|field| field.strip_prefix(['r', 'w'])?.parse::<f64>().ok());
    Ok(held.sum::<f64>() / 1024.0)
}

pub fn run(subscribers: u8) -> Result<bool> {
    let (server, router) = (Namespace::new()?, Namespace::new()?);
    let homes = connect(&server, &router, subscribers)?;
    let plan = "[[plans]]\nname = 'Ten'\ndownload_mbps = 10\nupload_mbps = 10\nnetworks = ['100.64.0.0/10']";
    let toml = format!("server.capacity_mbps = 10000\nlimits.concurrent_tests = {subscribers}\n{plan}");
    let daemon = Daemon::start_in(server.name(), [10, 9, 0, 1], &toml);
    // Real clients have processors of their own, so here they yield to the server.
    let test = |home: &Namespace| {
        home.command("nice")
            .env("TOKIO_WORKER_THREADS", "1")
            .arg("-19")
            .arg(speedctl())
            .args(["test", "--json", &daemon.url("")])
            .stdout(Stdio::piped())
            .spawn()
    };
    // The first test makes the payload, which all later ones share.
    test(&homes[0])?.wait_with_output()?;
    let (cpu_before, kib_before) = (cpu_time(daemon.pid())?, kib(daemon.pid(), "VmRSS:")?);

    let tests: Vec<_> = homes.iter().map(test).collect::<Result<_, _>>()?;
    let reader =
        std::thread::spawn(|| tests.into_iter().map(|test| test.wait_with_output()).collect::<Result<Vec<_>, _>>());
    let (mut max_kib, mut max_socket_kib, mut max_running) = (0.0_f64, 0.0_f64, 0);
    while !reader.is_finished() {
        max_kib = max_kib.max(kib(daemon.pid(), "VmRSS:")?);
        max_socket_kib = max_socket_kib.max(socket_kib(&server)?);
        max_running = max_running.max(daemon.status()["load"]["running"].as_u64().unwrap_or(0));
        std::thread::sleep(Duration::from_secs(1));
    }
    let outputs = reader.join().ok().context("the reader broke off")??;
    let results: Vec<Value> =
        outputs.iter().map(|output| serde_json::from_slice(&output.stdout).unwrap_or_default()).collect();
    let is_right = |result: &&Value| {
        let is_near = |way| result[way]["mbps"].as_f64().is_some_and(|mbps| (mbps / PAYLOAD_MBPS - 1.0).abs() <= 0.02);
        // The queue is the line's only fault.
        let is_fair = result["findings"].as_array().is_some_and(|all| all.iter().all(|it| it["code"] == "bufferbloat"));
        result["trust"] == "good" && is_near("download") && is_near("upload") && is_fair
    };
    for miss in results.iter().filter(|result| !is_right(result)).take(8) {
        let causes: Vec<_> = miss["findings"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| format!("{} {}", it["direction"], it["params"]))
            .collect();
        eprintln!(
            "missed: {} {} {} {}",
            miss["trust"],
            miss["download"]["mbps"],
            miss["upload"]["mbps"],
            causes.join(" ")
        );
    }
    let count = f64::from(subscribers);
    let seconds: f64 = results.iter().filter_map(|result| result["duration_s"].as_f64()).sum();
    let cpu_s = (cpu_time(daemon.pid())? - cpu_before).as_secs_f64();
    println!(
        "| CPU of a test, ms | {:.0} | |\n| Share of a core while it runs, % | {:.2} | |",
        cpu_s * 1e3 / count,
        cpu_s * 100.0 / seconds
    );
    println!(
        "| Its memory, KiB | {:.0}, and {:.0} in sockets | |",
        (max_kib - kib_before) / count,
        max_socket_kib / count
    );
    let at_once = judge("Tests that ran at once", max_running as f64, count..);
    let right_share = results.iter().filter(is_right).count() as f64 / count;
    Ok(judge("Share that is `good`, within 2 % and without a false cause", right_share, 0.95..) && at_once)
}
