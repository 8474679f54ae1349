//! Files that an application keeps in a project's memory, byte for byte.
//!
//! A file is a row and no event: it is rewritten often, and `forget` must be able to cut a sentence
//! out of it. Its lines are events, so that search finds them; see [`lines`].

mod lines;
mod merge;

use anyhow::{Context, Result, bail, ensure};

pub(crate) use merge::FileCopy;

use crate::briefing::Entry;
use crate::redact::find_any_secret;
use crate::{Listing, Project, Scope, Status, Store};

const MAX_FILE_BYTES: usize = 256 << 10;
const MAX_FILE_LINES: usize = 5000;
/// For each project.
const MAX_FILES: usize = 1000;
const MAX_BYTES_OF_ALL: usize = 4 << 20;

/// A condition for SQL: the row's `path` is `?1`, or is in that folder.
pub(crate) const AT_OR_UNDER: &str = "(path = ?1 OR path > ?1 || '/' AND path < ?1 || '0')";

/// A row of `files`.
struct File {
    id: i64,
    space: i64,
    /// Who wrote it last.
    agent: String,
    text: String,
}

/// One application's access to the files of a project. A path has a `/` before each name, and a
/// folder exists for as long as a file is in it. Each change is one transaction.
pub struct Files<'a> {
    store: &'a Store,
    project: &'a Project,
    agent: &'a str,
}

impl Store {
    pub fn files<'a>(&'a self, project: &'a Project, agent: &'a str) -> Files<'a> {
        Files { store: self, project, agent }
    }
}

impl Files<'_> {
    /// The path and the size in bytes of each file at or under `top`, in order.
    pub fn list(&self, top: &str) -> Result<Vec<(String, usize)>> {
        let sql = format!(
            "SELECT path, octet_length(text), min(space) FROM files WHERE {} AND {AT_OR_UNDER}
             GROUP BY path ORDER BY path",
            self.project.holds()
        );
        self.store.memory.rows(&sql, [top], |row| Ok((row.get(0)?, row.get::<_, u32>(1)? as usize)))
    }

    pub fn read(&self, path: &str) -> Result<Option<String>> {
        Ok(self.file(path)?.map(|file| file.text))
    }

    /// The project's active facts, a line each as in a briefing: pinned ones, then the most
    /// trusted, then the newest.
    pub fn facts(&self) -> Result<Vec<String>> {
        let active = Listing { status: Some(Status::Active), offset: 0, limit: None };
        let mut facts = self.store.list(self.project, &active)?;
        facts.sort_by_key(|fact| std::cmp::Reverse((fact.pinned, fact.trust)));
        Ok(facts.into_iter().map(|fact| Entry::new(fact).line()).collect())
    }

    pub fn create(&self, path: &str, text: &str) -> Result<()> {
        self.store.write(|| {
            self.ensure_free(path)?;
            let sql = "INSERT INTO files (space, path, agent, text) VALUES (?, ?, '', '')";
            self.store.memory.run(sql, (self.project.space(Scope::Personal), path))?;
            self.rewrite(path, |_| Ok(text.into()))
        })
    }

    /// Replaces the text with what `edit` makes of it. No other write comes in between.
    pub fn edit(&self, path: &str, edit: impl Fn(&str) -> Result<String>) -> Result<()> {
        self.store.write(|| self.rewrite(path, &edit))
    }

    /// Deletes a file, or a folder with all that is in it.
    pub fn delete(&self, path: &str) -> Result<()> {
        let holds = self.project.holds();
        let sql = format!("DELETE FROM files WHERE {holds} AND {AT_OR_UNDER} RETURNING id, space");
        self.store.write(|| {
            let gone: Vec<(i64, i64)> =
                self.store.memory.rows(&sql, [path], |row| row.try_into())?;
            ensure!(!gone.is_empty(), "{path} does not exist");
            gone.into_iter().try_for_each(|(id, space)| {
                self.store.file_lines(&File {
                    id,
                    space,
                    agent: String::new(),
                    text: String::new(),
                })
            })
        })
    }

    /// Moves a file or a folder.
    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        let sql = format!(
            "UPDATE files SET path = ?2 || substr(path, length(?1) + 1) WHERE {} AND {AT_OR_UNDER}",
            self.project.holds()
        );
        self.store.write(|| {
            ensure!(!self.list(from)?.is_empty(), "{from} does not exist");
            self.ensure_free(to)?;
            ensure!(!to.starts_with(&format!("{from}/")), "{from} cannot be moved into itself");
            self.store.memory.run(&sql, [from, to]).map(drop)
        })
    }

    /// Two projects that turned out to be one may each have had this path. The older one's counts.
    fn file(&self, path: &str) -> Result<Option<File>> {
        let condition = format!("{} AND path = ? ORDER BY space LIMIT 1", self.project.holds());
        Ok(self.store.files_where(&condition, [path])?.pop())
    }

    fn ensure_free(&self, path: &str) -> Result<()> {
        refuse_secrets("path", path)?;
        ensure!(self.list(path)?.is_empty(), "{path} already exists; edit it, or delete it first");
        for (end, _) in path.match_indices('/') {
            ensure!(self.file(&path[..end])?.is_none(), "{} is a file, not a folder", &path[..end]);
        }
        Ok(())
    }

    fn rewrite(&self, path: &str, edit: impl Fn(&str) -> Result<String>) -> Result<()> {
        let old = self.file(path)?.with_context(|| format!("the file {path} does not exist"))?;
        let text = edit(&old.text)?;
        check_size(path, &text)?;
        refuse_secrets("text", &text)?;
        self.store.refuse_forgotten_lines(self.project, &old.text, &text)?;
        let has_grown = old.text.is_empty() || text.len() > old.text.len();
        let file = File { agent: self.agent.into(), text, ..old };
        self.store.save_text(&file)?;
        if has_grown {
            self.ensure_room()?;
        }
        self.store.file_lines(&file)
    }

    fn ensure_room(&self) -> Result<()> {
        let all = self.list("")?;
        ensure!(
            all.len() <= MAX_FILES
                && all.iter().map(|file| file.1).sum::<usize>() <= MAX_BYTES_OF_ALL,
            "a project holds at most {MAX_FILES} files and {} MiB; delete some first",
            MAX_BYTES_OF_ALL >> 20
        );
        Ok(())
    }
}

impl Store {
    fn files_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<File>> {
        let sql = format!("SELECT id, space, agent, text FROM files WHERE {condition}");
        self.memory.rows(&sql, params, |row| {
            let (id, space, agent, text) = row.try_into()?;
            Ok(File { id, space, agent, text })
        })
    }

    fn save_text(&self, File { id, agent, text, .. }: &File) -> Result<()> {
        let sql = "UPDATE files SET agent = ?, text = ? WHERE id = ?";
        self.memory.run(sql, (agent, text, id)).map(drop)
    }
}

fn check_size(path: &str, text: &str) -> Result<()> {
    ensure!(
        text.len() <= MAX_FILE_BYTES && text.lines().count() <= MAX_FILE_LINES,
        "{path} would be over the limit of {} KiB and {MAX_FILE_LINES} lines; split it",
        MAX_FILE_BYTES >> 10
    );
    Ok(())
}

/// Redacting would change the bytes that the next edit relies on.
fn refuse_secrets(part: &str, text: &str) -> Result<()> {
    match find_any_secret(text) {
        None => Ok(()),
        Some(secret) => bail!(
            "refused: the {part} holds {secret}, and secrets are never stored; say where it is kept"
        ),
    }
}
