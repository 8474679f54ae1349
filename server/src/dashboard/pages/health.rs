//! Health: whether each part works, and what to do where it does not.

use crosslore_memory::team::wire::Role;
use maud::{Markup, html};

use crate::dashboard::parts::{Page, Section, ago, count, heading, prose, sentence_of, tab};
use crate::dashboard::request::Visitor;
use crate::dashboard::{Check, Checks, Level};

/// The pages that an admin has besides.
const TABS: [(&str, &str); 4] = [
    ("health", "Status"),
    ("keys", "Members and keys"),
    ("rules", "Rules"),
    ("audit", "Audit log"),
];

pub fn page(visitor: &Visitor, sections: &[Checks]) -> Page {
    let all = || sections.iter().flat_map(|section| &section.checks);
    let with = |level| all().filter(|check| check.level == level).count();
    let lead = match (with(Level::Problem), with(Level::Degraded)) {
        (0, 0) => "Nothing is wrong.".into(),
        (0, _) => "It works, but search is degraded.".into(),
        (problems, _) => format!("{} to see to.", count(problems, "problem")),
    };
    let content = html! {
        @for Checks { title, checks } in sections {
            h2.group { (title) }
            ul.card { @for check in checks { (row(check)) } }
        }
    };
    framed(visitor, "Health", &lead, content)
}

pub fn framed(visitor: &Visitor, title: &'static str, lead: &str, content: Markup) -> Page {
    let is_admin = visitor.member.as_ref().is_some_and(|member| member.role == Role::Admin);
    let current = visitor.request.segments().first().copied();
    let content = html! {
        (heading(title, prose(lead), html! {}))
        @if is_admin {
            nav.tabs aria-label="Administration" {
                @for (page, label) in TABS { (tab(&visitor.link(page), current == Some(page), html! { (label) })) }
            }
        }
        (content)
    };
    Page::new(Section::Health, title, content)
}

fn row(Check { subject, level, what, fix, last }: &Check) -> Markup {
    let (class, word) = match level {
        Level::Ok => ("good", "ok"),
        Level::Note => ("", "note"),
        Level::Degraded => ("warn", "degraded"),
        Level::Problem => ("bad", "problem"),
    };
    html! {
        li.row.check {
            span { span.badge.(class) { (word) } }
            strong { (subject) }
            .words {
                p { (sentence_of(what)) }
                @if let Some(fix) = fix { p.why { span { "Fix: " } (prose(fix)) "." } }
            }
            @if let Some((what, at)) = last {
                p.aside { (what) " " @match at { Some(at) => (ago(*at)), None => "never" } }
            }
        }
    }
}
