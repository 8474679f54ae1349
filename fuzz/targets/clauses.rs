//! The clause splitter, and the extractor behind it.

#![no_main]

use crosslore_memory::{Reception, extract};

libfuzzer_sys::fuzz_target!(|prompt: &str| {
    for reception in [Reception::Acknowledged, Reception::WorkedOn] {
        let drafts = extract(prompt, reception);
        assert!(drafts.len() <= 20);
        for draft in drafts {
            assert!(!draft.text.trim().is_empty() && prompt.contains(&draft.quote), "{draft:?}");
        }
    }
});
