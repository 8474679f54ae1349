//! For admins: the rules that open every briefing in the workspace.

use anyhow::Result;
use axum::response::Response;
use crosslore_memory::team::admin::{MAX_RULES_BYTES, NewRules};
use crosslore_memory::team::wire::Member;
use maud::{Markup, html};

use super::{refused, shown};
use crate::dashboard::pages::health::framed;
use crate::dashboard::parts::{Page, callout, csrf, number, sentence_of};
use crate::dashboard::request::Visitor;
use crate::dashboard::response::redirect;
use crate::problem::Problem;
use crate::secret::sha256_hex;
use crate::team::{Authority, Ledger};

pub fn answer(
    ledger: &Ledger,
    admin: &Authority,
    visitor: &Visitor,
    member: &Member,
) -> Result<Response> {
    let request = &visitor.request;
    if !request.is_change {
        let notice = request.given("done").map(|_| html! { "Saved." });
        let page = page(visitor, member, &member.rules, &member.rules, None);
        return Ok(shown(visitor, Page { notice, ..page }));
    }
    let (typed, seen) = (request.field("rules"), request.field("revision"));
    let new = NewRules { workspace: None, rules: typed.into() };
    let problem = match ledger.replace_rules(admin, &new, Some(seen)) {
        Ok(_) => return Ok(redirect(&visitor.link("rules").with("done", "edit"))),
        Err(error) => Problem::from(error),
    };
    let now = ledger.rules(admin, None)?.rules;
    let trouble = html! {
        (sentence_of(&problem.message))
        @if sha256_hex(&now) != seen {
            " They now read:" blockquote.newer { p.said { (now) } }
            "Yours are below. Take over what you want to keep, and save again."
        }
    };
    Ok(refused(visitor, page(visitor, member, &now, typed, Some(trouble)), problem))
}

fn page(
    visitor: &Visitor,
    member: &Member,
    now: &str,
    typed: &str,
    trouble: Option<Markup>,
) -> Page {
    let content = html! {
        .card {
            form.editor method="post" action=(visitor.link("rules")) {
                (csrf(visitor))
                input type="hidden" name="revision" value=(sha256_hex(now));
                @if let Some(trouble) = trouble { div role="alert" { (callout("warn", trouble)) } }
                textarea.long name="rules" aria-label="Rules" rows="10"
                    placeholder="There are none yet. Write a few lines that every agent should follow." { (typed) }
                .buttons {
                    span.aside { "Up to " (number(MAX_RULES_BYTES)) " bytes. Members get them at their next sync." }
                    button.button.primary.later { "Save" }
                }
            }
        }
    };
    let lead = format!("They open the briefing in every project of {}.", member.workspace);
    framed(visitor, "Rules", &lead, content)
}
