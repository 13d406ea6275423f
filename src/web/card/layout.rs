//! What stands where on a card. The colours are those of the dark page.

use super::canvas::{Canvas, Pen};
use crate::api::{Chart, Direction, TestResult};
use crate::config::page::{Colour, Page};
use crate::text::rate;
use crate::web::headline::{caveat, delay};
use crate::web::theme;

const INK: Colour = Colour([0xec, 0xf1, 0xee]);
const MUTED: Colour = Colour([0x9a, 0xab, 0xa8]);
const RULE: Colour = Colour([0x2a, 0x39, 0x3b]);
const UPLOAD: Colour = Colour([0xad, 0x9b, 0xff]);
const LATENCY: Colour = Colour([0xff, 0x9d, 0x5c]);
const WARNING: Colour = Colour([0xf0, 0xc2, 0x50]);

const LEFT: f32 = 60.0;
const RIGHT: f32 = 1140.0;
const MOST_POINTS: usize = 300;

fn pen(size: f32, colour: Colour) -> Pen {
    Pen { size, bold: false, colour }
}

fn bold(size: f32, colour: Colour) -> Pen {
    Pen { size, bold: true, colour }
}

struct Figure {
    label: &'static str,
    colour: Colour,
    value: Option<(String, &'static str)>,
    caveat: Option<&'static str>,
    note: String,
}

/// The card as a PNG. `None` for a size of zero.
pub fn draw(result: &TestResult, page: &Page, width: u32, height: u32) -> Option<Vec<u8>> {
    let mut canvas = Canvas::new(width, height, theme::DARK_GROUND)?;
    let accent = theme::on_dark(page.accent);

    let time = result.time.strftime("%-d %b %Y, %H:%M UTC").to_string();
    let time_left = RIGHT - canvas.width(&time, pen(24.0, MUTED));
    canvas.text(&time, [time_left, 76.0], RIGHT, pen(24.0, MUTED));
    canvas.text(&page.title, [LEFT, 76.0], time_left - LEFT - 30.0, bold(32.0, INK));

    let top = if result.chart.is_some() { 145.0 } else { 235.0 };
    let columns = [(LEFT, 340.0, 88.0), (410.0, 340.0, 88.0), (760.0, 205.0, 64.0), (975.0, 165.0, 64.0)];
    for (figure, (x, width, size)) in figures(result, accent).into_iter().zip(columns) {
        let end = canvas.text(figure.label, [x, top], width, bold(24.0, figure.colour));
        canvas.text(figure.caveat.unwrap_or(""), [end + 14.0, top], width, pen(24.0, WARNING));
        let (value, unit) = figure.value.unwrap_or(("–".to_owned(), ""));
        let value_pen = if figure.caveat.is_some() { pen(size, MUTED) } else { bold(size, INK) };
        let end = canvas.text(&value, [x, top + 85.0], width, value_pen);
        canvas.text(unit, [end + 10.0, top + 85.0], width, pen(24.0, MUTED));
        canvas.text(&figure.note, [x, top + 122.0], width, pen(22.0, MUTED));
    }

    if let Some(chart) = &result.chart {
        draw_chart(&mut canvas, chart, accent);
    }

    let summary = bold(25.0, INK);
    for (line, y) in canvas.wrap(&result.summary, summary, RIGHT - LEFT, 2).iter().zip([520.0, 554.0]) {
        canvas.text(line, [LEFT, y], RIGHT - LEFT, summary);
    }
    let reference = result.reference.as_ref().map(|text| format!("Reference {text}"));
    let origin: Vec<String> = result.client.provider.iter().cloned().chain(reference).collect();
    canvas.text(&origin.join(" · "), [LEFT, 598.0], RIGHT - LEFT, pen(20.0, MUTED));
    canvas.png()
}

fn figures(result: &TestResult, accent: Colour) -> [Figure; 4] {
    let speed = |label, direction, colour| {
        let load = result.direction(direction);
        let note = match load {
            None => "Not tested".to_owned(),
            Some(load) if load.mbps.is_none() => "Failed, so no figure".to_owned(),
            Some(load) => {
                load.latency_ms.map(|latency| format!("{} ms under load", delay(latency.median))).unwrap_or_default()
            }
        };
        let measured = load.filter(|load| load.mbps.is_some());
        Figure {
            label,
            colour,
            value: measured.and_then(|load| load.mbps).map(rate),
            caveat: measured.and_then(caveat),
            note,
        }
    };
    let idle = result.idle.latency_ms;
    [
        speed("Download", Direction::Download, accent),
        speed("Upload", Direction::Upload, UPLOAD),
        Figure {
            label: "Idle latency",
            colour: LATENCY,
            value: idle.map(|latency| (delay(latency.median), "ms")),
            caveat: None,
            note: idle
                .and_then(|latency| latency.jitter)
                .map(|ms| format!("{} ms jitter", delay(ms)))
                .unwrap_or_default(),
        },
        Figure {
            label: "Bufferbloat",
            colour: MUTED,
            value: result.grade.map(|grade| (grade.as_str().to_owned(), "")),
            caveat: None,
            note: if result.grade.is_some() { "A+ is best" } else { "Not graded" }.to_owned(),
        },
    ]
}

fn draw_chart(canvas: &mut Canvas, chart: &Chart, accent: Colour) {
    let traces = [(&chart.download, accent), (&chart.upload, UPLOAD)];
    let rates: Vec<_> =
        traces.iter().filter_map(|(trace, colour)| Some((trace.as_ref()?.mbps.as_slice(), *colour))).collect();
    let pings = [(chart.latency_ms.as_slice(), LATENCY)];
    let span = rates.iter().chain(&pings).flat_map(|(points, _)| *points).fold(1.0, |span, [t, _]| t.max(span));

    for (series, top, floor) in [(&rates[..], 300.0, 400.0), (&pings[..], 418.0, 472.0)] {
        canvas.line(&[[LEFT, floor], [RIGHT, floor]], 1.5, RULE);
        let highest = series.iter().map(|(points, _)| ceiling(points)).fold(0.01, f64::max);
        for &(points, colour) in series {
            let share = |part: f64, whole: f64| (part / whole).clamp(0.0, 1.0) as f32;
            let mut line: Vec<_> = points
                .iter()
                .step_by(points.len() / MOST_POINTS + 1)
                .map(|&[t, value]| {
                    [LEFT + (RIGHT - LEFT) * share(t, span), floor - (floor - top) * share(value, highest)]
                })
                .collect();
            // Posted points may come in any order, and a line that doubles back is slow to draw.
            line.sort_by(|a, b| a[0].total_cmp(&b[0]));
            canvas.line(&line, 3.0, colour);
            if let (Some(&[first, _]), Some(&[last, _])) = (line.first(), line.last()) {
                line.extend([[last, floor], [first, floor]]);
                canvas.area(&line, colour);
            }
        }
    }
}

/// The top of a scale. A lone spike may run off it, or it would flatten all the rest.
fn ceiling(points: &[[f64; 2]]) -> f64 {
    let mut values: Vec<f64> = points.iter().map(|point| point[1]).collect();
    values.sort_by(f64::total_cmp);
    values.last().map_or(0.0, |highest| highest.min(2.5 * values[(values.len() - 1) * 9 / 10]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{ReportedFigures, Source, Trace};

    #[test]
    fn any_figures_and_any_text_make_a_card_of_the_asked_size() {
        let mut random = fastrand::Rng::with_seed(1);
        let numbers = [0.0, -1.0, 0.5, 96.5, 1e-300, 1e300, f64::MAX, f64::MIN];
        let texts = ["", " ", "<b>\0\n\u{202e}", "速度", &"W".repeat(5000), &"a b ".repeat(500)];
        for _ in 0..40 {
            let [summary, reference] = [(); 2].map(|()| texts[random.usize(..texts.len())].to_owned());
            let count = random.usize(..20);
            let mut number = || numbers[random.usize(..numbers.len())];
            let [download_mbps, upload_mbps, ping_ms, jitter_ms] = [(); 4].map(|()| Some(number()));
            let figures = ReportedFigures { download_mbps, upload_mbps, ping_ms, jitter_ms };
            let mut result = TestResult::reported(String::new(), jiff::Timestamp::MAX, Source::Reported, "", figures);
            let points: Vec<_> = (0..count).map(|_| [number(), number()]).collect();
            let trace = Trace { mbps: points.clone(), ..Trace::default() };
            result.chart = Some(Chart { download: Some(trace), upload: None, both: None, latency_ms: points });
            (result.summary, result.reference) = (summary, Some(reference));

            let png = draw(&result, &Page::default(), 120, 80).unwrap();
            let card = tiny_skia::Pixmap::decode_png(&png).unwrap();
            assert_eq!((card.width(), card.height()), (120, 80));
        }
    }

    #[test]
    fn long_text_stays_inside_its_box() {
        let canvas = Canvas::new(1, 1, INK).unwrap();
        let lines = canvas.wrap(&"word ".repeat(60), pen(20.0, INK), 300.0, 2);
        assert_eq!(lines.len(), 2);
        assert!(lines[1].ends_with('…') && !lines[0].ends_with('…'));
        assert!(lines.iter().all(|line| canvas.width(line, pen(20.0, INK)) <= 300.0));
    }
}
