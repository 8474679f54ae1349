//! The routes for keys, projects, rules and the audit log. The ledger decides who may do what.

use anyhow::Result;
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::routing::{delete, get, put};
use axum::{Json, Router};
use crosslore_memory::team::admin::{
    AuditPage, Findings, IssuedKey, KeyRecord, Listing, NewKey, NewRules, ProjectRecord, TeamRules,
};
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::input::{Body, Parameters};
use super::visit::Visit;
use crate::problem::Problem;
use crate::team::{Authority, Ledger};

type Answer<T> = Result<Json<T>, Problem>;

pub fn routes() -> Router {
    Router::new()
        .route("/v1/keys", get(keys).post(create_key))
        .route("/v1/keys/{id}", delete(revoke_key))
        .route("/v1/projects", get(projects))
        .route("/v1/rules", put(set_rules))
        .route("/v1/audit", get(audit))
        .route("/v1/verify", get(verify))
}

/// A visit with an admin's key.
struct Admin(Visit, Authority);

impl<S: Sync> FromRequestParts<S> for Admin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let visit = Visit::from_request_parts(parts, state).await?;
        Authority::of(&visit.member).map(|authority| Self(visit, authority))
    }
}

impl Admin {
    async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Ledger, &Authority) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let Self(visit, authority) = self;
        visit.run(move |node, _| work(&node.ledger, &authority)).await.map(Json)
    }
}

async fn keys(admin: Admin) -> Answer<Listing<KeyRecord>> {
    admin.run(|ledger, authority| Ok(Listing { results: ledger.keys(authority)? })).await
}

async fn create_key(admin: Admin, Body(new): Body<NewKey>) -> Answer<IssuedKey> {
    admin.run(move |ledger, authority| ledger.create_key(authority, &new)).await
}

async fn revoke_key(admin: Admin, id: Result<Path<String>, PathRejection>) -> Answer<KeyRecord> {
    let Path(id) = id.map_err(|_| Problem::invalid("id", "`id` is not text"))?;
    admin.run(move |ledger, authority| ledger.revoke_key(authority, &id)).await
}

async fn projects(admin: Admin) -> Answer<Listing<ProjectRecord>> {
    admin.run(|ledger, authority| Ok(Listing { results: ledger.projects(authority)? })).await
}

async fn set_rules(admin: Admin, Body(new): Body<NewRules>) -> Answer<TeamRules> {
    admin.run(move |ledger, authority| ledger.set_rules(authority, &new)).await
}

#[derive(Deserialize)]
struct Stretch {
    project: Option<String>,
    #[serde(default)]
    after: u64,
    limit: Option<usize>,
}

async fn audit(admin: Admin, Parameters(stretch): Parameters<Stretch>) -> Answer<AuditPage> {
    let Stretch { project, after, limit } = stretch;
    let (after, limit) = (after.try_into().unwrap_or(i64::MAX), limit.unwrap_or(100));
    admin
        .run(move |ledger, authority| ledger.audit(authority, project.as_deref(), after, limit))
        .await
}

/// Any member may have their own project checked. Checks take turns, since each holds a connection
/// to the database for long.
async fn verify(visit: Visit) -> Answer<Findings> {
    static TURNS: Semaphore = Semaphore::const_new(1);
    let turn = TURNS.acquire().await;
    let findings = visit.run(move |node, member| {
        let _turn = turn;
        node.ledger.verify_project(&member.project_id)
    });
    findings.await.map(Json)
}
