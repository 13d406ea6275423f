//! LibreSpeed's routes, and the settings of the dialects.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use speedd_lab::Daemon;

use crate::wire::{MIB, Wire, ask, get, post};

fn aliases(name: &str) -> Vec<String> {
    let forms = [("", ""), ("", ".php"), ("/backend", ""), ("/backend", ".php")];
    Vec::from(forms.map(|(prefix, suffix)| format!("{prefix}/{name}{suffix}")))
}

#[test]
fn every_alias_of_the_test_routes_answers() {
    let daemon = Daemon::start("");
    for path in aliases("garbage") {
        let reply = get(&daemon, &format!("{path}?r=0.5&ckSize=1"));
        assert_eq!((reply.status, reply.body.len()), (200, MIB), "{path}");
        assert_eq!(reply.header("content-type"), "application/octet-stream");
        assert_eq!(reply.header("content-disposition"), "attachment; filename=random.dat");
        assert!(reply.header("cache-control").starts_with("no-store, no-cache"));
    }
    for path in aliases("empty") {
        for reply in [
            get(&daemon, &path),
            post(&daemon, &path, "", vec![7; 3 * MIB]),
            ask(&daemon, &format!("OPTIONS {path}"), ""),
        ] {
            assert_eq!((reply.status, reply.text()), (200, ""), "{path}");
            assert_eq!(reply.header("access-control-allow-origin"), "*");
        }
    }
    for path in aliases("getIP") {
        let reply = get(&daemon, &format!("{path}?isp=true&distance=km"));
        assert_eq!(reply.header("content-type"), "application/json; charset=utf-8");
        assert_eq!(reply.json()["processedString"], "127.0.0.1 - localhost IPv4 access");
        assert_eq!(reply.json()["rawIspInfo"]["ip"], "127.0.0.1");
    }
}

#[test]
fn the_download_s_size_follows_php() {
    let daemon = Daemon::start("");
    for (size, mebibytes) in [
        ("", 4),
        ("0", 4),
        ("-3", 4),
        ("1.5", 4),
        ("abc", 4),
        ("007", 7),
        ("1025", 1024),
        ("99999999999999999999999", 1024),
    ] {
        let start = format!("HEAD /garbage.php?ckSize={size}");
        let reply = Wire::open(&daemon).send_head(&start, "").head();
        assert_eq!(reply.header("content-length"), (mebibytes * MIB).to_string(), "{size}");
    }
}

#[test]
fn forwarding_headers_of_strangers_are_not_believed() {
    let daemon = Daemon::start("");
    let forged = "Client-IP: 192.0.2.1\r\nX-Real-IP: 192.0.2.1\r\nX-Forwarded-For: 192.0.2.1\r\n";
    assert_eq!(ask(&daemon, "GET /getIP", forged).json()["rawIspInfo"]["ip"], "127.0.0.1");
}

const FORM: &str = "Content-Type: application/x-www-form-urlencoded\r\n";

#[test]
fn a_reported_result_is_stored_marked_and_linked() {
    let daemon = Daemon::start("");
    let form = form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("dl", "93.45"), ("ul", "Fail"), ("ping", "140.50"), ("jitter", "1.25")])
        .append_pair("ispinfo", r#"{"processedString":"127.0.0.1 - <b>Acme</b>, DE (20 km)"}"#)
        .finish();
    for path in aliases("results/telemetry") {
        let reply = post(&daemon, &path, FORM, &form);
        let id = reply.text().strip_prefix("id ").unwrap();
        assert!(id.bytes().all(|byte| byte.is_ascii_alphanumeric()), "{id:?}");

        let result = get(&daemon, &format!("/api/v1/results/{id}"));
        assert_eq!(result.json()["source"], "reported");
        assert!(!result.text().contains("127.0.0."), "{}", result.text());
        let mut summary = get(&daemon, &format!("/results/json.php?id={id}")).json();
        assert_eq!(summary["timestamp"].take().as_str().unwrap().len(), 19);
        let expected = json!({
            "timestamp": null, "download": "93.5", "upload": "0.00", "ping": "141",
            "jitter": "1.25", "ispinfo": "<b>Acme</b>, DE",
        });
        assert_eq!(summary, expected);
    }

    let id = post(&daemon, "/results/telemetry", FORM, &form).text()[3..].to_owned();
    for path in ["/results/", "/results", "/results/index.php", "/backend/results"] {
        let image = get(&daemon, &format!("{path}?id={id}"));
        assert_eq!(image.header("content-type"), "image/png", "{path}");
        assert_eq!(image.body[16..24], [0, 0, 1, 244, 0, 0, 1, 30], "500 by 286");
    }
    assert_eq!(get(&daemon, "/results/json.php?id='%20OR%201--").text(), "{}");
    assert_eq!(get(&daemon, "/results/?id=nothing").text(), "");
}

#[test]
fn a_bad_form_is_refused_with_its_cause() {
    let daemon = Daemon::start("");
    let multipart = "Content-Type: multipart/form-data; boundary=x\r\n";
    for (headers, form, cause) in [
        (FORM, "dl=<script>", "dl is not a number"),
        (FORM, "dl=1&ping=-1", "ping is not a number"),
        (FORM, "ul=1e300", "ul is not a number"),
        (FORM, "", "none of dl"),
        (multipart, "--x\r\nbroken", "cannot be read"),
    ] {
        let reply = post(&daemon, "/results/telemetry.php", headers, form);
        assert_eq!(reply.status, 400, "{form}");
        assert!(reply.text().contains(cause), "{}", reply.text());
    }
    let long = vec![b'x'; MIB / 2 + 1];
    assert_eq!(post(&daemon, "/results/telemetry.php", FORM, long).status, 413);
}

#[test]
fn with_storing_off_there_is_no_id() {
    let daemon = Daemon::start("[results]\nstore = false");
    let reply = post(&daemon, "/results/telemetry.php", FORM, "dl=1");
    assert_eq!((reply.status, reply.text()), (200, "Telemetry is disabled"));
}

#[test]
fn the_statistics_page_leads_to_admin() {
    let daemon = Daemon::start("");
    for (path, location) in [
        ("/stats", "admin"),
        ("/stats.php?op=id&id=L100", "admin"),
        ("/results/stats.php?op=id&id=17", "../admin?id=17"),
        ("/backend/results/stats.php?id=%0d%0aX:%201", "../../admin?id=%0D%0AX%3A+1"),
    ] {
        let reply = get(&daemon, path);
        assert_eq!((reply.status, reply.header("location")), (303, location));
    }
}

#[test]
fn each_dialect_can_be_switched_off_alone() {
    let probes = [
        ("librespeed", "/backend/empty.php"),
        ("cloudflare", "/__down"),
        ("ndt7", "/ndt/v7/download"),
        ("rpm", "/rpm/small"),
        ("openspeedtest", "/upload"),
    ];
    for (off, _) in probes {
        let daemon = Daemon::start(&format!("[dialects]\n{off} = false"));
        for (dialect, path) in probes {
            assert_eq!(get(&daemon, path).status == 404, dialect == off, "{off} off: {path}");
        }
    }
}

#[test]
fn only_listed_origins_are_allowed() {
    let daemon = Daemon::start("[dialects]\nallowed_origins = ['https://Friend.example']");
    for (origin, allowed) in [("https://friend.example", true), ("https://foe.example", false)] {
        let reply = ask(&daemon, "GET /__down", &format!("Origin: {origin}\r\n"));
        let expected = if allowed { origin } else { "" };
        assert_eq!(reply.header("access-control-allow-origin"), expected);
        assert_eq!(reply.header("timing-allow-origin"), expected);
        assert_eq!(reply.header("vary"), "origin");
        assert_eq!(reply.header("access-control-allow-credentials") == "true", allowed);
    }
}

#[test]
fn a_front_end_is_served_without_the_secrets_beside_it() {
    let install = tempfile::tempdir().unwrap();
    std::fs::set_permissions(&install, PermissionsExt::from_mode(0o755)).unwrap();
    let folder = install.path().join("www");
    for (name, text) in [
        ("index.html", "my page"),
        ("js/speedtest worker.js", "my worker"),
        ("results/telemetry_settings.php", "secret"),
        ("backend/empty.php", "secret"),
        ("speedtest_telemetry.db", "secret"),
        (".git/config.json", "secret"),
        ("../outside.json", "secret"),
    ] {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
    std::os::unix::fs::symlink("/etc/passwd", folder.join("users.txt")).unwrap();
    let daemon = Daemon::start(&format!("[dialects]\nlibrespeed_front_end = {folder:?}"));
    assert_eq!(get(&daemon, "/").text(), "my page");
    let worker = get(&daemon, "/js/speedtest%20worker.js?r=1");
    assert_eq!((worker.text(), worker.header("content-type")), ("my worker", "text/javascript"));
    assert_eq!(get(&daemon, "/backend/empty.php").text(), "");
    assert_eq!(get(&daemon, "/server-list.json").json()[0]["id"], 1);
    for path in [
        "/results/telemetry_settings.php",
        "/results/telemetry_settings.php/",
        "/results/telemetry_settings.php%00.js",
        "/speedtest_telemetry.db",
        "/speedtest_telemetry.db/",
        "/.git/config.json",
        "/%2Egit/config.json",
        "/../outside.json",
        "/users.txt",
        "/js/..%2f..%2foutside.json",
    ] {
        assert_eq!(get(&daemon, path).status, 404, "{path}");
    }
}
