//! The search: read from the query, turned into a filter, and shown as a form.

use jiff::{SignedDuration, Timestamp};

use super::format::finding_name;
use crate::api::{FindingCode, ResultFilter, Source};
use crate::store::Cursor;

pub const LONGEST_TEXT: usize = 300;
/// The value in the query, the words in the form, and the length in days.
const PERIODS: [(&str, &str, Option<i64>); 5] = [
    ("all", "Any time", None),
    ("day", "Last 24 hours", Some(1)),
    ("week", "Last 7 days", Some(7)),
    ("month", "Last 30 days", Some(30)),
    ("year", "Last 12 months", Some(365)),
];
const SOURCES: [(Source, &str); 3] =
    [(Source::Speedd, "Measured here"), (Source::Reported, "Client-reported"), (Source::Imported, "Imported")];

/// A value that makes no sense counts as not given, and the form then shows what was used.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Search {
    /// Asks for one result in full.
    pub id: Option<String>,
    pub text: String,
    period: usize,
    finding: Option<FindingCode>,
    source: Option<Source>,
    pub after: Option<Cursor>,
}

impl Search {
    pub fn parse(query: &str) -> Self {
        let mut search = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            let value: String = value.chars().take(LONGEST_TEXT).collect();
            let value = value.trim().to_owned();
            match &*name {
                "id" => search.id = Some(value).filter(|id| !id.is_empty()),
                "q" => search.text = value,
                "period" => search.period = PERIODS.iter().position(|period| period.0 == value).unwrap_or(0),
                "finding" => search.finding = FindingCode::ALL.into_iter().find(|code| code.as_str() == value),
                "source" => search.source = SOURCES.map(|(source, _)| source).into_iter().find(|s| s.as_str() == value),
                "after" => search.after = value.parse().ok(),
                _ => {}
            }
        }
        search
    }

    /// With its question mark, or empty.
    pub fn query(&self) -> String {
        let after = self.after.map(|cursor| cursor.to_string());
        let pairs = [
            ("id", self.id.as_deref()),
            ("q", Some(self.text.as_str()).filter(|text| !text.is_empty())),
            ("period", (self.period > 0).then_some(PERIODS[self.period].0)),
            ("finding", self.finding.map(FindingCode::as_str)),
            ("source", self.source.map(Source::as_str)),
            ("after", after.as_deref()),
        ];
        let given = pairs.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        if query.is_empty() { query } else { format!("?{query}") }
    }

    /// The same search from another place in its list.
    pub fn link(&self, after: Option<Cursor>) -> String {
        format!("admin{}", Self { after, ..self.clone() }.query())
    }

    pub fn filter(&self, now: Timestamp) -> ResultFilter {
        let network = ResultFilter::parse_network(&self.text);
        ResultFilter {
            since: PERIODS[self.period].2.and_then(|days| now.checked_sub(SignedDuration::from_hours(days * 24)).ok()),
            network,
            text: Some(self.text.clone()).filter(|text| !text.is_empty() && network.is_none()),
            finding: self.finding,
            source: self.source,
            ..ResultFilter::default()
        }
    }

    pub fn menus(&self) -> [Menu; 3] {
        let any = [("", "Any".to_owned())];
        let periods = PERIODS.map(|(value, words, _)| (value, words.to_owned()));
        let findings = FindingCode::ALL.map(|code| (code.as_str(), finding_name(code.as_str())));
        let sources = SOURCES.map(|(source, words)| (source.as_str(), words.to_owned()));
        [
            ("Time", "period", periods.to_vec(), PERIODS[self.period].0),
            ("Finding", "finding", [&any[..], &findings].concat(), self.finding.map_or("", FindingCode::as_str)),
            ("Source", "source", [&any[..], &sources].concat(), self.source.map_or("", Source::as_str)),
        ]
        .map(|(label, name, options, chosen)| Menu { label, name, options, chosen })
    }
}

/// A drop-down of the search form.
pub struct Menu {
    pub label: &'static str,
    pub name: &'static str,
    /// Each option's value and words.
    pub options: Vec<(&'static str, String)>,
    chosen: &'static str,
}

impl Menu {
    pub fn is_chosen(&self, value: &str) -> bool {
        self.chosen == value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_query_is_written_back_as_plain_ascii_that_means_the_same() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = [
            "&q=",
            "&id=",
            "&period=",
            "&after=",
            "&finding=",
            "&source=",
            "week",
            "loss",
            "imported",
            "1_2",
            "-",
            "%",
            "%0d%0a",
            "%ff",
            "+",
            "é",
            "<",
            "\"",
            "=",
        ];
        for _ in 0..3000 {
            let given: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let search = Search::parse(&given);
            let query = search.query();
            assert!(query.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>\"'".contains(&byte)), "{query}");
            assert_eq!(Search::parse(query.trim_start_matches('?')), search, "{given}");
        }
    }
}
