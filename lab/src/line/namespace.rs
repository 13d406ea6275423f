//! A network namespace that is removed with its owner.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result, ensure};
use nix::sched::{CloneFlags, setns};

const DIRECTORY: &str = "/run/netns";
const PREFIX: &str = "speedd-line-";

pub struct Namespace {
    name: String,
}

impl Namespace {
    /// A namespace with nothing but loopback.
    pub fn new() -> Result<Self> {
        static SWEEP: Once = Once::new();
        static COUNT: AtomicU32 = AtomicU32::new(0);
        SWEEP.call_once(remove_orphans);
        let name = format!("{PREFIX}{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        ip(&["netns", "add", &name]).context("an emulated line needs root and iproute2")?;
        let namespace = Self { name };
        namespace.ip("link set lo up")?;
        Ok(namespace)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs `ip` on this namespace, with arguments that are separated by spaces.
    pub fn ip(&self, arguments: &str) -> Result<()> {
        ip(&["-n", &self.name].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
    }

    /// Runs a shell script inside.
    pub fn shell(&self, script: &str) -> Result<()> {
        let output = self.command("sh").args(["-ec", script]).output().context("cannot run ip")?;
        ensure!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(())
    }

    /// Sets a key under `/proc/sys/net`, of which each namespace has its own.
    pub fn set(&self, key: &str, value: &str) -> Result<()> {
        self.run(|| fs::write(Path::new("/proc/sys/net").join(key), value)).with_context(|| format!("cannot set {key}"))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("ip");
        command.args(["netns", "exec", &self.name]).arg(program);
        command
    }

    /// Does `work` on a thread inside. Sockets that it opens stay in the namespace.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let inside = || {
            let file = File::open(Path::new(DIRECTORY).join(&self.name)).expect("the namespace exists");
            setns(file, CloneFlags::CLONE_NEWNET).expect("its creator may enter a namespace");
            work()
        };
        std::thread::scope(|scope| scope.spawn(inside).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        let _ = ip(&["netns", "delete", &self.name]);
    }
}

/// Removes what a killed test left behind. The name holds its process id.
fn remove_orphans() {
    for entry in fs::read_dir(DIRECTORY).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some((owner, _)) = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('-'))
            && !Path::new("/proc").join(owner).exists()
        {
            let _ = ip(&["netns", "delete", &name]);
        }
    }
}

fn ip(arguments: &[&str]) -> Result<()> {
    let output = Command::new("ip").args(arguments).output().context("cannot run ip")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "ip {}: {}", arguments.join(" "), complaint.trim());
    Ok(())
}
