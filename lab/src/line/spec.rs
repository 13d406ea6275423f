//! The description of a line, such as `100/20,rtt=45,loss=1/0`.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

/// Linux's default ceiling, 4 MiB.
pub const USUAL_SEND_BUFFER_KB: f64 = 4194.304;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the server to the client.
    Down,
    Up,
}

pub fn bytes_per_second(mbps: f64) -> f64 {
    mbps * 1e6 / 8.0
}

/// One direction of a line. Rates are Mbit/s of IP bytes, and 0 turns a setting off. `docs/lab.md` explains each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shape {
    pub mbps: f64,
    pub trace: Option<PathBuf>,
    pub queue_ms: f64,
    pub queue_kb: f64,
    pub loss_percent: f64,
    pub police_mbps: f64,
    pub police_ms: f64,
    pub polices_after: bool,
    pub burst_mbps: f64,
    pub burst_s: f64,
    pub vary_percent: f64,
    pub fade_percent: f64,
    pub vary_s: f64,
    pub batch_ms: f64,
    pub jitter_ms: f64,
    pub reorder_percent: f64,
    pub reorder_ms: f64,
    pub thin_ms: f64,
    pub cross_mbps: f64,
    pub cross_s: f64,
}

/// A rate, then settings, joined by commas. `a/b` is down/up, and one value holds both ways.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Spec {
    pub down: Shape,
    pub up: Shape,
    pub rtt_ms: f64,
    pub mtu: f64,
    pub trace_start_s: f64,
    pub dropout_ms: f64,
    pub dropout_s: f64,
    pub cut_ms: f64,
    pub coalesce_ms: f64,
    pub send_buffer_kb: f64,
    pub fair: bool,
    pub codel: bool,
    pub ecn: bool,
    pub gro: bool,
    pub no_timestamps: bool,
    pub no_udp: bool,
    pub ipv6: bool,
    pub kernel: bool,
    pub seed: u64,
    text: String,
}

impl Spec {
    pub fn shape(&self, direction: Direction) -> &Shape {
        match direction {
            Direction::Down => &self.down,
            Direction::Up => &self.up,
        }
    }

    /// The share of a full packet that is TCP payload. The kernel's shaper also counts the Ethernet header.
    pub fn payload_share(&self) -> f64 {
        let headers = if self.ipv6 { 40.0 } else { 20.0 } + if self.no_timestamps { 20.0 } else { 32.0 };
        (self.mtu - headers) / (self.mtu + if self.kernel { 14.0 } else { 0.0 })
    }

    /// The TCP payload that the line carries in the long run, if it follows no trace and has no cross traffic.
    pub fn payload_mbps(&self, direction: Direction) -> f64 {
        let shape = self.shape(direction);
        let limit = if shape.police_mbps > 0.0 { shape.police_mbps } else { f64::INFINITY };
        shape.mbps.min(limit) * self.payload_share()
    }

    pub fn queue_bytes(&self, direction: Direction) -> f64 {
        let Shape { mbps, queue_ms, queue_kb, .. } = *self.shape(direction);
        if queue_kb > 0.0 { queue_kb * 1e3 } else { bytes_per_second(mbps) * queue_ms / 1e3 }.max(2.0 * self.mtu)
    }

    /// Whether the capacity that a test finds is the same at all times.
    pub fn is_steady(&self, direction: Direction) -> bool {
        let shape = self.shape(direction);
        shape.trace.is_none() && shape.vary_percent + shape.fade_percent + shape.cross_mbps + self.dropout_ms == 0.0
    }

    /// Each purpose has numbers of its own, so that one setting does not shift another's.
    pub(super) fn random(&self, direction: Direction, purpose: &str) -> Rng {
        let mix = |seed: u64, byte: u8| Rng::with_seed(seed ^ u64::from(byte)).u64(..);
        Rng::with_seed(purpose.bytes().chain([direction as u8]).fold(Rng::with_seed(self.seed).u64(..), mix))
    }

    fn set(&mut self, setting: &str) -> Result<()> {
        let Some((key, value)) = setting.split_once('=') else { return self.switch_on(setting) };
        let mut pair = |least, most, field| self.pair(value, least, most, field);
        match key {
            "queue" => pair(0.0, 60_000.0, |shape| &mut shape.queue_ms)?,
            "queue_kb" => pair(0.0, 1e6, |shape| &mut shape.queue_kb)?,
            "loss" => pair(0.0, 100.0, |shape| &mut shape.loss_percent)?,
            "police" => pair(0.0, 100_000.0, |shape| &mut shape.police_mbps)?,
            "police_ms" => pair(0.0, 60_000.0, |shape| &mut shape.police_ms)?,
            "burst" => pair(0.0, 100_000.0, |shape| &mut shape.burst_mbps)?,
            "burst_s" => pair(0.0, 3600.0, |shape| &mut shape.burst_s)?,
            "vary" => pair(0.0, 99.0, |shape| &mut shape.vary_percent)?,
            "fade" => pair(0.0, 200.0, |shape| &mut shape.fade_percent)?,
            "vary_s" => pair(0.001, 3600.0, |shape| &mut shape.vary_s)?,
            "batch" => pair(0.0, 1000.0, |shape| &mut shape.batch_ms)?,
            "jitter" => pair(0.0, 1000.0, |shape| &mut shape.jitter_ms)?,
            "reorder" => pair(0.0, 100.0, |shape| &mut shape.reorder_percent)?,
            "reorder_ms" => pair(0.0, 1000.0, |shape| &mut shape.reorder_ms)?,
            "thin" => pair(0.0, 1000.0, |shape| &mut shape.thin_ms)?,
            "cross" => pair(0.0, 10_000.0, |shape| &mut shape.cross_mbps)?,
            "cross_s" => pair(0.0, 3600.0, |shape| &mut shape.cross_s)?,
            "trace" => (self.down.trace, self.up.trace) = (Some(value.into()), Some(value.into())),
            "trace_down" => self.down.trace = Some(value.into()),
            "trace_up" => self.up.trace = Some(value.into()),
            "trace_start" => self.trace_start_s = number(value, 0.0, 86_400.0)?,
            "rtt" => self.rtt_ms = number(value, 0.0, 10_000.0)?,
            "mtu" => self.mtu = number(value, 1280.0, 9000.0)?.round(),
            "dropout" => self.dropout_ms = number(value, 0.0, 60_000.0)?,
            "dropout_s" => self.dropout_s = number(value, 0.1, 3600.0)?,
            "cut" => self.cut_ms = number(value, 0.0, 60_000.0)?,
            "coalesce" => self.coalesce_ms = number(value, 0.0, 100.0)?,
            "send_buffer" => self.send_buffer_kb = number(value, 16.0, 1e6)?,
            "seed" => self.seed = value.parse()?,
            _ => bail!("docs/lab.md lists the settings"),
        }
        Ok(())
    }

    fn switch_on(&mut self, setting: &str) -> Result<()> {
        match setting {
            "fq" => self.fair = true,
            "codel" => self.codel = true,
            "ecn" => self.ecn = true,
            "gro" => self.gro = true,
            "no_timestamps" => self.no_timestamps = true,
            "no_udp" => self.no_udp = true,
            "ipv6" => self.ipv6 = true,
            "kernel" => self.kernel = true,
            "police_after" => (self.down.polices_after, self.up.polices_after) = (true, true),
            _ => bail!("docs/lab.md lists the settings"),
        }
        Ok(())
    }

    fn pair(&mut self, value: &str, least: f64, most: f64, field: fn(&mut Shape) -> &mut f64) -> Result<()> {
        let (down, up) = value.split_once('/').unwrap_or((value, value));
        *field(&mut self.down) = number(down, least, most)?;
        *field(&mut self.up) = number(up, least, most)?;
        Ok(())
    }
}

fn number(text: &str, least: f64, most: f64) -> Result<f64> {
    (text.parse().ok().filter(|value| (least..=most).contains(value)))
        .with_context(|| format!("{text:?} is not a number from {least} to {most}"))
}

impl FromStr for Spec {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut settings = text.split(',').map(str::trim);
        let has = |name: &str| settings.clone().any(|setting| setting == name);
        let shape = Shape {
            // Without CoDel, only a short queue makes fair queueing stand for SQM.
            queue_ms: if has("fq") && !has("codel") { 20.0 } else { 100.0 },
            police_ms: 20.0,
            burst_s: 3.0,
            vary_s: 1.0,
            reorder_ms: 3.0,
            ..Shape::default()
        };
        let (down, up, text) = (shape.clone(), shape, text.to_owned());
        let mut spec = Self {
            down,
            up,
            mtu: 1500.0,
            send_buffer_kb: USUAL_SEND_BUFFER_KB,
            dropout_s: 10.0,
            seed: 1,
            text,
            ..Self::default()
        };
        spec.pair(settings.next().unwrap_or(""), 0.01, 100_000.0, |shape| &mut shape.mbps)
            .context("a line begins with its rate in Mbit/s, such as 100/20")?;
        for setting in settings.clone() {
            spec.set(setting).with_context(|| format!("bad setting {setting:?}"))?;
        }
        let suits_kernel =
            |setting: &str| ["kernel", "no_timestamps"].contains(&setting) || setting.starts_with("queue");
        ensure!(!spec.kernel || settings.all(suits_kernel), "a kernel line has only a rate and a queue");
        for shape in [&spec.down, &spec.up] {
            ensure!(
                shape.burst_mbps == 0.0 || shape.burst_mbps > shape.mbps,
                "a burst must be faster than the line, or 0 for none"
            );
        }
        Ok(spec)
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}
