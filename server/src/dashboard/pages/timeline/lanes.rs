//! A lane for each agent, with its sessions, facts, file edits and collisions.
//!
//! Marks that would cover each other are drawn as one, so that a year costs no more than a day.

use std::collections::BTreeMap;

use crosslore_memory::{Activity, Collision, Kind, Lane};
use maud::{Markup, html};

use super::period::{Period, percent};
use super::session_link;
use crate::dashboard::parts::{agent, count, title_of, tone};
use crate::dashboard::request::Visitor;

/// Across a lane: for thin marks, and for round ones.
const FINE: i64 = 280;
const COARSE: i64 = 90;
const MAX_LINES: usize = 5;

pub fn draw(visitor: &Visitor, period: &Period, activity: &Activity) -> Markup {
    html! {
        @for (name, lane) in &activity.lanes {
            @let collisions = activity.collisions.iter().filter(|it| it.sessions.iter().any(|session| session.0 == *name));
            .lane.(tone(name)) {
                p { (agent(name)) small { (summary(lane)) } }
                svg role="img" aria-label={ (title_of(name)) ": " (summary(lane)) } {
                    @for (at, _) in period.ticks() {
                        line.grid x1=(percent(period.across(at))) x2=(percent(period.across(at))) y1="0" y2="100%" {}
                    }
                    (sessions(visitor, period, name, lane))
                    (touches(period, lane))
                    (facts(visitor, period, lane))
                    (self::collisions(period, collisions.collect()))
                }
            }
        }
        .lane.axis aria-hidden="true" {
            p {}
            svg { @for (at, label) in period.ticks() { text x=(percent(period.across(at))) dx="4" y="17" { (label) } } }
        }
    }
}

pub fn legend() -> Markup {
    html! {
        p.legend {
            span { svg { rect.session x="0" y="3" width="14" height="8" rx="3" {} } "Session" }
            span { svg { circle.decision cx="7" cy="7" r="4.5" {} } "Decision" }
            span { svg { circle.fact cx="7" cy="7" r="3.5" {} } "Other fact" }
            span { svg { rect.touch x="6" y="2" width="2" height="10" {} } "File edit" }
            span { svg { path.collision d="M7 1.5 13 12H1z" {} } "Same file within 15 minutes" }
        }
    }
}

fn summary(lane: &Lane) -> String {
    match lane.sessions.len() {
        0 => count(lane.facts.len(), "fact"),
        sessions => count(sessions, "session"),
    }
}

fn sessions(visitor: &Visitor, period: &Period, name: &str, lane: &Lane) -> Markup {
    html! {
        @for group in crowded(period, FINE, &lane.sessions, |session| session.1.start) {
            @let (id, during) = group[0];
            @let end = group.iter().map(|session| session.1.end).fold(during.end, i64::max);
            @let left = period.across(during.start).min(99.4);
            a href=(session_link(visitor, name, id)) tabindex="-1" {
                title { (count(group.len(), "session")) " from " (period.format(during.start, "%-d %b, %H:%M")) }
                rect.session x=(percent(left)) width=(percent((period.across(end) - left).max(0.6)))
                    y="24" height="12" rx="3" {}
            }
        }
    }
}

fn touches(period: &Period, lane: &Lane) -> Markup {
    html! {
        @for group in crowded(period, FINE, &lane.touches, |touch| touch.0) {
            rect.touch x=(percent(period.across(group[0].0))) y="41" width="2" height="10" {
                (tip(group.iter().map(|touch| touch.1.as_str())))
            }
        }
    }
}

fn facts(visitor: &Visitor, period: &Period, lane: &Lane) -> Markup {
    html! {
        @for group in crowded(period, COARSE, &lane.facts, |fact| fact.0) {
            @let decision = group.iter().find(|fact| fact.1 == Kind::Decision);
            @let (at, _, id, _) = decision.unwrap_or(&group[0]);
            a href=(visitor.link_to_fact(id)) tabindex="-1" {
                (tip(group.iter().map(|fact| fact.3.as_str())))
                circle.decision[decision.is_some()].fact[decision.is_none()] cx=(percent(period.across(*at)))
                    cy="13" r=(if decision.is_some() { 4.5 } else { 3.5 }) {}
            }
        }
    }
}

fn collisions(period: &Period, collisions: Vec<&Collision>) -> Markup {
    html! {
        @for group in crowded(period, COARSE, &collisions, |collision| collision.at) {
            a href="#collisions" tabindex="-1" {
                (tip(group.iter().map(|collision| collision.path.as_str())))
                svg x=(percent(period.across(group[0].at))) y="40" { path.collision d="M1 0 7.5 12h-13z" {} }
            }
        }
    }
}

/// `items`, grouped by which of `parts` of the period they lie in.
fn crowded<'a, T>(
    period: &Period,
    parts: i64,
    items: &'a [T],
    at: fn(&T) -> i64,
) -> Vec<Vec<&'a T>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for item in items {
        groups.entry(period.part(at(item), parts)).or_default().push(item);
    }
    groups.into_values().collect()
}

fn tip<'a>(texts: impl Iterator<Item = &'a str>) -> Markup {
    let mut lines = Vec::new();
    for text in texts {
        if lines.len() == MAX_LINES {
            lines.push("…");
            break;
        }
        lines.extend((!lines.contains(&text)).then_some(text));
    }
    html! { title { (lines.join("\n")) } }
}
