//! A request whose key is good, and what its handler may do with it.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use crosslore_memory::team::Mirror;
use crosslore_memory::team::wire::{Member, Role};

use crate::problem::Problem;
use crate::team::Node;

/// To tell the sender why it failed, a closure's error is a [`Problem`].
#[derive(Clone)]
pub struct Visit {
    pub node: Arc<Node>,
    pub member: Member,
}

impl Visit {
    pub fn require(&self, role: Role) -> Result<(), Problem> {
        let has = self.member.role;
        if has >= role {
            return Ok(());
        }
        let message = format!(
            "this takes the role {role}, and the key's is {has}; ask an admin for another key"
        );
        Err(Problem::forbidden(message))
    }

    /// Runs `work` where it may wait for the database.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Node, &Member) -> Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let Self { node, member } = self.clone();
        blocking(move || work(&node, &member)).await
    }

    /// See [`Node::read`].
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Mirror) -> Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        self.run(|node, member| node.read(member, work)).await
    }

    /// See [`Node::change`]. It takes a writer.
    pub async fn change<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Mirror) -> Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        self.require(Role::Writer)?;
        self.run(|node, member| node.change(member, work)).await
    }
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(parts.extensions.get().cloned().ok_or_else(|| anyhow!("a route is outside the gate"))?)
    }
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T, Problem> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(|_| anyhow!("a request panicked"))??)
}
