//! ndt7 by its specification. M-Lab's own client runs in `tests/browser`.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::Value;
use speedd_lab::Daemon;
use tungstenite::client::ClientRequestBuilder;
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::{Message, WebSocket};

use crate::wire::{MIB, ask};

const SUBPROTOCOL: &str = "net.measurementlab.ndt.v7";

pub const HANDSHAKE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\n\
    Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\
    Sec-WebSocket-Protocol: net.measurementlab.ndt.v7\r\n";

fn connect(daemon: &Daemon, path: &str) -> WebSocket<TcpStream> {
    let url = format!("ws://{}/ndt/v7/{path}", daemon.addr());
    let request = ClientRequestBuilder::new(url.parse().unwrap()).with_sub_protocol(SUBPROTOCOL);
    let socket = TcpStream::connect(daemon.addr()).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    tungstenite::client(request, socket).unwrap().0
}

#[derive(Default)]
struct Heard {
    sizes: Vec<usize>,
    measurements: Vec<Value>,
    pongs: Vec<Vec<u8>>,
    close: Option<CloseCode>,
}

fn listen(socket: &mut WebSocket<TcpStream>) -> Heard {
    let mut heard = Heard::default();
    while let Ok(message) = socket.read() {
        match message {
            Message::Binary(load) => heard.sizes.push(load.len()),
            Message::Text(text) => heard.measurements.push(serde_json::from_str(&text).unwrap()),
            Message::Pong(payload) => heard.pongs.push(payload.into()),
            Message::Close(frame) => heard.close = frame.map(|frame| frame.code),
            other => panic!("{other:?}"),
        }
    }
    heard
}

#[test]
fn a_download_grows_its_messages_and_reports_the_kernel_s_figures() {
    let daemon = Daemon::start("");
    let mut socket = connect(&daemon, "download?early_exit=250&client_name=test");
    let heard = listen(&mut socket);
    assert_eq!(heard.close, Some(CloseCode::Normal));
    assert_eq!((heard.sizes[0], heard.sizes.last()), (8192, Some(&MIB)));
    assert!(heard.sizes.is_sorted() && heard.sizes.iter().all(|size| size.is_power_of_two()));
    let total: usize = heard.sizes.iter().sum();
    assert!(total < 250_000_000 + MIB);

    let last = heard.measurements.last().unwrap();
    assert_eq!(last["AppInfo"]["NumBytes"], total);
    assert_eq!((&last["Origin"], &last["Test"]), (&"server".into(), &"download".into()));
    assert_eq!(last["ConnectionInfo"]["Client"], socket.get_ref().local_addr().unwrap().to_string());
    let acked = last["TCPInfo"]["BytesAcked"].as_u64().unwrap() as usize;
    assert!((total / 2..total + MIB).contains(&acked), "{last}");
    assert!(last["TCPInfo"]["MinRTT"].as_u64().unwrap() > 0);
    let algorithm = crate::wire::get(&daemon, "/api/v1/connection").json();
    assert_eq!(last["BBRInfo"]["BW"].is_u64(), algorithm["congestion_control"] == "bbr");
}

#[test]
fn an_upload_takes_the_largest_message_and_lasts_ten_seconds() {
    let daemon = Daemon::start("");
    let began = Instant::now();
    let mut socket = connect(&daemon, "upload");
    socket.send(Message::Binary(vec![0; 16 * MIB].into())).unwrap();
    socket.send(Message::Ping("you".into())).unwrap();
    let heard = listen(&mut socket);
    assert!(began.elapsed() >= Duration::from_secs(10));
    assert_eq!((heard.close, heard.pongs), (Some(CloseCode::Normal), vec![b"you".to_vec()]));
    assert!(heard.sizes.is_empty() && (2..=101).contains(&heard.measurements.len()));
    let received = heard.measurements.last().unwrap()["TCPInfo"]["BytesReceived"].as_u64();
    assert!((16 * MIB..16 * MIB + 100).contains(&(received.unwrap() as usize)));
}

#[test]
fn behind_a_proxy_the_latency_is_that_of_the_whole_path() {
    const PATH: Duration = Duration::from_millis(60);
    let daemon = Daemon::start("server.trusted_proxies = ['127.0.0.1']");
    // The pong is as late as that of a client beyond the proxy, and in the upload it is later still.
    let min_rtt = |direction, delay| {
        let url = format!("ws://{}/ndt/v7/{direction}", daemon.addr());
        let request = ClientRequestBuilder::new(url.parse().unwrap()).with_sub_protocol(SUBPROTOCOL);
        let socket = speedd_lab::http::connect(daemon.addr()).unwrap();
        let mut socket = tungstenite::client(request.with_header("X-Forwarded-For", "192.0.2.7"), socket).unwrap().0;
        let began = Instant::now();
        assert!(socket.read().unwrap().is_ping());
        std::thread::sleep(delay);
        socket.flush().unwrap();
        loop {
            let message = socket.read().unwrap();
            if message.is_ping() {
                std::thread::sleep(delay);
            }
            let Message::Text(text) = message else { continue };
            let tcp = serde_json::from_str::<Value>(&text).unwrap()["TCPInfo"].take();
            assert!(tcp["RTT"].is_null(), "{tcp}");
            if let Some(micros) = tcp["MinRTT"].as_u64() {
                return (Duration::from_micros(micros), began.elapsed());
            }
        }
    };
    let (download, waited) = min_rtt("download", PATH);
    assert!(download >= PATH && download < waited + Duration::from_secs(1), "{download:?}");
    assert!((PATH..=download).contains(&min_rtt("upload", 5 * PATH).0));
}

#[test]
fn load_from_the_wrong_side_ends_the_test() {
    let daemon = Daemon::start("");
    let mut socket = connect(&daemon, "download");
    socket.send(Message::Binary(vec![0; 1024].into())).unwrap();
    assert_eq!(listen(&mut socket).close, Some(CloseCode::Policy));
}

#[test]
fn a_wrong_handshake_is_refused() {
    let daemon = Daemon::start("[dialects]\nallowed_origins = []");
    let long_query = format!("?name={}", "x".repeat(4096));
    for (query, headers, status) in [
        ("", String::new(), 400),
        ("", HANDSHAKE.replace("v7", "v5"), 400),
        ("?early_exit=1", HANDSHAKE.to_owned(), 400),
        (&long_query, HANDSHAKE.to_owned(), 400),
        ("", format!("{HANDSHAKE}Origin: http://speed.tes\r\n"), 403),
    ] {
        let reply = ask(&daemon, &format!("GET /ndt/v7/download{query}"), &headers);
        assert_eq!(reply.status, status, "{query} {headers}");
    }
}
