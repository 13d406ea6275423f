//! The monthly report as one HTML file for printing, and as CSV.

use askama::Template;
use strum::VariantArray;

use super::figures::{Exclusion, Group, LATENCY_LIMIT_MS, MonthReport};
use crate::api::safe_cell;
use crate::text;

const STYLE: &str = include_str!("../line/report.css");
/// In the order of a plan's two groups: the value in the CSV, and the heading.
const HOURS: [(&str, &str); 2] = [("all", "The whole day"), ("evening", "From 18:00 to midnight")];

#[derive(Template)]
#[template(path = "month/report.html")]
struct Document<'a> {
    title: &'a str,
    report: &'a MonthReport,
}

/// Plan, site and figures, for the hours with this place in `HOURS`.
fn rows(report: &MonthReport, hours: usize) -> Vec<(&str, &str, &Group)> {
    let sites = report.groups.iter().flat_map(|(plan, sites)| sites.iter().map(move |site| (plan, site)));
    sites.map(|(plan, (site, groups))| (plan.as_str(), site.as_str(), &groups[hours])).collect()
}

fn left_out(group: &Group) -> u64 {
    group.left_out.values().sum()
}

impl Document<'_> {
    fn cells(&self, group: &Group) -> Vec<String> {
        let medians = group.values.iter().map(|values| values.median().map(text::number));
        let shares = group.shares.iter().map(|share| share.percent().map(|percent| text::share_of_all(percent, 1)));
        medians.chain(shares).map(|cell| cell.unwrap_or("–".to_owned())).collect()
    }

    fn exclusions(&self) -> Vec<(&'static str, u64)> {
        let groups = rows(self.report, 0);
        let count = |reason| groups.iter().filter_map(|(.., group)| group.left_out.get(reason)).sum();
        Exclusion::VARIANTS.iter().map(|reason| (reason.explanation(), count(reason))).collect()
    }
}

pub fn as_html(title: &str, report: &MonthReport) -> String {
    Document { title, report }.to_string()
}

pub fn as_csv(report: &MonthReport) -> Vec<u8> {
    let names = "month,plan,site,hours,tests,median_download_mbps,median_upload_mbps,median_latency_ms,\
                 download_at_plan_percent,upload_at_plan_percent,latency_within_100_ms_percent";
    let reasons = Exclusion::VARIANTS.iter().map(|reason| format!("left_out_{}", <&str>::from(reason)));
    let mut lines = vec![names.split(',').map(str::to_owned).chain(reasons).collect::<Vec<_>>()];
    for (index, (hours, _)) in HOURS.into_iter().enumerate() {
        for (plan, site, group) in rows(report, index) {
            let month = report.month.0.strftime("%Y-%m").to_string();
            let mut line = vec![month, safe_cell(plan), safe_cell(site), hours.to_owned(), group.tests.to_string()];
            line.extend(group.values.iter().map(|values| values.median().map(text::number).unwrap_or_default()));
            line.extend(
                group.shares.map(|share| share.percent().map(|share| text::fixed(share, 2)).unwrap_or_default()),
            );
            line.extend(Exclusion::VARIANTS.iter().map(|reason| group.left_out.get(reason).unwrap_or(&0).to_string()));
            lines.push(line);
        }
    }
    let mut csv = csv::Writer::from_writer(Vec::new());
    lines.iter().for_each(|line| csv.write_record(line).expect("the lines are alike, and go to memory"));
    csv.into_inner().expect("it writes to memory")
}
