use super::*;

const TOKEN: &str = "0123456789abcdef";
const BEARER: (&str, &str) = ("Authorization", "Bearer 0123456789abcdef");

#[test]
fn without_the_token_nothing_but_health_answers() {
    let daemon = Daemon::start(&format!("[access]\ntoken = '{TOKEN}'"));
    let wrong = [
        ("Authorization", "Bearer 0123456789abcdeF"),
        ("Authorization", "Bearer"),
        ("Authorization", "Basic !"),
        ("Cookie", "speedd_token="),
        ("Access-Control-Request-Method", "GET"),
    ];
    for path in
        ["/", "/1m", "/1m?token=", "/api/v1/status", "/garbage.php", "/r/x", "/admin", "/metrics", "/healthz/../1m"]
    {
        for header in wrong {
            let reply = get(&daemon, path, &[header]);
            assert!(reply.status == 401 && reply.header("www-authenticate").is_some(), "{path} {header:?}: {reply:?}");
        }
    }
    assert_eq!(get(&daemon, "/healthz", &[]).status, 200);
    let person = get(&daemon, "/", &[("Accept", "text/html,*/*")]);
    assert!(person.header("www-authenticate").unwrap().starts_with("Bearer"), "Basic would open a login box");
    assert!(person.status == 401 && person.text().contains(r#"name="token""#), "{person:?}");
}

#[test]
fn the_token_is_taken_from_a_header_a_password_or_the_address() {
    let daemon = Daemon::start(&format!("[access]\ntoken = '{TOKEN}'"));
    let opened = get(&daemon, &format!("/?run&token={TOKEN}"), &[]);
    let (cookie, attributes) = opened.header("set-cookie").unwrap().split_once(';').unwrap();
    assert!(opened.status == 200 && attributes.contains("HttpOnly"));
    let cookies = format!("theme=dark; {cookie}");
    for header in [BEARER, ("Authorization", "basic YW55OjAxMjM0NTY3ODlhYmNkZWY="), ("Cookie", &cookies)] {
        assert_eq!(get(&daemon, "/1000", &[header]).body.len(), 1000, "{header:?}");
    }
    assert!(!daemon.log().contains(TOKEN) && !daemon.status().to_string().contains(TOKEN));
}

#[test]
fn a_preflight_needs_no_token_and_gets_no_payload() {
    let daemon = Daemon::start(&format!("[access]\ntoken = '{TOKEN}'"));
    let headers = [("Origin", "https://example.org"), ("Access-Control-Request-Method", "GET")];
    let reply = http::request("OPTIONS", &daemon.url("/__down?bytes=1000"), &headers, b"");
    assert!(reply.status == 200 && reply.body.is_empty() && reply.header("access-control-allow-origin").is_some());
}

#[test]
fn allowed_ranges_apply_to_the_client_and_not_to_a_proxy() {
    let access = "[access]\nallow = ['127.0.0.0/8', '203.0.113.0/24']";
    let daemon = Daemon::start(&format!("{BEHIND_PROXY}{access}"));
    for (client, status) in
        [("203.0.113.7", 200), ("10.0.0.9, 203.0.113.7", 200), ("203.0.113.7, 198.51.100.1", 403), ("junk", 403)]
    {
        assert_eq!(get_as(&daemon, client, "/1k").status, status, "{client}");
    }

    let unlisted = Daemon::start(&format!("{access}\ntoken = '{TOKEN}'"));
    assert_eq!(get(&unlisted, "/1k", &[]).status, 200);
    assert_eq!(get_as(&unlisted, "203.0.113.7", "/1k").status, 401);
    assert_eq!(get(&unlisted, "/1k", &[("X-Forwarded-For", "203.0.113.7"), BEARER]).status, 200);
}

#[test]
fn a_setting_that_cannot_work_is_named_with_its_fix() {
    for (toml, wanted) in [
        ("[access]\ntoken = 'secret'", "at least 16"),
        ("[metrics]\ntoken = 'with spaces in the middle'", "metrics.token"),
        ("[limits]\nconcurrent_tests = 0", "from 1 to"),
        ("[limits]\ndaily_bytes = '5 Gbit'", "500 GB"),
    ] {
        let daemon = Daemon::prepare(&[], [127, 0, 0, 1].into(), toml);
        let mut check = std::process::Command::new(speedd_lab::speedd());
        let output = check.arg("--check-config").arg("--config").arg(daemon.config_file()).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(wanted), "{output:?}");
    }
}
