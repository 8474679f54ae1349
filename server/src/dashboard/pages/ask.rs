//! Ask: searches facts and every tool's history, and leads to the sources.

use anyhow::Result;
use crosslore_memory::{Found, Hit, Query};
use maud::{Markup, html};

use crate::dashboard::View;
use crate::dashboard::parts::{
    Icon, Page, Section, agent, ago, badges, byline, degraded, empty, heading, origin,
    project_title, select, title_of,
};
use crate::dashboard::request::{Link, Visitor};
use crate::parse_since;
use crate::problem::Problem;

const HITS: usize = 20;
const MAX_EXCERPT_CHARS: usize = 280;
/// Stands on both sides of each match. No stored text has a control character.
const MARK: char = '\u{1}';

pub fn page(view: View) -> Result<Page> {
    let (visitor, request) = (view.visitor, &view.visitor.request);
    let since = request.given("since").map(parse_since).transpose();
    let query = Query {
        text: request.field("q").trim(),
        facts: request.field("in") != "history",
        history: request.field("in") != "facts" && !visitor.is_on_a_server(),
        project: Some(view.site.project()),
        everywhere: request.given("everywhere").is_some() && !visitor.is_on_a_server(),
        agent: request.given("agent"),
        since: since.map_err(|error| Problem::invalid("since", error))?,
        by: None,
        limit: HITS,
    };
    let hits = (!query.text.is_empty()).then(|| view.site.store().peek(&query)).transpose()?;
    let lead = match visitor.is_on_a_server() {
        true => "Search the team's facts. Sessions stay on each member's machine.",
        false => "Search the facts, and all that was said in any agent or imported tool.",
    };
    let content = html! {
        (heading("Ask", html! { (lead) }, html! {}))
        (filters(view)?)
        #results {
            @if let Some(why) = view.site.words_only() { (degraded(&why)) }
            @match hits.as_deref() {
                None => (empty(Icon::Search, "Ask in your own words", "A question, an error message or a file's name all work: “why did we drop Redis?”")),
                Some([]) => (empty(Icon::Search, "Nothing found", "Try other words, or wider filters. `crosslore import` reads past sessions and chat exports.")),
                Some(hits) => ol.card { @for hit in hits { (row(visitor, hit, query.everywhere)) } },
            }
        }
    };
    Ok(Page::new(Section::Ask, "Ask", content))
}

fn filters(view: View) -> Result<Markup> {
    let (visitor, request) = (view.visitor, &view.visitor.request);
    let corpora = [("", "Facts and history"), ("facts", "Facts"), ("history", "History")];
    let ages = [("", "Any time"), ("1d", "Last day"), ("7d", "Last week"), ("30d", "Last month")];
    let sources = view.site.store().sources()?;
    let agents = sources.iter().map(|name| (name.as_str(), title_of(name)));
    Ok(html! {
        form.filters action=(Link::to("ask")) role="search" data-instant {
            input type="hidden" name="project" value=(visitor.project.key);
            label.search.wide {
                (Icon::Search)
                input type="search" name="q" value=(request.field("q")) aria-label="Ask" data-key="/"
                    placeholder="What do you want to know?" autocomplete="off" autofocus[request.given("q").is_none()];
            }
            (select(("since", "Since"), request.field("since"), ages))
            @if !visitor.is_on_a_server() {
                (select(("in", "Search in"), request.field("in"), corpora))
                (select(("agent", "Tool"), request.field("agent"), [("", "Any tool")].into_iter().chain(agents)))
                label.toggle {
                    input type="checkbox" name="everywhere" checked[request.given("everywhere").is_some()];
                    "All projects"
                }
            }
            button.button.unscripted { "Search" }
        }
    })
}

fn row(visitor: &Visitor, hit: &Hit, names_project: bool) -> Markup {
    let excerpt = hit.excerpt(MAX_EXCERPT_CHARS, |words| format!("{MARK}{words}{MARK}"));
    let page = match &hit.found {
        Found::Fact { fact, .. } => format!("facts/{}", fact.id),
        Found::Turn(turn) => format!("turns/{}", turn.id),
    };
    let mut homes = visitor.choices.iter().filter(|it| Some(&it.name) == hit.project.as_ref());
    let home = homes.next().filter(|_| names_project && homes.next().is_none());
    let link = Link::to(&page).with("project", &home.unwrap_or(&visitor.project).key);
    html! {
        li.row data-item tabindex="-1" {
            .words {
                a.text href=(link) dir="auto" data-key="Enter" {
                    @for (place, part) in excerpt.split(MARK).enumerate() {
                        @if place % 2 == 1 { mark { (part) } } @else { (part) }
                    }
                }
                p.meta {
                    @match &hit.found {
                        Found::Fact { fact, .. } => { span.badge.accent { "fact" } (badges(fact)) (byline(fact)) },
                        Found::Turn(turn) => {
                            span.badge { (turn.role) }
                            @if turn.outdated { span.badge.warn { "outdated" } }
                            (agent(&turn.agent)) (ago(turn.at))
                        },
                    }
                    @if let Some(project) = hit.project.as_ref().filter(|_| names_project) { span { (project_title(project)) } }
                    @if let Some(via) = &hit.via { span { "via " (via) } }
                    (origin(&hit.origin))
                }
            }
        }
    }
}
