//! HTTPS, its certificates, and the listeners for other protocols.

mod acme;
mod acme_schedule;
mod certificates;
mod variants;

use std::process::{Command, Output};

use speedd_lab::Daemon;

fn curl(args: &[&str]) -> Output {
    Command::new("curl").args(["-sS", "--max-time", "60"]).args(args).output().unwrap()
}

fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The address of the main HTTPS listener, which follows the plain one.
fn secure_address(daemon: &Daemon) -> std::net::SocketAddr {
    daemon.status()["daemon"]["listen"][1].as_str().unwrap().parse().unwrap()
}
