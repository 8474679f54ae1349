use super::{App, BILLING, GOTCHA, NOTHING, RETRY};

#[test]
fn a_question_on_a_caller_brings_the_gotcha_on_its_callee_in_each_language() {
    let cases = [
        [("billing.py", BILLING), ("retry.py", RETRY)],
        [
            ("src/billing.rs", "use crate::retry;\nfn charge() { retry::retry_payment(); }"),
            ("src/retry.rs", "pub fn retry_payment() {}"),
        ],
        [
            (
                "a.ts",
                "import { retry_payment as again } from './b';\nconst charge = () => again();",
            ),
            ("b.js", "export function retry_payment() {}"),
        ],
        [
            ("pay/billing.go", "package pay\nfunc charge() { retry_payment() }\n"),
            ("pay/retry.go", "package pay\nfunc retry_payment() {}\n"),
        ],
    ];
    for files in cases {
        let app = App::new(&files, &[GOTCHA, "Releases are cut on Tuesdays"]);
        for question in ["Why is charge() slow?", "Speed up `charge`, please", "为什么charge()很慢"]
        {
            assert_eq!(app.told(question), ["charge() calls retry_payment()"], "{files:?}");
        }
        assert_eq!(app.told("Look at retry_payment."), ["retry_payment()"]);
    }
}

#[test]
fn a_file_brings_the_facts_on_it_and_on_what_it_defines() {
    let app = App::new(
        &[("src/pay/retry.py", RETRY), ("src/mail/retry.py", ""), ("docs/pay.md", "")],
        &[GOTCHA, "docs/pay.md is read by auditors"],
    );
    let traceback = format!("File \"{}/src/pay/retry.py\", line 2", app.top.display());
    for question in ["Tidy src/pay/retry.py", "See @pay/retry.py:2.", &traceback] {
        assert_eq!(app.told(question), ["src/pay/retry.py defines retry_payment()"], "{question}");
    }
    assert_eq!(app.told("Reword pay.md"), ["pay.md"]);
    assert_eq!(app.ways("Tidy src/mail/retry.py and /usr/lib/retry.py", 0.0), NOTHING);
}

#[test]
fn bases_constants_callers_and_tests_are_neighbours() {
    let code = "MAX_TRIES = 3\nclass BaseGateway:\n    def sign_request(self): pass\n\
                class CardGateway(BaseGateway):\n    def capture(self):\n        \
                self.sign_request()\n        return MAX_TRIES\n\
                def checkout():\n    settle()\ndef settle():\n    CardGateway().capture()\n";
    let test = "from pay import settle\ndef test_settles_once():\n    assert settle()\n";
    let facts = [
        "BaseGateway must stay thread-safe",
        "The bank caps MAX_TRIES at five",
        "sign_request() needs the clock in UTC",
        "test_settles_once is flaky on Mondays",
        "Only the web tier may call checkout()",
    ];
    let app = App::new(&[("pay.py", code), ("tests/test_pay.py", test)], &facts);
    assert_eq!(app.told("Rename CardGateway"), ["CardGateway inherits from BaseGateway"]);
    assert_eq!(
        app.told("Fix CardGateway.capture()"),
        [
            "CardGateway.capture() calls BaseGateway.sign_request()",
            "CardGateway.capture() uses MAX_TRIES",
        ]
    );
    assert_eq!(
        app.told("Fix settle()"),
        ["checkout() calls settle()", "test_settles_once() tests settle()"]
    );
    let further = "settle() calls CardGateway.capture(), which calls BaseGateway.sign_request()";
    assert!(app.ways("Fix settle()", 0.0).contains(&further.into()));
}

#[test]
fn common_names_hubs_and_plain_words_bring_nothing_unasked() {
    let types: String = (0..50)
        .map(|n| {
            format!("struct Job{n}; impl Job{n} {{ fn new() {{}} fn run() {{ log_line(Box::new(1)); }} }}\n")
        })
        .collect();
    let code = "fn log_line() {}\nfn charge() { Job7::new(); items.run(); Vec::new(); log_line() }\n\
                fn release() {}\nstruct GitHub;";
    let facts = [
        "Job3::new() opens a socket",
        "Job7::new() reads the clock",
        "Prefer run() to a loop",
        "log_line() drops text past 4 KB",
        "We release on Tuesdays, and charge monthly",
        "The release() step needs the signing key",
        "Issues live on GitHub",
    ];
    let app = App::new(&[("src/jobs.rs", &types), ("src/lib.rs", code)], &facts);
    assert_eq!(app.ways("Speed up charge()", 0.0), ["charge() calls Job7::new()"]);
    assert_eq!(app.ways("Speed up Job3::new", 0.0), ["Job3::new()"]);
    assert_eq!(app.told("Speed up log_line"), ["log_line()"]);
    for question in ["Call new() and run()", "When do we release the new charge on GitHub?"] {
        assert_eq!(app.ways(question, 0.0), NOTHING, "{question}");
    }
    assert_eq!((app.told("release").len(), app.ways("release", 0.0).len()), (0, 1));
}

#[test]
fn a_library_a_variable_or_another_language_is_not_our_function() {
    let code = "import json\nfrom yaml import dump\ndef read(parse):\n    parse(json.loads(dump()))\n    \
                send_mail()\n";
    let ours = "def loads(): pass\ndef dump(): pass\ndef parse(): pass\n";
    let facts = ["loads() is slow", "dump() leaks", "parse() recurses", "send_mail() blocks"];
    let app =
        App::new(&[("a.py", code), ("b.py", ours), ("c.js", "function send_mail() {}")], &facts);
    assert_eq!(app.ways("Fix read() and json.loads()", 0.0), NOTHING);
}

#[test]
fn a_variable_leads_to_the_method_of_its_declared_type() {
    let cases = [
        (
            "a.py",
            "class Card:\n def pay(s): pass\nclass Cash:\n def pay(s): pass\ndef buy():\n it = Card()\n it.pay()",
        ),
        (
            "a.ts",
            "class Card { pay() {} }\nclass Cash { pay() {} }\nfunction buy(it: Card) { it.pay() }",
        ),
        (
            "a.go",
            "package a\nfunc (Card) pay() {}\nfunc (Cash) pay() {}\nfunc buy(it *Card) { it.pay() }",
        ),
    ];
    for file in cases {
        let app = App::new(&[file], &["Card.pay() may time out", "Only tellers use Cash.pay()"]);
        assert_eq!(app.ways("Fix buy()", 0.0), ["buy() calls Card.pay()"], "{}", file.0);
    }
}

#[test]
fn only_live_facts_are_linked_and_an_edit_moves_the_tie() {
    let app = App::billing();
    let id = app.sandbox.facts(&app.top)[0]["id"].as_str().unwrap().to_owned();
    let (store, project) = app.open();
    let tied = || store.symbols_of(&project, &store.fact(&project, &id).unwrap()).unwrap();
    assert_eq!((tied()[0].path.as_str(), tied()[0].line, tied().len()), ("retry.py", 1, 1));

    app.run(&["update", &id, "charge() bills twice"]);
    assert_eq!((tied()[0].path.as_str(), tied()[0].line), ("billing.py", 3));
    assert_eq!(app.told("charge()"), ["charge()"]);
    app.run(&["retire", &id]);
    assert_eq!(app.ways("charge()", 0.0), NOTHING);
}

#[test]
fn a_question_before_or_after_a_huge_paste_is_heard() {
    let (app, paste) = (App::billing(), "é.ü::`( ../ ".repeat(200_000));
    assert_eq!(app.told(&format!("Fix charge(): {paste}")).len(), 1);
    assert_eq!(app.told(&format!("{paste} fix charge()")).len(), 1);
    for text in ["", "()", "\"' OR * --", &"a".repeat(100_000), &".a".repeat(100_000)] {
        assert_eq!(app.ways(text, 0.0), NOTHING);
    }
}
