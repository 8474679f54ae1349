//! Words, numbers and times, as pages write them.

use crosslore_memory::Origin;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use maud::{Markup, html};

/// The agents that have a colour of their own, in the order of the tones in `theme.css`.
const AGENTS: [(&str, &str); 5] = [
    ("claude", "Claude Code"),
    ("codex", "Codex"),
    ("opencode", "OpenCode"),
    ("gemini", "Gemini CLI"),
    ("copilot", "Copilot CLI"),
];
const OTHER_TONES: usize = 3;

/// Text in which backticks mark code.
pub fn prose(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    html! {
        @if is_paired {
            @for (place, part) in text.split('`').enumerate() {
                @if place % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (text) }
    }
}

/// A project is named by its remote or its folder, whose end is enough to tell it by.
pub fn project_title(name: &str) -> &str {
    let parts: Vec<_> = name.split(['/', '\\']).collect();
    parts.last().filter(|_| parts.len() > 2).unwrap_or(&name)
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Errors and reasons are clauses.
pub fn sentence_of(clause: &str) -> Markup {
    html! { (prose(&capitalized(clause.trim_end_matches('.')))) "." }
}

pub fn number(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}

pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

pub fn ago(at: Timestamp) -> Markup {
    let local = at.to_zoned_datetime(TimeZone::system());
    let said = match Timestamp::now().duration_since(at).as_mins() {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..1440 => format!("{} h ago", minutes / 60),
        minutes @ 1440..20160 => format!("{} ago", count(minutes as usize / 1440, "day")),
        _ => local.strftime("%-d %b %Y").to_string(),
    };
    let exact = local.strftime("%Y-%m-%d %H:%M %Z");
    html! { time datetime=(format!("{at:.0}")) title=(exact) { (said) } }
}

/// The empty name is the person's own.
pub fn title_of(agent: &str) -> &str {
    let known = AGENTS.iter().find(|known| known.0 == agent);
    known.map_or(if agent.is_empty() { "By hand" } else { agent }, |known| known.1)
}

/// A class that gives an agent the same colour on every page.
pub fn tone(agent: &str) -> String {
    let other = || AGENTS.len() + agent.bytes().map(usize::from).sum::<usize>() % OTHER_TONES;
    match AGENTS.iter().position(|known| known.0 == agent) {
        _ if agent.is_empty() => "tone-none".into(),
        place => format!("tone-{}", place.unwrap_or_else(other)),
    }
}

pub fn agent(name: &str) -> Markup {
    html! { span.agent.(tone(name)) { (title_of(name)) } }
}

/// An import can name any address, so only the web's become links.
pub fn origin(Origin { title, link, .. }: &Origin) -> Markup {
    let address =
        link.as_ref().filter(|it| it.starts_with("https://") || it.starts_with("http://"));
    html! {
        @if let Some(address) = address {
            a href=(address) rel="noreferrer" target="_blank" title=(address) {
                (title.as_ref().unwrap_or(address))
            }
        } @else if let Some(name) = link.as_ref().or(title.as_ref()) { span { (name) } }
    }
}
