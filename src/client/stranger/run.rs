//! Runs one test against another project's server.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::OptionFuture;
use speedd_method::{Choices, PathEvidence, Recording};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::load::{Event, Load};
use super::observer::Observer;
use super::server::{Protocol, Stranger};
use super::{http, iperf3, result};
use crate::base::sync::lock;
use crate::client::engine::{Progress, RouteTimer};
use crate::model::{Direction, Kind, NewTest, Phase, Report, Step, TestResult};
use crate::net::{POLL_INTERVAL, Ticker};

/// Firewalls take more handshakes than 25 a second for a flood.
const MIN_PING_PAUSE_MS: u32 = 50;
const MAX_EVENTS: usize = 32;

pub async fn run(
    server: &Stranger,
    request: NewTest,
    mut progress: impl FnMut(Progress),
) -> Result<(TestResult, Recording)> {
    ensure!(request.kind != Kind::Stability, "a stability test needs a speedd, which answers its packets");
    let kind = if request.kind == Kind::Both { Kind::Full } else { request.kind };
    let choices =
        Choices { kind, single: request.single, only: request.only, expected: request.expected, ..Choices::default() };
    if choices.only != Some(Direction::Download) {
        crate::net::prepare_payload().await;
    }
    let observer = Observer::new(choices, server);
    let hops_found = observer.route.as_ref().map(RouteTimer::found);
    let ((steps, followed), (events, heard)) = (watch::channel(observer.step()), mpsc::channel(MAX_EVENTS));
    let observer = Mutex::new(observer);
    let observing = async {
        progress(Progress::Idle);
        OptionFuture::from(hops_found).await;
        let largest_upload = server.protocol.transfer_bytes(Direction::Upload);
        lock(&observer).hear(Report {
            path: Some(PathEvidence { largest_upload, ..PathEvidence::default() }),
            ..Report::default()
        });
        tokio::select! {
            () = sample(&observer) => {}
            () = steer(server, &observer, &steps, heard, &mut progress) => {}
        }
        steps.send_replace(lock(&observer).step());
        anyhow::Ok(())
    };
    tokio::try_join!(observing, follow(server, kind, followed, events))?;
    let observer = lock(&observer);
    let mut result = result::of(server, observer.recording(), request.reference);
    observer.route.iter().for_each(|route| route.name_hops(&mut result));
    Ok((result, observer.recording().clone()))
}

/// Ends when the test is done.
async fn sample(observer: &Mutex<Observer>) {
    let mut ticker = Ticker::new();
    while lock(observer).step().phase != Phase::Done {
        let paused = ticker.pauses_until_tick(POLL_INTERVAL, || lock(observer).poll()).await;
        lock(observer).tick(paused);
    }
}

/// Pings, passes on what the transfers tell, and hands them each new step.
async fn steer(
    server: &Stranger,
    observer: &Mutex<Observer>,
    steps: &watch::Sender<Step>,
    mut events: mpsc::Receiver<Event>,
    progress: &mut impl FnMut(Progress),
) {
    let (mut pings, mut next_ping) = (JoinSet::new(), Instant::now());
    loop {
        let (step, live, now) = {
            let observer = lock(observer);
            (observer.step(), observer.controller.live(), observer.now())
        };
        if steps.borrow().number != step.number {
            steps.send_replace(step);
        }
        if Instant::now() >= next_ping {
            let target = server.target.clone();
            pings.spawn(async move { (now, target.time_handshake().await) });
            next_ping = Instant::now() + Duration::from_millis(step.pause_ms.max(MIN_PING_PAUSE_MS).into());
            match step.direction.zip(live) {
                _ if step.phase == Phase::Loss => progress(Progress::LossProbe),
                Some((direction, live)) => {
                    progress(Progress::Rate { direction, mbps: live.estimate, ramping: live.ramp_end_s.is_none() })
                }
                None => {}
            }
        }
        tokio::select! {
            () = sleep_until(next_ping.min(Instant::now() + POLL_INTERVAL)) => {}
            Some(event) = events.recv() => lock(observer).note(event),
            Some(answer) = pings.join_next() => if let Ok((sent, Ok(round_trip))) = answer {
                let ms = round_trip.as_micros() as f64 / 1e3;
                lock(observer).note_ping(sent, ms);
                progress(Progress::Ping { ms });
            },
        }
    }
}

/// Runs the transfers of each step, until the test is done or the server refuses.
async fn follow(
    server: &Stranger,
    kind: Kind,
    mut steps: watch::Receiver<Step>,
    events: mpsc::Sender<Event>,
) -> Result<()> {
    let mut iperf3 = match &server.protocol {
        Protocol::Iperf3 { ports } => Some(iperf3::Client::new(&server.target, ports, kind)),
        _ => None,
    };
    loop {
        let step = *steps.borrow_and_update();
        if step.phase == Phase::Done {
            return Ok(());
        }
        let over = async { drop(steps.changed().await) };
        let Some(direction) = step.direction else {
            over.await;
            continue;
        };
        let load =
            Load { step: step.number, direction, streams: step.streams, max_bytes: step.bytes, events: events.clone() };
        match &mut iperf3 {
            Some(client) => client.run(load, over).await?,
            None => http::run(server, load, over).await?,
        }
    }
}
