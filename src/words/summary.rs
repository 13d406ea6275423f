//! The one sentence for someone who reads nothing else. It follows the first finding.

use speedd_method::{Assessment, Cause, Finding, Fitness, Rating};

use crate::api::{Direction, FindingCode, Trust};

pub fn summary(assessment: &Assessment) -> String {
    let Assessment { findings, trust, fitness, .. } = assessment;
    let blames = |code| findings.iter().any(|finding| finding.explains_doubt && finding.cause.code() == code);
    findings.iter().find_map(|finding| of_finding(finding, blames(FindingCode::NotBbr))).unwrap_or_else(
        || match trust {
            Trust::Good => of_fitness(*fitness),
            _ => "These figures may not describe your connection: please test again.".to_owned(),
        },
    )
}

/// `None` for a remark on the server's set-up that did this test no harm.
fn of_finding(finding: &Finding, blames_algorithm: bool) -> Option<String> {
    use FindingCode::*;
    let name = finding.direction.map_or("test", Direction::as_str);
    let sentence = match (finding.cause.code(), &finding.cause) {
        (TransferFailed, _) => &format!("The {name} failed, so this result is incomplete: please test again."),
        (Interrupted, _) => "The test was interrupted, so its figures may be wrong: please test again.",
        (ServerBusy, _) => {
            "Another test ran at the same time, so your connection may be faster: test again in a minute."
        }
        (ServerLimited, _) => "The server could not keep up, so your connection may be faster than these figures.",
        (ClientLimited, _) => "Your device could not keep up, so your connection may be faster than these figures.",
        (Loss, _) => {
            "Your connection loses data, which makes calls and games stutter: check the signal or cable, then ask your provider."
        }
        (Policer, _) => {
            "A speed limit drops data when your connection is busy: smart queueing (SQM) in your router is kinder."
        }
        (_, Cause::Burst { .. }) => {
            "Your connection starts with a burst and then slows down: the figure is the speed that lasts."
        }
        (Unstable, _) => {
            "Your speed varies, as is usual on mobile, satellite and Wi-Fi: the figures are its mean during the test."
        }
        (Bufferbloat, _) => {
            "Your connection lags when it is busy: smart queueing (SQM) in your router, well set, can fix that."
        }
        (Starved, _) => &format!(
            "Your {name} slows down a lot while the other direction is busy: smart queueing (SQM) in your router can help."
        ),
        (_, Cause::TooBrief { .. }) => {
            "The quick test was too short for your connection, so its figures are rough: run the full test."
        }
        (Undetermined, _) => {
            &format!("The test could not fill your {name}, nor tell why, so it may be faster: try the long test.")
        }
        _ if !finding.explains_doubt => return None,
        (MultiplexedHttp, _) if blames_algorithm => {
            "HTTP/2 and the congestion control on the server's side held the test back: its operator will find the fix in the findings."
        }
        (MultiplexedHttp, _) => {
            "HTTP/2 put the test on one connection, which can distort the figures: the server's operator will find the fix in the findings."
        }
        (_, Cause::ProxyAlgorithm { .. }) => {
            "The server's proxy could not fill your connection, which may be faster: the proxy's host should send with BBR."
        }
        (NotBbr, _) => "The server could not fill your connection, which may be faster: it should send with BBR.",
        _ => "The way this server is set up can distort the figures: its operator will find the fix in the findings.",
    };
    Some(sentence.to_owned())
}

fn of_fitness(fitness: Fitness) -> String {
    let uses = [(fitness.streaming, "streaming"), (fitness.gaming, "fast games"), (fitness.calls, "video calls")];
    let weak: Vec<&str> = uses
        .iter()
        .filter(|(rating, _)| rating.is_some_and(|rating| rating < Rating::Good))
        .map(|(_, name)| *name)
        .collect();
    match weak.split_last() {
        None if uses.iter().all(|(rating, _)| rating.is_some()) => {
            "Your connection is healthy, and fit for streaming, games and video calls.".to_owned()
        }
        None => "The test found nothing wrong with your connection.".to_owned(),
        Some((last, others)) => {
            let list = if others.is_empty() { (*last).to_owned() } else { format!("{} and {last}", others.join(", ")) };
            format!("The test found no fault, but at this speed and distance from the server, {list} may struggle.")
        }
    }
}
