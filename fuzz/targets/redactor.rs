#![no_main]

use crosslore_memory::{find_secret, redact};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let clean = redact(text);
    assert_eq!(find_secret(&clean), None);
    assert_eq!(find_secret(text).is_none(), clean == text);
    // No text around a token may hide it.
    let token = format!("ghp_{}", "q7Zk2Wm9Xb4R".repeat(3));
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    assert!(
        text.contains(&token) || !redact(&format!("{before} {token} {after}")).contains(&token)
    );
});
