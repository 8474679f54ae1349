//! Briefing: what the next session of each agent is told, to the byte.

use anyhow::{Context, Result};
use crosslore_memory::Briefing;
use maud::{Markup, html};

use crate::dashboard::parts::{
    Icon, Page, Section, callout, count, empty, heading, number, prose, tab,
};
use crate::dashboard::request::Visitor;
use crate::dashboard::{Audience, Preview, View};

pub fn page(view: View) -> Result<Page> {
    let (visitor, mut audiences) = (view.visitor, view.site.audiences()?);
    audiences.sort_by_key(|audience| !audience.is_wired);
    let named = audiences.iter().find(|it| it.name == visitor.request.field("agent"));
    let audience = named.or(audiences.first()).context("nobody can be briefed")?;
    let Preview { briefing, budget, delivery, hindrance } = view.site.preview(audience)?;
    let lead = html! { "Exactly what the next session of " (audience.title) " is told." };
    let content = html! {
        (heading("Briefing", lead, html! {}))
        @if audiences.len() > 1 { (tabs(visitor, &audiences, audience)) }
        @if let Some(hindrance) = &hindrance { (callout("warn", prose(hindrance))) }
        @if briefing.text.is_empty() {
            (empty(Icon::Briefing, "Nothing to brief", "Active facts are briefed, unless the agent's instruction files say them already. Add one under Memory, or accept one under Review."))
        } @else {
            (size(&briefing, budget))
            pre.card #briefing tabindex="0" { @for line in briefing.text.split_inclusive('\n') { (linked(visitor, &briefing, line)) } }
            p.aside { (prose(&delivery)) }
        }
    };
    Ok(Page::new(Section::Briefing, "Briefing", content))
}

/// The agents that are not wired in wait behind a link.
fn tabs(visitor: &Visitor, audiences: &[Audience], chosen: &Audience) -> Markup {
    let (page, shows_all) = (visitor.link("briefing"), !chosen.is_wired);
    html! {
        nav.tabs aria-label="Agents" {
            @for other in audiences.iter().filter(|it| it.is_wired || shows_all) {
                @let label = html! { span.faint[!other.is_wired] { (other.title) } };
                (tab(&page.with("agent", other.name), other.name == chosen.name, label))
            }
            @if let Some(next) = audiences.iter().find(|it| !it.is_wired && !shows_all) {
                (tab(&page.with("agent", next.name), false, html! { span.faint { "Other agents…" } }))
            }
        }
    }
}

fn size(briefing: &Briefing, budget: usize) -> Markup {
    let (tokens, rules) = briefing.tokens();
    html! {
        .card.budget {
            p {
                span { strong { (number(tokens)) } " of " (number(budget)) " tokens" }
                span.meta {
                    span { (count(briefing.facts.len(), "fact")) " briefed" }
                    @if briefing.more > 0 { span { (number(briefing.more)) " more by search" } }
                    @if rules > 0 { span { (count(rules, "token")) " of rules on top" } }
                    span { (count(briefing.text.len(), "byte")) }
                }
            }
            progress value=(tokens) max=(budget) aria-label="Share of the budget" {}
        }
    }
}

/// A fact's id leads to its page. No character is added or lost.
fn linked(visitor: &Visitor, briefing: &Briefing, line: &str) -> Markup {
    let entry = line.strip_prefix("- [").and_then(|rest| rest.split_once(']'));
    html! {
        @match entry.filter(|(id, _)| briefing.facts.iter().any(|fact| fact.id == *id)) {
            Some((id, rest)) => span.entry { "- [" a href=(visitor.link_to_fact(id)) { (id) } "]" (rest) },
            None => span.faint[line.starts_with('<')] { (line) },
        }
    }
}
