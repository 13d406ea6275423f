//! The pool, with PostgreSQL's default settings, on the same host.

use std::net::Ipv4Addr;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use speedd_lab::{Daemon, Postgres, eventually, speedd};

use crate::desk::{self, Desk};
use crate::judge;

const BACKLOG: u64 = 30_000;

pub fn subscriber_file() -> Result<bool> {
    let daemon = Daemon::prepare(&[], Ipv4Addr::LOCALHOST.into(), "");
    let file = daemon.folder().join("subscribers.csv");
    let rows = (0..100_000).map(|n| format!("Müller {n};{};C-{n};Home\r\n", Ipv4Addr::from_bits(0x6440_0000 + n)));
    std::fs::write(&file, format!("name;address;id;plan\r\n{}", rows.collect::<String>()))?;
    daemon.configure(&format!(
        "subscribers.file = {file:?}\n[[plans]]\nname = 'Home'\ndownload_mbps = 1\nupload_mbps = 1"
    ));
    let began = Instant::now();
    let checked = Command::new(speedd()).arg("--check-config").arg("--config").arg(daemon.config_file()).output()?;
    ensure!(checked.status.success(), "{checked:?}");
    Ok(judge("Reading 100,000 subscribers, s", began.elapsed().as_secs_f64(), ..1.0))
}

pub fn run(results: u64) -> Result<bool> {
    let pool = Postgres::start().context("it needs PostgreSQL")?;
    let mut daemon = Daemon::start("");
    ensure!(daemon.ctl(&["test", &daemon.url("")]).status.success(), "the test that is to be copied failed");
    daemon.stop();
    copy_result(&daemon)?;
    daemon.configure(&format!("site.name = 'north'\n{}{}", pool.section(""), desk::section()?));
    let other_site = Daemon::start(&pool.section(""));
    eventually("the schema", || pool.try_sql("SELECT FROM speedd_pool").ok());
    drop(other_site);
    fill(&pool, results);

    let began = Instant::now();
    daemon.restart();
    let is_drained = |pool: &serde_json::Value| pool["shipping"] == true && pool["backlog"] == 0;
    while !is_drained(&daemon.status()["pool"]) {
        std::thread::sleep(std::time::Duration::from_millis(250));
    }
    let drained =
        judge("A backlog drains into that pool, results/s", BACKLOG as f64 / began.elapsed().as_secs_f64(), 2000.0..);

    let desk = Desk::sign_in(&daemon)?;
    let month = pool.sql("SELECT to_char(now() - interval '2 months', 'YYYY-MM')");
    let met = [
        desk.judge_page(&format!("The newest page of {results} results"), "", "1–25 of", 0.2),
        desk.judge_page("One subscriber's page", "q=C-123", "the subscriber is", 0.2),
        desk.judge_page("A month's report", &format!("view=month&month={month}"), "Plan 3", 5.0),
    ];
    Ok(drained && !met.contains(&false))
}

/// Each copy has the whole document of a real test.
fn copy_result(daemon: &Daemon) -> Result<()> {
    let connection = rusqlite::Connection::open(daemon.state_dir().join("results.db"))?;
    let id = ["substr('0123456789abcdefghjkmnpqrstvwxyz', 1 + (random() & 31), 1)"; 20].join(" || ");
    Ok(connection.execute_batch(&format!(
        "CREATE TEMP TABLE copies AS WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {BACKLOG})
         SELECT results.*, n FROM results, numbers;
         UPDATE copies SET seq = n, id = {id};
         ALTER TABLE copies DROP COLUMN n;
         INSERT INTO results SELECT * FROM copies;
         INSERT INTO documents (seq, result, details)
         SELECT copies.seq, json_set(result, '$.id', id), details FROM copies, documents WHERE documents.seq = 1"
    ))?)
}

/// 3,000 subscribers, four plans and three sites. These rows have no documents, which none of the pages reads.
fn fill(pool: &Postgres, results: u64) {
    let indexes = pool.sql(
        "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'speedd_stored' AND indexname NOT LIKE '%pkey'",
    );
    let indexes: Vec<_> = indexes.lines().filter_map(|line| line.split_once('|')).collect();
    indexes.iter().for_each(|(name, _)| drop(pool.sql(&format!("DROP INDEX {name}"))));
    let letter = "substr('0123456789abcdefghjkmnpqrstvwxyz', (random() * 32 + 0.5)::int, 1)";
    pool.sql(&format!(
        "ALTER TABLE speedd_stored DROP CONSTRAINT speedd_stored_pkey CASCADE;
         INSERT INTO speedd_stored (id, time, expires, download_mbps, upload_mbps, download_percent, upload_percent,
             idle_latency_ms, download_latency_ms, upload_latency_ms, jitter_ms, download_loss_percent, upload_loss_percent,
             method, download_lower_bound, upload_lower_bound, kind, trust, source, findings, site, site_key, stored_by,
             plan, plan_key, subscriber, subscriber_key, address, network, grade, tool)
         SELECT {prefix} || lpad(n::text, 16, '0'), now() - ({results} - n) * (interval '365 days' / {results}), now() + '1 year',
             rate * share, rate * share / 5, share * 100, share * 100, 120 * random(), 60, 70, 1, 0, 0, 2, false, false,
             'full', CASE WHEN n % 9 = 0 THEN 'doubtful' ELSE 'good' END, 'speedd',
             CASE WHEN share < 0.8 THEN 'below_plan' ELSE '' END, site, site, site, 'Plan ' || who % 4, 'plan ' || who % 4,
             'C-' || who, 'c-' || who, '100.64.1.0/24', '100.64.1.0/24', 'A', 'page'
         FROM (SELECT n, n % 3000 AS who, (n % 4 + 1) * 100 AS rate, 0.97 - random() * random() / 2 AS share,
                   'site-' || n % 3 AS site FROM (SELECT generate_series(1, {results}) n) numbers) made",
        prefix = [letter; 4].join(" || ")
    ));
    let definitions: String = indexes.iter().map(|(_, definition)| format!("{definition};")).collect();
    pool.sql(&format!(
        "SET maintenance_work_mem = '1GB'; {definitions} ALTER TABLE speedd_stored ADD PRIMARY KEY (id);
         ALTER TABLE speedd_documents ADD FOREIGN KEY (id) REFERENCES speedd_stored ON DELETE CASCADE"
    ));
    pool.sql("VACUUM ANALYZE speedd_stored");
}
