//! Recordings of real tests over generated lines, replayed through the method and held against each line's truth.
//!
//! `cargo bench --bench accuracy -- --save FOLDER` makes them. `CORPUS=FOLDER` replays another folder than the
//! committed ones, and `STAGES=1` prints each stage's value.

use std::fs::{self, File};
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::json;
use speedd_lab::judge::{Judgement, judge, scores};
use speedd_lab::truth::Truth;
use speedd_method::{Analysis, Direction, Load, Recording, Tick, assess};

#[derive(Deserialize)]
struct Entry {
    truth: Truth,
    samples: Recording,
}

fn load_of(recording: &mut Recording, direction: Direction) -> &mut Load {
    if direction == Direction::Download { &mut recording.download } else { &mut recording.upload }.as_mut().unwrap()
}

/// Cuts each load where today's method would have ended it, if that is sooner.
fn replay(mut recording: Recording) -> Recording {
    for direction in [Direction::Download, Direction::Upload] {
        let whole = load_of(&mut recording, direction).clone();
        *load_of(&mut recording, direction) = Load { ticks: Vec::new(), probe: Vec::new(), ..whole.clone() };
        for tick in &whole.ticks {
            load_of(&mut recording, direction).ticks.push(*tick);
            if tick.t - whole.start > 3.0 && Analysis::of(&recording, direction).unwrap().is_finished() {
                break;
            }
        }
        let needs_probe = Analysis::of(&recording, direction).unwrap().needs_probe();
        let load = load_of(&mut recording, direction);
        let saved = whole.end() - load.end();
        load.probe =
            whole.probe.iter().filter(|_| needs_probe).map(|tick| Tick { t: tick.t - saved, ..*tick }).collect();
    }
    recording
}

fn judged(file: &Path) -> (String, Judgement) {
    let Entry { truth, samples } =
        serde_json::from_str(&read_to_string(GzDecoder::new(File::open(file).unwrap())).unwrap()).unwrap();
    let recording = replay(samples);
    let assessment = assess(&recording);
    let findings: Vec<_> =
        assessment.findings.iter().map(|it| json!({ "code": it.cause.code(), "direction": it.direction })).collect();
    let judgement =
        judge(&truth, &json!({ "download": assessment.download, "upload": assessment.upload, "findings": findings }));
    println!("| {} | `{}` | {judgement} |", file.file_name().unwrap().display(), truth.line);
    for direction in
        [Direction::Download, Direction::Upload].into_iter().filter(|_| std::env::var_os("STAGES").is_some())
    {
        let Analysis { signals, segments, drops, estimate, evidence, .. } =
            Analysis::of(&recording, direction).unwrap();
        println!(
            "  {direction:?}: base {:.1} ms, noise {:.1} ms, {segments:.2?}, {drops:.1?}, {estimate:.3?}, {evidence:.3?}",
            signals.base_ms, signals.noise_ms
        );
    }
    (truth.line, judgement)
}

fn corpus(name: &str) -> Vec<(String, Judgement)> {
    let committed = || Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus").join(name);
    let folder = std::env::var_os("CORPUS").map_or_else(committed, PathBuf::from);
    let mut files: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    assert!(!files.is_empty());
    files.iter().map(|file| judged(file)).collect()
}

fn assert_targets(name: &str) {
    let judged = corpus(name);
    let scores = scores(&judged.iter().map(|(_, judgement)| judgement).collect::<Vec<_>>());
    scores.iter().for_each(|score| println!("{score}"));
    assert!(scores.iter().all(|score| score.is_met()));
}

#[test]
fn the_lines_that_the_method_was_fitted_on_meet_the_targets() {
    assert_targets("fitted");
}
