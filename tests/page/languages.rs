use serde_json::{Value, json};
use speedd_lab::Daemon;
use speedd_lab::http::{post, request};

#[test]
fn the_address_beats_the_picker_which_beats_the_browser_which_beats_the_default() {
    let daemon = Daemon::start("[page]\nlanguage = 'pt-BR'");
    let accepts = |list| ("Accept-Language", list);
    for (path, headers, start) in [
        ("/", &[][..], r#"pt" dir="ltr"#),
        ("/", &[accepts("nl, *;q=0.5")], "pt"),
        ("/", &[accepts("nl, FR-ca;q=0.8, de;q=0.8, en;q=0.7")], "fr"),
        ("/", &[accepts("en;q=0.2, ja")], "ja"),
        ("/", &[accepts("de;q=0, es;q=NaN, ;;,ru;q=0.1")], "ru"),
        ("/", &[accepts("de"), ("Cookie", "a=b; speedd_lang=zh")], "zh"),
        ("/r/none?lang=ar", &[accepts("de"), ("Cookie", "speedd_lang=zh")], r#"ar" dir="rtl"#),
        ("/?lang=%22%3E", &[accepts("de")], "de"),
    ] {
        let reply = request("GET", &daemon.url(path), headers, b"");
        assert!(reply.text().contains(&format!(r#"<html lang="{start}"#)), "{path} {headers:?}");
        assert!(reply.header("vary").unwrap().contains("accept-language"));
    }
}

#[test]
fn a_result_is_told_from_its_parameters_and_a_released_one_keeps_its_words() {
    let daemon = Daemon::start("");
    let told = |result: &Value| post(&daemon.url("/words.json?lang=de"), result.to_string().as_bytes()).json();
    let mut result: Value = serde_json::from_str(include_str!("../browser/result.json")).unwrap();
    result["findings"][0]["params"] = json!({ "kind": "of_a_later_release" });
    let released = told(&result);
    assert_eq!(released["summary"], result["summary"]);
    for index in [0, 1] {
        assert_eq!(released["findings"][index]["advice"], result["findings"][index]["advice"]);
    }

    result["summary_params"] = json!({ "kind": "client_limited", "direction": "download" });
    result["findings"][0]["params"] = json!({ "kind": "receive_window", "mbps": 20.25 });
    let new = told(&result);
    let part = |name: &str| new["findings"][0][name].as_str().unwrap();
    assert!(new["summary"].as_str().unwrap().starts_with("Ihr Gerät"), "{new}");
    assert!(part("message").contains("20,3 Mbit/s"), "{new}");
    assert!(part("technical").contains("tcp_rmem") && !part("advice").contains("tcp_rmem"), "{new}");
}
