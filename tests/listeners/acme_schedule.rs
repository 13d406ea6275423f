//! When speedd turns to the authority, against a stand-in that refuses: pebble has no rate limits and no ARI.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{Timestamp, ToSpan};
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use speedd_lab::{Daemon, eventually};

use super::certificates::pair;

const DOMAIN: &str = "speed.example.test";

/// The path and the payload of each request.
type Requests = Arc<Mutex<Vec<(String, Value)>>>;

/// A daemon whose authority refuses `refused` for three hours, and wants every certificate renewed.
fn daemon(refused: &'static str, certificate: &str) -> (Daemon, Requests) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let base = format!("https://{}", listener.local_addr().unwrap());
    let (cert, key) = pair(2090);
    let mut daemon = Daemon::prepare(&[], Ipv4Addr::LOCALHOST.into(), "");
    let root = daemon.folder().join("root.pem");
    std::fs::write(&root, &cert).unwrap();
    daemon.configure(&format!(
        "[tls]\nlisten = ['127.0.0.1:0']\nacme_domain = '{DOMAIN}'\nacme_directory = '{base}/dir'\nacme_ca = {root:?}"
    ));
    std::fs::create_dir(daemon.state_dir()).unwrap();
    std::fs::set_permissions(daemon.state_dir(), std::os::unix::fs::PermissionsExt::from_mode(0o777)).unwrap();
    let saved = json!({"directory": format!("{base}/dir"), "certificate": certificate});
    std::fs::write(daemon.state_dir().join("acme.json"), saved.to_string()).unwrap();

    let tls = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(
            vec![CertificateDer::from_pem_slice(cert.as_bytes()).unwrap()],
            PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap(),
        );
    let (tls, requests) = (Arc::new(tls.unwrap()), Requests::default());
    let seen = requests.clone();
    std::thread::spawn(move || {
        for socket in listener.incoming().take(20) {
            let session = rustls::ServerConnection::new(tls.clone()).unwrap();
            let mut stream = rustls::StreamOwned::new(session, socket.unwrap());
            let (path, payload) = read_request(&mut stream);
            let (status, body) = match path.as_str() {
                path if path == refused => (429, json!({"type": "urn:ietf:params:acme:error:rateLimited"})),
                "/dir" => {
                    let names = ["newNonce", "newAccount", "newOrder", "renewalInfo"];
                    (200, names.map(|name| (name, format!("{base}/{name}"))).into_iter().collect())
                }
                _ => {
                    (200, json!({"suggestedWindow": {"start": "2020-01-01T00:00:00Z", "end": "2020-01-02T00:00:00Z"}}))
                }
            };
            let body = if path == "/newNonce" { String::new() } else { body.to_string() };
            seen.lock().unwrap().push((path, payload));
            let headers = format!("Replay-Nonce: a\r\nLocation: {base}/1\r\nRetry-After: 10800\r\nConnection: close");
            write!(stream, "HTTP/1.1 {status} -\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
            stream.flush().unwrap();
        }
    });
    daemon.restart();
    (daemon, requests)
}

fn read_request(stream: impl Read) -> (String, Value) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let signed: Value = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let payload = BASE64_URL_SAFE_NO_PAD.decode(signed["payload"].as_str().unwrap_or_default()).unwrap();
    (head[0].split(' ').nth(1).unwrap().to_owned(), serde_json::from_slice(&payload).unwrap_or_default())
}

fn assert_next_attempt_is_in_three_hours(daemon: &Daemon) {
    let next = eventually("the refusal", || {
        let status = daemon.status().to_string();
        Some(status.split_once("The next attempt is at ")?.1.split_once(" UTC")?.0.to_owned())
    });
    let next: Timestamp = format!("{next}Z").parse().unwrap();
    assert!((Timestamp::now() + 175.minutes()..Timestamp::now() + 181.minutes()).contains(&next), "{next}");
}

#[test]
fn a_refused_account_waits_as_long_as_the_authority_says() {
    let (daemon, requests) = daemon("/newAccount", "");
    assert_next_attempt_is_in_three_hours(&daemon);
    assert_eq!(requests.lock().unwrap().iter().filter(|(path, _)| path == "/newAccount").count(), 1);
}

#[test]
fn a_fresh_certificate_is_replaced_when_ari_asks_for_it() {
    let key = rcgen::KeyPair::generate().unwrap();
    let mut parameters = rcgen::CertificateParams::new([DOMAIN.to_owned()]).unwrap();
    parameters.use_authority_key_identifier_extension = true;
    parameters.key_identifier_method = rcgen::KeyIdMethod::PreSpecified(vec![1, 2, 3]);
    // With its top bit set, the number's encoding begins with a zero.
    parameters.serial_number = Some(0x8765_4321u64.into());
    let (daemon, requests) = daemon("/newOrder", &(parameters.self_signed(&key).unwrap().pem() + &key.serialize_pem()));
    assert_next_attempt_is_in_three_hours(&daemon);
    let requests = requests.lock().unwrap();
    assert!(requests.iter().any(|(path, _)| path == "/renewalInfo/AQID.AIdlQyE"), "{requests:?}");
    let orders: Vec<_> = requests.iter().filter(|(path, _)| path == "/newOrder").collect();
    assert!(orders.len() == 1 && orders[0].1["replaces"] == "AQID.AIdlQyE", "{requests:?}");
}
