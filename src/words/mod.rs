//! Findings and verdicts in sentences. The method gives only codes and parameters.

mod line;
mod path;
mod summary;

use speedd_method::Cause;

pub use summary::summary;

use crate::api::{self, Direction};

pub fn finding(cause: &Cause, direction: Option<Direction>) -> api::Finding {
    let (message, advice) = line::words(cause, direction).or_else(|| path::words(cause)).unwrap_or_default();
    let params = serde_json::to_value(cause).and_then(serde_json::from_value).unwrap_or_default();
    api::Finding { code: cause.code(), direction, params, message, advice }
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
