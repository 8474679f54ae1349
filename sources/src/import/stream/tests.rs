use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::window::CHUNK_BYTES;
use super::*;

/// Each item's id, or what is said of it.
fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    let (mut text, mut all) = (text.as_ref(), Vec::new());
    let layout = Layout { lists: &["data", "chats", "more"], marks: &["turns"] };
    let mut stream = Stream::new(&mut text, layout);
    while let Some(item) = stream.next().unwrap() {
        all.push(item.map_or_else(|damage| damage, |object| object.text("id").into()));
    }
    all
}

fn chat(id: &str) -> String {
    format!(
        r#"{{"id":"{id}","meta":{{"id":"m"}},"turns":[{{"a":"}},{{\""}},{{"b":[1.5]}}],"z":1}}"#
    )
}

#[test]
fn items_are_found_in_a_list_under_keys_or_bare() {
    let (a, b) = (chat("a"), chat("b"));
    for text in [
        format!("[\r\n{a} ,\r\n{b}\r\n]\r\n"),
        format!(r#"{{"x":[{a}],"chats":[{a},{b}],"y":1}}"#),
        format!(r#"{{"data":{{"more":[{a}],"n":null,"chats":[{b}]}},"chats":[]}}"#),
        format!("{a}\n{b}"),
    ] {
        assert_eq!(read(&text), ["a", "b"], "{text}");
    }
    assert!(read("[]").is_empty() && read(r#"{"chats":[]}"#).is_empty());
}

#[test]
fn each_kind_of_damage_is_named_once_and_the_rest_arrives() {
    let deep = format!(r#"{{"id":"b","turns":{}}}"#, r#"{"a":"#.repeat(200_000));
    for (bad, told) in [
        (&br#"{"id":"b","title":"T","turns":[oops]}"#[..], "\"T\" (b) is not valid JSON"),
        (br#"{"id":"b","turns":["open]}"#, "b is not valid JSON"),
        (br#"{"id":"b","turns":[]"#, "b is not valid JSON"),
        (br#"{"id":"b","turns":[{"a":1}"#, "b is cut off; get the file again"),
        (br#"{"id":"b","turns":{}},"z":1}"#, "b is not valid JSON"),
        (b"{\"id\":\"b\",\"turns\":\"\xff\"}", "b is not valid UTF-8; save the file as UTF-8"),
        (b"42", "item 2 is not a JSON object"),
        (deep.as_bytes(), "b is not valid JSON"),
    ] {
        let (before, after) = (format!("[{},", chat("a")), format!(",{}]", chat("c")));
        assert_eq!(read([before.as_bytes(), bad, after.as_bytes()].concat()), ["a", told, "c"]);
    }
    let twice = format!(r#"[{{"id":"a","x":!}},{{"id":"b","x":!,"turns":1}},{}]"#, chat("c"));
    assert_eq!(read(twice), ["a is not valid JSON", "b is not valid JSON", "c"]);
    assert_eq!(read(format!("[{},", chat("a"))), ["a", "the file is cut off; get it again"]);
}

#[test]
fn an_item_over_the_limit_is_passed_over() {
    let long = "x".repeat((MAX_ITEM_MIB + 1) << 20);
    let all = read(format!(r#"[{{"id":"a","turns":"{long}"}},{}]"#, chat("b")));
    assert_eq!(all, ["a is over 64 MiB, the limit for one item", "b"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn an_edit_inside_one_item_costs_no_other(
        place in 1..55_usize,
        length in 0..5_usize,
        insert in r#"[\[\]{}",:\\a1 ]{0,3}"#,
        padding in CHUNK_BYTES - 200..CHUNK_BYTES,
    ) {
        let mut bad = chat("b");
        bad.replace_range(place..place + length, &insert);
        let (first, padding) = (chat("a"), " ".repeat(padding));
        let all = read(format!("[{padding}{first},{bad},{},{}]", chat("c"), chat("d")));
        prop_assert!(all[0] == "a" && all.ends_with(&["c".into(), "d".into()]), "{bad}: {all:?}");
        prop_assert!(all.len() > 3, "{bad}: {all:?}");
    }

    #[test]
    fn any_text_comes_to_an_end(text in r#"([\[\]{}",:\\1 \n]|"turns":|"chats":|"data":){0,40}"#) {
        prop_assert!(read(&text).len() <= text.len() + 1);
    }
}
