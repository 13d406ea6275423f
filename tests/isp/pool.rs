//! Several sites with one pool.

use speedd_lab::{Postgres, eventually, http};

use crate::results::*;
use crate::*;

#[test]
fn every_site_finds_and_deletes_the_results_of_all() {
    let Some(pool) = Postgres::start() else { return };
    let desk = format!("{PLANS}{}allow_delete = true\n", admin_section());
    // They make the schema at the same moment.
    let [north, south, east] = std::thread::scope(|scope| {
        ["north", "south", "east"]
            .map(|name| (name, &pool, &desk))
            .map(|(name, pool, desk)| scope.spawn(move || site(name, pool, desk)))
            .map(|start| start.join().unwrap())
    });
    let ids = [&north, &north, &south, &east].map(|daemon| report_from(daemon, "100.64.0.9", "nul\0 and 'quotes' Ünï"));
    await_pooled(&pool, 4);
    let view = "SELECT site, plan, download_percent, network, count(*) FROM speedd_results GROUP BY 1, 2, 3, 4 ORDER BY 5 DESC, 1";
    assert_eq!(pool.sql(view).lines().next(), Some("north|Home 100|93.5|100.64.0.0/24|2"));

    let shown = public(&east, &ids[0].to_uppercase());
    assert_eq!((shown.json(), shown.json()["client"]["ip"].is_null()), (public(&north, &ids[0]).json(), true));
    assert_eq!(http::get(&east.url(&format!("r/{}", ids[0]))).status, 200);
    assert_eq!(exported(&east, &["--all-sites", "--site", "NORTH"]), exported(&north, &[]));
    assert_eq!(exported(&east, &[]).len(), 1);
    let page = words(sign_in(&east)("?site=north&extra=uni"));
    assert!(page.contains("2 results where") && page.contains("Over time"), "{page}");

    // From another site by id, at its own site by filter, and in the whole pool by filter.
    results(&east, &["delete", &ids[0]]);
    results(&south, &["delete", "--all", "--yes"]);
    assert_eq!(public(&south, &ids[2]).status, 404);
    assert_eq!(results(&south, &["delete", "--all-sites", "--site", "east", "--yes"]), "Deleted 1 result.\n");
    assert_eq!(await_pooled(&pool, 1), [ids[1].clone()]);
    eventually("the sites to follow", || (exported(&north, &[]).len() + exported(&east, &[]).len() == 1).then_some(()));
    assert_eq!(pool.sql("SELECT count(*) FROM speedd_documents"), "1");
}

#[test]
fn both_stores_give_the_same_answers() {
    let Some(pool) = Postgres::start() else { return };
    // Stored before there was a pool or a name, and with many results of one time.
    let sql = format!("{}UPDATE results SET time_ms = time_ms / 7000 * 7000 WHERE seq > 3", copies(1200));
    let daemon = with_fixture(&format!("{}{}[site]\nname = 'north'", pool.section(""), admin_section()), &sql);
    await_pooled(&pool, 1203);
    let mut sizes = Vec::new();
    for filter in [
        "",
        "--limit 1001",
        "--ref bulk-7",
        "--ref-part K-11",
        "--search e",
        "--network 10.1.7.9",
        "--network 10.1.0.0/20",
        "--source imported",
        "--kind full --site north",
        "--finding bufferbloat",
        "--since 2020-09-13T12:30:00Z --until 2020-09-13T12:31:00Z",
        "--since=-009000-01-01T00:00:00Z",
        "--ref-part %",
    ] {
        let csv =
            |scope: &str| results(&daemon, &format!("--csv {scope} {filter}").split_whitespace().collect::<Vec<_>>());
        assert_eq!(csv("--all-sites"), csv(""), "{filter}");
        sizes.push(csv("").lines().count() - 1);
    }
    assert!(sizes.iter().filter(|size| (1..1203).contains(*size)).count() >= 8, "{sizes:?}");
    let admin = sign_in(&daemon);
    let older = between(admin("").text().rsplit_once("<p class=\"pages\">").unwrap().1, "href=\"admin", "\"");
    assert!(words(admin(&older)).contains("26–50 of 1\u{202f}203"));
    assert!(words(admin("?network=10.1.7.9")).contains("This includes everyone in 10.1.7.0/24"));
}

#[test]
fn a_late_shipper_brings_nothing_back() {
    let Some(pool) = Postgres::start() else { return };
    let (mut north, south) = (site("north", &pool, ""), site("south", &pool, ""));
    let [gone, kept] = [(); 2].map(|()| report(&north));
    await_pooled(&pool, 2);
    north.stop();
    // As if it had died before it heard of the commit, and had read the list of deletions just too early.
    results(&south, &["delete", &gone]);
    let undo = "INSERT OR IGNORE INTO unsent_results SELECT seq FROM results; UPDATE pool_link SET last_deletion = 1";
    rusqlite::Connection::open(database(&north)).unwrap().execute_batch(undo).unwrap();
    north.restart();
    let last = report(&north);
    let mut ids = await_pooled(&pool, 2);
    ids.sort_by_key(|id| *id == last);
    assert_eq!(ids, [kept, last]);
}

#[test]
fn a_sites_retention_holds_in_the_pool_also_when_the_site_is_gone() {
    let Some(pool) = Postgres::start() else { return };
    let (mut north, south) = (site("north", &pool, ""), site("south", &pool, ""));
    let [_, kept] = [&north, &south].map(report);
    await_pooled(&pool, 2);
    north.configure(&format!("{}[site]\nname = 'north'\n[results]\nretention = '8 s'", pool.section("")));
    north.restart();
    let soon = "SELECT count(*) FROM speedd_stored WHERE expires > now() + '1 h'";
    eventually("the new retention", || (pool.sql(soon) == "1").then_some(()));
    north.stop();
    assert_eq!(await_pooled(&pool, 1), [kept]);
}

#[test]
fn a_pool_that_is_made_anew_is_sent_everything_again() {
    let Some(pool) = Postgres::start() else { return };
    let north = site("north", &pool, "");
    let id = report(&north);
    await_pooled(&pool, 1);
    pool.make_anew();
    assert_eq!(await_pooled(&pool, 1), [id]);
}

#[test]
fn a_large_pool_is_charted_from_a_sample_and_says_so() {
    let Some(pool) = Postgres::start() else { return };
    let north = site("north", &pool, &admin_section());
    await_shipped(&north);
    pool.sql(
        "INSERT INTO speedd_stored (id, time, download_mbps, download_lower_bound, upload_lower_bound, kind, trust, source,
             findings, site, site_key, stored_by, tool)
         SELECT (SELECT string_agg(substr('0123456789abcdefghjkmnpqrstvwxyz', get_byte(sha256(int4send(n)), at) % 32 + 1, 1), '')
                 FROM generate_series(0, 9) at),
             now() - n * interval '1 s', 50, false, false, 'full', 'good', 'speedd', '', name, name, name, 'page'
         FROM generate_series(1, 120000) n, LATERAL (SELECT CASE WHEN n % 10 = 0 THEN 'east' ELSE 'west' END) named (name)",
    );
    let admin = sign_in(&north);
    let (all, some) = (words(admin("")), words(admin("?site=east")));
    assert!(all.contains("About 120\u{202f}000 results") && all.contains("random sample of 5\u{202f}000"), "{all}");
    assert!(some.contains("1–25 of 12\u{202f}000") && some.contains("random sample"), "{some}");
}
