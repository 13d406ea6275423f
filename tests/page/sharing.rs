use serde_json::Value;
use speedd_lab::Daemon;
use speedd_lab::http::{get, post};

const MARKUP: &str = r#""></script><img src=x>{{title}}"#;

fn size_of_png(png: &[u8]) -> (u32, u32) {
    let picture = tiny_skia::Pixmap::decode_png(png).expect("a PNG");
    (picture.width(), picture.height())
}

#[test]
fn a_shared_result_has_a_preview_and_a_card_but_no_address() {
    let daemon = Daemon::start("[server]\npublic_url = 'https://speed.example/net/'\n[results]\naddress = 'full'");
    let output = daemon.ctl(&["test", &daemon.url("/"), "--json", "--ref", MARKUP]);
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    let id = result["id"].as_str().unwrap();

    let html = get(&daemon.url(&format!("/r/{id}"))).text();
    let image = format!(r#"property="og:image" content="https://speed.example/net/r/{id}/card.png""#);
    assert!(html.contains(&image) && html.contains("bit/s down"), "{html}");
    assert!(!html.contains("<img src=x>") && !html.contains("127.0.0.1"), "{html}");
    let (_, data) = html.split_once(r#"id="page-data">"#).unwrap();
    let data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    assert_eq!(data["result"]["reference"], MARKUP);

    let card = get(&daemon.url(&format!("/r/{id}/card.png")));
    assert_eq!((card.header("content-type"), size_of_png(&card.body)), (Some("image/png"), (1200, 630)));
    let with_slash = get(&daemon.url(&format!("/r/{id}/")));
    assert_eq!(with_slash.header("location"), Some(format!("../{id}").as_str()));

    // Many at once: some are drawn, and the rest are told to come back.
    let url = daemon.url(&format!("/r/{id}/card.png"));
    let statuses: Vec<u16> = std::thread::scope(|scope| {
        let requests: Vec<_> = (0..24).map(|_| scope.spawn(|| get(&url).status)).collect();
        requests.into_iter().map(|request| request.join().unwrap()).collect()
    });
    assert!(statuses.contains(&200) && statuses.contains(&503), "{statuses:?}");
}

#[test]
fn an_unknown_result_is_not_found_and_its_id_is_not_echoed() {
    let daemon = Daemon::start("");
    for path in ["/r/%3Cscript%3Emarker", "/r/%3Cscript%3Emarker/card.png"] {
        let reply = get(&daemon.url(path));
        assert_eq!(reply.status, 404);
        assert!(!reply.text().contains("marker"));
    }
}

#[test]
fn only_a_result_of_sensible_size_is_drawn() {
    let daemon = Daemon::start("");
    let url = daemon.url("/card.png");
    let junk = post(&url, b"{}");
    assert_eq!(junk.status, 400);
    assert!(junk.text().contains("not a result"));
    assert_eq!(post(&url, &vec![b' '; 129 * 1024]).status, 413);
}

/// The card of a result of the first release, with this reference.
fn card(daemon: &Daemon, query: &str, reference: Option<&str>) -> tiny_skia::Pixmap {
    let mut result: Value = serde_json::from_str(include_str!("../browser/result.json")).unwrap();
    result["reference"] = reference.into();
    let reply = post(&daemon.url(&format!("/card.png{query}")), result.to_string().as_bytes());
    tiny_skia::Pixmap::decode_png(&reply.body).expect("a PNG")
}

#[test]
fn a_card_has_the_logo_and_only_letters_that_it_can_draw() {
    let mut daemon = Daemon::start("");
    let (path, mut logo) = (daemon.folder().join("logo.png"), tiny_skia::Pixmap::new(30, 10).unwrap());
    logo.fill(tiny_skia::Color::from_rgba8(200, 0, 0, 255));
    logo.save_png(&path).unwrap();
    daemon.configure(&format!("[page]\nlogo = {path:?}"));
    daemon.restart();

    let plain = card(&daemon, "", None);
    assert_eq!(plain.pixel(1060, 64), logo.pixel(0, 0));
    assert!(card(&daemon, "?lang=ja", Some("速度")) == plain, "what the fonts lack is left out");
    assert!(card(&daemon, "?lang=ru", None) != plain);
    assert!(card(&daemon, "", Some("Tiếng Việt")) != card(&daemon, "", Some("Ti?ng Vi?t")));
}
