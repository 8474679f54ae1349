//! The form that adds or edits a fact. The script lifts it out of its page, into the fact's place.

use anyhow::Result;
use axum::http::StatusCode;
use crosslore_memory::{Fact, Kind, Scope, Status};
use maud::{Markup, html};

use crate::dashboard::View;
use crate::dashboard::parts::{
    Page, Section, badges, byline, callout, capitalized, csrf, prose, select, sentence_of,
};
use crate::dashboard::request::Visitor;
use crate::problem::Problem;

const SCOPES: [(Scope, &str); 3] = [
    (Scope::Project, "Project: everyone here"),
    (Scope::Personal, "Personal: me, here"),
    (Scope::Global, "Global: me, everywhere"),
];

#[derive(Default)]
struct Draft<'a> {
    text: &'a str,
    why: &'a str,
    kind: &'a str,
    scope: &'a str,
    /// Why it was not saved.
    trouble: Option<Markup>,
    is_overtaken: bool,
}

pub fn new_page(view: View) -> Result<Page> {
    require_writer(view.visitor)?;
    Ok(framed(view.visitor, None, Draft::default()))
}

pub fn page(view: View, fact: &Fact) -> Result<Page> {
    require_writer(view.visitor)?;
    let (text, why) = (&fact.text, fact.why.as_deref().unwrap_or_default());
    let (kind, scope) = (fact.kind.as_str(), fact.scope.as_str());
    Ok(framed(view.visitor, Some(fact), Draft { text, why, kind, scope, ..Draft::default() }))
}

/// What was typed, beside the fact as it is now. To save again is to know of both.
pub fn refused(view: View, now: Option<&Fact>, problem: &Problem) -> Page {
    let request = &view.visitor.request;
    let newer = now.filter(|now| now.revision() != request.field("revision"));
    let trouble = match newer {
        Some(newer) => html! {
            strong { "This fact changed while you were editing it." } " It now reads:"
            blockquote.newer {
                p dir="auto" { (prose(&newer.text)) }
                @if let Some(why) = &newer.why { p.why { "Why: " (prose(why)) } }
                p.meta { span { (newer.kind) } (badges(newer)) (byline(newer)) }
            }
            @if newer.status == Status::Retired {
                "It was retired or moved, and to save it brings it back as a " (newer.scope) " fact. "
            }
            "Your text is below. If you save it, the other stays among the fact's versions."
        },
        None if problem.status == StatusCode::NOT_FOUND => html! {
            strong { "This fact was forgotten while you were editing it." }
            " Your text is below, to add as a new fact."
        },
        None => sentence_of(&problem.message),
    };
    let [text, why, kind, scope] = ["text", "why", "kind", "scope"].map(|name| request.field(name));
    // What the person left alone follows the newer version.
    let kind =
        newer.filter(|_| kind == request.field("kind_was")).map_or(kind, |it| it.kind.as_str());
    let draft =
        Draft { text, why, kind, scope, trouble: Some(trouble), is_overtaken: newer.is_some() };
    framed(view.visitor, now, draft)
}

pub fn require_writer(visitor: &Visitor) -> Result<(), Problem> {
    let refusal = || Problem::forbidden("your key may only read; ask an admin for a writer's key");
    if visitor.may_write() { Ok(()) } else { Err(refusal()) }
}

fn framed(visitor: &Visitor, fact: Option<&Fact>, draft: Draft) -> Page {
    let title = if fact.is_some() { "Edit a fact" } else { "Add a fact" };
    let content =
        html! { header.heading { h1 { (title) } } .card { (form(visitor, fact, draft)) } };
    Page::new(Section::Memory, title, content)
}

fn form(visitor: &Visitor, fact: Option<&Fact>, draft: Draft) -> Markup {
    let action = visitor.link(&fact.map_or("new".into(), |fact| format!("facts/{}/edit", fact.id)));
    let back = visitor.request.back().unwrap_or_else(|| visitor.link(""));
    let guess = |label: &str| fact.is_none().then(|| ("", format!("{label}: from the text")));
    let kinds = Kind::WORDS.iter().map(|&kind| (kind, capitalized(kind)));
    let scopes = SCOPES.map(|(scope, label)| (scope.as_str(), label.to_owned()));
    html! {
        form.editor method="post" action=(action) {
            (csrf(visitor))
            input type="hidden" name="back" value=(back);
            input type="hidden" name="revision" value=[fact.map(Fact::revision)];
            input type="hidden" name="kind_was" value=[fact.map(|fact| fact.kind)];
            @if let Some(trouble) = draft.trouble {
                div role="alert" { (callout(if draft.is_overtaken { "warn" } else { "bad" }, trouble)) }
            }
            textarea name="text" aria-label="Fact" rows="2" required dir="auto" data-enter-submits
                placeholder="One sentence that will still hold next week" { (draft.text) }
            textarea name="why" aria-label="Why" rows="1" dir="auto" data-enter-submits
                placeholder="Why, if there is a reason" { (draft.why) }
            .buttons {
                (select(("kind", "Kind"), draft.kind, guess("Kind").into_iter().chain(kinds)))
                @if !visitor.is_on_a_server() {
                    (select(("scope", "Scope"), draft.scope, guess("Scope").into_iter().chain(scopes)))
                }
                a.button.later href=(back) data-cancels { "Cancel" }
                button.button.primary {
                    @if draft.is_overtaken { "Save mine" } @else { "Save" }
                    @if fact.is_some_and(|fact| fact.status == Status::Retired) { " and restore" }
                }
            }
        }
    }
}
