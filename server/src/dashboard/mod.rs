//! The dashboard: one set of pages, for a person's own store and for a team's.
//!
//! Pages are plain forms and links, which `assets/app.js` only makes quicker. Every text goes
//! through maud, which escapes it. Whoever serves them says who may look: [`serve_local`] for `ui`,
//! and the team server for its members.

mod actions;
pub(crate) mod assets;
mod local;
pub(crate) mod pages;
pub(crate) mod parts;
pub(crate) mod request;
pub(crate) mod response;
mod site;

use anyhow::Result;
use crosslore_memory::{Fact, NotFound};

pub(crate) use actions::act;
pub use local::{Opened, Owner, serve_local};
pub use site::{Audience, Check, Checks, Choice, Level, Preview, Site};

use crate::problem::Problem;
use pages::{ask, briefing, editor, fact, memory, review, timeline, turn};
use parts::Page;
use request::Visitor;

/// What a page is made from.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub visitor: &'a Visitor,
    pub site: &'a dyn Site,
}

impl View<'_> {
    fn fact(&self, id: &str) -> Result<Fact> {
        self.site.store().fact_anywhere(self.site.project(), id).map_err(|error| {
            if !error.is::<NotFound>() {
                return error;
            }
            Problem::not_found("there is no such fact; it may have been forgotten").into()
        })
    }
}

/// Any page but Health, which must not depend on the store.
pub(crate) fn show(view: View) -> Result<Page> {
    let page = match view.visitor.request.segments()[..] {
        [] => memory::page(view),
        ["new"] => editor::new_page(view),
        ["facts", id] => fact::page(view, &view.fact(id)?),
        ["facts", id, "edit"] => editor::page(view, &view.fact(id)?),
        ["facts", id, "forget"] => fact::confirmation(view, &view.fact(id)?),
        ["review"] => review::page(view),
        ["briefing"] => briefing::page(view),
        ["timeline"] => timeline::page(view),
        ["ask"] => ask::page(view),
        ["turns", id] => turn::page(view, view.site.store().turn(id)?),
        ["session"] => turn::opening(view),
        _ => Err(no_such_page().into()),
    }?;
    Ok(Page { notice: actions::outcome(view), ..page })
}

/// The page for a change that was refused. It keeps what the person typed.
pub(crate) fn show_refusal(view: View, problem: &Problem) -> Page {
    match view.visitor.request.segments()[..] {
        _ if !view.visitor.may_write() => pages::problem(view.visitor, problem),
        ["new"] => editor::refused(view, None, problem),
        ["facts", id, "edit"] => editor::refused(view, view.fact(id).ok().as_ref(), problem),
        _ => pages::problem(view.visitor, problem),
    }
}

pub(crate) fn no_such_page() -> Problem {
    Problem::not_found("there is no such page")
}
