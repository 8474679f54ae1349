//! Generated documents keep their words, and damaged ones never make a reader panic.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Result, bail};
use crosslore_memory::{Message, Parcel};
use crosslore_sources::{Program, Sink, read_pdf, survey};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

#[derive(Default)]
struct Parcels(Vec<Parcel>);

impl Sink for Parcels {
    fn take(&mut self, parcel: Parcel) -> Result<()> {
        self.0.push(parcel);
        Ok(())
    }

    fn skip(&mut self, _: &str) {}

    fn note(&mut self, _: &str) {}

    fn run(&mut self, program: Program, file: &Path) -> Result<Option<String>> {
        matches!(program, Program::ReadPdf).then(|| read_pdf(file)).transpose()
    }

    fn restore(&mut self, _: &mut dyn BufRead) -> Result<()> {
        bail!("a document is no export")
    }
}

/// Its id, and each part with its level if it is a heading.
type Read = (String, Vec<(Option<u8>, String)>);

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Read> {
    let (folder, mut parcels) = (tempfile::tempdir()?, Parcels::default());
    std::fs::write(folder.path().join(name), bytes)?;
    for export in survey(&folder.path().join(name))?.exports {
        export.read(&mut parcels)?;
    }
    let parcel = parcels.0.pop().unwrap_or_default();
    let parts = parcel.messages.into_iter().map(|Message { heading, text, .. }| (heading, text));
    Ok((parcel.id, parts.collect()))
}

const WORDS: &str = "[a-zé数]{1,8}( [a-zA-Zé数<&]{1,8}){0,6}";
const FIXTURES: [&str; 6] =
    ["chromium.pdf", "encrypted.pdf", "graphviz.svg", "mermaid.svg", "pdftex.pdf", "reportlab.pdf"];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn markdown_keeps_its_sections_however_it_is_saved(
        sections in prop::collection::vec((1..=6_u8, WORDS, WORDS, any::<bool>()), 1..8),
    ) {
        let (mut text, mut parts) = (String::new(), Vec::new());
        for (level, heading, words, is_code) in sections {
            let body = if is_code { format!("```\n# {words}\n```") } else { words };
            text += &format!("{} {heading}\n\n{body}\n\n", "#".repeat(level.into()));
            parts.extend([(Some(level), heading), (None, body)]);
        }
        let clean = read("a.md", &text).unwrap();
        prop_assert_eq!(&clean.1, &parts);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        prop_assert_eq!(&read("A.TXT", windows).unwrap(), &clean);
        prop_assert_eq!(&read("a", utf16).unwrap(), &clean);
    }

    #[test]
    fn no_markup_loses_a_word(
        pieces in prop::collection::vec(select(&[
            "\n", "\n\n", "# ", " #", "===\n", "---\n", "```", "> ", "- ", "    ", "![", "[", "]", "](", ")",
            "]: ", "![[", "]]", "<img src=", "<div>", ">", "\\", " é ", " quokka ",
        ][..]), 0..40),
    ) {
        let text = format!("Start\n{}", pieces.concat());
        let kept: String = read("a.md", &text).unwrap().1.into_iter().map(|(_, text)| text).collect();
        prop_assert!(kept.matches("quokka").count() >= text.matches("quokka").count(), "{kept:?}");
    }

    #[test]
    fn an_svg_keeps_its_labels(mut labels in prop::collection::vec(WORDS, 1..8)) {
        labels.dedup();
        let escaped = labels.iter().map(|label| label.replace('&', "&amp;").replace('<', "&#60;"));
        let tags = ["text", "foreignObject", "desc"].into_iter().cycle();
        let shapes = escaped.zip(tags).map(|(label, tag)| format!("<g><{tag}>{label}</{tag}></g>"));
        let parts = read("a.svg", format!("<svg>{}</svg>", shapes.collect::<String>())).unwrap().1;
        prop_assert_eq!(&parts[1].1, &labels.join("\n"));
    }

    #[test]
    fn a_damaged_file_gives_text_or_an_error_that_names_it(
        name in select(&FIXTURES[..]),
        changes in prop::collection::vec(any::<(Index, u8)>(), 0..20),
        end in any::<Option<Index>>(),
    ) {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/documents");
        let mut bytes = std::fs::read(fixtures.join(name)).unwrap();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes.truncate(end.map_or(usize::MAX, |end| end.index(bytes.len())));
        match read(name, bytes) {
            Ok((_, parts)) => prop_assert!(parts.iter().all(|(_, text)| !text.trim().is_empty())),
            Err(error) => prop_assert!(error.to_string().contains(name), "{error}"),
        }
    }
}
