//! A fact, as lists show it.

use crosslore_memory::{Fact, Scope, Status, Trust};
use maud::{Markup, html};

use super::{Control, Icon, agent, ago, prose};
use crate::dashboard::request::Visitor;

pub fn fact_row(visitor: &Visitor, fact: &Fact) -> Markup {
    html! {
        li.row.fact id={ "fact-" (fact.id) } data-item data-fact tabindex="-1" {
            .words { (sentence(visitor, fact)) p.meta { (badges(fact)) (byline(fact)) } }
            .controls { (Control::all_for(visitor, fact, true)) }
        }
    }
}

impl Control<'_> {
    pub fn all_for(visitor: &Visitor, fact: &Fact, as_icons: bool) -> Markup {
        let control = |label, key, icon| Control::new(label, key).icon(as_icons.then_some(icon));
        let (pin, verb) = if fact.pinned { ("Unpin", "unpin") } else { ("Pin", "pin") };
        html! {
            (control("Edit", "e", Icon::Edit).open(visitor, fact, "edit"))
            @match fact.status {
                Status::Active => (control(pin, "p", Icon::Pin).post(visitor, fact, verb)),
                Status::Retired => (control("Restore", "a", Icon::Restore).post(visitor, fact, "restore")),
                _ => (control("Accept", "a", Icon::Check).post(visitor, fact, "accept")),
            }
            @if fact.status != Status::Retired {
                (control("Retire", "r", Icon::Retire).post(visitor, fact, "retire"))
            }
            (control("Forget", "f", Icon::Forget).open(visitor, fact, "forget"))
        }
    }
}

/// Its text, which leads to its page, and its reason.
pub fn sentence(visitor: &Visitor, fact: &Fact) -> Markup {
    html! {
        a.text href=(visitor.link_to_fact(&fact.id)) dir="auto" data-key="Enter" { (prose(&fact.text)) }
        @if let Some(why) = &fact.why { p.why { span { "Why: " } bdi { (prose(why)) } } }
    }
}

/// Only what sets it apart from the usual fact.
pub fn badges(fact: &Fact) -> Markup {
    html! {
        @if fact.pinned { span.badge.accent { (Icon::Pin) "pinned" } }
        @match fact.status {
            Status::Active => {},
            Status::Quarantined => span.badge.bad { (fact.status) },
            Status::Candidate => span.badge.warn { (fact.status) },
            _ => span.badge { (fact.status) },
        }
        @if let Some(why) = fact.staleness() { span.badge.warn title=(why) { "stale" } }
        @if fact.scope != Scope::Project { span.badge { (fact.scope) } }
    }
}

pub fn byline(fact: &Fact) -> Markup {
    html! {
        (agent(fact.agent.as_deref().unwrap_or_default()))
        @if let Some(author) = &fact.author { span { (author) } }
        @match fact.trust {
            Trust::Stated => {},
            Trust::Agent => span { "saved by the agent" },
            trust => span { (trust) },
        }
        (ago(fact.updated_at))
    }
}
