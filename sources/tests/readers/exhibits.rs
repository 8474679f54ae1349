//! What the model saw, by who wrote it.

use std::fmt::Write;

use crosslore_memory::{Act, Exhibit};
use crosslore_sources::Transcript;

use crate::support::*;

fn samples(scratch: &Scratch) -> Vec<Transcript> {
    let (database, _writer) = scratch.opencode("opencode.db");
    [line_fixtures(), sessions(&database)].concat()
}

#[test]
fn samples_show_what_was_recorded() {
    let mut report = String::new();
    for transcript in samples(&Scratch::new()) {
        writeln!(
            report,
            "# {} {}",
            transcript.agent,
            transcript.path.file_name().unwrap().display()
        )
        .unwrap();
        for exhibit in all_exhibits(&transcript) {
            writeln!(report, "{:.200}", format!("{exhibit:?}")).unwrap();
        }
    }
    insta::assert_snapshot!(report);
}

#[test]
fn typed_exhibits_are_the_prompts_and_answers_of_a_read() {
    for transcript in samples(&Scratch::new()) {
        let words = acts(read_all(&transcript)).into_iter().filter_map(|act| match act {
            Act::Prompt(words) | Act::Answer { answer: words, .. } => Some(Exhibit::Typed(words)),
            _ => None,
        });
        let mut exhibits = all_exhibits(&transcript);
        exhibits.retain(|exhibit| matches!(exhibit, Exhibit::Typed(_)));
        assert_eq!(exhibits, words.collect::<Vec<_>>(), "{transcript:?}");
    }
}
