//! Recordings of real tests over generated lines, replayed through the method and held against each line's truth.
//!
//! `cargo bench --bench accuracy -- --save FOLDER` makes them. `CORPUS=FOLDER` replays another folder than the
//! committed ones, and `STAGES=1` prints each stage's value. Both committed sets gate every change, so neither
//! gives a figure of accuracy: that takes fresh seeds.

use std::fs::{self, File};
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use speedd_lab::judge::{Judgement, Score, judge, quick_scores, scores};
use speedd_lab::route::{RouteTruth, judge_route, route_scores};
use speedd_lab::truth::Truth;
use speedd_method::{
    Analysis, Assessment, Confirmation, Direction, Expected, Length, Load, Observer, Reaction, Recording, Tick, assess,
};

#[derive(Deserialize)]
struct Entry<T = Truth> {
    truth: T,
    samples: Recording,
}

fn load_of(recording: &mut Recording, direction: Direction) -> &mut Load {
    if direction == Direction::Download { &mut recording.download } else { &mut recording.upload }.as_mut().unwrap()
}

/// Cuts each load where today's method would have ended it, if that is sooner.
fn replay(mut recording: Recording) -> Recording {
    for direction in [Direction::Download, Direction::Upload] {
        let whole = load_of(&mut recording, direction).clone();
        *load_of(&mut recording, direction) =
            Load { ticks: Vec::new(), probe: Vec::new(), queue: Vec::new(), ..whole.clone() };
        let mut due = 0.0;
        for tick in &whole.ticks {
            load_of(&mut recording, direction).ticks.push(*tick);
            if tick.t >= due {
                let analysis = Analysis::of(&recording, direction).unwrap();
                if analysis.is_finished() {
                    break;
                }
                due = analysis.next_due();
            }
        }
        let needs_probe = whole.length != Length::Quick && Analysis::of(&recording, direction).unwrap().may_be_lossy();
        let load = load_of(&mut recording, direction);
        let saved = whole.end() - load.end();
        load.probe =
            whole.probe.iter().filter(|_| needs_probe).map(|tick| Tick { t: tick.t - saved, ..*tick }).collect();
        load.queue = whole.queue;
    }
    recording
}

fn unpack<T: DeserializeOwned>(file: &Path) -> Entry<T> {
    serde_json::from_str(&read_to_string(GzDecoder::new(File::open(file).unwrap())).unwrap()).unwrap()
}

/// Recordings of method 2 do not say how their loads were observed and sent.
fn read(file: &Path) -> Entry {
    let mut entry: Entry = unpack(file);
    let download = entry.samples.download.as_mut().unwrap();
    if download.observer != Observer::Sender && !entry.samples.route.is_strangers {
        (download.observer, download.reaction) = (Observer::Sender, Reaction::Model);
    }
    entry
}

fn files(name: &str) -> Vec<PathBuf> {
    let committed = || Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus").join(name);
    let folder = std::env::var_os("CORPUS").map_or_else(committed, PathBuf::from);
    let mut files: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

fn print_stages(recording: &Recording) {
    for direction in [Direction::Download, Direction::Upload] {
        let Analysis { signals, segments, drops, estimate, evidence, .. } = Analysis::of(recording, direction).unwrap();
        let (base_ms, noise_ms) = (signals.base_ms, signals.noise_ms);
        println!(
            "  {direction:?}: base {base_ms:.1} ms, noise {noise_ms:.1} ms, {segments:.2?}, {drops:.1?}, {estimate:.3?}, {evidence:?}"
        );
    }
}

fn as_result(assessment: &Assessment) -> Value {
    let findings: Vec<_> =
        assessment.findings.iter().map(|it| json!({ "code": it.cause.code(), "direction": it.direction })).collect();
    json!({ "download": assessment.download, "upload": assessment.upload, "findings": findings })
}

fn judged(Entry { truth, samples }: Entry) -> (Assessment, Judgement) {
    let recording = replay(samples);
    let assessment = assess(&recording);
    let judgement = judge(&truth, &as_result(&assessment));
    println!("| `{}` | {judgement} |", truth.line);
    if std::env::var_os("STAGES").is_some() {
        print_stages(&recording);
    }
    (assessment, judgement)
}

/// A quick test is the beginning of a full one, so one recording serves both.
fn assert_targets(name: &str, length: Length, scores: fn(&[&Judgement]) -> Vec<Score>) {
    let entries = files(name).into_iter().map(|file| {
        let mut entry = read(&file);
        Direction::ALL.into_iter().for_each(|direction| load_of(&mut entry.samples, direction).length = length);
        entry
    });
    let judgements: Vec<Judgement> = entries.map(|entry| judged(entry).1).collect();
    let scores = scores(&judgements.iter().collect::<Vec<_>>());
    scores.iter().for_each(|score| println!("{score}"));
    assert!(scores.iter().all(|score| score.is_met()));
}

#[test]
fn the_lines_that_the_method_was_fitted_on_meet_the_targets() {
    assert_targets("fitted", Length::Full, scores);
}

#[test]
fn the_regression_set_meets_them_too() {
    assert_targets("regression", Length::Full, scores);
}

#[test]
fn a_quick_test_of_those_lines_is_honest() {
    assert_targets("fitted", Length::Quick, quick_scores);
    assert_targets("regression", Length::Quick, quick_scores);
}

/// Cuts each load where it would have confirmed `expected`. What followed the load stays.
fn confirmed(mut recording: Recording, expected: [Option<Expected>; 2]) -> Recording {
    for direction in Direction::ALL {
        let Some(expected) = expected[direction as usize] else { continue };
        let (whole, mut live) = (load_of(&mut recording, direction).clone(), recording.clone());
        let outcome = (1..whole.ticks.len()).find_map(|count| {
            let (ticks, start, observer, reaction) =
                (whole.ticks[..count].to_vec(), whole.start, whole.observer, whole.reaction);
            let load = Load { ticks, start, observer, reaction, ..Load::default() };
            // A ping is reported once it is back.
            live.pings = recording.pings.iter().copied().filter(|[t, ms]| t + ms / 1e3 + 0.05 <= load.end()).collect();
            *load_of(&mut live, direction) = load;
            Some(Confirmation::judge(&mut live, direction, expected)).filter(|it| *it != Confirmation::Pending)
        });
        if outcome == Some(Confirmation::Confirmed) {
            let Load { ticks, length, .. } = load_of(&mut live, direction).clone();
            *load_of(&mut recording, direction) = Load { ticks, length, ..whole };
        }
    }
    recording
}

#[test]
fn a_load_ends_early_only_on_a_line_that_is_unchanged_and_then_gives_the_same_rate() {
    let mut deviations = Vec::new();
    for file in files("regression") {
        let Entry { truth, samples } = read(&file);
        let full = assess(&samples);
        let loads = |assessment: &Assessment| [&assessment.download, &assessment.upload].map(|it| it.clone().unwrap());
        let findings = || full.findings.iter().map(|finding| (finding.cause.code(), finding.direction));
        let expected = Direction::ALL.map(|way| Expected::after(way, &loads(&full)[way as usize], findings()));
        let short = assess(&confirmed(samples.clone(), expected));
        for (short, full) in loads(&short).iter().zip(loads(&full)).filter(|(short, _)| short.as_expected) {
            deviations.push(100.0 * (short.mbps.unwrap() / full.mbps.unwrap() - 1.0));
            assert!(!short.doubtful && !short.lower_bound, "{}", truth.line);
        }
        // A line that varies may really have the other rate for a moment.
        let varies = truth.line.contains("vary=") || truth.line.contains("fade=");
        for factor in [0.96, 1.04].into_iter().filter(|_| !varies) {
            let changed = expected.map(|it| it.map(|it| Expected { mbps: factor * it.mbps, ..it }));
            assert!(confirmed(samples.clone(), changed) == samples, "{}", truth.line);
        }
    }
    let mean = deviations.iter().sum::<f64>() / deviations.len() as f64;
    let worst = deviations.iter().fold(0.0, |worst: f64, it| worst.max(it.abs()));
    println!(
        "{} loads ended early, {mean:+.2} % off the full ones on average and {worst:.2} % at most",
        deviations.len()
    );
    assert!(deviations.len() >= 20 && mean.abs() < 0.2 && worst <= 1.5);
}

/// `cargo bench --bench accuracy -- --routes SEEDS --save FOLDER` makes these.
#[test]
fn faults_on_whole_routes_are_placed() {
    let judgements = files("routes").into_iter().map(|file| {
        let Entry::<RouteTruth> { truth, samples } = unpack(&file);
        let mut assessment = assess(&samples);
        truth.plan_mbps.inspect(|plan| assessment.compare_with_plan(samples.choices.kind, *plan, 80.0));
        let judgement = judge_route(&truth, &as_result(&assessment));
        println!("| {} | `{}` | {judgement} |", file.file_name().unwrap().display(), truth.route);
        if std::env::var_os("STAGES").is_some() {
            print_stages(&samples);
        }
        judgement
    });
    let scores = route_scores(&judgements.collect::<Vec<_>>());
    scores.iter().for_each(|score| println!("{score}"));
    assert!(scores.iter().all(Score::is_met));
}

/// On these the queue is shorter than the round trip, and BBR leaves the line idle at times while it repairs its losses.
#[test]
fn a_long_fast_line_is_filled_or_gets_a_lower_bound_and_has_no_policer() {
    let judgements = files("distant").into_iter().map(|file| {
        let mut entry = read(&file);
        // An end that paused would explain the idle times, and so spare the method this question.
        let download = load_of(&mut entry.samples, Direction::Download);
        download.pauses.clear();
        download.ticks.iter_mut().for_each(|tick| tick.paused_ms = 0);
        judged(entry).1
    });
    let judgements: Vec<Judgement> = judgements.collect();
    for Judgement { figures: [download, _], invented, .. } in &judgements {
        assert!(!download.misleads() && !invented.iter().any(|cause| cause.ends_with('↓')), "{download}: {invented:?}");
    }
    assert!(
        judgements.iter().any(|it| it.figures[0].is_good) && judgements.iter().any(|it| it.figures[0].error < -0.05)
    );
}

#[test]
fn awkward_lines_get_the_right_figures_and_findings() {
    let mut entries: Vec<Entry> = files("fitted").iter().map(|file| read(file)).collect();
    let mut on =
        |line: &str| judged(entries.swap_remove(entries.iter().position(|it| it.truth.line == line).expect(line)));

    for line in [
        "100/90,rtt=20,queue=30,coalesce=1",
        "100/270,rtt=20,queue=20,coalesce=0.5",
        "40,rtt=45,queue=10",
        "2500,queue=10,kernel",
    ] {
        assert!(on(line).1.figures.iter().all(|figure| figure.is_good && figure.error.abs() <= 0.02), "{line}");
    }
    let (assessment, judgement) = on("45/30,rtt=20,queue=20,batch=6,jitter=12");
    assert!(judgement.figures[1].is_lower_bound);
    assert_eq!((assessment.grade, assessment.fitness.calls), (None, None), "the upload's queue is unknown");
    let queue_of_one_packet = "6/1,rtt=36.5,queue=12.9,reorder=1.5/0,reorder_ms=2.6,coalesce=0.5,seed=8486";
    assert!(on(queue_of_one_packet).1.figures[1].is_lower_bound, "cubic got 94 % of it");
    for line in ["100,rtt=45,send_buffer=64,no_timestamps", "50,rtt=90,queue=150,send_buffer=64"] {
        assert!(on(line).1.figures[1].is_lower_bound, "{line}: the line is empty between the sender's bursts");
    }
    assert_eq!(on("50/10,rtt=30,fq").1.findings, [""; 0], "only the ramp lost packets");
    assert_eq!(on("40,rtt=40,loss=0/1,no_timestamps").1.findings[0], "loss ↑");
    assert_eq!(on("100,rtt=30,police=50,police_ms=100,no_timestamps").1.missed, [""; 0]);
    assert_eq!(on("40,rtt=30,reorder=0/3,reorder_ms=5").0.upload.unwrap().loss_percent.unwrap_or(0.0), 0.0);
    assert!(on("20/5,rtt=45,queue=2000").0.download.unwrap().latency_lower_bound);
    assert!(!on("50/20,rtt=30,codel").1.findings.iter().any(|finding| finding.starts_with("policer")));
    assert_eq!(on("20.5/8.4,rtt=32.9,codel,fq,coalesce=0.4,ipv6,seed=6014").1.findings, [""; 0]);
    let policed = "25.9/5.1,batch=0/2,thin=0/3,rtt=15.9,queue=232.2,police=10.6/2.1,police_ms=68.5,no_timestamps,send_buffer=134.9,ipv6,seed=7079";
    assert_eq!(on(policed).1.invented, [""; 0], "the probe's bursts overflow the bucket, which is no loss");
    for line in ["100,rtt=45,police=88", "100,rtt=45,police=88,police_after"] {
        let judgement = on(line).1;
        assert!(
            judgement.missed.is_empty() && judgement.figures.iter().all(|figure| figure.error.abs() <= 0.05),
            "{line}"
        );
    }
}

/// Against another project's server: a lossy line, a policer whose bucket ends in mid-test, and a queue of seven packets.
#[test]
fn drops_that_no_probe_explains_give_no_wrong_figure() {
    for file in files("strangers") {
        let judgement = judged(read(&file)).1;
        assert!(judgement.figures.iter().all(|figure| !figure.misleads()), "{}: {judgement}", file.display());
        assert_eq!(judgement.invented, [""; 0], "{}", file.display());
    }
}

/// Slow uplinks whose queue holds a few packets, and 10 Mbit/s with no delay, where the kernel sends 64 KiB at once.
#[test]
fn the_senders_own_bursts_and_late_repairs_are_neither_loss_nor_a_policer() {
    for file in files("bursts") {
        assert_eq!(judged(read(&file)).1.invented, [""; 0], "{}", file.display());
    }
}
