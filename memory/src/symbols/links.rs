//! Leads from the code that a text names to the facts on that code and on its neighbours.
//!
//! A link's strength is a product. Each step weakens it, and so does each sign that a name is common:
//! many definitions, many users, many facts, or many other names in the text.

use std::collections::HashMap;

use anyhow::Result;

use super::mention::Form;
use super::neighbours::{Step, WEAKEST, crowding};
use super::resolve::{Meaning, ends_with_path};
use super::ties::{MAX_FACTS_OF_A_NAME, names_in};
use super::{Graph, Mention, Symbol, SymbolKind, file_name, mentions};
use crate::extract::paths_in;
use crate::{Fact, Project, Store};

/// Of a longer text, the start and the end are read: a question stands before or after a paste.
const MAX_TEXT_BYTES: usize = 4096;
const MAX_NAMES: usize = 32;
/// In a query as short as this, a plain word may be meant as a name.
const MAX_PLAIN_WORDS: usize = 3;

const MAX_LINKS: usize = 20;
/// A fact that a file leads to this strongly is about that file.
const TIED: f32 = 0.3;

/// How many of each it takes for a link to weaken.
const FEW_NAMES: usize = 4;
const FEW_FACTS: usize = 3;

/// A fact that a text leads to.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub(crate) seq: i64,
    /// From 0 to 1. At 0.5 the fact is worth telling unasked.
    pub strength: f32,
    /// The way there, such as "charge() calls retry_payment()".
    pub via: String,
}

impl Store {
    /// The graph's share of a search on its own, for tests and benchmarks.
    #[doc(hidden)]
    pub fn links(&self, project: &Project, text: &str) -> Result<Vec<(Fact, Link)>> {
        self.read(|| {
            let mut found = Vec::new();
            for link in self.linked_facts(project, text)? {
                found.extend(self.fact_at(link.seq)?.map(|fact| (fact, link)));
            }
            Ok(found)
        })
    }

    /// The live facts that name the file at `path`, or something that it defines.
    pub(crate) fn facts_on_file(&self, project: &Project, path: &str) -> Result<Vec<Fact>> {
        let links = self.follow_links(project, &[], &[path.into()])?;
        let near = links.into_iter().filter(|link| link.strength >= TIED);
        near.filter_map(|link| self.fact_at(link.seq).transpose()).collect()
    }

    /// The live facts that the symbols and paths in `text` lead to, strongest first.
    pub(crate) fn linked_facts(&self, project: &Project, text: &str) -> Result<Vec<Link>> {
        let text = ends_of(text).replace(&format!("{}/", project.place.checkout.display()), "");
        let (names, paths) = (names_asked(&text), paths_asked(&text));
        if names.is_empty() && paths.is_empty() {
            return Ok(Vec::new());
        }
        self.follow_links(project, &names, &paths)
    }

    fn follow_links(
        &self,
        project: &Project,
        names: &[Mention],
        paths: &[String],
    ) -> Result<Vec<Link>> {
        let graph = self.graph(&project.place.checkout)?;
        let mut trail =
            Trail { store: self, project, graph: graph.as_ref(), links: HashMap::new() };
        trail.follow(names, paths)?;
        let mut links: Vec<_> = trail.links.into_values().collect();
        links.sort_by(|a, b| b.strength.total_cmp(&a.strength).then(b.seq.cmp(&a.seq)));
        links.truncate(MAX_LINKS);
        Ok(links)
    }
}

fn ends_of(text: &str) -> String {
    if text.len() <= MAX_TEXT_BYTES {
        return text.into();
    }
    let cut = |at: usize| (at..).find(|&at| text.is_char_boundary(at)).unwrap_or(at);
    let (head, tail) =
        (&text[..cut(MAX_TEXT_BYTES / 2)], &text[cut(text.len() - MAX_TEXT_BYTES / 2)..]);
    let head = head.trim_end_matches(|c: char| !c.is_whitespace());
    [head, tail.trim_start_matches(|c: char| !c.is_whitespace())].concat()
}

fn names_asked(text: &str) -> Vec<Mention<'_>> {
    let is_short = text.split_whitespace().nth(MAX_PLAIN_WORDS).is_none();
    let mut names: Vec<_> = mentions(text).filter(|it| is_short || it.form > Form::Plain).collect();
    names.sort_by_key(|it| std::cmp::Reverse((!it.is_qualifier, it.is_code(), it.is_called)));
    distinct(names, |a, b| (a.name, a.qualifier) == (b.name, b.qualifier))
}

fn paths_asked(text: &str) -> Vec<String> {
    let paths = text.split_whitespace().filter(|word| word.contains(['.', '/'])).flat_map(paths_in);
    distinct(paths.map(|path| path.trim_start_matches("./").into()), String::eq)
}

fn distinct<T>(items: impl IntoIterator<Item = T>, same: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if kept.len() < MAX_NAMES && !kept.iter().any(|other| same(other, &item)) {
            kept.push(item);
        }
    }
    kept
}

struct Trail<'a> {
    store: &'a Store,
    project: &'a Project,
    graph: Option<&'a Graph<'a>>,
    links: HashMap<i64, Link>,
}

impl Trail<'_> {
    /// The nearest facts come first, so that they are not the ones that the bound on work costs.
    fn follow(&mut self, names: &[Mention], paths: &[String]) -> Result<()> {
        for path in paths {
            if self.graph.is_some_and(|graph| !graph.has_time()) {
                break;
            }
            let links = self.facts_on_path(path, 0.9 * crowding(paths.len(), FEW_NAMES), path)?;
            self.keep(links);
        }
        let Some(graph) = self.graph else { return Ok(()) };
        let mut meanings = Vec::new();
        for name in names.iter().take_while(|_| graph.has_time()) {
            let is_answered = || {
                names.iter().zip(&meanings).any(|(member, meaning): (_, &Meaning)| {
                    member.qualifier == Some(name.name) && meaning.sureness > 0.0
                })
            };
            let is_wanted = !(name.is_qualifier && is_answered());
            meanings.push(if is_wanted { graph.meaning(name)? } else { Meaning::default() });
        }
        for path in paths.iter().take_while(|_| graph.has_time()) {
            meanings.push(graph.files(path)?);
        }
        meanings.retain(|meaning| meaning.sureness >= WEAKEST);
        meanings.sort_by(|a, b| b.sureness.total_cmp(&a.sureness));
        let focus = crowding(meanings.len(), FEW_NAMES);
        let asked: Vec<_> = (meanings.into_iter())
            .flat_map(|meaning| {
                let strength = meaning.sureness * focus;
                let step = move |symbol: Symbol| Step { via: symbol.to_string(), symbol, strength };
                meaning.symbols.into_iter().map(step)
            })
            .collect();
        for step in asked.iter().filter(|step| step.symbol.kind != SymbolKind::File) {
            self.gather(std::slice::from_ref(step))?;
        }
        for neighbours in
            [Graph::used, Graph::members, Graph::users, Graph::homes, Graph::called_in_turn]
        {
            for step in asked.iter().take_while(|_| graph.has_time()) {
                self.gather(&neighbours(graph, step)?)?;
            }
        }
        Ok(())
    }

    /// Links the facts on some symbols that were all reached in the same way.
    fn gather(&mut self, steps: &[Step]) -> Result<()> {
        let mut links = Vec::new();
        for step in steps.iter().filter(|step| step.strength >= WEAKEST) {
            links.extend(match step.symbol.kind {
                SymbolKind::File => {
                    self.facts_on_path(&step.symbol.path, step.strength, &step.via)?
                }
                _ => self.facts_on_symbol(step)?,
            });
        }
        self.keep(links);
        Ok(())
    }

    fn keep(&mut self, mut links: Vec<Link>) {
        links.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        let crowding =
            crowding(distinct(links.iter().map(|link| link.seq), i64::eq).len(), FEW_FACTS);
        for mut link in links {
            link.strength *= crowding;
            if link.strength
                >= self.links.get(&link.seq).map_or(WEAKEST, |old| old.strength.next_up())
            {
                self.links.insert(link.seq, link);
            }
        }
    }

    fn facts_on_symbol(&self, step: &Step) -> Result<Vec<Link>> {
        let Some(graph) = self.graph.filter(|graph| graph.has_time()) else {
            return Ok(Vec::new());
        };
        let Step { symbol, strength, via } = step;
        let facts = self.store.facts_naming(self.project, &symbol.name)?;
        graph.spend(2 + 3 * facts.len());
        let (mut links, mut known) = (Vec::new(), Vec::<(Mention, f32)>::new());
        for (seq, body) in &facts {
            for mention in names_in(body).filter(|mention| mention.name == symbol.name) {
                let sureness = match known.iter().find(|(other, _)| *other == mention) {
                    Some(&(_, sureness)) => sureness,
                    None => graph.meaning(&mention)?.sureness_of(symbol),
                };
                known.push((mention, sureness));
                // The question and the fact may both be unsure, but of the same thing.
                let strength =
                    strength * sureness.sqrt() * if mention.is_qualifier { 0.65 } else { 1.0 };
                links.extend((sureness > 0.0).then(|| Link {
                    seq: *seq,
                    strength,
                    via: via.clone(),
                }));
            }
        }
        Ok(links)
    }

    fn facts_on_path(&self, path: &str, strength: f32, via: &str) -> Result<Vec<Link>> {
        let facts = self.store.facts_naming(self.project, file_name(path))?;
        self.graph.inspect(|graph| graph.spend(2 + 3 * facts.len()));
        let strength = if facts.len() > MAX_FACTS_OF_A_NAME { strength / 2.0 } else { strength };
        let mut links = Vec::new();
        for (seq, body) in facts {
            for named in &body.paths {
                let (short, long) =
                    if named.len() < path.len() { (&**named, path) } else { (path, &**named) };
                if ends_with_path(long, short) {
                    let strength = strength * self.sureness_of_path(short, long)?;
                    links.push(Link { seq, strength, via: via.into() });
                }
            }
        }
        Ok(links)
    }

    /// How surely `short` means `long`, which ends with it. `mod.rs` could be any of a hundred.
    fn sureness_of_path(&self, short: &str, long: &str) -> Result<f32> {
        let is_a_whole_path = || self.project.place.checkout.join(short).exists();
        Ok(match self.graph.filter(|_| super::Language::of(short).is_some()) {
            _ if short == long && (short.contains('/') || is_a_whole_path()) => 1.0,
            _ if is_a_whole_path() => 0.0,
            Some(graph) => graph.files(short)?.sureness,
            None => 0.7,
        })
    }
}
