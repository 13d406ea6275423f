//! speedctl's packets against the emulator's counters.

use serde_json::Value;
use speedd_lab::line::Line;
use speedd_lab::packets::PacketJudgement;
use speedd_lab::{Daemon, eventually, require, speedctl};

use crate::result_of;

fn over(spec: &str, options: &str) -> Option<(Value, PacketJudgement)> {
    require(&["root", "ip"]).then(|| {
        let line = Line::start(&spec.parse().unwrap()).unwrap();
        let daemon = Daemon::start_in(line.server_ns(), line.server_ip(), "");
        let result = result_of(line.command_in_client(speedctl()), &daemon.url("/"), options);
        let judgement = PacketJudgement::of(&line, &result);
        (result, judgement)
    })
}

#[test]
fn loss_is_counted_in_the_direction_that_has_it() {
    for (spec, lossy, name) in [("20,rtt=20,loss=5/0", 0, "download"), ("20,rtt=20,loss=0/5,ipv6", 1, "upload")] {
        let Some((result, judgement)) = over(spec, "--stability 3s") else { return };
        assert_eq!(judgement.counts_hold(), [true; 2], "{judgement}");
        assert!(judgement.lost[lossy].0 >= 10.0 && judgement.sent >= 300.0, "{judgement}");
        let findings = result["findings"].as_array().unwrap();
        assert!(matches!(&findings[..], [it] if it["code"] == "loss" && it["direction"] == name), "{result:#}");
        assert_eq!((&result["kind"], &result["download"]), (&"stability".into(), &Value::Null));
    }
}

#[test]
fn a_cut_of_two_seconds_is_timed() {
    let Some((result, judgement)) = over("20,rtt=20,cut=2000", "--stability 4s") else { return };
    assert_eq!((judgement.gap_holds(), judgement.counts_hold()), (Some(true), [true; 2]), "{judgement}");
    assert_eq!(result["fitness"]["calls"], "poor");
    assert!(matches!(&result["findings"].as_array().unwrap()[..], [it] if it["code"] == "dropout"), "{result:#}");
}

#[test]
fn blocked_udp_is_no_loss_and_pings_stand_in() {
    let Some((result, ..)) = over("20,rtt=20,no_udp", "--stability 2s") else { return };
    assert_eq!((&result["packets"], &result["packets_reason"]), (&Value::Null, &"blocked".into()));
    assert_eq!((&result["trust"], &result["findings"]), (&"good".into(), &Value::Array(Vec::new())));
    assert!(result["idle"]["latency_ms"]["median"].as_f64().unwrap() >= 19.0, "{result:#}");
}

#[test]
fn the_delay_under_load_is_laid_to_the_queue_that_adds_it() {
    let Some((result, ..)) = over("10,rtt=60,queue=150", "") else { return };
    for (phase, loaded, other) in [("download", "down", "up"), ("upload", "up", "down")] {
        let added = |way: &str| result["packets"][phase][format!("{way}_added_ms")].as_f64().unwrap();
        assert!(added(loaded) >= 20.0 && added(other) <= 5.0, "{result:#}");
    }
}

#[test]
fn behind_a_proxy_the_packets_give_the_loss() {
    if !require(&["root", "ip", "nginx"]) {
        return;
    }
    let line = Line::start(&"40,rtt=20,loss=4/0".parse().unwrap()).unwrap();
    let (ip, toml) = (line.server_ip(), format!("[server]\ntrusted_proxies = ['{}']", line.server_ip()));
    let daemon = Daemon::start_in(line.server_ns(), ip, &toml);
    let folder = tempfile::tempdir().unwrap();
    let _proxy = Proxy(nginx(&line, folder.path(), &daemon.url("")));
    let result = result_of(line.command_in_client(speedctl()), &format!("http://{ip}:8080/"), "");
    assert_eq!(result["path"]["proxied"], true);
    assert!((1.0..9.0).contains(&result["download"]["loss_percent"].as_f64().unwrap_or(0.0)), "{result:#}");
}

struct Proxy(std::process::Child);

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// One process, which passes port 8080 on.
fn nginx(line: &Line, folder: &std::path::Path, upstream: &str) -> std::process::Child {
    let config = format!(
        "daemon off; master_process off; pid pid; error_log stderr crit; events {{}} http {{ access_log off;
         client_max_body_size 0; proxy_http_version 1.1; proxy_buffering off; proxy_request_buffering off;
         server {{ listen 8080; location / {{ proxy_pass {upstream}; proxy_set_header X-Forwarded-For $remote_addr; }} }} }}"
    );
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let child = line.command_in_server("nginx").args(["-c", "nginx.conf", "-p"]).arg(folder).spawn().unwrap();
    eventually("nginx to listen", || line.in_server(|| std::net::TcpStream::connect("127.0.0.1:8080").ok()));
    child
}
