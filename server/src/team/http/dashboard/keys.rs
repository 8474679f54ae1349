//! For admins: the workspace's members, with their keys.

use anyhow::Result;
use axum::response::Response;
use crosslore_memory::team::admin::{IssuedKey, KeyRecord, NewKey};
use crosslore_memory::team::wire::{Member, Role};
use maud::{Markup, html};

use super::shown;
use crate::dashboard::no_such_page;
use crate::dashboard::pages::health::framed;
use crate::dashboard::parts::{Icon, Page, Section, ago, capitalized, count, csrf, select};
use crate::dashboard::request::Visitor;
use crate::dashboard::response::redirect;
use crate::problem::Problem;
use crate::team::{Authority, Ledger};

/// `path` is what follows `keys`.
pub fn answer(
    ledger: &Ledger,
    admin: &Authority,
    visitor: &Visitor,
    member: &Member,
    path: &[&str],
) -> Result<Response> {
    let request = &visitor.request;
    let issued = match (path, request.is_change) {
        ([], false) => None,
        ([], true) => {
            let new = NewKey {
                project: request.field("for").into(),
                workspace: Some(member.workspace.clone()),
                user: request.field("user").into(),
                role: request.parsed("role")?.unwrap_or(Role::Reader),
            };
            Some(ledger.create_key(admin, &new)?)
        }
        ([id, "revoke"], false) => {
            let key = ledger.keys(admin)?.into_iter().find(|key| key.id == *id);
            let key = key.ok_or_else(|| Problem::not_found("this workspace has no such key"))?;
            return Ok(shown(visitor, confirmation(visitor, member, &key)));
        }
        ([id, "revoke"], true) => {
            return ledger.revoke_key(admin, id).map(|_| redirect(&visitor.link("keys")));
        }
        _ => return Err(no_such_page().into()),
    };
    let (mut keys, projects) = (ledger.keys(admin)?, ledger.projects(admin)?);
    keys.sort_by_key(|key| (key.user.to_lowercase(), key.revoked_at.is_some()));
    let people: Vec<_> = keys.chunk_by(|a, b| a.user == b.user).collect();
    let roles = Role::WORDS.iter().map(|&role| (role, capitalized(role)));
    let content = html! {
        @if let Some(issued) = &issued { (new_key(issued)) }
        form.filters method="post" action=(visitor.link("keys")) {
            (csrf(visitor))
            input.grows type="text" name="user" required aria-label="Person" placeholder="A person's name" autocomplete="off";
            (select(("role", "Role"), "writer", roles))
            (select(("for", "Project"), &member.project, projects.iter().map(|it| (it.name.as_str(), &it.name))))
            button.button.primary { (Icon::Plus) "Make a key" }
        }
        @for keys in &people {
            h2.group { (keys[0].user) }
            ul.card { @for key in *keys { (row(visitor, member, key)) } }
        }
    };
    let active = people.iter().filter(|keys| keys[0].revoked_at.is_none()).count();
    let lead = format!("{} in the workspace {}.", count(active, "member"), member.workspace);
    Ok(shown(visitor, framed(visitor, "Members and keys", &lead, content)))
}

fn new_key(IssuedKey { key, record, .. }: &IssuedKey) -> Markup {
    html! {
        .callout.good role="alert" {
            (Icon::Key)
            div {
                p { strong { "The key for " (record.user) "." } " Copy it now: it is not shown again." }
                code.secret #new-key { (key) }
            }
        }
    }
}

fn row(visitor: &Visitor, member: &Member, key: &KeyRecord) -> Markup {
    html! {
        li.row id={ "key-" (key.id) } data-item tabindex="-1" {
            .words {
                p.text.faint[key.revoked_at.is_some()] { (capitalized(key.role.as_str())) " in " (key.project) }
                p.meta {
                    @if key.id == member.key { span.badge.accent { "this one" } }
                    @if let Some(at) = key.revoked_at { span.badge.bad { "revoked " (ago(at)) } }
                    code { (key.id) } span { "made " (ago(key.created_at)) }
                }
            }
            @if key.revoked_at.is_none() {
                a.button href=(visitor.link(&format!("keys/{}/revoke", key.id))) data-opens { "Revoke" }
            }
        }
    }
}

fn confirmation(visitor: &Visitor, member: &Member, key: &KeyRecord) -> Page {
    let content = html! {
        .card {
            form.confirmation method="post" action=(visitor.link(&format!("keys/{}/revoke", key.id))) {
                (csrf(visitor))
                h2 { "Revoke this key?" }
                p {
                    (key.user) " can then no longer reach " (key.project) " with " code { (key.id) }
                    ". This cannot be undone."
                    @if key.id == member.key { strong { " You are signed in with it." } }
                }
                .buttons {
                    a.button.later href=(visitor.link("keys")) data-cancels autofocus { "Cancel" }
                    button.button.danger { "Revoke" }
                }
            }
        }
    };
    Page::new(Section::Health, "Revoke a key", content)
}
