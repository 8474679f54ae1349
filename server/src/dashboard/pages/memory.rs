//! Memory: the project's facts by kind, with search and filters.

use anyhow::Result;
use crosslore_memory::{Catalogue, Fact, Filter, Found, Kind, Query, Scope, Status};
use maud::{Markup, html};

use crate::dashboard::View;
use crate::dashboard::parts::{
    Control, Icon, Page, Section, callout, capitalized, count, degraded, empty, fact_row, heading,
    number, offset_pager, project_title, prose, select, tab, title_of,
};
use crate::dashboard::request::Visitor;

/// Of each kind, when all kinds are shown.
const FIRST_FEW: usize = 12;
const PAGE: usize = 100;
const MAX_RELATED: usize = 8;
const STATUSES: [Status; 4] =
    [Status::Active, Status::Candidate, Status::Quarantined, Status::Retired];

pub fn page(view: View) -> Result<Page> {
    let (visitor, request) = (view.visitor, &view.visitor.request);
    let kind = request.parsed("kind")?;
    let mut filter = Filter {
        words: request.field("q").trim(),
        status: request.parsed("status")?.unwrap_or(Status::Active),
        kind,
        scope: request.parsed("scope")?,
        from: request.given("from"),
        only_pinned: request.given("pinned").is_some(),
        offset: request.parsed("offset")?.filter(|_| kind.is_some()).unwrap_or(0),
        limit: if kind.is_some() { PAGE } else { FIRST_FEW },
    };
    let (store, project) = (view.site.store(), view.site.project());
    let mut catalogue = store.catalogue(project, &filter)?;
    // The last fact of the last page may just have been retired.
    if catalogue.facts.values().any(Vec::is_empty) {
        filter.offset = 0;
        catalogue = store.catalogue(project, &filter)?;
    }
    let related = related(view, &filter, &catalogue)?;
    let add = Control::new("Add a fact", "c").class("primary").link(visitor, &visitor.link("new"));
    let content = html! {
        (heading("Memory", lead(visitor, &catalogue), add))
        @if project.is_paused() {
            (callout("warn", prose("This project is paused, so agents are told nothing. `crosslore resume` turns memory on again.")))
        }
        #new-fact data-fact {}
        @if catalogue.statuses.is_empty() { (first_steps(visitor)) } @else {
            (filters(visitor, &filter, &catalogue))
            #results {
                @if let Some(why) = view.site.words_only().filter(|_| !filter.words.is_empty()) {
                    (degraded(&why))
                }
                (kinds(visitor, &filter, &catalogue))
                @for (&kind, facts) in &catalogue.facts {
                    (group(visitor, &filter, kind, facts, catalogue.kinds[&kind]))
                }
                @if !related.is_empty() {
                    h2.group { "Related" }
                    ul.card { @for fact in &related { (fact_row(visitor, fact)) } }
                } @else if catalogue.facts.is_empty() {
                    (empty(Icon::Search, "No fact matches", "Try fewer words or another filter. Ask also searches what was said in sessions."))
                }
            }
        }
    };
    Ok(Page::new(Section::Memory, "Memory", content))
}

/// What a search finds besides, when the words themselves find little.
fn related(view: View, filter: &Filter, catalogue: &Catalogue) -> Result<Vec<Fact>> {
    let shown: Vec<_> = catalogue.facts.values().flatten().map(|fact| &fact.id).collect();
    if filter.words.chars().count() < 3 || shown.len() >= FIRST_FEW || filter.offset > 0 {
        return Ok(Vec::new());
    }
    let (project, limit) = (Some(view.site.project()), FIRST_FEW + MAX_RELATED);
    let query = Query { text: filter.words, facts: true, project, limit, ..Query::default() };
    let facts = view.site.store().peek(&query)?.into_iter().filter_map(|hit| match hit.found {
        Found::Fact { fact, .. } => Some(*fact),
        Found::Turn(_) => None,
    });
    let is_new = |fact: &Fact| filter.admits(fact) && !shown.contains(&&fact.id);
    Ok(facts.filter(is_new).take(MAX_RELATED).collect())
}

fn lead(visitor: &Visitor, catalogue: &Catalogue) -> Markup {
    let with = |status| catalogue.statuses.get(&status).copied().unwrap_or(0);
    let waiting = with(Status::Candidate) + with(Status::Quarantined);
    html! {
        (count(with(Status::Active), "active fact")) " about " (project_title(&visitor.project.name)) "."
        @if waiting > 0 {
            " " a href=(visitor.link("review")) { (number(waiting)) " more to review" } "."
        }
        @if !visitor.may_write() { " Your key may only read." }
    }
}

fn first_steps(visitor: &Visitor) -> Markup {
    let advice = match visitor.is_on_a_server() {
        true => {
            "Run `crosslore join` with this server's address in the project's folder. What your agents learn there then appears here."
        }
        false => {
            "Run `crosslore install --all`, and tell an agent how this project works. `crosslore import` reads your past sessions."
        }
    };
    empty(Icon::Memory, "Nothing is remembered yet", advice)
}

fn filters(visitor: &Visitor, filter: &Filter, catalogue: &Catalogue) -> Markup {
    let request = &visitor.request;
    let statuses = STATUSES.map(|it| (it.as_str(), capitalized(it.as_str())));
    let scopes = Scope::WORDS.iter().map(|&scope| (scope, capitalized(scope)));
    let sources = catalogue.sources.iter().map(|name| (name.as_str(), title_of(name)));
    html! {
        form.filters action="/" role="search" data-instant {
            input type="hidden" name="project" value=(visitor.project.key);
            input type="hidden" name="kind" value=(request.field("kind"));
            label.search {
                (Icon::Search)
                input type="search" name="q" value=(request.field("q")) placeholder="Search facts"
                    aria-label="Search facts" autocomplete="off" data-key="/";
                kbd aria-hidden="true" { "/" }
            }
            (select(("status", "Status"), filter.status.as_str(), statuses))
            @if !visitor.is_on_a_server() {
                (select(("scope", "Scope"), request.field("scope"), [("", "Any scope".into())].into_iter().chain(scopes)))
            }
            (select(("from", "From"), request.field("from"), [("", "From anyone")].into_iter().chain(sources)))
            label.toggle { input type="checkbox" name="pinned" checked[filter.only_pinned]; "Pinned" }
            button.button.unscripted { "Search" }
        }
    }
}

fn kinds(visitor: &Visitor, filter: &Filter, catalogue: &Catalogue) -> Markup {
    let here = visitor.request.here().with("offset", "");
    let mut kinds = catalogue.kinds.clone();
    kinds.extend(filter.kind.filter(|kind| !kinds.contains_key(kind)).map(|kind| (kind, 0)));
    html! {
        nav.tabs aria-label="Kinds" {
            (tab(&here.with("kind", ""), filter.kind.is_none(), html! { "All" small { (number(kinds.values().sum())) } }))
            @for (kind, total) in kinds {
                (tab(&here.with("kind", kind), filter.kind == Some(kind), html! { (plural(kind)) small { (number(total)) } }))
            }
        }
    }
}

fn group(visitor: &Visitor, filter: &Filter, kind: Kind, facts: &[Fact], total: usize) -> Markup {
    let here = visitor.request.here();
    html! {
        section {
            h2.group.{ "kind-" (kind) } { (plural(kind)) small { (number(total)) } }
            ul.card {
                @for fact in facts { (fact_row(visitor, fact)) }
                @if filter.kind.is_none() && total > facts.len() {
                    li.more { a href=(here.with("kind", kind)) { "Show all " (number(total)) } }
                }
            }
            @if filter.kind.is_some() { (offset_pager(&here, filter.offset, PAGE, total)) }
        }
    }
}

fn plural(kind: Kind) -> String {
    capitalized(kind.as_str()) + if kind == Kind::Environment { "" } else { "s" }
}
