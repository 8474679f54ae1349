//! Outlines a source file: what it defines, and which names each definition uses.
//!
//! It walks tree-sitter's tree itself. Tag queries know nothing of imports, owners or local
//! variables, and would link a regex engine into the binary.

mod languages;
mod macros;
mod walk;

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crosslore_memory::{Language, Outline};
use tree_sitter::{ParseOptions, ParseState, Parser, Range, Tree};

use languages::Grammar;

/// Real files take under a second, but recovery from errors can take quadratic time.
const PARSING_TIME: Duration = Duration::from_secs(5);

/// Text that does not parse, or not in time, gives an outline that is not whole.
pub fn outline(language: Language, text: &str) -> Outline {
    let (grammar, deadline) = (Grammar::of(language), Instant::now() + PARSING_TIME);
    let attempt = |text: &str| {
        let source = Source { grammar, text, deadline };
        source.parse(&[]).map(|tree| walk::outline(source, tree.root_node())).unwrap_or_default()
    };
    let outline = attempt(text);
    if outline.is_whole || language != Language::TypeScript {
        return outline;
    }
    Some(attempt(&languages::without_casts(text))).filter(|it| it.is_whole).unwrap_or(outline)
}

#[derive(Clone, Copy)]
struct Source<'a> {
    grammar: &'static Grammar,
    text: &'a str,
    deadline: Instant,
}

impl Source<'_> {
    /// Parses `ranges`, or with none the whole text.
    fn parse(&self, ranges: &[Range]) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&(self.grammar.syntax)()).ok()?;
        parser.set_included_ranges(ranges).ok()?;
        let mut in_time = |_: &ParseState| match Instant::now() < self.deadline {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        parser.parse_with_options(
            &mut |at, _| self.text.as_bytes().get(at..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut in_time)),
        )
    }
}
