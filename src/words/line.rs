//! The message and the advice for what was found on the line or at its ends.

use speedd_method::{Cause, Fault};

use crate::api::Direction;
use crate::text::{self, percent};

const TEST_LATER: &str = "Test again in a minute.";

fn rate(mbps: f64) -> String {
    let (figure, unit) = text::rate(mbps);
    format!("{figure} {unit}")
}

pub fn words(cause: &Cause, direction: Option<Direction>) -> Option<(String, String)> {
    let name = direction.map_or("test", Direction::as_str);
    let held = |mbps: f64, why: &str| format!("The line may be faster than the {name}'s {}: {why}.", rate(mbps));
    let (message, advice) = match *cause {
        Cause::Failed { fault } => (
            format!("The {name} failed and has no figure: {}.", failure(fault)),
            "Test again. If it repeats, a proxy, firewall or virus scanner is in the way; tell the server's operator.",
        ),
        Cause::PageHidden => (
            "The page was hidden during the test, and browsers slow hidden pages down.".to_owned(),
            "Test again, and keep the page in view.",
        ),
        Cause::Stall { seconds } => (
            format!("Nothing arrived for {seconds:.1} s during the {name}: the connection dropped out."),
            "Test again. If it repeats on a cable or with a good signal, tell your provider.",
        ),
        Cause::CountsDisagree { client_mbps, server_mbps } => (
            format!(
                "Your device reported {}, but the server sent only {} at that time. The server's figure is shown.",
                rate(client_mbps),
                rate(server_mbps)
            ),
            "Test again. If it repeats, a proxy is holding data back; tell the server's operator.",
        ),
        Cause::SharedProcessor { mbps } => {
            (held(mbps, "others were using the server, and it was short of processor time"), TEST_LATER)
        }
        Cause::SharedLink { mbps } => {
            (held(mbps, "others were using the server, and its own link was full"), TEST_LATER)
        }
        Cause::SharedAddress { mbps } => (
            held(mbps, "another test from your address ran at the same time, and may have shared the line"),
            "Run one test at a time.",
        ),
        Cause::ServerProcessor { mbps } => (
            held(mbps, "the server was short of processor time"),
            "Test again later. For the operator: give speedd more processor time, or allow fewer tests at once.",
        ),
        Cause::ServerLink { mbps } => {
            (held(mbps, "the server's own link was full"), "Test against a server with a faster link.")
        }
        Cause::SendBuffer { mbps } => (
            held(mbps, "the server's send buffer was too small for this distance"),
            "For the operator: raise net.ipv4.tcp_wmem, as `speedctl tune` does.",
        ),
        Cause::ClientProcessor { mbps, browser } => (
            held(mbps, "your device was working about as fast as it can"),
            if browser {
                "Close other tabs and programs, or test from a faster device or with `speedctl test`."
            } else {
                "Close other programs, or test from a faster device."
            },
        ),
        Cause::ReceiveWindow { mbps } => (
            held(mbps, "your device took no more data at a time (its TCP receive window was full)"),
            "Close other programs, or use a nearer server. On Linux, raise net.ipv4.tcp_rmem.",
        ),
        Cause::Starved { mbps, alone_mbps } => (
            format!("With both directions busy, the {name} fell from {} to {}.", rate(alone_mbps), rate(mbps)),
            "Acknowledgements wait behind the other direction's data, or both share one radio. Smart queueing (SQM) in your router cures the first.",
        ),
        Cause::TooBrief { mbps } => (
            format!(
                "The quick test was too short for this line, so the {name}'s {} is only a rough figure.",
                rate(mbps)
            ),
            "Run the full test.",
        ),
        Cause::Undetermined { mbps, proxied } => (
            held(mbps, "nothing shows that it was full, and the test could not determine what held the rate"),
            match (proxied, direction) {
                (true, Some(Direction::Download)) => {
                    "Try the long test. For the operator: a proxy hides the evidence. Its host should send with BBR, \
                     as cubic cannot fill a line that loses packets."
                }
                _ => "Try the long test, a nearer server, or another device.",
            },
        ),
        Cause::LineLoss { percent: share, lost, packets, limits_rate } => (
            format!(
                "The line lost {} of the {name}'s packets ({lost} of {packets:.0}) while it was half empty.{}",
                percent(share),
                if limits_rate { " That kept the sender from filling it." } else { "" }
            ),
            "On Wi-Fi, try a cable; on mobile or satellite, a spot with a better signal. If the loss stays, report it \
             to your provider.",
        ),
        Cause::SparseLoss { mbps } => (
            held(mbps, "the sender slowed down for packets that were lost before the line was full"),
            "On Wi-Fi, try a cable. A nearer server suffers less from the same loss.",
        ),
        Cause::Policer { resent_percent, behind_queue } => (
            format!(
                "At full speed the {name} lost {} {}.",
                resent_percent
                    .map_or("packets in bursts".to_owned(), |share| format!("{} of its packets", percent(share))),
                if behind_queue {
                    "while its queue still had room: a speed limit (a policer) drops what is too much"
                } else {
                    "with next to no queue: a speed limit (a policer) or a tiny buffer drops what is too much"
                }
            ),
            "If your router has a speed limit or QoS setting, replace it with SQM (cake or fq_codel). If not, the limit \
             is your provider's, and SQM set a little below this speed avoids it.",
        ),
        Cause::Burst { burst_mbps, mbps } => (
            format!("The {name} began at {} and then settled at {}.", rate(burst_mbps), rate(mbps)),
            "Some providers allow a short burst. The figure shown is the rate that lasts.",
        ),
        Cause::Varying { low_mbps, high_mbps, dropout_s } => (
            format!(
                "The {name} varied, mostly between {} and {}{}. The figure is its mean.",
                rate(low_mbps),
                rate(high_mbps),
                dropout_s.map(|seconds| format!(", and stopped once for {seconds:.1} s")).unwrap_or_default()
            ),
            "That is usual on mobile, satellite and Wi-Fi links, where a better signal, a clear view of the sky or a \
             place nearer the router helps. On a wired line, look for other traffic.",
        ),
        Cause::Bufferbloat { added_ms, at_least } => (
            format!(
                "Latency rose by {}{added_ms:.0} ms during the {name}: data waits in a long queue, and calls and games \
                 wait behind it.{}",
                if at_least { "at least " } else { "" },
                if at_least {
                    " The queue was not seen to overflow, so a transfer with cubic may fill it further."
                } else {
                    ""
                }
            ),
            "If your router has no SQM (smart queue management: cake or fq_codel), turn it on, a little below these \
             speeds. If it has, lower its rates and use a variant with fair queueing.",
        ),
        _ => return None,
    };
    Some((message, advice.to_owned()))
}

fn failure(fault: Fault) -> String {
    match fault {
        Fault::Status(200..300) => "something other than speedd answered in its place".to_owned(),
        Fault::Status(413) => "even small uploads were refused as too large (HTTP 413)".to_owned(),
        Fault::Status(429) => "the server cut it short, as a limit was reached (HTTP 429)".to_owned(),
        Fault::Status(status) => format!("its requests were answered with HTTP {status}"),
        Fault::Broken => "its connections broke again and again".to_owned(),
        Fault::Silent => "no data arrived for several seconds".to_owned(),
        Fault::Overcounted => "your device counted more data than the server had sent".to_owned(),
    }
}
