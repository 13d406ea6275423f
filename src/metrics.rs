//! Lets prometheus-client write figures that are known at the time of a scrape.
//!
//! The output is Prometheus's text format 0.0.4, as `promtool check metrics` refuses OpenMetrics' counters.
//! The crate's own encoder for that format writes `le="1.25e+06"`, which would rename our buckets.

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;

pub type Labels = Vec<(&'static str, String)>;

#[derive(Default)]
pub struct Scrape(pub Registry);

impl Scrape {
    /// A name that ends in `_total` is a counter's, and any other a gauge's.
    pub fn family(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (Labels, f64)>) {
        let samples = samples.into_iter().collect();
        self.0.register_collector(Box::new(Family { name: name.into(), help: format!("{help}."), samples }));
    }

    pub fn single(&mut self, name: &str, help: &str, value: f64) {
        self.family(name, help, [(Vec::new(), value)]);
    }

    pub fn finish(self) -> String {
        let mut lines = String::new();
        text::encode_registry(&mut lines, &self.0).expect("a string takes any text");
        // Whole numbers have no fraction. To Prometheus 2, `le="1.0"` is another series than `le="1"`.
        let whole = |line: &str| {
            if line.contains("_bucket{le=") { line.replacen(".0\"", "\"", 1) } else { line.replace(".0\n", "\n") }
        };
        lines.split_inclusive('\n').map(whole).collect()
    }
}

pub fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels {
    pairs.map(|(key, value)| (key, value.to_owned())).into()
}

#[derive(Debug)]
struct Family {
    name: String,
    help: String,
    samples: Vec<(Labels, f64)>,
}

impl Collector for Family {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        let kind = if self.name.ends_with("_total") { MetricType::Counter } else { MetricType::Gauge };
        let mut encoder = encoder.encode_descriptor(&self.name, &self.help, None, kind)?;
        // A gauge's sample is written under the family's own name, as this format wants of counters too.
        self.samples.iter().try_for_each(|(labels, value)| encoder.encode_family(labels)?.encode_gauge(value))
    }
}
