//! The life of one test: queued, running, done.

use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use http::StatusCode;
use speedd_method::{Choices, Recording, USUAL_STABILITY_S};
use tokio::sync::OnceCell;

use super::run::{Run, Transfer};
use super::server_load::{AddressTraffic, ServerLoad};
use super::uplink::{Destination, Observer};
use crate::base::sync::lock;
use crate::limits::{Admission, Ticket, TransferMeter};
use crate::model::{Direction, NewTest, Report, TestPath, TestResult, TestState};
use crate::net::{self, Connection};
use crate::server::client::Client;
use crate::server::error::ApiError;
use crate::server::packets::PacketOffer;
use crate::server::subscription::Subscription;

/// A test ends after this long with neither a report nor any data.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(6);
/// A queued test ends after this long without a report.
const QUEUE_POLL_TIMEOUT: Duration = Duration::from_secs(15);
/// A finished test ends this long after, whatever its client sends. Both clients give up after 15 s.
const RESULT_TIMEOUT: Duration = Duration::from_secs(20);

/// Who runs a test, and over what.
pub struct Visitor {
    pub client: Client,
    pub subscription: Subscription,
    pub user_agent: Option<String>,
    pub traffic: Arc<AddressTraffic>,
    /// The rate of the server's link towards this visitor.
    pub link_mbps: Option<f64>,
    pub packet_offer: Option<PacketOffer>,
    /// `None` if the client's own address is not known.
    pub destination: Option<Destination>,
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
        interval: Duration,
    },
    Finished,
    Over,
}

struct State {
    stage: Stage,
    last_report: Instant,
    finished: Option<Instant>,
}

enum Stage {
    Queued(Ticket),
    Admitted(Box<Run>),
}

impl Session {
    pub fn new(request: NewTest, visitor: Visitor, ticket: Ticket) -> Self {
        let state = Mutex::new(State { stage: Stage::Queued(ticket), last_report: Instant::now(), finished: None });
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
            outline: None,
        };
        if let Stage::Queued(ticket) = &state.stage {
            match ticket.poll() {
                Admission::Queued { position } => reply.position = Some(u32::try_from(position).unwrap_or(u32::MAX)),
                Admission::Refused(refusal) => return Err(refusal.into()),
                Admission::Admitted(lease) => {
                    let NewTest { kind, single, only, .. } = self.request;
                    let browser = self.request.tool.as_deref() == Some("page");
                    let server_load = ServerLoad::new(self.visitor.link_mbps, self.visitor.traffic.clone());
                    let seconds = self.request.seconds.unwrap_or(USUAL_STABILITY_S);
                    let steps = self.request.shaping.is_some_and(|shaping| shaping.before.is_none());
                    // Whoever expects the rate of a burst allowance would get it, so such a figure stays their own.
                    let expected = if self.request.unstored { self.request.expected } else { [None; 2] };
                    let mut run = Run::new(
                        Choices { browser, kind, single, only, seconds, steps, expected },
                        lease,
                        server_load,
                        self.visitor.client.via_proxy,
                    );
                    reply.invitation = run.invite(self.visitor.packet_offer.as_ref(), self.request.packets.is_some());
                    if run.controller().outline().has_load {
                        run.observer = self.visitor.destination.clone().and_then(Observer::start);
                    }
                    reply.outline = Some(run.controller().outline());
                    state.stage = Stage::Admitted(Box::new(run));
                }
            }
        }
        if let Stage::Admitted(run) = &mut state.stage {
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
        self.with_run(|run| run.probe_meter())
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
                && let Stage::Admitted(run) = &mut lock(&session.state).stage
            {
                run.note_proxy_congestion_control(algorithm);
            }
        });
    }

    pub fn poll(&self) {
        if let Stage::Admitted(run) = &mut lock(&self.state).stage {
            run.poll();
        }
    }

    pub fn tick(&self, paused: Duration) -> Status {
        let State { stage, last_report, finished } = &mut *lock(&self.state);
        let unheard = last_report.elapsed();
        let Stage::Admitted(run) = stage else {
            return if unheard >= QUEUE_POLL_TIMEOUT { Status::Over } else { Status::Resting };
        };
        run.tick(paused);
        let outline = run.controller().outline();
        match run.silent_for() {
            _ if unheard.as_secs() >= outline.reply_timeout_s.into() => Status::Over,
            Some(_) if !outline.has_load => Status::Resting,
            Some(silent) if silent.min(unheard) >= SILENCE_TIMEOUT => Status::Over,
            Some(_) => run.poll_interval().map_or(Status::Resting, |interval| Status::Loading { interval }),
            None if finished.get_or_insert_with(Instant::now).elapsed() >= RESULT_TIMEOUT => Status::Over,
            None => Status::Finished,
        }
    }

    fn with_run<T>(&self, work: impl FnOnce(&mut Run) -> Option<T>) -> Option<T> {
        match &mut lock(&self.state).stage {
            Stage::Queued(_) => None,
            Stage::Admitted(run) => work(run),
        }
    }
}
