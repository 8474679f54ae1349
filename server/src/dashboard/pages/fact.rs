//! A fact's page: where it came from, what became of it, and whether agents are told.

use anyhow::Result;
use crosslore_memory::team::wire::Role;
use crosslore_memory::{Explanation, Fact, Origin, Scope, Status, Symbol, Trust};
use jiff::Timestamp;
use maud::{Markup, html};

use super::{editor, turn};
use crate::dashboard::View;
use crate::dashboard::parts::{
    Control, Icon, Page, Section, agent, ago, badges, byline, callout, capitalized, count, csrf,
    origin, prose, sentence, sentence_of,
};
use crate::dashboard::request::Visitor;

pub fn page(view: View, fact: &Fact) -> Result<Page> {
    let (visitor, store) = (view.visitor, view.site.store());
    let explanation = view.site.explain(fact)?;
    let conflicts: Vec<_> =
        explanation.conflicts.iter().filter_map(|id| view.fact(id).ok()).collect();
    let (replaced, successor) = store.succession(fact)?;
    let (versions, symbols) = (store.versions(fact)?, store.symbols_of(view.site.project(), fact)?);
    // An edit by hand has no source, but the fact had one.
    let said = versions.iter().rev().find(|it| it.agent.is_some()).unwrap_or(fact);
    let from = said.said_in().map(|session| store.origin(session)).transpose()?.unwrap_or_default();
    let content = html! {
        a.back href=(visitor.link("")) { (Icon::Left) "Memory" }
        header.statement #statement data-fact {
            .words {
                h1 dir="auto" { (prose(&fact.text)) }
                @if let Some(why) = &fact.why { p.why { span { "Why: " } bdi { (prose(why)) } } }
                p.meta { span.badge.{ "kind-" (fact.kind) } { (fact.kind) } (badges(fact)) }
            }
            .controls { (Control::all_for(visitor, fact, false)) }
        }
        .columns {
            div {
                (briefed(visitor, fact, &explanation))
                (others(visitor, "May contradict", &conflicts))
                (others(visitor, "Replaced by", successor.as_slice()))
                (others(visitor, "Replaces", &replaced))
                h2.group { "Source" }
                (source(view, fact, said)?)
                h2.group { "Versions" small { (versions.len()) } }
                ol.card { @for version in versions.iter().rev() { (version_row(fact, version)) } }
            }
            (details(fact, said, &from, &symbols))
        }
    };
    Ok(Page::new(Section::Memory, "Fact", content))
}

fn briefed(
    visitor: &Visitor,
    fact: &Fact,
    Explanation { briefed, reason, .. }: &Explanation,
) -> Markup {
    html! {
        .callout.good[*briefed] {
            (if *briefed { Icon::Check } else { Icon::Briefing })
            div {
                strong {
                    @if *briefed { "In " } @else { "Not in " }
                    a href=(visitor.link("briefing")) { "the briefing" } ". "
                }
                (sentence_of(reason))
            }
        }
        @if let Some(why) = fact.staleness() {
            (callout("warn", html! { strong { "Stale. " } (sentence_of(&why)) }))
        }
    }
}

fn others(visitor: &Visitor, title: &str, facts: &[Fact]) -> Markup {
    html! {
        @if !facts.is_empty() {
            h2.group { (title) }
            ul.card {
                @for fact in facts {
                    li.row { .words { (sentence(visitor, fact)) p.meta { (badges(fact)) (byline(fact)) } } }
                }
            }
        }
    }
}

fn source(view: View, fact: &Fact, said: &Fact) -> Result<Markup> {
    let turn = view.site.store().turn_that_said(fact)?;
    let absence = match (&said.agent, &said.author) {
        (None, _) => "It was saved by hand, so there is no exchange behind it.",
        _ if view.visitor.is_on_a_server() => "The exchange stays on its author's machine.",
        (_, Some(_)) => "The exchange stays on your teammate's machine.",
        _ if said.trust == Trust::Agent => "The agent saved it with its memory tool.",
        _ => "This machine has no turn that says it.",
    };
    let opening = said.said_in().map(|it| view.site.store().first_turn(it)).transpose()?.flatten();
    Ok(html! {
        @if let Some(quote) = &said.quote { blockquote.quote dir="auto" { (quote) } }
        @if let Some(turn) = &turn { (turn::exchange(view, turn, false)?) } @else {
            p.aside {
                (absence)
                @if let Some(opening) = opening {
                    " " a href=(view.visitor.link(&format!("turns/{}", opening.id))) { "Read its session" } "."
                }
            }
        }
    })
}

fn version_row(fact: &Fact, version: &Fact) -> Markup {
    html! {
        li.row {
            .words {
                p.text dir="auto" { (prose(&version.text)) }
                @if let Some(why) = &version.why { p.why { span { "Why: " } bdi { (prose(why)) } } }
                p.meta {
                    @if version.revision() == fact.revision() { span.badge.accent { "latest" } }
                    (byline(version))
                    span { (version.kind) ", " (version.written_as()) @if version.pinned { ", pinned" } }
                }
            }
        }
    }
}

fn details(fact: &Fact, said: &Fact, from: &Origin, symbols: &[Symbol]) -> Markup {
    let (repeats, uses) = fact.repeats_and_uses();
    let expiry =
        fact.expires_at.filter(|&at| at > Timestamp::now() && fact.status != Status::Retired);
    html! {
        dl.details {
            dt { "Status" } dd { (capitalized(fact.status.as_str())) }
            dt { "Scope" } dd { (capitalized(fact.scope.as_str())) }
            dt { "Trust" } dd { (capitalized(fact.trust.as_str())) }
            dt { "Person" } dd { (fact.author.as_deref().unwrap_or("You")) }
            dt { "Agent" } dd { (agent(said.agent.as_deref().unwrap_or_default())) }
            @if let Some(session) = &said.session { dt { "Session" } dd { code { (session) } } }
            @if from.link.is_some() || from.title.is_some() { dt { "From" } dd { (origin(from)) } }
            dt { "Created" } dd { (ago(fact.created_at)) }
            dt { "Said again" } dd { @if repeats == 0 { "Not yet" } @else { (count(repeats as usize, "time")) } }
            dt { "Used" }
            dd {
                @if uses == 0 { "Not found by a search yet" }
                @else { "Found by a search on " (count(uses as usize, "day")) }
            }
            @if let Some(at) = expiry { dt { "Expires" } dd { (ago(at)) ", unless it is used" } }
            dt { "Files" }
            dd {
                @for path in &fact.paths {
                    p { code { (path) } @if fact.missing.contains(path) { " " span.badge.warn { "missing" } } }
                }
                @if fact.paths.is_empty() { span.aside { "None" } }
            }
            dt { "Symbols" }
            dd {
                @for symbol in symbols { p { code { (symbol) } small { (symbol.path) ":" (symbol.line) } } }
                @if symbols.is_empty() { span.aside { "None" } }
            }
            dt { "Id" } dd { code { (fact.id) } }
        }
    }
}

/// The script shows it as a dialog.
pub fn confirmation(view: View, fact: &Fact) -> Result<Page> {
    let visitor = view.visitor;
    editor::require_writer(visitor)?;
    let author =
        view.site.store().versions(fact)?.into_iter().next().and_then(|first| first.author);
    let me = visitor.member.as_ref().map(|member| &member.user);
    let role = view.site.role()?;
    let teammate = author.filter(|author| role < Role::Admin && Some(author) != me);
    let back = visitor.request.back().unwrap_or_else(|| visitor.link_to_fact(&fact.id));
    let content = html! {
        .card {
            form.confirmation method="post" action=(visitor.link(&format!("facts/{}/forget", fact.id))) {
                (csrf(visitor))
                input type="hidden" name="back" value=(back);
                input type="hidden" name="revision" value=(fact.revision());
                h2 { "Forget this fact?" }
                blockquote.quote dir="auto" { (prose(&fact.text)) }
                p {
                    @if let Some(author) = &teammate {
                        "It is from " (author) ", and only they or an admin can erase it. It will be retired."
                    } @else {
                        "It is erased with its versions and its words in history"
                        @if fact.scope == Scope::Project { ", on every machine that shares it" }
                        ". This cannot be undone. If in doubt, retire it."
                    }
                }
                .buttons {
                    a.button.later href=(back) data-cancels autofocus { "Cancel" }
                    button.button.danger { @if teammate.is_some() { "Retire" } @else { "Forget for good" } }
                }
            }
        }
    };
    Ok(Page::new(Section::Memory, "Forget a fact", content))
}
