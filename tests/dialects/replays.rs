//! The requests of the clients that no registry has.

use std::io::Read;

use speedd_lab::Daemon;

use crate::wire::{MIB, Wire, ask, get, post};

#[test]
fn librespeed_s_worker_from_another_origin() {
    let daemon = Daemon::start("");
    let origin = "Origin: https://list.example\r\nUser-Agent: Mozilla/5.0\r\n";
    let preflight = format!(
        "{origin}Access-Control-Request-Method: POST\r\n\
         Access-Control-Request-Headers: content-encoding\r\n"
    );
    let preflight = ask(&daemon, "OPTIONS /backend/empty.php?cors=true&r=0.3", &preflight);
    assert!(preflight.header("access-control-allow-methods").contains("POST"));
    assert!(preflight.header("access-control-allow-headers").contains("content-encoding"));

    let part = |name| format!("--B\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n12.30\r\n");
    let form = ["dl", "ul", "ping", "jitter"].map(part).concat() + "--B--\r\n";
    let multipart = format!("{origin}Content-Type: multipart/form-data; boundary=B\r\n");
    let stored = post(&daemon, "/results/telemetry.php?cors=true&r=0.5", &multipart, form);
    let summary = get(&daemon, &format!("/results/json.php?id={}", &stored.text()[3..]));
    assert_eq!(summary.json()["upload"], "12.3");

    let identity = format!("{origin}Content-Encoding: identity\r\n");
    for reply in [
        preflight,
        stored,
        ask(&daemon, "GET /backend/empty.php?cors=true", origin),
        ask(&daemon, "GET /backend/getIP.php?cors=true&isp=true&distance=km&r=0.1", origin),
        ask(&daemon, "GET /backend/garbage.php?cors=true&r=0.2&ckSize=100", origin),
        post(&daemon, "/backend/empty.php", origin, ""),
        post(&daemon, "/backend/empty.php?cors=true&r=0.3", &identity, vec![1; 20 * MIB]),
    ] {
        assert_eq!(reply.status, 200);
        assert_eq!(reply.header("access-control-allow-origin"), "*");
        assert_eq!(reply.header("timing-allow-origin"), "*");
    }
}

#[test]
fn librespeed_s_go_client() {
    let daemon = Daemon::start("");
    let list = get(&daemon, "/.well-known/librespeed").json();
    assert_eq!(list[0]["server"], "http://speed.test/");
    let path = |key: &str| format!("/{}", list[0][key].as_str().unwrap());
    let up = get(&daemon, &path("pingURL"));
    assert_eq!((up.status, up.text()), (200, ""));
    let address = get(&daemon, &(path("getIpURL") + "?distance=km&isp=true")).json();
    assert!(address["rawIspInfo"].as_object().unwrap().values().all(|value| value.is_string()));

    // Version 1.0.13 sends chunked bodies of 1 MiB. Version 1.0.12 sends one, and hangs up.
    let chunk = [b"8000\r\n".as_slice(), &[5; 0x8000], b"\r\n"].concat();
    let start = format!("POST {}", path("ulURL"));
    let headers = "User-Agent: librespeed-cli/v1.0.13\r\nTransfer-Encoding: chunked\r\n";
    let mut wire = Wire::open(&daemon);
    for _ in 0..3 {
        wire.send_head(&start, headers).send(chunk.repeat(32)).send("0\r\n\r\n");
        assert_eq!(wire.reply().status, 200);
    }
    wire.send_head(&start, headers);
    for _ in 0..2000 {
        wire.send(&chunk);
    }
    drop(wire);
    assert_eq!(get(&daemon, &path("pingURL")).status, 200);
}

#[test]
fn librespeed_s_android_app() {
    let daemon = Daemon::start("");
    let agent = "User-Agent: Speedtest-Android/1.2.3 (SDK 33; panther; Android 13)";
    // The app leaves out the line break after its name.
    let headers = format!("{agent}Connection: keep-alive\r\nAccept-Encoding: identity\r\n");
    let mut wire = Wire::open(&daemon);
    let address = wire.send_head("GET /getIP.php?isp=true&distance=km", &headers).reply();
    assert!(address.json()["processedString"].is_string());
    for _ in 0..10 {
        let pong = wire.send_head("GET /empty.php", &headers).reply();
        assert_eq!((pong.status_line.as_str(), pong.text()), ("HTTP/1.1 200 OK", ""));
    }

    // It asks for the next download while a quarter of this one is still to come.
    let download = "GET /garbage.php?ckSize=100";
    let mut quarter = vec![0; 25 * MIB];
    wire.send_head(download, &headers);
    for asks_again in [true, false] {
        assert_eq!(wire.head().header("content-length"), (100 * MIB).to_string());
        for quarters_left in (1..=4).rev() {
            if asks_again && quarters_left == 1 {
                wire.send_head(download, &headers);
            }
            wire.0.read_exact(&mut quarter).unwrap();
        }
    }

    let upload = format!("{agent}\r\nContent-Encoding: identity\r\nContent-Length: {}\r\n", 20 * MIB);
    for _ in 0..2 {
        let reply = wire.send_head("POST /empty.php", &upload).send(&quarter[..20 * MIB]).head();
        assert_eq!((reply.status, reply.header("content-length")), (200, "0"));
    }

    // It reads the id up to the end of the stream.
    let form = "dl=93.45&ul=18.20&ping=6.00&jitter=0.50&log=&extra=&ispinfo=%7B%7D";
    let headers = format!("{agent}\r\nConnection: close\r\nContent-Length: {}\r\n", form.len());
    wire.send_head("POST /results/telemetry.php", &headers).send(form).head();
    let mut rest = String::new();
    wire.0.read_to_string(&mut rest).unwrap();
    assert!(rest.starts_with("id ") && !rest.contains('\n'), "{rest:?}");
}

#[test]
fn openspeedtest_s_page() {
    let daemon = Daemon::start("");
    let origin = "Origin: https://page.example\r\n";
    let preflight = ask(&daemon, "OPTIONS /upload?n=0.3", origin);
    assert!(preflight.header("access-control-allow-headers").contains("content-type"));
    let download = ask(&daemon, "GET /downloading?n=0.2", origin);
    assert_eq!(download.body.len(), 30 * MIB);
    let octets = format!("{origin}Content-Type: application/octet-stream\r\n");
    let upload = post(&daemon, "/upload?n=0.3", &octets, &download.body);
    for reply in [ask(&daemon, "GET /upload?n=0.1", origin), download, preflight, upload] {
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, "*"));
    }
}
