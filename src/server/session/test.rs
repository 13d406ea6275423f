//! The life of one test: queued, running, done.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::StatusCode;
use tokio::sync::OnceCell;

use super::outcome;
use super::run::{Run, Transfer};
use crate::api::{Direction, NewTest, Report, TestResult, TestState};
use crate::limits::{Ticket, TransferMeter, Turn};
use crate::measure::Choices;
use crate::net::Connection;
use crate::server::client::Client;
use crate::server::{ApiError, App};
use crate::sync::lock;

/// A test ends after this long with neither a report nor any data.
const LONGEST_SILENCE: Duration = Duration::from_secs(6);
/// Reports may wait in a long queue, or be retried, but not for longer than this.
const LONGEST_WITHOUT_REPORT: Duration = Duration::from_secs(15);

pub struct Test {
    pub id: String,
    pub request: NewTest,
    pub client: Client,
    pub user_agent: Option<String>,
    state: Mutex<State>,
    result: OnceCell<TestResult>,
}

struct State {
    place: Place,
    last_report: Instant,
}

enum Place {
    Queued(Ticket),
    Admitted(Box<Run>),
}

impl Test {
    pub fn new(request: NewTest, client: Client, user_agent: Option<String>, ticket: Ticket) -> Self {
        let state = Mutex::new(State { place: Place::Queued(ticket), last_report: Instant::now() });
        Self { id: crate::store::new_id(), request, client, user_agent, state, result: OnceCell::new() }
    }

    /// Takes a report, and answers with the place in the queue or the current step.
    pub fn exchange(&self, report: Report, connection: &Arc<Connection>) -> Result<TestState, ApiError> {
        let mut state = lock(&self.state);
        state.last_report = Instant::now();
        let mut reply = TestState { id: self.id.clone(), position: None, t: 0.0, step: None, live: None };
        if let Place::Queued(ticket) = &state.place {
            match ticket.poll() {
                Turn::Queued { position } => reply.position = Some(u32::try_from(position).unwrap_or(u32::MAX)),
                Turn::Refused(refusal) => return Err(refusal.into()),
                Turn::Admitted(lease) => {
                    let NewTest { long, single, only, .. } = self.request;
                    let browser = self.request.tool.as_deref() == Some("page");
                    let via_proxy = self.client.via_proxy;
                    state.place =
                        Place::Admitted(Box::new(Run::new(Choices { browser, long, single, only }, lease, via_proxy)));
                }
            }
        }
        if let Place::Admitted(run) = &mut state.place {
            run.hear(report, connection);
            (reply.t, reply.step, reply.live) = (run.now(), Some(run.course().step()), run.course().live());
        }
        Ok(reply)
    }

    /// The meter for a transfer, which must belong to the current step.
    pub fn transfer(
        &self,
        step: u32,
        direction: Direction,
        connection: &Arc<Connection>,
    ) -> Result<Transfer, ApiError> {
        self.with_run(|run| run.transfer(step, direction, connection))
            .ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "wrong_step", "The test is not at this step."))
    }

    pub fn probe_meter(&self) -> Option<TransferMeter> {
        self.with_run(|run| run.probe_meter())
    }

    /// Computes and stores the result once, however often it is asked for.
    pub async fn result(&self, app: &App) -> Result<TestResult, ApiError> {
        let finish = || async {
            let (recording, path) = self.with_run(|run| run.finished()).ok_or_else(|| {
                ApiError::new(StatusCode::CONFLICT, "unfinished", "The test has not reached the phase `done`.")
            })?;
            Ok(outcome::publish(app, self, &recording, path).await)
        };
        self.result.get_or_try_init(finish).await.cloned()
    }

    pub fn tick(&self, paused: Duration) -> ControlFlow<()> {
        let mut state = lock(&self.state);
        let unheard = state.last_report.elapsed();
        let is_abandoned = match &mut state.place {
            Place::Queued(_) => false,
            Place::Admitted(run) => {
                run.tick(paused);
                run.motionless_for().is_some_and(|motionless| motionless.min(unheard) >= LONGEST_SILENCE)
            }
        };
        if is_abandoned || unheard >= LONGEST_WITHOUT_REPORT {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn is_loading(&self) -> bool {
        self.with_run(|run| run.direction()).is_some()
    }

    fn with_run<T>(&self, work: impl FnOnce(&mut Run) -> Option<T>) -> Option<T> {
        match &mut lock(&self.state).place {
            Place::Queued(_) => None,
            Place::Admitted(run) => work(run),
        }
    }
}
