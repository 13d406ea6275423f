//! Against pebble, the test authority of Let's Encrypt, in a network namespace with the real ports.

use std::fs;
use std::net::Ipv4Addr;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use speedd_lab::{Daemon, eventually, require};
use tempfile::TempDir;

use super::certificates::pair;
use super::stdout;

const DOMAIN: &str = "speed.example.test";

struct Authority {
    folder: TempDir,
    pebble: Child,
    names: Child,
}

impl Authority {
    fn start(lifetime_seconds: u32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
        let (cert, key) = pair(2090);
        let config = serde_json::json!({ "pebble": {
            "listenAddress": "127.0.0.1:14000", "managementListenAddress": "127.0.0.1:15000",
            "certificate": "cert.pem", "privateKey": "key.pem", "httpPort": 80, "tlsPort": 443,
            "certificateValidityPeriod": lifetime_seconds,
        }});
        for (name, content) in [("cert.pem", cert), ("key.pem", key), ("pebble.json", config.to_string())] {
            fs::write(folder.path().join(name), content).unwrap();
        }
        let pebble = Command::new("unshare")
            .args([
                "--net",
                "sh",
                "-c",
                "ip link set lo up && touch up && exec pebble -config pebble.json -dnsserver 127.0.0.1:8053",
            ])
            .envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_WFE_NONCEREJECT", "0")])
            .current_dir(&folder)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        eventually("the namespace", || folder.path().join("up").exists().then_some(()));
        let names = inside(&pebble, "pebble-challtestsrv")
            .args(["-defaultIPv6", "", "-http01", "", "-https01", "", "-tlsalpn01", ""])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let authority = Self { folder, pebble, names };
        for (url, file) in [("https://127.0.0.1:15000/roots/0", "root.pem"), ("http://127.0.0.1:8055/", "names")] {
            eventually(url, || authority.curl(&["-ko", file, url]).status.success().then_some(()));
        }
        authority
    }

    fn curl(&self, args: &[&str]) -> std::process::Output {
        inside(&self.pebble, "curl").arg("-sS").args(args).current_dir(&self.folder).output().unwrap()
    }

    fn daemon(&self, plain_port: u16, tls: &str) -> Daemon {
        let toml = format!(
            "server.listen = ['[::]:{plain_port}']\n[tls]\n{tls}\nacme_domain = '{DOMAIN}'\nacme_directory = 'https://127.0.0.1:14000/dir'\nacme_ca = '{}/cert.pem'",
            self.folder.path().display()
        );
        Daemon::start_with(
            &["nsenter", "--net", "--target", &self.pebble.id().to_string()],
            Ipv4Addr::LOCALHOST.into(),
            &toml,
        )
    }

    /// Verifies the chain and the name as a browser would.
    fn health(&self, port: u16) -> String {
        let resolve = format!("{DOMAIN}:{port}:127.0.0.1");
        stdout(self.curl(&["--cacert", "root.pem", "--resolve", &resolve, &format!("https://{DOMAIN}:{port}/healthz")]))
    }
}

fn inside(pebble: &Child, program: &str) -> Command {
    let mut command = Command::new("nsenter");
    command.args(["--net", "--target", &pebble.id().to_string(), program]);
    command
}

impl Drop for Authority {
    fn drop(&mut self) {
        for child in [&mut self.pebble, &mut self.names] {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

fn can_run() -> bool {
    require(&["root", "pebble", "pebble-challtestsrv", "unshare", "nsenter", "ip", "curl"])
}

fn expiry(daemon: &Daemon) -> Option<String> {
    daemon.status()["certificate"]["not_after"].as_str().map(String::from)
}

#[test]
fn one_setting_gets_a_certificate_on_port_443_and_keeps_it() {
    if !can_run() {
        return;
    }
    let authority = Authority::start(90 * 86_400);
    let mut daemon = authority.daemon(8989, "");
    let first = eventually("a certificate", || expiry(&daemon));
    assert_eq!(authority.health(443), "ok\n");
    assert_eq!(daemon.status()["daemon"]["urls"][0], format!("https://{DOMAIN}/"));
    daemon.restart();
    assert_eq!(expiry(&daemon), Some(first));
}

#[test]
fn port_80_serves_as_well_and_renewal_is_unattended() {
    if !can_run() {
        return;
    }
    let authority = Authority::start(24);
    let daemon = authority.daemon(80, "listen = ['[::]:8443']");
    let first = eventually("a certificate", || expiry(&daemon));
    eventually("its renewal", || expiry(&daemon).filter(|next| *next > first));
    assert_eq!(authority.health(8443), "ok\n");
}

#[test]
fn a_failed_check_is_in_the_status() {
    if !can_run() {
        return;
    }
    let authority = Authority::start(86_400);
    let daemon = authority.daemon(8989, "listen = ['[::]:8443']");
    let problems = eventually("the failure", || {
        Some(daemon.status()["problems"].to_string()).filter(|text| text.contains(DOMAIN))
    });
    assert!(problems.contains("on port 443") && problems.contains("on port 80"), "{problems}");
    assert_eq!(daemon.status()["state"], "degraded");
}

#[test]
fn the_authority_is_found_after_the_hosts_file_was_replaced() {
    if !can_run() || !require(&["mount"]) {
        return;
    }
    // The daemon has an /etc of its own, which alone knows the authority's name.
    let authority = Authority::start(16);
    let etc = authority.folder.path().join("etc");
    fs::create_dir(&etc).unwrap();
    fs::copy("/etc/passwd", etc.join("passwd")).unwrap();
    fs::copy("/etc/group", etc.join("group")).unwrap();
    let replace = |name: &str, content: &str| {
        fs::write(etc.join("new"), content).unwrap();
        fs::rename(etc.join("new"), etc.join(name)).unwrap();
    };
    replace("nsswitch.conf", "hosts: files\n");
    replace("hosts", "127.0.0.1 authority.test\n");
    let toml = format!(
        "[tls]\nacme_domain = '{DOMAIN}'\nacme_directory = 'https://authority.test:14000/dir'\nacme_ca = '{}/cert.pem'",
        authority.folder.path().display()
    );
    let mount = format!(r#"mount --bind {} /etc && exec "$@""#, etc.display());
    let target = authority.pebble.id().to_string();
    let prefix = ["nsenter", "--net", "--target", &target, "unshare", "--mount", "sh", "-c", &mount, "sh"];
    let daemon = Daemon::start_with(&prefix, Ipv4Addr::LOCALHOST.into(), &toml);
    eventually("a certificate", || expiry(&daemon));
    replace("nsswitch.conf", "hosts: files\n");
    replace("hosts", "127.0.0.1 authority.test\n");
    let before = expiry(&daemon);
    eventually("its renewal", || (expiry(&daemon) > before).then_some(()));
}
