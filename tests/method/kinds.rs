//! The quick test, and both directions at once. The bounds are wide, so that a busy machine cannot break them.

use std::process::Command;

use speedd_lab::speedctl;

use crate::{Site, brief, finding};

#[test]
fn a_quick_test_finds_the_rate_on_a_fraction_of_the_data() {
    let Some(site) = Site::start("20,rtt=30", "") else { return };
    let result = site.test("--quick");
    for name in ["download", "upload"] {
        assert!((16.0..21.0).contains(&result[name]["mbps"].as_f64().unwrap()), "it carries 19.3: {}", brief(&result));
    }
    // A full test moves 20 MB.
    assert!(result["kind"] == "quick" && result["bytes"].as_u64().unwrap() < 10_000_000, "{}", brief(&result));
}

#[test]
fn an_upload_that_fills_a_long_queue_starves_the_download() {
    let Some(site) = Site::start("30/2,rtt=20,queue=50/600", "") else { return };
    let result = site.test("--both");
    let [down, up] = ["download", "upload"].map(|name| result["both"][name]["mbps"].as_f64().unwrap());
    assert!(down < 14.0 && (1.0..2.0).contains(&up), "{}", brief(&result));
    assert!(result["both"]["latency_ms"]["median"].as_f64().unwrap() > 100.0, "{}", brief(&result));
    if result["download"]["doubtful"] == false {
        assert!(finding(&result, "starved").contains("download"));
    }
}

#[test]
fn kinds_that_exclude_each_other_are_refused() {
    for flags in [["--quick", "--long"], ["--both", "--quick"], ["--both", "--only=upload"]] {
        let output = Command::new(speedctl()).args(["test", "http://127.0.0.1:1/"]).args(flags).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{flags:?}: {output:?}");
    }
}
