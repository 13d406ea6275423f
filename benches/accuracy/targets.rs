//! What a set of runs must achieve. `speedd_lab::judge` has the targets that hold for any line.

use speedd_lab::judge::{Score, scores};

use crate::lines::REFERENCE;
use crate::run::Run;

fn is_traced(run: &Run) -> bool {
    let spec = run.truth.spec();
    spec.down.trace.is_some() || spec.up.trace.is_some()
}

pub fn of(runs: &[&Run]) -> Vec<Score> {
    let (traced, emulated): (Vec<&Run>, Vec<&Run>) = runs.iter().partition(|run| is_traced(run));
    let mut all = scores(&emulated.iter().map(|run| &run.judgement).collect::<Vec<_>>());

    let calm = || emulated.iter().filter(|run| run.is_calm());
    let near = |found: &serde_json::Value, ping: Option<f64>, allowed: fn(f64) -> f64| {
        Some((found["latency_ms"]["median"].as_f64()? - ping?).abs() <= allowed(ping?))
    };
    let idle = calm().filter_map(|run| near(&run.result["idle"], run.truth.idle_ms, |_| 1.5));
    let loaded = calm().flat_map(|run| {
        let sides = ["download", "upload"].into_iter().zip(&run.truth.directions);
        sides.filter_map(|(name, truth)| near(&run.result[name], truth.loaded_ms, |ms| 0.15 * ms))
    });
    let costed = emulated.iter().filter(|run| run.truth.line == REFERENCE && !run.job.long);
    let figures = || traced.iter().flat_map(|run| run.judgement.figures);
    all.extend([
        Score::new("Idle latency is within 1.5 ms of ping, on a line without jitter", 0.9, idle),
        Score::new("Loaded latency is within 15 % of ping, on such a line", 0.9, loaded),
        Score::new(
            "100 Mbit/s at 45 ms takes at most 12 s and 120 MB",
            1.0,
            costed.map(|run| run.seconds <= 12.0 && run.megabytes <= 120.0),
        ),
        Score::new("Traces: the error is at most 3 %", 0.5, figures().map(|figure| figure.error.abs() <= 0.03)),
        Score::new(
            "Traces: it is at most 10 %, or a lower bound",
            1.0,
            figures().map(|it| it.error.abs() <= 0.1 || it.is_lower_bound && it.error < 0.0),
        ),
        Score::new("Traces: the whole result is `good`", 0.8, traced.iter().map(|run| run.result["trust"] == "good")),
        Score::new("Traces: the test takes at most 25 s", 1.0, traced.iter().map(|run| run.seconds <= 25.0)),
    ]);
    all.retain(|score| !score.outcomes.is_empty());
    all
}
