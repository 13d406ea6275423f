//! The help desk, as one who has signed in meets it.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use speedd_lab::{Daemon, http, speedctl};

use crate::judge;

const PASSWORD: &str = "correct horse";

/// The configuration that turns it on.
pub fn section() -> Result<String> {
    let mut hash = Command::new(speedctl())
        .arg("hash-password")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    hash.stdin.take().context("no pipe")?.write_all(PASSWORD.as_bytes())?;
    Ok(format!("[admin]\n{}", String::from_utf8(hash.wait_with_output()?.stdout)?))
}

pub struct Desk {
    url: String,
    pub cookie: String,
}

impl Desk {
    pub fn sign_in(daemon: &Daemon) -> Result<Self> {
        let url = daemon.url("admin");
        let reply = http::post(&url, format!("password={PASSWORD}").as_bytes());
        let cookie = reply.header("set-cookie").and_then(|cookie| cookie.split(';').next()).context("no session")?;
        Ok(Self { url, cookie: cookie.to_owned() })
    }

    /// The page must have `proof` in it.
    pub fn judge_page(&self, what: &str, query: &str, proof: &str, max_s: f64) -> bool {
        let mut seconds = [(); 5].map(|()| {
            let began = Instant::now();
            let reply = http::request("GET", &format!("{}?{query}", self.url), &[("Cookie", &self.cookie)], b"");
            assert!(reply.status == 200 && reply.text().contains(proof), "{query}: {}", reply.text());
            began.elapsed().as_secs_f64()
        });
        let first = seconds[0];
        seconds.sort_by(f64::total_cmp);
        judge(&format!("{what}, median of 5 (the first took {first:.2}), s"), seconds[2], ..max_s)
    }
}
