//! Timeline: who did what and when, drawn and then listed.

mod chart;
mod lanes;
mod period;

use anyhow::Result;
use crosslore_memory::{Activity, Collision, Happening, Moment};
use jiff::Timestamp;
use maud::{Markup, html};

use crate::dashboard::View;
use crate::dashboard::parts::{
    Icon, Page, Section, agent, ago, count, empty, heading, number, tab,
};
use crate::dashboard::request::{Link, Visitor};
use period::{Period, RANGES};

const MAX_LISTED: usize = 10;

pub fn page(view: View) -> Result<Page> {
    let (visitor, store, project) = (view.visitor, view.site.store(), view.site.project());
    let latest = store.last_activity(project)?;
    let period = Period::asked_for(&visitor.request, latest)?;
    let activity = store.activity(project, &period.during)?;
    let content = html! {
        (heading("Timeline", lead(visitor, &activity), html! {}))
        @if latest.is_none() && activity.lanes.is_empty() {
            (empty(Icon::Timeline, "Nothing has happened yet", "Work with an agent in this project, or run `crosslore import` to read your past sessions."))
        } @else {
            (controls(visitor, &period))
            @if activity.lanes.is_empty() {
                (empty(Icon::Timeline, "Nothing in this period", "Choose a longer one, or go back."))
            } @else {
                .card.plot tabindex="0" role="group" aria-label="Activity, and a lane for each agent" {
                    (chart::draw(visitor, &period, &activity)) (lanes::draw(visitor, &period, &activity))
                }
                (lanes::legend())
                (lists(visitor, &activity))
            }
        }
    };
    Ok(Page::new(Section::Timeline, "Timeline", content))
}

fn lead(visitor: &Visitor, Activity { lanes, .. }: &Activity) -> Markup {
    let total = |of: fn(&_) -> usize| lanes.values().map(of).sum();
    let facts = count(total(|lane| lane.facts.len()), "new fact");
    html! {
        @if visitor.is_on_a_server() { (facts) ". Sessions stay on each member's machine." } @else {
            (count(total(|lane| lane.sessions.len()), "session")) ", "
            (count(total(|lane| lane.touches.len()), "file edit")) " and " (facts) " in this period."
        }
    }
}

fn controls(visitor: &Visitor, period: &Period) -> Markup {
    html! {
        .period {
            nav.tabs aria-label="Period" {
                @for range in &RANGES {
                    (tab(&period.link(visitor, range, 0), range.name == period.range.name, html! { (range.title) }))
                }
            }
            p {
                a.button.quiet href=(period.link(visitor, period.range, -1)) data-key="[" title="Earlier ([)" {
                    (Icon::Left) span.unseen { "Earlier" }
                }
                span { (period.title()) }
                @if period.during.end <= Timestamp::now().as_millisecond() {
                    a.button.quiet href=(period.link(visitor, period.range, 1)) data-key="]" title="Later (])" {
                        (Icon::Right) span.unseen { "Later" }
                    }
                }
            }
        }
    }
}

fn lists(visitor: &Visitor, Activity { collisions, latest, lanes }: &Activity) -> Markup {
    let mut facts: Vec<_> =
        lanes.iter().flat_map(|(name, lane)| lane.facts.iter().map(move |it| (name, it))).collect();
    facts.sort_unstable_by_key(|(_, fact)| -fact.0);
    html! {
        @if !collisions.is_empty() {
            h2.group { "Same-file collisions" small { (number(collisions.len())) } }
            ul.card #collisions { @for it in collisions.iter().take(MAX_LISTED) { (collision(visitor, it)) } }
        }
        @if !facts.is_empty() {
            h2.group { "Latest decisions and facts" }
            ul.card {
                @for (name, (at, kind, id, text)) in facts.into_iter().take(MAX_LISTED) {
                    (row(&visitor.link_to_fact(id), text, html! {
                        span.badge.{ "kind-" (kind) } { (kind) } (agent(name)) (ago(period::timestamp(*at)))
                    }))
                }
            }
        }
        @if !latest.is_empty() {
            h2.group { "Latest sessions" }
            ul.card { @for moment in latest { (session(visitor, moment)) } }
        }
    }
}

fn collision(visitor: &Visitor, Collision { path, at, gap, sessions }: &Collision) -> Markup {
    let [first, second] = sessions.each_ref().map(|(name, id)| {
        html! {
            a href=(session_link(visitor, name, id)) { (agent(name)) }
        }
    });
    html! {
        li.row {
            .words {
                p.text { code { (path) } }
                p.meta {
                    (first) span { "then" } (second)
                    span { @match gap / 60_000 { 0 => "within a minute", minutes => { (minutes) " min later" } } }
                    (ago(period::timestamp(*at)))
                }
            }
        }
    }
}

fn session(visitor: &Visitor, moment: &Moment) -> Markup {
    let Happening::Session { goal, branch, last_at } = &moment.what else { return html! {} };
    let [name, id] = [&moment.agent, &moment.session].map(|it| it.as_deref().unwrap_or_default());
    let goal: String = goal.as_deref().unwrap_or("No prompt").chars().take(400).collect();
    row(
        &session_link(visitor, name, id),
        &goal,
        html! {
            (agent(name)) @if let Some(branch) = branch { code { (branch) } } (ago(*last_at))
        },
    )
}

fn row(link: &Link, text: &str, meta: Markup) -> Markup {
    html! {
        li.row data-item tabindex="-1" {
            .words { a.text.clamped href=(link) dir="auto" data-key="Enter" { (text) } p.meta { (meta) } }
        }
    }
}

fn session_link(visitor: &Visitor, agent: &str, id: &str) -> Link {
    visitor.link("session").with("agent", agent).with("id", id)
}
