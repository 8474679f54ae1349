//! One exchange of a session, around the turn that a search or a fact leads to.

use anyhow::Result;
use crosslore_memory::{Role, Session, Turn};
use maud::{Markup, html};

use crate::dashboard::View;
use crate::dashboard::parts::{
    Icon, Page, Section, agent, ago, capitalized, heading, origin, pager, title_of,
};
use crate::problem::Problem;

/// Of each turn beside the one that was asked for, on a fact's page.
const MAX_CHARS: usize = 500;

pub fn opening(view: View) -> Result<Page> {
    let request = &view.visitor.request;
    let session = Session { agent: request.field("agent"), id: request.field("id") };
    page(view, view.site.store().first_turn(session)?)
}

pub fn page(view: View, turn: Option<Turn>) -> Result<Page> {
    let turn = turn.ok_or_else(|| Problem::not_found("there is no such turn on this machine"))?;
    let from = view.site.store().origin(Session { agent: &turn.agent, id: &turn.session })?;
    let lead = html! { span.meta { (agent(&turn.agent)) (ago(turn.at)) (origin(&from)) } };
    let content = html! { (heading("Exchange", lead, html! {})) (exchange(view, &turn, true)?) };
    Ok(Page::new(Section::Ask, "Exchange", content))
}

pub fn exchange(view: View, turn: &Turn, is_whole: bool) -> Result<Markup> {
    let store = view.site.store();
    let turns = store.exchange(turn)?;
    let link = |id: &str| view.visitor.link(&format!("turns/{id}"));
    let [earlier, later] = store.exchanges_beside(&turns)?;
    let reopen = view.site.reopen(Session { agent: &turn.agent, id: &turn.session })?;
    Ok(html! {
        ol.card.exchange {
            @for other in &turns {
                @let is_it = other.id == turn.id;
                @let end = other.text.char_indices().nth(MAX_CHARS).filter(|_| !is_whole && !is_it);
                li.turn.{ "role-" (other.role) }.current[is_it] {
                    p.speaker { (speaker(other)) }
                    div {
                        p.said dir="auto" {
                            (other.text[..end.map_or(other.text.len(), |end| end.0)])
                            @if end.is_some() { "… " a href=(link(&other.id)) { "more" } }
                        }
                        @if let Some(error) = &other.error { p.failure { (Icon::Alert) (error) } }
                    }
                }
            }
        }
        @if let Some(command) = reopen { p.aside.reopen { "Reopen it with " code { (command) } } }
        (pager(earlier.map(|id| ("Earlier", link(&id))), later.map(|id| ("Later", link(&id)))))
    })
}

fn speaker(turn: &Turn) -> String {
    match (turn.role, turn.page) {
        (Role::Prompt, _) => "You".into(),
        (Role::Reply, _) => title_of(&turn.agent).into(),
        (_, Some(page)) => format!("Page {page}"),
        (role, _) => capitalized(role.as_str()),
    }
}
