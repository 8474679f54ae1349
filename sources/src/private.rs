//! Files that hold accounts or credentials. They are known by name, and never opened.

use std::path::Path;

const NAMES: &[&str] = &[
    ".claude.json",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "_netrc",
    "auth-profiles.json",
    "auth.json",
    "google_accounts.json",
    "kubeconfig",
    "login_history.json",
    "oauth_creds.json",
    "openclaw.json",
    "user.json",
    "user_settings.json",
    "users.json",
];
const OPENINGS: &[&str] = &[
    ".env",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "light_metadata",
    "openclaw-agent.sqlite",
];
const ENDINGS: &[&str] = &[".env", ".jks", ".kdbx", ".key", ".p12", ".pem", ".pfx", ".ppk"];
/// The last words of a name such as `github-token.txt`. A bare secret has no label to redact it by.
const SUBJECTS: &[&str] = &[
    "access key",
    "api key",
    "api keys",
    "apikey",
    "backup codes",
    "credentials",
    "creds",
    "passwd",
    "password",
    "passwords",
    "private key",
    "recovery codes",
    "secret",
    "secret key",
    "secrets",
    "token",
    "tokens",
];
/// Tokens that open nothing.
const HARMLESS: &[&str] = &[
    "color tokens",
    "colour tokens",
    "design token",
    "design tokens",
    "lexer tokens",
    "parser tokens",
    "spacing tokens",
    "special tokens",
    "style tokens",
    "theme tokens",
    "typography tokens",
    "ui tokens",
];
/// Under these, such a name is that of a text about the subject, or of a style sheet.
const WRITINGS: &[&str] =
    &["adoc", "css", "less", "markdown", "md", "mdx", "pdf", "rst", "scss", "svg"];
const FOLDERS: &[&str] = &[".aws", ".gnupg", ".kube", ".password-store", ".ssh"];

/// By its own path, or by the one that its links lead to.
pub fn is_private(path: &Path) -> bool {
    let is_file = !path.is_dir();
    let is_private = |path: &Path| {
        is_file && has_private_name(path)
            || path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
    };
    is_private(path) || path.canonicalize().is_ok_and(|target| is_private(&target))
}

fn has_private_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, extension) =
        name.rsplit_once('.').filter(|it| !it.0.is_empty()).unwrap_or((&name, ""));
    let words = format!(" {}", stem.replace(['-', '_', '.'], " "));
    let is_about = |subject: &&str| words.strip_suffix(subject).is_some_and(|it| it.ends_with(' '));
    NAMES.contains(&&*name)
        || OPENINGS.iter().any(|opening| name.starts_with(opening))
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || !WRITINGS.contains(&extension)
            && SUBJECTS.iter().any(is_about)
            && !HARMLESS.iter().any(is_about)
}
