//! Lets prometheus-client write figures that are known at the time of a scrape.
//!
//! The output is Prometheus's text format 0.0.4 and not OpenMetrics, whose counters `promtool check
//! metrics` refuses.

use prometheus_client::encoding::{EncodeMetric, MetricEncoder, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;

pub type Labels = Vec<(&'static str, String)>;

#[derive(Default)]
pub struct Scrape(pub Registry);

impl Scrape {
    /// A name that ends in `_total` is a counter's, and any other a gauge's.
    pub fn family(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (Labels, f64)>) {
        let kind = if name.ends_with("_total") { MetricType::Counter } else { MetricType::Gauge };
        self.0.register(name, help, Samples(kind, samples.into_iter().collect()));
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
struct Samples(MetricType, Vec<(Labels, f64)>);

impl EncodeMetric for Samples {
    fn encode(&self, mut encoder: MetricEncoder) -> std::fmt::Result {
        self.1.iter().try_for_each(|(labels, value)| encoder.encode_family(labels)?.encode_gauge(value))
    }

    fn metric_type(&self) -> MetricType {
        self.0
    }
}
