//! `speedctl import` of other tools' tests. Each file in `histories` holds the same two tests and one failure.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use speedd_lab::Daemon;

use crate::support::{json as as_json, printed};

const OOKLA_ROW: &str = r#""Nordnetz - Kiel","4711","12.3","0.7","N/A","31250000","5125000","1","1","""#;
/// Two lines that never send a packet beyond this host.
const TWO_LINES: &str = "[watch]\nservers = ['http://127.0.0.1:9/']\nmonthly_bytes = 0\n\
                         [[watch.lines]]\nname = 'fibre'\ndownload_mbps = 250\n[[watch.lines]]\nname = 'lte'";

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/watch/histories").join(name)
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn file(content: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

fn database(sql: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let connection = rusqlite::Connection::open(&file).unwrap();
    connection.execute_batch(&format!("PRAGMA synchronous = OFF; {sql}")).unwrap();
    file
}

/// What it printed, with its complaint if it failed.
fn import_in(zone: &str, daemon: &Daemon, file: impl AsRef<Path>, options: &[&str]) -> String {
    let output = daemon.ctl_command().env("TZ", zone).arg("import").arg(file.as_ref()).args(options).output().unwrap();
    assert_eq!(output.status.success(), output.stderr.is_empty(), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

pub fn import(daemon: &Daemon, file: impl AsRef<Path>, options: &[&str]) -> String {
    import_in("UTC", daemon, file, options)
}

#[track_caller]
fn says(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in\n{text}");
}

fn tests(daemon: &Daemon) -> Vec<Value> {
    as_json(daemon, &["watch", "tests"]).as_array().unwrap().clone()
}

fn times(daemon: &Daemon) -> Vec<String> {
    tests(daemon).iter().map(|test| test["time"].as_str().unwrap()[11..19].to_owned()).collect()
}

#[test]
fn every_format_gives_the_same_tests_however_it_was_saved() {
    let daemon = Daemon::start("");
    for (name, tool, unit) in [
        ("tracker.sql", "speedtest-tracker", "bytes/s"),
        ("tracker-2023.csv", "speedtest-tracker", "bytes/s"),
        ("tracker-2024.csv", "speedtest-tracker", "bit/s"),
        ("tracker-2025.csv", "speedtest-tracker", "bytes/s"),
        ("tracker-whitaker.csv", "speedtest-tracker", "Mbit/s"),
        ("myspeed.sql", "MySpeed", "Mbit/s"),
        ("myspeed.csv", "MySpeed", "Mbit/s"),
        ("myspeed.json", "MySpeed", "Mbit/s"),
        ("ookla.jsonl", "Ookla CLI", "bytes/s"),
        ("ookla.csv", "Ookla CLI", "bytes/s"),
        ("speedtest-cli.csv", "speedtest-cli", "bit/s"),
        ("speedtest-cli.json", "speedtest-cli", "bit/s"),
    ] {
        let said = import(&daemon, fixture(name), &[]);
        says(&said, &format!("{tool}, with rates in {unit}\n"));
        says(&said, "2024-11-05 06:00 UTC to 2024-11-05 08:00 UTC\nTests        3, of which 1 failed\n");
        says(&said, "download 225 Mbit/s, upload 39.5 Mbit/s, latency 13.");
        says(&said, "Imported 3 tests; 0 already there, 0 skipped.");
        let found = tests(&daemon);
        let columns = ["download_mbps", "upload_mbps", "counted", "imported_from"];
        let figures = Vec::from_iter(found.iter().map(|test| columns.map(|column| &test[column])));
        assert_eq!(
            json!(figures),
            json!([[250.0, 41.0, true, tool], [null, null, false, tool], [200.0, 38.0, true, tool]])
        );
        assert!(found[1]["failure"].is_string() && found[1]["latency_ms"].is_null() && found[2]["latency_ms"] == 14.0);
        assert_eq!(times(&daemon), ["06:00:02", "07:00:03", "08:00:01"], "{name}");

        let windows = format!("\u{feff}{}\r\n", text_of(name).replace("\r\n", "\n").replace('\n', "\r\n"));
        let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
        says(&import(&daemon, file(windows), &[]), "Imported 0 tests; 3 already there, 0 skipped.");
        says(&import(&daemon, file(utf16), &["--undo"]), "Removed 3 tests; 0 not there, 0 skipped.");
    }
    assert!(tests(&daemon).is_empty());
}

#[test]
fn an_export_adds_nothing_to_its_database() {
    let daemon = Daemon::start("");
    let tracker = database(&text_of("tracker.sql"));
    let untouched = std::fs::read(&tracker).unwrap();
    says(&import(&daemon, &tracker, &["--dry-run"]), "Would import 3 tests");
    assert!(tests(&daemon).is_empty());
    says(&import(&daemon, &tracker, &[]), "Left out 1 test that the tool itself skipped");
    assert_eq!(std::fs::read(&tracker).unwrap(), untouched);
    let found = tests(&daemon);
    for test in [&found[0], &found[2]] {
        let details = ["server", "download_latency_ms", "upload_latency_ms", "jitter_ms", "loss_percent"];
        assert_eq!(json!(details.map(|name| &test[name])), json!(["Nordnetz", 48.5, 120.25, 0.75, 0.5]));
    }
    assert_eq!(found[1]["failure"], r#"Cannot read from socket, "timeout""#);

    let spreadsheet = "sep=;\nID;Service;Download;Upload;Ping;Created at\n1;Ookla;2,50E+08;41.000.000;12,345;05.11.2024 06:00\n\
                       2;Ookla;;;;05.11.2024 07:00\n3;Ookla;200000000;38000000;14,0;05.11.2024 08:00\n";
    let joined = text_of("tracker-2024.csv") + &text_of("tracker-2025.csv") + &text_of("tracker-2023.csv");
    says(&import(&daemon, file(spreadsheet), &[]), "Imported 0 tests; 3 already there, 0 skipped.");
    says(&import(&daemon, file(joined), &[]), "Imported 0 tests; 9 already there, 0 skipped.");

    says(&import(&daemon, database(&text_of("myspeed.sql")), &[]), "Imported 3 tests");
    for export in ["myspeed.csv", "myspeed.json"] {
        says(&import(&daemon, fixture(export), &[]), "Imported 0 tests; 3 already there");
    }
}

#[test]
fn the_unit_follows_from_the_format_and_never_from_the_size() {
    let daemon = Daemon::start("");
    let cli = "Server ID,Sponsor,Timestamp,Ping";
    for (text, median) in [
        ("id,service,ping,download,upload,created_at\n1,ookla,9,9000,9000,2024-01-01 10:00:00", "0.07 Mbit/s"),
        ("ID,Service,Ping,Download,Upload,Created at\n1,ookla,9,90000,90000,2024-01-01 10:00:00", "0.09 Mbit/s"),
        ("id,type,ping,download,upload,created\n1,auto,9,9000,9000,2024-01-01 10:00:00", "9.00 Gbit/s"),
        (&format!("{cli},Download (Mbps),Upload (Mbps)\n1,A,2024-01-01 10:00:00,9,90,90"), "90.0 Mbit/s"),
    ] {
        says(&import(&daemon, file(text), &["--dry-run"]), &format!("download {median}, upload {median}"));
    }
    let librespeed_cli = r#"[{"timestamp":"2024-01-01T10:00:00Z","server":{},"bytes_sent":1,"ping":9,"jitter":1,"upload":9,"download":9}]"#;
    for unknown in [librespeed_cli, "timestamp,ping,download,upload\n2024-01-01 10:00:00,9,90,90", "a,b\n1,2"] {
        let complaint = import(&daemon, file(unknown), &[]);
        ["speedtest-tracker", "MySpeed", "Ookla", "speedtest-cli", "LibreSpeed"]
            .iter()
            .for_each(|tool| says(&complaint, tool));
    }
    says(&import(&daemon, file(OOKLA_ROW), &[]), "writes no time");
    says(
        &import(&daemon, file("ID,Service,Status,Healthy,Created at,Type,Level,Message\n"), &[]),
        "database.sqlite instead",
    );
}

#[test]
fn a_zone_is_read_from_the_file_where_it_shows_and_else_named_as_assumed() {
    let daemon = Daemon::start("");
    let in_india = [("06:00:02'", "11:30:02'"), ("07:00:03'", "12:30:03'"), ("08:00:01'", "13:30:01'")];
    let sql = in_india.iter().fold(text_of("tracker.sql"), |sql, (utc, local)| sql.replace(utc, local));
    assert!(!import(&daemon, database(&sql), &[]).contains("--time-zone"));
    assert_eq!(times(&daemon), ["06:00:02", "07:00:03", "08:00:01"]);
    says(&import_in("Asia/Tokyo", &daemon, fixture("tracker-2024.csv"), &["--undo"]), "Removed 3 tests");

    // Summer time ends, and the hour from two to three comes twice.
    let rows = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]
        .map(|time| format!("2024-10-27 {time}:09,{OOKLA_ROW}\n"));
    let log = file(rows.concat());
    says(&import_in("Europe/Berlin", &daemon, &log, &[]), "were read as Europe/Berlin");
    assert_eq!(times(&daemon), ["23:30:09", "00:00:09", "00:30:09", "01:00:09", "01:30:09", "02:00:09"]);
    let newest_first = file(String::from_iter(rows.into_iter().rev()));
    says(&import(&daemon, newest_first, &["--time-zone", "Europe/Berlin", "--undo"]), "Removed 6 tests");

    let dated = [r#"Tue Nov  5 06:00:02 UTC 2024"#, "1730790003", "7,2024-11-05,17:00:01"];
    import_in("Asia/Tokyo", &daemon, file(dated.map(|time| format!("{time},{OOKLA_ROW}\n")).concat()), &[]);
    assert_eq!(times(&daemon), ["06:00:02", "07:00:03", "08:00:01"]);
}

#[test]
fn a_damaged_row_is_named_and_costs_no_other() {
    let daemon = Daemon::start("");
    let log = text_of("speedtest-cli.json");
    let said = import(&daemon, file(format!("{}\n{log}{}", &log[..70], &log[..40])), &[]);
    says(&said, "Skipped line 1: it is cut off\nSkipped line 6: it is cut off\n");
    says(&said, "Imported 3 tests; 0 already there, 2 skipped.");
    says(&import(&daemon, file("\n{\"ping\": NaN}"), &[]), "the object that begins in line 2 is not valid JSON");

    let rows = [
        "1,auto,9,fast,9,2024-01-01 10:00",
        "2,auto,9,9,9,2024-01-01",
        "3,auto,9,9,9,2099-01-01 10:00",
        "4,auto,9,9e9,9,2024-01-01 10:00",
    ];
    let said = import(&daemon, file(format!("id,type,ping,download,upload,created\n{}", rows.join("\n"))), &[]);
    for cause in
        ["line 2: the download \"fast\" is not", "not a full date and time", "in the future", "out of range", "no test"]
    {
        says(&said, cause);
    }
}

#[test]
#[ignore = "slow"]
fn an_endless_row_is_refused() {
    let daemon = Daemon::start("");
    let endless = format!("id,type,ping,download,upload,created\n\"{}", "x".repeat(17 << 20));
    says(&import(&daemon, file(endless), &[]), "longer than 16 MiB");
}

#[test]
fn a_dump_can_only_fill_its_own_tables() {
    let daemon = Daemon::start("");
    let other = daemon.folder().join("other.db");
    let dump =
        format!("{}ATTACH '{}' AS other; CREATE TABLE other.results (id);", text_of("myspeed.sql"), other.display());
    says(&import(&daemon, file(dump), &[]), "Imported 3 tests");
    assert!(!other.exists());
}

#[test]
fn with_several_lines_one_must_be_named_and_its_report_marks_the_tool() {
    let mut daemon = Daemon::start(&TWO_LINES.replace("[watch]", "[watch]\nretention = '30 days'"));
    let log = fixture("ookla.jsonl");
    says(&import(&daemon, &log, &[]), "--line which line these tests were made on: fibre, lte");
    says(&import(&daemon, &log, &["--line", "dsl"]), "there is no line \"dsl\"; choose from fibre, lte");
    says(&import(&daemon, &log, &["--line", "Fibre"]), "Imported 3 tests for the line fibre;");
    daemon.restart();
    assert!(tests(&daemon).iter().map(|test| &test["line"]).eq(["fibre"; 3]));
    assert_eq!(as_json(&daemon, &["watch", "tests", "--line", "lte"]), json!([]));
    says(&printed(&daemon, &["watch", "tests"]), "fibre   250 Mbit/s  41.0 Mbit/s    12 ms  Nordnetz (by Ookla CLI)\n");

    let period = ["report", "--since", "2024-11-01", "--until", "2024-11-10"];
    let report = printed(&daemon, &period);
    says(&report, "Imported     3 by Ookla CLI");
    let row = report.lines().find(|row| row.contains("All day, imported")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace().skip(3)), ["2", "225", "100", "%", "50.0", "%"]);
    assert_eq!(as_json(&daemon, &period)["download"]["full"]["all"]["tests"], 0);
}

#[test]
fn years_come_over_and_out_again_whole() {
    let daemon = Daemon::start("");
    let start: Timestamp = "2021-01-01T00:00:07Z".parse().unwrap();
    let wanted = Vec::from_iter((0..1600).map(|step| start + SignedDuration::from_hours(14 * step)));
    let rows = wanted.iter().map(|time| format!("1,=cmd\x1b[2J,B,{time},1.5,9.5,50000000.0,10000000.0\n"));
    says(&import(&daemon, file(String::from_iter(rows)), &[]), "Imported 1600 tests");
    assert_eq!(
        Vec::from_iter(tests(&daemon).iter().map(|test| test["time"].as_str().unwrap().parse::<Timestamp>().unwrap())),
        wanted
    );

    let csv = printed(
        &daemon,
        &["watch", "tests", "--csv", "--since", "2022-01-01T00:00:00Z", "--until", "2023-01-01T00:00:00Z"],
    );
    assert!(csv.starts_with("time,line,server,download_mbps,upload_mbps,latency_ms,counted,"), "{csv}");
    says(&csv, "\n2022-01-01T04:00:07Z,default,'=cmd\\u{1b}[2J,50.0,10.0,9.5,true,");
    assert_eq!(csv.lines().count(), 1 + 626);
    assert!(!printed(&daemon, &["watch", "tests"]).contains('\x1b'));
}
