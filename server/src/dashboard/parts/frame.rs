//! What stands around every page: the head, the sidebar, the notice and the list of keys.

use maud::{DOCTYPE, Markup, html};

use super::{Icon, csrf, logo, project_title};
use crate::dashboard::assets;
use crate::dashboard::request::{Link, Visitor};

const KEYS: [(&str, &str); 12] = [
    ("1 … 6", "Go to a page"),
    ("/", "Search"),
    ("j k", "Next and previous item"),
    ("Enter", "Open it"),
    ("c", "Add a fact"),
    ("e", "Edit"),
    ("p", "Pin or unpin"),
    ("r f", "Retire, forget"),
    ("a d", "Accept, drop"),
    ("u", "Undo a retirement"),
    ("[ ]", "Earlier, later"),
    ("Esc", "Cancel"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Memory,
    Review,
    Briefing,
    Timeline,
    Ask,
    Health,
}

/// Each one's page, label and icon.
const SECTIONS: [(Section, &str, &str, Icon); 6] = [
    (Section::Memory, "", "Memory", Icon::Memory),
    (Section::Review, "review", "Review", Icon::Review),
    (Section::Briefing, "briefing", "Briefing", Icon::Briefing),
    (Section::Timeline, "timeline", "Timeline", Icon::Timeline),
    (Section::Ask, "ask", "Ask", Icon::Search),
    (Section::Health, "health", "Health", Icon::Health),
];

pub struct Page {
    pub section: Section,
    /// Never a fact's words, which a browser's history would keep after they are forgotten.
    pub title: &'static str,
    pub content: Markup,
    /// What the last change did.
    pub notice: Option<Markup>,
}

impl Page {
    pub fn new(section: Section, title: &'static str, content: Markup) -> Self {
        Self { section, title, content, notice: None }
    }
}

pub fn bare_document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · crosslore" }
                link rel="icon" href=(assets::link("icon.svg"));
                link rel="stylesheet" href=(assets::link("style.css"));
                // Not deferred, so that the chosen theme is there for the first paint.
                script src=(assets::link("app.js")) {}
            }
            body { (body) }
        }
    }
}

pub fn document(visitor: &Visitor, Page { section, title, content, notice }: Page) -> Markup {
    let body = html! {
        a.skip href="#main" { "Skip to the content" }
        (sidebar(visitor, section))
        main #main tabindex="-1" { (content) }
        #notice role="status" { @if let Some(notice) = notice { .toast { (notice) } } }
        dialog #keys aria-labelledby="keys-title" {
            h2 #keys-title { "Keyboard" }
            dl.keys {
                @for (keys, meaning) in KEYS {
                    div {
                        dt { (meaning) }
                        dd { @for key in keys.split(' ') { @if key == "…" { (key) } @else { kbd { (key) } } } }
                    }
                }
            }
            form.buttons method="dialog" { button.button { "Close" } }
        }
    };
    bare_document(&format!("{title} · {}", project_title(&visitor.project.name)), body)
}

fn sidebar(visitor: &Visitor, current: Section) -> Markup {
    html! {
        header.sidebar {
            a.brand href=(visitor.link("")) aria-label="crosslore" { (logo()) }
            (switcher(visitor, SECTIONS[current as usize].1))
            nav.sections aria-label="Sections" {
                @for (key, (section, page, label, icon)) in (1..).zip(SECTIONS) {
                    a href=(visitor.link(page)) data-key=(key as u8)
                        aria-current=[(section == current).then_some("page")] {
                        (icon) span { (label) } kbd aria-hidden="true" { (key as u8) }
                    }
                }
            }
            .tools {
                p.person {
                    @match &visitor.member {
                        Some(member) => { strong { (member.user) } (member.role) },
                        None => "This machine",
                    }
                }
                button.button.quiet.scripted data-shows="keys" data-key="?" title="Keyboard (?)" {
                    (Icon::Keyboard) span.unseen { "Keyboard" }
                }
                button.button.quiet.scripted data-theme-switch title="Light or dark" {
                    (Icon::Theme) span.unseen { "Light or dark" }
                }
                @if visitor.is_on_a_server() {
                    form method="post" action=(visitor.link("sign-out")) data-plain {
                        (csrf(visitor))
                        button.button.quiet title="Sign out" { (Icon::Leave) span.unseen { "Sign out" } }
                    }
                }
            }
        }
    }
}

fn switcher(visitor: &Visitor, page: &str) -> Markup {
    html! {
        details.switcher {
            summary aria-label={ "Project: " (visitor.project.name) } {
                span { (project_title(&visitor.project.name)) } (Icon::Switch)
            }
            .menu {
                @for choice in &visitor.choices {
                    a href=(Link::to(page).with("project", &choice.key))
                        aria-current=[(choice.key == visitor.project.key).then_some("true")] {
                        strong { (project_title(&choice.name)) } small { (choice.place) }
                    }
                }
                @if visitor.is_on_a_server() {
                    a href=(Link::to("sign-in")) { strong { "Sign in to another project…" } }
                } @else if visitor.choices.len() == 1 {
                    p { "Other projects appear once an agent has worked in them." }
                }
            }
        }
    }
}
