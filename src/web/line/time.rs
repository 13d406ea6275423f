//! How the time of a period divides up: watched or not, and the line up, down or hidden.

use crate::api::Place;
use crate::store::watch::History;

/// In milliseconds. The last two are parts of the first.
#[derive(Debug, Default, PartialEq)]
pub struct Division {
    pub watched: i64,
    /// An outage outside the home. Seen at several servers, it counts once.
    pub outside: i64,
    /// An outage at home, or at every server.
    pub unknown: i64,
}

pub fn divide(history: &History, servers: usize) -> Division {
    let runs = history.runs.iter().map(|&span| (span, None));
    let outages = history.outages.iter().map(|outage| (outage.span_ms(), Some(outage.place)));
    let mut edges: Vec<_> =
        runs.chain(outages).flat_map(|([start, end], place)| [(start, 1, place), (end, -1, place)]).collect();
    edges.sort_by_key(|(time, ..)| *time);

    let (mut division, mut before) = (Division::default(), history.period[0]);
    let (mut running, mut outside, mut home, mut server) = (0, 0, 0, 0);
    for (time, step, place) in edges {
        let time = time.clamp(history.period[0], history.period[1]);
        let length = if running > 0 { time - before } else { 0 };
        division.watched += length;
        if home > 0 || outside == 0 && server >= servers.max(1) as i32 {
            division.unknown += length;
        } else if outside > 0 {
            division.outside += length;
        }
        before = time;
        *match place {
            None => &mut running,
            Some(Place::Outside) => &mut outside,
            Some(Place::Home) => &mut home,
            Some(Place::Server) => &mut server,
        } += step;
    }
    division
}

/// The parts of the period in which nothing was watched.
pub fn gaps(history: &History) -> Vec<[i64; 2]> {
    let (mut gaps, [mut watched_until, end]) = (Vec::new(), history.period);
    for &[from, to] in history.runs.iter().chain(&[[end, end]]) {
        if from > watched_until {
            gaps.push([watched_until, from]);
        }
        watched_until = watched_until.max(to);
    }
    gaps
}
