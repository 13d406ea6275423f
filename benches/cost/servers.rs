//! speedd and its peer side by side, each with one thread on the first core.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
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
    pub peer: Server,
    _daemons: Vec<Daemon>,
    _nginx: KillOnDrop,
    _folder: TempDir,
}

impl Servers {
    /// The peer is nginx, unless another build of speedd is named.
    pub fn start(other_build: Option<&str>) -> anyhow::Result<Self> {
        let daemon = pinned_daemon(&[]);
        // On disk and not in tmpfs, which is nginx's cheaper case.
        let folder = tempfile::tempdir_in("/var/tmp")?;
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))?;
        let file = folder.path().join(FILE_BYTES.to_string());
        fs::write(&file, speedd_lab::http::get(&daemon.url(&FILE_BYTES.to_string())).body)?;
        fs::File::open(&file)?.sync_all()?;
        let speedd = Server::of(&daemon, &file);
        let certificate = folder.path().join("pair.pem");
        fs::copy(&speedd.certificate, &certificate)?;
        fs::write(folder.path().join("nginx.conf"), include_str!("nginx.conf"))?;
        let mut nginx = Command::new("taskset");
        nginx.args(["-c", "0", "nginx", "-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
        let nginx = KillOnDrop(nginx.spawn()?);
        eventually("nginx", || TcpStream::connect((ADDRESS, 8080)).ok());

        let other = other_build.map(|program| pinned_daemon(&["sh", "-c", r#"shift; exec "$0" "$@""#, program]));
        let peer = match &other {
            Some(other) => Server::of(other, &file),
            None => Server { pid: nginx.0.id(), port: 8080, tls_port: 8443, h2_port: 8444, file, certificate },
        };
        Ok(Self { speedd, peer, _daemons: other.into_iter().chain([daemon]).collect(), _nginx: nginx, _folder: folder })
    }
}

impl Server {
    fn of(daemon: &Daemon, file: &Path) -> Self {
        let listeners = speedd_lab::http::get(&daemon.url("/api/v1/listeners")).json();
        let [port, tls_port, h2_port] = [0, 1, 2].map(|index| listeners[index]["port"].as_u64().unwrap() as u16);
        let certificate = daemon.state_dir().join("self-signed.pem");
        Self { pid: daemon.pid(), port, tls_port, h2_port, file: file.to_owned(), certificate }
    }
}

fn pinned_daemon(wrapper: &[&str]) -> Daemon {
    let toml = format!(
        "tls = {{ self_signed = true, listen = ['{ADDRESS}:0'] }}
compare.listeners = [{{ listen = '{ADDRESS}:0', http = '2', tls = true }}]
{LIMITS}"
    );
    Daemon::start_with(&[&["taskset", "-c", "0"], wrapper].concat(), ADDRESS.into(), &toml)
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
