//! Every release opens what an earlier one wrote, and leaves alone what it cannot read.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use serde_json::Value;
use speedd_lab::{REINDEX, http};

use crate::support::*;

/// A later release may add fields.
fn assert_holds(found: &Value, expected: &Value, path: &str) {
    match (expected, found) {
        (Value::Object(fields), _) => {
            fields.iter().for_each(|(name, value)| assert_holds(&found[name], value, &format!("{path}.{name}")));
        }
        (Value::Array(expected), Value::Array(found)) if expected.len() == found.len() => {
            found.iter().zip(expected).for_each(|(found, expected)| assert_holds(found, expected, path));
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

/// The fixture is what version 1 wrote. If this fails, add a migration; never make the fixture anew.
#[test]
fn a_version_1_database_still_gives_all_that_it_held() {
    let daemon = with_fixture("", "");
    let expected = serde_json::from_slice(&fs::read(fixture("v1.json")).unwrap()).unwrap();
    assert_holds(&exported(&daemon, &["--samples"]).into(), &expected, "");
    assert_eq!(public(&daemon, "17").json()["source"], "imported");
    report(&daemon);
}

#[test]
fn a_version_5_database_keeps_all_that_it_held_and_its_import_outlasts_the_default_retention() {
    let mut daemon = stopped_with(&fixture("v5.db"), "");
    daemon.restart();
    let expected = serde_json::from_slice(&fs::read(fixture("v5.json")).unwrap()).unwrap();
    assert_holds(&exported(&daemon, &[]).into(), &expected, "");
    daemon.stop();
    let a_year_later = "UPDATE clock SET age_ms = age_ms + 31536000000; UPDATE results SET time_ms = 1000";
    Connection::open(database(&daemon)).unwrap().execute_batch(&format!("{a_year_later}; {REINDEX}")).unwrap();
    daemon.restart();
    assert_eq!((public(&daemon, "17").status, exported(&daemon, &[]).len()), (200, 1));

    let export = daemon.folder().join("export.csv");
    fs::write(&export, "id,timestamp,dl,ul,ping,jitter\n18,2024-01-01 10:00:00,1,2,3,4\n").unwrap();
    let import =
        |daemon: &speedd_lab::Daemon| String::from_utf8(daemon.ctl(&["import", export.to_str().unwrap()]).stdout);
    assert!(import(&daemon).unwrap().contains("kept until you delete them or set results.retention"));
    daemon.configure("[results]\nretention = '90 days'");
    daemon.restart();
    assert_eq!([public(&daemon, "17").status, public(&daemon, "18").status], [404, 200]);
    assert!(import(&daemon).unwrap().contains("deleted 90 d after their import"));
}

#[test]
fn what_version_1_imported_stays_deleted() {
    let daemon = with_fixture("", "UPDATE imports SET key = 'librespeed:17:1.00:2.00:3.00:4.00'");
    let export = daemon.folder().join("export.csv");
    fs::write(&export, "id,timestamp,dl,ul,ping,jitter\n17,2024-01-01 10:00:00,1,2,3,4\n").unwrap();
    results(&daemon, &["delete", "17"]);
    assert!(daemon.ctl(&["import", export.to_str().unwrap()]).stdout.starts_with(b"Imported 0 results"));
    assert_eq!(public(&daemon, "17").status, 404);
}

#[test]
fn a_new_database_has_the_schema_that_an_old_one_is_brought_to() {
    let schema = |mut daemon: speedd_lab::Daemon| -> String {
        daemon.stop();
        let sql = "SELECT group_concat(sql ORDER BY name) FROM sqlite_schema";
        Connection::open(database(&daemon)).unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
    };
    assert_eq!(schema(speedd_lab::Daemon::start("")), schema(with_fixture("", "")));
}

fn assert_refused_and_untouched(spoil: impl Fn(&Path), reason: &str) {
    let mut daemon = stopped_with(&fixture("v1.db"), FOREVER);
    let path = database(&daemon);
    spoil(&path);
    let before = fs::read(&path).unwrap();
    daemon.restart();

    let problem = storage_problem(&daemon);
    assert!(problem.contains(reason) && problem.contains("results.db was left untouched"), "{problem}");
    assert!(daemon.log().contains(reason) && refusal(&daemon, &[]).contains(reason));
    assert_eq!(try_report(&daemon.url(""), &[], &[]), None);
    assert_eq!(public(&daemon, "17").status, 503);
    assert_eq!(http::get(&daemon.url("1000")).body.len(), 1000);
    daemon.restart();
    assert!(fs::read(&path).unwrap() == before && !path.with_extension("db-wal").exists());

    fs::write(&path, fs::read(fixture("v1.db")).unwrap()).unwrap();
    await_recovery(&daemon);
    assert_eq!(public(&daemon, "17").status, 200);
}

#[test]
fn a_newer_database_is_refused() {
    let sql = |path: &Path, sql| Connection::open(path).unwrap().execute_batch(sql).unwrap();
    assert_refused_and_untouched(|path| sql(path, "PRAGMA user_version = 999"), "newer speedd");
    assert_refused_and_untouched(|path| sql(path, "PRAGMA application_id = 0"), "another program");
}

#[test]
fn a_damaged_database_is_refused() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |file| file[..100].fill(b'x'),
        |file| file[4096..3 * 4096].fill(0xff),
        |file| file.truncate(file.len() / 2),
        |file| file.truncate(1),
    ];
    for damage in damages {
        let spoil = |path: &Path| {
            let mut file = fs::read(path).unwrap();
            damage(&mut file);
            fs::write(path, file).unwrap();
        };
        assert_refused_and_untouched(spoil, "damaged");
    }
}

#[test]
fn damage_that_shows_while_running_ends_all_writing() {
    let mut daemon = with_fixture("", &copies(20_000));
    // A list waits until the copies are indexed, and the restart empties the log.
    results(&daemon, &[]);
    daemon.restart();
    assert_eq!(public(&daemon, "17").status, 200);
    let mut file = fs::read(database(&daemon)).unwrap();
    file[100 * 4096..200 * 4096].fill(0xff);
    fs::write(database(&daemon), &file).unwrap();

    assert!(refusal(&daemon, &["--csv"]).contains("incomplete"));
    assert!(storage_problem(&daemon).contains("damaged"));
    assert_eq!(try_report(&daemon.url(""), &[], &[]), None);
    daemon.stop();
    assert!(fs::read(database(&daemon)).unwrap() == file);
}
