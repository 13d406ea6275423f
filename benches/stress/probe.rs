//! What the scenarios do to a daemon, and how they look at it.

use std::process::{Child, Command, Stdio};

use serde_json::Value;
use speedd_lab::{Daemon, eventually, http};

/// Lets the bench speak for any client, none of them exempt.
pub const BEHIND_PROXY: &str = "[server]\ntrusted_proxies = ['127.0.0.1']\n";
pub const NO_BUDGETS: &str = "[limits]\ndaily_bytes = 'unlimited'\nmonthly_bytes = 'unlimited'\n\
    client_daily_bytes = 'unlimited'\nclient_daily_results = 1000000\n";

#[derive(Clone, Copy)]
pub struct Scale {
    pub is_short: bool,
    pub tests: usize,
    pub crashes: usize,
    pub inputs: usize,
}

pub fn run(program: &str, args: &[&str]) {
    let output = Command::new(program).args(args).output().expect(program);
    assert!(output.status.success(), "{program} {args:?}: {}", String::from_utf8_lossy(&output.stderr));
}

pub fn load(daemon: &Daemon, field: &str) -> u64 {
    daemon.status()["load"][field].as_u64().unwrap()
}

pub fn used_today(daemon: &Daemon) -> u64 {
    daemon.status()["load"]["today"]["used_bytes"].as_u64().unwrap()
}

pub fn descriptors(daemon: &Daemon) -> usize {
    std::fs::read_dir(format!("/proc/{}/fd", daemon.pid())).unwrap().count()
}

/// The daemon's own memory, without the mapped program and the shared payload.
pub fn heap_mib(daemon: &Daemon) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.pid())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

pub fn cpu_seconds(daemon: &Daemon) -> f64 {
    let clock = nix::time::ClockId::pid_cpu_clock_id(nix::unistd::Pid::from_raw(daemon.pid() as i32));
    std::time::Duration::from(clock.unwrap().now().unwrap()).as_secs_f64()
}

/// A `speedctl test` under way.
pub struct RealTest(Child);

impl RealTest {
    pub fn start(daemon: &Daemon, url: &str) -> Self {
        Self::spawn(daemon.ctl_command().arg("test"), url)
    }

    pub fn spawn(speedctl_test: &mut Command, url: &str) -> Self {
        Self(speedctl_test.args([url, "--json", "--insecure"]).stdout(Stdio::piped()).spawn().unwrap())
    }

    pub fn is_running(&mut self) -> bool {
        self.0.try_wait().unwrap().is_none()
    }

    /// The result, which must have a figure for both directions.
    pub fn finish(self) -> Value {
        let output = self.0.wait_with_output().unwrap();
        let result: Value = serde_json::from_slice(&output.stdout).expect("speedctl prints a result");
        let is_whole = result["download"]["mbps"].is_number() && result["upload"]["mbps"].is_number();
        assert!(output.status.success() && is_whole, "the test failed: {}", result["findings"]);
        result
    }
}

/// Stores a result as a LibreSpeed client does. An id is the daemon's word that it is kept.
pub fn store_result(base_url: &str) -> Option<String> {
    let url = format!("{base_url}results/telemetry.php");
    let reply = http::try_request("POST", &url, &[], b"dl=90&ul=40&ping=9&jitter=1").ok()?;
    reply.text().strip_prefix("id ").filter(|_| reply.status == 200).map(str::to_owned)
}

pub fn store_results(daemon: &Daemon, count: usize) -> Vec<String> {
    (0..count).map(|_| store_result(&daemon.url("/")).expect("storing works")).collect()
}

pub fn await_storing(daemon: &Daemon) -> String {
    eventually("storing to work", || store_result(&daemon.url("/")))
}

pub fn assert_kept(daemon: &Daemon, ids: &[String]) {
    let socket = http::connect(daemon.addr()).unwrap();
    for id in ids {
        let reply = http::exchange(&socket, "GET", &format!("/api/v1/results/{id}"), &[("Host", "speedd")], b"");
        assert_eq!(reply.unwrap().status, 200, "the acknowledged result {id} is lost");
    }
}

pub fn assert_unharmed(daemon: &Daemon) {
    assert_eq!(http::get(&daemon.url("/api/v1/ping")).status, 200);
    assert!(!daemon.log().contains("panicked"), "speedd panicked");
}
