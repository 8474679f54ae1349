//! The two wire formats, and the ways in which their servers fail.

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimePrinter;
use serde_json::{Value, json};

use super::mock::samples;
use super::{FINDING, KEY, Mock, Reply, Scene, finding};
use crate::support::files_holding;
use crate::{assert_holds, assert_lacks};

fn keys(object: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = object.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys
}

/// How long the model is left alone after the last failure.
fn minutes_to_wait(scene: &Scene) -> i64 {
    let until: Timestamp = scene.ledger()["setback"]["until"].as_str().unwrap().parse().unwrap();
    (until.duration_since(Timestamp::now()).as_secs() + 59) / 60
}

#[test]
fn chat_completions_are_asked_for_strict_json_and_read_plain_or_fenced() {
    for case in ["ok", "schema ignored"] {
        let scene = Scene::new("openai", [Reply::sample("openai", case)]);
        scene.investigate();
        assert_holds!(scene.work(), "1 fact, 42 tokens", "(agent): The cause");
        assert_eq!(scene.facts(), [FINDING]);
        let (head, body) = &scene.mock.requests()[0];
        assert_holds!(head, "post /v1/chat/completions ", "authorization: bearer made-up-key");
        assert_eq!(keys(body), ["max_tokens", "messages", "model", "response_format"]);
        let format = &body["response_format"]["json_schema"];
        assert_eq!(
            keys(format),
            keys(&samples("openai")["request"]["response_format"]["json_schema"])
        );
        let fact = &format["schema"]["properties"]["facts"]["items"];
        assert_eq!(fact["required"].as_array().unwrap().len(), keys(&fact["properties"]).len());
        assert_eq!(fact["additionalProperties"], false);
        assert_holds!(body["messages"][0]["content"].as_str().unwrap(), r#"{"facts": [{"quote""#);
    }
}

#[test]
fn anthropics_messages_are_read_past_a_thinking_block() {
    let scene = Scene::new("anthropic", [Reply::sample("anthropic", "ok, thinking block first")]);
    scene.investigate();
    assert_holds!(scene.work(), "1 fact, 42 tokens");
    let (head, body) = &scene.mock.requests()[0];
    assert_holds!(
        head,
        "post /v1/messages ",
        "x-api-key: made-up-key",
        "anthropic-version: 2026-10-21"
    );
    assert_eq!(keys(body), keys(&samples("anthropic")["request"]));
    assert_eq!(keys(&body["output_config"]["format"]), ["schema", "type"]);
}

#[test]
fn a_reasoning_model_gets_the_limit_under_its_newer_name() {
    let refusal = Reply::error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.");
    let scene = Scene::new("openai", [refusal, Reply::text(&finding())]);
    scene.investigate();
    assert_holds!(scene.work(), "1 fact");
    assert_eq!(keys(&scene.mock.requests()[1].1)[0], "max_completion_tokens");
}

#[test]
fn a_short_throttle_or_overload_is_waited_out_and_costs_nothing() {
    for (provider, case) in
        [("openai", "throttled: retry"), ("anthropic", "throttled"), ("anthropic", "overloaded")]
    {
        let scene = Scene::new(provider, [Reply::sample(provider, case), Reply::text(&finding())]);
        scene.investigate();
        scene.work();
        assert_eq!(scene.facts(), [FINDING]);
        assert_eq!((scene.mock.calls(), &scene.ledger()["calls"]), (2, &json!(1)));
    }
}

#[test]
fn a_long_retry_after_outlives_the_process_in_each_of_its_forms() {
    let in_an_hour = Timestamp::now() + jiff::SignedDuration::from_hours(1);
    let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&in_an_hour).unwrap();
    let busy = || Reply::error(429, "slow down");
    for reply in [
        busy().with("retry-after", "3600"),
        busy().with("retry-after", &date),
        busy().with("retry-after", "1").with("retry-after-ms", "3600000"),
    ] {
        let scene = Scene::new("openai", [reply, Reply::text(&finding())]);
        scene.investigate();
        scene.work();
        assert!((58..=60).contains(&minutes_to_wait(&scene)));
        assert_holds!(scene.work(), "Waiting until", "slow down");
        assert_eq!(scene.mock.calls(), 1);
        scene.age_ledger(|ledger| ledger["setback"]["until"] = ledger["setback"]["at"].clone());
        assert_holds!(scene.work(), "1 fact");
    }
}

#[test]
fn a_billing_key_or_name_error_stops_calls_for_a_day_or_until_the_settings_change() {
    for (provider, reply, fix) in [
        ("openai", Reply::sample("openai", "no credit: do not retry"), "credit"),
        ("anthropic", Reply::error(400, "Your credit balance is too low"), "credit or limit"),
        ("openai", Reply::error(401, &format!("Incorrect: {KEY}")), "config set model_key"),
        ("ollama", Reply::sample("openai", "Ollama, model absent"), "model_name"),
        ("openai", Reply::new(200, "<html>"), "model_url"),
    ] {
        let scene = Scene::new(provider, [reply, Reply::text(&finding())]);
        scene.investigate();
        for printed in
            [scene.work(), scene.work(), scene.printed(&["status"]), scene.printed(&["doctor"])]
        {
            assert_holds!(printed, fix);
            assert_lacks!(printed, KEY);
        }
        assert_eq!(
            files_holding(&scene.sandbox.data(), KEY),
            [scene.sandbox.data().join("model_key")]
        );
        assert!(scene.mock.calls() == 1 && minutes_to_wait(&scene) > 23 * 60);
        scene.set("model_key", "another-made-up-key");
        assert_holds!(scene.work(), "1 fact");
        scene.sandbox.run(&scene.app, &["doctor"]);
    }
}

#[test]
fn a_stretch_that_keeps_getting_a_bad_answer_is_given_up() {
    let cases: [(_, &dyn Fn() -> Reply, _); 7] = [
        ("openai", &|| Reply::sample("openai", "cut off"), "cut off"),
        ("openai", &|| Reply::sample("openai", "refusal"), "refused"),
        ("openai", &|| Reply::sample("openai", "llama.cpp, numeric code"), "model_input_tokens"),
        ("openai", &|| Reply::text("I found two facts."), "not the JSON"),
        ("anthropic", &|| Reply::sample("anthropic", "cut off"), "cut off"),
        ("anthropic", &|| Reply::sample("anthropic", "refusal"), "refused"),
        ("anthropic", &|| Reply::error(500, "broken").with("x-should-retry", "false"), "broken"),
    ];
    for (provider, reply, reason) in cases {
        let scene = Scene::new(provider, [reply(), reply(), reply(), Reply::text(&finding())]);
        scene.investigate();
        let printed: String = (0..3).map(|_| scene.retry() + &scene.printed(&["status"])).collect();
        assert_holds!(printed, reason, "given up");
        assert_holds!(scene.retry(), "Nothing is left");
        assert_eq!((scene.mock.calls(), scene.facts().len()), (3, 0));
        scene.investigate();
        assert_holds!(scene.retry(), "1 fact");
    }
}

#[test]
fn a_server_that_never_answers_is_left_at_the_deadline() {
    let (silence, _hold) = Reply::text("").held();
    let scene = Scene::new("openai", [silence, Reply::text(&finding())]);
    scene.set("model_timeout", "1");
    scene.investigate();
    assert_holds!(scene.work(), "no answer came in 1 s");
    scene.set("model_timeout", "60");
    assert_holds!(scene.work(), "1 fact");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::start([]);
    let scene = Scene::new("anthropic", [Reply::new(307, "").with("location", &elsewhere.url())]);
    scene.investigate();
    assert_holds!(scene.work(), "HTTP 307", "model_url");
    assert_eq!(elsewhere.calls(), 0);
}

#[test]
fn tls_goes_through_the_proxy_and_trusts_only_the_given_roots() {
    let mut scene = Scene::new("openai", [Reply::text(&finding())]);
    // The mock's own port, at an address that does not count as local.
    let certificate = scene.mock.server.become_proxy_for("0.0.0.0");
    scene.set("model_url", &format!("https://0.0.0.0:{}/v1", scene.mock.server.address.port()));
    scene.sandbox.variables.push(("HTTPS_PROXY", scene.mock.url().into()));
    scene.investigate();
    assert_holds!(scene.work(), "certificate", "SSL_CERT_FILE");
    assert_eq!(scene.mock.calls(), 0);
    scene.sandbox.variables.push(("SSL_CERT_FILE", scene.sandbox.write("roots.pem", certificate)));
    assert_holds!(scene.retry(), "1 fact");
}

#[test]
fn a_local_server_is_reached_without_the_proxy_or_a_key_however_its_address_is_typed() {
    let (proxy, mut scene) = (Mock::start([]), Scene::without_model([]));
    scene.sandbox.variables.push(("HTTP_PROXY", proxy.url().into()));
    scene.sandbox.variables.push(("OPENAI_API_KEY", KEY.into()));
    scene.set("model", "OpenAI");
    for ending in ["/", "/v1/", "/v1/chat/completions"] {
        scene.set("model_url", &format!(" {}{ending}", scene.mock.url()));
        scene.investigate();
        scene.work();
    }
    assert_eq!(scene.mock.calls(), 3);
    for (head, _) in scene.mock.requests() {
        assert_holds!(head, "post /v1/chat/completions ");
        assert_lacks!(head, KEY);
    }
}
