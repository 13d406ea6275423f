//! The daemon recovers by itself, and loses nothing that it acknowledged.

use std::fs;
use std::io::Write;
use std::net::Ipv4Addr;
use std::thread::sleep;
use std::time::{Duration, Instant};

use speedd_lab::{Daemon, eventually, http};

use crate::probe::{self, BEHIND_PROXY, NO_BUDGETS, RealTest, Scale};

/// The most counting that a crash may lose.
const UNSAVED: Duration = Duration::from_secs(5);

fn counted() -> String {
    format!("{BEHIND_PROXY}{NO_BUDGETS}")
}

fn notes(daemon: &Daemon) -> String {
    daemon.status()["load"]["notes"].to_string()
}

pub fn descriptors(_: Scale) -> String {
    let mut daemon = Daemon::start_with(&["prlimit", "--nofile=200"], Ipv4Addr::LOCALHOST.into(), &counted());
    let mut kept = probe::store_results(&daemon, 3);
    let early = http::connect(daemon.addr()).unwrap();
    let ask = |path| http::exchange(&early, "GET", path, &[("Host", "speedd")], b"").unwrap();

    // More clients than descriptors: the cap keeps some back for the daemon's own files.
    let crowd: Vec<_> = (0..400).map(|_| http::connect(daemon.addr()).unwrap()).collect();
    eventually("a refusal", || {
        http::try_request("GET", &daemon.url("/healthz"), &[], b"").ok().filter(|r| r.status == 503)
    });
    let cap = probe::load(&daemon, "max_connections");
    assert_eq!(ask("/1m").status, 200);

    // None at all: a limit below what is open makes every accept and open fail.
    let limit_to = |soft: u32| {
        let (pid, limit) = (daemon.pid().to_string(), format!("--nofile={soft}:"));
        let owner = std::os::unix::fs::MetadataExt::gid(&daemon.state_dir().metadata().unwrap()).to_string();
        probe::run(
            "setpriv",
            &["--reuid=nobody", "--regid", &owner, "--clear-groups", "prlimit", "--pid", &pid, &limit],
        );
    };
    limit_to(3);
    let waiting = http::connect(daemon.addr()).unwrap();
    assert_eq!(ask("/1m").status, 200);
    let cpu = probe::cpu_seconds(&daemon);
    sleep(Duration::from_secs(3));
    let spent = probe::cpu_seconds(&daemon) - cpu;
    assert!(spent < 1.0, "speedd spins while it cannot accept: {spent:.1} s of CPU in 3 s");
    eventually("the fault to be logged", || daemon.log().contains("cannot be saved").then_some(()));
    drop(crowd);
    eventually("the crowd to leave", || (probe::descriptors(&daemon) < 50).then_some(()));
    limit_to(200);

    assert_eq!(http::exchange(&waiting, "GET", "/healthz", &[("Host", "speedd")], b"").unwrap().status, 200);
    kept.push(probe::await_storing(&daemon));
    eventually("the budget to be saved", || (!notes(&daemon).contains("cannot be saved")).then_some(()));
    daemon.kill();
    daemon.restart();
    assert_eq!(probe::used_today(&daemon), 2_000_000);
    probe::assert_kept(&daemon, &kept);
    probe::assert_unharmed(&daemon);
    format!("with 200 it took {cap} connections and refused the rest; with none it served on, and recovered")
}

pub fn full_disk(_: Scale) -> String {
    let mut daemon = Daemon::prepare(&[], Ipv4Addr::LOCALHOST.into(), &counted());
    let disk = Disk::mount(&daemon, "8m");
    daemon.restart();
    let mut kept = probe::store_results(&daemon, 20);
    let filler = daemon.state_dir().join("filler");
    let fill = || {
        let mut file = fs::File::options().create(true).append(true).open(&filler).unwrap();
        file.write_all(&vec![1; 9 << 20]).expect_err("the disk fills up");
    };
    fill();
    kept.extend((0..2000).map_while(|_| probe::store_result(&daemon.url("/"))));
    // The store has emptied its log, which frees some room.
    fill();

    let result = RealTest::start(&daemon, &daemon.url("/")).finish();
    assert_eq!(result["stored"], false);
    let status = daemon.status();
    assert!(status["state"] == "degraded" && status["storage"]["problem"].is_object(), "{status}");
    eventually("the budget's note", || notes(&daemon).contains("cannot be saved").then_some(()));

    fs::remove_file(filler).unwrap();
    eventually("storing to recover", || daemon.status()["storage"]["problem"].is_null().then_some(()));
    eventually("the budget to be saved", || (!notes(&daemon).contains("cannot be saved")).then_some(()));
    let used = probe::used_today(&daemon);
    kept.push(probe::await_storing(&daemon));
    daemon.kill();
    daemon.restart();
    assert!(probe::used_today(&daemon) >= used && used > 0);
    probe::assert_kept(&daemon, &kept);
    probe::assert_unharmed(&daemon);
    drop(disk);
    format!("a test ran, the status said why it was not stored; {} results and the budget were kept", kept.len())
}

/// A small file system in place of a daemon's state directory.
struct Disk(String);

impl Disk {
    fn mount(daemon: &Daemon, size: &str) -> Self {
        let path = daemon.state_dir().display().to_string();
        fs::create_dir(&path).unwrap();
        probe::run("mount", &["-t", "tmpfs", "-o", &format!("size={size},mode=700"), "tmpfs", &path]);
        probe::run("chown", &["nobody:", &path]);
        Self(path)
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        probe::run("umount", &["--lazy", &self.0]);
    }
}

pub fn crashes(scale: Scale) -> String {
    let mut daemon = Daemon::start(&counted());
    let mut rng = fastrand::Rng::with_seed(9);
    let (mut kept, mut worst) = (Vec::new(), Duration::ZERO);
    for _ in 0..scale.crashes {
        let (url, before) = (daemon.url("/"), probe::used_today(&daemon));
        let downloads = std::thread::scope(|scope| {
            let write = || std::iter::from_fn(|| probe::store_result(&url)).collect::<Vec<_>>();
            let writers = [scope.spawn(write), scope.spawn(write)];
            let downloader = scope.spawn(|| {
                let download = || http::try_request("GET", &format!("{url}1000"), &[], b"").ok();
                let paced = || download().map(|_| Instant::now()).inspect(|_| sleep(Duration::from_millis(20)));
                std::iter::from_fn(paced).collect::<Vec<_>>()
            });
            sleep(UNSAVED + Duration::from_millis(rng.u64(500..2500)));
            daemon.kill();
            kept.extend(writers.into_iter().flat_map(|writer| writer.join().unwrap()));
            downloader.join().unwrap()
        });
        daemon.restart();
        let remembered = (probe::used_today(&daemon) - before) as usize / 1000;
        let lost = downloads.get(remembered).map_or(Duration::ZERO, |first| *downloads.last().unwrap() - *first);
        assert!(remembered > 0 && lost <= UNSAVED, "a crash lost {lost:?} of counting");
        worst = worst.max(lost);
    }
    assert!(!kept.is_empty());
    probe::assert_kept(&daemon, &kept);
    probe::assert_unharmed(&daemon);
    format!("{} kills: all {} results kept, at most {worst:.1?} of counting lost", scale.crashes, kept.len())
}

pub fn clock_jumps(_: Scale) -> String {
    let library = format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
    assert!(fs::exists(&library).unwrap(), "{library} is missing: install libfaketime");
    // The confined daemon can read the offset only from its state directory.
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(folder.path(), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let state_dir = folder.path().join("state");
    let offset_file = state_dir.join("offset");
    let prefix = [
        "env",
        &format!("LD_PRELOAD={library}"),
        &format!("FAKETIME_TIMESTAMP_FILE={}", offset_file.display()),
        "FAKETIME_CACHE_DURATION=1",
        "FAKETIME_DONT_FAKE_MONOTONIC=1",
    ];
    let config = format!("{BEHIND_PROXY}state_dir = {state_dir:?}\n{NO_BUDGETS}");
    let daemon = Daemon::start_with(&prefix, Ipv4Addr::LOCALHOST.into(), &config);
    let jump = |days: i64| {
        fs::write(&offset_file, format!("{days:+}d\n")).unwrap();
        let wanted = jiff::Timestamp::now().as_second() + days * 86_400;
        eventually("the daemon's clock to jump", || {
            let id = probe::store_result(&daemon.url("/"))?;
            let stored = http::get(&daemon.url(&format!("/api/v1/results/{id}"))).json();
            let time: jiff::Timestamp = stored["time"].as_str()?.parse().ok()?;
            ((time.as_second() - wanted).abs() < 3600).then_some(id)
        })
    };
    let mut kept = probe::store_results(&daemon, 5);
    http::get(&daemon.url("/5m"));

    // Past the retention of results, and into a day with a fresh budget.
    kept.push(jump(400));
    eventually("a new day", || (probe::used_today(&daemon) == 0).then_some(()));
    kept.push(jump(0));
    eventually("the old day's count", || (probe::used_today(&daemon) == 5_000_000).then_some(()));

    let mut test = RealTest::start(&daemon, &daemon.url("/"));
    eventually("the test to load the line", || (probe::used_today(&daemon) > 6_000_000).then_some(()));
    kept.push(jump(-4000));
    assert!(test.is_running(), "the test ended before the jump");
    let result = test.finish();
    assert!((1.0..120.0).contains(&result["duration_s"].as_f64().unwrap()), "{result}");
    assert!(probe::used_today(&daemon) > 6_000_000, "setting the clock back renewed the budget");
    kept.extend([result["id"].as_str().unwrap().to_owned(), jump(0)]);
    probe::assert_kept(&daemon, &kept);
    probe::assert_unharmed(&daemon);
    "400 days ahead, and 4000 back in mid-test: the test, the results and the day's count held".into()
}

pub fn reloads(_: Scale) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [cert, key] = ["cert.pem", "key.pem"].map(|name| folder.path().join(name));
    let renew = || {
        let pair = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(&cert, pair.cert.pem()).unwrap();
        fs::write(&key, pair.signing_key.serialize_pem()).unwrap();
    };
    renew();
    let daemon = Daemon::start(&format!("[tls]\nlisten = ['127.0.0.1:0']\ncert = {cert:?}\nkey = {key:?}"));
    let status = daemon.status();
    let address = status["daemon"]["listen"][1].as_str().unwrap();
    let mut test = RealTest::start(&daemon, &format!("https://{address}/"));
    let mut count = 0;
    while test.is_running() {
        renew();
        let reload = daemon.ctl(&["reload"]);
        assert!(reload.status.success(), "{reload:?}");
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(daemon.pid() as i32), nix::sys::signal::SIGHUP).unwrap();
        count += 1;
        sleep(Duration::from_millis(300));
    }
    let result = test.finish();
    assert!(count > 1, "the test ended before the reloads");
    probe::assert_kept(&daemon, &[result["id"].as_str().unwrap().to_owned()]);
    probe::assert_unharmed(&daemon);
    format!("a test over TLS ran through {count} changes of certificate, and was stored")
}
