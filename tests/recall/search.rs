use std::fs;

use serde_json::json;

use super::{MONEY, Shop};
use crate::mcp::Client;
use crate::support::Chat;
use crate::{assert_holds, assert_lacks};

#[test]
fn what_shares_no_word_with_the_question_is_found_and_what_is_unrelated_is_not() {
    let shop = Shop::new();
    let answer = "The containers stayed pending until I raised the node pool's quota.";
    shop.chat().prompt("go on").reply(answer).stop();
    assert_eq!(shop.found(&["how is money represented"])[0], MONEY);
    assert_eq!(shop.found(&["kubernetes pod scheduling", "--in", "history"]), [answer]);
    assert!(shop.found(&["how is money represented", "--by", "words"]).is_empty());
    for query in ["giraffes sleep standing up", "zzqx", "?!", "12345"] {
        assert_eq!(shop.found(&[query]), [""; 0], "{query}");
    }
    assert!(shop.found(&[&"prices ".repeat(15_000)]).contains(&MONEY.into()));
}

#[test]
fn a_name_comes_before_its_twin_and_is_found_with_another_folder() {
    let shop = Shop::new();
    let twins = ["src/tax/vat.rules.ts is generated.", "src/tax/vat.rates.ts is edited by hand."];
    shop.add(&twins);
    assert_eq!(shop.found(&["vat.rules.ts"])[0], twins[0]);
    assert_eq!(shop.found(&["/home/ada/shop/src/tax/vat.rates.ts:12"])[0], twins[1]);
}

#[test]
fn without_an_encoder_search_goes_by_words_and_says_so() {
    let shop = Shop::without_encoder();
    let output = shop.sandbox.crosslore(&shop.top, &["search", "prices"]);
    assert_holds!(String::from_utf8_lossy(&output.stdout), MONEY);
    assert_holds!(String::from_utf8_lossy(&output.stderr), "words only", "crosslore model get");
    assert_holds!(
        shop.sandbox.refuse(&shop.top, &["search", "money", "--by", "meaning"]),
        "model get"
    );
    let mut client = Client::with_handshake(&shop.sandbox, &shop.top, "any");
    assert_holds!(client.call("memory_search", json!({"query": "prices"})), MONEY, "words only");
    assert_holds!(shop.run(&["reindex"]), "words are indexed");
}

#[test]
fn why_favours_reasons() {
    let shop = Shop::new();
    let (bare, reasoned) =
        ("Sessions are in Postgres.", "We moved the login sessions over to Postgres");
    shop.add(&[bare]);
    shop.run(&["add", reasoned, "--why", "the hosting plan has no Redis"]);
    assert_eq!(shop.found(&["are sessions in postgres?"])[0], bare);
    assert_eq!(shop.found(&["why are sessions in postgres?"])[0], reasoned);
}

#[test]
fn a_date_in_the_query_favours_the_turns_of_that_time() {
    let shop = Shop::new();
    let (march, june) = ("The importer broke on empty files.", "The importer broke on long lines.");
    shop.chat().dated("2025-03-10T10:00:00Z").reply(march).stop();
    shop.chat().dated("2025-06-10T10:00:00Z").reply(june).stop();
    assert_eq!(shop.found(&["what broke the importer in March 2025?"])[0], march);
    assert_eq!(shop.found(&["what broke the importer in June 2025?"])[0], june);
}

#[test]
fn a_hit_from_another_project_is_marked_and_says_how_to_reopen_its_session() {
    let shop = Shop::new();
    let cluster = shop.sandbox.repository("work/cluster");
    let chat = Chat::new(&shop.sandbox, &cluster).dated("2025-03-10T12:00:00Z");
    chat.prompt("an earlier matter").reply("Done.").prompt("what is wrong here?");
    chat.tool("Bash", json!({"command": "kubectl get nodes"}), "ok", false);
    chat.reply(&format!(
        "{}and so pod scheduling fails on a taint.",
        "word after word, ".repeat(30)
    ));
    chat.prompt("a later matter").stop();

    assert_eq!(shop.found(&["pod scheduling"]), [""; 0]);
    let printed = shop.run(&["search", "--everywhere", "pod scheduling"]);
    let reopen = format!(
        "cd {} && claude --resume {}",
        shlex::try_quote(cluster.to_str().unwrap()).unwrap(),
        chat.id
    );
    assert_holds!(printed, "claude", "2025-03-10", "cluster", "so pod scheduling fails", &reopen);

    let hit = &shop.hits(&["--everywhere", "pod scheduling"])[0];
    assert_holds!(hit["excerpt"], "**pod scheduling**");
    assert_lacks!(hit["text"], "**");
    let id = hit["id"].as_str().unwrap();
    let exchange = shop.run(&["show", id]);
    assert_holds!(exchange, "what is wrong here?", "kubectl get nodes", "> reply", &reopen);
    assert_lacks!(exchange, "earlier matter", "later matter");

    fs::remove_file(&chat.transcript).unwrap();
    assert_holds!(
        shop.run(&["search", "--everywhere", "taint"]),
        &format!("reopen: crosslore show {id}")
    );
}

#[test]
fn mcp_search_goes_by_meaning_and_stays_in_its_project_and_global_facts() {
    let shop = Shop::new();
    let bank = shop.sandbox.repository("work/bank");
    shop.sandbox.run(&bank, &["add", "Money is a decimal in the bank."]);
    shop.sandbox
        .run(&bank, &["add", "Never hold currency amounts in floats.", "--scope", "global"]);
    Chat::new(&shop.sandbox, &bank).prompt("how is money represented in the vault?").stop();
    let mut client = Client::with_handshake(&shop.sandbox, &shop.top, "any");
    let result = client.call("memory_search", json!({"query": "how is money represented"}));
    assert_holds!(result, MONEY, "currency amounts");
    assert_lacks!(result, "bank", "vault", "words only");
}

#[cfg(feature = "symbols")]
#[test]
fn a_symbol_brings_the_fact_on_what_it_calls_to_search_and_to_a_prompt() {
    let shop = Shop::without_encoder();
    let code =
        "def retry_payment(order):\n    pass\n\ndef charge(order):\n    retry_payment(order)\n";
    shop.sandbox.write(shop.top.join("billing.py"), code);
    shop.add(&["retry_payment() bills twice without an idempotency key"]);
    assert_holds!(shop.run(&["reindex"]), "2 symbols");
    assert_holds!(
        shop.run(&["search", "--everywhere", "charge()"]),
        "bills twice",
        "via charge() calls retry_payment()"
    );
    assert_holds!(super::told(&shop.chat(), "make charge() async"), "bills twice");
    assert_holds!(
        shop.run(&["show", shop.hits(&["bills"])[0]["id"].as_str().unwrap()]),
        "billing.py:1"
    );
}
