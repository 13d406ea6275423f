//! A watcher that ships to the pool.

use speedd_lab::{Daemon, Postgres, eventually};

use crate::*;

#[test]
fn a_watcher_ships_its_results_and_outages() {
    let Some(pool) = Postgres::start() else { return };
    let mut server = Daemon::start("site.name = 'north'");
    server.configure(&format!("site.name = 'north'\nserver.listen = ['{}']", server.addr()));
    let _watcher = site("home-12", &pool, &format!("[watch]\nservers = ['{}']\nkind = 'quick'", server.url("")));
    await_pooled(&pool, 1);
    assert_eq!(pool.sql("SELECT site, stored_by, source FROM speedd_results"), "north|home-12|watch");

    let outages = || pool.sql("SELECT watcher, place, ended, seconds >= 3 FROM speedd_outages");
    server.kill();
    eventually("the outage", || outages().starts_with("home-12|server|f").then_some(()));
    server.restart();
    eventually("its end", || (outages() == "home-12|server|t|t").then_some(()));
}
