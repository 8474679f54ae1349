//! The changes that a form can ask for, and what the next page says of them.
//!
//! Each names the revision that the person saw, and is refused if the fact has moved on.

use anyhow::Result;
use crosslore_memory::team::wire::Role;
use crosslore_memory::{Change, Conflict, Fact, Note, Scope, Source};
use maud::{Markup, html};

use super::parts::{Control, count};
use super::request::Link;
use super::{View, no_such_page};
use crate::problem::Problem;

/// Returns the page to show next.
pub fn act(view: View) -> Result<Link> {
    let store = view.site.store();
    match view.visitor.request.segments()[..] {
        ["new"] => store.write_once(|| add(view)),
        // Erasing empties the write-ahead log, which no transaction may hold.
        ["facts", id, "forget"] => forget(view, &as_seen(view, id, "revision")?),
        ["facts", id, verb] => {
            store.write_once(|| change(view, &as_seen(view, id, "revision")?, verb))
        }
        _ => Err(no_such_page().into()),
    }
}

fn as_seen(view: View, id: &str, field: &str) -> Result<Fact> {
    let fact = view.fact(id)?;
    if fact.revision() == view.visitor.request.field(field) {
        return Ok(fact);
    }
    let message = "this fact has changed since the page was loaded, so nothing was done; look at \
                   it again";
    Err(Problem::outdated(message).into())
}

fn change(view: View, fact: &Fact, verb: &str) -> Result<Link> {
    let (store, project, request) = (view.site.store(), view.site.project(), &view.visitor.request);
    let update = |pinned| {
        store.update(project, fact, &Change { pinned, ..Change::default() }, &Source::by_hand())
    };
    let other = || as_seen(view, request.field("other"), "other_revision");
    let earlier = store.succession(fact)?.0;
    let changed = match verb {
        "edit" => Some(edit(view, fact)?),
        "pin" | "unpin" => Some(update(Some(verb == "pin"))?),
        "restore" => Some(update(None)?),
        "accept" => Some(store.accept(project, fact)?),
        "retire" => store.retire(project, fact).map(|()| None)?,
        // Back to the status that it had, so a dropped candidate does not become active.
        "undo" => store.keep_version(fact).map(|()| None)?,
        "prefer" => store.prefer(project, fact, &other()?).map(|()| None)?,
        "keep-both" => {
            store.keep_both(&Conflict { newer: fact.clone(), older: other()? }).map(|()| None)?
        }
        "keep-version" => {
            let is_chosen = |version: &Fact| version.revision() == request.field("chosen");
            let version = store.versions(fact)?.into_iter().find(is_chosen);
            let gone =
                || Problem::outdated("that version has been replaced; look at the fact again");
            store.keep_version(&version.ok_or_else(gone)?).map(|()| None)?
        }
        _ => return Err(no_such_page().into()),
    };
    let now = changed.as_ref().unwrap_or(fact);
    let mut replaced = store.succession(now)?.0;
    replaced.retain(|loser| !earlier.contains(loser) && loser.id != fact.id);
    let back = view.visitor.back();
    // A fact that is moved gets a new id.
    let back = if back.is_about(&fact.id) { view.visitor.link_to_fact(&now.id) } else { back };
    let verb = if now.scope == fact.scope { verb } else { "move" };
    Ok(after(&back, verb, now, replaced.len()))
}

fn edit(view: View, fact: &Fact) -> Result<Fact> {
    let (store, project, note) = (view.site.store(), view.site.project(), typed(view)?);
    let change = Change {
        text: Some(note.text).filter(|text| text.trim() != fact.text),
        why: note.why.filter(|why| why.trim() != fact.why.as_deref().unwrap_or_default()),
        kind: note.kind.filter(|&kind| kind != fact.kind),
        pinned: None,
    };
    match note.scope.filter(|&scope| scope != fact.scope) {
        Some(scope) => store.rescope(project, fact, scope, &change),
        None if change.is_empty() => Ok(fact.clone()),
        None => store.update(project, fact, &change, &Source::by_hand()),
    }
}

fn add(view: View) -> Result<Link> {
    let store = view.site.store();
    let saved = store.save(view.site.project(), &[typed(view)?], &Source::by_hand())?.remove(0);
    let replaced = if saved.is_new { store.succession(&saved.fact)?.0.len() } else { 0 };
    let verb = if saved.is_new { "add" } else { "repeat" };
    Ok(after(&view.visitor.back(), verb, &saved.fact, replaced))
}

fn typed(view: View) -> Result<Note, Problem> {
    let request = &view.visitor.request;
    Ok(Note {
        text: request.field("text").into(),
        why: Some(request.field("why").into()),
        kind: request.parsed("kind")?,
        scope: request.parsed("scope")?.filter(|_| !view.visitor.is_on_a_server()),
        pinned: false,
    })
}

fn forget(view: View, fact: &Fact) -> Result<Link> {
    let back = view.visitor.back();
    Ok(match view.site.forget(fact)?.erased.contains(&fact.id) {
        true if back.is_about(&fact.id) => view.visitor.link("").with("done", "forget"),
        true => back.with("done", "forget"),
        false => after(&back, "spare", fact, 0),
    })
}

fn after(back: &Link, verb: &str, fact: &Fact, replaced: usize) -> Link {
    let replaced = if replaced > 0 { replaced.to_string() } else { String::new() };
    back.with("done", verb).with("fact", &fact.id).with("replaced", replaced)
}

/// An address can only choose among these words, and never add its own.
pub fn outcome(view: View) -> Option<Markup> {
    let request = &view.visitor.request;
    let verb = request.given("done")?;
    let said = match verb {
        "add" => "Added.",
        "repeat" => "This wording was known, so that fact stands for it.",
        "edit" => "Saved.",
        "move" => "Moved. A retired copy stays in its old scope, until you forget the fact.",
        "pin" => "Pinned.",
        "unpin" => "Unpinned.",
        "accept" => "Accepted.",
        "restore" | "undo" => "Restored.",
        "retire" => "Retired.",
        "prefer" | "keep-version" => "Kept.",
        "keep-both" => "Kept both.",
        "forget" => "Forgotten for good.",
        "spare" => "Retired, not erased: only its author or an admin can erase it.",
        _ => return None,
    };
    let fact = request.given("fact").and_then(|id| view.fact(id).ok());
    let replaced = request.parsed("replaced").ok().flatten();
    let stays_here = fact.as_ref().is_some_and(|fact| fact.scope == Scope::Project)
        && view.site.role().is_ok_and(|role| role == Role::Reader);
    Some(html! {
        span {
            (said)
            @if let Some(replaced) = replaced { " It replaces " (count(replaced, "fact")) "." }
            @if stays_here { " The team is not told, as your key may only read." }
        }
        @if let Some(fact) = &fact {
            @if verb == "retire" {
                (Control::new("Undo", "u").post(view.visitor, fact, "undo"))
            } @else if !request.here().is_about(&fact.id) {
                a.button href=(view.visitor.link_to_fact(&fact.id)) { "Open" }
            }
        }
    })
}
