//! Clients that stall, trickle or say nothing, against the default limits and deadlines.

use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use socket2::{Domain, Socket, Type};
use speedd_lab::{Daemon, http};

use crate::probe::{self, RealTest, Scale};

pub const SIZE: usize = 10_000;
const ABANDONED_TESTS: usize = 50;
/// Twice the longest deadline, and time for the crowd to arrive.
const TIMEOUT: Duration = Duration::from_secs(90);
const TRICKLE_PAUSE: Duration = Duration::from_secs(3);

struct Habit {
    opening: &'static str,
    /// Whether a byte follows now and then.
    trickles: bool,
}

const UPLOAD: &str = "POST /api/v1/upload HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000\r\n\r\n";
const HABITS: [Habit; 8] = [
    Habit { opening: "", trickles: false },
    Habit { opening: "GET / HTTP/1.1\r\nHost: a\r\nX-Slow: ", trickles: true },
    Habit { opening: "GET /api/v1/ping HTTP/1.1\r\nHost: a\r\n\r\n", trickles: false },
    Habit { opening: "GET /10g HTTP/1.1\r\nHost: a\r\n\r\n", trickles: false },
    Habit { opening: "GET /garbage.php?ckSize=100 HTTP/1.1\r\nHost: a\r\n\r\n", trickles: false },
    Habit { opening: UPLOAD, trickles: false },
    Habit { opening: UPLOAD, trickles: true },
    Habit {
        opening: "POST /results/telemetry.php HTTP/1.1\r\nHost: a\r\nContent-Length: 9999\r\n\r\n",
        trickles: true,
    },
];

pub fn stalls(_: Scale) -> String {
    let daemon = Daemon::start("");
    let (idle_descriptors, idle_heap) = (probe::descriptors(&daemon), probe::heap_mib(&daemon));
    let start = Instant::now();
    let crowd: Vec<_> = (0..SIZE).map(|index| arrive(daemon.addr(), index)).collect();
    // Together, since a local client's test waits for a listing of all these sockets, and the crowd's deadlines run.
    let url = daemon.url("/api/v1/tests");
    std::thread::scope(|scope| {
        for _ in 0..ABANDONED_TESTS {
            scope.spawn(|| assert_eq!(http::post(&url, b"{}").status, 200));
        }
    });
    let present = probe::load(&daemon, "connections");
    assert!(present >= SIZE as u64, "only {present} clients are connected");
    let each_kib = (probe::heap_mib(&daemon) - idle_heap) * 1024.0 / SIZE as f64;

    let mut test = RealTest::start(&daemon, &daemon.url("/"));
    let (mut pings, mut slowest, mut trickled) = (0, Duration::ZERO, start);
    while test.is_running() || probe::load(&daemon, "connections") > 0 {
        assert!(start.elapsed() < TIMEOUT, "{} clients were never cleared", probe::load(&daemon, "connections"));
        let sent = Instant::now();
        assert_eq!(http::get(&daemon.url("/api/v1/ping")).status, 200);
        (pings, slowest) = (pings + 1, slowest.max(sent.elapsed()));
        if trickled.elapsed() > TRICKLE_PAUSE {
            trickled = Instant::now();
            for (socket, _) in crowd.iter().filter(|(_, habit)| habit.trickles) {
                // It fails once the daemon has closed the connection.
                let _ = (&*socket).write(b"a");
            }
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    let cleared = start.elapsed().as_secs();
    let result = test.finish();
    // The payload's file stays open for a while.
    assert!(probe::descriptors(&daemon) <= idle_descriptors + 2, "descriptors leaked");
    let is_empty = || probe::load(&daemon, "running") + probe::load(&daemon, "queued") == 0;
    speedd_lab::eventually("the places to be free", || is_empty().then_some(()));
    probe::assert_unharmed(&daemon);
    format!(
        "{SIZE} clients at {each_kib:.0} KiB each, gone after {cleared} s; all {pings} pings answered, the slowest in \
         {slowest:.0?}; a test read {} Mbit/s",
        result["download"]["mbps"]
    )
}

/// From three addresses: with more, their transfers would be refused for want of places, not stall.
fn arrive(server: SocketAddr, index: usize) -> (TcpStream, &'static Habit) {
    let habit = &HABITS[index % HABITS.len()];
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from(([127, 0, 1, 1 + (index % 3) as u8], 0)).into()).unwrap();
    socket.connect(&server.into()).unwrap();
    let mut socket = TcpStream::from(socket);
    socket.write_all(habit.opening.as_bytes()).unwrap();
    (socket, habit)
}
