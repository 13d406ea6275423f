//! The life of one test: queued, running, done.

use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use http::StatusCode;
use speedd_method::{Choices, Recording, USUAL_STABILITY_S};
use tokio::sync::OnceCell;

use super::demand::{AddressTraffic, Demand};
use super::run::{Run, Transfer};
use crate::api::{Direction, Kind, NewTest, Report, TestPath, TestResult, TestState};
use crate::limits::{Ticket, TransferMeter, Turn};
use crate::net::{self, Connection};
use crate::plans::Subscription;
use crate::server::client::Client;
use crate::server::error::ApiError;
use crate::server::packets::Guest;
use crate::sync::lock;

/// A test ends after this long with neither a report nor any data.
const LONGEST_SILENCE: Duration = Duration::from_secs(6);
/// A queued test ends after this long without a report.
const LONGEST_WITHOUT_REPORT: Duration = Duration::from_secs(15);
/// A finished test ends this long after, whatever its client sends. Both clients give up after 15 s.
const LONGEST_FINISHED: Duration = Duration::from_secs(20);

/// Who runs a test, and over what.
pub struct Visitor {
    pub client: Client,
    pub subscription: Subscription,
    pub user_agent: Option<String>,
    pub traffic: Arc<AddressTraffic>,
    /// The rate of the server's link towards this visitor.
    pub link_mbps: Option<f64>,
    pub guest: Option<Guest>,
}

pub struct Session {
    pub id: String,
    pub request: NewTest,
    pub visitor: Visitor,
    state: Mutex<State>,
    proxy_lookup: Once,
    result: OnceCell<TestResult>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    /// Queued, or in a phase without transfers.
    Resting,
    Loading {
        beat: Duration,
    },
    Finished,
    Over,
}

struct State {
    place: Place,
    last_report: Instant,
    finished: Option<Instant>,
}

enum Place {
    Queued(Ticket),
    Admitted(Box<Run>),
}

impl Session {
    pub fn new(request: NewTest, visitor: Visitor, ticket: Ticket) -> Self {
        let state = Mutex::new(State { place: Place::Queued(ticket), last_report: Instant::now(), finished: None });
        Self { id: crate::store::new_id(), request, visitor, state, proxy_lookup: Once::new(), result: OnceCell::new() }
    }

    /// Takes a report, and answers with the place in the queue or the current step.
    pub fn exchange(&self, report: Report, connection: &Arc<Connection>) -> Result<TestState, ApiError> {
        let mut state = lock(&self.state);
        state.last_report = Instant::now();
        let mut reply = TestState {
            id: self.id.clone(),
            position: None,
            t: 0.0,
            step: None,
            live: None,
            packets: None,
            invitation: None,
        };
        if let Place::Queued(ticket) = &state.place {
            match ticket.poll() {
                Turn::Queued { position } => reply.position = Some(u32::try_from(position).unwrap_or(u32::MAX)),
                Turn::Refused(refusal) => return Err(refusal.into()),
                Turn::Admitted(lease) => {
                    let NewTest { kind, single, only, .. } = self.request;
                    let browser = self.request.tool.as_deref() == Some("page");
                    let demand = Demand::new(self.visitor.link_mbps, self.visitor.traffic.clone());
                    let seconds = self.request.seconds.unwrap_or(USUAL_STABILITY_S);
                    let mut run = Run::new(
                        Choices { browser, kind, single, only, seconds },
                        lease,
                        demand,
                        self.visitor.client.via_proxy,
                    );
                    reply.invitation = run.invite(self.visitor.guest.as_ref(), self.request.packets.is_some());
                    state.place = Place::Admitted(Box::new(run));
                }
            }
        }
        if let Place::Admitted(run) = &mut state.place {
            run.hear(report, connection);
            (reply.t, reply.step, reply.live) = (run.now(), Some(run.controller().step()), run.controller().live());
            reply.packets = self.request.packets.map(|_| run.packet_plan());
        }
        Ok(reply)
    }

    /// The meter for a transfer, which must belong to the current step.
    pub fn transfer(
        self: &Arc<Self>,
        step: u32,
        direction: Direction,
        connection: &Arc<Connection>,
    ) -> Result<Transfer, ApiError> {
        let (transfer, is_proxied) = self
            .with_run(|run| {
                Some((run.transfer(step, direction, connection)?, run.controller().recording().is_proxied()))
            })
            .ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "wrong_step", "The test is not at this step."))?;
        if direction == Direction::Download && is_proxied {
            self.proxy_lookup.call_once(|| self.look_up_proxy(connection));
        }
        Ok(transfer)
    }

    pub fn probe_meter(&self) -> Option<TransferMeter> {
        // A stability test has no place that its uploads could count against.
        self.with_run(|run| run.probe_meter()).filter(|_| self.request.kind != Kind::Stability)
    }

    /// Computes and stores the result once, however often it is asked for.
    pub async fn result<F: Future<Output = TestResult>>(
        &self,
        publish: impl FnOnce(Recording, TestPath) -> F,
    ) -> Result<TestResult, ApiError> {
        let finish = || async {
            let (recording, path) = self.with_run(|run| run.finished()).ok_or_else(|| {
                ApiError::new(StatusCode::CONFLICT, "unfinished", "The test has not reached the phase `done`.")
            })?;
            Ok(publish(recording, path).await)
        };
        self.result.get_or_try_init(finish).await.cloned()
    }

    /// A download's connection stays open for long enough to be found among the proxy's sockets.
    fn look_up_proxy(self: &Arc<Self>, connection: &Arc<Connection>) {
        let (session, connection, client) = (Arc::downgrade(self), connection.clone(), self.visitor.client.ip);
        tokio::spawn(async move {
            let algorithm = net::proxy_congestion_control(&connection, client).await;
            if let Some(session) = session.upgrade()
                && let Place::Admitted(run) = &mut lock(&session.state).place
            {
                run.note_proxy_congestion_control(algorithm);
            }
        });
    }

    pub fn beat(&self) {
        if let Place::Admitted(run) = &mut lock(&self.state).place {
            run.beat();
        }
    }

    pub fn tick(&self, paused: Duration) -> Status {
        let State { place, last_report, finished } = &mut *lock(&self.state);
        let unheard = last_report.elapsed();
        let Place::Admitted(run) = place else {
            return if unheard >= LONGEST_WITHOUT_REPORT { Status::Over } else { Status::Resting };
        };
        run.tick(paused);
        match run.motionless_for() {
            _ if unheard >= self.request.kind.patience() => Status::Over,
            Some(_) if self.request.kind == Kind::Stability => Status::Resting,
            Some(motionless) if motionless.min(unheard) >= LONGEST_SILENCE => Status::Over,
            Some(_) => run.beat_interval().map_or(Status::Resting, |beat| Status::Loading { beat }),
            None if finished.get_or_insert_with(Instant::now).elapsed() >= LONGEST_FINISHED => Status::Over,
            None => Status::Finished,
        }
    }

    fn with_run<T>(&self, work: impl FnOnce(&mut Run) -> Option<T>) -> Option<T> {
        match &mut lock(&self.state).place {
            Place::Queued(_) => None,
            Place::Admitted(run) => work(run),
        }
    }
}
