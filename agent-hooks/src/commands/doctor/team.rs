//! Whether the project's server takes its key, and how sync is going.

use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_memory::Project;

use super::Check;
use crate::home::Home;
use crate::place;
use crate::team::{Client, Error, Membership, Report};
use crate::terminal::{describe, local_time};

const PATIENCE: Duration = Duration::from_secs(5);

pub fn check(home: &Home) -> Vec<Check> {
    if !Membership::file(home).exists() {
        return Vec::new();
    }
    checks(home).unwrap_or_else(|error| {
        vec![Check::problem(
            "team",
            describe(&error),
            "remove that cause, and run `crosslore sync`",
        )]
    })
}

fn checks(home: &Home) -> Result<Vec<Check>> {
    let (store, project) = home.here()?;
    let membership = Membership::of(home, &store, &project)?;
    let Some((membership, report)) = membership.zip(Report::of(home, &store, &project)?) else {
        return Ok(Vec::new());
    };
    let key = check_key(&membership);
    let sync = check_sync(&membership, &project, &report, key.fix.is_none());
    Ok([key].into_iter().chain(check_file(home)).chain(sync).collect())
}

/// A bad key explains the last error better than that error does.
pub fn check_sync(
    membership: &Membership,
    project: &Project,
    report: &Report,
    is_key_good: bool,
) -> Vec<Check> {
    let failure = report.last_error.as_ref().filter(|_| is_key_good);
    let failure = membership.hold(project).map(|hold| hold.to_string()).or(failure.cloned());
    let sync = match (failure, report.last_sync) {
        (Some(failure), _) => {
            Check::problem("sync", failure, "see to that, and run `crosslore sync`")
        }
        (_, Some(at)) => Check::ok("sync", format!("last worked at {}", local_time(at))),
        (_, None) => Check::note("sync", "it has not run yet".into()),
    };
    let remarks = report.remarks().into_iter().map(|remark| Check::note("sync", remark));
    [sync].into_iter().chain(remarks).collect()
}

fn check_key(membership: &Membership) -> Check {
    let Membership { server, key, member: joined, folder, .. } = membership;
    let problem = |what: String| {
        let fix = format!("ask an admin for a key, and run `crosslore join {server}` with it");
        Check::problem("team", what, fix)
    };
    match Client::hurried(server, key, Instant::now() + PATIENCE).member() {
        Ok(member) if member.project_id != joined.project_id => problem(format!(
            "the key is mismatched: it is for the project {} on {server}, not the {} that was joined",
            member.project, joined.project
        )),
        Ok(member) if membership.is_mismatched(&place::of(folder)) => problem(format!(
            "the key is mismatched: the project {} on {server} has another remote than this \
                 checkout",
            member.project
        )),
        Ok(member) => Check::ok(
            "team",
            format!("{} on {server}, as {} ({})", member.project, member.user, member.role),
        ),
        Err(Error::Refused { status: 401, cause, .. }) if cause.code == "revoked_key" => {
            problem(format!("the key {} was revoked on {server}", joined.key))
        }
        Err(Error::Refused { status: 401, .. }) => {
            problem(format!("the key is wrong: {server} does not know it"))
        }
        Err(error) => Check::problem(
            "team",
            error.to_string(),
            "memory works meanwhile, and catches up when the server is back",
        ),
    }
}

#[cfg(unix)]
fn check_file(home: &Home) -> Option<Check> {
    use std::os::unix::fs::PermissionsExt;

    let file = Membership::file(home);
    (file.metadata().ok()?.permissions().mode() & 0o077 != 0).then(|| {
        let what = format!("other users may read the keys in {}", file.display());
        Check::problem("team", what, "give that file the mode 600")
    })
}

#[cfg(not(unix))]
fn check_file(_: &Home) -> Option<Check> {
    None
}
