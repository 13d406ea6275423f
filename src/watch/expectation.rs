//! What a scheduled test expects of a steady line, so that it can end early and save data.

use speedd_method::Expected;

use crate::model::{Direction, TestResult};

/// A burst allowance that is new shows only in a load of full length. This is no divisor of a day, so that those
/// loads move around the clock.
const VALID_MS: i64 = 13 * 3_600_000;

/// Of one server: what the last load of full length showed in each direction, and when.
#[derive(Clone, Copy, Default)]
pub struct Expectation([Option<(Expected, i64)>; 2]);

impl Expectation {
    pub fn at(&self, now_ms: i64) -> [Option<Expected>; 2] {
        self.0.map(|known| known.filter(|(_, since_ms)| (0..VALID_MS).contains(&(now_ms - since_ms))).map(|(it, _)| it))
    }

    /// A load that ended early renews nothing, so a slow drift cannot pass unmeasured.
    pub fn add(&mut self, result: &TestResult, now_ms: i64) {
        for direction in Direction::ALL {
            let load = result.direction(direction);
            if !load.is_some_and(|load| load.as_expected && !load.doubtful) {
                let findings = result.findings.iter().map(|finding| (finding.code, finding.direction));
                let expected = load.and_then(|load| Expected::after(direction, load, findings));
                self.0[direction as usize] = expected.map(|expected| (expected, now_ms));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Kind, Throughput};
    use crate::watch::outcome::failed_result;

    fn result(mbps: f64, as_expected: bool) -> TestResult {
        let load = Throughput {
            mbps: Some(mbps),
            high_mbps: Some(mbps * 1.01),
            added_ms: Some(5.0),
            as_expected,
            ..Throughput::default()
        };
        TestResult { download: Some(load), findings: Vec::new(), ..failed_result(Kind::Full, "") }
    }

    #[test]
    fn only_a_load_of_full_length_is_expected_again_and_only_for_a_while() {
        let mut expectation = Expectation::default();
        let rates = |expectation: &Expectation, now_ms| expectation.at(now_ms).map(|it| it.map(|it| it.mbps));
        expectation.add(&result(940.0, false), 0);
        expectation.add(&result(930.0, true), VALID_MS - 2);
        assert_eq!(rates(&expectation, VALID_MS - 1), [Some(940.0), None]);
        assert_eq!([rates(&expectation, VALID_MS), rates(&expectation, -1)], [[None; 2]; 2]);
        expectation.add(&failed_result(Kind::Full, ""), 1);
        assert_eq!(rates(&expectation, 2), [None; 2]);
    }
}
