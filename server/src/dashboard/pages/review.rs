//! Review: what waits for a person's word, a key for each answer.

use anyhow::Result;
use crosslore_memory::{Conflict, Doubt, Fact};
use maud::{Markup, html};

use crate::dashboard::View;
use crate::dashboard::parts::{
    Control, Icon, Page, Section, badges, byline, capitalized, count, empty, heading, number,
    offset_pager, sentence, sentence_of, tab,
};
use crate::dashboard::request::Visitor;

const PAGE: usize = 40;

pub fn page(view: View) -> Result<Page> {
    let (visitor, request) = (view.visitor, &view.visitor.request);
    let all = view.site.doubts()?;
    let sorts: Vec<_> = all.chunk_by(|a, b| a.title() == b.title()).collect();
    let chosen = sorts.iter().find(|sort| sort[0].title() == request.field("only"));
    let doubts = chosen.copied().unwrap_or(&all);
    // The last item of the last page may just have been settled.
    let offset = request.parsed("offset")?.filter(|&offset| offset < doubts.len()).unwrap_or(0);
    let here = request.here().with("offset", "");
    let lead = html! {
        @match all.len() {
            0 => "Doubtful facts wait here for your word.",
            1 => "1 item waits for your word.",
            many => { (count(many, "item")) " wait for your word." },
        }
        @if !visitor.may_write() { " Your key may only read." }
    };
    let content = html! {
        (heading("Review", lead, html! {}))
        @if all.is_empty() {
            (empty(Icon::Check, "Nothing to review", "Contradictions, and quarantined, stale and candidate facts appear here as your agents work. Briefing shows what they are told now."))
        } @else {
            nav.tabs aria-label="Sorts of doubt" {
                (tab(&here.with("only", ""), chosen.is_none(), html! { "All" small { (number(all.len())) } }))
                @for sort in &sorts {
                    @let label = html! { (capitalized(sort[0].title())) small { (number(sort.len())) } };
                    (tab(&here.with("only", sort[0].title()), sort[0].title() == request.field("only"), label))
                }
            }
            ul.doubts data-focuses { @for doubt in doubts.iter().skip(offset).take(PAGE) { (item(visitor, doubt)) } }
            (offset_pager(&here, offset, PAGE, doubts.len()))
        }
    };
    Ok(Page::new(Section::Review, "Review", content))
}

fn item(visitor: &Visitor, doubt: &Doubt) -> Markup {
    let ids: Vec<_> = doubt.facts().iter().map(|fact| fact.id.as_str()).collect();
    let level = match doubt {
        Doubt::Conflict(_) | Doubt::Rivals(_) | Doubt::Quarantined(_) => "bad",
        Doubt::Stale(_) => "warn",
        Doubt::Candidate(_) | Doubt::Withheld(_) => "accent",
    };
    html! {
        li.card.doubt id={ "doubt-" (ids.join("-")) } data-item tabindex="-1" {
            p.reason { span.badge.(level) { (doubt.title()) } span { (sentence_of(&doubt.reason())) } }
            @match doubt {
                Doubt::Conflict(pair) => (conflict(visitor, pair)),
                Doubt::Rivals(pair) => (rivals(visitor, pair)),
                Doubt::Quarantined(fact) | Doubt::Stale(fact) | Doubt::Candidate(fact) | Doubt::Withheld(fact) => {
                    (side(visitor, None, fact, html! {
                        (Control::new("Accept", "a").post(visitor, fact, "accept"))
                        (Control::new("Edit", "e").open(visitor, fact, "edit"))
                        (Control::new("Drop", "d").post(visitor, fact, "retire"))
                    }))
                },
            }
        }
    }
}

fn conflict(visitor: &Visitor, Conflict { newer, older }: &Conflict) -> Markup {
    let settle = |control: Control, fact: &Fact, other: &Fact, verb| {
        let revision = other.revision();
        let fields = [("other", other.id.as_str()), ("other_revision", &revision)];
        control.fields(&fields).post(visitor, fact, verb)
    };
    html! {
        .pair {
            (side(visitor, Some("Newer"), newer, html! {
                (settle(Control::new("Keep the newer", "n"), newer, older, "prefer"))
                (Control::new("Edit", "e").open(visitor, newer, "edit"))
            }))
            (side(visitor, Some("Older"), older, html! {
                (settle(Control::new("Keep the older", "o"), older, newer, "prefer"))
                (Control::new("Edit", "").open(visitor, older, "edit"))
            }))
        }
        .controls.both { (settle(Control::new("Both hold", "b"), newer, older, "keep-both")) }
    }
}

fn rivals(visitor: &Visitor, Conflict { newer, older }: &Conflict) -> Markup {
    let keep = |control: Control, version: &Fact| {
        control.fields(&[("chosen", &version.revision())]).post(visitor, newer, "keep-version")
    };
    html! {
        .pair {
            (side(visitor, Some("Newer"), newer, html! {
                (keep(Control::new("Keep the newer", "n"), newer))
                (Control::new("Edit", "e").open(visitor, newer, "edit"))
            }))
            (side(visitor, Some("Older"), older, keep(Control::new("Keep the older", "o"), older)))
        }
    }
}

fn side(visitor: &Visitor, label: Option<&str>, fact: &Fact, controls: Markup) -> Markup {
    html! {
        .side id={ "side-" (fact.revision()) } data-fact {
            .words {
                @if let Some(label) = label { p.label { (label) } }
                (sentence(visitor, fact))
                p.meta { @if label.is_some() { (badges(fact)) } span { (fact.kind) } (byline(fact)) }
            }
            .controls { (controls) }
        }
    }
}
