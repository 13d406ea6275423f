//! What the help desk finds, what it says that it matched, and that `speedctl results` agrees.

use speedd_lab::{Daemon, http};

use crate::support::*;

const TOKEN: &str = "0123456789abcdef";

fn escaped(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// One result every six hours from 1 March 2026 on, with references `BULK-1` to `BULK-20`, changed by `sql`.
fn with_twenty(toml: &str, sql: &str) -> Daemon {
    let times = "UPDATE results SET time_ms = 1772323200000 + (seq - 4) * 21600000 WHERE seq > 3;";
    with_fixture(&format!("{toml}{}", admin_section()), &format!("{}{times}{sql}", copies(20)))
}

#[test]
fn filters_combine_and_the_desk_and_speedctl_export_the_same() {
    let daemon = with_twenty(
        "",
        "UPDATE results SET provider = 'Télécom Nord' WHERE seq BETWEEN 4 AND 13;
         UPDATE results SET findings = 'loss' WHERE seq > 3 AND seq % 2 = 0;
         UPDATE documents SET result = json_set(result, '$.download.loss_percent', 1.25) WHERE seq = 4;
         UPDATE documents SET details = json_set(details, '$.extra', 'Kunde Müller')
             WHERE seq = (SELECT seq FROM results WHERE source = 'imported');",
    );
    let admin = sign_in(&daemon);
    for (query, flags, count) in [
        ("provider=TELECOM", "--provider TELECOM", 10),
        ("provider=telecom&finding=loss&part=k-1", "--provider telecom --finding loss --ref-part k-1", 1),
        ("provider=nord&network=10.1.0.0/22", "--provider nord --network 10.1.0.0/22", 3),
        ("from=2026-03-02&to=2026-03-03", "--since 2026-03-02T00:00Z --until 2026-03-04T00:00Z", 8),
        ("part=bulk&to=2026-03-01&to_offset=420", "--ref-part bulk --until 2026-03-02T00:00+07:00", 3),
        ("extra=muller", "--extra muller", 1),
        ("q=muller", "--search muller", 1),
        ("q=bulk-2&kind=full", "--ref bulk-2 --kind full", 1),
        ("kind=quick", "--kind quick", 0),
    ] {
        let csv = admin(&format!("?view=csv&{query}")).text();
        let flags: Vec<_> = flags.split(' ').chain(["--csv"]).collect();
        assert_eq!(csv, format!("\u{feff}{}", results(&daemon, &flags)), "{query}");
        let exported: Vec<_> = csv.lines().skip(1).map(|line| &line[..20]).collect();
        assert_eq!(exported.len(), count, "{query}");
        assert_eq!(linked_ids(&admin(&format!("?{query}")).text()), exported, "{query}");
    }
    assert!(admin("?view=csv&ref=bulk-1").text().ends_with(",full,1.25,,,,,,\n"));
    assert_eq!(http::get(&daemon.url("admin?view=csv")).status, 401);
}

#[test]
fn a_value_that_makes_no_sense_finds_nothing_and_is_named() {
    let daemon = with_twenty("", "");
    let admin = sign_in(&daemon);
    for (query, complaint) in [
        ("network=10.1.2", "“10.1.2” is not an address"),
        ("from=01.03.2026", "is not a date"),
        ("from=2026-03-02&to=2026-03-01", "later than To"),
        ("finding=slow", "is not a finding"),
    ] {
        for view in ["", "csv"] {
            let reply = admin(&format!("?view={view}&{query}"));
            assert!(
                reply.status == 400 && reply.text().contains(complaint) && !reply.text().contains("BULK"),
                "{query}"
            );
        }
    }
}

#[test]
fn the_box_says_what_it_matched_and_offers_the_rest() {
    let daemon = with_twenty(
        "",
        "DELETE FROM results WHERE seq = 4;
         UPDATE results SET provider = 'Example Cable' WHERE seq BETWEEN 5 AND 11;
         UPDATE results SET reference = 'Example Cable', reference_folded = 'example cable' WHERE seq = 23;",
    );
    let admin = sign_in(&daemon);
    let widened = words(admin("?q=BULK-1"));
    assert!(widened.contains("No result has the reference “BULK-1”"), "{widened}");
    assert!(widened.contains("10 results where the reference, provider or extra contains “BULK-1”"), "{widened}");
    assert!(words(admin("?ref=BULK-1")).contains("No result matches this search"));

    let both = words(admin("?q=Example+Cable"));
    assert!(both.contains("1 result where the reference is “Example Cable”"), "{both}");
    assert!(both.contains("8 results with it in a provider") && !both.contains("with it in a reference"), "{both}");

    let old_id = words(admin("?q=17"));
    assert!(old_id.contains("had this number on the old server") && !old_id.contains("has this id"), "{old_id}");

    let list = admin("?provider=cable&from=2026-03-02").text();
    let one = admin(&format!("?id={}", between(&list, "href=\"admin?id=", "\""))).text();
    assert_eq!(between(&one, "<a class=\"button quiet\" href=\"", "\""), "admin?provider=cable&from=2026-03-02");
}

#[test]
fn providers_come_from_an_mmdb_file_and_are_found_without_their_accents() {
    let daemon = with_providers(&mmdb("Télécom Sud"), &admin_section());
    let from = |address| try_report(&daemon.url(""), &[("X-Forwarded-For", address)], &[]).unwrap();
    let (known, _unknown) = (from("203.0.113.7"), from("100.1.2.3"));
    let page = sign_in(&daemon)("?q=telecom").text();
    assert!(linked_ids(&page) == [known] && page.contains("Télécom Sud"), "{page}");
}

#[test]
fn each_figure_of_the_trend_has_its_own_count_and_kinds_stay_apart() {
    let mut daemon = with_twenty(
        "",
        "UPDATE results SET download_mbps = 50, download_lower_bound = 1 WHERE seq > 3;
         UPDATE results SET download_latency_ms = 80 WHERE seq = 4;
         UPDATE results SET trust = 'invalid' WHERE seq IN (5, 6);",
    );
    daemon.stop();
    let quick = "UPDATE results SET kind = 'quick', download_mbps = 700, download_lower_bound = 0 WHERE seq > 20";
    rusqlite::Connection::open(database(&daemon))
        .unwrap()
        .execute_batch(&format!("{quick}; {}", speedd_lab::REINDEX))
        .unwrap();
    daemon.restart();
    let admin = sign_in(&daemon);
    let all = words(admin("?part=bulk"));
    for part in [
        "20 results where",
        "Download≥ 50.0 Mbit/s15 results",
        "Under load80.0 ms1 result",
        "Left out as invalid: 2 results",
        "Charted apart: 3 quick tests",
    ] {
        assert!(all.contains(part), "{part} in {all}");
    }
    assert!(words(admin("?part=bulk&kind=quick")).contains("Download700 Mbit/s3 results"));
    assert_eq!(results(&daemon, &["--kind", "quick"]).matches("quick").count(), 3);
}

#[test]
fn a_ticket_link_keeps_any_reference_opens_a_private_server_and_finds_its_results() {
    let references = ["#4711", "Smith & Sons.", "+49 30 1234", "100%?"];
    let rename = |(index, reference): (usize, &&str)| {
        format!(
            "UPDATE results SET reference = '{reference}', reference_folded = lower('{reference}') WHERE seq = 4 + {index};"
        )
    };
    let access = format!("[access]\ntoken = '{TOKEN}'\nallow = ['127.0.0.1']\n");
    let daemon = with_twenty(&access, &references.iter().enumerate().map(rename).collect::<String>());
    let admin = sign_in(&daemon);
    for (index, reference) in references.into_iter().enumerate() {
        let page = admin(&format!("?view=link&ticket={}", escaped(reference))).text();
        let link = between(&between(&page, "id=\"customer-link\"", "</code>"), ">", "<");
        let query: Vec<_> = form_urlencoded::parse(link.strip_prefix(&daemon.url("?")).unwrap().as_bytes()).collect();
        assert_eq!(query, [("token".into(), TOKEN.into()), ("ref".into(), reference.into())]);
        assert!(!link.contains([' ', '#', '+']) && !link.ends_with('.'), "{link}");

        let id = format!("{:020}", index + 1);
        assert_eq!(linked_ids(&admin(&format!("?q={}", escaped(&link))).text()), [id.as_str()]);
        assert!(results(&daemon, &["--link", &link]).contains(&id));
    }
    assert!(words(admin(&format!("?view=link&ticket={}", "x".repeat(129)))).contains("at most 128 characters"));
    assert!(!daemon.log().contains(TOKEN));
}

#[test]
fn many_results_are_counted_and_listed_exactly_and_charted_from_a_sample() {
    let daemon = with_fixture(&admin_section(), &copies(6000));
    let admin = sign_in(&daemon);
    let [many, fewer] =
        ["?part=bulk", "?network=10.1.0.0/17"].map(|query| words(admin(query)).replace(char::is_whitespace, " "));
    assert!(many.contains("6 000 results where") && many.contains("a random sample of 5 000"), "{many}");
    assert!(many.contains("BULK-6000") && many.contains("BULK-5976") && !many.contains("BULK-5975"), "{many}");
    assert!(fewer.contains("3 056 results where") && !fewer.contains("sample"), "{fewer}");
}
