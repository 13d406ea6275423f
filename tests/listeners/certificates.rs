use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use speedd_lab::http::get;
use speedd_lab::{Daemon, require};

use super::{curl, secure_address, stdout};

const SELF_SIGNED: &str = "[tls]\nself_signed = true\nlisten = ['127.0.0.1:0']\n";

/// A certificate for 127.0.0.1 and authority.test that lasts until the start of `year`, and its key.
pub fn pair(year: i32) -> (String, String) {
    let key = rcgen::KeyPair::generate().unwrap();
    let mut parameters = rcgen::CertificateParams::new(["127.0.0.1", "authority.test"].map(String::from)).unwrap();
    parameters.not_after = rcgen::date_time_ymd(year, 1, 1);
    (parameters.self_signed(&key).unwrap().pem(), key.serialize_pem())
}

fn save(folder: &Path, cert: &str, key: &str) {
    fs::write(folder.join("cert.pem"), cert).unwrap();
    fs::write(folder.join("key.pem"), key).unwrap();
    fs::set_permissions(folder.join("key.pem"), fs::Permissions::from_mode(0o600)).unwrap();
}

fn shows(daemon: &Daemon, certificate: &str) -> bool {
    let trusted = daemon.folder().join("trusted.pem");
    fs::write(&trusted, certificate).unwrap();
    curl(&["--cacert", trusted.to_str().unwrap(), &format!("https://{}/healthz", secure_address(daemon))])
        .status
        .success()
}

#[test]
fn reload_swaps_a_root_only_pair_under_a_running_download() {
    if !require(&["root", "curl"]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (first, second, expired) = (pair(2090), pair(2091), pair(2001));
    save(folder.path(), &first.0, &first.1);
    let daemon = Daemon::start(&format!(
        "[tls]\nlisten = ['127.0.0.1:0']\ncert = '{0}/cert.pem'\nkey = '{0}/key.pem'",
        folder.path().display()
    ));
    assert!(shows(&daemon, &first.0) && !shows(&daemon, &second.0));

    let url = format!("https://{}/50m", secure_address(&daemon));
    let mut download = Command::new("curl").args(["-sk", &url]).stdout(Stdio::piped()).spawn().unwrap();
    download.stdout.as_mut().unwrap().read_exact(&mut [0; 1000]).unwrap();

    for (cert, key, cause) in [
        (&second.0, &first.1, "does not belong"),
        (&second.1, &second.1, "no certificate"),
        (&expired.0, &expired.1, "expired"),
    ] {
        save(folder.path(), cert, key);
        let refused = daemon.ctl(&["reload"]);
        assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains(cause), "{refused:?}");
        assert!(shows(&daemon, &first.0));
    }
    save(folder.path(), &format!("\u{feff}{}", second.0.replace('\n', "\r\n")), &second.1);
    assert!(stdout(daemon.ctl(&["reload"])).contains("2091-01-01"));
    assert!(shows(&daemon, &second.0));
    assert!(stdout(daemon.ctl(&["status", "--json"])).contains("2091-01-01"));

    let rest = download.wait_with_output().unwrap();
    assert!(rest.status.success() && rest.stdout.len() == 50_000_000 - 1000);
}

#[test]
fn a_self_signed_certificate_outlasts_a_restart() {
    if !require(&["curl"]) {
        return;
    }
    let mut daemon = Daemon::start(SELF_SIGNED);
    let file = daemon.state_dir().join("self-signed.pem");
    let certificate = fs::read_to_string(&file).unwrap();
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o077, 0);
    daemon.restart();
    assert!(shows(&daemon, &certificate));
}

#[test]
fn browsers_are_offered_only_http_1_1() {
    if !require(&["curl"]) {
        return;
    }
    let daemon = Daemon::start(&format!("{SELF_SIGNED}[compare]\nlisten = ['127.0.0.1:0']"));
    let head = stdout(curl(&["-kI", "--http2", &format!("https://{}/", secure_address(&daemon))]));
    assert!(head.starts_with("HTTP/1.1 200") && !head.to_lowercase().contains("alt-svc"), "{head}");
}

#[test]
fn people_are_redirected_and_test_clients_are_not() {
    let daemon = Daemon::start(&format!("{SELF_SIGNED}redirect_http = true"));
    let expected = format!("https://{}/?ref=A", secure_address(&daemon));
    assert_eq!(get(&daemon.url("/?ref=A")).header("location"), Some(expected.as_str()));
    assert_eq!(get(&daemon.url("/1000")).body.len(), 1000);
}

#[test]
fn both_versions_of_tls_carry_a_long_download_with_each_cipher() {
    if !require(&["curl"]) {
        return;
    }
    let daemon = Daemon::start(SELF_SIGNED);
    let url = format!("https://{}/20000001", secure_address(&daemon));
    for (version, option, cipher) in [
        ("1.2", "--ciphers", "ECDHE-ECDSA-AES128-GCM-SHA256"),
        ("1.2", "--ciphers", "ECDHE-ECDSA-CHACHA20-POLY1305"),
        ("1.3", "--tls13-ciphers", "TLS_AES_256_GCM_SHA384"),
        ("1.3", "--tls13-ciphers", "TLS_CHACHA20_POLY1305_SHA256"),
    ] {
        assert_eq!(curl(&["-k", "--tls-max", version, option, cipher, &url]).stdout.len(), 20_000_001, "{cipher}");
    }
}
