//! speedd and nginx side by side, each with one thread on the first core.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use nix::sched::{CpuSet, sched_setaffinity};
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;
use speedd_lab::{Daemon, eventually};
use tempfile::TempDir;

use crate::process::{self, KillOnDrop};

/// Both servers answer this path with so many bytes.
pub const DOWNLOAD_BYTES: u64 = 100 << 20;
pub const UPLOAD_BYTES: u64 = 20 << 20;

/// Limits and metrics are on: nobody is exempt, and the budgets are only too large to run out.
const LIMITS: &str = "metrics.listen = ['127.0.0.1:0']
[limits]
exempt = []
daily_bytes = '1 PB'
monthly_bytes = '1 PB'
client_daily_bytes = '1 PB'
client_connections = 10000
";

pub struct Server {
    pub pid: u32,
    pub port: u16,
    pub tls_port: u16,
    pub h2_port: u16,
    /// The file that uploads are sent from.
    pub payload: PathBuf,
}

impl Server {
    /// CPU seconds for each GB that `load` moves.
    pub fn cost(&self, load: impl Fn(&Self) -> anyhow::Result<u64>) -> anyhow::Result<f64> {
        let clock = clock_getcpuclockid(Pid::from_raw(self.pid as i32))?;
        let before = clock.now()?;
        let bytes = load(self)?;
        Ok(std::time::Duration::from(clock.now()? - before).as_secs_f64() / (bytes as f64 / 1e9))
    }
}

pub struct Servers {
    pub speedd: Server,
    pub nginx: Server,
    _daemon: Daemon,
    _nginx: KillOnDrop,
    _folder: TempDir,
}

impl Servers {
    pub fn start(algorithm: &str) -> anyhow::Result<Self> {
        // A route's algorithm holds for every program, nginx and the clients too.
        process::run(
            "ip",
            &["route", "replace", "local", "127.0.0.1", "dev", "lo", "table", "local", "congctl", algorithm],
        )?;
        let daemon = pinned_daemon(algorithm);
        let listeners = speedd_lab::http::get(&daemon.url("/api/v1/listeners")).json();
        let port = |index: usize| listeners[index]["port"].as_u64().unwrap() as u16;

        // On disk and not in tmpfs, which is nginx's cheaper case.
        let folder = tempfile::tempdir_in("/var/tmp")?;
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))?;
        let payload = folder.path().join(DOWNLOAD_BYTES.to_string());
        fs::write(&payload, speedd_lab::http::get(&daemon.url(&DOWNLOAD_BYTES.to_string())).body)?;
        fs::File::open(&payload)?.sync_all()?;
        fs::copy(daemon.state_dir().join("self-signed.pem"), folder.path().join("pair.pem"))?;
        fs::write(folder.path().join("nginx.conf"), include_str!("nginx.conf"))?;
        let mut nginx = Command::new("taskset");
        nginx.args(["-c", "0", "nginx", "-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
        let nginx = KillOnDrop(nginx.spawn()?);
        eventually("nginx", || TcpStream::connect("127.0.0.1:8080").ok());
        Ok(Self {
            speedd: Server {
                pid: daemon.pid(),
                port: port(0),
                tls_port: port(1),
                h2_port: port(2),
                payload: payload.clone(),
            },
            nginx: Server { pid: nginx.0.id(), port: 8080, tls_port: 8443, h2_port: 8444, payload },
            _daemon: daemon,
            _nginx: nginx,
            _folder: folder,
        })
    }
}

fn pinned_daemon(algorithm: &str) -> Daemon {
    let toml = format!(
        "server.congestion_control = '{algorithm}'
tls = {{ self_signed = true, listen = ['127.0.0.1:0'] }}
compare.listeners = [{{ listen = '127.0.0.1:0', http = '2', tls = true }}]
{LIMITS}"
    );
    Daemon::start_with(&["taskset", "-c", "0"], Ipv4Addr::LOCALHOST.into(), &toml)
}

pub fn unpinned_daemon(algorithm: &str) -> Daemon {
    Daemon::start(&format!("server.congestion_control = '{algorithm}'\n{LIMITS}"))
}

/// Where the client runs.
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Cores {
    #[strum(to_string = "one core")]
    Same,
    #[strum(to_string = "two cores")]
    Separate,
    Any,
}

impl Cores {
    /// Threads and programs started from here on inherit it.
    pub fn pin_client(self) -> anyhow::Result<()> {
        let mut set = CpuSet::new();
        let cores = match self {
            Self::Same => 0..1,
            Self::Separate => 1..2,
            Self::Any => 0..CpuSet::count(),
        };
        cores.into_iter().try_for_each(|core| set.set(core))?;
        Ok(sched_setaffinity(Pid::from_raw(0), &set)?)
    }
}
