//! Users' text stays text in a page, a spreadsheet, a log and a terminal.

use speedd_lab::http;

use crate::support::*;

const MARKUP: &str = "=1+1\"'><script>alert(1)</script>";
const ESCAPES: &str = "\u{1b}[2J\u{9b}31m\u{202e}\r\nforged";

fn assert_harmless_in_a_terminal(text: &str) {
    assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']) && !text.contains("\nforged"), "{text:?}");
}

#[test]
fn markup_formulas_and_escapes_stay_text_wherever_they_are_shown() {
    let hostile = format!("{MARKUP}{ESCAPES}");
    let daemon = with_providers(&mmdb(&hostile), &admin_section());
    let headers = [("X-Forwarded-For", "203.0.113.77"), ("User-Agent", MARKUP)];
    let reported = try_report(&daemon.url(""), &headers, &[("extra", &hostile)]).unwrap();
    let measured = run_test(&daemon, MARKUP)["id"].as_str().unwrap().to_owned();

    let stored = exported(&daemon, &[]);
    assert_eq!(stored[0]["reference"], MARKUP);
    assert_eq!([&stored[1]["client"]["provider"], &stored[1]["details"]["extra"]], [&hostile; 2]);
    assert_eq!(exported(&daemon, &["--ref", MARKUP]).len(), 1);
    assert!(exported(&daemon, &["--ref", "' OR 1=1 --"]).is_empty());

    for args in [&[][..], &["--csv"], &["--json"], &["show", &reported], &["show", &reported, "--json"]] {
        assert_harmless_in_a_terminal(&results(&daemon, args));
    }
    let csv = results(&daemon, &["--csv"]);
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    let cells: Vec<_> = rows.iter().flatten().filter(|cell| cell.contains("alert")).collect();
    assert!(cells.len() == 3 && cells.iter().all(|cell| cell.starts_with(&format!("'{MARKUP}"))), "{cells:?}");

    let admin = sign_in(&daemon);
    let escaped: String = form_urlencoded::byte_serialize(hostile.as_bytes()).collect();
    let queries =
        ["q=", &format!("id={reported}"), &format!("id={measured}"), &format!("q={escaped}"), &format!("id={escaped}")];
    for query in queries {
        let page = admin(&format!("?{query}")).text();
        assert!(page.contains("&#34;&#39;&#62;&#60;script&#62;") && !page.contains("<script>"), "{query}: {page}");
    }
    let reply = public(&daemon, &escaped);
    assert!(reply.status == 404 && !reply.text().contains("script"));
    let redirect = submit_password(&daemon.url(&format!("admin?id={escaped}")), PASSWORD, &[]);
    assert_eq!(redirect.header("location"), Some(&*format!("admin?id={escaped}")));
    submit_password(&daemon.url("admin"), &hostile, &[]);
    assert_harmless_in_a_terminal(&daemon.log());
    assert_harmless_in_a_terminal(&refusal(&daemon, &["--since", "\u{1b}[2J"]));
}

#[test]
fn no_path_leads_to_the_database_or_to_the_control_routes() {
    let daemon = with_fixture(&admin_section(), "");
    let absolute = database(&daemon).display().to_string();
    for path in [
        "results.db",
        "results.db-wal",
        "results/results.db",
        "admin/../results.db",
        "assets/admin/../../../state/results.db",
        "api/v1/results/..%2f..%2fresults.db",
        "api/v1/results/%25",
        "api/v1/results/",
        "results/backup",
        "results/id/17",
        &absolute,
    ] {
        assert_eq!(http::get(&daemon.url(path)).status, 404, "{path}");
    }
    for path in ["results/list", "results/delete"] {
        assert!([404, 405].contains(&http::post(&daemon.url(path), b"{}").status), "{path}");
    }
}
