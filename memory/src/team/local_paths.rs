//! Takes the folders of this machine out of what a team is told.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;

use crate::log::Body;
use crate::text::sentences;
use crate::{Project, Store};

/// The folders that hold the homes on people's own computers.
const HOMES: [&str; 3] = ["/Users/", "C:\\Users\\", "/mnt/c/Users/"];
/// Servers and containers have these too, and a fact about `/home/deploy` would turn false.
const ANY_HOMES: &str = "/home/";

pub(crate) struct LocalPaths {
    /// Each with what stands for it, the longest first.
    folders: Vec<(String, &'static str)>,
    /// If not, any folder in `/home` may be the person's.
    knows_home: bool,
}

impl Store {
    /// Every checkout of `project` becomes `.`, and `home` becomes `~`.
    pub(crate) fn local_paths(&self, project: &Project, home: Option<&Path>) -> Result<LocalPaths> {
        let sql = "SELECT key FROM aliases WHERE kind = 'root' AND project = ?";
        let roots: Vec<String> = self.memory.rows(sql, [project.id], |row| row.get(0))?;
        let tops =
            roots.iter().map(Path::new).chain([&*project.place.checkout, &project.place.root]);
        Ok(LocalPaths::new(tops.map(|top| (top, ".")).chain(home.map(|home| (home, "~")))))
    }
}

impl LocalPaths {
    fn new<'a>(folders: impl Iterator<Item = (&'a Path, &'static str)>) -> Self {
        let folders = folders.filter(|(folder, _)| folder.parent().is_some());
        let spell = |folder: &Path| folder.to_string_lossy().trim_end_matches(['/', '\\']).into();
        let mut folders: Vec<(String, _)> =
            folders.map(|(path, sign)| (spell(path), sign)).collect();
        folders.sort_by_key(|(folder, _)| Reverse(folder.len()));
        Self { knows_home: folders.iter().any(|(_, sign)| *sign == "~"), folders }
    }

    pub fn removed_from(&self, text: &str) -> String {
        let (mut kept, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            // Otherwise it is the end of a longer path, such as `src/home/`.
            let begins = !kept.ends_with(|c| is_in_name(c) || matches!(c, '.' | '~'));
            let length = match begins.then(|| self.folder_at(rest)).flatten() {
                Some((length, sign)) => {
                    kept.push_str(sign);
                    length
                }
                None => {
                    kept.push(next);
                    next.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        kept
    }

    /// `body` with no local path, and no quote that goes beyond the fact's own sentence.
    pub fn shareable(&self, body: &Body) -> Body {
        let clean = |text: &Option<String>| text.as_deref().map(|text| self.removed_from(text));
        let relative = |paths: &[String]| {
            paths.iter().filter(|path| self.removed_from(path) == **path).cloned().collect()
        };
        let own = sentences(&body.text).len();
        Body {
            text: self.removed_from(&body.text),
            why: clean(&body.why),
            quote: clean(&body.quote).filter(|quote| sentences(quote).len() <= own),
            session: clean(&body.session),
            paths: relative(&body.paths),
            present: relative(&body.present),
            ..body.clone()
        }
    }

    /// The length of the local folder that `text` begins with, and what stands for it.
    fn folder_at(&self, text: &str) -> Option<(usize, &'static str)> {
        let known = self.folders.iter().find(|(folder, _)| {
            let after = text.strip_prefix(folder.as_str());
            after.is_some_and(|after| !after.trim_start_matches('.').starts_with(is_in_name))
        });
        known.map(|(folder, sign)| (folder.len(), *sign)).or_else(|| {
            let mut all = HOMES.into_iter().chain((!self.knows_home).then_some(ANY_HOMES));
            let name = all.find_map(|homes| text.strip_prefix(homes))?;
            let after = name.trim_start_matches(|c| is_in_name(c) || c == '.');
            // With nothing after the name it is more likely a route, such as `/Users/settings`.
            after.starts_with(['/', '\\']).then_some((text.len() - after.len(), "~"))
        })
    }
}

/// Scripts that set no space between words do not count.
fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() && !crate::text::is_cjk(c) || matches!(c, '_' | '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_local_folders_are_removed() {
        let folders = [("/app", "."), ("/var/kim", "~"), ("/var/kim/my site/", "."), ("/", ".")];
        let paths =
            LocalPaths::new(folders.into_iter().map(|(path, sign)| (Path::new(path), sign)));
        for (text, clean) in [
            ("Run /app/x.sh in `/app`.", "Run ./x.sh in `.`."),
            ("See /var/kim/my site/a and /var/kim/notes", "See ./a and ~/notes"),
            ("file:///Users/kim.lee/a, C:\\Users\\kim\\a", "file://~/a, ~\\a"),
            ("/mnt/c/Users/kim/a", "~/a"),
            ("设置在/var/kim/a", "设置在~/a"),
        ] {
            assert_eq!([text, clean].map(|text| paths.removed_from(text)), [clean, clean]);
        }
        let kept =
            "src/app/a, ./app, /apple, /app.js, /etc/hosts, /home/deploy/logs, a.io/home/b/c";
        assert_eq!(paths.removed_from(kept), kept);
    }
}
