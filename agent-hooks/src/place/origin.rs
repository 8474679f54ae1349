//! The remote `origin`, in one spelling for all the ways to clone a repository.

use std::path::Path;

use crosslore_memory::redact;

/// The first `url` of `[remote "origin"]` in the text of a git config.
pub fn url_in(config: &str) -> Option<String> {
    let mut is_origin = false;
    for line in config.trim_start_matches('\u{feff}').lines() {
        let mut line = line.trim();
        if let Some((section, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']'))
        {
            let (kind, name) = section.split_once([' ', '\t', '.']).unwrap_or((section, ""));
            is_origin =
                kind.eq_ignore_ascii_case("remote") && name.trim().trim_matches('"') == "origin";
            line = rest;
        }
        if let Some((key, value)) = line.split_once('=')
            && is_origin
            && key.trim().eq_ignore_ascii_case("url")
        {
            return Some(unquote(value));
        }
    }
    None
}

fn unquote(value: &str) -> String {
    let (mut text, mut is_quoted) = (String::new(), false);
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => text.extend(chars.next()),
            _ => text.push(c),
        }
    }
    text.trim().into()
}

/// `host/path` in lower case, with no scheme, credentials, port or `.git`. A remote on this machine
/// gives its full path, taken from `root`.
pub fn normalise(url: &str, root: &Path) -> Option<String> {
    let url = Some(url.trim()).filter(|url| !url.is_empty())?;
    let (host, path) = match url.split_once("://") {
        Some(("file", path)) => return Some(local(path, root)),
        Some((_, rest)) => {
            let (host, path) = without_credentials(rest).split_once('/')?;
            (
                host.rsplit_once(':')
                    .filter(|(_, port)| !port.ends_with(']'))
                    .map_or(host, |(host, _)| host),
                path,
            )
        }
        // As git does: a colon before any slash means ssh, unless it follows a drive letter.
        None => match url
            .split_once(':')
            .filter(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))
        {
            Some(_) => without_credentials(url).split_once(':').unwrap_or_default(),
            None => return Some(local(url, root)),
        },
    };
    let (host, path) = (host.to_lowercase(), path.split(['?', '#']).next()?.to_lowercase());
    let host = ["ssh.", "altssh.", "www."]
        .iter()
        .find_map(|prefix| host.strip_prefix(prefix))
        .unwrap_or(&host);
    // Azure DevOps and Bitbucket Server put these into only one of their two forms.
    let is_padding = |place: usize, part: &str| match part {
        "v3" => place == 0 && host == "dev.azure.com",
        "scm" => place == 0 && path.matches('/').count() >= 2,
        _ => part.is_empty() || part == "_git",
    };
    let parts: Vec<_> = path
        .split('/')
        .enumerate()
        .filter(|&(place, part)| !is_padding(place, part))
        .map(|part| part.1)
        .collect();
    Some(redact(&format!("{host}/{}", parts.join("/").trim_end_matches(".git"))).into_owned())
}

/// A password may hold a slash, but an `@` that starts a part of the path is the path's own.
fn without_credentials(address: &str) -> &str {
    let first_part = address.split('/').next().unwrap_or_default();
    let has_open_password = first_part
        .split_once(':')
        .is_some_and(|(_, rest)| !rest.bytes().all(|byte| byte.is_ascii_digit()));
    let end = first_part.rfind('@').or_else(|| address.rfind('@').filter(|_| has_open_password));
    end.map_or(address, |end| &address[end + 1..])
}

fn local(path: &str, root: &Path) -> String {
    super::real_path(&root.join(path)).to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_clone_a_repository_gives_one_origin() {
        let origin = |url| normalise(url, Path::new("/nowhere/app")).unwrap();
        for url in [
            "git@example.test:Team/App.git",
            "example.test:/team/app",
            "ssh://git@ssh.example.test:443/team/app.git",
            "https://example.test/team/app/",
            "https://dev:p@ss@EXAMPLE.test:8443/team/app.git?x=1",
            "https://dev:pa/ss@example.test/scm/team/app.git/",
        ] {
            assert_eq!(origin(url), "example.test/team/app", "{url}");
        }
        assert_eq!(
            origin("git@ssh.dev.azure.com:v3/org/team/app"),
            origin("https://org@dev.azure.com/org/team/_git/app")
        );
        assert_ne!(origin("https://example.test/@a/app"), origin("https://other.test/@a/app"));
        assert_eq!(origin("file:///nowhere/App.git"), "/nowhere/App.git");
        assert_ne!(
            origin("../shared"),
            normalise("../shared", Path::new("/elsewhere/app")).unwrap()
        );
    }

    #[test]
    fn the_url_is_found_in_a_config_that_was_edited_by_hand() {
        let config = "\u{feff}[remote \"upstream\"]\r\n url = a\r\n[Remote \"origin\"] ; mine\r\n\r\n\t# url = b\r\n\
                      \tpushurl = c\r\n\tURL=\"d e\" # note\r\n";
        assert_eq!(url_in(config).as_deref(), Some("d e"));
        assert_eq!(url_in("[core]\nurl = a"), None);
    }
}
