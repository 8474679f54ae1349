//! Tells when a fact names a file, script or symbol that this checkout had and has lost, or that a
//! teammate's had and this one lacks.
//!
//! It is worked out on every read and never written to the log: a file that is missing on my branch
//! may exist on yours, and may come back on mine.

use std::path::Path;

use anyhow::Result;

use super::Fact;
use super::anchor::{self, Anchor, Tree};
use crate::id::short_hash;
use crate::symbols::Presence;
use crate::text::one_line;
use crate::{Place, Project, Scope, Store};

impl Anchor<'_> {
    /// A hash, so that no word of a fact outlives its erasure.
    fn key(&self, fact: &Fact, checkout: &Path) -> i64 {
        short_hash(format!("{}\n{}\n{}", checkout.display(), fact.id, self.name()).as_bytes())
            as i64
    }
}

fn anchors(fact: &Fact) -> Vec<Anchor<'_>> {
    if fact.scope == Scope::Global { Vec::new() } else { anchor::anchors(&fact.filing.body) }
}

impl Fact {
    /// Why it is stale, if it is.
    pub fn staleness(&self) -> Option<String> {
        // A teammate's may be about a branch that has not come here yet.
        let lacks = if self.filing.is_mine { "no longer has" } else { "lacks" };
        self.stale.then(|| format!("this checkout {lacks} {}", one_line(&self.missing.join(", "))))
    }
}

struct Checkout<'a> {
    store: &'a Store,
    place: &'a Place,
    tree: Tree<'a>,
    /// Opened for the first symbol. The inner one is missing while there is no graph.
    symbols: Option<Option<Presence<'a>>>,
}

impl<'a> Checkout<'a> {
    fn new(store: &'a Store, place: &'a Place, top: &'a Path) -> Self {
        Self { store, place, tree: Tree::new(top), symbols: None }
    }

    fn had(&self, fact: &Fact, anchor: &Anchor) -> Result<bool> {
        let key = anchor.key(fact, self.tree.top);
        Ok(self.store.memory.count("SELECT 1 FROM anchors WHERE key = ?", [key])? > 0)
    }

    fn has(&mut self, fact: &Fact, anchor: &Anchor) -> bool {
        match anchor {
            Anchor::Symbol(mention) => self.ask(|symbols| symbols.is_there(mention)),
            _ => self.tree.has(&fact.filing.body, anchor),
        }
    }

    /// Of a symbol, it may be that neither this nor `has` can be said.
    fn lacks(&mut self, fact: &Fact, anchor: &Anchor) -> bool {
        match anchor {
            Anchor::Symbol(symbol) => self.ask(|symbols| symbols.is_gone(symbol.name)),
            _ => !self.has(fact, anchor),
        }
    }

    /// A graph that is missing or damaged says no to everything, until the worker has built it.
    fn ask(&mut self, question: impl FnOnce(&mut Presence) -> Result<bool>) -> bool {
        let open = || Some(Presence::new(self.store.graph(self.tree.top).ok()??, self.place));
        self.symbols
            .get_or_insert_with(open)
            .as_mut()
            .is_some_and(|it| question(it).unwrap_or(false))
    }
}

impl Store {
    /// Marks the stale ones among `facts`, and notes what the checkout has now.
    pub(crate) fn appraise<'a>(
        &self,
        project: &Project,
        facts: impl IntoIterator<Item = &'a mut Fact>,
    ) -> Result<()> {
        if !project.has_checkout() {
            return Ok(());
        }
        let place = &project.place;
        let mut here = Checkout::new(self, place, &place.checkout);
        let mut main =
            (place.root != place.checkout).then(|| Checkout::new(self, place, &place.root));
        let (mut newly_seen, hold) = (Vec::new(), self.memory.hold()?);
        for fact in facts.into_iter().filter(|fact| project.has(fact)) {
            let mut missing = Vec::new();
            for anchor in anchors(fact) {
                let author_had =
                    !fact.filing.is_mine && fact.filing.body.present.contains(&anchor.name());
                let is_lost = if author_had || here.had(fact, &anchor)? {
                    here.lacks(fact, &anchor)
                } else if here.has(fact, &anchor) {
                    newly_seen.push(anchor.key(fact, here.tree.top));
                    false
                // A new worktree has no past of its own, so it goes by the main checkout's.
                } else if let Some(main) = &mut main {
                    main.had(fact, &anchor)?
                        && main.lacks(fact, &anchor)
                        && here.lacks(fact, &anchor)
                } else {
                    false
                };
                if is_lost && !missing.contains(&anchor.name()) {
                    missing.push(anchor.name());
                }
            }
            (fact.stale, fact.missing) = (!missing.is_empty(), missing);
        }
        drop(hold);
        self.write_in_passing(&newly_seen, |key| {
            self.memory.run("INSERT OR IGNORE INTO anchors (key) VALUES (?)", [key])
        });
        Ok(())
    }

    /// Takes a stale fact to be true all the same.
    pub(super) fn overlook_missing(&self, project: &Project, fact: &Fact) -> Result<()> {
        for anchor in anchors(fact) {
            for checkout in [&project.place.checkout, &project.place.root] {
                self.memory
                    .run("DELETE FROM anchors WHERE key = ?", [anchor.key(fact, checkout)])?;
            }
        }
        Ok(())
    }
}
