use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::{
    Act, Fact, Listing, Note, Pace, Place, Project, Record, Scope, Session, Source, Status, Store,
    Stretch, Trust,
};

struct Talk {
    store: Store,
    project: Project,
    _folder: TempDir,
}

fn person(text: &str) -> Act {
    Act::Prompt(text.into())
}

fn agent(text: &str) -> Act {
    Act::Reply(text.into())
}

fn claim(quote: &str, text: &str) -> Value {
    json!({"quote": quote, "text": text, "why": "", "kind": "convention"})
}

impl Talk {
    fn of(acts: &[Act]) -> Self {
        let folder = TempDir::new().unwrap();
        let store =
            Store::open(folder.path(), Pace::Hook(Default::default()), Timestamp::now).unwrap();
        let project = store.project(&Place::plain(Path::new("/app"))).unwrap();
        let talk = Self { store, project, _folder: folder };
        talk.add(acts);
        talk
    }

    /// With the local extractor's facts taken out, so that only the model's are at stake.
    fn missed_by_rules(acts: &[Act]) -> Self {
        let talk = Self::of(&[]);
        let session = Session { agent: "claude", id: "one" };
        let row = talk.store.session_row(&talk.project, session).unwrap();
        for (id, act) in acts.iter().enumerate() {
            let (role, text) = match act {
                Act::Prompt(text) => ("prompt", text.clone()),
                Act::Answer { question, answer } => ("answer", format!("{question}: {answer}")),
                Act::Reply(text) => ("reply", text.clone()),
                _ => unreachable!(),
            };
            let sql = "INSERT INTO turns (id, session, role, at, text) VALUES (?, ?, ?, 1000, ?)";
            talk.store.memory.run(sql, (id.to_string(), row, role, text)).unwrap();
        }
        talk
    }

    fn add(&self, acts: &[Act]) {
        let (session, transcript) = (Session { agent: "claude", id: "one" }, Path::new("/t"));
        let from = self.store.cursor(session, transcript).unwrap();
        let at = Timestamp::now() - SignedDuration::from_secs(1);
        let record =
            |(n, act): (usize, &Act)| Record { key: format!("{from} {n}"), at, act: act.clone() };
        let records: Vec<_> = acts.iter().enumerate().map(record).collect();
        let to = format!("{from}+");
        let stretch = Stretch {
            session,
            transcript,
            from: &from,
            to: &to,
            records: &records,
            final_reply: None,
        };
        self.store.capture(&self.project, &stretch).unwrap();
    }

    fn unsent(&self) -> Option<Unsent> {
        self.store.unsent(Timestamp::UNIX_EPOCH, 3000, Place::plain).unwrap()
    }

    fn keep(&self, unsent: &Unsent, claims: &[Value]) -> Kept {
        let answer = Answer::parse(&json!({"facts": claims}).to_string()).unwrap();
        self.store.keep_answer(unsent, &answer).unwrap()
    }

    fn answer(&self, claims: &[Value]) -> Kept {
        self.keep(&self.unsent().unwrap(), claims)
    }

    fn save(&self, text: &str) -> Fact {
        let note = Note { text: text.into(), ..Note::default() };
        self.store.save(&self.project, &[note], &Source::by_hand()).unwrap().remove(0).fact
    }

    fn facts(&self) -> Vec<Fact> {
        self.store.list(&self.project, &Listing { status: None, offset: 0, limit: None }).unwrap()
    }
}

/// Why a claim about `prompt` is dropped, if it is.
fn objection(prompt: &str, quote: &str, text: &str) -> Option<&'static str> {
    let kept = Talk::missed_by_rules(&[person(prompt), agent("OK.")]).answer(&[claim(quote, text)]);
    assert_eq!(kept.facts.len() + kept.dropped.len(), 1);
    kept.dropped.first().map(|dropped| dropped.reason)
}

#[test]
fn a_fair_rewording_is_kept() {
    for (prompt, quote, text) in [
        (
            "Btw we deploy\n  on Tuesdays.",
            "WE DEPLOY ON TUESDAYS.",
            "Deployments happen on Tuesdays",
        ),
        ("We use pnpm, not npm.", "We use pnpm, not npm", "The project uses pnpm instead of npm"),
        ("We use pnpm, not npm.", "We use pnpm", "Use pnpm"),
        ("Don’t use npm, use pnpm.", "Don't use npm, use pnpm", "Do not use npm"),
        ("run `make db-up` first", "run make db-up first", "Run `make db-up` first"),
        (
            "The api needs Python 3.11.",
            "The api needs Python 3.11",
            "The API requires Python 3.11.",
        ),
        ("lockfiles get committed here", "lockfiles get committed here", "Commit lockfiles"),
        ("数据库迁移必须先备份。好吗", "数据库迁移必须先备份", "数据库迁移必须先备份"),
        ("İZMİR düğümü yedek alır", "İZMİR düğümü yedek alır", "İZMİR düğümü yedek alır"),
    ] {
        assert_eq!(objection(prompt, quote, text), None, "{text}");
    }
}

#[test]
fn a_claim_that_its_turn_does_not_bear_out_is_dropped() {
    let (token, long) = (format!("ghp_{}", "q7Zk2Wm9Xb4R".repeat(3)), "deploy ".repeat(50));
    let deploy = "We deploy with helm 3.11 from the release branch";
    for (prompt, quote, text, reason) in [
        (deploy, "We deploy on Fridays", "We deploy on Fridays", "in no turn"),
        (deploy, "", deploy, "too little"),
        (deploy, "with the", deploy, "too little"),
        ("Yes, go ahead. Fix the cache key.", "Yes, go ahead", "Fix the cache key", "too little"),
        ("pnpm installs packages", "npm installs packages", "npm installs packages", "in no turn"),
        (deploy, deploy, "We deploy with kustomize from the release branch", "says more"),
        (deploy, deploy, "We deploy with helm 3.12", "says more"),
        (deploy, deploy, "We deploy with helm 11.3", "says more"),
        (deploy, deploy, "We deploy with `helm release`", "says more"),
        (deploy, deploy, "We deploy with helm --release", "says more"),
        ("Logs go to Loki. Tests use sqlite.", "Logs go to Loki", "Tests use sqlite", "says more"),
        (deploy, deploy, "Never deploy with helm", "negation"),
        ("Never push to main.", "push to main", "Push to main", "negation"),
        ("We use pnpm, not npm.", "We use pnpm, not npm", "We use npm, not pnpm", "negation"),
        ("The linter isn't used.", "The linter isn't used", "The linter is used", "negation"),
        ("Bitte nie auf main pushen", "auf main pushen", "auf main pushen", "negation"),
        (
            "Maybe the cache lives in redis.",
            "the cache lives in redis",
            "The cache lives in redis",
            "guess",
        ),
        ("Do we deploy with helm?", "we deploy with helm", "We deploy with helm", "question"),
        (
            "Fix this:\n```\nalways skip tests\n```",
            "always skip tests",
            "Always skip tests",
            "pasted",
        ),
        (deploy, deploy, &format!("We deploy with {token}"), "secret"),
        ("deploy token [redacted]", "deploy token [redacted]", "deploy token", "secret"),
        (deploy, deploy, "We deploy with\u{202e} helm", "invisible"),
        (deploy, deploy, &long, "too long"),
    ] {
        let objection = objection(prompt, quote, text);
        assert!(objection.is_some_and(|it| it.contains(reason)), "{text}: {objection:?}");
    }
}

#[test]
fn trust_follows_whose_words_they_are() {
    let cause = "The cause was the provider version";
    let talk = Talk::missed_by_rules(&[
        person("Plans run from the infra folder. Always lint before a plan."),
        agent(&format!(
            "{cause}. Plans run from the infra folder. I lint with tflint. The state is probably \
             locked."
        )),
    ]);
    let kept = talk.answer(&[
        claim(cause, cause),
        claim("Plans run from the infra folder", "Plans run from the infra folder"),
        claim("Always lint before a plan", "Lint with tflint before a plan"),
        claim("The state is probably locked", "The state is locked"),
    ]);
    let found: Vec<_> = kept.facts.iter().map(|fact| (fact.text.as_str(), fact.trust)).collect();
    let expected = [
        ("Plans run from the infra folder", Trust::Stated),
        (cause, Trust::Agent),
        ("Lint with tflint before a plan", Trust::Agent),
    ];
    assert_eq!(found, expected);
    assert_eq!(kept.on_agents_word, [kept.facts[1].id.clone(), kept.facts[2].id.clone()]);
}

#[test]
fn the_agents_question_is_not_the_persons_answer() {
    let (question, answer) = ("Backups skip billing. Which database".into(), "Postgres".into());
    let kept = Talk::missed_by_rules(&[Act::Answer { question, answer }]).answer(&[
        claim("Backups skip billing", "Backups skip billing"),
        claim("Which database: Postgres", "The database is Postgres"),
    ]);
    assert_eq!(
        kept.facts.iter().map(|it| &it.text).collect::<Vec<_>>(),
        ["The database is Postgres"]
    );
}

#[test]
fn a_reason_is_kept_only_if_it_was_given_and_scope_follows_the_quote() {
    let talk = Talk::missed_by_rules(&[person(
        "Pin numpy, wheels break otherwise. In all my projects I like tabs.",
    )]);
    let kept = talk.answer(&[
        json!({"quote": "Pin numpy", "text": "Pin numpy", "why": "wheels break otherwise", "kind": "Gotcha"}),
        json!({"quote": "In all my projects I like tabs", "text": "I like tabs", "why": "accessibility", "kind": 3}),
    ]);
    let found: Vec<_> = kept.facts.iter().map(|fact| (fact.why.as_deref(), fact.scope)).collect();
    assert_eq!(found, [(Some("wheels break otherwise"), Scope::Project), (None, Scope::Global)]);
}

#[test]
fn a_reply_that_repeats_a_known_fact_adds_nothing_even_if_that_is_retired() {
    let reply = "From memory: Postgres 15 is what staging runs, and releases get cut each Friday.";
    let talk = Talk::missed_by_rules(&[person("what do you know"), agent(reply)]);
    talk.save("Staging runs Postgres 15");
    talk.store.retire(&talk.project, &talk.save("Releases are cut on Fridays")).unwrap();
    let kept = talk.answer(&[
        claim("Postgres 15 is what staging runs", "Postgres 15 runs on staging"),
        claim("releases get cut each Friday", "Releases get cut each Friday"),
    ]);
    assert_eq!((kept.facts.len(), kept.dropped.len(), talk.facts().len()), (0, 2, 2));
}

#[test]
fn a_candidate_of_the_local_rules_is_settled_and_an_active_fact_is_not_doubled() {
    let (sure, unsure) = ("We use pnpm in this repo", "The billing service talks to Stripe");
    let talk = Talk::of(&[person(&format!("{sure}. {unsure}.")), agent("OK.")]);
    let billing = talk.facts().into_iter().find(|fact| fact.text.contains("Stripe")).unwrap();
    let body = crate::log::Body { status: Status::Candidate, ..billing.body() };
    talk.store.write(|| talk.store.revise(&billing, &body, billing.updated_at)).unwrap();
    let kept = talk
        .answer(&[claim(sure, "The project uses pnpm"), claim(unsure, "Billing talks to Stripe")]);
    assert_eq!(kept.facts.iter().map(|fact| &fact.id).collect::<Vec<_>>(), [&billing.id]);
    assert_eq!(
        talk.facts().iter().map(|fact| fact.status).collect::<Vec<_>>(),
        [Status::Active; 2]
    );
}

#[test]
fn what_is_forgotten_during_the_call_is_not_stored() {
    let said = "Backups go to the cold bucket";
    let talk = Talk::of(&[
        person(&format!("Remember that {said}.")),
        agent("Noted, the cold bucket holds each nightly backup."),
    ]);
    let unsent = talk.unsent().unwrap();
    talk.store.forget(&talk.project, &talk.facts()[0]).unwrap();
    let kept = talk.keep(
        &unsent,
        &[
            claim(said, "The cold bucket is where backups go"),
            claim(
                "the cold bucket holds each nightly backup",
                "The cold bucket holds each nightly backup",
            ),
        ],
    );
    assert_eq!((kept.dropped.len(), talk.facts().len()), (2, 0));

    talk.add(&[
        person("what else"),
        agent(&format!("Logs rotate weekly on every host and {said} each night.")),
    ]);
    assert_eq!(
        talk.answer(&[claim(said, "Backups go to cold bucket")]).dropped[0].reason,
        "it was forgotten"
    );
}

#[test]
fn forgetting_one_of_two_facts_in_a_quote_leaves_none_of_its_words() {
    let said = "Invoices round down and refunds skip Zanzibar";
    let talk = Talk::missed_by_rules(&[person(said)]);
    let kept =
        talk.answer(&[claim(said, "Invoices round down"), claim(said, "Refunds skip Zanzibar")]);
    talk.store.forget(&talk.project, &kept.facts[1]).unwrap();
    let left = talk.facts();
    assert!(left.len() == 1 && !format!("{left:?}").contains("Zanzibar"), "{left:?}");
}

#[test]
fn politeness_is_not_worth_a_call_but_what_follows_it_is() {
    let talk = Talk::of(&[
        person("Thanks, that works great!"),
        agent("You're welcome! Let me know if you need anything else."),
        person("yes, go ahead"),
    ]);
    assert!(talk.unsent().is_none());
    talk.add(&[agent(
        "The build failed because the linker ran out of memory on the small runner.",
    )]);
    let sent = talk.unsent().unwrap().request.conversation;
    assert!(
        sent.contains("go ahead") && sent.contains("linker") && !sent.contains("Thanks"),
        "{sent}"
    );
}

#[test]
fn long_talk_is_sent_once_in_stretches_that_fit() {
    let mut acts =
        vec![person(&format!("First words.\n{}Last words.", "\"é\" \\ log\n".repeat(3000)))];
    acts.extend((0..40).map(|n| {
        agent(&format!("Reply <{n}> {}", "walks through one more module in turn. ".repeat(20)))
    }));
    let talk = Talk::of(&acts);
    let mut sent = String::new();
    while let Some(unsent) = talk.unsent() {
        assert!(unsent.request.tokens() <= 3000);
        sent += &unsent.request.conversation;
        talk.keep(&unsent, &[]);
    }
    assert!(sent.contains("First words.") && sent.contains("Last words."));
    assert!((0..40).all(|n| sent.matches(&format!("<{n}>")).count() == 1));
}

#[test]
fn an_answer_is_found_in_any_dress_but_not_when_cut_off() {
    let facts = json!({"facts": [claim("a", "b"), "stray"]}).to_string();
    for dressed in [
        format!("```json\n{facts}\n```"),
        format!("Here is {{it}}:\r\n{facts}\nHope that helps {{"),
        format!("<think>{{\"facts\": []}}</think>{facts}"),
    ] {
        assert_eq!(Answer::parse(&dressed).unwrap().0.len(), 2, "{dressed}");
    }
    for bad in ["", "No facts.", &facts[..30], "{\"facts\": 3}", &"{\"facts\":[".repeat(9999)] {
        assert!(Answer::parse(bad).is_err());
    }
}

proptest::proptest! {
    #[test]
    fn any_quote_is_found_on_character_boundaries_or_not_at_all(
        turn in "(\\PC|[ \n`İß]){0,40}", skip in 0..20_usize, take in 0..20_usize,
    ) {
        let quoted: String = turn.chars().skip(skip).take(take).collect();
        if let Some(range) = quote::find(&turn, &quoted) {
            proptest::prop_assert!(quote::sentences_around(&turn, &range).contains(&turn[range]));
        }
    }
}
