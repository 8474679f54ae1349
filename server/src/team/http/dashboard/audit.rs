//! For admins: the project's audit log, newest first.

use anyhow::Result;
use axum::response::Response;
use crosslore_memory::team::admin::Entry;
use maud::{Markup, html};

use super::shown;
use crate::dashboard::pages::health::framed;
use crate::dashboard::parts::{ago, count, offset_pager};
use crate::dashboard::request::Visitor;
use crate::team::{Authority, Ledger};

const PAGE: usize = 50;

pub fn answer(ledger: &Ledger, admin: &Authority, visitor: &Visitor) -> Result<Response> {
    let total = ledger.audit(admin, None, 0, 0)?.head.seq.max(0) as usize;
    let offset = visitor.request.parsed("offset")?.unwrap_or(0);
    let last = total.saturating_sub(offset);
    let after = last.saturating_sub(PAGE);
    let entries = ledger.audit(admin, None, after as i64, last - after)?.entries;
    let content = html! {
        .card.table tabindex="0" role="group" aria-label="Audit log" {
            table {
                thead { tr { th { "Row" } th { "When" } th { "Who" } th { "Action" } th { "Subject" } } }
                tbody { @for entry in entries.iter().rev() { (row(visitor, entry)) } }
            }
        }
        (offset_pager(&visitor.request.here(), offset, PAGE, total))
    };
    let lead = format!("Every write, key change and refusal: {}.", count(total, "row"));
    Ok(shown(visitor, framed(visitor, "Audit log", &lead, content)))
}

fn row(visitor: &Visitor, Entry { seq, at, actor, key, action, subject, .. }: &Entry) -> Markup {
    let fact = subject.strip_prefix("fact ").and_then(|rest| rest.split(' ').next());
    html! {
        tr {
            td.faint { (seq) }
            td { (ago(*at)) }
            td title=(key) { (actor) }
            td { span.badge.bad[action == "refused"] { (action) } }
            td.subject title=(subject) {
                @match fact {
                    Some(id) if action == "erase" => { "fact " code { (id) } },
                    Some(id) => { "fact " a href=(visitor.link_to_fact(id)) { code { (id) } } },
                    None => (subject),
                }
            }
        }
    }
}
