//! The browsers that are signed in to the dashboard. A cookie is not a key: it opens only the
//! pages, and ends by itself.

use anyhow::Result;
use crosslore_memory::team::wire::Member;

use super::keys::{SELECT_MEMBERS, read_member};
use super::sql::values;
use super::{Ledger, now, random, sha256_hex};

pub const LOGIN_SECONDS: i64 = 7 * 24 * 3600;
/// For one key. Past it the oldest end.
const MAX_LOGINS: i64 = 20;

impl Ledger {
    /// Returns the browser's new cookie, which also opens the other projects that `old` did.
    pub(crate) fn sign_in(&self, member: &Member, old: &str) -> Result<String> {
        let cookie = random(32)?;
        let (old, new, key) = (&sha256_hex(old), &sha256_hex(&cookie), &member.key);
        self.administer(|sql| {
            let ended = "DELETE FROM logins WHERE at <= $1
                         OR hash = $2 AND key_id IN (SELECT id FROM keys WHERE project = $3)";
            sql.run(ended, &values![oldest(), old, &member.project_id])?;
            sql.run("UPDATE logins SET hash = $1 WHERE hash = $2", &values![new, old])?;
            sql.insert("logins (hash, key_id, at)", &[values![new, key, now()]])?;
            let surplus = "DELETE FROM logins WHERE key_id = $1 AND hash NOT IN (
                               SELECT hash FROM logins WHERE key_id = $1 ORDER BY at DESC LIMIT $2)";
            sql.run(surplus, &values![key, MAX_LOGINS])
        })?;
        Ok(cookie)
    }

    pub(crate) fn sign_out(&self, cookie: &str) -> Result<()> {
        self.write(|sql| {
            sql.run("DELETE FROM logins WHERE hash = $1", &values![&sha256_hex(cookie)])
        })
    }

    /// One for each project that the browser is signed in to, the latest first.
    pub(crate) fn signed_in(&self, cookie: &str) -> Result<Vec<Member>> {
        let query = format!(
            "{SELECT_MEMBERS} JOIN logins ON key_id = keys.id
             WHERE logins.hash = $1 AND at > $2 AND revoked_at IS NULL ORDER BY at DESC"
        );
        let read = |row: &mut _| Ok(read_member(row)?.0);
        self.read(|sql| sql.rows(&query, &values![&sha256_hex(cookie), oldest()], read))
    }
}

fn oldest() -> i64 {
    now() - LOGIN_SECONDS * 1000
}
