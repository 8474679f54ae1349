//! The life of vectors: who makes them, in what order, and when they go.

use rusqlite::Connection;

use super::{FACTS, MONEY, Shop};
use crate::assert_holds;
use crate::support::wait_until;

impl Shop {
    fn count(&self, rows: &str) -> usize {
        let index = Connection::open(self.sandbox.data().join("index-v3.db")).unwrap();
        index
            .query_row(&format!("SELECT count(*) FROM {rows}"), (), |row| row.get::<_, u32>(0))
            .unwrap() as usize
    }

    fn talk(&self, turns: usize) {
        let chat = self.chat();
        (0..turns).for_each(|number| _ = chat.reply(&format!("Step {number} is done.")));
        self.run(&["import"]);
    }
}

#[test]
fn reindex_embeds_each_text_once() {
    let shop = Shop::new();
    shop.talk(70);
    shop.talk(70);
    let output = shop.sandbox.crosslore(&shop.top, &["search", "step"]);
    assert_holds!(String::from_utf8_lossy(&output.stderr), "not embedded yet", "crosslore reindex");
    assert_eq!(shop.run(&["reindex", "--in", "facts"]), "Embedded 0 new facts.\n");
    assert_eq!(shop.run(&["reindex", "--in", "history"]), "Embedded 140 new turns.\n");
    assert_eq!(shop.count("vectors"), FACTS.len() + 70);
    assert_eq!(shop.count("vectors WHERE length(vector) != 384"), 0);
    assert!(shop.sandbox.crosslore(&shop.top, &["search", "step"]).stderr.is_empty());
}

#[test]
fn a_hook_wakes_the_worker_which_takes_facts_first_and_then_the_newest_turns() {
    let mut shop = Shop::new();
    shop.talk(100);
    shop.sandbox.variables.push(("CROSSLORE_WORKER", "on".into()));
    shop.chat().start("startup");
    wait_until(|| shop.count("vectors") == FACTS.len() + 100);
    // This waits for the worker to end.
    shop.run(&["worker"]);
    let of_first = |count: usize, condition: &str| {
        shop.count(&format!(
            "passages JOIN vectors USING (hash) WHERE vectors.rowid <= {count} AND {condition}"
        ))
    };
    assert_eq!(of_first(FACTS.len(), "corpus = 'facts'"), FACTS.len());
    assert_eq!(of_first(FACTS.len() + 10, "corpus = 'turns' AND seq > 90"), 10);
}

#[test]
fn forgetting_erases_the_vectors_of_the_fact_and_of_the_turn_that_said_it() {
    let shop = Shop::new();
    shop.chat().tell("Never deploy the storefront on a Friday.");
    shop.run(&["reindex"]);
    let vectors: Vec<Vec<u8>> = {
        let index = Connection::open(shop.sandbox.data().join("index-v3.db")).unwrap();
        let sql = "SELECT vector FROM passages JOIN vectors USING (hash)
                   WHERE (corpus, seq) IN (VALUES ('turns', 1), ('facts', (SELECT max(seq) FROM versions)))";
        index.prepare(sql).unwrap().query_map((), |row| row.get(0)).unwrap().flatten().collect()
    };
    assert_eq!(vectors.len(), 2);
    let id = shop.hits(&["storefront", "--in", "facts"])[0]["id"].as_str().unwrap().to_owned();
    shop.run(&["forget", &id]);
    for file in ["index-v3.db", "index-v3.db-wal"] {
        let bytes = std::fs::read(shop.sandbox.data().join(file)).unwrap_or_default();
        assert!(vectors.iter().all(|vector| !bytes.windows(64).any(|part| part == &vector[..64])));
    }
    assert_eq!(
        shop.found(&["may we release the web shop before the weekend", "--in", "history"]),
        [""; 0]
    );
}

#[test]
fn another_encoder_gets_its_own_vectors_and_the_first_keeps_its_cache() {
    const E5: &str = "intfloat/e5-small-v2";
    let shop = Shop::new();
    shop.run(&["reindex"]);
    shop.sandbox.link_model(E5);
    shop.run(&["config", "set", "encoder", E5]);
    assert_eq!(shop.found(&["how is money represented"])[0], MONEY);
    assert!(shop.found(&["giraffes sleep standing up"]).len() < FACTS.len());
    assert_eq!(shop.count("vectors"), 2 * FACTS.len());
    shop.run(&["config", "unset", "encoder"]);
    assert_eq!(shop.found(&["how is money represented"])[0], MONEY);
    assert_eq!(shop.count("vectors"), 2 * FACTS.len());
}

#[test]
fn an_encoder_that_will_not_open_fails_the_worker_once() {
    let shop = Shop::without_encoder();
    for file in ["config.json", "vocab.txt", "model.safetensors"] {
        shop.sandbox.write(format!("broken/{file}"), "damaged");
    }
    shop.run(&["config", "set", "encoder", "~/broken"]);
    assert_holds!(shop.sandbox.refuse(&shop.top, &["worker"]), "cannot be used");
    shop.run(&["worker"]);
    assert_eq!(shop.found(&["prices"]), [MONEY]);
}
