//! What speedd's tests and benchmarks stand on: daemons, emulated lines and load.

mod daemon;
pub mod http;
pub mod judge;
pub mod line;
pub mod packets;
mod postgres;
pub mod process;
pub mod route;
mod strangers;
pub mod truth;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use daemon::Daemon;
pub use postgres::Postgres;
pub use route::Route;
pub use strangers::Stranger;

/// SQL for a stopped daemon's database, after its results were changed by hand. It has them indexed at the next start.
pub const REINDEX: &str =
    "DELETE FROM search_keys; DELETE FROM unindexed; INSERT INTO unindexed SELECT max(seq) FROM results;";

/// The daemon under test: from `SPEEDD_BIN_DIR`, else the one that cargo built with this test.
pub fn speedd() -> PathBuf {
    binary("speedd")
}

pub fn speedctl() -> PathBuf {
    binary("speedctl")
}

fn binary(name: &str) -> PathBuf {
    if let Some(folder) = std::env::var_os("SPEEDD_BIN_DIR") {
        return std::path::absolute(folder).expect("SPEEDD_BIN_DIR names a folder").join(name);
    }
    if let Some(built) = std::env::var_os(format!("CARGO_BIN_EXE_{name}")) {
        return built.into();
    }
    let this = std::env::current_exe().expect("a program knows its own path");
    let beside = this.ancestors().nth(2).map(|profile| profile.join(name)).filter(|path| path.exists());
    beside.unwrap_or_else(|| panic!("cannot find {name}; run this through cargo, or set SPEEDD_BIN_DIR"))
}

/// Whether a test has what it needs: `"root"`, or programs on the PATH. If not, it says so past
/// the test runner's capture, and the caller returns. In CI that is a failure.
#[must_use]
pub fn require(needs: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let has = |need: &str| match need {
        "root" => nix::unistd::geteuid().is_root(),
        program => std::env::split_paths(&path).any(|folder| folder.join(program).is_file()),
    };
    let missing: Vec<_> = needs.iter().copied().filter(|need| !has(need)).collect();
    if missing.is_empty() {
        return true;
    }
    let message =
        format!("SKIPPED {}: it needs {}", std::thread::current().name().unwrap_or("a test"), missing.join(", "));
    assert!(std::env::var_os("CI").is_none(), "{message}");
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("\n{message}\n").as_bytes());
    false
}

/// Polls until `look` gives a value. The limit is generous, for busy machines.
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "waited in vain for: {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
