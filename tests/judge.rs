//! The judge, with the real encoder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use crosslore_encoder::Bert;
use crosslore_memory::Judge;
use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::encoder::{DEFAULT, fetched, overwrite};
use crate::support::{Chat, Sandbox, files_holding, in_repository, succeed, texts};
use crate::trust::with_status;
use crate::{assert_holds, assert_lacks};

/// A fact's status by the extractor alone, and with the judge.
type Change = [Option<&'static str>; 2];

const PROMOTED: Change = [Some("candidate"), Some("active")];
const DEMOTED: Change = [Some("active"), Some("candidate")];
const DROPPED: Change = [Some("candidate"), None];
const FOUND: Change = [None, Some("candidate")];

/// A prompt, and its only fact.
struct Case {
    prompt: String,
    fact: String,
    statuses: [Option<String>; 2],
}

impl Case {
    fn goes(&self, change: Change) -> bool {
        self.statuses.each_ref().map(Option::as_deref) == change
    }
}

/// Those of `prompts` that yield one fact, with the judge or without.
fn cases(prompts: impl Iterator<Item = String>) -> Vec<Case> {
    let prompts: Vec<_> = prompts.collect();
    let input: String = prompts.iter().map(|text| format!("{}\n", json!({"text": text}))).collect();
    let [first, judged] = [Sandbox::new(), Sandbox::new().with_encoder()].map(|sandbox| {
        let printed = succeed(sandbox.feed(&sandbox.home(), &["extract"], &input));
        let lines = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.map(|mut line| line["facts"].take()).collect::<Vec<_>>()
    });
    let cases =
        prompts.into_iter().zip(first).zip(judged).filter_map(|((prompt, first), judged)| {
            let mut facts =
                texts(&[&first, &judged].map(|it| it.as_array().unwrap().clone()).concat());
            facts.dedup();
            let [fact] = facts.try_into().ok()?;
            let statuses =
                [first, judged].map(|facts| facts[0]["status"].as_str().map(String::from));
            Some(Case { prompt, fact, statuses })
        });
    cases.collect()
}

/// It is looked for, so that retraining does not break these tests.
fn case(change: Change) -> &'static Case {
    static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
        let lines = include_str!("../memory/examples/train/cases/passing.txt").lines();
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        cases(lines.map(|line| line.replace(['{', '}'], "").replace("\\n", "\n")))
    });
    let case = CASES.iter().find(|case| case.goes(change));
    case.unwrap_or_else(|| panic!("no prompt goes {change:?}; add one"))
}

fn with_judge() -> (Sandbox, PathBuf) {
    let (sandbox, app) = in_repository();
    (sandbox.with_encoder(), app)
}

fn work_on(chat: &Chat, prompt: &str) {
    chat.prompt(prompt).tool("Bash", json!({"command": "ls"}), "src", false).reply("Done.").stop();
}

/// A store with the judge, in which `case` was said and is not yet judged.
fn after(case: &Case) -> (Sandbox, PathBuf) {
    let (sandbox, app) = with_judge();
    work_on(&Chat::new(&sandbox, &app), &case.prompt);
    (sandbox, app)
}

fn statuses(sandbox: &Sandbox, app: &Path) -> BTreeMap<String, String> {
    let field = |fact: &Value, name: &str| fact[name].as_str().unwrap().to_owned();
    let facts = with_status(sandbox, app, "all");
    facts.iter().map(|fact| (field(fact, "text"), field(fact, "status"))).collect()
}

fn only_id(sandbox: &Sandbox, app: &Path) -> String {
    with_status(sandbox, app, "all")[0]["id"].as_str().unwrap().into()
}

#[track_caller]
fn assert_judging_changes_nothing(sandbox: &Sandbox, app: &Path) {
    let before = with_status(sandbox, app, "all");
    assert_holds!(sandbox.run(app, &["worker"]), "Judged");
    assert_eq!(with_status(sandbox, app, "all"), before);
}

#[test]
fn the_engine_gives_the_logits_that_the_training_script_gave() {
    let expected: BTreeMap<String, f32> =
        serde_json::from_str(include_str!("fixtures/judge-logits.json")).unwrap();
    let judge = Judge::new(Bert::open(&fetched(DEFAULT)).unwrap()).unwrap();
    let logits = judge.logits(&expected.keys().map(String::as_str).collect::<Vec<_>>()).unwrap();
    assert_eq!(logits.len(), 5);
    for ((text, expected), logit) in expected.iter().zip(logits) {
        assert!((logit - expected).abs() < 0.01, "{text}: {logit}, not {expected}");
    }
}

#[test]
fn the_worker_promotes_demotes_drops_and_finds_as_extract_foretells_and_only_once() {
    for change in [PROMOTED, DEMOTED, DROPPED, FOUND] {
        let case = case(change);
        let (sandbox, app) = after(case);
        let status = || statuses(&sandbox, &app).remove(&case.fact);
        assert_eq!(status().as_deref(), change[0]);
        assert_holds!(sandbox.run(&app, &["worker"]), "Judged 1 prompt.", &case.fact);
        assert_eq!(status().as_deref(), change[1]);
        assert_eq!(sandbox.run(&app, &["brief"]).contains(&case.fact), change == PROMOTED);
        assert_lacks!(sandbox.run(&app, &["worker"]), "Judged");
        sandbox.run(&app, &["verify"]);
    }
}

#[test]
fn a_stop_hook_starts_the_judge() {
    let (mut sandbox, app) = with_judge();
    sandbox.variables.push(("CROSSLORE_WORKER", "on".into()));
    work_on(&Chat::new(&sandbox, &app), &case(PROMOTED).prompt);
    let deadline = Instant::now() + Duration::from_secs(60);
    while sandbox.facts(&app).is_empty() {
        assert!(Instant::now() < deadline, "nothing was promoted");
        thread::sleep(Duration::from_millis(50));
    }
    // This waits for the first worker, so that none outlives the sandbox.
    assert_lacks!(sandbox.run(&app, &["worker"]), "Judged");
}

#[test]
fn prompts_wait_while_the_encoder_is_missing_off_or_damaged() {
    let Case { prompt, fact, .. } = case(PROMOTED);
    let (sandbox, app) = in_repository();
    let chat = Chat::new(&sandbox, &app);
    for step in 0..20 {
        chat.prompt(&format!("run step {step}")).tool("Bash", json!({"command": "ls"}), "", false);
    }
    work_on(&chat, prompt);
    let assert_waits = || {
        assert_lacks!(sandbox.run(&app, &["worker"]), "Judged");
        assert_eq!(sandbox.json(&app, &["extract", prompt])["facts"][0]["status"], "candidate");
    };
    assert_waits();
    let folder = sandbox.link_model(DEFAULT);
    sandbox.run(&app, &["config", "set", "encoder", "off"]);
    assert_waits();
    sandbox.run(&app, &["config", "unset", "encoder"]);
    overwrite(&folder.join("model.safetensors"), "cut short");
    assert_waits();

    std::fs::remove_dir_all(folder).unwrap();
    sandbox.link_model(DEFAULT);
    assert_holds!(sandbox.run(&app, &["worker"]), "Judged 21 prompts.");
    assert_eq!(texts(&sandbox.facts(&app)), [fact.as_str()]);
}

#[test]
fn what_the_person_did_to_a_fact_stands() {
    for case in [PROMOTED, DEMOTED, DROPPED].map(case) {
        let commands: [&[&str]; 6] = [
            &["add", &case.fact],
            &["update", "ID", "--pin"],
            &["update", "ID", "Deploys need two approvals"],
            &["update", "ID", "--why", "the auditors ask for it"],
            &["retire", "ID"],
            &["forget", "ID"],
        ];
        for command in commands {
            let (sandbox, app) = after(case);
            let id = only_id(&sandbox, &app);
            let command = command.iter().map(|&word| if word == "ID" { &id } else { word });
            sandbox.run(&app, &command.collect::<Vec<_>>());
            assert_judging_changes_nothing(&sandbox, &app);
        }
    }
}

#[test]
fn a_fact_that_was_said_twice_stands() {
    for case in [DEMOTED, DROPPED].map(case) {
        for is_same_session in [true, false] {
            let (sandbox, app) = with_judge();
            let [first, second] = [(); 2].map(|()| Chat::new(&sandbox, &app));
            work_on(&first, &case.prompt);
            work_on(if is_same_session { &first } else { &second }, &case.prompt);
            assert_judging_changes_nothing(&sandbox, &app);
        }
    }
}

#[test]
fn a_find_in_a_second_session_becomes_active() {
    let case = case(FOUND);
    let (sandbox, app) = after(case);
    work_on(&Chat::new(&sandbox, &app), &case.prompt);
    sandbox.run(&app, &["worker"]);
    assert_eq!(statuses(&sandbox, &app), [(case.fact.clone(), "active".into())].into());
}

#[test]
fn a_find_does_not_bring_back_what_was_retired_or_forgotten() {
    let case = case(FOUND);
    for command in ["retire", "forget"] {
        for is_said_again in [false, true] {
            let (sandbox, app) = after(case);
            sandbox.run(&app, &["add", &case.fact]);
            sandbox.run(&app, &[command, &only_id(&sandbox, &app)]);
            if is_said_again {
                work_on(&Chat::new(&sandbox, &app), &case.prompt);
            }
            assert_judging_changes_nothing(&sandbox, &app);
        }
    }
}

#[test]
fn a_find_can_be_forgotten_without_a_trace() {
    let case = case(FOUND);
    let (sandbox, app) = after(case);
    sandbox.run(&app, &["worker"]);
    sandbox.run(&app, &["forget", &only_id(&sandbox, &app)]);
    assert_eq!(files_holding(&sandbox.data(), &case.fact), Vec::<PathBuf>::new());
}

#[test]
fn a_dropped_candidate_stays_in_history_and_an_agent_may_still_save_it() {
    let case = case(DROPPED);
    let (sandbox, app) = after(case);
    sandbox.run(&app, &["worker"]);
    let hit = &sandbox.json(&app, &["search", &case.fact, "--in", "history"])[0];
    assert_eq!(json!([hit["text"], hit["outdated"]]), json!([case.prompt, false]));
    Client::with_handshake(&sandbox, &app, "editor")
        .call("memory_save", json!({"content": case.fact}));
    assert_eq!(texts(&sandbox.facts(&app)), [case.fact.as_str()]);
}

#[test]
fn an_acknowledged_turn_and_a_paused_project_are_left_alone() {
    let (sandbox, app) = with_judge();
    Chat::new(&sandbox, &app).tell(&case(DEMOTED).prompt);
    assert_lacks!(sandbox.run(&app, &["worker"]), "Judged");

    let (sandbox, app) = after(case(PROMOTED));
    sandbox.run(&app, &["pause"]);
    assert_judging_changes_nothing(&sandbox, &app);
}

/// Stores in which the first turn of a pair was told, and the second, which replaces it and goes
/// through `change`, is not yet judged. Each comes with the id of the first fact.
fn corrections(change: Change) -> impl Iterator<Item = (Sandbox, PathBuf, String)> {
    static PAIRS: LazyLock<Vec<(String, Case)>> = LazyLock::new(|| {
        let lines = include_str!("../memory/tests/cases/pairs_further.jsonl").lines();
        let pairs = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
        let firsts: BTreeMap<_, _> = pairs
            .filter(|pair| pair["relation"] == "replaces")
            .map(|pair| {
                ["second", "first"].map(|key| pair[key].as_str().unwrap().to_owned()).into()
            })
            .collect();
        let seconds = cases(firsts.keys().cloned()).into_iter();
        seconds.map(|case| (String::clone(&firsts[&case.prompt]), case)).collect()
    });
    PAIRS.iter().filter(move |(_, case)| case.goes(change)).filter_map(|(first, second)| {
        let (sandbox, app) = with_judge();
        Chat::new(&sandbox, &app).tell(first);
        let id = sandbox.facts(&app).first()?["id"].as_str()?.to_owned();
        work_on(&Chat::new(&sandbox, &app), &second.prompt);
        Some((sandbox, app, id))
    })
}

#[test]
fn a_promotion_retires_the_fact_that_it_corrects() {
    let is_contested = |(sandbox, app, old): &(Sandbox, PathBuf, String)| {
        sandbox.json(app, &["show", old])["conflicts"] != json!([])
    };
    let (sandbox, app, old) = corrections(PROMOTED).find(is_contested).expect("add such a pair");
    sandbox.run(&app, &["worker"]);
    let (old, facts) = (sandbox.json(&app, &["show", &old]), sandbox.facts(&app));
    assert_eq!(
        json!([old["status"], old["replaced_by"]["id"]]),
        json!(["retired", facts[0]["id"]])
    );
}

#[test]
fn a_fact_that_replaced_another_is_not_demoted() {
    let is_replaced = |(sandbox, app, old): &(Sandbox, PathBuf, String)| {
        sandbox.json(app, &["show", old])["status"] == "retired"
    };
    let (sandbox, app, _) = corrections(DEMOTED).find(is_replaced).expect("add such a pair");
    assert_judging_changes_nothing(&sandbox, &app);
}
