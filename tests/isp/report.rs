//! The monthly report, and the subscribers who are below their plan.

use speedd_lab::{Daemon, Postgres};

use crate::results::*;
use crate::*;

/// Local time in Berlin, download, latency, and what else is set.
const TESTS: [(&str, f64, f64, &str); 14] = [
    ("02-28 23:30", 10.0, 10.0, ""),
    ("03-01 00:30", 95.6, 10.0, ""),
    ("03-10 17:59", 80.0, 100.0, ""),
    ("03-10 18:00", 40.0, 100.1, ", findings = 'below_plan', subscriber = 'a'"),
    ("03-20 23:59", 60.0, 20.0, ", findings = 'loss below_plan'"),
    ("03-21 12:00", 70.0, 20.0, ", findings = 'below_plan', subscriber = '<b>B', site = '=south'"),
    ("03-22 12:00", 5.0, 20.0, ", trust = 'doubtful', download_lower_bound = 1"),
    ("03-22 19:00", 5.0, 20.0, ", kind = 'quick'"),
    ("03-23 12:00", 5.0, 20.0, ", source = 'reported', trust = 'doubtful'"),
    ("03-24 12:00", 5.0, 20.0, ", plan = NULL, download_percent = NULL, subscriber = NULL"),
    // With an upload of 30 % of the plan, and the documents below.
    ("03-25 12:00", 50.0, 20.0, ", subscriber = 'C', plan = 'P', trust = 'doubtful', findings = 'below_plan'"),
    ("03-25 13:00", 60.0, 20.0, ", subscriber = 'C', plan = 'P', findings = 'local_network below_plan'"),
    ("03-25 14:00", 95.0, 20.0, ", subscriber = 'C', plan = 'P', findings = 'local_network'"),
    ("03-25 15:00", 70.0, 20.0, ", subscriber = 'C', plan = 'P', findings = 'local_network'"),
];

/// A doubtful upload, two faults at home that concern the whole test, and one that concerns the upload.
const DOCUMENTS: &str = r#"
    UPDATE results SET upload_mbps = 3, upload_percent = 30 WHERE seq >= 14;
    UPDATE documents SET result = json_set(result, '$.upload.doubtful', json('true')) WHERE seq = 14;
    UPDATE documents SET result = json_set(result, '$.findings',
        json('[{"code": "local_network", "direction": null, "message": "", "advice": ""}]')) WHERE seq > 14;
    UPDATE documents SET result = json_set(result, '$.findings[0].direction', 'upload') WHERE seq = 17"#;

#[test]
fn a_month_by_plan_and_site_from_either_store() {
    let Some(pool) = Postgres::start() else { return };
    let mut old = with_fixture("", &copies(TESTS.len() as u64));
    old.stop();
    let connection = rusqlite::Connection::open(database(&old)).unwrap();
    for (index, (time, mbps, ms, more)) in TESTS.into_iter().enumerate() {
        let figures =
            format!("download_mbps = {mbps}, download_percent = {mbps}, upload_mbps = NULL, idle_latency_ms = {ms}");
        let set =
            format!("time_ms = unixepoch('2026-{time}+01:00') * 1000, plan = 'Home 100', subscriber = 'A', {figures}");
        connection.execute(&format!("UPDATE results SET {set}{more} WHERE seq = 4 + {index}"), []).unwrap();
    }
    connection.execute_batch(DOCUMENTS).unwrap();
    connection.execute_batch(speedd_lab::REINDEX).unwrap();
    drop(connection);
    let toml = format!("{FOREVER}{}{}[site]\nname = 'north'", pool.section(""), admin_section());
    let mut daemon = Daemon::start_with(&["env", "TZ=Europe/Berlin"], [127, 0, 0, 1].into(), &toml);
    daemon.stop();
    std::fs::write(database(&daemon), std::fs::read(database(&old)).unwrap()).unwrap();
    daemon.restart();
    await_pooled(&pool, 3 + TESTS.len());

    let csv = results(&daemon, &["report", "--month", "2026-03"]);
    let wanted = [
        "2026-03,,north,all,1,5.00,,20.0,,,100.00,0,0,0,0,0,1,0,0",
        "2026-03,Home 100,'=south,all,1,70.0,,20.0,0.00,,100.00,0,0,0,0,0,1,0,0",
        "2026-03,Home 100,north,all,4,70.0,,60.0,50.00,,75.00,1,1,0,1,0,4,0,0",
        "2026-03,P,north,all,3,70.0,,20.0,33.33,,100.00,0,0,0,0,1,3,0,0",
        "2026-03,,north,evening,0,,,,,,,0,0,0,0,0,0,0,0",
        "2026-03,Home 100,'=south,evening,0,,,,,,,0,0,0,0,0,0,0,0",
        "2026-03,Home 100,north,evening,2,50.0,,60.1,0.00,,50.00,0,1,0,0,0,2,0,0",
        "2026-03,P,north,evening,0,,,,,,,0,0,0,0,0,0,0,0",
    ];
    assert_eq!(csv.lines().skip(1).collect::<Vec<_>>(), wanted);
    assert_eq!(results(&daemon, &["report", "--month", "2026-03", "--all-sites"]), csv);
    assert!(refusal(&daemon, &["report", "--month", "March"]).contains("such as 2026-03"));

    let admin = sign_in(&daemon);
    assert_eq!(admin("?view=month_csv&month=2026-03").text(), format!("\u{feff}{csv}"));
    let page = words(admin("?view=month&month=2026-03"));
    assert!(
        [
            "March 2026",
            "Europe/Berlin",
            "no exact rate11",
            "own network13",
            "lower bound10",
            "is doubtful01",
            "not a regulatory filing"
        ]
        .iter()
        .all(|it| page.contains(it)),
        "{page}"
    );
    let below = words(admin("?view=below&from=2026-03-01&to=2026-03-31"));
    let (first, second) = (below.find("AHome 10026"), below.find("&#60;b&#62;BHome 10011"));
    assert!(first.is_some() && first < second, "{below}");
    assert!(below.contains("CP14") && below.contains("50 %") && !below.contains("30 %"), "{below}");
}
