//! What several pages are built from.

mod control;
mod fact;
mod frame;
mod icon;
mod text;

use maud::{Markup, html};

pub use control::{Control, csrf, select};
pub use fact::{badges, byline, fact_row, sentence};
pub use frame::{Page, Section, bare_document, document};
pub use icon::{Icon, logo};
pub use text::{
    agent, ago, capitalized, count, number, origin, project_title, prose, sentence_of, title_of,
    tone,
};

use super::request::Link;

pub fn heading(title: &str, lead: Markup, controls: Markup) -> Markup {
    html! { header.heading { div { h1 { (title) } p.lead { (lead) } } (controls) } }
}

/// `advice` says what to do next.
pub fn empty(icon: Icon, title: &str, advice: &str) -> Markup {
    html! { .empty { (icon) h2 { (title) } p { (prose(advice)) } } }
}

pub fn callout(level: &str, content: Markup) -> Markup {
    html! { .callout.(level) { (Icon::Alert) div { (content) } } }
}

pub fn degraded(why: &str) -> Markup {
    callout("warn", html! { strong { "Degraded. " } "Search is by words only: " (prose(why)) "." })
}

pub fn tab(link: &Link, is_current: bool, label: Markup) -> Markup {
    html! { a href=(link) aria-current=[is_current.then_some("true")] { (label) } }
}

pub fn pager(earlier: Option<(&str, Link)>, later: Option<(&str, Link)>) -> Markup {
    html! {
        @if earlier.is_some() || later.is_some() {
            nav.pager aria-label="Pages" {
                @if let Some((label, link)) = earlier {
                    a.button href=(link) data-key="[" { (Icon::Left) (label) }
                }
                @if let Some((label, link)) = later {
                    a.button.later href=(link) data-key="]" { (label) (Icon::Right) }
                }
            }
        }
    }
}

/// For a list of `total` items, of which the page shows `size` from `offset` on.
pub fn offset_pager(here: &Link, offset: usize, size: usize, total: usize) -> Markup {
    let (previous, next) = (offset.saturating_sub(size), offset.saturating_add(size));
    pager(
        (offset > 0).then(|| ("Previous", here.with("offset", previous))),
        (next < total).then(|| ("Next", here.with("offset", next))),
    )
}
