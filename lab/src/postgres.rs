//! A real PostgreSQL server in a folder of its own.

use std::fs::{self, File, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, User, geteuid};
use tempfile::TempDir;

use crate::{eventually, require};

/// On loopback, with the database `speedd`, whose owner `speedd` has a password. It is killed when dropped.
pub struct Postgres {
    folder: TempDir,
    programs: PathBuf,
    port: u16,
    child: Option<Child>,
}

impl Postgres {
    pub const PASSWORD: &str = "s3cret p@ss/word";

    /// `None`, loudly, if it is not installed.
    pub fn start() -> Option<Self> {
        // Debian keeps the server's programs off the PATH.
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let debian = versions.map(|version| version.path().join("bin")).filter(|bin| bin.join("initdb").exists()).max();
        let programs = debian.or_else(|| require(&["initdb", "postgres", "psql"]).then(PathBuf::new))?;
        let folder = tempfile::Builder::new().prefix("speedd-pool-").tempdir().unwrap();
        fs::set_permissions(folder.path(), Permissions::from_mode(0o777)).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = Self { folder, programs, port, child: None };
        let options = "-D data -U admin -E UTF8 --locale C --no-sync --auth-local trust --auth-host scram-sha-256";
        let made = server.command("initdb").args(options.split(' ')).output().unwrap();
        assert!(made.status.success(), "{made:?}");
        server.restart();
        server.run("postgres", &format!("CREATE ROLE speedd LOGIN PASSWORD '{}'", Self::PASSWORD)).unwrap();
        server.make_anew();
        fs::write(server.folder().join("password"), format!("{}\r\n", Self::PASSWORD)).unwrap();
        Some(server)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The `[pool]` table that leads here. `query` ends the URL.
    pub fn section(&self, query: &str) -> String {
        let (port, file) = (self.port, self.folder().join("password"));
        format!("[pool]\nurl = 'postgresql://speedd@localhost:{port}/speedd{query}'\npassword_file = {file:?}\n")
    }

    /// Leaves an empty database.
    pub fn make_anew(&self) {
        for sql in ["DROP DATABASE IF EXISTS speedd WITH (FORCE)", "CREATE DATABASE speedd OWNER speedd"] {
            self.run("postgres", sql).unwrap();
        }
    }

    /// One line for each row, with `|` between its columns.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        self.try_sql(sql).unwrap_or_else(|error| panic!("{sql}: {error}"))
    }

    pub fn try_sql(&self, sql: &str) -> Result<String, String> {
        self.run("speedd", sql)
    }

    pub fn restart(&mut self) {
        self.kill();
        eventually("PostgreSQL to start", || {
            // It refuses to start until the last process of its previous life has gone.
            if self.child.as_mut().is_none_or(|child| child.try_wait().unwrap().is_some()) {
                let log = File::options().create(true).append(true).open(self.folder().join("log")).unwrap();
                let mut command = self.command("postgres");
                command.args(["-D", "data", "-h", "127.0.0.1", "-p", &self.port.to_string(), "-k"]).arg(self.folder());
                // Shared memory in files goes with the folder, also after a kill.
                command.args(["-c", "dynamic_shared_memory_type=mmap"]).stderr(log).stdout(Stdio::null());
                self.child = Some(command.spawn().unwrap());
            }
            self.run("postgres", "SELECT").ok()
        });
    }

    /// To the server and each of its processes.
    pub fn signal(&self, signal: Signal) {
        let Some(pid) = self.child.as_ref().map(Child::id) else { return };
        let _ = kill(Pid::from_raw(pid as i32), signal);
        for process in fs::read_dir("/proc").unwrap().flatten() {
            let is_ours = fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == self.folder().join("data"));
            if let Some(pid) = process.file_name().to_str().and_then(|name| name.parse().ok()).filter(|_| is_ours) {
                let _ = kill(Pid::from_raw(pid), signal);
            }
        }
    }

    pub fn kill(&mut self) {
        self.signal(Signal::SIGKILL);
        self.child.take().map(|mut child| child.wait());
    }

    fn run(&self, database: &str, sql: &str) -> Result<String, String> {
        let mut psql = self.command("psql");
        psql.args(["-XAtq", "-v", "ON_ERROR_STOP=1", "-U", "admin", "-p", &self.port.to_string(), "-h"]);
        let output =
            psql.arg(self.folder()).args([database, "-c", sql]).env("PGCLIENTENCODING", "UTF8").output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    /// One of its programs, or any other, in its folder. It refuses to run as root.
    pub fn command(&self, program: &str) -> Command {
        let own = self.programs.join(program);
        let mut command = Command::new(if own.exists() { own } else { program.into() });
        if let Some(user) = User::from_name("nobody").unwrap().filter(|_| geteuid().is_root()) {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command.current_dir(self.folder());
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // An immediate shutdown also frees the System V segment.
        self.signal(Signal::SIGCONT);
        self.signal(Signal::SIGQUIT);
        self.child.take().map(|mut child| child.wait());
    }
}
