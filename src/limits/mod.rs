//! Who may test now, and for how many bytes.
//!
//! Tests are admitted, not requests: a refusal in mid-test would show as a wrong speed.
//! Admission takes one lock. Counting bytes takes none.

mod admitted;
mod budget;
mod connections;
mod counters;
mod floor;
mod lease;
mod ledger;
mod notes;
mod refusal;
mod requester;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::{Instant, MissedTickBehavior};

pub use self::connections::ConnectionPermit;
pub use self::counters::Counters;
pub use self::lease::{Lease, Tally, Ticket, Turn};
pub use self::notes::ProxySign;
pub use self::refusal::{Reason, Refusal};
pub use self::requester::{ClientKey, Requester};

use self::admitted::{Kind, Test};
use self::budget::Budgets;
use self::connections::Connections;
use self::floor::{Floor, Visit};
use self::ledger::Ledger;
use self::notes::Notes;
use crate::api::{self, Direction};
use crate::config::{self, Config};
use crate::sync::lock;

/// A crash loses what was counted since the last save, and must lose under 5 s of it.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Limits {
    floor: Mutex<Floor>,
    budgets: Budgets,
    ledger: Ledger,
    connections: Arc<Connections>,
    counters: Counters,
    notes: Notes,
    config: config::limits::Limits,
}

impl Limits {
    /// Reads the saved counts and starts the task that keeps them saved.
    pub fn open(config: &Config) -> Arc<Self> {
        let limits = Self::new(&config.limits, &config.server.trusted_proxies, &config.server.state_dir);
        tokio::spawn(keep_books(Arc::downgrade(&limits)));
        limits
    }

    fn new(config: &config::limits::Limits, proxies: &config::Networks, state_dir: &Path) -> Arc<Self> {
        let ledger = Ledger::new(state_dir);
        Arc::new(Self {
            floor: Mutex::new(Floor::new(config)),
            budgets: Budgets::new(config, ledger.read(), budget::today()),
            ledger,
            connections: Connections::new(config, proxies),
            counters: Counters::default(),
            notes: Notes::default(),
            config: config.clone(),
        })
    }

    /// Saves the counts. Blocks on the disk.
    pub fn save(&self) {
        self.ledger.write(|| self.budgets.snapshot());
    }

    /// Admits a connection, unless the server or this peer has too many.
    pub fn connection(&self, peer: std::net::IpAddr) -> Option<ConnectionPermit> {
        let permit = self.connections.admit(peer);
        if permit.is_none() {
            self.counters.connection_refused();
        }
        permit
    }

    /// Puts one of our own tests in the queue. Poll the ticket at once: a place may be free.
    pub fn enqueue(self: &Arc<Self>, who: &Requester) -> Result<Ticket, Refusal> {
        let joined = self.budgets.check(who).and_then(|()| lock(&self.floor).join(who, Instant::now()));
        match joined {
            Ok(number) => Ok(Ticket::new(self.clone(), *who, number)),
            Err(reason) => Err(self.refuse(Kind::Native, reason)),
        }
    }

    /// Admits a transfer that belongs to no test, such as curl's. Those of one address share a
    /// place, which they hold only while bytes move.
    pub fn transfer(self: &Arc<Self>, who: &Requester, direction: Direction) -> Result<Tally, Refusal> {
        let now = Instant::now();
        let mut floor = lock(&self.floor);
        let test = self.budgets.check(who).and_then(|()| match floor.plain(who.ip) {
            Some(test) => self.check_transfers(who, &test).map(|()| test),
            None => floor.vacancy(who, now).map(|()| {
                let test = self.begin(Kind::Plain, who, now);
                floor.seat_plain(&test);
                test
            }),
        });
        match test {
            Ok(test) => Ok(Tally::new(self.clone(), test, direction)),
            Err(reason) => Err(self.refuse(Kind::Plain, reason)),
        }
    }

    /// Admits a request of a client that names no test. Requests that follow one another closely
    /// count as one test, and all get the verdict of the first.
    pub fn foreign_test(self: &Arc<Self>, who: &Requester, dialect: &'static str) -> Result<Lease, Refusal> {
        let (kind, now) = (Kind::Foreign(dialect), Instant::now());
        let mut floor = lock(&self.floor);
        let verdict = match floor.visit(who.ip, dialect, now) {
            Some(Visit::Refused { refusal, .. }) => return Err(refusal.repeat()),
            Some(Visit::Admitted(test)) => {
                self.check_transfers(who, test).map_err(Refusal::new)?;
                let affordable = if test.overdraft_is_over(now) { self.budgets.check(who) } else { Ok(()) };
                affordable.map(|()| test.clone())
            }
            None => self.budgets.check(who).and_then(|()| floor.vacancy(who, now)).map(|()| {
                let test = self.begin(kind, who, now);
                floor.seat_foreign(&test, dialect);
                test
            }),
        };
        verdict.map(|test| Lease::new(self.clone(), test)).map_err(|reason| {
            let refusal = self.refuse(kind, reason);
            floor.turn_away(who.ip, dialect, refusal, now);
            refusal
        })
    }

    /// What `foreign_test` would answer, without taking a place. Keeps an admitted test alive.
    pub fn would_admit(&self, who: &Requester, dialect: &'static str) -> Result<(), Refusal> {
        let now = Instant::now();
        let floor = lock(&self.floor);
        match floor.peek(who.ip, dialect, now) {
            Some(verdict) => verdict,
            None => self.budgets.check(who).and_then(|()| floor.vacancy(who, now)).map_err(Refusal::new),
        }
    }

    /// Whether this client's latest test was refused, so that any figures it reports are void.
    pub fn stands_refused(&self, who: &Requester, dialect: &'static str) -> bool {
        lock(&self.floor).stands_refused(who.ip, dialect, Instant::now())
    }

    /// Counts one stored result, unless the client has stored its share for today.
    pub fn may_store(&self, who: &Requester) -> bool {
        let allowed = self.budgets.count_result(who);
        if !allowed {
            self.counters.result_refused();
        }
        allowed
    }

    /// Takes note that requests seem to come through a proxy that hides the clients.
    pub fn notice_proxy(&self, sign: ProxySign) {
        self.notes.saw(sign, Instant::now());
    }

    pub fn load(&self) -> api::Load {
        let now = Instant::now();
        let (running, queued) = lock(&self.floor).occupancy(now);
        let mut load = api::Load {
            running,
            max_tests: self.config.concurrent_tests,
            queued,
            connections: self.connections.open(),
            max_connections: self.connections.most(),
            today: self.budgets.today(),
            month: self.budgets.month(),
            notes: self.notes.current(now),
        };
        load.notes.extend(notes::spent_budget(&load));
        load.notes.extend(self.ledger.notes());
        load
    }

    pub fn counters(&self) -> &Counters {
        &self.counters
    }

    fn begin(&self, kind: Kind, who: &Requester, now: Instant) -> Arc<Test> {
        let traffic = self.counters.test_began(kind.protocol());
        Arc::new(Test::new(kind, *who, self.budgets.account(who), traffic, self.counters.moved(), now))
    }

    fn refuse(&self, kind: Kind, reason: Reason) -> Refusal {
        self.counters.test_refused(kind.protocol(), reason);
        Refusal::new(reason)
    }

    /// Behind a proxy, or over HTTP/2, counting connections does not bound a client's transfers.
    fn check_transfers(&self, who: &Requester, test: &Test) -> Result<(), Reason> {
        if who.exempt || test.transfers() < self.config.client_connections { Ok(()) } else { Err(Reason::ClientBusy) }
    }
}

async fn keep_books(limits: Weak<Limits>) {
    let mut ticks = tokio::time::interval(SAVE_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        let Some(limits) = limits.upgrade() else { return };
        limits.budgets.turn_to(budget::today());
        lock(&limits.floor).forget_visits(Instant::now());
        // A slow disk must not delay the turn of the day, so nobody waits for the write.
        if limits.ledger.is_idle() && (limits.budgets.take_changed() || limits.ledger.is_behind()) {
            tokio::task::spawn_blocking(move || limits.save());
        }
    }
}
