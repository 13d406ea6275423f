//! speedd and nginx side by side, each with one thread on the first core.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use nix::sched::{CpuSet, sched_setaffinity};
use nix::unistd::Pid;
use speedd_lab::{Daemon, eventually};
use tempfile::TempDir;

use crate::process::KillOnDrop;

pub const ADDRESS: Ipv4Addr = Ipv4Addr::new(10, 9, 0, 1);
/// Both servers answer this path with so many bytes.
pub const FILE_BYTES: u64 = 256 << 20;

/// Limits and metrics are on: nobody is exempt, and the budgets are only too large to run out.
const LIMITS: &str = "metrics.listen = ['127.0.0.1:0']
[limits]
exempt = []
daily_bytes = '1 PB'
monthly_bytes = '1 PB'
client_daily_bytes = '1 PB'
client_connections = 10000
concurrent_tests = 200
";

pub struct Server {
    pub pid: u32,
    pub port: u16,
    pub tls_port: u16,
    pub h2_port: u16,
    /// What nginx serves, and uploads are sent from.
    pub file: PathBuf,
    pub certificate: PathBuf,
}

pub struct Servers {
    pub speedd: Server,
    pub nginx: Server,
    _daemon: Daemon,
    _nginx: KillOnDrop,
    _folder: TempDir,
}

impl Servers {
    pub fn start() -> anyhow::Result<Self> {
        let daemon = pinned_daemon();
        let listeners = speedd_lab::http::get(&daemon.url("/api/v1/listeners")).json();
        let port = |index: usize| listeners[index]["port"].as_u64().unwrap() as u16;

        // On disk and not in tmpfs, which is nginx's cheaper case.
        let folder = tempfile::tempdir_in("/var/tmp")?;
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))?;
        let file = folder.path().join(FILE_BYTES.to_string());
        fs::write(&file, speedd_lab::http::get(&daemon.url(&FILE_BYTES.to_string())).body)?;
        fs::File::open(&file)?.sync_all()?;
        let certificate = folder.path().join("pair.pem");
        fs::copy(daemon.state_dir().join("self-signed.pem"), &certificate)?;
        fs::write(folder.path().join("nginx.conf"), include_str!("nginx.conf"))?;
        let mut nginx = Command::new("taskset");
        nginx.args(["-c", "0", "nginx", "-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
        let nginx = KillOnDrop(nginx.spawn()?);
        eventually("nginx", || TcpStream::connect((ADDRESS, 8080)).ok());
        Ok(Self {
            speedd: Server {
                pid: daemon.pid(),
                port: port(0),
                tls_port: port(1),
                h2_port: port(2),
                file: file.clone(),
                certificate: certificate.clone(),
            },
            nginx: Server { pid: nginx.0.id(), port: 8080, tls_port: 8443, h2_port: 8444, file, certificate },
            _daemon: daemon,
            _nginx: nginx,
            _folder: folder,
        })
    }
}

fn pinned_daemon() -> Daemon {
    let toml = format!(
        "tls = {{ self_signed = true, listen = ['{ADDRESS}:0'] }}
compare.listeners = [{{ listen = '{ADDRESS}:0', http = '2', tls = true }}]
{LIMITS}"
    );
    Daemon::start_with(&["taskset", "-c", "0"], ADDRESS.into(), &toml)
}

pub fn unpinned_daemon() -> Daemon {
    Daemon::start_with(&[], ADDRESS.into(), LIMITS)
}

/// Threads and programs that this thread starts from here on inherit it.
pub fn run_on_cores(cores: std::ops::Range<usize>) -> anyhow::Result<()> {
    let mut set = CpuSet::new();
    cores.into_iter().try_for_each(|core| set.set(core))?;
    Ok(sched_setaffinity(Pid::from_raw(0), &set)?)
}
