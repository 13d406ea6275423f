//! speedctl's packets against the emulator's counters.

use serde_json::Value;
use speedd_lab::line::Line;
use speedd_lab::packets::PacketJudgement;
use speedd_lab::{Daemon, require, speedctl};

use crate::result_of;

fn over(spec: &str, options: &str) -> Option<(Value, PacketJudgement, Daemon)> {
    require(&["root", "ip"]).then(|| {
        let line = Line::start(&spec.parse().unwrap()).unwrap();
        let daemon = Daemon::start_in(line.server_ns(), line.server_ip(), "");
        let result = result_of(line.command_in_client(speedctl()), &daemon.url("/"), options);
        let judgement = PacketJudgement::of(&line, &result);
        (result, judgement, daemon)
    })
}

#[test]
fn loss_is_counted_in_the_direction_that_has_it() {
    for (spec, lossy, name) in [("20,rtt=20,loss=5/0", 0, "download"), ("20,rtt=20,loss=0/5,ipv6", 1, "upload")] {
        let Some((result, judgement, _)) = over(spec, "--stability 3s") else { return };
        assert_eq!(judgement.counts_hold(), [true; 2], "{judgement}");
        assert!(judgement.lost[lossy].0 >= 10.0 && judgement.sent >= 300.0, "{judgement}");
        let findings = result["findings"].as_array().unwrap();
        assert!(matches!(&findings[..], [it] if it["code"] == "loss" && it["direction"] == name), "{result:#}");
        assert_eq!((&result["kind"], &result["download"]), (&"stability".into(), &Value::Null));
    }
}

#[test]
fn a_cut_of_two_seconds_is_timed() {
    let Some((result, judgement, _)) = over("20,rtt=20,cut=2000", "--stability 4s") else { return };
    assert_eq!((judgement.gap_holds(), judgement.counts_hold()), (Some(true), [true; 2]), "{judgement}");
    assert_eq!(result["fitness"]["calls"], "poor");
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
fn packets_that_settle_the_uplinks_loss_replace_its_probe() {
    let Some((result, _, daemon)) = over("40,rtt=40,loss=0/6", "") else { return };
    let stored = daemon.ctl(&["results", "show", result["id"].as_str().unwrap(), "--json"]).stdout;
    let samples = &serde_json::from_slice::<Value>(&stored).unwrap()["samples"];
    let loss = result["upload"]["loss_percent"].as_f64().unwrap();
    assert!((2.0..12.0).contains(&loss), "{result:#}");
    // An uplink that cubic leaves nearly empty cannot be told from one that acknowledgements fill.
    let has_probed = samples["upload"]["probe"] != Value::Array(Vec::new());
    assert_eq!(has_probed, samples["packets"]["certain_loss"][1].is_null(), "{}", samples["packets"]);
}
