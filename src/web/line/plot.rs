//! One chart as SVG paths. It stretches to any width, so its labels are HTML.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::web::axis::round_top;

/// The side of the template's square viewBox.
const SIDE: f64 = 1000.0;

/// Across, a position is a share of the width. Up, it is a value from zero to `top`.
pub struct Plot {
    pub title: String,
    pub unit: &'static str,
    pub top: f64,
    pub ticks: Vec<String>,
    pub layers: Vec<Layer>,
}

pub struct Layer {
    pub class: &'static str,
    /// Its name in the legend, or empty.
    pub name: &'static str,
    pub path: String,
}

impl Layer {
    /// A path that stands for it in the legend.
    pub fn sample(&self) -> &'static str {
        match self.class.split(' ').next() {
            Some("gap" | "outage") => "M3 0H13V10H3z",
            Some("dots") => "M8 5h0",
            Some("failed") => "M8 1V9",
            _ => "M1 5H15",
        }
    }
}

impl Plot {
    pub fn new(title: String, unit: &'static str, ticks: Vec<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { title, unit, ticks, top: round_top(values.into_iter().fold(0.0, f64::max)), layers: Vec::new() }
    }

    /// Bands over the whole height. However short one is, it shows.
    pub fn bands(&mut self, class: &'static str, name: &'static str, spans: impl IntoIterator<Item = [f64; 2]>) {
        let distinct: BTreeSet<_> = spans.into_iter().map(|span| span.map(across)).collect();
        self.add(class, name, distinct.into_iter().map(|[from, to]| format!("M{from} 0H{to}V1000H{from}z")));
    }

    /// Upright strokes, from a low value to a high one.
    pub fn strokes(&mut self, class: &'static str, name: &'static str, at: impl IntoIterator<Item = (f64, [f64; 2])>) {
        let top = self.top;
        let distinct: BTreeSet<_> = at.into_iter().map(|(x, ends)| (across(x), ends.map(|y| up(y, top)))).collect();
        self.add(class, name, distinct.into_iter().map(|(x, [low, high])| format!("M{x} {low}V{high}")));
    }

    pub fn dots(&mut self, class: &'static str, name: &'static str, at: impl IntoIterator<Item = [f64; 2]>) {
        self.strokes(class, name, at.into_iter().map(|[x, y]| (x, [y, y])));
    }

    /// A line through the points, which breaks off where they lie much further apart than usual.
    pub fn line(&mut self, class: &'static str, name: &'static str, points: &[[f64; 2]]) {
        let mut steps: Vec<_> = points.windows(2).map(|pair| pair[1][0] - pair[0][0]).collect();
        steps.sort_by(f64::total_cmp);
        let longest = steps.get(steps.len().saturating_sub(1) / 2).map_or(0.0, |usual| usual * 2.5);
        let (mut path, mut before) = (String::new(), f64::MIN);
        for &[x, y] in points {
            // The step of no length draws a point that stands alone.
            let (start, end) = if x - before > longest { ("M", "h0") } else { ("L", "") };
            let _ = write!(path, "{start}{} {}{end}", across(x), up(y, self.top));
            before = x;
        }
        self.add(class, name, [path]);
    }

    fn add(&mut self, class: &'static str, name: &'static str, parts: impl IntoIterator<Item = String>) {
        let path: String = parts.into_iter().collect();
        if !path.is_empty() {
            self.layers.push(Layer { class, name, path });
        }
    }
}

fn across(share: f64) -> i32 {
    (SIDE * share.clamp(0.0, 1.0)).round() as i32
}

fn up(value: f64, top: f64) -> i32 {
    across(1.0 - value / top)
}
