//! Runs tests side by side, as many as the processors can emulate without delaying packets.

use std::sync::{Barrier, mpsc};
use std::thread;

use anyhow::Result;

use crate::run::{Client, Job, Run, run};

/// What a test costs besides its packets, as a rate. A browser draws a chart, and costs more for each packet too.
const CLI_MBPS: f64 = 12.0;
const BROWSER_MBPS: f64 = 30.0;
const BROWSER_FACTOR: f64 = 1.2;

fn weight(job: &Job) -> f64 {
    let mbps = job.spec.down.mbps.max(job.spec.up.mbps);
    // The directions take turns, so a lopsided line costs less than its faster one.
    let mbps = mbps.midpoint(job.spec.down.mbps.midpoint(job.spec.up.mbps));
    if job.client == Client::Cli { CLI_MBPS + mbps } else { BROWSER_MBPS + BROWSER_FACTOR * mbps }
}

/// speedctl starts whenever there is room. Browsers start in waves.
pub fn run_all(mut waiting: Vec<Job>, most_mbps: f64, report: impl Fn(&Job, Result<Run>) + Sync) {
    let (ended, has_ended) = mpsc::channel();
    let (mut running, mut load) = (0, 0.0);
    thread::scope(|scope| {
        while !waiting.is_empty() {
            let fits = |job: &mut Job| {
                let fits = running == 0 || load + weight(job) <= most_mbps;
                if fits {
                    (running, load) = (running + 1, load + weight(job));
                }
                fits
            };
            let starting: Vec<Job> = waiting.extract_if(.., fits).collect();
            let is_wave = starting.iter().any(|job| job.client != Client::Cli);
            let wave = std::sync::Arc::new(Barrier::new(if is_wave { starting.len() } else { 1 }));
            for job in starting {
                let (wave, ended, report) = (wave.clone(), Ended(ended.clone(), weight(&job)), &report);
                scope.spawn(move || {
                    let _ended = ended;
                    report(&job, run(&job, &wave));
                });
            }
            for freed in has_ended.iter().take(if is_wave { running } else { 1 }) {
                (running, load) = (running - 1, load - freed);
            }
        }
    });
}

/// Gives a run's weight back, even if it panics.
struct Ended(mpsc::Sender<f64>, f64);

impl Drop for Ended {
    fn drop(&mut self) {
        let _ = self.0.send(self.1);
    }
}
