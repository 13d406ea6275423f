//! What was acknowledged is never lost, tests never stop, and storing recovers by itself.

use std::fs;
use std::io::{Read, Write};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};

use rusqlite::Connection;
use speedd_lab::{Daemon, eventually, http, require};

use crate::support::*;

#[test]
fn acknowledged_results_survive_kill_9_while_writing() {
    let mut daemon = Daemon::start("");
    let mut acknowledged = Vec::new();
    for round in 0..5 {
        let (url, stored) = (daemon.url(""), AtomicUsize::new(0));
        let write = || {
            let ids = (0..10_000).map_while(|_| try_report(&url, &[], &[("extra", &"x".repeat(3000))]));
            ids.inspect(|_| _ = stored.fetch_add(1, Ordering::Relaxed)).collect::<Vec<_>>()
        };
        std::thread::scope(|scope| {
            let writers = [scope.spawn(write), scope.spawn(write), scope.spawn(write)];
            eventually("some results", || (stored.load(Ordering::Relaxed) > 10 + 17 * round).then_some(()));
            daemon.kill();
            acknowledged.extend(writers.into_iter().flat_map(|writer| writer.join().unwrap()));
        });
        daemon.restart();
        assert!(daemon.status()["storage"]["problem"].is_null());
    }
    let listed = results(&daemon, &["--csv"]);
    assert_eq!(acknowledged.iter().find(|id| !listed.contains(*id)), None);
    assert_eq!(public(&daemon, acknowledged.last().unwrap()).json()["download"]["mbps"], 93.5);
}

#[test]
fn a_locked_database_stops_no_test() {
    let daemon = Daemon::start("");
    let before = report(&daemon);
    let other = Connection::open(database(&daemon)).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();

    let result = run_test(&daemon, "locked");
    assert!(result["download"]["mbps"].is_f64());
    assert_eq!(result["stored"], false);
    assert!(storage_problem(&daemon).contains("locked"));
    assert_eq!(daemon.ctl(&["status"]).status.code(), Some(1));
    assert!(http::get(&daemon.url("api/v1/status")).text().contains("Storing results fails"));
    assert_eq!(public(&daemon, &before).status, 200);

    drop(other);
    await_recovery(&daemon);
    report(&daemon);
    assert_eq!(exported(&daemon, &[]).len(), 2);
}

#[test]
fn a_database_that_is_locked_at_the_start_is_opened_later() {
    let mut daemon = stopped_with(&fixture("v1.db"), FOREVER);
    let other = Connection::open(database(&daemon)).unwrap();
    other.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();
    daemon.restart();
    assert!(storage_problem(&daemon).contains("locked"));
    let for_strangers = public(&daemon, "any");
    assert_eq!(for_strangers.status, 503);
    assert_eq!(for_strangers.json()["message"], "The database of results cannot be used just now.");
    drop(other);
    await_recovery(&daemon);
    assert_eq!(exported(&daemon, &[]).len(), 3);
}

/// Stores so many results, or until one is refused.
fn store(daemon: &Daemon, most: usize) -> Vec<String> {
    let extra = "x".repeat(4000);
    (0..most).map_while(|_| try_report(&daemon.url(""), &[], &[("extra", &extra)])).collect()
}

fn fill(daemon: &Daemon) -> Vec<String> {
    let ids = store(daemon, 2000);
    assert!(storage_problem(daemon).contains("full"));
    ids
}

/// A daemon with 3 MiB of disk, and the path of a file to fill it with.
fn on_a_small_disk() -> (Daemon, PathBuf) {
    // The small disk exists only in the daemon's own mount namespace, and goes with it.
    let script = r#"state="${2%/*}/state" && mkdir -p "$state" &&
        mount -t tmpfs -o size=3m,mode=700,uid="$(id -u nobody)" tmpfs "$state" && exec "$0" "$@""#;
    let daemon = Daemon::start_with(&["unshare", "--mount", "sh", "-c", script], Ipv4Addr::LOCALHOST.into(), "");
    let ballast = PathBuf::from(format!("/proc/{}/root{}/ballast", daemon.pid(), daemon.state_dir().display()));
    (daemon, ballast)
}

fn fill_disk(ballast: &Path) {
    let mut file = fs::File::options().append(true).create(true).open(ballast).unwrap();
    file.write_all(&vec![1; 4 << 20]).expect_err("the disk is smaller than that");
}

fn results_in_backup(daemon: &Daemon, backup: &[u8]) -> usize {
    let path = daemon.folder().join("backup.db");
    fs::write(&path, backup).unwrap();
    let copy = Connection::open(path).unwrap();
    assert_eq!(copy.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    copy.query_row("SELECT count(*) FROM results", [], |row| row.get::<_, u32>(0)).unwrap() as usize
}

#[test]
fn backup_and_delete_work_on_a_full_disk() {
    if !require(&["root", "unshare", "mount"]) {
        return;
    }
    // Filled by the database itself, and by someone else who takes every byte that comes free.
    for by_others in [false, true] {
        let (daemon, ballast) = on_a_small_disk();
        let keep_full = || by_others.then(|| fill_disk(&ballast));
        let mut ids = store(&daemon, 30);
        keep_full();
        ids.extend(fill(&daemon));
        keep_full();
        let backup = daemon.ctl(&["results", "backup", "-"]);
        assert!(backup.status.success(), "{}", String::from_utf8_lossy(&backup.stderr));
        assert_eq!(results_in_backup(&daemon, &backup.stdout), ids.len());
        keep_full();
        assert_eq!(results(&daemon, &["delete", &ids[0]]), "Deleted 1 result.\n");
        keep_full();
        assert_eq!(results(&daemon, &["delete", "--all", "--yes"]), format!("Deleted {} results.\n", ids.len() - 1));
        await_recovery(&daemon);
        report(&daemon);
    }
}

fn assert_log_is_bounded(daemon: &Daemon) {
    let bytes = fs::metadata(database(daemon).with_extension("db-wal")).unwrap().len();
    assert!(bytes < 1_100_000, "{bytes} bytes of log");
}

#[test]
fn a_stalled_backup_is_aborted_before_the_log_outgrows_its_limit() {
    let mut daemon = with_fixture("", &copies(2000));
    daemon.configure(&format!("{FOREVER}max_size = '10 MB'"));
    daemon.restart();
    let mut command = daemon.ctl_command();
    let mut backup =
        command.args(["results", "backup", "-"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    backup.stdout.as_mut().unwrap().read_exact(&mut [0; 100]).unwrap();

    assert_eq!(store(&daemon, 80).len(), 80);
    assert_log_is_bounded(&daemon);
    let output = backup.wait_with_output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("too slowly"));
    assert!(daemon.log().contains("aborted a backup"));
    assert_eq!(results_in_backup(&daemon, &daemon.ctl(&["results", "backup", "-"]).stdout), 2083);
}

#[test]
fn another_program_s_reader_stops_storing_before_the_log_outgrows_its_limit() {
    let daemon = Daemon::start("[results]\nmax_size = '5 MB'");
    let other = Connection::open(database(&daemon)).unwrap();
    other.execute_batch("BEGIN").unwrap();
    other.query_row("SELECT count(*) FROM results", [], |_| Ok(())).unwrap();
    assert!((5..80).contains(&store(&daemon, 80).len()));
    assert!(storage_problem(&daemon).contains("locked"));
    assert_log_is_bounded(&daemon);
    drop(other);
    await_recovery(&daemon);
}

#[test]
fn a_full_disk_stops_no_test_and_loses_nothing() {
    if !require(&["root", "unshare", "mount"]) {
        return;
    }
    let (daemon, ballast) = on_a_small_disk();
    let mut ids = vec![report(&daemon)];
    fill_disk(&ballast);
    ids.extend(fill(&daemon));

    let result = run_test(&daemon, "full");
    assert!(result["download"]["mbps"].is_f64());
    let id = result["id"].as_str().unwrap();
    assert_eq!(result["stored"], public(&daemon, id).status == 200);

    fs::remove_file(ballast).unwrap();
    await_recovery(&daemon);
    ids.push(report(&daemon));
    assert!(ids.iter().all(|id| public(&daemon, id).status == 200));
}

#[test]
fn the_database_keeps_to_its_size_and_deleting_makes_room() {
    let mut daemon = Daemon::start("[results]\nmax_size = '1 MB'");
    let stored = fill(&daemon).len();
    assert_eq!(results(&daemon, &["delete", "--all", "--yes"]), format!("Deleted {stored} results.\n"));
    await_recovery(&daemon);
    report(&daemon);
    daemon.stop();
    assert!(fs::metadata(database(&daemon)).unwrap().len() <= 1_000_000);
}

#[test]
fn a_database_that_is_deleted_or_replaced_is_not_written_blindly() {
    let daemon = Daemon::start(FOREVER);
    let first = report(&daemon);
    let aside = daemon.folder().join("aside.db");
    fs::rename(database(&daemon), &aside).unwrap();
    let second = report(&daemon);
    assert_eq!([public(&daemon, &first).status, public(&daemon, &second).status], [404, 200]);

    fs::rename(&aside, database(&daemon)).unwrap();
    assert_eq!([public(&daemon, &first).status, public(&daemon, &second).status], [200, 404]);
}

#[test]
fn results_expire_by_themselves() {
    let daemon = Daemon::start("[results]\nretention = '2s'");
    let id = report(&daemon);
    eventually("the result to expire", || (public(&daemon, &id).status == 404).then_some(()));
    assert_eq!(daemon.status()["storage"]["results"], 0);
}

#[test]
fn a_clock_that_is_years_ahead_after_a_restart_wipes_nothing() {
    let mut daemon = Daemon::start("");
    let id = report(&daemon);
    daemon.stop();
    // To the daemon, this is the same as setting the host's clock ten years ahead.
    let sql = "UPDATE results SET time_ms = time_ms - 315360000000; UPDATE clock SET wall_ms = wall_ms - 315360000000";
    Connection::open(database(&daemon)).unwrap().execute_batch(sql).unwrap();
    daemon.restart();
    assert_eq!(public(&daemon, &id).status, 200);

    daemon.stop();
    let ninety_days_of_running = "UPDATE clock SET age_ms = age_ms + 7776000000";
    Connection::open(database(&daemon)).unwrap().execute_batch(ninety_days_of_running).unwrap();
    daemon.restart();
    assert_eq!(public(&daemon, &id).status, 404);
}
