use speedd_lab::Daemon;
use speedd_lab::http::{get, request};

#[test]
fn people_get_a_page_where_programs_get_json() {
    let open = Daemon::start("");
    let with_token = Daemon::start("[access]\ntoken = '0123456789abcdef'");
    let by_address = Daemon::start("[access]\nallow = ['192.0.2.0/24']");
    for (daemon, path, status, code, heading) in [
        (&open, "/nothing/here", 404, "not_found", "There is no page here"),
        (&open, "/admin", 404, "admin_off", "The help desk is turned off"),
        (&with_token, "/admin?q=%22%3E%3Cb%3E", 401, "token_required", "This server is private"),
        (&with_token, "/?lang=de", 401, "token_required", "Dieser Server ist privat"),
        (&by_address, "/", 403, "forbidden", "You may not use this server"),
    ] {
        let program = get(&daemon.url(path));
        assert_eq!((program.status, program.json()["error"].as_str()), (status, Some(code)), "{path}");
        let person = request("GET", &daemon.url(path), &[("Accept", "text/html,*/*;q=0.8")], b"");
        let html = person.text();
        assert_eq!((person.status, person.header("content-type")), (status, Some("text/html; charset=utf-8")));
        assert_eq!(person.header("www-authenticate"), program.header("www-authenticate"));
        assert!(html.contains(&format!("<h1>{heading}</h1>")) && !html.contains("<b>"), "{html}");
        assert_eq!(html.contains(r#"name="token""#), status == 401, "{html}");
    }
}
