//! A filter as conditions on the table `search_keys`.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;
use rusqlite::types::Value;

use super::Cursor;
use crate::base::text::folded;
use crate::model::ResultFilter;

/// How a whole reference, plan, subscriber or site is compared.
pub fn key(text: &str) -> String {
    text.trim().to_lowercase()
}

/// How a LibreSpeed client that knows several servers sends the operator's `extra`, beside the server's name.
pub fn wrapped(extra: &str) -> String {
    format!("\"extra\":{}", serde_json::Value::from(extra))
}

/// The operator's part of a [`wrapped`] `extra`, and all of any other.
pub fn unwrapped(extra: &str) -> String {
    let wrapper = serde_json::from_str::<serde_json::Value>(extra).unwrap_or_default();
    wrapper["extra"].as_str().unwrap_or(extra).to_owned()
}

/// The first and the last address, as bytes that sort as addresses do.
pub fn bounds(network: IpNet) -> (Vec<u8>, Vec<u8>) {
    let bytes = |address| match address {
        IpAddr::V4(address) => [&[4][..], &address.octets()].concat(),
        IpAddr::V6(address) => [&[6][..], &address.octets()].concat(),
    };
    (bytes(network.network()), bytes(network.broadcast()))
}

/// What narrows a scan besides its filter.
#[derive(Clone, Default)]
pub struct Scope {
    /// The name that the pool gives to results without a site.
    pub site: Option<String>,
    /// Only these results.
    pub ids: Option<Arc<HashSet<String>>>,
    /// Only the results at these positions, the newest first.
    pub among: Option<Arc<[Cursor]>>,
    /// No result that was imported later.
    pub imported_before_ms: Option<i64>,
}

/// The filter with its texts spelt as they are compared.
pub fn normalised(mut filter: ResultFilter) -> ResultFilter {
    let parts = [
        &mut filter.reference_part,
        &mut filter.provider,
        &mut filter.extra,
        &mut filter.text,
        &mut filter.whole_extra,
    ];
    parts.into_iter().flatten().for_each(|part| *part = folded(part.trim()));
    let names = [&mut filter.reference, &mut filter.plan, &mut filter.subscriber, &mut filter.site];
    names.into_iter().flatten().for_each(|name| *name = key(name));
    filter
}

/// SQL, with the values of its named parameters.
#[derive(Default)]
pub struct Conditions {
    /// Those that an index serves.
    pub indexed: Vec<&'static str>,
    pub others: Vec<&'static str>,
    pub values: Vec<(&'static str, Value)>,
}

impl Conditions {
    /// The filter must be [`normalised`]. Its period is left to the scan.
    pub fn of(filter: &ResultFilter, scope: &Scope, default_site: Option<&str>) -> Self {
        let mut all = Self::default();
        all.and("results.reference_folded = :reference", [(":reference", filter.reference.clone())]);
        all.and("keys.subscriber = :subscriber", [(":subscriber", filter.subscriber.clone())]);
        all.and("keys.own_extra = :own_extra", [(":own_extra", filter.whole_extra.as_deref().map(unwrapped))]);
        all.indexed = std::mem::take(&mut all.others);

        let (whole, finding) = (&filter.whole_extra, filter.finding.map(|code| format!(" {} ", code.as_str())));
        let (first, last) = filter.network.map(bounds).unzip();
        all.and("keys.first_ip <= :last AND keys.last_ip >= :first", [(":first", first), (":last", last)]);
        all.and("keys.source = :source", [(":source", filter.source.map(|source| source.as_str().to_owned()))]);
        all.and("keys.kind = :kind", [(":kind", filter.kind.map(|kind| kind.as_str().to_owned()))]);
        all.and("keys.plan = :plan", [(":plan", filter.plan.clone())]);
        let default_site = key(default_site.or(scope.site.as_deref()).unwrap_or_default());
        all.and("coalesce(keys.site, :own) = :site", [(":site", filter.site.clone()), (":own", Some(default_site))]);
        all.and("instr(keys.findings, :finding)", [(":finding", finding)]);
        all.and("instr(keys.reference, :part)", [(":part", filter.reference_part.clone())]);
        all.and("instr(keys.provider, :provider)", [(":provider", filter.provider.clone())]);
        all.and("instr(keys.extra, :extra)", [(":extra", filter.extra.clone())]);
        all.and(":whole IN (keys.extra, keys.own_extra)", [(":whole", whole.clone())]);
        all.and(
            "(instr(keys.provider, :text) OR instr(keys.reference, :text) OR instr(keys.extra, :text))",
            [(":text", filter.text.clone())],
        );
        all.and(
            "NOT EXISTS (SELECT 1 FROM imports WHERE imports.seq = keys.seq AND imported_ms > :imported)",
            [(":imported", scope.imported_before_ms)],
        );
        all
    }

    /// Adds nothing unless every parameter has a value.
    fn and<const N: usize>(&mut self, sql: &'static str, values: [(&'static str, Option<impl Into<Value>>); N]) {
        let values = values.into_iter().map(|(name, value)| Some((name, value?.into())));
        if let Some(values) = values.collect::<Option<Vec<_>>>() {
            self.others.push(sql);
            self.values.extend(values);
        }
    }
}
