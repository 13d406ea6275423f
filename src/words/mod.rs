//! All that visitors read, in their language. The method gives only codes and parameters.

mod catalogue;
mod findings;
mod first_hop;
mod proxies;
mod script;
mod summary;

use speedd_method::Cause;

pub use catalogue::{Words, catalogue_hashes};
pub use first_hop::first_hop;
pub use script::script;
pub use summary::summary_params;

use crate::api::{self, Direction, FindingWords, ResultWords, TestResult};
use findings::Params;

/// A finding as JSON has it, in English.
pub fn finding(cause: &Cause, direction: Option<Direction>) -> api::Finding {
    let params = serde_json::to_value(cause).and_then(serde_json::from_value).unwrap_or_default();
    let FindingWords { message, advice, technical } =
        findings::sentences(Words::english(), &params, direction).unwrap_or_default();
    let advice = format!("{advice} {technical}").trim().to_owned();
    api::Finding { code: cause.code(), direction, params, message, advice }
}

/// A summary as JSON has it, in English.
pub fn summary(params: &Params) -> String {
    summary::sentence(Words::english(), params).unwrap_or_default()
}

/// A result's sentences for one reader. What was stored without parameters keeps its stored words.
pub fn of_result(words: &Words, result: &TestResult) -> ResultWords {
    let is_reported = || result.summary == Words::english().get("summary-reported");
    let summary = summary::sentence(words, &result.summary_params)
        .or_else(|| is_reported().then(|| words.get("summary-reported")))
        .unwrap_or_else(|| result.summary.clone());
    let of_finding = |finding: &api::Finding| {
        findings::sentences(words, &finding.params, finding.direction).unwrap_or_else(|| FindingWords {
            message: finding.message.clone(),
            advice: finding.advice.clone(),
            technical: String::new(),
        })
    };
    ResultWords { summary, findings: result.findings.iter().map(of_finding).collect() }
}

#[cfg(test)]
mod tests {
    use speedd_method::{PathEvidence, ProxySoftware, Route, path_findings};

    use super::*;

    fn of_path(path: PathEvidence) -> Vec<api::Finding> {
        path_findings(&path, &Route::default()).iter().map(|cause| finding(cause, None)).collect()
    }

    #[test]
    fn advice_is_for_the_proxy_that_was_seen_or_else_for_the_common_ones() {
        let advice = |software| {
            let advice = of_path(PathEvidence { proxy: true, software, compresses: true, ..Default::default() })
                .remove(0)
                .advice;
            ["gzip off", "encode", "`compress`"].map(|directive| advice.contains(directive))
        };
        assert_eq!(advice(Some(ProxySoftware::Nginx)), [true, false, false]);
        assert_eq!(advice(Some(ProxySoftware::Caddy)), [false, true, false]);
        assert_eq!(advice(None), [true, true, true]);
    }

    #[test]
    fn speedds_own_h2_listener_is_not_blamed_on_a_proxy() {
        let findings = of_path(PathEvidence { offers_h2: true, ..Default::default() });
        assert!(findings.len() == 1 && findings[0].advice.contains("main address"), "{findings:?}");
    }

    #[test]
    fn a_finding_carries_its_parameters_and_gives_them_as_the_page_does() {
        let cause = Cause::LineLoss { percent: 0.65, lost: 13.0, packets: 2000.0, limits_rate: false };
        let finding = finding(&cause, Some(Direction::Upload));
        assert_eq!((&finding.params["kind"], &finding.params["percent"]), (&"line_loss".into(), &0.65.into()));
        assert!(finding.message.contains("0.65 %"), "{}", finding.message);
    }
}
